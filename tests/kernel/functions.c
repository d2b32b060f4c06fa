/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The elementary functions of a user's code keep OpenCL's error bounds and
 * special values. */

#include "support/harness.h"

#include <math.h>

#define PAIRS 30000

static const struct
{
  const gchar *name;
  gdouble (*unary) (gdouble), (*binary) (gdouble, gdouble);
  gdouble ulps;
} functions[] = {
  { "exp", exp, NULL, 3 },
  { "exp2", exp2, NULL, 3 },
  { "log", log, NULL, 3 },
  { "log2", log2, NULL, 3 },
  { "log10", log10, NULL, 3 },
  { "sin", sin, NULL, 4 },
  { "cos", cos, NULL, 4 },
  { "atan", atan, NULL, 5 },
  { "pow", NULL, pow, 16 },
  { "atan2", NULL, atan2, 6 },
};

static const gfloat special[] = { 0.0F, -0.0F, 1, -1, 0.5F, -0.5F, 2, -2, 3, -3,
  INFINITY, -INFINITY, NAN, FLT_MAX, -FLT_MAX, FLT_MIN, 0x1p24F,
  -0x1.000002p23F, (gfloat) G_PI, (gfloat) G_PI_2, 88.7F, -87.3F,
  0x1.f37c8ap95F, 0x1.47d0fep34F, 0x1.47d0fep35F };

/* Any bits, everyday numbers, and bases near 1, whose powers are the hardest.
 */
static gfloat
draw (GRand *random, guint kind, gboolean is_second)
{
  const union
  {
    guint32 bits;
    gfloat number;
  } any = { g_rand_int (random) };

  if (kind == 0)
    return isnormal (any.number) ? any.number : 1;
  if (kind == 1)
    return (gfloat) g_rand_double_range (random, -30, 100);
  return (gfloat) (is_second ? g_rand_double_range (random, -240, 240)
                             : g_rand_double_range (random, 0.7, 1.42));
}

/* The first row has the first arguments, and the second row the others. None of
 * the first is larger than @limit. With a limit, the others are within 8. */
static TestFrame *
arguments_new (gfloat limit)
{
  TestFrame *frame =
      test_frame_new (&(TestFrameSpec){ "GRAY_F32LE", PAIRS, 2, .seed = 1 });
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  gfloat *numbers = (gfloat *) frame->bytes;
  const guint count = G_N_ELEMENTS (special);

  for (guint i = 0; i < PAIRS; i++) {
    numbers[i] =
        i < count * count ? special[i % count] : draw (random, i % 3, FALSE);
    numbers[PAIRS + i] =
        i < count * count ? special[i / count] : draw (random, i % 3, TRUE);
    if (fabsf (numbers[i]) > limit)
      numbers[i] = (gfloat) (g_rand_int_range (random, 1, 300000) * G_PI_2);
    if (isfinite (limit) && fabsf (numbers[PAIRS + i]) > 8)
      numbers[PAIRS + i] = (gfloat) g_rand_double_range (random, -8, 8);
  }
  return frame;
}

/* A device may flush what is less than the least normal float. */
static gboolean
is_within (gfloat got, gdouble exact, gdouble ulps)
{
  const gfloat rounded = (gfloat) exact;

  if (isnan (exact))
    return isnan (got);
  if (exact == 0 || isinf (rounded))
    return got == rounded && !signbit (got) == !signbit (rounded);
  return fabs (got - exact) <=
      (fabs (exact) < FLT_MIN ? FLT_MIN
                              : ulps * ldexp (FLT_EPSILON, ilogb (exact)));
}

GST_START_TEST (test_functions_are_accurate)
{
  /* Vectors have forms of their own, and so do frames of everyday numbers. */
  const gchar *first = __i__ == 1 ? "(float3) v" : "v",
              *end = __i__ == 1 ? ".z" : "";
  g_autoptr (GString) text = g_string_new ("FILTER {\n");
  g_autoptr (TestFrame) in = arguments_new (__i__ == 2 ? 500000 : INFINITY);
  const gfloat *a = (const gfloat *) in->bytes, *b = a + PAIRS;
  GstHarness *h = test_harness_new ("clkernel");

  for (guint f = 0; f < G_N_ELEMENTS (functions); f++)
    g_string_append_printf (text, "  if (n == %u) return %s (%s%s)%s;\n", f,
        functions[f].name, first, functions[f].binary ? ", at (0, 1)" : "",
        end);
  g_object_set (h->element, "source",
      g_string_append (text, "  return 0;\n}")->str, NULL);

  for (guint f = 0; f < G_N_ELEMENTS (functions); f++) {
    g_autoptr (TestFrame) out = test_harness_process (h, in);
    const gfloat *got = (const gfloat *) out->bytes;

    for (guint i = 0; i < PAIRS; i++) {
      const gdouble exact = functions[f].binary
          ? functions[f].binary (a[i], b[i])
          : functions[f].unary (a[i]);

      if (!is_within (got[i], exact, functions[f].ulps))
        fail ("%s (%a, %a) is %a, not %a", functions[f].name, a[i], b[i],
            got[i], exact);
    }
  }
  test_harness_free (h);
}
GST_END_TEST;

/* A CPU works out the sample's neighbours again, which state must not show. */
GST_START_TEST (test_a_huge_angle_changes_no_other_result)
{
  static const gchar *const sources[] = { "FILTER { return sin (v); }",
    "FILTER { state = state / 2 + sin (v); return state; }",
    "__constant float steps[] = { 3, 5, 7 }; FILTER { return v == v ? "
    "steps[(int) (1.5 + sin (v))] : 0; }",
    "float wave (float a) { return cos (a); } FILTER { return wave (v); }" };

  for (guint s = 0; s < G_N_ELEMENTS (sources); s++) {
    g_autoptr (TestFrame) in = arguments_new (500000);
    TestFrame *outs[2];

    for (guint i = 0; i < 2; i++) {
      GstHarness *h = test_harness_new ("clkernel");

      g_object_set (h->element, "source", sources[s], NULL);
      *(gfloat *) in->bytes = i ? 1e30F : 1;
      outs[i] = test_harness_process (h, in);
      test_harness_free (h);
    }
    fail_unless (memcmp (outs[0]->bytes + sizeof (gfloat),
                     outs[1]->bytes + sizeof (gfloat),
                     (PAIRS - 1) * sizeof (gfloat)) == 0);
    test_frame_free (outs[0]);
    test_frame_free (outs[1]);
  }
}
GST_END_TEST;

static Suite *
functions_suite (void)
{
  Suite *suite = suite_create ("functions");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_loop_test (tcase, test_functions_are_accurate, 0, 3);
  tcase_add_test (tcase, test_a_huge_angle_changes_no_other_result);
  return suite;
}

GST_CHECK_MAIN (functions)
