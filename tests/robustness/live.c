/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What happens to a running stream: latency, QoS, new caps, seeks, flushes,
 * gaps and EOS, and all that travels with a frame. */
#include "rig.h"

#include <gst/app/app.h>

GST_START_TEST (test_no_latency_is_added)
{
  g_autoptr (TestFrame) in = rig_frame ("NV12", 1);
  GstHarness *h = test_harness_new (ALL_THREE);
  GstBufferPool *pool = rig_offered_pool (h, in->caps, 0);

  gst_harness_set_upstream_latency (h, 5 * GST_MSECOND);
  fail_unless_equals_clocktime (gst_harness_query_latency (h), 5 * GST_MSECOND);
  for (guint i = 0; i < 8; i++) {
    gst_harness_push (h, rig_pool_buffer (pool, in));
    fail_unless_equals_int (gst_harness_buffers_in_queue (h), 1);
    gst_buffer_unref (gst_harness_pull (h));
  }

  rig_pool_free (pool);
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_frame_is_pushed_before_its_kernels_run)
{
  g_autoptr (TestFrame) in = rig_frame ("NV12", 1);
  GstHarness *h = test_harness_new (SHARPEN);
  GstBufferPool *pool = rig_offered_pool (h, in->caps, 0);
  GstBuffer *out = gst_harness_push_and_pull (h, rig_pool_buffer (pool, in));

  /* Making memory may wait for the device, so let the first frame do that. */
  rig_check_buffer (SHARPEN, in, out);
  gst_buffer_unref (out);

  GstBuffer *second = rig_pool_buffer (pool, in);

  layer ()->set_device ((LayerDevice){ .held = TRUE });
  out = gst_harness_push_and_pull (h, second);
  layer ()->set_device (REAL_DEVICE);
  rig_check_buffer (SHARPEN, in, out);

  gst_buffer_unref (out);
  rig_pool_free (pool);
  test_harness_free (h);
}
GST_END_TEST

/* A frame lasts 10 ms and takes the device at least 30, on any machine. */
GST_START_TEST (test_slow_device_drops_late_frames)
{
  const guint frames = 50;
  GstElement *pipeline = test_pipeline_new (
      "videotestsrc num-buffers=%u ! video/x-raw,format=GRAY8,width=64,"
      "height=48,framerate=100/1 ! " SHARPEN
      " name=filter ! fakesink name=sink sync=true qos=true",
      frames);
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (pipeline), "filter");
  g_autoptr (GPtrArray) shown = rig_record (pipeline, "sink");
  guint reported = 0;

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  layer ()->set_device ((LayerDevice){ .kernel_delay = 30000 });
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE,
        GST_MESSAGE_QOS | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

    fail_if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      break;
    reported += GST_MESSAGE_SRC (message) == GST_OBJECT (filter);
  }

  fail_unless (reported > 0, "No frame was dropped");
  fail_unless_equals_int (shown->len + reported, frames);
  fail_unless_equals_uint64 (test_stat (filter, "frames"), shown->len);
  test_element_free (pipeline);
}
GST_END_TEST

/* The outputs are read last, when their caps are long gone. */
GST_START_TEST (test_size_and_format_change)
{
  static const TestFrameSpec specs[] = {
    { .format = "NV12", .width = 64, .height = 48 },
    { .format = "NV12", .width = 322, .height = 90 },
    { .format = "NV12", .width = 2, .height = 2 },
    { .format = "YUY2", .width = 64, .height = 48 },
    { .format = "GRAY16_LE", .width = 31, .height = 7 },
    { .format = "RGBA", .width = 48, .height = 64 },
    { .format = "RGBA", .width = 64, .height = 48 },
    { .format = "I420", .width = 64, .height = 48, .interlaced = TRUE },
    { .format = "I420", .width = 64, .height = 48 },
  };
  const gchar *filters = SHARPEN " ! clthreshtop value=200";
  GstHarness *h = test_harness_new (filters);

  layer ()->set_device (SLOW_DEVICE);
  for (guint i = 0; i < G_N_ELEMENTS (specs); i++) {
    g_autoptr (TestFrame) in = test_frame_new (&specs[i]);

    fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_OK);
  }
  for (guint i = 0; i < G_N_ELEMENTS (specs); i++) {
    g_autoptr (TestFrame) in = test_frame_new (&specs[i]);
    g_autoptr (GstBuffer) out = gst_harness_pull (h);

    rig_check_buffer (filters, in, out);
  }
  test_harness_free (h);
}
GST_END_TEST

static void
check_output_format (GstHarness *h, const gchar *filter, const gchar *format)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  g_autoptr (TestFrame) out = test_harness_process (h, in);

  fail_unless_equals_string (out->spec.format, format);
  rig_check (filter, in, out);
}

GST_START_TEST (test_output_format_changes)
{
  GstHarness *h = test_harness_new (SHARPEN);

  check_output_format (h, SHARPEN, "GRAY8");
  gst_util_set_object_arg (G_OBJECT (h->element), "effect", "sobel-complex");
  check_output_format (h, "clconvolve effect=sobel-complex", "GRAY_CF32LE");
  gst_util_set_object_arg (G_OBJECT (h->element), "effect", "sharpen");
  check_output_format (h, SHARPEN, "GRAY8");
  test_harness_want (h, "GRAY_F32LE");
  check_output_format (h, SHARPEN, "GRAY_F32LE");
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_seeks_show_the_frame_sought)
{
  static const guint targets[] = { 17, 3, 0, 19, 8 };
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (20));
  GstElement *pipeline = test_pipeline_new (
      MOVING_SOURCE (-1) " ! " ALL_THREE " ! queue max-size-buffers=3 "
                         "! appsink name=sink");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  layer ()->set_device (SLOW_DEVICE);
  for (guint i = 0; i < G_N_ELEMENTS (targets); i++) {
    GstClockTime time = targets[i] * GST_SECOND / 25;

    fail_unless (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, time));
    g_autoptr (GstSample) sample =
        gst_app_sink_pull_preroll (GST_APP_SINK (sink));
    GstBuffer *out = gst_sample_get_buffer (sample);

    fail_unless_equals_clocktime (GST_BUFFER_PTS (out), time);
    rig_check_buffer (ALL_THREE, in->pdata[targets[i]], out);
  }
  test_expect_no_complaint (pipeline);
  test_element_free (pipeline);
}
GST_END_TEST

static void
send_through (GstHarness *h, GstEvent *event)
{
  GstEventType type = GST_EVENT_TYPE (event);
  GstEventType last = GST_EVENT_UNKNOWN;

  fail_unless (gst_harness_push_event (h, event));
  while (gst_harness_events_in_queue (h) > 0) {
    g_autoptr (GstEvent) arrived = gst_harness_pull_event (h);

    last = GST_EVENT_TYPE (arrived);
  }
  fail_unless_equals_string (
      gst_event_type_get_name (last), gst_event_type_get_name (type));
}

GST_START_TEST (test_gap_flush_and_eos_with_a_frame_in_flight)
{
  GstHarness *h = test_harness_new (ALL_THREE);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  layer ()->set_device (SLOW_DEVICE);
  for (guint round = 0; round < 4; round++) {
    g_autoptr (TestFrame) in = rig_frame ("NV12", round);

    fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_OK);
    send_through (h, gst_event_new_gap (round * GST_SECOND, GST_SECOND));
    if (round % 2)
      send_through (h, gst_event_new_eos ());
    send_through (h, gst_event_new_flush_start ());
    fail_if (test_harness_push (h, in) == GST_FLOW_OK);
    send_through (h, gst_event_new_flush_stop (TRUE));
    send_through (h, gst_event_new_segment (&segment));

    fail_unless_equals_int (gst_harness_buffers_in_queue (h), 1);
    g_autoptr (GstBuffer) out = gst_harness_pull (h);
    rig_check_buffer (ALL_THREE, in, out);
  }
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST

static const guint8 caption[] = { 0xfc, 0x94, 0x2c };
static const guint carried_flags = GST_BUFFER_FLAG_DISCONT |
    GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DROPPABLE |
    GST_VIDEO_BUFFER_FLAG_TFF;

static GstBuffer *
make_labelled_buffer (TestFrame *frame)
{
  GstBuffer *buffer = test_frame_to_buffer (frame);

  GST_BUFFER_PTS (buffer) = 40;
  GST_BUFFER_DTS (buffer) = 30;
  GST_BUFFER_DURATION (buffer) = 20;
  GST_BUFFER_OFFSET (buffer) = 7;
  GST_BUFFER_FLAG_SET (buffer, carried_flags);
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 1, 2, 3, 4);
  gst_buffer_add_video_time_code_meta_full (
      buffer, 30, 1, NULL, 0, 1, 2, 3, 4, 0);
  gst_buffer_add_video_caption_meta (
      buffer, GST_VIDEO_CAPTION_TYPE_CEA708_RAW, caption, sizeof caption);
  return buffer;
}

static void
check_labels (GstBuffer *buffer)
{
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (buffer);
  const GstVideoTimeCodeMeta *time =
      gst_buffer_get_video_time_code_meta (buffer);
  const GstVideoCaptionMeta *text = gst_buffer_get_video_caption_meta (buffer);

  fail_unless_equals_clocktime (GST_BUFFER_PTS (buffer), 40);
  fail_unless_equals_clocktime (GST_BUFFER_DTS (buffer), 30);
  fail_unless_equals_clocktime (GST_BUFFER_DURATION (buffer), 20);
  fail_unless_equals_uint64 (GST_BUFFER_OFFSET (buffer), 7);
  fail_unless_equals_int_hex (
      GST_BUFFER_FLAGS (buffer) & carried_flags, carried_flags);
  fail_unless (region && region->roi_type == g_quark_from_string ("face") &&
      region->x == 1 && region->y == 2 && region->w == 3 && region->h == 4);
  fail_unless_equals_int (gst_buffer_get_n_meta (buffer,
                              GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
      1);
  fail_unless (time && time->tc.hours == 1 && time->tc.frames == 4);
  fail_unless (text && text->size == sizeof caption &&
      memcmp (text->data, caption, sizeof caption) == 0);
}

/* Output buffers come round again, and must not bring old labels with them. */
static void
check_labels_pass (const gchar *filters)
{
  g_autoptr (TestFrame) in = rig_frame ("NV12", 1);
  GstHarness *h = test_harness_new (filters);

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  for (guint i = 0; i < 12; i++) {
    gboolean labelled = i % 3 == 0;
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (
        h, labelled ? make_labelled_buffer (in) : test_frame_to_buffer (in));

    if (labelled) {
      check_labels (out);
    } else {
      fail_if (gst_buffer_get_video_region_of_interest_meta (out));
      fail_if (GST_BUFFER_FLAGS (out) & carried_flags);
    }
  }
  test_harness_free (h);
}

GST_START_TEST (test_timestamps_flags_and_metas_pass)
{
  check_labels_pass (ALL_THREE);
  check_labels_pass (
      "clconvolve effect=sobel-complex ! clmagnitude ! clthreshtop value=9");
}
GST_END_TEST

static Suite *
live_suite (void)
{
  Suite *suite = suite_create ("live");
  TCase *warm = rig_add_case (suite, RIG_WARM);

  tcase_add_test (warm, test_no_latency_is_added);
  tcase_add_test (warm, test_frame_is_pushed_before_its_kernels_run);
  tcase_add_test (warm, test_slow_device_drops_late_frames);
  tcase_add_test (warm, test_size_and_format_change);
  tcase_add_test (warm, test_output_format_changes);
  tcase_add_test (warm, test_seeks_show_the_frame_sought);
  tcase_add_test (warm, test_gap_flush_and_eos_with_a_frame_in_flight);
  tcase_add_test (warm, test_timestamps_flags_and_metas_pass);
  return suite;
}

GST_CHECK_MAIN (live)
