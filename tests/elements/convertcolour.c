/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvertscale's matrices, ranges, alpha, demosaic, HDR and floats. */

#include "convertcommon.h"

#include <math.h>

#define SITES "chroma-site={jpeg|mpeg2|cosited|v-cosited}"
#define PQ "colorimetry=bt2100-pq"
#define HLG "colorimetry=bt2100-hlg"
#define MASTERED(peak) \
  "mastering-display-info=(string)34000:16000:13250:34500:7500:3000:15635:" \
  "16450:" #peak "0000:50"
#define IMAGENET \
  "mean=\"<0.485,0.456,0.406>\" deviation=\"<0.229,0.224,0.225>\""

GST_START_TEST (test_known_colours)
{
  static const struct
  {
    const gchar *in, *samples, *out, *settings, *expected;
  } cases[] = {
    { "RGBA 2x2", "255|0|0|255", "NV12 colorimetry=bt601", "", "81|90|240" },
    { "RGBA 2x2", "255|0|0|255", "NV12 colorimetry=bt709", "", "63|102|240" },
    { "NV12 2x2", "235|128|128", "RGBA", "", "255|255|255|255" },
    { "NV12 2x2", "16|128|128", "RGBA", "", "0|0|0|255" },
    { "NV12 2x2", "235|128|128", "NV12 colorimetry=1:4:16:4", "",
        "255|128|128" },
    { "NV12 2x2", "235|128|128", "P010_10LE", "", "940|512|512" },
    /* ITU-R BT.2408 puts SDR's white at 58% of PQ, and at 75% of HLG. */
    { "NV12 2x2", "235|128|128", "P010_10LE " PQ, "", "573|512|512" },
    { "NV12 2x2", "235|128|128", "P010_10LE " HLG, "", "721|512|512" },
    { "P010_10LE 2x2 " HLG, "940|512|512", "NV12", "", "235|128|128" },
    { "P010_10LE 2x2 " PQ, "723|512|512", "NV12", "", "235|128|128" },
    { "P010_10LE 2x2 " PQ, "64|512|512", "NV12", "", "16|128|128" },
    { "NV12 2x2", "235|128|128", "RGBP_F32LE", "normalize=true", "~1|~1|~1" },
    { "NV12 2x2", "235|128|128", "RGBP_F32LE", "", "~255|~255|~255" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = convert_frame (cases[i].in);

    set_samples (in, cases[i].samples);

    g_autoptr (TestFrame) out =
        convert_run (in, cases[i].out, cases[i].settings);

    assert_samples (out, cases[i].expected, cases[i].in);
  }
}
GST_END_TEST;

static void
assert_flat (const TestFrame *frame, const gchar *context)
{
  const RefPicture *picture = &frame->picture;

  for (guint c = 0; c < ref_format_n_components (picture->format); c++) {
    guint columns = ref_picture_columns (picture, c);

    for (guint i = 0; i < columns * ref_picture_rows (picture, c); i++) {
      gdouble sample = sample_at (frame, c, i % columns, i / columns);

      if (sample != sample_at (frame, c, 0, 0))
        fail ("%s: %c is %g at 0,0 and %g at %u,%u", context,
            picture->format->components[c], sample_at (frame, c, 0, 0), sample,
            i % columns, i / columns);
    }
  }
}

GST_START_TEST (test_flat_stays_flat)
{
  static const gchar *const methods[] = { "bilinear", "catrom", "lanczos",
    "area", "two-tap" };
  static const struct
  {
    const gchar *in, *samples, *out, *expected;
  } cases[] = {
    { "NV12 50x30", "235|128|128", "RGBA 77x13", "255|255|255|255" },
    { "NV12 700x500", "255|1|254", "NV12 3x7", "255|1|254" },
    { "RGBA 50x30", "255|255|255|3", "NV12 19x67", "235|128|128" },
    { "RGBA 50x30", "9|130|254|0", "RGBA 19x67", "9|130|254|0" },
    { "rggb12le 50x30", "4095", "NV12 33x41", "235|128|128" },
    /* These lie halfway between two codes, where the least error shows. */
    { "P010_10LE 50x30", "502|514|510", "NV12 77x13", NULL },
    { "P010_10LE 50x30", "938|66|958", "NV12 23x47", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = convert_frame (cases[i].in);

    set_samples (in, cases[i].samples);
    for (guint m = 0; m < G_N_ELEMENTS (methods); m++) {
      g_autofree gchar *settings =
          g_strconcat ("add-borders=false method=", methods[m], NULL);
      g_autoptr (TestFrame) out = convert_run (in, cases[i].out, settings);

      assert_flat (out, settings);
      if (cases[i].expected)
        assert_samples (out, cases[i].expected, settings);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_matrices_and_ranges)
{
  static const gchar yuv[] =
      "NV12 22x10 colorimetry="
      "{bt601|bt709|smpte240m|1:4:7:1|1:3:5:1|2:2:5:2|2:6:5:1}";

  convert_check_all ("%s > RGBA {22x10|11x5}", yuv);
  convert_check_all ("RGBA {22x10|33x15} > %s", yuv);
  convert_check_all (
      "%s > NV12 {22x10|33x15} colorimetry={bt709|1:4:7:1}", yuv);
  convert_check_all ("NV12 22x10 > RGBA 22x10 colorimetry=2:1:7:1");
  convert_check_all ("RGBA 22x10 colorimetry=2:1:7:1 > NV12 22x10");
  convert_check_all ("GRAY8 22x10 {|colorimetry=bt709} > GRAY8 22x12 "
                     "{|colorimetry=2:4:0:0|colorimetry=1:3:5:1} > "
                     "background-color=0xff20c040");
}
GST_END_TEST;

GST_START_TEST (test_chroma_sites)
{
  convert_check_all ("NV12 22x10 " SITES " > NV12 {22x10|11x5|33x15} " SITES
                     " > method=catrom");
  convert_check_all ("NV12 {22x10|21x9} " SITES " > RGBA {|44x20}");
  convert_check_all ("RGBA {22x10|21x9} > NV12 {|44x20} " SITES);
}
GST_END_TEST;

GST_START_TEST (test_clear_pixels_lend_no_colour)
{
  g_autoptr (TestFrame) in =
      frame_from_text ("RGBA", "200 0 | 0 255 | 40 90 | 254 0");
  g_autoptr (TestFrame) out = convert_run (in, "RGBA 1x1", "");

  assert_samples (out, "200 | 0 | 40 | 127", "half clear");
}
GST_END_TEST;

GST_START_TEST (test_hard_edged_alpha)
{
  static const gchar *const methods[] = { "bilinear", "catrom", "lanczos",
    "area", "two-tap", "nearest-neighbour" };
  /* At three times the size, some outputs lie right on a clear pixel. */
  static const gchar *const outputs[] = { "RGBA 72x36", "RGBA 10x5",
    "NV12 34x17" };
  g_autoptr (TestFrame) in = convert_frame ("RGBA 24x12");

  for (guint i = 0; i < 24 * 12; i++)
    ref_picture_set (&in->picture, 3, i % 24, i / 24,
        (RefSample){ sample_at (in, 3, i % 24, i / 24) > 200 ? 255 : 0, 0 });
  for (guint i = 0; i < 3 * G_N_ELEMENTS (methods); i++) {
    g_autofree gchar *settings = g_strconcat ("method=", methods[i / 3], NULL);
    g_autofree gchar *difference = convert_try (in, outputs[i % 3], settings);

    fail_if (difference, "%s", difference);
  }
}
GST_END_TEST;

GST_START_TEST (test_bayer)
{
  convert_check_all ("{bggr|gbrg|grbg|rggb}12le {38x14|13x9|2x2|3x3} > NV12");
  convert_check_all ("rggb12le 38x14 > NV12 {|20x20} > crop-left={0|1} "
                     "crop-top={0|3} video-direction={identity|horiz|90r}");
}
GST_END_TEST;

GST_START_TEST (test_hdr_to_sdr)
{
  convert_check_all ("P010_10LE 38x14 {" PQ "|" HLG "|colorimetry=bt2020-10} > "
                     "NV12 {38x14|20x20} colorimetry=bt709");
  convert_check_all ("P010_10LE 38x14 " PQ " {|" MASTERED (
      4000) "} "
            "{|content-light-level=(string)0:0"
            "|content-light-level=(string)600:200"
            "|content-light-level=(string)150:90} > NV12");
}
GST_END_TEST;

GST_START_TEST (test_to_hdr)
{
  convert_check_all ("NV12 38x14 > P010_10LE {38x14|20x20} {" PQ "|" HLG
                     "|colorimetry=bt2020-10} > background-color=0xff20c0ff");
}
GST_END_TEST;

GST_START_TEST (test_tensors)
{
  convert_check_all (
      "NV12 64x36 > RGBP_F32LE {64x36|21x21} > "
      "background-color=0xff727272 {|normalize=true"
      "|normalize=true " IMAGENET "|mean=\"<127.5>\" deviation=\"<-127.5>\"}");
}
GST_END_TEST;

GST_START_TEST (test_tensor_is_three_tight_planes)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 3x1");
  GstHarness *h = convert_harness (
      "mean=\"<1.0,2.0,3.0>\" deviation=\"<0.5>\"", "RGBP_F32LE");
  gfloat planes[3][3];

  set_samples (in, "16 235 16 | 128 | 128");
  assert_equals_int (test_harness_push (h, in), GST_FLOW_OK);

  g_autoptr (GstBuffer) out = gst_harness_pull (h);

  assert_equals_uint64 (gst_buffer_get_size (out), sizeof planes);
  gst_buffer_extract (out, 0, planes, sizeof planes);
  for (gint c = 0; c < 3; c++) {
    for (gint x = 0; x < 3; x++)
      fail_unless (
          fabs (planes[c][x] - ((x == 1 ? 255 : 0) - (c + 1)) / 0.5) < 0.005);
  }
  convert_finish (h);
}
GST_END_TEST;

static Suite *
convertcolour_suite (void)
{
  Suite *suite = suite_create ("convertcolour");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_known_colours);
  tcase_add_test (tcase, test_flat_stays_flat);
  tcase_add_test (tcase, test_matrices_and_ranges);
  tcase_add_test (tcase, test_chroma_sites);
  tcase_add_test (tcase, test_clear_pixels_lend_no_colour);
  tcase_add_test (tcase, test_hard_edged_alpha);
  tcase_add_test (tcase, test_bayer);
  tcase_add_test (tcase, test_hdr_to_sdr);
  tcase_add_test (tcase, test_to_hdr);
  tcase_add_test (tcase, test_tensors);
  tcase_add_test (tcase, test_tensor_is_three_tight_planes);
  return suite;
}

GST_CHECK_MAIN (convertcolour)
