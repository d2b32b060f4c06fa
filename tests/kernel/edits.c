/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Mistakes in a user's code, and changes to it while playing. */

#include "robustness/rig.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include <glib/gstdio.h>
#include <utime.h>

#define KEPT_IN_MEMORY 4
#define KEPT_ON_DISK 512

static GstHarness *
start (const gchar *launch)
{
  GstHarness *h = test_harness_new (launch);

  gst_harness_set_src_caps_str (
      h, "video/x-raw,format=GRAY8,width=4,height=1,framerate=0/1");
  return h;
}

/* What a sample of 0 becomes, or -1. */
static gint
result (GstHarness *h)
{
  guint8 byte;

  if (gst_harness_push (h, gst_buffer_new_memdup ("\0\0\0", 4)) != GST_FLOW_OK)
    return -1;

  g_autoptr (GstBuffer) out = gst_harness_pull (h);
  return gst_buffer_extract (out, 0, &byte, 1) ? byte : -1;
}

static void
set (GstHarness *h, const gchar *property, const gchar *value)
{
  gst_util_set_object_arg (G_OBJECT (h->element), property, value);
}

static const struct
{
  const gchar *property, *value, *message;
} mistakes[] = {
  { "expression", "v + levle",
      "expression:1: use of undeclared identifier 'levle', in \"v + levle\"" },
  { "expression", "(v + 1", "expression:1: expected ')'" },
  { "expression", "v; v", "more than one expression" },
  { "source", "FILTER {\n  return at (oops, 0);\n}", "source:2: " },
  { "source", "FILTER {\n  v += 1;\n}", "source:3: " },
  { "source", "// FILTER\n", "no function FILTER" },
  { "source", "#include \"a\"\nFILTER { return v; }", "#include" },
  { "source", "\n// param a = b\nFILTER { return a; }", "source:2: Declare" },
  { "location", "/no/such.cl", "/no/such.cl" },
  { "location", "/dev/zero", "not an ordinary file" },
  { "params", "p,a-b=1", "\"a-b\" cannot name a parameter" },
  { "params", "p,width=1", "has a meaning already" },
  { "params", "p,a=text", "a must be a finite number" },
};

GST_START_TEST (test_bad_edits_keep_the_last_good_kernel)
{
  GstHarness *h = start ("clkernel expression=level params=p,level=1");

  fail_unless_equals_int (result (h), 1);
  for (guint i = 0; i < G_N_ELEMENTS (mistakes); i++) {
    set (h, mistakes[i].property, mistakes[i].value);
    fail_unless_equals_int (result (h), 1);
    fail_unless_equals_int (result (h), 1);
    test_expect_warning (h->element, mistakes[i].message);
    test_expect_no_complaint (h->element);
  }

  set (h, "params", "p,level=2,levle=3");
  fail_unless_equals_int (result (h), 2);
  test_expect_warning (h->element, "levle has no effect");
  fail_unless_equals_int (test_stat (h->element, "builds"), 1);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_file_is_read_each_time_it_is_set)
{
  g_autofree gchar *path = g_build_filename (rig_empty_cache (), "my.cl", NULL);
  GstHarness *h = start ("clkernel");

  g_file_set_contents (path, "FILTER\n{\n  return wite;\n}\n", -1, NULL);
  set (h, "location", path);
  fail_unless_equals_int (result (h), -1);
  test_expect_error (
      h->element, "/my.cl:3: use of undeclared identifier 'wite'");

  g_file_set_contents (path, "FILTER\n{\n  return white;\n}\n", -1, NULL);
  set (h, "location", path);
  fail_unless_equals_int (result (h), 255);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_complex_frames_are_refused)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY_CF32LE", 1);
  GstHarness *h = test_harness_new ("clkernel expression=v");
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (h->srcpad, NULL);

  fail_if (gst_caps_can_intersect (offered, in->caps));
  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_NOT_NEGOTIATED);
  test_harness_free (h);
}
GST_END_TEST;

static void
assert_text (GstHarness *h, const gchar *property, const gchar *expected)
{
  g_autofree gchar *text = NULL;

  g_object_get (h->element, property, &text, NULL);
  assert_equals_string (text, expected);
}

/* A harness is a live source. */
static GstHarness *
start_with_helper (const gchar *helper)
{
  g_setenv ("GST_CL_HELPER", helper, TRUE);

  GstHarness *h = start ("clkernel expression=level params=p,level=1");
  fail_unless_equals_int (result (h), 1);
  gst_bus_set_flushing (GST_ELEMENT_BUS (h->element), TRUE);
  gst_bus_set_flushing (GST_ELEMENT_BUS (h->element), FALSE);
  return h;
}

static void
expect_progress (GstHarness *h, GstProgressType expected)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (h->element), GST_MESSAGE_PROGRESS);
  GstProgressType type;

  fail_unless (message);
  gst_message_parse_progress (message, &type, NULL, NULL);
  fail_unless_equals_int (type, expected);
}

static guint
count_files (const gchar *folder, const gchar *prefix)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  guint count = 0;

  for (const gchar *name; (name = g_dir_read_name (listing));)
    count += g_str_has_prefix (name, prefix);
  return count;
}

/* Check's own limit ends a wait that would not. No frame is pushed meanwhile,
 * so it does not matter how long the helper takes. */
GST_START_TEST (test_helper_builds_a_live_edit)
{
  const gchar *folder = rig_empty_cache ();
  const gint other_helper = open (folder, O_RDONLY | O_CLOEXEC);

  fail_unless (flock (other_helper, LOCK_EX) == 0);
  GstHarness *h = start_with_helper (g_getenv ("TEST_HELPER"));
  const guint compilations = layer ()->calls ("clCreateProgramWithSource");
  const guint stored = count_files (folder, "user-");

  set (h, "expression", "level + 1");
  set (h, "params", "p,level=5");
  fail_unless_equals_int (result (h), 1);
  expect_progress (h, GST_PROGRESS_TYPE_START);
  while (count_files (folder, "user-") == stored || result (h) == 1)
    g_usleep (20000);

  fail_unless_equals_int (result (h), 6);
  expect_progress (h, GST_PROGRESS_TYPE_COMPLETE);
  fail_unless_equals_int (
      layer ()->calls ("clCreateProgramWithSource"), compilations);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

static GstHarness *
start_with_stuck_helper (void)
{
  g_autofree gchar *helper =
      g_build_filename (rig_empty_cache (), "stuck", NULL);

  g_file_set_contents_full (helper, "#!/bin/sh\nexec cat\n", -1, 0, 0700, NULL);
  return start_with_helper (helper);
}

GST_START_TEST (test_frame_waits_for_an_overdue_edit)
{
  GstHarness *h = start_with_stuck_helper ();

  set (h, "expression", "7");
  fail_unless_equals_int (result (h), 1);
  /* Newer edits do not put it off, and other settings do not wait for it. */
  set (h, "expression", "8");
  set (h, "roi-x", "1");
  fail_unless_equals_int (result (h), 0);
  set (h, "roi-x", "0");

  g_usleep (3 * G_TIME_SPAN_SECOND);
  fail_unless_equals_int (result (h), 7);
  fail_unless_equals_int (result (h), 8);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_refused_edit_changes_nothing)
{
  g_autoptr (GstStructure) params =
      gst_structure_from_string ("p,level=9", NULL);
  g_autoptr (GstMessage) warning = NULL;
  guint x, height;

  rig_empty_cache ();
  GstHarness *h = start_with_helper (__i__ ? g_getenv ("TEST_HELPER") : "");
  g_object_set (h->element, "source", "FILTER { return level +; }", "params",
      params, "roi-x", 2, NULL);
  set (h, "params", "p,level=8");
  set (h, "roi-height", "5");
  for (; !warning; g_usleep (20000)) {
    fail_unless_equals_int (result (h), 1);
    warning = gst_bus_pop_filtered (
        GST_ELEMENT_BUS (h->element), GST_MESSAGE_WARNING);
  }

  g_autoptr (GError) error = NULL;
  gst_message_parse_warning (warning, &error, NULL);
  fail_unless (g_str_has_prefix (error->message, "source:1: expected"));
  fail_unless_equals_int (result (h), 1);
  assert_text (h, "expression", "level");
  assert_text (h, "source", NULL);
  g_object_get (h->element, "roi-x", &x, "roi-height", &height, NULL);
  fail_unless (x == 0 && height == 5);

  set (h, "params", "p,level=3");
  fail_unless_equals_int (result (h), 3);
  test_harness_free (h);
}
GST_END_TEST;

/* Where the time grew with the square of these, none of them would end. */
GST_START_TEST (test_long_sources_are_read)
{
  static const gchar *const pieces[][2] = { { "", "/* " }, { "", "/**/" },
    { "", "\n" }, { "at (", " " }, { "", "at (1, 1)" }, { "", "; " } };
  GstElement *filter = test_element_new ("clkernel");

  gst_element_set_state (filter, GST_STATE_PAUSED);
  for (guint i = 0; i < G_N_ELEMENTS (pieces); i++) {
    g_autoptr (GString) text = g_string_new ("FILTER { return v; }\n");
    g_autofree gchar *kept = NULL;

    g_string_append (text, pieces[i][0]);
    while (text->len < 2000000)
      g_string_append (text, pieces[i][1]);
    g_object_set (filter, "source", text->str, NULL);
    g_object_get (filter, "source", &kept, NULL);
    fail_unless ((g_strcmp0 (kept, text->str) == 0) == (i > 0));
    if (i == 0)
      test_expect_warning (filter, "source:2: This comment is not closed");
  }
  test_element_free (filter);
}
GST_END_TEST;

/* Files stand in for the first 600 builds. */
GST_START_TEST (test_edits_leave_the_caches_bounded)
{
  const gchar *folder = rig_empty_cache ();
  guint references = 0;

  for (guint i = 0; i < 600; i++) {
    g_autofree gchar *path =
        g_strdup_printf ("%s/%s%064x", folder, i % 2 ? "user-" : "", i);

    g_file_set_contents_full (path, "old", -1, 0, 0600, NULL);
  }
  layer ()->set_device (rig_storing_device ());

  GstHarness *h = start ("clkernel");
  for (gint i = 1; i <= KEPT_IN_MEMORY + 1; i++) {
    g_autofree gchar *expression = g_strdup_printf ("%d", i);

    set (h, "expression", expression);
    for (gint frame = 0; frame < 4; frame++)
      fail_unless_equals_int (result (h), i);
    if (i == KEPT_IN_MEMORY)
      references = layer ()->ledger ().references;
  }
  fail_unless_equals_int (layer ()->ledger ().references, references);
  fail_unless_equals_int (count_files (folder, ""), KEPT_ON_DISK);
  test_harness_free (h);
  fail_unless_equals_int (layer ()->ledger ().references, 0);
}
GST_END_TEST;

GST_START_TEST (test_the_disk_cache_drops_what_is_long_unused)
{
  static const struct
  {
    const gchar *prefix;
    gint days;
    gboolean stays;
  } files[] = { { "", 91, FALSE }, { "user-", 91, FALSE }, { "", 89, TRUE },
    { "notes-", 400, TRUE } };
  const gchar *folder = rig_empty_cache ();
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    const time_t used = time (NULL) - (time_t) files[i].days * 24 * 3600;

    g_ptr_array_add (
        paths, g_strdup_printf ("%s/%s%064x", folder, files[i].prefix, i));
    g_file_set_contents (paths->pdata[i], "old", -1, NULL);
    g_utime (paths->pdata[i], &(struct utimbuf){ used, used });
  }
  layer ()->set_device (rig_storing_device ());

  GstHarness *h = start ("clkernel expression=7");
  fail_unless_equals_int (result (h), 7);
  for (guint i = 0; i < paths->len; i++)
    fail_unless_equals_int (
        g_file_test (paths->pdata[i], G_FILE_TEST_EXISTS), files[i].stays);
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
edits_suite (void)
{
  Suite *suite = suite_create ("edits");
  TCase *tcase = rig_add_case (suite, RIG_COLD);

  tcase_add_test (tcase, test_bad_edits_keep_the_last_good_kernel);
  tcase_add_test (tcase, test_file_is_read_each_time_it_is_set);
  tcase_add_test (tcase, test_complex_frames_are_refused);
  tcase_add_test (tcase, test_helper_builds_a_live_edit);
  tcase_add_test (tcase, test_frame_waits_for_an_overdue_edit);
  tcase_add_loop_test (tcase, test_refused_edit_changes_nothing, 0, 2);
  tcase_add_test (tcase, test_long_sources_are_read);
  tcase_add_test (tcase, test_edits_leave_the_caches_bounded);
  tcase_add_test (tcase, test_the_disk_cache_drops_what_is_long_unused);
  return suite;
}

GST_CHECK_MAIN (edits)
