/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every effect, and the widest of each kind, which ask the most of a device's
 * local memory. The frames are small enough for a simulated device. */

#include "common.h"

static const gchar *const effects[] = { "blur", "detect-edges", "emboss",
  "gradient-horizontal", "gradient-vertical", "sharpen", "gaussian", "unsharp",
  "box radius=3", "sobel-x", "sobel-y", "sobel-complex", "pixelate" };

static const gchar *const widest[] = { "gaussian sigma=40", "box radius=127",
  "gaussian sigma=40 alpha-weighted=true",
  "box radius=127 alpha-weighted=true" };

static void
check (const gchar *effect, const gchar *format, guint width, guint height)
{
  g_autofree gchar *filter = g_strconcat ("clconvolve effect=", effect, NULL);
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ format, width, height, .seed = 1 });
  g_autoptr (TestFrame) out = run_with_idle_settings (filter, in, NULL);

  assert_matches_reference (filter, in, out);
}

GST_START_TEST (test_every_effect)
{
  for (guint i = 0; i < G_N_ELEMENTS (effects); i++) {
    check (effects[i], "RGBA", 16, 5);
    check (effects[i], "P010_10LE", 6, 4);
    check (effects[i], "GRAY_F32LE", 5, 3);
  }
}
GST_END_TEST;

GST_START_TEST (test_widest_effects)
{
  for (guint i = 0; i < G_N_ELEMENTS (widest); i++) {
    check (widest[i], "RGBA", 4, 1);
    check (widest[i], "RGBA64_LE", 3, 1);
    check (widest[i], "RGB_CF32LE", 3, 1);
  }
}
GST_END_TEST;

static Suite *
limits_suite (void)
{
  Suite *suite = suite_create ("limits");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_every_effect);
  tcase_add_test (tcase, test_widest_effects);
  return suite;
}

GST_CHECK_MAIN (limits)
