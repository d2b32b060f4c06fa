/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Large boxes, whose kernels share partial sums between neighbours. */

#include "common.h"

#include <math.h>

static void
check_box (const gchar *settings, TestFrame *in)
{
  g_autofree gchar *filter =
      g_strconcat ("clconvolve effect=box ", settings, NULL);
  g_autoptr (TestFrame) out = run_filter (filter, in, NULL);

  assert_matches_reference (filter, in, out);
}

/* Between them the widths have every digit in base four, at every place. */
GST_START_TEST (test_widths_and_borders)
{
  static const gchar *const formats[] = { "GRAY_F32LE", "RGB_CF32LE", "YUY2",
    "RGBA64_LE" };
  static const gchar *const settings[] = { "radius=5", "radius=8 border=wrap",
    "radius=30 border=mirror", "radius=32 border=constant",
    "radius=85 roi-x=7 roi-y=3", "radius=127" };

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ formats[f], 70, 75, .seed = f });

    for (guint i = 0; i < G_N_ELEMENTS (settings); i++)
      check_box (settings[i], in);
  }
}
GST_END_TEST;

GST_START_TEST (test_frames_of_several_bands_and_tiles)
{
  g_autoptr (TestFrame) floats =
      test_frame_new (&(TestFrameSpec){ "GRAY_F32LE", 3100, 400, .seed = 1 });
  g_autoptr (TestFrame) words =
      test_frame_new (&(TestFrameSpec){ "GRAY16_LE", 3100, 400, .seed = 2 });

  check_box ("radius=9", floats);
  check_box ("radius=9", words);
}
GST_END_TEST;

GST_START_TEST (test_wild_float_stays_inside_its_boxes)
{
  static const gdouble wild[] = { NAN, INFINITY, -INFINITY, 0x1p100 };
  const gint side = 100, radius = 20, at = 37;

  for (guint i = 0; i < G_N_ELEMENTS (wild); i++) {
    g_autoptr (TestFrame) in = test_frame_new (
        &(TestFrameSpec){ "GRAY_F32LE", side, side, .seed = i });

    set_samples (in, "3");
    ref_picture_set (&in->picture, 0, at, at, (RefSample){ .re = wild[i] });

    g_autoptr (TestFrame) out =
        run_filter ("clconvolve effect=box radius=20 divisor=1", in, NULL);
    for (gint n = 0; n < side * side; n++) {
      const gint x = n % side, y = n / side;
      const gboolean holds = ABS (x - at) <= radius && ABS (y - at) <= radius;
      const gdouble wanted = holds ? wild[i] : 3 * 41 * 41;
      const gdouble got = sample_at (out, 0, x, y);

      fail_unless (got == wanted || (isnan (got) && isnan (wanted)),
          "With %g: %g at %d,%d, not %g", wild[i], got, x, y, wanted);
    }
  }
}
GST_END_TEST;

static Suite *
box_suite (void)
{
  Suite *suite = suite_create ("box");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_widths_and_borders);
  tcase_add_test (tcase, test_frames_of_several_bands_and_tiles);
  tcase_add_test (tcase, test_wild_float_stays_inside_its_boxes);
  return suite;
}

GST_CHECK_MAIN (box)
