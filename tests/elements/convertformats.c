/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which formats clconvertscale has, and where the packed ones keep their
 * samples. videoconvert is the judge, so that the plugin and the reference
 * cannot share a mistake. */

#include "convertcommon.h"

static gboolean
lists (GPtrArray *names, const gchar *name)
{
  return g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL);
}

GST_START_TEST (test_it_has_the_filters_formats_and_three_more)
{
  g_autoptr (GstElement) filter = gst_element_factory_make ("clconvolve", NULL);
  g_autoptr (GstCaps) caps = gst_caps_normalize (
      gst_pad_get_pad_template_caps (filter->sinkpads->data));
  g_autoptr (GPtrArray) in = convert_list_formats ("sink");
  g_autoptr (GPtrArray) out = convert_list_formats ("src");

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (gst_structure_has_field (
            gst_caps_get_structure (caps, i), "drm-format"))
      continue;

    const RefFormat *format = ref_format (
        gst_structure_get_string (gst_caps_get_structure (caps, i), "format"));
    gboolean real = format->type != REF_COMPLEX;

    fail_unless (lists (in, format->name) == real, "%s in", format->name);
    fail_unless (
        lists (out, format->name) == (real && !ref_format_is_bayer (format)),
        "%s out", format->name);
  }
  fail_unless (lists (in, "v210") && lists (out, "v210"));
  fail_unless (lists (in, "NV12_10LE40") && !lists (out, "NV12_10LE40"));
  fail_unless (!lists (in, "RGBP_F32LE") && lists (out, "RGBP_F32LE"));
}
GST_END_TEST;

/* videoconvert must find the samples that the reference finds in `in`. */
static void
check_unpacked (TestFrame *in)
{
  const RefFormat *format = in->picture.format;
  g_autoptr (TestFrame) out =
      run_filter ("videoconvert chroma-mode=none matrix-mode=none dither=none",
          in, "AYUV64");

  for (guint c = 0; c < 3; c++) {
    guint across = c ? format->chroma_x : 1, down = c ? format->chroma_y : 1;

    for (guint i = 0; i < in->spec.width * in->spec.height; i++) {
      guint x = i % in->spec.width, y = i / in->spec.width;
      guint row = in->spec.interlaced ? y / 2 / down * 2 + y % 2 : y / down;
      guint expected = (guint) sample_at (in, c, x / across, row);
      guint actual = (guint) sample_at (out, c, x, y) >> 6;

      if (actual != expected)
        fail ("%s, %u wide: %c at %u,%u is %u; the input had %u", format->name,
            in->spec.width, format->components[c], x, y, actual, expected);
    }
  }
}

GST_START_TEST (test_packed_layouts_agree_with_videoconvert)
{
  for (guint i = 0; i < 4 * 13; i++) {
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ i % 2 ? "v210" : "NV12_10LE40",
            42 + i / 4, 8, .seed = i, .interlaced = i / 2 % 2 });

    check_unpacked (in);
  }
}
GST_END_TEST;

GST_START_TEST (test_packed_formats_at_every_row_end)
{
  for (guint width = 1; width < 55; width += width == 13 ? 33 : 1) {
    convert_check_all ("{v210|NV12_10LE40} %ux5 > NV12", width);
    convert_check_all ("NV12 %ux5 > v210", width);
  }
  convert_check_all (
      "{v210|NV12_10LE40} 50x8 > NV12 > crop-left={1|2|3|4|5|7}");
  convert_check_all ("NV12 8x8 > v210 {20|22|24|26|28|30}x8");
}
GST_END_TEST;

GST_START_TEST (test_v210_has_clear_spare_bits)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 48x2");
  g_autoptr (TestFrame) out = convert_run (in, "v210", "");

  for (gsize i = 3; i < out->size; i += 4)
    assert_equals_int (out->bytes[i] >> 6, 0);
}
GST_END_TEST;

static Suite *
convertformats_suite (void)
{
  Suite *suite = suite_create ("convertformats");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_it_has_the_filters_formats_and_three_more);
  tcase_add_test (tcase, test_packed_layouts_agree_with_videoconvert);
  tcase_add_test (tcase, test_packed_formats_at_every_row_end);
  tcase_add_test (tcase, test_v210_has_clear_spare_bits);
  return suite;
}

GST_CHECK_MAIN (convertformats)
