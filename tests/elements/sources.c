/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clmagnitude's sources and its phase, against the reference. */

#include "common.h"

#include <math.h>

static void
check (const gchar *filter, TestFrame *in, const gchar *format)
{
  g_autoptr (TestFrame) out = run_filter (filter, in, format);

  assert_matches_reference (filter, in, out);
}

static const struct
{
  const gchar *filter, *in, *out;
} cases[] = {
  { "clmagnitude source=sample", "GRAY_F32LE", NULL },
  { "clmagnitude source=sample mapping=db scale=0.5", "RGB_F32LE", NULL },
  { "clmagnitude source=sample mapping=phase", "GRAY_F32LE", NULL },
  { "clmagnitude source=sample scale=0.7 roi-x=3 roi-y=2", "NV12", NULL },
  { "clmagnitude source=sample components=chroma", "YUY2", NULL },
  { "clmagnitude source=sample mapping=power", "GRAY16_BE", "GRAY_F32LE" },
  { "clmagnitude source=sample", "GRAY_CF32LE", NULL },
  { "clmagnitude source=gradient", "GRAY8", NULL },
  { "clmagnitude mapping=phase", "RGB_CF32LE", NULL },
  { "clmagnitude mapping=phase scale=40 offset=128", "GRAY_CF32LE", "GRAY8" },
  { "clmagnitude mapping=phase scale=40 offset=110", "I420", NULL },
  { "clmagnitude mapping=phase", "GRAY16_LE", "GRAY_F32LE" },
  { "clmagnitude mapping=phase precision=double", "GRAY_CF32LE", NULL },
  { "clmagnitude source=sample mapping=db precision=double", "GRAY_F32LE",
      NULL },
};

GST_START_TEST (test_matches_the_reference)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ cases[i].in, 131, 67, .seed = i });

    check (cases[i].filter, in, cases[i].out);
  }
}
GST_END_TEST

GST_START_TEST (test_extreme_samples)
{
  static const gfloat parts[] = { 0.0f, -0.0f, 1, -1, 0.5f, 3e38f, -3e38f,
    2e30f, INFINITY, -INFINITY, NAN };
  const guint count = G_N_ELEMENTS (parts);
  g_autoptr (TestFrame) complexes = test_frame_new (
      &(TestFrameSpec){ "GRAY_CF32LE", count, .height = count });
  g_autoptr (TestFrame) reals =
      test_frame_new (&(TestFrameSpec){ "GRAY_F32LE", count, .height = 1 });

  for (guint x = 0; x < count; x++) {
    ref_picture_set (&reals->picture, 0, x, 0, (RefSample){ parts[x], 0 });
    for (guint y = 0; y < count; y++)
      ref_picture_set (
          &complexes->picture, 0, x, y, (RefSample){ parts[x], parts[y] });
  }
  check ("clmagnitude mapping=phase", complexes, NULL);
  check ("clmagnitude source=sample", reals, NULL);
}
GST_END_TEST

GST_START_TEST (test_no_gradient_of_complex_frames)
{
  GstHarness *h = test_harness_new ("clmagnitude source=gradient");
  g_autoptr (TestFrame) in = frame_from_text ("GRAY_CF32LE", "3:4");

  fail_if (test_harness_push (h, in) == GST_FLOW_OK);
  test_expect_error (h->element, "source=gradient is not for complex frames");
  test_harness_free (h);
}
GST_END_TEST

static Suite *
sources_suite (void)
{
  Suite *suite = suite_create ("sources");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_matches_the_reference);
  tcase_add_test (tcase, test_extreme_samples);
  tcase_add_test (tcase, test_no_gradient_of_complex_frames);
  return suite;
}

GST_CHECK_MAIN (sources)
