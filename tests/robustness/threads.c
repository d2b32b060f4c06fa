/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters under many threads at once; meant for ThreadSanitizer too. They
 * run without the test layer, whose locks would order the threads. */
#include "rig.h"

#include <gst/app/app.h>
#include <pthread.h>

#define N_PIPELINES 16

/* They differ in every property, so that any mixture of them shows. */
#define SETTING_A "clconvolve effect=box radius=2 bias=0 strength=1 roi-x=0"
#define SETTING_B \
  "clconvolve effect=emboss radius=1 bias=30 strength=0.5 roi-x=9"

typedef struct
{
  GstElement *filter;
  gint stop;
} Meddling;

static void
copy_setting (GstElement *from, GstElement *to)
{
  gint effect;
  guint radius, roi_x;
  gdouble bias, strength;

  g_object_get (from, "effect", &effect, "radius", &radius, "bias", &bias,
      "strength", &strength, "roi-x", &roi_x, NULL);
  g_object_set (to, "effect", effect, "radius", radius, "bias", bias,
      "strength", strength, "roi-x", roi_x, NULL);
}

static gpointer
keep_setting (gpointer data)
{
  Meddling *meddling = data;
  GstElement *models[] = { test_element_new (SETTING_A),
    test_element_new (SETTING_B) };

  for (guint i = 0; !g_atomic_int_get (&meddling->stop); i++) {
    copy_setting (models[i % 2], meddling->filter);
    g_usleep (100);
  }
  test_element_free (models[0]);
  test_element_free (models[1]);
  return NULL;
}

static gpointer
keep_reading (gpointer data)
{
  Meddling *meddling = data;

  while (!g_atomic_int_get (&meddling->stop)) {
    g_autoptr (GstStructure) stats = NULL;
    g_autofree gchar *device = NULL;
    g_autofree gchar *matrix = NULL;

    g_object_get (meddling->filter, "stats", &stats, "device-name", &device,
        "matrix", &matrix, NULL);
    g_usleep (100);
  }
  return NULL;
}

/* Runs `work` while two threads change the settings and one reads them. */
static void
meddle_during (void (*work) (GstElement *pipeline))
{
  GstElement *pipeline = test_pipeline_new (MOVING_SOURCE (
      -1) " ! " SETTING_A " name=filter ! queue max-size-buffers=2 "
          "! appsink name=sink sync=false max-buffers=2");
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (pipeline), "filter");
  Meddling meddling = { .filter = filter };
  GThread *threads[] = { g_thread_new ("set", keep_setting, &meddling),
    g_thread_new ("set", keep_setting, &meddling),
    g_thread_new ("get", keep_reading, &meddling) };

  work (pipeline);
  g_atomic_int_set (&meddling.stop, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  test_expect_no_complaint (pipeline);
  test_element_free (pipeline);
}

/* Whether the next frame has setting A; if not, it must have B. */
static gboolean
pull_whole_frame (GstElement *pipeline, const TestFrame *in)
{
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (GST_APP_SINK (sink));

  fail_unless (sample);
  g_autoptr (TestFrame) out =
      test_frame_new_from_buffer (gst_sample_get_buffer (sample), in->caps);
  g_autofree gchar *unlike_a = rig_compare (SETTING_A, in, out);

  if (unlike_a)
    rig_check (SETTING_B, in, out);
  return !unlike_a;
}

/* Goes on until each setting has had its share of frames. */
static void
watch_frames (GstElement *pipeline)
{
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (256));
  guint seen[2] = { 0, 0 };

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  /* The source repeats itself after 256 frames. */
  for (guint i = 0; MIN (seen[0], seen[1]) < 60; i++)
    seen[pull_whole_frame (pipeline, in->pdata[i % in->len])]++;
}

GST_START_TEST (test_settings_from_other_threads_apply_whole)
{
  meddle_during (watch_frames);
}
GST_END_TEST

/* As a controller and an application do. Neither may take along half of the
 * other's call, which would put the bottom above the value. */
static gpointer
keep_moving_window (gpointer filter)
{
  for (guint i = 0; i < 5000; i++) {
    const gdouble bottom = i % 2 * 100;

    g_object_set (filter, "bottom", bottom, "value", bottom + 50, NULL);
  }
  return NULL;
}

GST_START_TEST (test_threads_with_different_properties_do_not_mix)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  GstHarness *h = test_harness_new ("clthreshtop");
  GThread *other = g_thread_new ("set", keep_moving_window, h->element);

  for (guint i = 0; i < 5000; i++)
    g_object_set (h->element, "roi-x", i % 7, NULL);
  g_thread_join (other);

  test_expect_no_complaint (h->element);
  test_harness_check (h, "clthreshtop bottom=100 value=150 roi-x=1", in);
  test_harness_free (h);
}
GST_END_TEST

static void
seek_and_restart (GstElement *pipeline)
{
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (1));

  for (guint i = 0; i < 20; i++) {
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    pull_whole_frame (pipeline, in->pdata[0]);
    gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
    fail_unless (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
    pull_whole_frame (pipeline, in->pdata[0]);
    test_expect_no_complaint (pipeline);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}

GST_START_TEST (test_settings_during_seeks_and_restarts)
{
  meddle_during (seek_and_restart);
}
GST_END_TEST

static void
count_frames (GstElement *pipeline)
{
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 300; i++) {
    g_autoptr (GstSample) sample =
        gst_app_sink_pull_sample (GST_APP_SINK (sink));

    fail_unless (sample);
    fail_unless_equals_uint64 (
        GST_BUFFER_OFFSET (gst_sample_get_buffer (sample)), i);
  }
}

GST_START_TEST (test_overlapping_settings_lose_no_frame)
{
  meddle_during (count_frames);
}
GST_END_TEST

static pthread_barrier_t start_line;

static gpointer
play_with_the_others (gpointer pipeline)
{
  pthread_barrier_wait (&start_line);
  rig_play_to_eos (pipeline);
  return NULL;
}

static gpointer
stop_with_the_others (gpointer pipeline)
{
  pthread_barrier_wait (&start_line);
  test_element_free (pipeline);
  return NULL;
}

static void
run_at_once (GThreadFunc work, gpointer *subjects, guint count)
{
  GThread **threads = g_newa (GThread *, count);

  pthread_barrier_init (&start_line, NULL, count);
  for (guint i = 0; i < count; i++)
    threads[i] = g_thread_new ("racer", work, subjects[i]);
  for (guint i = 0; i < count; i++)
    g_thread_join (threads[i]);
  pthread_barrier_destroy (&start_line);
}

/* They also race for the process's first OpenCL call, and for each build. */
GST_START_TEST (test_16_pipelines_start_and_stop_at_once)
{
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (8));
  gpointer pipelines[N_PIPELINES];
  GPtrArray *out[N_PIPELINES];
  guint64 builds = 0;

  for (guint i = 0; i < N_PIPELINES; i++) {
    pipelines[i] = test_pipeline_new (MOVING_SOURCE (
        8) " ! " SHARPEN
           " name=first ! clthreshtop name=last value=99 ! fakesink name=sink");
    out[i] = rig_record (pipelines[i], "sink");
  }
  run_at_once (play_with_the_others, pipelines, N_PIPELINES);
  for (guint i = 0; i < N_PIPELINES; i++) {
    g_autoptr (GstElement) last = gst_bin_get_by_name (pipelines[i], "last");
    g_autoptr (GstElement) first = gst_bin_get_by_name (pipelines[i], "first");

    builds += test_stat (first, "builds") + test_stat (last, "builds");
  }
  run_at_once (stop_with_the_others, pipelines, N_PIPELINES);

  /* One kernel sharpens, and another both copies chroma and bounds luma. */
  fail_unless_equals_uint64 (builds, 2);
  for (guint i = 0; i < N_PIPELINES; i++) {
    rig_check_frames (SHARPEN " ! clthreshtop value=99", in, out[i]);
    g_ptr_array_unref (out[i]);
  }
}
GST_END_TEST

typedef struct
{
  const TestFrame *in;
  GstBuffer *buffer;
  GstHarness *next; /* reads on the device; without it the host does */
} Reader;

static gpointer
read_with_the_others (gpointer data)
{
  Reader *reader = data;

  pthread_barrier_wait (&start_line);
  g_autoptr (GstBuffer) out = reader->next
      ? gst_harness_push_and_pull (reader->next, reader->buffer)
      : reader->buffer;

  rig_check_buffer (reader->next ? SHARPEN " ! clthreshtop value=99" : SHARPEN,
      reader->in, out);
  return NULL;
}

/* As behind a tee. The last reader gives the memory back to the allocator. */
GST_START_TEST (test_one_frame_is_read_by_many_threads)
{
  GstHarness *h = test_harness_new (SHARPEN);
  Reader readers[] = { { .next = test_harness_new ("clthreshtop value=99") },
    { .next = test_harness_new ("clthreshtop value=99") }, { 0 }, { 0 } };
  gpointer subjects[G_N_ELEMENTS (readers)];

  for (guint frame = 0; frame < 50; frame++) {
    g_autoptr (TestFrame) in = rig_frame ("NV12", frame);

    fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_OK);
    GstBuffer *shared = gst_harness_pull (h);

    for (guint i = 0; i < G_N_ELEMENTS (readers); i++) {
      if (readers[i].next && frame == 0)
        gst_harness_set_src_caps (readers[i].next, gst_caps_ref (in->caps));
      readers[i].in = in;
      readers[i].buffer = gst_buffer_ref (shared);
      subjects[i] = &readers[i];
    }
    gst_buffer_unref (shared);
    run_at_once (read_with_the_others, subjects, G_N_ELEMENTS (readers));
  }
  test_harness_free (readers[0].next);
  test_harness_free (readers[1].next);
  test_harness_free (h);
}
GST_END_TEST

static Suite *
threads_suite (void)
{
  Suite *suite = suite_create ("threads");
  TCase *warm = rig_add_case (suite, RIG_WARM);
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_test (warm, test_settings_from_other_threads_apply_whole);
  tcase_add_test (warm, test_threads_with_different_properties_do_not_mix);
  tcase_add_test (warm, test_settings_during_seeks_and_restarts);
  tcase_add_test (warm, test_overlapping_settings_lose_no_frame);
  tcase_add_test (warm, test_one_frame_is_read_by_many_threads);
  tcase_add_test (cold, test_16_pipelines_start_and_stop_at_once);
  return suite;
}

GST_CHECK_MAIN (threads)
