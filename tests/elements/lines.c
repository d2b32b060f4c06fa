/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Wide frames of bytes, which the fast kernels cross in several tiles. */

#include "common.h"

/* Every distance between neighbours, with and without a lane to copy. */
static const TestFrameSpec frames[] = {
  { "RGBA", 544, 21, .seed = 1 },
  { "ARGB", 301, 9, .bottom_up = TRUE },
  { "RGB", 720, 19, .seed = 1 },
  { "NV12", 2112, 22, .seed = 1 },
  { "NV12", 1056, 12, .split = TEST_SPLIT_PLANES },
  { "I420", 2112, 20, .interlaced = TRUE },
  { "I420", 2080, 14, .seed = 1 },
  { "GRAY8", 1203, 110, .stride = 1205 },
};

static void
check_frames (const gchar *const *settings)
{
  for (; *settings; settings++) {
    g_autofree gchar *filter = g_strconcat ("clconvolve ", *settings, NULL);
    GstHarness *h = test_harness_new (filter);

    for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
      g_autoptr (TestFrame) in = test_frame_new (&frames[i]);

      test_harness_check (h, filter, in);
    }
    test_harness_free (h);
  }
}

GST_START_TEST (test_separable)
{
  check_frames ((const gchar *const[]){ "effect=gaussian sigma=3",
      "effect=gaussian sigma=15 border=mirror",
      "effect=gaussian sigma=40 border=wrap",
      "effect=gaussian sigma=2.2 border=constant strength=0.4",
      "effect=unsharp sigma=4 roi-x=27 roi-y=3 roi-width=1030",
      "matrix=\"1 -2 3 4 0 7; 2 -4 6 8 0 14; 3 -6 9 12 0 21\" bias=9",
      "matrix=\"1 2 3 0 -3 -2 -1; 2 4 6 0 -6 -4 -2\" absolute=true", NULL });
}
GST_END_TEST;

GST_START_TEST (test_boxes)
{
  check_frames ((const gchar *const[]){ "effect=box radius=3",
      "effect=box radius=30 border=mirror",
      "effect=box radius=41 border=constant",
      "effect=box radius=127 border=wrap",
      "effect=box radius=9 strength=0.7 roi-x=27 roi-y=3 roi-width=1030",
      "matrix=\"1 1 1 1 1 1; 1 1 1 1 1 1\"", NULL });
}
GST_END_TEST;

GST_START_TEST (test_small_matrices)
{
  check_frames ((const gchar *const[]){ "effect=sharpen", "effect=blur",
      "effect=blur border=constant strength=0.3", "effect=emboss border=wrap",
      "effect=sobel-x absolute=true border=mirror",
      "effect=blur roi-y=4 roi-height=6", "effect=detect-edges",
      "matrix=\"1 0 2 0 3; 0 1 1 1 0; 2 1 9 1 2; 0 1 1 1 0; 4 0 2 0 -1\"",
      NULL });
}
GST_END_TEST;

static Suite *
lines_suite (void)
{
  Suite *suite = suite_create ("lines");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_separable);
  tcase_add_test (tcase, test_boxes);
  tcase_add_test (tcase, test_small_matrices);
  return suite;
}

GST_CHECK_MAIN (lines)
