/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changes that meet a running pipeline, or each other, at a bad moment. */
#include "rig.h"

#include <gst/app/app.h>

#define FILTER "clthreshtop value=99"

static GstElement *
child (GstElement *bin, const gchar *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (bin), name);

  gst_object_unref (element);
  return element;
}

static TestFrame *
pull (GstElement *pipeline)
{
  g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (
      GST_APP_SINK (child (pipeline, "sink")), 300 * GST_SECOND);

  test_expect_no_complaint (pipeline);
  fail_unless (sample, "The pipeline has stopped");
  return test_frame_new_from_buffer (
      gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
}

typedef struct
{
  GstElement *source;
  TestFrame *frame;
  GstPad *tee_pad;
  GThread *application;
  gboolean slow_in_application;
} Joining;

static void
push (Joining *joining)
{
  gst_app_src_push_buffer (
      GST_APP_SRC (joining->source), test_frame_to_buffer (joining->frame));
}

/* Opening the device and building are the slow steps, and both post messages.
 * A buffer that came during them would meet a flushing pad. */
static GstBusSyncReply
note_slow_step (GstBus *bus, GstMessage *message, gpointer data)
{
  Joining *joining = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_NEED_CONTEXT ||
      GST_MESSAGE_TYPE (message) == GST_MESSAGE_PROGRESS)
    joining->slow_in_application |= g_thread_self () == joining->application &&
        gst_pad_is_linked (joining->tee_pad);
  return GST_BUS_PASS;
}

/* The first buffer comes the moment that the filter's pad takes any. */
static gboolean
push_while_activating (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  Joining *joining = g_object_get_data (G_OBJECT (pad), "joining");
  GstPadActivateModeFunction activate =
      g_object_get_data (G_OBJECT (pad), "activate");

  if (active) {
    push (joining);
    /* They may also wait until the activation is over. */
    for (guint i = 0; i < 200 && !gst_pad_has_current_caps (pad); i++)
      g_usleep (1000);
  }
  return activate (pad, parent, mode, active);
}

GST_START_TEST (test_filter_joins_a_running_tee)
{
  static const struct
  {
    const gchar *branch;
    GstState before_link;
  } ways[] = {
    { FILTER, GST_STATE_NULL },
    { FILTER, GST_STATE_READY },
    { FILTER " preload=true", GST_STATE_READY },
    { "queue ! " FILTER " preload=true", GST_STATE_NULL },
  };
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  GstElement *pipeline =
      test_pipeline_new ("appsrc name=source ! tee name=tee ! fakesink "
                         "appsink name=sink async=false");
  GstElement *branch = test_element_new (ways[__i__].branch);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (branch, "sink");
  Joining joining = { child (pipeline, "source"), in,
    .application = g_thread_self () };

  rig_empty_cache ();
  gst_app_src_set_caps (GST_APP_SRC (joining.source), in->caps);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  push (&joining);
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);

  joining.tee_pad =
      gst_element_request_pad_simple (child (pipeline, "tee"), "src_%u");
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), note_slow_step, &joining, NULL);
  gst_bin_add (GST_BIN (pipeline), branch);
  gst_element_link (branch, child (pipeline, "sink"));
  gst_element_set_state (branch, ways[__i__].before_link);
  fail_unless_equals_int (gst_pad_link (joining.tee_pad, pad), GST_PAD_LINK_OK);
  if (!GST_IS_BIN (branch)) {
    g_object_set_data (G_OBJECT (pad), "joining", &joining);
    g_object_set_data (
        G_OBJECT (pad), "activate", GST_PAD_ACTIVATEMODEFUNC (pad));
    gst_pad_set_activatemode_function (pad, push_while_activating);
  }
  fail_unless (gst_element_sync_state_with_parent (branch));
  push (&joining);

  g_autoptr (TestFrame) out = pull (pipeline);
  rig_check (FILTER, in, out);
  fail_if (joining.slow_in_application);
  test_element_free (pipeline);
  gst_object_unref (joining.tee_pad);
  gst_object_unref (branch);
}
GST_END_TEST

/* Before some frames, and in the middle of each negotiation, which asks
 * downstream after it has chosen the kind of output. */
static GstPadProbeReturn
toggle_effect (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER
          ? GST_BUFFER_OFFSET (info->data) % 3 == 0
          : GST_QUERY_TYPE (info->data) == GST_QUERY_ACCEPT_CAPS)
    gst_util_set_object_arg (G_OBJECT (GST_PAD_PARENT (pad)), "effect",
        ++*(guint *) count % 2 ? "sobel-complex" : "sharpen");
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_kind_of_output_changes_during_negotiation)
{
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (40));
  GstElement *pipeline = test_pipeline_new (MOVING_SOURCE (
      40) " ! " SHARPEN " name=filter ! appsink name=sink sync=false");
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (child (pipeline, "filter"), "src");
  guint toggles = 0, complex = 0;

  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_BUFFER |
          GST_PAD_PROBE_TYPE_PUSH,
      toggle_effect, &toggles, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < in->len; i++) {
    g_autoptr (TestFrame) out = pull (pipeline);
    const gboolean is_complex = g_str_equal (out->spec.format, "GRAY_CF32LE");

    rig_check (is_complex ? "clconvolve effect=sobel-complex" : SHARPEN,
        in->pdata[i], out);
    complex += is_complex;
  }
  test_element_free (pipeline);
  fail_unless (complex > 0 && complex < in->len);
}
GST_END_TEST

typedef struct
{
  GstElement *filter;
  gint done; /* atomic */
} Toggler;

static gpointer
toggle_until_done (gpointer data)
{
  Toggler *toggler = data;

  for (guint i = 0; !g_atomic_int_get (&toggler->done); i++) {
    gst_util_set_object_arg (G_OBJECT (toggler->filter), "effect",
        i % 2 ? "sobel-complex" : "sharpen");
    g_usleep (g_random_int_range (0, 1000));
  }
  return NULL;
}

GST_START_TEST (test_kind_of_output_changes_from_the_start)
{
  for (guint i = 0; i < test_getenv_number ("TEST_COUNT", 600); i++) {
    GstElement *pipeline = test_pipeline_new (
        MOVING_SOURCE (20) " ! %s clconvolve name=filter ! clmagnitude ! "
                           "fakesink name=sink",
        i % 2 ? "queue !" : "");
    Toggler toggler = { child (pipeline, "filter"), FALSE };
    GThread *thread = g_thread_new ("toggle", toggle_until_done, &toggler);

    rig_play_to_eos (pipeline);
    g_atomic_int_set (&toggler.done, TRUE);
    g_thread_join (thread);
    fail_unless_equals_int (test_stat (toggler.filter, "frames"), 20);
    test_element_free (pipeline);
  }
}
GST_END_TEST

static gpointer
read_stats (gpointer filter)
{
  test_stat (filter, "frames");
  return NULL;
}

/* As a peer does whose own lock another thread holds. */
static GstPadProbeReturn
wait_for_a_reader (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_thread_join (g_thread_new ("get", read_stats, GST_PAD_PARENT (pad)));
  ++*(guint *) count;
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_no_peer_is_asked_under_the_lock)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  GstHarness *h = test_harness_new (SHARPEN);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (h->element, "src");
  guint queries = 0;

  test_harness_check (h, SHARPEN, in);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      wait_for_a_reader, &queries, NULL);
  gst_util_set_object_arg (G_OBJECT (h->element), "effect", "sobel-complex");
  fail_unless (queries > 0);
  test_harness_check (h, "clconvolve effect=sobel-complex", in);
  test_harness_free (h);
}
GST_END_TEST

static gpointer
set_bad_bottom (gpointer filter)
{
  g_object_set (filter, "bottom", 200.0, "roi-y", 3, NULL);
  return NULL;
}

static gpointer
keep_setting_bad_bottom (gpointer filter)
{
  for (guint i = 0; i < 3000; i++)
    set_bad_bottom (filter);
  return NULL;
}

GST_START_TEST (test_good_value_survives_another_threads_bad_one)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  GstHarness *h = test_harness_new (FILTER);

  /* As if this thread were held up in the middle of its call. */
  g_object_freeze_notify (G_OBJECT (h->element));
  g_object_set (h->element, "roi-x", 5, NULL);
  g_thread_join (g_thread_new ("set", set_bad_bottom, h->element));
  g_object_thaw_notify (G_OBJECT (h->element));
  test_expect_warning (h->element, "bottom");
  test_harness_check (h, FILTER " roi-x=5", in);

  GThread *other = g_thread_new ("set", keep_setting_bad_bottom, h->element);
  for (guint i = 0; i < 3000; i++) {
    guint x;

    g_object_set (h->element, "roi-x", i % 7, NULL);
    g_object_get (h->element, "roi-x", &x, NULL);
    fail_unless_equals_int (x, i % 7);
  }
  g_thread_join (other);
  test_harness_check (h, FILTER " roi-x=3", in);
  test_harness_free (h);
}
GST_END_TEST

static guint
count_threads (void)
{
  g_autoptr (GDir) tasks = g_dir_open ("/proc/self/task", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (tasks))
    count++;
  return count;
}

GST_START_TEST (test_staged_elements_share_their_copy_threads)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "GRAY8", 2048, 520, .seed = 1 });
  GstHarness *all[8];
  guint for_one = 0;

  g_setenv ("GST_CL_TRANSFER", "staged", TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (all); i++) {
    all[i] = test_harness_new (FILTER);
    test_harness_check (all[i], FILTER, in);
    if (i == 0)
      for_one = count_threads ();
  }
  fail_unless (count_threads () <= for_one);
  for (guint i = 0; i < G_N_ELEMENTS (all); i++)
    test_harness_free (all[i]);
}
GST_END_TEST

static Suite *
races_suite (void)
{
  Suite *suite = suite_create ("races");
  TCase *warm = rig_add_case (suite, RIG_WARM);
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_loop_test (cold, test_filter_joins_a_running_tee, 0, 4);
  tcase_add_test (warm, test_kind_of_output_changes_during_negotiation);
  tcase_add_test (warm, test_kind_of_output_changes_from_the_start);
  tcase_add_test (warm, test_no_peer_is_asked_under_the_lock);
  tcase_add_test (warm, test_good_value_survives_another_threads_bad_one);
  tcase_add_test (cold, test_staged_elements_share_their_copy_threads);
  return suite;
}

GST_CHECK_MAIN (races)
