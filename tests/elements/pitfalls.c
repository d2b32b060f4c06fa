/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Faults that users of other video filters report. Those that fit on a line are
 * in examples.c. */

#include "common.h"

#include <locale.h>

GST_START_TEST (test_awkward_camera_layouts)
{
  static const TestFrameSpec specs[] = {
    { "GRAY8", 722, 48, .stride = 722 },
    { "I420", 1456, 1088, .stride = 1472 },
    { "NV12", 640, 48, .split = TEST_SPLIT_PLANES },
    { "I420", 1366, 768, .seed = 1 },
    { "RGB", 1366, 768, .seed = 2 },
  };
  static const gchar *const filters[] = { "clconvolve", "clmagnitude",
    "clthreshtop value=100" };

  for (guint i = 0; i < G_N_ELEMENTS (specs); i++) {
    g_autoptr (TestFrame) in = test_frame_new (&specs[i]);

    for (guint j = 0; j < G_N_ELEMENTS (filters); j++) {
      g_autoptr (TestFrame) out = run_filter (filters[j], in, NULL);
      g_autofree gchar *difference = test_compare (filters[j], in, out, 7);

      fail_if (difference, "%s", difference);
    }
  }
}
GST_END_TEST;

static void
check_flat (const gchar *filter, const gchar *format, const gchar *samples,
    const gchar *expected)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ format, 64, 21, .seed = 1 });

  set_samples (in, samples);

  g_autoptr (TestFrame) out = run_filter (filter, in, NULL);

  assert_samples (out, expected, filter);
}

GST_START_TEST (test_flat_stays_flat_under_every_blur)
{
  static const gchar *const blurs[] = { "effect=blur", "effect=box",
    "effect=box radius=7", "effect=box radius=127", "effect=gaussian sigma=0.3",
    "effect=gaussian", "effect=gaussian sigma=3.7", "effect=gaussian sigma=40",
    "effect=gaussian sigma=9 strength=10", "effect=unsharp sigma=5",
    "matrix=\"1/9 1/9 1/9 1/9 1/9 1/9 1/9 1/9 1/9\" divisor=1",
    "matrix=\"0.1 0.3 0.2; 0.7 0.9 0.1\"", "matrix=\"1 4 6 4 1;\"" };
  static const struct
  {
    const gchar *format, *samples;
  } flats[] = { { "GRAY8", "255" }, { "GRAY16_LE", "65535" },
    { "GRAY16_BE", "65534" }, { "RGBA", "255 | 254 | 1 | 255" },
    { "P010_10LE", "1023 | 1 | 1022" } };

  for (guint i = 0; i < G_N_ELEMENTS (blurs); i++) {
    g_autofree gchar *filter = g_strconcat ("clconvolve ", blurs[i], NULL);

    for (guint j = 0; j < G_N_ELEMENTS (flats); j++)
      check_flat (filter, flats[j].format, flats[j].samples, flats[j].samples);
  }
}
GST_END_TEST;

GST_START_TEST (test_edge_maps_are_black_and_opaque)
{
  static const gchar *const edges[] = { "clconvolve effect=detect-edges",
    "clconvolve effect=gradient-horizontal",
    "clconvolve effect=gradient-vertical", "clconvolve effect=sobel-x",
    "clconvolve matrix=\"0 1 0; 1 -4 1; 0 1 0\"",
    "clconvolve matrix=\"0.1 0.2 -0.3\"", "clmagnitude" };

  for (guint i = 0; i < G_N_ELEMENTS (edges); i++) {
    check_flat (edges[i], "NV12", "180 | 60 | 200", "16 | 128 | 128");
    check_flat (edges[i], "I420_10LE", "700 | 60 | 900", "64 | 512 | 512");
    check_flat (edges[i], "AYUV", "9 | 6 | 7 | 255", "16 | 128 | 128 | 255");
    check_flat (edges[i], "ARGB", "9 | 60 | 200 | 255", "0 | 0 | 0 | 255");
    check_flat (
        edges[i], "RGBA64_LE", "9 | 60 | 200 | 65535", "0 | 0 | 0 | 65535");
  }
}
GST_END_TEST;

/* Few machines have a decimal-comma locale installed, so this compiles one. */
static void
enter_decimal_comma_locale (void)
{
  g_autofree gchar *folder = g_dir_make_tmp ("gst-opencl-XXXXXX", NULL);
  const gchar *compile[] = { "sh", "-c",
    "printf '%s\\n' CHARMAP '<U0000>..<U007F> \\x00' 'END CHARMAP' >ascii;"
    "printf '%s\\n' LC_NUMERIC 'decimal_point \",\"' 'thousands_sep \".\"' "
    "'grouping 3' 'END LC_NUMERIC' >source;"
    "localedef --quiet --force -f ./ascii -i ./source ./comma",
    NULL };

  fail_unless (g_spawn_sync (folder, (gchar **) compile, NULL,
      G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));
  g_setenv ("LOCPATH", folder, TRUE);
  fail_unless (setlocale (LC_NUMERIC, "comma"));
  remove_folder (folder);
  assert_equals_string (localeconv ()->decimal_point, ",");
}

GST_START_TEST (test_fractions_under_a_decimal_comma_locale)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY8", "0 0 200 0 0");

  enter_decimal_comma_locale ();

  g_autoptr (TestFrame) out =
      run_filter ("clconvolve matrix=\"0.125 1/2 2.5e-1\" divisor=1", in, NULL);

  assert_samples (out, "0 50 100 25 0", "with a decimal comma");
  fail_unless (setlocale (LC_NUMERIC, "C"));
}
GST_END_TEST;

/* Both widths make frames of the same size, whose memory could be recycled. */
GST_START_TEST (test_padding_shows_no_earlier_picture)
{
  g_autoptr (TestFrame) wide = frame_from_text ("GRAY8", "9 9 9 9");
  g_autoptr (TestFrame) narrow = frame_from_text ("GRAY8", "5");
  static const guint8 wanted[] = { 5, 0, 0, 0 };
  GstHarness *h = test_harness_new ("clconvolve");

  test_harness_check (h, "clconvolve", wide);
  assert_equals_int (test_harness_push (h, narrow), GST_FLOW_OK);

  GstBuffer *out = gst_harness_pull (h);
  gst_check_buffer_data (out, wanted, sizeof (wanted));
  gst_buffer_unref (out);
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
pitfalls_suite (void)
{
  Suite *suite = suite_create ("pitfalls");
  TCase *tcase = test_add_device_case (suite);
  g_autofree gchar *localedef = g_find_program_in_path ("localedef");

  tcase_add_test (tcase, test_awkward_camera_layouts);
  tcase_add_test (tcase, test_flat_stays_flat_under_every_blur);
  tcase_add_test (tcase, test_edge_maps_are_black_and_opaque);
  if (localedef)
    tcase_add_test (tcase, test_fractions_under_a_decimal_comma_locale);
  tcase_add_test (tcase, test_padding_shows_no_earlier_picture);
  return suite;
}

GST_CHECK_MAIN (pitfalls)
