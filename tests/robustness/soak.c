/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory stays flat and bounded however long a stream runs, and in the end
 * nothing is left. */
#include "rig.h"

#include <malloc.h>

/* AddressSanitizer's count is exact; glibc's includes each thread's cache. */
#define HEAP_SLACK \
  ((gssize) 1024 * (__sanitizer_get_current_allocated_bytes ? 128 : 1024))

/* AddressSanitizer has a heap of its own. */
size_t __sanitizer_get_current_allocated_bytes (void) __attribute__ ((weak));

static gssize
heap_bytes (void)
{
  if (__sanitizer_get_current_allocated_bytes)
    return __sanitizer_get_current_allocated_bytes ();

  struct mallinfo2 info = mallinfo2 ();
  return info.uordblks + info.hblkhd;
}

typedef void (*Step) (gpointer subject, guint index);

/* A tenth as many steps come first, to fill pools and caches. */
static void
check_heap_stays_flat (Step step, gpointer subject, guint n_steps)
{
  for (guint i = 0; i < n_steps / 10; i++)
    step (subject, i);
  gssize before = heap_bytes ();

  for (guint i = 0; i < n_steps; i++)
    step (subject, i);
  gssize growth = heap_bytes () - before;

  /* The driver's threads may not have freed the last step's buffers yet. */
  for (guint i = 0; i < 100 && growth >= HEAP_SLACK; i++) {
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
    growth = heap_bytes () - before;
  }

  GST_INFO ("The heap grew by %" G_GSSIZE_FORMAT " bytes", growth);
  fail_unless (growth < HEAP_SLACK,
      "The heap grew by %" G_GSSIZE_FORMAT " bytes in %u steps", growth,
      n_steps);
}

static void
check_nothing_is_left (void)
{
  GList *tracers = gst_tracing_get_active_tracers ();
  g_autoptr (GstStructure) report = NULL;

  /* A streaming thread drops its task only after it has been joined. */
  gst_task_cleanup_all ();
  test_device_release ();
  fail_unless (layer ()->calls ("clCreateContext") > 0);
  fail_unless_equals_int (layer ()->ledger ().references, 0);

  fail_unless (tracers, "The leaks tracer is missing");
  g_signal_emit_by_name (tracers->data, "get-live-objects", &report);
  g_list_free_full (tracers, gst_object_unref);
  fail_unless_equals_int (gst_value_list_get_size (gst_structure_get_value (
                              report, "live-objects-list")),
      0);
}

/* Every other run is stopped with frames under way. */
static void
restart (gpointer pipeline, guint index)
{
  if (index % 2) {
    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    fail_unless_equals_int (
        gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
        GST_STATE_CHANGE_SUCCESS);
  } else {
    rig_play_to_eos (pipeline);
  }
  gst_element_set_state (
      pipeline, index % 3 ? GST_STATE_NULL : GST_STATE_READY);
}

GST_START_TEST (test_200_restarts)
{
  GstElement *pipeline = test_pipeline_new (
      MOVING_SOURCE (5) " ! " ALL_THREE " ! queue ! fakesink");

  check_heap_stays_flat (restart, pipeline, 200);
  test_element_free (pipeline);
  check_nothing_is_left ();
}
GST_END_TEST

/* No caps come twice in a row. */
static void
renegotiate (gpointer h, guint index)
{
  static const gchar *const formats[] = { "NV12", "RGBA", "YUY2", "GRAY8" };
  g_autoptr (TestFrame) in = test_frame_new (
      &(TestFrameSpec){ .format = formats[index % G_N_ELEMENTS (formats)],
          .width = 32 + 2 * (index / G_N_ELEMENTS (formats) % 23),
          .height = 4 + 2 * (index % 17),
          .seed = index });
  GstBufferPool *pool = rig_offered_pool (h, in->caps, 0);
  g_autoptr (GstBuffer) out =
      gst_harness_push_and_pull (h, rig_pool_buffer (pool, in));

  rig_check_buffer (ALL_THREE, in, out);
  rig_process (h, ALL_THREE, in);
  rig_pool_free (pool);

  /* The harness would keep these for ever. */
  while (gst_harness_events_in_queue (h) > 0)
    gst_event_unref (gst_harness_pull_event (h));
  while (gst_harness_upstream_events_in_queue (h) > 0)
    gst_event_unref (gst_harness_pull_upstream_event (h));
}

GST_START_TEST (test_500_renegotiations)
{
  const gsize largest_frame = (gsize) 76 * 36 * 4;
  GstHarness *h = test_harness_new (ALL_THREE);

  renegotiate (h, 0);
  gsize bytes_at_first = layer ()->ledger ().bytes;

  check_heap_stays_flat (renegotiate, h, 500);
  fail_unless (
      layer ()->ledger ().bytes < bytes_at_first + largest_frame * 8 * 3);
  test_harness_free (h);
  check_nothing_is_left ();
}
GST_END_TEST

typedef struct
{
  const gchar *filter;
  GstHarness *h;
  TestFrame *in;
  GstBufferPool *pool;
} Feed;

static Feed
feed_begin (const gchar *filter, const TestFrameSpec *spec)
{
  Feed feed = { filter, test_harness_new (filter), test_frame_new (spec),
    NULL };

  feed.pool = rig_offered_pool (feed.h, feed.in->caps, 0);
  fail_unless (feed.pool);
  return feed;
}

static void
feed_end (Feed *feed)
{
  test_expect_no_complaint (feed->h->element);
  rig_pool_free (feed->pool);
  test_harness_free (feed->h);
  test_frame_free (feed->in);
}

static void
feed_frame (Feed *feed, gboolean from_pool, gboolean read)
{
  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (feed->h,
      from_pool ? rig_pool_buffer (feed->pool, feed->in)
                : test_frame_to_buffer (feed->in));

  if (read)
    rig_check_buffer (feed->filter, feed->in, out);
}

static void
feed_mixed_frame (gpointer feed, guint index)
{
  feed_frame (feed, index % 5 != 0, index % 101 == 0);
}

GST_START_TEST (test_100000_frames)
{
  Feed feed = feed_begin (
      SHARPEN, &(TestFrameSpec){ .format = "GRAY8", .width = 16, .height = 4 });

  check_heap_stays_flat (feed_mixed_frame, &feed, 100000);
  fail_unless (test_stat (feed.h->element, "frames") > 100000);
  feed_end (&feed);
  check_nothing_is_left ();
}
GST_END_TEST

/* A slow device and a sink that never maps put the most frames in flight. */
static void
check_steady_state (const gchar *filter, gboolean from_pool)
{
  LayerLedger idle = layer ()->ledger ();
  Feed feed = feed_begin (filter,
      &(TestFrameSpec){ .format = "NV12", .width = 512, .height = 256 });
  gsize most_bytes = 0;

  layer ()->set_device (SLOW_DEVICE);
  for (guint i = 0; i < 20; i++) {
    feed_frame (&feed, from_pool, i == 19);
    most_bytes = MAX (most_bytes, layer ()->ledger ().bytes - idle.bytes);
  }
  layer ()->set_device (REAL_DEVICE);
  guint allocations = layer ()->ledger ().allocations;

  for (guint i = 0; i < 60; i++)
    feed_frame (&feed, from_pool, FALSE);

  gdouble frames = (gdouble) most_bytes / feed.in->size;

  GST_INFO ("%s holds %.2f frames", filter, frames);
  fail_unless (
      frames >= 1 && frames <= 8, "%s holds %.2f frames", filter, frames);
  fail_unless_equals_int (layer ()->ledger ().allocations, allocations);
  feed_end (&feed);
}

GST_START_TEST (test_steady_state_allocates_nothing_and_holds_eight_frames)
{
  static const gchar *const filters[] = { SHARPEN,
    "clconvolve effect=gaussian sigma=3", "clconvolve effect=box radius=9",
    "clmagnitude", "clthreshtop value=99" };

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    check_steady_state (filters[i], FALSE);
    check_steady_state (filters[i], TRUE);
  }
  check_nothing_is_left ();
}
GST_END_TEST

/* Each of the frames must still be right after its buffer has moved on. */
GST_START_TEST (test_frames_that_wait_downstream_hold_no_device_memory)
{
  TestFrame *in[8];
  GstHarness *h = test_harness_new ("clthreshtop bottom=30");

  layer ()->set_device (SLOW_DEVICE);
  for (guint i = 0; i < G_N_ELEMENTS (in); i++) {
    in[i] = test_frame_new (&(TestFrameSpec){
        .format = "NV12", .width = 1280, .height = 720, .seed = i });
    fail_unless_equals_int (test_harness_push (h, in[i]), GST_FLOW_OK);
  }

  /* Two for the input, two on the device, and the table of taps. */
  const gdouble frames = (gdouble) layer ()->ledger ().bytes / in[0]->size;
  const guint waiting = G_N_ELEMENTS (in);
  fail_unless (frames < waiting + 4.5, "%.2f frames", frames);

  GstHarness *next = test_harness_new ("clthreshtop value=99");
  gst_harness_set_src_caps (next, gst_caps_ref (in[0]->caps));
  for (guint i = 0; i < G_N_ELEMENTS (in); i++) {
    g_autoptr (GstBuffer) out = gst_harness_pull (h);

    if (i % 2)
      out = gst_harness_push_and_pull (next, out);
    rig_check_buffer (i % 2 ? "clthreshtop bottom=30 ! clthreshtop value=99"
                            : "clthreshtop bottom=30",
        in[i], out);
    test_frame_free (in[i]);
  }
  test_harness_free (next);
  test_harness_free (h);
  check_nothing_is_left ();
}
GST_END_TEST

int
main (int argc, char **argv)
{
  g_setenv ("GST_TRACERS", "leaks", TRUE);
  /* GStreamer 1.22 loses its reference to the tracer's factory. */
  TEST_IGNORING_LEAKS (gst_check_init (&argc, &argv));

  Suite *suite = suite_create ("soak");
  TCase *warm = rig_add_case (suite, RIG_WARM);

  tcase_add_test (warm, test_200_restarts);
  tcase_add_test (warm, test_500_renegotiations);
  tcase_add_test (warm, test_100000_frames);
  tcase_add_test (warm, test_frames_that_wait_downstream_hold_no_device_memory);
  tcase_add_test (
      warm, test_steady_state_allocates_nothing_and_holds_eight_frames);
  return gst_check_run_suite (suite, "soak", __FILE__);
}
