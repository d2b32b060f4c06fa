/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every format into clconvertscale and out of it, and the pairs whose
 * conversion has rules of its own. Most of the time goes to builds. */

#include "convertcommon.h"

#define SCALED "method=catrom crop-left=1 background-color=0x80c04020"

GST_START_TEST (test_every_input)
{
  g_autoptr (GPtrArray) formats = convert_list_formats ("sink");

  for (guint i = 0; i < formats->len; i++)
    convert_check_all (
        "%s 47x13 > RGBA64_LE 47x13", (gchar *) formats->pdata[i]);
}
GST_END_TEST;

GST_START_TEST (test_every_output)
{
  g_autoptr (GPtrArray) formats = convert_list_formats ("src");

  for (guint i = 0; i < formats->len; i++)
    convert_check_all (
        "RGBA64_LE 47x13 > %s 47x13", (gchar *) formats->pdata[i]);
}
GST_END_TEST;

GST_START_TEST (test_every_input_scaled)
{
  g_autoptr (GPtrArray) formats = convert_list_formats ("sink");

  for (guint i = 0; i < formats->len; i++)
    convert_check_all ("%s 47x24 {|" FIELDS "} > I420_12LE 35x31 > " SCALED,
        (gchar *) formats->pdata[i]);
}
GST_END_TEST;

GST_START_TEST (test_every_output_scaled)
{
  g_autoptr (GPtrArray) formats = convert_list_formats ("src");

  for (guint i = 0; i < formats->len; i++)
    convert_check_all ("I420_12LE 47x24 {|" FIELDS "} > %s 35x32 > " SCALED,
        (gchar *) formats->pdata[i]);
}
GST_END_TEST;

GST_START_TEST (test_grey_beside_colour)
{
  convert_check_all ("{NV12|RGB} 21x9 > GRAY16_LE 21x11 "
                     "{|colorimetry=bt709|colorimetry=1:3:0:0} > "
                     "background-color=0xff20c040");
  convert_check_all ("GRAY16_LE 21x9 {|colorimetry=bt709} > {NV12|RGB}");
}
GST_END_TEST;

GST_START_TEST (test_floats_count_in_the_other_sides_codes)
{
  static const gchar settings[] =
      "normalize={false|true} background-color=0xff20c040";
  static const gchar floats[] = "{GRAY_F32LE|RGB_F32LE}";
  static const gchar integers[] = "{P010_10LE|RGB}";

  convert_check_all ("%s 21x9 > %s 21x13 > %s", floats, integers, settings);
  convert_check_all ("%s 21x9 > %s 21x13 > %s", integers, floats, settings);
  convert_check_all ("%s 21x9 > %s 21x13 > %s", floats, floats, settings);
  convert_check_all ("GRAY_F32LE 21x9 > GRAY_F32LE 21x9 > "
                     "{mean=\"<3.0>\"|deviation=\"<4.0>\"}");
  convert_check_all (
      "GRAY16_LE 21x9 {|colorimetry=bt709} > GRAY_F32LE > %s", settings);
}
GST_END_TEST;

GST_START_TEST (test_turns_between_unlike_subsamplings)
{
  convert_check_all ("{YUY2|YUV9} 22x14 > {YUY2|NV12} {|30x30} > "
                     "crop-left={0|1} video-direction={identity|90r|ur-ll}");
}
GST_END_TEST;

GST_START_TEST (test_alpha_beside_subsampled_chroma)
{
  convert_check_all ("A420 22x16 {|" FIELDS "} > {A420|RGB} {|30x30|9x8} > "
                     "crop-left={0|3} method={bilinear|lanczos}");
}
GST_END_TEST;

GST_START_TEST (test_between_all_kinds_of_light)
{
  /* SDR, PQ and HLG in BT.709 and BT.2020, then both P3s and Adobe RGB. */
  static const gchar lights[] = "colorimetry=1:1:{7:1|14:1|15:1|13:7|14:7|15:7"
                                "|7:10|7:11|12:8|16:4}";
  static const gchar hdr[] = "P010_10LE 31x17 colorimetry=bt2100-{pq|hlg}";

  convert_check_all ("RGBA64_LE 31x17 %s > RGBA64_LE %s", lights, lights);
  convert_check_all ("%s > RGBP_F32LE 20x20 > normalize=true", hdr);
  convert_check_all ("%s > GRAY8 20x20", hdr);
}
GST_END_TEST;

static Suite *
convertevery_suite (void)
{
  Suite *suite = suite_create ("convertevery");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_every_input);
  tcase_add_test (tcase, test_every_output);
  tcase_add_test (tcase, test_every_input_scaled);
  tcase_add_test (tcase, test_every_output_scaled);
  tcase_add_test (tcase, test_grey_beside_colour);
  tcase_add_test (tcase, test_floats_count_in_the_other_sides_codes);
  tcase_add_test (tcase, test_turns_between_unlike_subsamplings);
  tcase_add_test (tcase, test_alpha_beside_subsampled_chroma);
  tcase_add_test (tcase, test_between_all_kinds_of_light);
  return suite;
}

GST_CHECK_MAIN (convertevery)
