/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "frame.h"

#include <string.h>

#define GUARD_SIZE 64
#define GUARD_BYTE 0xa5

GstCaps *
test_format_caps (const gchar *format)
{
  RefSampleType type = ref_format (format)->type;
  const gchar *media_type = "video/x-raw";

  if (type == REF_FLOAT)
    media_type = "video/x-float";
  else if (type == REF_COMPLEX)
    media_type = "video/x-complex";
  else if (ref_format_is_bayer (ref_format (format)))
    media_type = "video/x-bayer";
  return gst_caps_new_simple (
      media_type, "format", G_TYPE_STRING, format, NULL);
}

guint
test_row_bytes (const gchar *format, guint plane, guint width)
{
  const RefPicture picture = { .format = ref_format (format), .width = width };
  guint bytes = 0;

  for (guint c = 0; c < ref_format_n_components (picture.format); c++) {
    const RefPlace *place = &picture.format->places[c];

    if (place->plane == plane)
      bytes = MAX (bytes, ref_picture_columns (&picture, c) * place->step);
  }
  /* Those were samples, which come in whole groups. */
  if (picture.format->type == REF_THREE_IN_32)
    return (bytes + 11) / 12 * 16;
  if (picture.format->type == REF_FOUR_IN_40)
    return (bytes + 3) / 4 * 5;
  return bytes;
}

static GstCaps *
add_fields (GstCaps *caps, const gchar *fields)
{
  g_autofree gchar *start = gst_caps_to_string (caps);
  g_autofree gchar *text = g_strjoin (",", start, fields, NULL);

  gst_caps_unref (caps);
  caps = gst_caps_from_string (text);
  if (!caps)
    g_error ("These are not caps: %s", text);
  return caps;
}

static GstCaps *
make_caps (const TestFrameSpec *spec)
{
  const RefFormat *format = ref_format (spec->format);
  GstCaps *caps = test_format_caps (spec->format);

  gst_caps_set_simple (caps, "width", G_TYPE_INT, spec->width, "height",
      G_TYPE_INT, spec->height, "framerate", GST_TYPE_FRACTION, 30, 1, NULL);
  if (spec->interlaced)
    gst_caps_set_simple (
        caps, "interlace-mode", G_TYPE_STRING, "interleaved", NULL);
  if (spec->full_range && format->components[0] == 'Y')
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, "1:4:7:1", NULL);
  if (spec->stride && !ref_format_is_integer (format))
    gst_caps_set_simple (caps, "stride", G_TYPE_INT, spec->stride, NULL);
  return spec->fields && *spec->fields ? add_fields (caps, spec->fields) : caps;
}

static gboolean
has_own_layout (const TestFrameSpec *spec)
{
  return spec->stride || spec->bottom_up || spec->plane_gap;
}

static void
lay_out_by_default (TestFrame *frame)
{
  const TestFrameSpec *spec = &frame->spec;
  GstVideoInfo info;

  if (ref_format_is_bayer (frame->picture.format)) {
    frame->picture.strides[0] =
        test_row_bytes (spec->format, 0, GST_ROUND_UP_4 (spec->width));
    frame->size = frame->picture.strides[0] * spec->height;
    return;
  }
  if (!gst_video_info_from_caps (&info, frame->caps))
    g_error ("GStreamer has no layout for this %s frame", spec->format);
  for (guint plane = 0; plane < frame->n_planes; plane++) {
    frame->plane_starts[plane] = info.offset[plane];
    frame->picture.strides[plane] = info.stride[plane];
  }
  frame->size = info.size;
}

static gsize
plane_rows (const TestFrame *frame, guint plane)
{
  guint component = 0;

  while (frame->picture.format->places[component].plane != plane)
    component++;
  return ref_picture_rows (&frame->picture, component);
}

static void
lay_out_as_specified (TestFrame *frame)
{
  const TestFrameSpec *spec = &frame->spec;
  gsize first_row = test_row_bytes (spec->format, 0, spec->width);

  g_assert (first_row > 0);
  for (guint plane = 0; plane < frame->n_planes; plane++) {
    gsize stride = test_row_bytes (spec->format, plane, spec->width) *
        MAX (spec->stride, first_row) / first_row;

    frame->plane_starts[plane] = frame->size + spec->plane_gap;
    frame->picture.strides[plane] = (gssize) stride;
    frame->size += spec->plane_gap + stride * plane_rows (frame, plane);
  }
}

static TestFrame *
frame_new_blank (const TestFrameSpec *spec)
{
  TestFrame *frame = g_new0 (TestFrame, 1);
  RefPicture *picture = &frame->picture;

  frame->spec = *spec;
  frame->caps = make_caps (spec);
  frame->memories =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_memory_unref);
  *picture = (RefPicture){ .format = ref_format (spec->format),
    .width = spec->width,
    .height = spec->height,
    .interlaced = spec->interlaced,
    .full_range = spec->full_range,
    .regions = spec->regions,
    .n_regions = spec->n_regions };
  while (test_row_bytes (spec->format, frame->n_planes, spec->width) > 0)
    frame->n_planes++;

  if (has_own_layout (spec) || !ref_format_is_integer (picture->format))
    lay_out_as_specified (frame);
  else
    lay_out_by_default (frame);

  /* Padding that is mistaken for a sample shows. */
  frame->bytes = memset (g_malloc (frame->size), GUARD_BYTE, frame->size);
  for (guint plane = 0; plane < frame->n_planes; plane++) {
    picture->planes[plane] = frame->bytes + frame->plane_starts[plane];
    if (spec->bottom_up) {
      picture->planes[plane] +=
          picture->strides[plane] * (plane_rows (frame, plane) - 1);
      picture->strides[plane] *= -1;
    }
  }
  return frame;
}

static RefSample
random_sample (const RefFormat *format, GRand *rand)
{
  RefSample sample = { 0, 0 };

  if (ref_format_is_integer (format)) {
    sample.re = g_rand_int (rand) & ref_format_top_code (format);
  } else if (format->type == REF_FLOAT) {
    sample.re = g_rand_double_range (rand, -64, 320);
  } else {
    sample.re = g_rand_double_range (rand, -256, 256);
    sample.im = g_rand_double_range (rand, -256, 256);
  }
  return sample;
}

static void
fill (RefPicture *picture, guint component, GRand *rand)
{
  guint columns = ref_picture_columns (picture, component);

  for (guint y = 0; y < ref_picture_rows (picture, component); y++) {
    for (guint x = 0; x < columns; x++)
      ref_picture_set (
          picture, component, x, y, random_sample (picture->format, rand));
  }
}

TestFrame *
test_frame_new (const TestFrameSpec *spec)
{
  TestFrame *frame = frame_new_blank (spec);
  g_autoptr (GRand) rand = g_rand_new_with_seed (spec->seed);

  for (guint c = 0; c < ref_format_n_components (frame->picture.format); c++)
    fill (&frame->picture, c, rand);
  return frame;
}

static gboolean
copy_planes (TestFrame *frame, GstBuffer *buffer)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const RefPicture *picture = &frame->picture;
  gboolean complete = TRUE;
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;
  for (guint plane = 0; plane < REF_MAX_COMPONENTS && picture->planes[plane];
       plane++) {
    gsize bytes = test_row_bytes (frame->spec.format, plane, picture->width);
    gsize start = meta ? meta->offset[plane] : frame->plane_starts[plane];
    gssize stride = meta ? meta->stride[plane] : picture->strides[plane];

    for (gssize y = 0; y < (gssize) plane_rows (frame, plane); y++) {
      gsize offset = start + y * stride;

      complete &= offset <= map.size && bytes <= map.size - offset;
      if (complete)
        memcpy (picture->planes[plane] + y * picture->strides[plane],
            map.data + offset, bytes);
    }
  }
  gst_buffer_unmap (buffer, &map);
  return complete;
}

TestFrame *
test_frame_new_from_buffer (GstBuffer *buffer, const GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  GstVideoInfo info;
  gint stride = 0;

  if (!gst_video_info_from_caps (&info, caps))
    return NULL;
  gst_structure_get_int (fields, "stride", &stride);

  TestFrame *frame = frame_new_blank (&(TestFrameSpec){
      .format = ref_format (gst_structure_get_string (fields, "format"))->name,
      .width = info.width,
      .height = info.height,
      .interlaced = GST_VIDEO_INFO_IS_INTERLACED (&info),
      .full_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255,
      .stride = stride });

  if (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
    frame->picture.interlaced =
        GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  if (!copy_planes (frame, buffer))
    g_clear_pointer (&frame, test_frame_free);
  return frame;
}

void
test_frame_free (TestFrame *frame)
{
  gst_caps_unref (frame->caps);
  g_ptr_array_unref (frame->memories);
  g_free (frame->bytes);
  g_free (frame);
}

static void
append_memory (TestFrame *frame, GstBuffer *buffer, gsize end)
{
  gsize start = gst_buffer_get_size (buffer);
  gsize prefix = GUARD_SIZE + frame->spec.misalignment;
  GstAllocationParams params = { .align = 63 };
  GstMapInfo map;

  if (end <= start)
    return;

  GstMemory *memory =
      gst_allocator_alloc (NULL, prefix + end - start + GUARD_SIZE, &params);

  if (!gst_memory_map (memory, &map, GST_MAP_WRITE))
    g_error ("Could not map new memory");
  memset (map.data, GUARD_BYTE, map.size);
  memcpy (map.data + prefix, frame->bytes + start, end - start);
  gst_memory_unmap (memory, &map);
  gst_memory_resize (memory, (gssize) prefix, end - start);
  g_ptr_array_add (frame->memories, gst_memory_ref (memory));
  gst_buffer_append_memory (buffer, memory);
}

static void
add_video_meta (const TestFrame *frame, GstBuffer *buffer)
{
  const TestFrameSpec *spec = &frame->spec;
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 0 };
  GstVideoFormat format = ref_format_is_bayer (frame->picture.format)
      ? GST_VIDEO_FORMAT_GRAY8
      : gst_video_format_from_string (spec->format);

  for (guint plane = 0; plane < frame->n_planes; plane++) {
    offsets[plane] = frame->picture.planes[plane] - frame->bytes;
    strides[plane] = (gint) frame->picture.strides[plane];
  }
  gst_buffer_add_video_meta_full (buffer,
      spec->interlaced ? GST_VIDEO_FRAME_FLAG_INTERLACED
                       : GST_VIDEO_FRAME_FLAG_NONE,
      format, spec->width, spec->height, frame->n_planes, offsets, strides);
}

GstBuffer *
test_frame_to_buffer (TestFrame *frame)
{
  const TestFrameSpec *spec = &frame->spec;
  GstBuffer *buffer = gst_buffer_new ();

  g_ptr_array_set_size (frame->memories, 0);
  if (spec->split == TEST_SPLIT_PLANES) {
    for (guint plane = 1; plane < frame->n_planes; plane++)
      append_memory (frame, buffer, frame->plane_starts[plane]);
  } else if (spec->split == TEST_SPLIT_ANYWHERE) {
    append_memory (frame, buffer, frame->size * 2 / 7);
    append_memory (frame, buffer, frame->size * 6 / 7);
  }
  append_memory (frame, buffer, frame->size);

  if (ref_format_is_integer (frame->picture.format) &&
      (has_own_layout (spec) || spec->split == TEST_SPLIT_PLANES))
    add_video_meta (frame, buffer);
  for (guint i = 0; i < spec->n_regions; i++) {
    const RefRegion *region = &spec->regions[i];

    gst_buffer_add_video_region_of_interest_meta (buffer, region->label,
        region->x, region->y, region->width, region->height);
  }
  return buffer;
}

gboolean
test_frame_buffer_is_intact (const TestFrame *frame)
{
  const guint8 *original = frame->bytes;
  gboolean intact = TRUE;

  for (guint i = 0; i < frame->memories->len; i++) {
    GstMemory *memory = g_ptr_array_index (frame->memories, i);
    GstMapInfo map;

    if (!gst_memory_map (memory, &map, GST_MAP_READ))
      return FALSE;
    intact &= memcmp (map.data, original, map.size) == 0;
    for (gssize j = 0; j < GUARD_SIZE; j++)
      intact &= map.data[-1 - j] == GUARD_BYTE &&
          map.data[map.size + j] == GUARD_BYTE;
    original += map.size;
    gst_memory_unmap (memory, &map);
  }
  return intact;
}

gchar *
test_frame_describe (const TestFrame *frame)
{
  const TestFrameSpec *spec = &frame->spec;
  GString *text = g_string_new (NULL);

  g_string_printf (text,
      "%s %ux%u%s%s, seed %u, stride %" G_GSSIZE_FORMAT
      ", plane gap %u, misalignment %u, split %d",
      spec->format, spec->width, spec->height,
      spec->interlaced ? " interlaced" : "",
      spec->full_range ? " full-range" : "", spec->seed,
      frame->picture.strides[0], spec->plane_gap, spec->misalignment,
      spec->split);
  if (spec->fields)
    g_string_append_printf (text, ", %s", spec->fields);
  for (guint i = 0; i < spec->n_regions; i++) {
    const RefRegion *region = &spec->regions[i];

    g_string_append_printf (text, ", %s %ux%u at %u,%u", region->label,
        region->width, region->height, region->x, region->y);
  }
  return g_string_free (text, FALSE);
}
