/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which frames clmixer puts together: rates, ends, seeks, and pads that come
 * and go. */

#include "mix.h"

#define SECOND_INPUT "expression=\"input (1)\""
#define GREY "video/x-raw,format=GRAY8,width=8,height=2"
/* Each frame is its time in tenths of a second. */
#define CLOCK(rate, settings) \
  "videotestsrc " settings " ! " GREY ",framerate=" rate \
  " ! clkernel expression=10*t"
#define SINK " ! appsink name=sink sync=false max-buffers=1 "

static void
push (Mix *mix, guint index, guint8 value, gint start, gint duration)
{
  g_autoptr (TestFrame) frame =
      test_frame_new (&(TestFrameSpec){ "GRAY8", 8, 2, .seed = 1 });

  memset (frame->bytes, value, frame->size);
  mix_push (mix, index, frame, start, duration);
}

static gint
pull_at (GstElement *pipeline, GstClockTime *time)
{
  g_autoptr (GstSample) sample = mix_pull_sample (pipeline);
  guint8 value = 0;

  gst_buffer_extract (gst_sample_get_buffer (sample), 0, &value, 1);
  if (time)
    *time = GST_BUFFER_PTS (gst_sample_get_buffer (sample));
  return value;
}

static gint
pull (GstElement *pipeline)
{
  return pull_at (pipeline, NULL);
}

static void
expect_end (GstElement *pipeline)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), 60 * GST_SECOND,
          GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

  fail_unless (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS);
}

/* The first input has a frame each 100 ms. The second's frames are numbered
 * from 1. */
static const struct
{
  gint first, period;
  gboolean has_durations;
  gint wanted[6];
} rates[] = {
  { 0, 100, TRUE, { 1, 2, 3, 4, 5, 6 } },
  { 1, 100, TRUE, { 1, 2, 3, 4, 5, 6 } },
  { 0, 250, TRUE, { 1, 1, 1, 2, 2, 3 } },
  { 0, 250, FALSE, { 1, 1, 1, 2, 2, 3 } },
  { 0, 40, TRUE, { 1, 3, 6, 8, 10, 10 } },
  { 0, 40, FALSE, { 1, 3, 6, 8, 10, 10 } },
  { 230, 100, TRUE, { 1, 1, 1, 1, 2, 3 } },
  { -1, 0, FALSE, { 1, 2, 3, 4, 5, 6 } },
};

GST_START_TEST (test_each_frame_meets_the_one_of_its_time)
{
  g_autoptr (Mix) mix = mix_new (SECOND_INPUT, 2);

  for (gint i = 0; i < 10; i++)
    push (mix, 1, i + 1, rates[__i__].first + i * rates[__i__].period,
        rates[__i__].has_durations ? rates[__i__].period : -1);
  gst_app_src_end_of_stream (mix->sources[1]);
  for (gint i = 0; i < 6; i++) {
    GstClockTime time;

    push (mix, 0, 0, 100 * i, 100);
    fail_unless_equals_int (
        pull_at (mix->pipeline, &time), rates[__i__].wanted[i]);
    fail_unless_equals_uint64 (time, 100 * GST_MSECOND * i);
  }
  gst_app_src_end_of_stream (mix->sources[0]);
  expect_end (mix->pipeline);
}
GST_END_TEST;

GST_START_TEST (test_stream_ends_with_the_first_input)
{
  g_autoptr (Mix) mix = mix_new (SECOND_INPUT, 2);

  push (mix, 1, 7, 0, 200);
  for (gint i = 0; i < 2; i++) {
    push (mix, 0, 0, 100 * i, 100);
    fail_unless_equals_int (pull (mix->pipeline), 7);
  }
  gst_app_src_end_of_stream (mix->sources[0]);
  expect_end (mix->pipeline);
}
GST_END_TEST;

GST_START_TEST (test_input_that_never_starts_is_named)
{
  GstElement *pipeline = test_pipeline_new (
      "clmixer name=m " SECOND_INPUT SINK "videotestsrc is-live=%d ! " GREY
      " ! m.sink_0 appsrc format=time min-latency=0 is-live=%d ! m.sink_1",
      __i__, __i__);
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  test_expect_warning (pipeline, "sink_1 has given no frame");
  fail_if (gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 0));
  test_element_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_input_that_ends_empty_is_an_error)
{
  g_autoptr (Mix) mix = mix_new (SECOND_INPUT, 2);

  gst_app_src_end_of_stream (mix->sources[1]);
  push (mix, 0, 0, 0, 100);
  test_expect_error (mix->pipeline, "sink_1 has ended without a frame");
}
GST_END_TEST;

GST_START_TEST (test_missing_pad)
{
  g_autoptr (Mix) named = mix_new ("expression=\"input (2)\"", 1);
  g_autoptr (Mix) computed =
      mix_new ("expression=\"5 + input (n + 1) + input (-1 - n)\"", 1);

  push (named, 0, 9, 0, 100);
  push (computed, 0, 9, 0, 100);
  test_expect_error (named->pipeline, "there is no pad sink_2");
  fail_unless_equals_int (pull (computed->pipeline), 5);
}
GST_END_TEST;

/* As behind a decodebin. */
GST_START_TEST (test_pad_may_be_linked_after_the_first_frame)
{
  g_autoptr (Mix) mix = mix_new (SECOND_INPUT, 0);

  for (guint i = 0; i < 2; i++) {
    mix_add_input (mix, i ^ __i__);
    push (mix, i ^ __i__, 3 + (i ^ __i__), 0, 100);
    g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  }
  fail_unless_equals_int (pull (mix->pipeline), 4);
}
GST_END_TEST;

GST_START_TEST (test_pads_come_and_go)
{
  g_autoptr (Mix) mix = mix_new ("expression=\"v + input (n < 0 ? 0 : 1)\"", 1);

  for (gint i = 0; i < 6; i += 2) {
    push (mix, 0, 10, 100 * i, 100);
    fail_unless_equals_int (pull (mix->pipeline), 10);
    mix_add_input (mix, 1);
    push (mix, 1, i + 1, 100 * i, 1000);
    push (mix, 0, 10, 100 * i + 100, 100);
    fail_unless_equals_int (pull (mix->pipeline), 11 + i);
    mix_remove_input (mix, 1);
  }
  g_object_set (mix->mixer, "expression", "input (1)", NULL);
  test_expect_warning (mix->pipeline, "there is no pad sink_1");
}
GST_END_TEST;

GST_START_TEST (test_late_live_input_keeps_its_last_frame)
{
  GstElement *pipeline = test_pipeline_new (
      "clmixer name=m " SECOND_INPUT SINK "videotestsrc is-live=true ! " GREY
      " ! m.sink_0 "
      "appsrc name=late format=time min-latency=0 is-live=true caps=" GREY
      ",framerate=30/1 ! m.sink_1");
  g_autoptr (GstElement) late =
      gst_bin_get_by_name (GST_BIN (pipeline), "late");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint8 value = 1; value <= 2; value++) {
    GstBuffer *buffer = gst_buffer_new_and_alloc (16);

    gst_buffer_memset (buffer, 0, value, 16);
    GST_BUFFER_PTS (buffer) = value * GST_MSECOND;
    gst_app_src_push_buffer (GST_APP_SRC (late), buffer);
    for (gint seen = 0; seen < 5;) {
      const gint got = pull (pipeline);

      fail_unless (got == value || (got == 1 && seen == 0));
      seen += got == value;
    }
  }
  test_element_free (pipeline);
}
GST_END_TEST;

static void
seek (GstElement *pipeline, gdouble rate, gint seconds)
{
  fail_unless (gst_element_seek (pipeline, rate, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, GST_SEEK_TYPE_SET,
      rate > 0 ? seconds * GST_SECOND : 0, GST_SEEK_TYPE_SET,
      (rate > 0 ? seconds + 1 : seconds) * GST_SECOND));
}

/* The third input is a still, which cannot seek. */
GST_START_TEST (test_seeks)
{
  GstElement *pipeline = test_pipeline_new (
      "clmixer name=m expression=\"input (1) + input (2)\"" SINK CLOCK (
          "10/1", "") " ! m.sink_0 " CLOCK ("5/1",
          "") " ! m.sink_1 "
              "appsrc name=still format=time caps=" GREY
              ",framerate=0/1 ! m.sink_2");
  g_autoptr (GstElement) still =
      gst_bin_get_by_name (GST_BIN (pipeline), "still");
  GstBuffer *buffer = gst_buffer_new_and_alloc (16);
  GstClockTime time;

  gst_buffer_memset (buffer, 0, 100, 16);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_app_src_push_buffer (GST_APP_SRC (still), buffer);
  gst_app_src_end_of_stream (GST_APP_SRC (still));
  fail_unless_equals_int (pull (pipeline), 100);

  for (gint seconds = 9; seconds > 0; seconds -= 4) {
    seek (pipeline, seconds == 5 ? 2 : 1, seconds);
    for (gint i = 0; i < 10; i++) {
      fail_unless_equals_int (
          pull_at (pipeline, &time), 100 + 10 * seconds + i / 2 * 2);
      fail_unless_equals_uint64 (
          time, seconds * GST_SECOND + i * GST_SECOND / 10);
    }
  }
  seek (pipeline, -1, 4);
  for (gint i = 0; i < 6; i++) {
    const gint got = pull_at (pipeline, &time);

    fail_unless_equals_int (got, 100 + time / (GST_SECOND / 5) * 2);
  }
  test_expect_no_complaint (pipeline);
  test_element_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_there_are_eight_pads)
{
  g_autoptr (Mix) mix = mix_new ("expression=\"input (7) - input (3)\"", 8);

  for (guint i = 0; i < 8; i++)
    push (mix, i, i * i, 0, 100);
  fail_unless_equals_int (pull (mix->pipeline), 40);
  fail_if (gst_element_request_pad_simple (mix->mixer, "sink_%u"));
  test_expect_warning (mix->pipeline, "sink_0 to sink_7");
}
GST_END_TEST;

static Suite *
mixtime_suite (void)
{
  Suite *suite = suite_create ("mixtime");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_loop_test (tcase, test_each_frame_meets_the_one_of_its_time, 0,
      G_N_ELEMENTS (rates));
  tcase_add_test (tcase, test_stream_ends_with_the_first_input);
  tcase_add_loop_test (tcase, test_input_that_never_starts_is_named, 0, 2);
  tcase_add_test (tcase, test_input_that_ends_empty_is_an_error);
  tcase_add_test (tcase, test_missing_pad);
  tcase_add_loop_test (
      tcase, test_pad_may_be_linked_after_the_first_frame, 0, 2);
  tcase_add_test (tcase, test_pads_come_and_go);
  tcase_add_test (tcase, test_late_live_input_keeps_its_last_frame);
  tcase_add_test (tcase, test_seeks);
  tcase_add_test (tcase, test_there_are_eight_pads);
  return suite;
}

GST_CHECK_MAIN (mixtime)
