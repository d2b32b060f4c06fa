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

/* A GPU merges these steps, and the chroma that edges make neutral. */
GST_START_TEST (test_strength_and_absolute_in_each_mix)
{
  static const gchar *const formats[] = { "RGBA", "AYUV", "YUY2", "NV12" };
  static const gchar *const effects[] = { "sharpen", "sobel-x", "blur",
    "box radius=9" };
  static const gchar *const options[] = { "strength=0.5", "strength=9 bias=-3",
    "absolute=true bias=5", "absolute=true strength=0.7" };
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ formats[__i__], 150, 22, .seed = 1 });

  for (guint e = 0; e < G_N_ELEMENTS (effects); e++) {
    for (guint o = 0; o < G_N_ELEMENTS (options); o++) {
      g_autofree gchar *settings =
          g_strdup_printf ("effect=%s %s", effects[e], options[o]);

      check (settings, in, 1);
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
    /* This is about the most gain that a slide takes. */
    check ("effect=unsharp sigma=40 strength=2.5", in, tall ? 37 : 1);
  }
}
GST_END_TEST;

/* Faint specks beside solid blocks, on nothing: the weights in a window differ
 * by the most that they can, and some windows have none. */
static TestFrame *
specks_new (const TestFrameSpec *spec)
{
  TestFrame *frame = test_frame_new (spec);
  const gint top = (1 << frame->picture.format->depth) - 1;

  for (guint y = 0; y < spec->height; y++) {
    for (guint x = 0; x < spec->width; x++) {
      const gboolean solid = (x + 9) % 700 < 40 && (y + 5) % 300 < 20;
      const gboolean faint = x % 700 < 300 && (x * 7 + y * 131) % 1021 == 0;

      ref_picture_set (
          &frame->picture, 3, x, y, (RefSample){ solid ? top : faint, 0 });
    }
  }
  return frame;
}

GST_START_TEST (test_faint_alphas_weigh_rightly)
{
  static const gchar *const formats[] = { "RGBA", "ARGB", "A420", "AV12",
    "A444_10LE" };
  static const gchar *const settings[] = { "sigma=5.01", "sigma=15", "sigma=40",
    "sigma=8 roi-x=133 roi-y=37 roi-width=231 roi-height=20",
    "sigma=11 roi-x=3 roi-width=9 strength=2", "sigma=7 threshold=9" };
  g_autoptr (TestFrame) in = specks_new (&(TestFrameSpec){
      formats[__i__], 711, 123, .seed = __i__, .interlaced = __i__ % 2 });

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_autofree gchar *all =
        g_strdup_printf ("effect=gaussian alpha-weighted=true %s border=%s",
            settings[i], borders[(i + __i__) % G_N_ELEMENTS (borders)]);

    check (all, in, 11);
  }
}
GST_END_TEST;

GST_START_TEST (test_packed_bytes_are_weighted_as_they_are_read)
{
  static const gchar *const formats[] = { "RGBA", "ABGR", "AYUV", "VUYA" };
  static const gchar *const settings[] = { "effect=blur",
    "effect=blur components=red+green+blue+luma+chroma+alpha threshold=3",
    "matrix=\"1 0 2.5; 0 0 0; 7 1 0\" divisor=9 bias=-4",
    "effect=gaussian sigma=4.9 strength=1.5",
    "matrix=\"1 2 3 2; 2 4 6 4; 1 2 3 2\" components=red+luma+alpha",
    "effect=box radius=2 roi-x=133 roi-y=37 roi-width=231 roi-height=20",
    "effect=box radius=50 components=red+green+blue+luma+chroma+alpha",
    "effect=box radius=127" };
  const TestFrameSpec spec = { formats[__i__], 711, 123, .seed = __i__,
    .interlaced = __i__ % 2 };
  g_autoptr (TestFrame) specks = specks_new (&spec);
  g_autoptr (TestFrame) noise = test_frame_new (&spec);

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_autofree gchar *all = g_strdup_printf ("alpha-weighted=true %s border=%s",
        settings[i], borders[(i + __i__) % G_N_ELEMENTS (borders)]);

    check (all, specks, 11);
    check (all, noise, 11);
  }
}
GST_END_TEST;

/* These sums need all of 32 bits. */
GST_START_TEST (test_widest_weighted_box_stays_white)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "RGBA", 70, 3, .seed = 1 });

  set_samples (in, "255|255|255|255");
  check ("effect=box radius=127 alpha-weighted=true", in, 1);
}
GST_END_TEST;

static gchar *
disc_new (gint radius)
{
  GString *settings = g_string_new ("matrix=\"");

  for (gint y = -radius; y <= radius; y++) {
    for (gint x = -radius; x <= radius; x++)
      g_string_append_printf (settings, "%d%c",
          x * x + y * y <= radius * radius, x < radius ? ' ' : ';');
  }
  return g_string_free (g_string_append_c (settings, '"'), FALSE);
}

/* Equal terms round the same way each time, so their errors do not cancel. */
GST_START_TEST (test_long_sums_keep_flat_areas_flat)
{
  static const struct
  {
    const gchar *format, *samples;
    gboolean weighted;
  } pictures[] = { { "RGB_F32LE", "0.1|0.7|0.9", FALSE },
    { "RGB_CF32LE", "0.3|1000.1|0.51", FALSE },
    { "RGBA64_LE", "65535|61001|40003|60001", TRUE },
    { "A444_10LE", "1023|901|403|1001", TRUE },
    { "RGBA", "255|253|131|251", TRUE } };
  const gboolean weighted = pictures[__i__].weighted;
  g_autofree gchar *small = disc_new (4), *large = disc_new (31);
  const gchar *const settings[] = { small, large, "effect=box radius=127",
    "effect=gaussian sigma=40" };
  g_autoptr (TestFrame) in = test_frame_new (
      &(TestFrameSpec){ pictures[__i__].format, 70, 2, .seed = 1 });

  set_samples (in, pictures[__i__].samples);
  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_autofree gchar *filter = g_strdup_printf (
        "clconvolve %s alpha-weighted=%d", settings[i], weighted);
    g_autoptr (TestFrame) out = run_filter (filter, in, NULL);

    assert_matches_reference (filter, in, out);
    for (guint c = 0; weighted && c < 4; c++)
      assert_equals_float (sample_at (out, c, 35, 1), sample_at (in, c, 35, 1));
  }
}
GST_END_TEST;

/* Many of these means lie too near a half for floats. */
GST_START_TEST (test_weighing_alpha_is_itself_exact)
{
  static const gchar *const formats[] = { "ARGB64", "RGBA64_LE", "BGRA" };
  static const gchar *const settings[] = { "components=green+alpha",
    "components=alpha",
    "components=red+green+blue+alpha roi-x=9 roi-y=2 roi-width=270 bias=3" };
  g_autoptr (TestFrame) in = test_frame_new (&(TestFrameSpec){
      formats[__i__], 298, 52, .seed = 1, .interlaced = __i__ % 2 });

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_autofree gchar *all = g_strconcat (
        "effect=box radius=60 alpha-weighted=true ", settings[i], NULL);

    check (all, in, 1);
  }
}
GST_END_TEST;

/* It has no negative tap, but sums to zero, and so is no blur. */
GST_START_TEST (test_zeros_make_chroma_neutral)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "NV12", 8, 4, .seed = 1 });
  g_autoptr (TestFrame) out =
      run_filter ("clconvolve matrix=\"0 0;\" threshold=200", in, NULL);

  for (guint i = 0; i < 2 * 4 * 2; i++)
    assert_equals_float (sample_at (out, 1 + i / 8, i % 4, i / 4 % 2), 128);
}
GST_END_TEST;

/* Too large for a cache, so that a CPU streams its output. */
GST_START_TEST (test_large_frame)
{
  static const gchar *const settings[] = { "effect=sharpen", "effect=emboss",
    "effect=gaussian sigma=2", "effect=gaussian sigma=6",
    "effect=gaussian sigma=6 alpha-weighted=true", "effect=box radius=4" };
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
  tcase_add_loop_test (tcase, test_strength_and_absolute_in_each_mix, 0, 4);
  tcase_add_test (tcase, test_long_slides_do_not_drift);
  tcase_add_loop_test (tcase, test_faint_alphas_weigh_rightly, 0, 5);
  tcase_add_loop_test (
      tcase, test_packed_bytes_are_weighted_as_they_are_read, 0, 4);
  tcase_add_test (tcase, test_widest_weighted_box_stays_white);
  tcase_add_loop_test (tcase, test_long_sums_keep_flat_areas_flat, 0, 5);
  tcase_add_loop_test (tcase, test_weighing_alpha_is_itself_exact, 0, 3);
  tcase_add_test (tcase, test_zeros_make_chroma_neutral);
  tcase_add_test (tcase, test_large_frame);
  return suite;
}

GST_CHECK_MAIN (blurs)
