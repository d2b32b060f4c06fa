/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process that builds ahead. $TEST_HELPER is its program. */
#include "rig.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define FILTER "clthreshtop value=99"

/* Check's own time limit ends a wait that would not. */
#define WAIT_UNTIL(condition) \
  while (!(condition)) \
  g_usleep (5000)

/* The helper of the process @owner, or 0. A zombie has no command line. */
static pid_t
find_helper (pid_t owner)
{
  g_autoptr (GDir) processes = g_dir_open ("/proc", 0, NULL);
  g_autofree gchar *number = g_strdup_printf ("%d", owner);

  for (const gchar *pid; (pid = g_dir_read_name (processes));) {
    g_autofree gchar *path = g_strdup_printf ("/proc/%s/cmdline", pid);
    g_autofree gchar *words = NULL;
    gsize size;

    if (g_file_get_contents (path, &words, &size, NULL) &&
        g_str_equal (words, g_getenv ("TEST_HELPER")) &&
        strlen (words) < size &&
        g_str_equal (words + strlen (words) + 1, number))
      return (pid_t) g_ascii_strtoll (pid, NULL, 10);
  }
  return 0;
}

/* Returns a lock on the empty cache. A helper waits until it is closed. */
static gint
hold_helpers (const gchar *program)
{
  const gint lock = open (rig_empty_cache (), O_RDONLY | O_CLOEXEC);

  fail_unless (flock (lock, LOCK_EX) == 0);
  g_setenv ("GST_CL_HELPER", program, TRUE);
  return lock;
}

static void
check_frame (GstHarness *h, const gchar *filter, const gchar *format)
{
  g_autoptr (TestFrame) in = rig_frame (format, 1);

  test_harness_check (h, filter, in);
  test_expect_no_complaint (h->element);
}

static GstHarness *
start_stream (void)
{
  GstHarness *h = test_harness_new (FILTER);

  check_frame (h, FILTER, "GRAY8");
  return h;
}

static pid_t
wait_for_helper (pid_t owner)
{
  pid_t helper;

  WAIT_UNTIL ((helper = find_helper (owner)));
  return helper;
}

/* Returns how often they compiled. */
static guint
make_changes (GstHarness *h)
{
  const guint before = layer ()->calls ("clCreateProgramWithSource");

  WAIT_UNTIL (test_stat (h->element, "pending-builds") == 0);
  /* This takes one more kernel, and changes no sample. */
  gst_util_set_object_arg (G_OBJECT (h->element), "bottom-percentile", "0");
  check_frame (h, FILTER, "GRAY8");
  return layer ()->calls ("clCreateProgramWithSource") - before;
}

static gboolean
has_children (void)
{
  siginfo_t child;

  return waitid (P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/* In a subreaper, which inherits orphans as a container's first process does.
 */
GST_START_TEST (test_helper_builds_ahead_and_leaves_no_zombie)
{
  const gint lock = hold_helpers (g_getenv ("TEST_HELPER"));
  gint ends[2];
  gchar byte;

  fail_unless (prctl (PR_SET_CHILD_SUBREAPER, 1) == 0 && pipe (ends) == 0);
  GstHarness *h = start_stream ();

  const pid_t helper = wait_for_helper (getpid ());
  fail_unless (test_stat (h->element, "pending-builds") > 0);
  fail_if (getpgid (helper) == getpgrp (), "Ctrl-C would reach the helper");
  WAIT_UNTIL (sched_getscheduler (helper) == SCHED_IDLE);
  /* It does not keep the application's files open. */
  close (ends[1]);
  fail_unless_equals_int (read (ends[0], &byte, 1), 0);

  close (lock);
  WAIT_UNTIL (!has_children ());
  fail_unless_equals_int (make_changes (h), 0);

  /* Other formats were left alone. */
  const guint sources = layer ()->calls ("clCreateProgramWithSource");
  check_frame (h, FILTER, "GRAY16_LE");
  fail_unless (layer ()->calls ("clCreateProgramWithSource") > sources);
  test_harness_free (h);

  /* The next start has nothing to compile, nor anything for a helper to do. */
  g_setenv ("GST_CL_HELPER", "", TRUE);
  const guint before = layer ()->calls ("clCreateProgramWithSource");
  test_harness_free (start_stream ());
  fail_unless_equals_int (
      layer ()->calls ("clCreateProgramWithSource"), before);
}
GST_END_TEST

GST_START_TEST (test_helper_that_is_missing_or_fails)
{
  static const gchar *const programs[] = { "/no/such/helper", "/bin/false" };

  close (hold_helpers (programs[__i__]));
  GstHarness *h = start_stream ();

  fail_unless_equals_int (make_changes (h), 1);
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_helper_that_is_killed)
{
  hold_helpers (g_getenv ("TEST_HELPER"));
  GstHarness *h = start_stream ();

  kill (wait_for_helper (getpid ()), SIGKILL);
  fail_unless_equals_int (make_changes (h), 1);
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_stop_does_not_wait_for_the_helper)
{
  hold_helpers (g_getenv ("TEST_HELPER"));
  GstHarness *h = start_stream ();
  const pid_t helper = wait_for_helper (getpid ());

  kill (helper, SIGSTOP);
  test_harness_free (h);
  kill (helper, SIGCONT);
  WAIT_UNTIL (!has_children ());
  fail_unless_equals_int (layer ()->ledger ().references, 0);
}
GST_END_TEST

GST_START_TEST (test_helper_ends_with_a_killed_application)
{
  gint status;

  hold_helpers (g_getenv ("TEST_HELPER"));
  const pid_t application = fork ();
  fail_if (application < 0);
  if (application == 0) {
    start_stream ();
    for (;;)
      pause ();
  }

  wait_for_helper (application);
  kill (application, SIGKILL);
  fail_unless_equals_int (waitpid (application, &status, 0), application);
  WAIT_UNTIL (!find_helper (application));
}
GST_END_TEST

GST_START_TEST (test_no_helper_runs_where_nothing_can_be_stored)
{
  g_autofree gchar *program =
      g_build_filename (rig_empty_cache (), "helper", NULL);
  g_autofree gchar *trace = g_strconcat (program, ".ran", NULL);

  g_file_set_contents_full (
      program, "#!/bin/sh\ntouch \"$0.ran\"\n", -1, 0, 0700, NULL);
  g_setenv ("GST_CL_HELPER", program, TRUE);
  g_setenv ("GST_CL_CACHE_DIR", "/dev/null/cache", TRUE);

  GstHarness *h = start_stream ();
  fail_unless_equals_int (make_changes (h), 1);
  fail_if (g_file_test (trace, G_FILE_TEST_EXISTS));
  test_harness_free (h);
}
GST_END_TEST

static void
count_giving_up (GstDebugCategory *category, GstDebugLevel level,
    const gchar *file, const gchar *function, gint line, GObject *object,
    GstDebugMessage *message, gpointer count)
{
  if (strstr (gst_debug_message_get (message), "built on demand"))
    g_atomic_int_inc ((gint *) count);
}

GST_START_TEST (test_helper_that_stores_nothing_gives_up)
{
  static gint warnings;
  const gint lock = hold_helpers (g_getenv ("TEST_HELPER"));

  test_listen_to_log (count_giving_up, &warnings);
  gst_debug_set_threshold_for_name ("clhelper", GST_LEVEL_WARNING);

  GstHarness *h = start_stream ();
  const gchar *folder = g_getenv ("GST_CL_CACHE_DIR");
  g_autofree gchar *moved = g_strconcat (folder, ".moved", NULL);
  wait_for_helper (getpid ());
  fail_unless (
      rename (folder, moved) == 0 && symlink ("/dev/null", folder) == 0);
  close (lock);
  WAIT_UNTIL (test_stat (h->element, "pending-builds") == 0);
  fail_unless_equals_int (g_atomic_int_get (&warnings), 1);
  test_harness_free (h);
  fail_unless (unlink (folder) == 0 && rename (moved, folder) == 0);
}
GST_END_TEST

static Suite *
helper_suite (void)
{
  Suite *suite = suite_create ("helper");
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_test (cold, test_helper_builds_ahead_and_leaves_no_zombie);
  tcase_add_loop_test (cold, test_helper_that_is_missing_or_fails, 0, 2);
  tcase_add_test (cold, test_helper_that_is_killed);
  tcase_add_test (cold, test_stop_does_not_wait_for_the_helper);
  tcase_add_test (cold, test_helper_ends_with_a_killed_application);
  tcase_add_test (cold, test_no_helper_runs_where_nothing_can_be_stored);
  tcase_add_test (cold, test_helper_that_stores_nothing_gives_up);
  return suite;
}

TEST_LISTENING_MAIN (helper)
