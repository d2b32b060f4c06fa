/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The fast paths of small matrices and blurs, which only frames of some size
 * reach, with the pictures that are hardest on their shortcuts. */

#include "common.h"

static const gchar *const borders[] = { "replicate", "mirror", "wrap",
  "constant", "reflect" };

static void
check (const gchar *settings, TestFrame *in, guint row_step)
{
  g_autofree gchar *filter = g_strconcat ("clconvolve ", settings, NULL);
  g_autoptr (TestFrame) out = run_filter (filter, in, NULL);
  g_autofree gchar *difference = test_compare (filter, in, out, row_step);

  fail_if (difference, "%s", difference);
}

GST_START_TEST (test_each_path_with_each_border)
{
  static const gchar *const formats[] = { "RGBA", "RGB", "YUY2", "NV12",
    "P010_10LE" };
  static const gchar *const settings[] = { "effect=sharpen", "effect=blur",
    "matrix=\"1 2 1; 2 4 2; 1 2 1\" strength=0.3",
    "matrix=\"1 4 6 4 1; 4 16 24 16 4; 6 24 36 24 6; 4 16 24 16 4; 1 4 6 4 1\"",
    "effect=detect-edges absolute=true", "effect=gaussian sigma=2.3",
    "effect=gaussian sigma=6.5", "effect=unsharp sigma=7 roi-x=37 roi-width=99",
    "effect=box radius=11", "effect=box radius=50 roi-x=3" };

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ formats[f], 202, 37, .seed = f });

    for (guint i = 0; i < G_N_ELEMENTS (settings) * G_N_ELEMENTS (borders);
         i++) {
      g_autofree gchar *all =
          g_strdup_printf ("%s border=%s", settings[i / G_N_ELEMENTS (borders)],
              borders[i % G_N_ELEMENTS (borders)]);

      check (all, in, 3);
    }
  }
}
GST_END_TEST;

/* Full-scale stripes excite a recurrence at its own frequency, over the
 * longest way that it slides. */
GST_START_TEST (test_long_slides_do_not_drift)
{
  static const guint periods[] = { 2, 83, 135, 289, 100000 };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (periods); i++) {
    const gboolean tall = i % 2;
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ .format = "GRAY8",
            .width = tall ? 64 : 9000,
            .height = tall ? 4200 : 2 });

    for (guint y = 0; y < in->spec.height; y++) {
      for (guint x = 0; x < in->spec.width; x++)
        ref_picture_set (&in->picture, 0, x, y,
            (RefSample){
                (tall ? y : x) * 2 / periods[i / 2] % 2 ? 0 : 255, 0 });
    }
    check ("effect=gaussian sigma=40", in, tall ? 37 : 1);
  }
}
GST_END_TEST;

/* Too large for a cache, so that a CPU streams its output. */
GST_START_TEST (test_large_frame)
{
  static const gchar *const settings[] = { "effect=sharpen", "effect=emboss",
    "effect=gaussian sigma=2", "effect=gaussian sigma=6",
    "effect=box radius=4" };
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "RGBA", 3840, 2160, .seed = 1 });

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++)
    check (settings[i], in, 271);
}
GST_END_TEST;

static Suite *
blurs_suite (void)
{
  Suite *suite = suite_create ("blurs");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_each_path_with_each_border);
  tcase_add_test (tcase, test_long_slides_do_not_drift);
  tcase_add_test (tcase, test_large_frame);
  return suite;
}

GST_CHECK_MAIN (blurs)
