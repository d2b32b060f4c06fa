/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plugin inside someone else's application: whose context it uses, what
 * outlives a pipeline, and what it leaves alone. */
#include "rig.h"

#include <gst/app/app.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A context of the application's own, on the device that the plugin prefers. */
static GstContext *
own_context_new (void)
{
  GstHarness *h = test_harness_new ("clthreshtop");
  cl_device_id device = rig_query_context (h, "device");
  cl_context handle = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  GstContext *context = gst_context_new (CONTEXT_TYPE, TRUE);

  fail_unless (handle);
  gst_structure_set (gst_context_writable_structure (context), "context",
      G_TYPE_POINTER, handle, "device", G_TYPE_POINTER, device, NULL);
  test_harness_free (h);
  return context;
}

/* By now the plugin has given back all that it took, and no more. */
static void
own_context_free (GstContext *context)
{
  cl_context handle = rig_context_field (context, "context");

  gst_context_unref (context);
  fail_unless_equals_int (layer ()->ledger ().references, 1);
  clReleaseContext (handle);
}

static GstHarness *
harness_on_context (const gchar *filters, GstContext *context)
{
  g_autoptr (GstElement) element = test_element_new (filters);

  gst_element_set_context (element, context);
  return gst_harness_new_with_element (element, "sink", "src");
}

GST_START_TEST (test_streams_share_one_context_and_its_programs)
{
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (3));
  GstElement *pipelines[16];
  guint builds_for_one = 0;

  for (guint i = 0; i < G_N_ELEMENTS (pipelines); i++) {
    pipelines[i] = test_pipeline_new (
        MOVING_SOURCE (3) " ! " ALL_THREE " ! fakesink name=sink");
    g_autoptr (GPtrArray) out = rig_record (pipelines[i], "sink");

    rig_play_to_eos (pipelines[i]);
    rig_check_frames (ALL_THREE, in, out);
    if (i == 0)
      builds_for_one = layer ()->calls ("clBuildProgram");
  }
  fail_unless_equals_int (layer ()->calls ("clCreateContext"), 1);
  fail_unless_equals_int (layer ()->calls ("clBuildProgram"), builds_for_one);

  for (guint i = 0; i < G_N_ELEMENTS (pipelines); i++)
    test_element_free (pipelines[i]);
  fail_unless_equals_int (layer ()->ledger ().references, 0);
}
GST_END_TEST

GST_START_TEST (test_context_is_announced)
{
  GstHarness *h = test_harness_new ("clthreshtop");
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (
      GST_ELEMENT_BUS (h->element), GST_MESSAGE_HAVE_CONTEXT);
  g_autoptr (GstContext) context = NULL;
  cl_device_id device = NULL;

  fail_unless (message);
  gst_message_parse_have_context (message, &context);
  fail_unless (gst_context_has_context_type (context, CONTEXT_TYPE));
  clGetContextInfo (rig_context_field (context, "context"), CL_CONTEXT_DEVICES,
      sizeof (cl_device_id), &device, NULL);
  fail_unless (device == rig_context_field (context, "device"));
  test_harness_free (h);
}
GST_END_TEST

static GstBusSyncReply
supply_context (GstBus *bus, GstMessage *message, gpointer context)
{
  const gchar *type = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_NEED_CONTEXT &&
      gst_message_parse_context_type (message, &type) &&
      g_str_equal (type, CONTEXT_TYPE))
    gst_element_set_context (GST_ELEMENT (GST_MESSAGE_SRC (message)), context);
  return GST_BUS_PASS;
}

/* First it is set beforehand, then it is given when an element asks. */
GST_START_TEST (test_application_supplies_the_context)
{
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (3));
  GstContext *context = own_context_new ();
  guint contexts_made = layer ()->calls ("clCreateContext");

  for (guint on_request = 0; on_request < 2; on_request++) {
    GstElement *pipeline = test_pipeline_new (
        MOVING_SOURCE (3) " ! " ALL_THREE " ! fakesink name=sink");
    g_autoptr (GPtrArray) out = rig_record (pipeline, "sink");

    if (on_request)
      gst_bus_set_sync_handler (
          GST_ELEMENT_BUS (pipeline), supply_context, context, NULL);
    else
      gst_element_set_context (pipeline, context);
    rig_play_to_eos (pipeline);
    test_element_free (pipeline);
    rig_check_frames (ALL_THREE, in, out);
  }
  fail_unless_equals_int (layer ()->calls ("clCreateContext"), contexts_made);
  own_context_free (context);
}
GST_END_TEST

/* Hands frames over while their kernels are still waiting. */
static void
check_handover (GstHarness *from, GstHarness *to)
{
  fail_if (
      rig_query_context (from, "context") == rig_query_context (to, "context"));

  for (guint i = 0; i < 6; i++) {
    g_autoptr (TestFrame) in = rig_frame ("NV12", i);

    gst_harness_set_src_caps (to, gst_caps_ref (in->caps));
    GstBufferPool *pool = rig_offered_pool (from, in->caps, 0);

    layer ()->set_device (SLOW_DEVICE);
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (
        to, gst_harness_push_and_pull (from, rig_pool_buffer (pool, in)));
    rig_check_buffer (SHARPEN " ! clthreshtop value=99", in, out);
    rig_pool_free (pool);
  }
  test_harness_free (from);
  test_harness_free (to);
}

GST_START_TEST (test_buffers_from_another_context)
{
  GstContext *context = own_context_new ();
  GstHarness *to = test_harness_new ("clthreshtop value=99");

  check_handover (harness_on_context (SHARPEN, context), to);
  own_context_free (context);
}
GST_END_TEST

static guint
count_devices (void)
{
  cl_platform_id platforms[16];
  cl_uint n_platforms = 0;
  guint total = 0;

  clGetPlatformIDs (G_N_ELEMENTS (platforms), platforms, &n_platforms);
  for (cl_uint i = 0; i < MIN (n_platforms, G_N_ELEMENTS (platforms)); i++) {
    cl_uint count = 0;

    clGetDeviceIDs (platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    total += count;
  }
  return total;
}

GST_START_TEST (test_buffers_from_another_device)
{
  g_setenv ("POCL_DEVICES", "pthread pthread", TRUE);
  guint devices = count_devices ();

  if (devices < 2) {
    g_print ("With only one device, no buffer can come from another\n");
    return;
  }

  g_autofree gchar *on_last =
      g_strdup_printf ("clthreshtop value=99 device=%u", devices - 1);

  check_handover (
      test_harness_new (SHARPEN " device=0"), test_harness_new (on_last));
  fail_unless_equals_int (layer ()->ledger ().references, 0);
}
GST_END_TEST

GST_START_TEST (test_sample_outlives_its_pipeline)
{
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (1));
  GstElement *pipeline = test_pipeline_new (
      MOVING_SOURCE (1) " ! " SHARPEN " ! appsink name=sink");
  GstElement *sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  layer ()->set_device (SLOW_DEVICE);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  GstSample *sample = gst_app_sink_pull_sample (GST_APP_SINK (sink));
  gst_object_unref (sink);
  test_element_free (pipeline);

  fail_unless (sample);
  GstBuffer *buffer = gst_buffer_ref (gst_sample_get_buffer (sample));
  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (buffer);

  gst_sample_unref (sample);
  rig_check_buffer (SHARPEN, in->pdata[0], buffer);
  rig_check_buffer (SHARPEN, in->pdata[0], copy);

  buffer = gst_buffer_make_writable (buffer);
  gst_buffer_memset (buffer, 0, 'x', 3);
  fail_unless (gst_buffer_memcmp (buffer, 0, "xxx", 3) == 0);
  gst_buffer_unref (buffer);
  gst_clear_buffer (&copy);
  fail_unless_equals_int (layer ()->ledger ().references, 0);
}
GST_END_TEST

static guint8 own_signal_stack[32 * 1024];

static void
own_signal_handler (int number)
{
  if (number != SIGCHLD)
    _exit (128 + number);
}

static void
check_signal_handlers (const struct sigaction *expected, const gchar *when)
{
  stack_t stack = { 0 };

  sigaltstack (NULL, &stack);
  fail_unless (
      stack.ss_sp == own_signal_stack, "The signal stack changed %s", when);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction now = { 0 };

    sigaction (number, NULL, &now);
    fail_unless (now.sa_handler == expected[number].sa_handler &&
            now.sa_flags == expected[number].sa_flags,
        "The handler of %s changed %s", g_strsignal (number), when);
  }
}

/* Without its cache, PoCL goes through every step of compiling and linking. */
GST_START_TEST (test_signal_handlers_and_stderr_are_untouched)
{
  struct sigaction own = { .sa_handler = own_signal_handler,
    .sa_flags = SA_RESTART };
  struct sigaction handlers[NSIG] = { 0 };
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  FILE *capture = tmpfile ();
  int real_stderr = dup (STDERR_FILENO);
  struct stat ours, theirs;

  g_setenv ("POCL_KERNEL_CACHE", "0", TRUE);
  gst_debug_set_active (FALSE);
  fail_unless (sigaltstack (&(stack_t){ .ss_sp = own_signal_stack,
                                .ss_size = sizeof own_signal_stack },
                   NULL) == 0);
  fail_unless (capture && dup2 (fileno (capture), STDERR_FILENO) >= 0);
  for (int number = 1; number < NSIG; number++) {
    sigaction (number, &own, NULL);
    sigaction (number, NULL, &handlers[number]);
  }

  GstHarness *h = test_harness_new ("clthreshtop value=99");
  check_signal_handlers (handlers, "at the start");
  test_harness_check (h, "clthreshtop value=99", in);
  check_signal_handlers (handlers, "with the first frame");
  test_harness_free (h);
  check_signal_handlers (handlers, "at the stop");

  fstat (fileno (capture), &ours);
  fstat (STDERR_FILENO, &theirs);
  dup2 (real_stderr, STDERR_FILENO);
  fail_unless (theirs.st_ino == ours.st_ino, "stderr was replaced");
  fail_unless (ours.st_size == 0, "Something was written to stderr");
  fail_unless (fclose (capture) == 0);
}
GST_END_TEST

/* Does to an element what gst-inspect-1.0 and autopluggers do. */
static void
inspect (GstElementFactory *factory)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_create (factory, NULL));
  guint n_properties = 0;
  g_autofree GParamSpec **properties = g_object_class_list_properties (
      G_OBJECT_GET_CLASS (element), &n_properties);

  for (guint i = 0; i < n_properties; i++) {
    g_auto (GValue) value = G_VALUE_INIT;

    g_object_get_property (G_OBJECT (element), properties[i]->name, &value);
  }
  for (const GList *pad = element->pads; pad; pad = pad->next)
    gst_caps_unref (gst_pad_query_caps (pad->data, NULL));
}

GST_START_TEST (test_loading_and_inspecting_make_no_call)
{
  g_autoptr (GstPlugin) plugin = gst_plugin_load_by_name ("opencl");
  GList *features =
      gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl");

  fail_unless (plugin && features);
  for (const GList *feature = features; feature; feature = feature->next) {
    if (GST_IS_ELEMENT_FACTORY (feature->data))
      inspect (feature->data);
  }
  gst_plugin_feature_list_free (features);
  fail_unless_equals_int (layer ()->calls (NULL), 0);

  test_device_hold ();
  fail_unless (layer ()->calls (NULL) > 0, "The ICD loader ignores layers");
  test_device_release ();
}
GST_END_TEST

static Suite *
embedding_suite (void)
{
  Suite *suite = suite_create ("embedding");
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_test (cold, test_loading_and_inspecting_make_no_call);
  tcase_add_test (cold, test_streams_share_one_context_and_its_programs);
  tcase_add_test (cold, test_context_is_announced);
  tcase_add_test (cold, test_application_supplies_the_context);
  tcase_add_test (cold, test_buffers_from_another_context);
  tcase_add_test (cold, test_buffers_from_another_device);
  tcase_add_test (cold, test_sample_outlives_its_pipeline);
  tcase_add_test (cold, test_signal_handlers_and_stderr_are_untouched);
  return suite;
}

GST_CHECK_MAIN (embedding)
