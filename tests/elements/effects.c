/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every effect on every format, against the reference. */

#include "common.h"

/* `stride` here is the padding after a row. */
static const TestFrameSpec layouts[] = {
  { .width = 1, .height = 1 },
  { .width = 2, .height = 3, .misalignment = 1 },
  { .width = 48, .height = 10 },
  { .width = 37, .height = 11, .stride = 12, .split = TEST_SPLIT_PLANES },
  { .width = 67, .height = 5, .stride = 7, .plane_gap = 3, .misalignment = 5 },
  { .width = 32, .height = 7, .bottom_up = TRUE },
  { .width = 19,
      .height = 8,
      .interlaced = TRUE,
      .split = TEST_SPLIT_ANYWHERE },
};

static TestFrame *
frame_in_layout (const RefFormat *format, TestFrameSpec spec, guint32 seed)
{
  spec.format = format->name;
  spec.seed = seed;
  if (!ref_format_is_integer (format)) {
    spec.stride = GST_ROUND_UP_4 (spec.stride);
    spec.plane_gap = 0;
    spec.bottom_up = FALSE;
  }
  if (spec.stride)
    spec.stride += test_row_bytes (format->name, 0, spec.width);
  return test_frame_new (&spec);
}

static void
check_everywhere (const gchar *filter, gboolean takes_complex)
{
  for (guint f = 0; f < ref_n_formats; f++) {
    if (ref_formats[f].type == REF_COMPLEX && !takes_complex)
      continue;

    GstHarness *h = test_harness_new (filter);

    for (guint i = 0; i < G_N_ELEMENTS (layouts); i++) {
      g_autoptr (TestFrame) in =
          frame_in_layout (&ref_formats[f], layouts[i], 100 * f + i);

      test_harness_check (h, filter, in);
    }
    test_harness_free (h);
  }
}

GST_START_TEST (test_convolve)
{
  static const gchar *const effects[] = { "blur", "detect-edges", "emboss",
    "gradient-horizontal", "gradient-vertical", "sharpen", "gaussian",
    "unsharp", "box", "sobel-x", "sobel-y" };

  for (guint i = 0; i < G_N_ELEMENTS (effects); i++) {
    g_autofree gchar *filter =
        g_strconcat ("clconvolve effect=", effects[i], NULL);

    check_everywhere (filter, TRUE);
  }
  check_everywhere ("clconvolve matrix=\"1 -2 3 4; 5 6 0 -8\"", TRUE);
  check_everywhere ("clconvolve effect=sobel-complex", FALSE);
}
GST_END_TEST;

/* On each side of what a CPU can multiply in pairs, on black and white. The
 * bias lets all their sums fit a short. */
GST_START_TEST (test_large_opposite_taps)
{
  static const gchar *const rows[] = { "64 0 64", "65 -1 64", "127 0 1",
    "128 0 0", "-64 0 -64", "-65 1 -64", "64 0 -64", "64 0 0 0 64",
    "65 0 -1 0 64" };
  g_autoptr (TestFrame) in = test_frame_new (
      &(TestFrameSpec){ .format = "GRAY8", .width = 256, .height = 8 });

  for (guint i = 0; i < 256 * 8; i++)
    ref_picture_set (&in->picture, 0, i % 256, i / 256,
        (RefSample){
            .re = sample_at (in, 0, i % 256, i / 256) > 127 ? 255 : 0 });
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autofree gchar *filter =
        g_strdup_printf ("clconvolve matrix=\"%s\" bias=-9", rows[i]);
    g_autoptr (TestFrame) out = run_filter (filter, in, NULL);

    assert_matches_reference (filter, in, out);
  }
}
GST_END_TEST;

GST_START_TEST (test_magnitude)
{
  check_everywhere ("clmagnitude", TRUE);
  check_everywhere ("clmagnitude gradient=scharr precision=double mapping=db "
                    "scale=2 offset=3",
      TRUE);
}
GST_END_TEST;

GST_START_TEST (test_threshtop)
{
  check_everywhere ("clthreshtop value=150.5", TRUE);
  check_everywhere ("clthreshtop bottom=20 value=250 stretch=true", FALSE);
}
GST_END_TEST;

GST_START_TEST (test_longest_sides)
{
  static const gchar *const filters[] = { "clconvolve effect=sharpen",
    "clconvolve effect=box radius=2", "clconvolve effect=gaussian",
    "clmagnitude", "clthreshtop value=99" };
  g_autoptr (TestFrame) wide = test_frame_new (
      &(TestFrameSpec){ .format = "RGBA", .width = 32768, .height = 2 });
  g_autoptr (TestFrame) tall = test_frame_new (
      &(TestFrameSpec){ .format = "NV12", .width = 2, .height = 32768 });

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    GstHarness *h = test_harness_new (filters[i]);

    test_harness_check (h, filters[i], wide);
    test_harness_check (h, filters[i], tall);
    test_harness_free (h);
  }
}
GST_END_TEST;

static Suite *
effects_suite (void)
{
  Suite *suite = suite_create ("effects");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_convolve);
  tcase_add_test (tcase, test_large_opposite_taps);
  tcase_add_test (tcase, test_magnitude);
  tcase_add_test (tcase, test_threshtop);
  tcase_add_test (tcase, test_longest_sides);
  return suite;
}

GST_CHECK_MAIN (effects)
