/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds on demand, the waits for them, and the cache on disk. */
#include "rig.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMPILATIONS() layer ()->calls ("clCreateProgramWithSource")

/* Filters a frame in a new context, and returns how often that compiled. */
static guint
start_once (void)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  const guint before = COMPILATIONS ();
  GstHarness *h = test_harness_new ("clthreshtop value=99");

  test_harness_check (h, "clthreshtop value=99", in);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
  return COMPILATIONS () - before;
}

/* The types of the progress messages so far, as letters. */
static void
expect_progress (GstElement *element, const gchar *expected)
{
  static const gchar letters[] = { [GST_PROGRESS_TYPE_START] = 'S',
    [GST_PROGRESS_TYPE_CONTINUE] = '+',
    [GST_PROGRESS_TYPE_COMPLETE] = 'C',
    [GST_PROGRESS_TYPE_CANCELED] = 'X',
    [GST_PROGRESS_TYPE_ERROR] = 'E' };
  g_autoptr (GString) seen = g_string_new (NULL);
  GstMessage *message;

  while ((message = gst_bus_pop_filtered (GST_ELEMENT_BUS (element),
              GST_MESSAGE_PROGRESS | GST_MESSAGE_ERROR))) {
    GstProgressType type = GST_PROGRESS_TYPE_ERROR;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_PROGRESS)
      gst_message_parse_progress (message, &type, NULL, NULL);
    g_string_append_c (seen, letters[type]);
    gst_message_unref (message);
  }
  fail_unless_equals_string (seen->str, expected);
}

GST_START_TEST (test_a_frame_builds_only_what_it_needs_and_says_so)
{
  g_autoptr (TestFrame) in = rig_frame ("I420", 1);

  rig_empty_cache ();
  GstHarness *h = test_harness_new (SHARPEN);

  fail_unless_equals_int (COMPILATIONS (), 0);
  test_harness_check (h, SHARPEN, in);
  fail_unless_equals_int (COMPILATIONS (), 2);
  expect_progress (h->element, "S+C");

  test_harness_check (h, SHARPEN, in);
  expect_progress (h->element, "");

  gst_util_set_object_arg (G_OBJECT (h->element), "effect", "box");
  g_object_set (h->element, "radius", 9, NULL);
  test_harness_check (h, "clconvolve effect=box radius=9", in);
  fail_unless (COMPILATIONS () > 2);
  test_harness_free (h);
}
GST_END_TEST

static gpointer
stop (gpointer element)
{
  gst_element_set_state (element, GST_STATE_READY);
  return NULL;
}

static GstElement *
play_until_compiling (const gchar *filter)
{
  GstElement *pipeline = test_pipeline_new (
      MOVING_SOURCE (9) " ! %s name=filter ! fakesink", filter);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_message_unref (gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_PROGRESS));
  return pipeline;
}

GST_START_TEST (test_a_stop_waits_for_one_build_at_most)
{
  rig_empty_cache ();
  layer ()->set_device ((LayerDevice){ .compiler_held = TRUE });
  GstElement *building = play_until_compiling (SHARPEN);
  while (COMPILATIONS () == 0)
    g_usleep (1000);

  /* One that waits for its turn does not even wait for that. */
  GstElement *waiting = play_until_compiling ("clmagnitude");
  stop (waiting);
  expect_progress (waiting, "X");

  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (building), "filter");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (filter, "sink");
  GThread *stopper = g_thread_new ("stop", stop, building);
  while (gst_pad_is_active (pad))
    g_usleep (1000);
  layer ()->set_device (REAL_DEVICE);
  g_thread_join (stopper);

  fail_unless_equals_int (COMPILATIONS (), 1);
  expect_progress (building, "+X");
  test_element_free (waiting);
  test_element_free (building);
}
GST_END_TEST

static gchar *
only_entry (const gchar *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const gchar *name = g_dir_read_name (dir);

  fail_unless (name, "The cache is empty");
  gchar *path = g_build_filename (folder, name, NULL);
  fail_if (g_dir_read_name (dir), "The cache has more than one file");
  return path;
}

GST_START_TEST (test_damaged_entry_is_rebuilt)
{
  const gchar *folder = rig_empty_cache ();

  layer ()->set_device (rig_storing_device ());
  fail_unless_equals_int (start_once (), 1);
  fail_unless_equals_int (start_once (), 0);

  g_autofree gchar *path = only_entry (folder);
  for (gint damage = 0; damage < 5; damage++) {
    g_autofree gchar *bytes = NULL;
    gsize size;

    fail_unless (g_file_get_contents (path, &bytes, &size, NULL));
    const gsize kept[] = { 0, 10, size / 2, size, size };
    bytes[damage == 3 ? 0 : size - 9] ^= 1;
    fail_unless (g_file_set_contents (path, bytes, kept[damage], NULL));
    fail_unless_equals_int (start_once (), 1);
    fail_unless_equals_int (start_once (), 0);
  }
}
GST_END_TEST

GST_START_TEST (test_another_driver_has_its_own_entries)
{
  static const gchar version[] = "OpenCL 1.2, a later one";
  LayerDevice device = rig_storing_device ();

  rig_empty_cache ();
  layer ()->set_device (device);
  fail_unless_equals_int (start_once (), 1);
  device.claim.value = version;
  device.claim.size = sizeof (version);
  layer ()->set_device (device);
  fail_unless_equals_int (start_once (), 1);
}
GST_END_TEST

/* On a small file system that only this process sees. */
GST_START_TEST (test_full_or_read_only_cache)
{
  const gchar *folder = rig_empty_cache ();
  const gboolean mounted = unshare (CLONE_NEWNS) == 0 &&
      mount (NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
      mount ("cache", folder, "tmpfs", __i__ ? MS_RDONLY : 0, "size=4k") == 0;

  if (!mounted) {
    g_print ("Cannot mount, so a folder that cannot be made stands in\n");
    g_setenv ("GST_CL_CACHE_DIR", "/dev/null/cache", TRUE);
  }
  layer ()->set_device (rig_storing_device ());
  fail_unless_equals_int (start_once (), 1);
  fail_unless_equals_int (start_once (), 1);

  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  fail_if (g_dir_read_name (dir), "A part of an entry was left behind");
  if (mounted)
    umount2 (folder, MNT_DETACH);
}
GST_END_TEST

GST_START_TEST (test_processes_share_one_cache)
{
  const gchar *folder = rig_empty_cache ();
  pid_t children[4];

  layer ()->set_device (rig_storing_device ());
  for (guint i = 0; i < G_N_ELEMENTS (children); i++) {
    children[i] = fork ();
    if (children[i] == 0) {
      const guint first = start_once ();

      _exit (first > 1 || start_once () > 1);
    }
  }
  for (guint i = 0; i < G_N_ELEMENTS (children); i++) {
    gint status = -1;

    waitpid (children[i], &status, 0);
    fail_unless_equals_int (status, 0);
  }
  g_free (only_entry (folder));
  fail_unless_equals_int (start_once (), 0);
}
GST_END_TEST

static Suite *
cache_suite (void)
{
  Suite *suite = suite_create ("cache");
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_test (cold, test_a_frame_builds_only_what_it_needs_and_says_so);
  tcase_add_test (cold, test_a_stop_waits_for_one_build_at_most);
  tcase_add_test (cold, test_damaged_entry_is_rebuilt);
  tcase_add_test (cold, test_another_driver_has_its_own_entries);
  tcase_add_loop_test (cold, test_full_or_read_only_cache, 0, 2);
  tcase_add_test (cold, test_processes_share_one_cache);
  return suite;
}

GST_CHECK_MAIN (cache)
