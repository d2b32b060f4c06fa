/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Input buffers that are not one whole frame in plain memory. */

#include "common.h"

#define SHARPEN "clconvolve effect=sharpen"
#define IDLE "clthreshtop"

static GstHarness *
harness_for (const gchar *filter, const TestFrame *in)
{
  GstHarness *h = test_harness_new (filter);

  gst_harness_add_propose_allocation_meta (h, GST_VIDEO_META_API_TYPE, NULL);
  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  return h;
}

/* Returns the output, which is what `filter` must make of `in`. */
static GstBuffer *
filter_buffer (const gchar *filter, const TestFrame *in, GstBuffer *buffer)
{
  GstHarness *h = harness_for (filter, in);

  assert_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);

  GstBuffer *output = gst_harness_pull (h);
  g_autoptr (TestFrame) out = test_frame_new_from_buffer (output, in->caps);

  assert_matches_reference (filter, in, out);
  test_harness_free (h);
  return output;
}

static void
expect_refusal (const TestFrame *in, GstBuffer *buffer, const gchar *cause)
{
  GstHarness *h = harness_for (SHARPEN, in);

  assert_equals_int (gst_harness_push (h, buffer), GST_FLOW_ERROR);
  test_expect_error (h->element, cause);
  test_harness_free (h);
}

static GstBuffer *
with_crop (GstBuffer *buffer, guint x, guint y, guint width, guint height)
{
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  *crop = (GstVideoCropMeta){ crop->meta, x, y, width, height };
  return buffer;
}

GST_START_TEST (test_crop_meta_places_the_frame)
{
  static const gchar *const formats[] = { "RGB", "I420", "NV12", "YUY2",
    "GRAY16_LE" };
  const gchar *format = formats[__i__];
  g_autoptr (TestFrame) whole = test_frame_new (
      &(TestFrameSpec){ format, 40, 20, .seed = 1, .plane_gap = 4 });
  g_autoptr (TestFrame) part =
      pipeline_run ("videocrop left=6 top=4 right=12 bottom=6", whole);

  assert_equals_string (part->spec.format, format);
  for (guint idle = 0; idle < 2; idle++) {
    g_autoptr (GstBuffer) out = filter_buffer (idle ? IDLE : SHARPEN, part,
        with_crop (test_frame_to_buffer (whole), 6, 4, 22, 10));

    fail_if (gst_buffer_get_video_crop_meta (out));
  }
  expect_refusal (part, with_crop (test_frame_to_buffer (whole), 20, 4, 22, 10),
      "GstVideoCropMeta (22x10 at 20,4) reaches outside the 40x20 frame");
}
GST_END_TEST;

GST_START_TEST (test_crop_of_a_part_is_left_to_downstream)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "I420", 40, 20, .seed = 1 });
  g_autoptr (GstBuffer) out = filter_buffer (
      SHARPEN, in, with_crop (test_frame_to_buffer (in), 6, 4, 22, 10));
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (out);

  fail_unless (crop && crop->x == 6 && crop->width == 22);
  expect_refusal (in, with_crop (test_frame_to_buffer (in), 2, 0, 40, 20),
      "reaches outside");
}
GST_END_TEST;

static const TestFrame *surface;
static gint surface_maps;

static gboolean
map_surface (GstVideoMeta *meta, guint plane, GstMapInfo *info, gpointer *data,
    gint *stride, GstMapFlags flags)
{
  if (!surface->picture.planes[plane])
    return FALSE;
  *data = surface->picture.planes[plane];
  *stride = (gint) surface->picture.strides[plane];
  surface_maps++;
  return TRUE;
}

static gboolean
unmap_surface (GstVideoMeta *meta, guint plane, GstMapInfo *info)
{
  surface_maps--;
  return TRUE;
}

/* As from a hardware decoder: the memory does not hold the picture. */
static GstBuffer *
surface_buffer (const TestFrame *frame)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, frame->size, NULL);
  GstVideoMeta *meta = gst_buffer_add_video_meta (
      buffer, 0, GST_VIDEO_FORMAT_NV12, frame->spec.width, frame->spec.height);

  gst_buffer_memset (buffer, 0, 0, frame->size);
  meta->map = map_surface;
  meta->unmap = unmap_surface;
  surface = frame;
  return buffer;
}

GST_START_TEST (test_video_meta_with_its_own_map_function)
{
  g_autoptr (TestFrame) in = test_frame_new (&(TestFrameSpec){
      "NV12", 22, 10, .seed = 1, .stride = 48, .bottom_up = __i__ });

  gst_buffer_unref (filter_buffer (SHARPEN, in, surface_buffer (in)));
  assert_equals_int (surface_maps, 0);

  in->picture.planes[1] = NULL;
  expect_refusal (in, surface_buffer (in), "Could not map plane 1");
  assert_equals_int (surface_maps, 0);
}
GST_END_TEST;

GST_START_TEST (test_gap_stays_only_on_untouched_buffers)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY8", "0 0 0");
  static const gchar *const filters[] = { IDLE, "clthreshtop bottom=9" };

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    GstHarness *h = harness_for (filters[i], in);
    GstBuffer *empty = gst_buffer_new (), *black = test_frame_to_buffer (in);

    GST_BUFFER_FLAG_SET (empty, GST_BUFFER_FLAG_GAP);
    GST_BUFFER_FLAG_SET (black, GST_BUFFER_FLAG_GAP);
    assert_equals_int (gst_harness_push (h, empty), GST_FLOW_OK);

    g_autoptr (GstBuffer) still_empty = gst_harness_pull (h);
    g_autoptr (GstBuffer) out = filter_buffer (filters[i], in, black);

    assert_equals_int (gst_buffer_get_size (still_empty), 0);
    fail_unless (GST_BUFFER_FLAG_IS_SET (still_empty, GST_BUFFER_FLAG_GAP));
    assert_equals_int (
        GST_BUFFER_FLAG_IS_SET (out, GST_BUFFER_FLAG_GAP), i == 0);
    test_harness_free (h);
  }
  expect_refusal (in, gst_buffer_new (), "too short");
}
GST_END_TEST;

/* Six rows of four pixels, as a camera packs them: three rows of chroma, and
 * maybe spare bytes after them. The output has a fourth. */
GST_START_TEST (test_interlaced_420_without_the_extra_chroma_row)
{
  static const guint8 u[] = { 1, 2, 3, 4, 5, 6 };
  static const guint8 v[] = { 11, 12, 13, 14, 15, 99 };
  static const guint8 uv[] = { 1, 11, 2, 12, 3, 13, 4, 14, 5, 15, 6, 99 };
  const gboolean planar = __i__ > 0;
  const gsize size = __i__ == 2 ? 64 : 36;
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0, 24, 30 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 4, planar ? 2 : 4, 2 };
  g_autoptr (TestFrame) in = test_frame_new (
      &(TestFrameSpec){ planar ? "I420" : "NV12", 4, 6, .interlaced = TRUE });
  GstHarness *h =
      harness_for ("clthreshtop value=50 components=luma+chroma", in);
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);

  gst_buffer_memset (buffer, 0, 200, size);
  if (planar) {
    gst_buffer_fill (buffer, offsets[1], u, sizeof u);
    gst_buffer_fill (buffer, offsets[2], v, sizeof v);
  } else {
    gst_buffer_fill (buffer, offsets[1], uv, sizeof uv);
  }
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_INTERLACED,
      gst_video_format_from_string (in->spec.format), 4, 6, planar ? 3 : 2,
      offsets, strides);
  assert_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);

  g_autoptr (TestFrame) out = test_harness_pull (h);

  assert_samples (out, "50 | 1 2; 3 4; 5 6; 3 4 | 11 12; 13 14; 15 50; 13 14",
      in->spec.format);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_alternate_fields_are_refused_by_name)
{
  GstHarness *h = test_harness_new (SHARPEN);

  gst_harness_push_event (h, gst_event_new_stream_start ("fields"));
  g_autoptr (GstCaps) caps = gst_caps_from_string (
      "video/x-raw,format=YUY2,width=64,height=48,framerate=25/1,"
      "interlace-mode=alternate");
  gst_harness_push_event (h, gst_event_new_caps (caps));
  test_expect_error (
      h->element, "video/x-raw(format:Interlaced) ! deinterlace");
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
inputs_suite (void)
{
  Suite *suite = suite_create ("inputs");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_loop_test (tcase, test_crop_meta_places_the_frame, 0, 5);
  tcase_add_test (tcase, test_crop_of_a_part_is_left_to_downstream);
  tcase_add_loop_test (tcase, test_video_meta_with_its_own_map_function, 0, 2);
  tcase_add_test (tcase, test_gap_stays_only_on_untouched_buffers);
  tcase_add_loop_test (
      tcase, test_interlaced_420_without_the_extra_chroma_row, 0, 3);
  tcase_add_test (tcase, test_alternate_fields_are_refused_by_name);
  return suite;
}

GST_CHECK_MAIN (inputs)
