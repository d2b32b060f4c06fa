/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a short stream to see which OpenCL calls it makes, then runs it again
 * for each of those calls, and each enqueued command, with that one failing.
 * GST_DEBUG=check:4 names the fault before each run. */
#include "rig.h"

#define FAULT CL_OUT_OF_RESOURCES
#define FAULT_MESSAGE "*Could not ?*: CL_OUT_OF_RESOURCES (-5)*"

/* Enough for memory to come round again, with an older picture in it. */
#define FRAMES 4

typedef struct
{
  const gchar *filters;
  const gchar *same_as; /* for the reference, if it does not know @filters */
  const gchar *format;
  gboolean from_pool;
  gboolean profiled;
  gboolean misaligned; /* so that no device reads it in place */
  gboolean large;      /* enough to be uploaded in pieces */
  /* Nothing maps the output until the element has stopped. */
  gboolean read_late;
  /* Programs come from the cache on disk, rather than from their source. */
  gboolean cached;
} Scenario;

typedef struct
{
  const Scenario *scenario;
  GstElement *element;
  guint n_frames;
  TestFrame *in[FRAMES];
  guint idle_references;
  guint n_faults;
  guint n_problems;
} Sweep;

typedef struct
{
  GstBuffer *unread[FRAMES];
  guint right, wrong;
  gboolean failed_while_running, lost_shortcut;
  gchar *error; /* the first on the bus before the stop */
} Run;

static void
read_output (const Sweep *sweep, Run *run, guint i)
{
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&run->unread[i]);
  g_autoptr (TestFrame) out =
      buffer ? test_frame_new_from_buffer (buffer, sweep->in[i]->caps) : NULL;

  if (out) {
    const Scenario *scenario = sweep->scenario;
    g_autofree gchar *difference =
        rig_compare (scenario->same_as ? scenario->same_as : scenario->filters,
            sweep->in[i], out);

    run->wrong += difference != NULL;
    run->right += difference == NULL;
  }
}

/* Gives up at the first refusal, as a source does. */
static void
stream (const Sweep *sweep, Run *run, GstHarness *h, guint n_frames)
{
  GstCaps *caps = sweep->in[0]->caps;
  GstBufferPool *pool = NULL;

  if (!sweep->scenario->from_pool)
    gst_harness_set_src_caps (h, gst_caps_ref (caps));
  else if (!(pool = rig_offered_pool (h, caps, 0)))
    return;

  for (guint i = 0; i < n_frames; i++) {
    GstBuffer *buffer = pool ? rig_pool_buffer (pool, sweep->in[i])
                             : test_frame_to_buffer (sweep->in[i]);
    GstFlowReturn flow = buffer ? gst_harness_push (h, buffer) : GST_FLOW_ERROR;

    run->unread[i] = gst_harness_try_pull (h);
    if (!sweep->scenario->read_late)
      read_output (sweep, run, i);
    if (flow != GST_FLOW_OK)
      break;
  }
  gst_harness_push_event (h, gst_event_new_eos ());
  g_clear_pointer (&pool, rig_pool_free);
}

static gchar *
pop_error (GstBus *bus)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (!message)
    return NULL;
  gst_message_parse_error (message, &error, NULL);
  return g_strdup (error->message);
}

/* From NULL to NULL. `function` is the one that is set to fail, if any. */
static Run
run_once (const Sweep *sweep, guint n_frames, const gchar *function)
{
  GstBus *bus = GST_ELEMENT_BUS (sweep->element);
  const guint failed_shortcuts = layer ()->failed_shortcuts ();
  GstHarness *h = NULL;
  Run run = { 0 };

  gst_bus_set_flushing (bus, FALSE);
  if (gst_element_set_state (sweep->element, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE) {
    h = gst_harness_new_with_element (sweep->element, "sink", "src");
    stream (sweep, &run, h, n_frames);
  }
  run.failed_while_running = function && layer ()->has_failed (function);
  run.lost_shortcut = layer ()->failed_shortcuts () > failed_shortcuts;
  run.error = pop_error (bus);

  gst_bus_set_flushing (bus, TRUE);
  g_clear_pointer (&h, gst_harness_teardown);
  gst_element_set_state (sweep->element, GST_STATE_NULL);
  for (guint i = 0; i < n_frames; i++)
    read_output (sweep, &run, i);
  return run;
}

static gboolean
runs_well (const Sweep *sweep, guint n_frames)
{
  Run run = run_once (sweep, n_frames, NULL);
  g_autofree gchar *error = run.error;

  if (error)
    g_printerr ("With no fault: %s\n", error);
  return !error && run.right == n_frames;
}

/* These are also called where memory is given up, with nobody left to tell, or
 * only to fill the cache on disk. */
static gboolean
may_fail_quietly (const gchar *function)
{
  return g_str_equal (function, "clEnqueueUnmapMemObject") ||
      g_str_equal (function, "clFinish") ||
      g_str_equal (function, "clGetProgramInfo");
}

static const gchar *
judge (const Sweep *sweep, const Run *run, const gchar *function)
{
  if (run->wrong)
    return "a wrong frame passed as good";
  if (run->error && !g_pattern_match_simple (FAULT_MESSAGE, run->error))
    return "the error does not name the step and the cause";
  if (run->lost_shortcut && run->right != sweep->n_frames)
    return "memory that could not be used in place was not copied";
  /* A failure to load or store a binary only costs a compilation. */
  if (!run->error && run->failed_while_running && !run->lost_shortcut &&
      !may_fail_quietly (function) && !sweep->scenario->cached)
    return "there was no error";
  if (!run->error && run->right != sweep->n_frames &&
      !sweep->scenario->read_late)
    return "frames were lost with no error";
  if (layer ()->ledger ().references != sweep->idle_references)
    return "OpenCL objects leaked";
  if (!runs_well (sweep, 1))
    return "the element did not work again";
  return NULL;
}

static void
inject (Sweep *sweep, const gchar *function, guint nth, gboolean in_command)
{
  const gchar *kind = in_command ? "command" : "call";

  GST_INFO ("Failing %s %u of %s", kind, nth, function);
  (in_command ? layer ()->fail_command : layer ()->fail_call) (
      function, nth, FAULT);
  Run run = run_once (sweep, sweep->n_frames, function);
  g_autofree gchar *error = run.error;

  /* How often an event is polled varies from run to run. */
  sweep->n_faults += layer ()->has_failed (function);
  layer ()->fail_call (function, 0, CL_SUCCESS);

  const gchar *problem = judge (sweep, &run, function);

  if (problem) {
    g_printerr ("%s %u of %s failed, and %s (error: %s)\n", kind, nth, function,
        problem, GST_STR_NULL (error));
    sweep->n_problems++;
    sweep->idle_references = layer ()->ledger ().references;
  }
}

static void
inject_each (Sweep *sweep, const gchar *function, guint n_calls)
{
  for (guint nth = 1; nth <= n_calls; nth++) {
    inject (sweep, function, nth, FALSE);
    if (g_str_has_prefix (function, "clEnqueue"))
      inject (sweep, function, nth, TRUE);
  }
}

/* How often a good run calls each of the layer's functions. */
static guint *
count_calls (Sweep *sweep)
{
  const gchar *const *functions = layer ()->functions;
  guint *counts = g_new (guint, g_strv_length ((GStrv) functions));

  for (guint f = 0; functions[f]; f++)
    counts[f] = layer ()->calls (functions[f]);
  fail_unless (runs_well (sweep, sweep->n_frames));
  for (guint f = 0; functions[f]; f++)
    counts[f] = layer ()->calls (functions[f]) - counts[f];
  sweep->idle_references = layer ()->ledger ().references;
  return counts;
}

/* The plugin passes over a driver that fails, if there is another. */
static void
hide_other_drivers (LayerDevice device)
{
  GstHarness *h = test_harness_new ("clthreshtop");

  clGetDeviceInfo (rig_query_context (h, "device"), CL_DEVICE_PLATFORM,
      sizeof (cl_platform_id), &device.only_platform, NULL);
  layer ()->set_device (device);
  test_harness_free (h);
}

static Sweep
sweep_begin (const Scenario *scenario, guint n_frames)
{
  Sweep sweep = { .scenario = scenario,
    .element = test_element_new (scenario->filters),
    .n_frames = n_frames };

  for (guint i = 0; i < n_frames; i++)
    sweep.in[i] = test_frame_new (
        &(TestFrameSpec){ scenario->format, .width = scenario->large ? 640 : 38,
            .height = scenario->large ? 480 : 10, .seed = i,
            .misalignment = scenario->misaligned });

  if (scenario->profiled)
    g_setenv ("GST_CL_PROFILE", "1", TRUE);
  g_setenv ("GST_CL_CACHE_DIR",
      scenario->cached ? rig_empty_cache () : "/dev/null", TRUE);
  /* With the device held, later runs find their programs built. */
  test_device_hold ();
  hide_other_drivers (scenario->cached ? rig_storing_device () : REAL_DEVICE);
  fail_unless (runs_well (&sweep, n_frames));
  return sweep;
}

static void
sweep_end (Sweep *sweep)
{
  const Scenario *scenario = sweep->scenario;

  g_print ("%u faults in %s on %s from %s\n", sweep->n_faults,
      scenario->filters, scenario->format,
      scenario->from_pool ? "its pool" : "foreign memory");
  test_element_free (sweep->element);
  test_device_release ();
  for (guint i = 0; i < sweep->n_frames; i++)
    test_frame_free (sweep->in[i]);

  fail_unless (sweep->n_faults > 0);
  fail_unless_equals_int (sweep->n_problems, 0);
  fail_unless_equals_int (layer ()->ledger ().references, 0);
}

static const Scenario scenarios[] = {
  { .filters = ALL_THREE, .format = "GRAY8" },
  { .filters = ALL_THREE, .format = "GRAY8", .from_pool = TRUE },
  { .filters = "clconvolve effect=gaussian roi-x=9", .format = "NV12" },
  { .filters = "clconvolve effect=box radius=9",
      .format = "GRAY8",
      .profiled = TRUE,
      .from_pool = TRUE },
  { .filters = "clthreshtop value=99",
      .format = "GRAY16_LE",
      .misaligned = TRUE },
  { .filters = "clkernel expression=\"min (v, 99.0f) + 0 * previous (0, 0)\"",
      .same_as = "clthreshtop value=99",
      .format = "GRAY8" },
};

GST_START_TEST (test_each_fault_of_a_stream)
{
  Sweep sweep = sweep_begin (&scenarios[__i__], FRAMES);
  g_autofree guint *counts = count_calls (&sweep);

  for (guint f = 0; layer ()->functions[f]; f++)
    inject_each (&sweep, layer ()->functions[f], counts[f]);
  sweep_end (&sweep);
}
GST_END_TEST

/* Each run has a new context, which is slow, so only the functions that opening
 * and building call are failed again. */
GST_START_TEST (test_each_fault_of_opening_and_building)
{
  const Scenario scenario = {
    .filters = "clthreshtop value=99", .format = "GRAY8", .cached = __i__
  };
  Sweep sweep = sweep_begin (&scenario, 1);
  g_autofree guint *warm = count_calls (&sweep);

  test_device_release ();
  fail_unless (runs_well (&sweep, 1));
  g_autofree guint *cold = count_calls (&sweep);

  for (guint f = 0; layer ()->functions[f]; f++) {
    if (cold[f] > warm[f])
      inject_each (&sweep, layer ()->functions[f], cold[f]);
  }
  sweep_end (&sweep);
}
GST_END_TEST

static void
fail_each_call_of (
    const Scenario *scenario, guint n_frames, const gchar *function)
{
  Sweep sweep = sweep_begin (scenario, n_frames);
  guint before = layer ()->calls (function);

  g_free (count_calls (&sweep));
  inject_each (&sweep, function, layer ()->calls (function) - before);
  sweep_end (&sweep);
}

/* Behind a sink that never maps, the element itself has to notice. */
GST_START_TEST (test_failed_kernel_whose_frame_is_not_read)
{
  static const Scenario scenario = { .filters = ALL_THREE,
    .format = "GRAY8",
    .from_pool = TRUE,
    .read_late = TRUE };

  fail_each_call_of (&scenario, FRAMES, "clEnqueueNDRangeKernel");
}
GST_END_TEST

GST_START_TEST (test_each_fault_of_measuring)
{
  static const Scenario scenario = {
    .filters = "clstats ! clthreshtop bottom-percentile=0 value-percentile=100",
    .same_as = "clthreshtop",
    .format = "GRAY8"
  };
  Sweep sweep = sweep_begin (&scenario, 2);
  g_autofree guint *counts = count_calls (&sweep);

  for (guint f = 0; layer ()->functions[f]; f++)
    inject_each (&sweep, layer ()->functions[f], counts[f]);
  sweep_end (&sweep);
}
GST_END_TEST

GST_START_TEST (test_failed_piece_of_an_upload)
{
  static const Scenario scenario = {
    .filters = "clthreshtop value=99", .format = "GRAY_F32LE", .large = TRUE
  };

  g_setenv ("GST_CL_TRANSFER", "staged", TRUE);
  fail_each_call_of (&scenario, 2, "clEnqueueWriteBuffer");
}
GST_END_TEST

static Suite *
faults_suite (void)
{
  Suite *suite = suite_create ("faults");
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_loop_test (
      cold, test_each_fault_of_a_stream, 0, G_N_ELEMENTS (scenarios));
  tcase_add_loop_test (cold, test_each_fault_of_opening_and_building, 0, 2);
  tcase_add_test (cold, test_failed_kernel_whose_frame_is_not_read);
  tcase_add_test (cold, test_each_fault_of_measuring);
  tcase_add_test (cold, test_failed_piece_of_an_upload);
  return suite;
}

GST_CHECK_MAIN (faults)
