/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clmagnitude's error in ulp, which is printed, over the whole float range. */

#include "common.h"

#include <float.h>
#include <math.h>

#include "reference/reference.h"

#define SIDE 256
#define LEAST_EXPONENT (FLT_MIN_EXP - FLT_MANT_DIG)

static gdouble
any_float (GRand *rand, gint least_exponent, gint most_exponent)
{
  gdouble fraction = g_rand_double_range (rand, 0.5, 1 - FLT_EPSILON);
  gdouble size = ldexp (
      fraction, g_rand_int_range (rand, least_exponent, most_exponent + 1));

  return g_rand_boolean (rand) ? size : -size;
}

static RefSample
anywhere (GRand *rand)
{
  RefSample z = { any_float (rand, LEAST_EXPONENT, FLT_MAX_EXP), 0 };
  gint exponent = ilogb (z.re);

  /* Parts of like size are the hard case, and would otherwise be rare. */
  if (g_rand_int_range (rand, 0, 4) > 0)
    z.im = any_float (rand, exponent - 3, exponent + 1);
  else
    z.im = any_float (rand, LEAST_EXPONENT, FLT_MAX_EXP);
  return z;
}

/* Where the logarithm is near 0, so that any rounding of |z| is magnified. */
static RefSample
near_unit_circle (GRand *rand)
{
  gdouble radius = 1 + any_float (rand, -30, -1);
  gdouble angle = g_rand_boolean (rand) ? g_rand_double_range (rand, 0, 7)
                                        : any_float (rand, -70, 0);

  return (RefSample){ radius * cos (angle), radius * sin (angle) };
}

static TestFrame *
complex_frame (RefSample (*draw) (GRand *rand))
{
  static const gdouble corners[] = { 0, -0.0, FLT_TRUE_MIN, FLT_MIN, 1,
    -FLT_MAX, INFINITY, -INFINITY, NAN };
  const guint n_corners = G_N_ELEMENTS (corners);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  TestFrame *frame =
      test_frame_new (&(TestFrameSpec){ "GRAY_CF32LE", SIDE, SIDE, .seed = 1 });

  for (guint i = 0; i < SIDE * SIDE; i++)
    ref_picture_set (&frame->picture, 0, i % SIDE, i / SIDE,
        i < n_corners * n_corners
            ? (RefSample){ corners[i / n_corners], corners[i % n_corners] }
            : draw (rand));
  return frame;
}

static gdouble
worst_ulp (const gchar *filter, const TestFrame *in, const TestFrame *out)
{
  g_autoptr (RefFilter) reference = ref_filter_new (filter);
  RefResult row[SIDE];
  gdouble worst = 0;

  for (guint y = 0; y < SIDE; y++) {
    ref_filter_row (reference, &in->picture, out->picture.format, 0, y, row);
    for (guint x = 0; x < SIDE; x++) {
      gdouble exact = row[x].value.re;

      if (fabs (exact) <= FLT_MAX)
        worst = fmax (worst,
            fabs (sample_at (out, 0, x, y) - exact) / ref_float_ulp (exact));
    }
  }
  return worst;
}

static gdouble
measure (const gchar *filter, TestFrame *in)
{
  g_autoptr (TestFrame) out = run_with_idle_settings (filter, in, "GRAY_F32LE");

  assert_matches_reference (filter, in, out);
  return worst_ulp (filter, in, out);
}

static void
check_precision (const gchar *precision, gdouble bound)
{
  static const gchar *const mappings[] = { "linear", "power", "db" };
  static const gchar *const scales[] = { "1", "0.3", "-1e-30", "1e30" };
  g_autoptr (TestFrame) wide = complex_frame (anywhere);
  g_autoptr (TestFrame) unit = complex_frame (near_unit_circle);
  g_autoptr (TestFrame) picture =
      test_frame_new (&(TestFrameSpec){ "GRAY16_LE", SIDE, SIDE, .seed = 1 });
  TestFrame *frames[] = { wide, unit, picture };

  for (guint m = 0; m < G_N_ELEMENTS (mappings); m++) {
    gdouble worst[G_N_ELEMENTS (frames)] = { 0 };

    for (guint s = 0; s < G_N_ELEMENTS (scales); s++) {
      g_autofree gchar *filter = g_strdup_printf (
          "clmagnitude gradient=scharr precision=%s mapping=%s scale=%s",
          precision, mappings[m], scales[s]);

      for (guint f = 0; f < G_N_ELEMENTS (frames); f++)
        worst[f] = fmax (worst[f], measure (filter, frames[f]));
    }
    g_print ("precision=%s mapping=%s: worst ulp %.2f over all floats, %.2f "
             "near |z| = 1, %.2f on 16-bit gradients\n",
        precision, mappings[m], worst[0], worst[1], worst[2]);
    fail_unless (fmax (worst[0], fmax (worst[1], worst[2])) <= bound);
  }
}

GST_START_TEST (test_float_is_within_4_ulp)
{
  check_precision ("float", 4);
}
GST_END_TEST;

GST_START_TEST (test_double_is_within_1_ulp)
{
  check_precision ("double", 1);
}
GST_END_TEST;

GST_START_TEST (test_complex_threshold_over_all_floats)
{
  static const gchar *const filters[] = { "clthreshtop value=1",
    "clthreshtop value=1e-30", "clthreshtop value=1e30",
    "clthreshtop value=0" };
  g_autoptr (TestFrame) in = complex_frame (anywhere);

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autoptr (TestFrame) out = run_filter (filters[i], in, NULL);

    assert_matches_reference (filters[i], in, out);
  }
}
GST_END_TEST;

static Suite *
precision_suite (void)
{
  Suite *suite = suite_create ("precision");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_float_is_within_4_ulp);
  tcase_add_test (tcase, test_double_is_within_1_ulp);
  tcase_add_test (tcase, test_complex_threshold_over_all_floats);
  return suite;
}

GST_CHECK_MAIN (precision)
