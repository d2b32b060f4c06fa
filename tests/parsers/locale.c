/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvolve in an application whose locale writes one half as "0,5". */

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>
#include <locale.h>

GST_START_TEST (test_fractional_matrix_under_decimal_commas)
{
  static const guint8 row[] = { 0, 200, 0, 0 }, expected[] = { 50, 100, 25, 0 };
  g_autoptr (GstBuffer) output = NULL;
  GstHarness *harness;

  fail_unless (setlocale (LC_ALL, g_getenv ("DECIMAL_COMMA_LOCALE")) != NULL);
  assert_equals_string (localeconv ()->decimal_point, ",");

  harness = gst_harness_new_parse (
      "clconvolve matrix=\"0.125 1/2 2.5e-1\" divisor=1");
  gst_harness_set_src_caps_str (
      harness, "video/x-raw, format=GRAY8, width=4, height=1, framerate=25/1");
  output = gst_harness_push_and_pull (
      harness, gst_buffer_new_memdup (row, sizeof (row)));
  gst_check_buffer_data (output, expected, sizeof (expected));
  gst_harness_teardown (harness);
}
GST_END_TEST

static Suite *
locale_suite (void)
{
  Suite *suite = suite_create ("locale");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  if (g_getenv ("DECIMAL_COMMA_LOCALE"))
    tcase_add_test (tests, test_fractional_matrix_under_decimal_commas);
  return suite;
}

GST_CHECK_MAIN (locale)
