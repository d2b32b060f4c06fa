/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcllayout.h"

#include "gstclpacking.h"

static GstClComponents
component_role (const GstVideoFormatInfo *format, guint component)
{
  if (component == GST_VIDEO_COMP_A)
    return GST_CL_COMPONENT_ALPHA;
  if (GST_VIDEO_FORMAT_INFO_IS_RGB (format))
    return GST_CL_COMPONENT_RED << component;
  return component == GST_VIDEO_COMP_Y ? GST_CL_COMPONENT_LUMA
                                       : GST_CL_COMPONENT_CHROMA;
}

static void
describe_video_plane (GstClLayout *layout, const GstVideoInfo *info, gint index)
{
  const GstVideoFormatInfo *format = info->finfo;
  const gint bytes = layout->bits / 8;
  GstClPlane *plane = &layout->planes[index];
  gint components[GST_VIDEO_MAX_COMPONENTS];

  gst_video_format_info_component (format, index, components);
  gint sparsest = components[0];
  for (gint i = 1; i < GST_VIDEO_MAX_COMPONENTS && components[i] >= 0; i++) {
    if (format->pixel_stride[components[i]] > format->pixel_stride[sparsest])
      sparsest = components[i];
  }

  plane->period = format->pixel_stride[sparsest] / bytes;
  plane->samples = plane->period * GST_VIDEO_INFO_COMP_WIDTH (info, sparsest);
  plane->y_shift = (gint) format->h_sub[sparsest];
  plane->rows = plane->field_rows = GST_VIDEO_INFO_COMP_HEIGHT (info, sparsest);
  for (gint lane = 0; lane < plane->period; lane++)
    plane->lanes[lane].step = plane->period;

  for (gint i = 0; i < GST_VIDEO_MAX_COMPONENTS && components[i] >= 0; i++) {
    const gint c = components[i];
    const GstClLane lane = { component_role (format, c),
      format->pixel_stride[c] / bytes, (gint) format->w_sub[c], c };
    const GstClPacking packing = gst_cl_packing_find (format, c);

    layout->rotation = packing.rotation;
    for (gint at = packing.first_word; at < plane->period; at += lane.step)
      plane->lanes[at] = lane;
  }

  layout->placement.offset[index] = (gint64) info->offset[index];
  layout->placement.stride[index] = info->stride[index];
}

/* When each field of a 4:2:0 frame has an odd number of rows, the bottom one
 * ends with a chroma row that progressive frames lack. GstVideoInfo makes room
 * for it in most formats. */
static void
add_field_rows (GstClLayout *layout)
{
  for (gint i = 0; i < layout->n_planes; i++) {
    GstClPlane *plane = &layout->planes[i];
    const gint64 end = i + 1 < layout->n_planes
        ? layout->placement.offset[i + 1]
        : (gint64) layout->size;
    const gint64 room =
        (end - layout->placement.offset[i]) / layout->placement.stride[i];

    if (2 * GST_VIDEO_SUB_SCALE (plane->y_shift, layout->height / 2) >
            plane->rows &&
        room > plane->rows)
      plane->field_rows++;
  }
}

static gdouble
find_peak (const GstCaps *caps)
{
  GstVideoContentLightLevel content;
  GstVideoMasteringDisplayInfo display;

  if (gst_video_content_light_level_from_caps (&content, caps) &&
      content.max_content_light_level > 0)
    return content.max_content_light_level;
  return gst_video_mastering_display_info_from_caps (&display, caps)
      ? display.max_display_mastering_luminance / 1e4
      : 0;
}

static gboolean
describe_video (GstClLayout *layout, const GstCaps *caps, GError **error)
{
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps))
    return GST_CL_BAD_FORMAT (error,
        "The video caps are invalid, or a frame of %dx%d is too large for "
        "GStreamer's 4 GiB limit",
        layout->width, layout->height);

  layout->format = info.finfo->format;
  layout->colorimetry = info.colorimetry;
  layout->chroma_site = info.chroma_site;
  layout->peak = find_peak (caps);

  const GstClGroups *groups = gst_cl_packing_find_groups (layout->format);
  if (groups) {
    layout->group_samples = groups->samples;
    layout->group_bytes = groups->bytes;
    info.finfo = gst_video_format_get_info (groups->in_words);
  }

  const GstVideoFormatInfo *format = info.finfo;
  layout->depth = (gint) gst_video_format_get_info (layout->format)->depth[0];
  layout->bits = layout->depth > 8 ? 16 : 8;
  layout->is_limited_range = GST_VIDEO_INFO_IS_GRAY (&info)
      ? info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235
      : GST_VIDEO_INFO_IS_YUV (&info) &&
          info.colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255;
  layout->n_planes = (gint) format->n_planes;
  layout->size = info.size;

  for (gint i = 0; i < layout->n_planes; i++)
    describe_video_plane (layout, &info, i);
  if (groups)
    layout->rotation = 0;
  if (GST_VIDEO_INFO_IS_INTERLACED (&info))
    add_field_rows (layout);
  return TRUE;
}

static GstClPlane
describe_bayer_rows (const GstClLayout *layout, const gchar *colours)
{
  GstClPlane plane = { .period = 2,
    .samples = layout->width,
    .rows = layout->height,
    .field_rows = layout->height };

  for (gint i = 0; i < plane.period; i++) {
    plane.lanes[i].step = plane.period;
    plane.lanes[i].number = colours[i] == 'b' ? 2 : colours[i] == 'g';
    plane.lanes[i].component = GST_CL_COMPONENT_RED << plane.lanes[i].number;
  }
  return plane;
}

/* Names are as "rggb" or "rggb12le". Rows are as long as videotestsrc's. */
static gboolean
describe_bayer (GstClLayout *layout, GError **error)
{
  if (strspn (layout->name, "rgb") != 4)
    return GST_CL_BAD_FORMAT (error, "%s is no Bayer format", layout->name);

  const gchar *suffix = layout->name + 4;
  layout->is_bayer = TRUE;
  layout->depth = *suffix ? (gint) g_ascii_strtoll (suffix, NULL, 10) : 8;
  layout->bits = layout->depth > 8 ? 16 : 8;
  layout->rotation = g_str_has_suffix (suffix, "be") ? 8 : 0;
  layout->n_planes = 1;
  layout->planes[0] = describe_bayer_rows (layout, layout->name);
  layout->odd_rows = describe_bayer_rows (layout, layout->name + 2);
  layout->placement.stride[0] =
      (gint64) GST_ROUND_UP_4 (layout->width) * layout->bits / 8;
  layout->size = layout->placement.stride[0] * layout->height;
  return TRUE;
}

static gboolean
describe_floats (GstClLayout *layout, const GstStructure *caps, GError **error)
{
  const gboolean rgb = g_str_has_prefix (layout->name, "RGB");

  layout->bits = 32;
  layout->is_complex = gst_structure_has_name (caps, "video/x-complex");
  layout->n_planes = g_str_has_prefix (layout->name, "RGBP") ? 3 : 1;
  for (gint i = 0; i < (rgb ? 3 : 1); i++) {
    GstClPlane *plane = &layout->planes[i % layout->n_planes];

    plane->period = rgb ? 3 / layout->n_planes : 1;
    plane->samples = plane->period * layout->width;
    plane->rows = plane->field_rows = layout->height;
    plane->lanes[i % plane->period] =
        (GstClLane){ rgb ? GST_CL_COMPONENT_RED << i : GST_CL_COMPONENT_LUMA,
          plane->period, 0, i };
  }

  const gint row = (gint) gst_cl_layout_row_bytes (layout, 0);
  gint stride = row;
  if (gst_structure_has_field (caps, "stride") &&
      !gst_structure_get_int (caps, "stride", &stride))
    return GST_CL_BAD_FORMAT (
        error, "The caps' stride must be an int, in bytes");
  if (stride < row)
    return GST_CL_BAD_FORMAT (error,
        "The caps' stride of %d bytes is shorter than a row of %d bytes",
        stride, row);
  if (stride % 4 != 0)
    return GST_CL_BAD_FORMAT (
        error, "The caps' stride of %d bytes is not a multiple of 4", stride);

  for (gint i = 0; i < layout->n_planes; i++) {
    layout->placement.offset[i] = (gint64) stride * layout->height * i;
    layout->placement.stride[i] = stride;
  }
  layout->size =
      (guint64) stride * (layout->n_planes * layout->height - 1) + row;
  return TRUE;
}

gboolean
gst_cl_layout_from_caps (
    GstClLayout *layout, const GstCaps *caps, GError **error)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  const gchar *mode = gst_structure_get_string (fields, "interlace-mode");

  memset (layout, 0, sizeof (*layout));
  layout->name = g_intern_string (gst_structure_get_string (fields, "format"));
  if (!layout->name ||
      !gst_structure_get_int (fields, "width", &layout->width) ||
      !gst_structure_get_int (fields, "height", &layout->height))
    return GST_CL_BAD_FORMAT (
        error, "The caps need a format, a width and a height");
  gst_video_colorimetry_from_string (
      &layout->colorimetry, GST_VIDEO_COLORIMETRY_SRGB);
  if (!gst_structure_get_fraction (
          fields, "pixel-aspect-ratio", &layout->par_n, &layout->par_d) ||
      layout->par_n <= 0)
    layout->par_n = layout->par_d = 1;
  if (mode)
    layout->interlace_mode = gst_video_interlace_mode_from_string (mode);
  if (layout->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE)
    return GST_CL_BAD_FORMAT (error,
        "The source sends each field in a buffer of its own "
        "(interlace-mode=alternate), but the filters take whole frames. Put "
        "\"video/x-raw(format:Interlaced) ! deinterlace\" after the source");

  if (gst_structure_has_name (fields, "video/x-bayer"))
    return describe_bayer (layout, error);
  return gst_structure_has_name (fields, "video/x-raw")
      ? describe_video (layout, caps, error)
      : describe_floats (layout, fields, error);
}

gint
gst_cl_layout_sample_bytes (const GstClLayout *layout)
{
  return layout->bits / 8 * (layout->is_complex ? 2 : 1);
}

gint64
gst_cl_layout_row_bytes (const GstClLayout *layout, gint plane)
{
  const gint64 samples = layout->planes[plane].samples;

  if (layout->group_samples)
    return (samples * layout->group_bytes + layout->group_samples - 1) /
        layout->group_samples;
  return samples * gst_cl_layout_sample_bytes (layout);
}

gint
gst_cl_layout_count_columns (
    const GstClLayout *layout, const GstClLane *lane, gint first)
{
  return layout->is_bayer ? (layout->width - first + 1) / 2
                          : GST_VIDEO_SUB_SCALE (lane->x_shift, layout->width);
}

GstClComponents
gst_cl_layout_components (const GstClLayout *layout)
{
  GstClComponents all = GST_CL_COMPONENT_NONE;

  for (gint lane = 0; lane < GST_CL_MAX_LANES; lane++) {
    all |= layout->odd_rows.lanes[lane].component;
    for (gint i = 0; i < layout->n_planes; i++)
      all |= layout->planes[i].lanes[lane].component;
  }
  return all;
}

gboolean
gst_cl_layout_find (const GstClLayout *layout, GstClComponents component,
    gint *plane, gint *lane)
{
  for (*plane = 0; *plane < layout->n_planes; ++*plane) {
    for (*lane = 0; *lane < layout->planes[*plane].period; ++*lane) {
      if (layout->planes[*plane].lanes[*lane].component & component)
        return TRUE;
    }
  }
  return FALSE;
}

gboolean
gst_cl_layout_find_number (
    const GstClLayout *layout, gint number, gint *plane, gint *lane)
{
  for (*plane = 0; *plane < layout->n_planes; ++*plane) {
    const GstClLane *lanes = layout->planes[*plane].lanes;

    for (*lane = 0; *lane < layout->planes[*plane].period; ++*lane) {
      if (lanes[*lane].component && lanes[*lane].number == number)
        return TRUE;
    }
  }
  return FALSE;
}

void
gst_cl_layout_lay_out (GstClLayout *layout)
{
  layout->size = 0;
  for (gint i = 0; i < layout->n_planes; i++) {
    layout->placement.offset[i] = (gint64) layout->size;
    layout->placement.stride[i] =
        GST_ROUND_UP_64 (gst_cl_layout_row_bytes (layout, i));
    layout->size += layout->placement.stride[i] * layout->planes[i].field_rows;
  }
}

GstClLayout
gst_cl_layout_in_floats (const GstClLayout *layout)
{
  GstClLayout floats = *layout;

  floats.bits = 32;
  floats.depth = floats.rotation = 0;
  floats.is_complex = floats.is_limited_range = FALSE;
  gst_cl_layout_lay_out (&floats);
  return floats;
}

gboolean
gst_cl_layout_has_subsampling (const GstClLayout *layout)
{
  const GstVideoFormatInfo *format = gst_video_format_get_info (layout->format);

  return layout->is_bayer || format->w_sub[GST_VIDEO_COMP_U] ||
      format->h_sub[GST_VIDEO_COMP_U];
}

gboolean
gst_cl_layout_narrows (const GstClLayout *in, const GstClLayout *out)
{
  return in->bits == 16 && out->bits == 8;
}

gboolean
gst_cl_layout_colours (const GstClLayout *in, const GstClLayout *out)
{
  return gst_cl_layout_components (in) & GST_CL_COMPONENT_LUMA &&
      gst_cl_layout_components (out) & GST_CL_COMPONENT_RED;
}

gint
gst_cl_layout_top (const GstClLayout *layout)
{
  return (1 << layout->depth) - 1;
}

static gboolean
is_limited (const GstClLayout *layout, GstClComponents component)
{
  return layout->is_limited_range && component != GST_CL_COMPONENT_ALPHA;
}

gdouble
gst_cl_layout_black (const GstClLayout *layout, GstClComponents component)
{
  return is_limited (layout, component) ? 16 << (layout->depth - 8) : 0;
}

gdouble
gst_cl_layout_white (const GstClLayout *layout, GstClComponents component)
{
  if (is_limited (layout, component))
    return (component == GST_CL_COMPONENT_CHROMA ? 240 : 235)
        << (layout->depth - 8);
  return GST_CL_LAYOUT_IS_FLOAT (layout) ? 1 : gst_cl_layout_top (layout);
}

gdouble
gst_cl_layout_zero (const GstClLayout *layout, GstClComponents component)
{
  return component == GST_CL_COMPONENT_CHROMA
      ? (1 << layout->depth) >> 1
      : gst_cl_layout_black (layout, component);
}
