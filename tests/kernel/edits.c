/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Mistakes in a user's code, and changes to it while playing. */

#include "robustness/rig.h"

#include <glib/gstdio.h>

#define KEPT_IN_MEMORY 4
#define KEPT_ON_DISK 64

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

  set (h, "expression", "level");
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

  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_NOT_NEGOTIATED);
  test_expect_error (h->element, "takes real samples");
  test_harness_free (h);
}
GST_END_TEST;

/* A harness is a live source. Check's own limit ends a wait that would not. */
GST_START_TEST (test_helper_builds_a_live_edit)
{
  g_autoptr (GstMessage) warning = NULL;
  g_autoptr (GError) error = NULL;
  guint old_frames = 0;

  rig_empty_cache ();
  g_setenv ("GST_CL_HELPER", g_getenv ("TEST_HELPER"), TRUE);
  GstHarness *h = start ("clkernel expression=level params=p,level=1");
  fail_unless_equals_int (result (h), 1);
  const guint compilations = layer ()->calls ("clCreateProgramWithSource");

  set (h, "expression", "level +");
  for (; !warning; g_usleep (20000)) {
    fail_unless_equals_int (result (h), 1);
    warning = gst_bus_pop_filtered (
        GST_ELEMENT_BUS (h->element), GST_MESSAGE_WARNING);
  }
  gst_message_parse_warning (warning, &error, NULL);
  fail_unless (g_str_has_prefix (error->message, "expression:1: expected"));

  set (h, "expression", "level + 1");
  set (h, "params", "p,level=5");
  for (; result (h) == 1; g_usleep (20000))
    old_frames++;
  fail_unless (old_frames > 0);
  fail_unless_equals_int (result (h), 6);
  fail_unless_equals_int (
      layer ()->calls ("clCreateProgramWithSource"), compilations);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

static guint
count_files (const gchar *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (listing))
    count++;
  return count;
}

/* Files stand in for the first 500 edits. */
GST_START_TEST (test_edits_leave_the_caches_bounded)
{
  const gchar *folder = rig_empty_cache ();
  guint references = 0;

  for (guint i = 0; i <= 500; i++) {
    g_autofree gchar *path =
        g_strdup_printf ("%s/%s%064x", folder, i ? "user-" : "", i);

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
  /* The plugin's own kernels stay. */
  fail_unless_equals_int (count_files (folder), KEPT_ON_DISK + 1);
  test_harness_free (h);
  fail_unless_equals_int (layer ()->ledger ().references, 0);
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
  tcase_add_test (tcase, test_edits_leave_the_caches_bounded);
  return suite;
}

GST_CHECK_MAIN (edits)
