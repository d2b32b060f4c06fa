/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where each format keeps its samples. videoconvert is the judge, so that the
 * plugin and the reference cannot share a mistake. */

#include "common.h"

/* The frame as four 16-bit words a pixel: alpha, then RGB or YUV. */
static GstBuffer *
unpack (const gchar *filter, TestFrame *in)
{
  gboolean rgb = in->picture.format->components[0] == 'R';
  g_autofree gchar *launch = g_strconcat (filter,
      " ! videoconvert chroma-mode=none matrix-mode=none dither=none", NULL);
  GstHarness *h = test_harness_new (launch);

  gst_harness_set_sink_caps_str (
      h, rgb ? "video/x-raw,format=ARGB64" : "video/x-raw,format=AYUV64");
  assert_equals_int (test_harness_push (h, in), GST_FLOW_OK);

  GstBuffer *unpacked = gst_harness_pull (h);

  test_harness_free (h);
  return unpacked;
}

static guint
chroma_row (const RefPicture *picture, guint y)
{
  guint share = picture->format->chroma_y;

  return picture->interlaced ? y / 2 / share * 2 + y % 2 : y / share;
}

/* videoconvert must find the frame's samples, but 0 in the `cleared` ones. */
static void
check_unpacked (const gchar *filter, TestFrame *in, const gchar *cleared)
{
  const RefFormat *format = in->picture.format;
  g_autoptr (GstBuffer) unpacked = unpack (filter, in);
  guint width = in->spec.width;

  for (guint c = 0; format->components[c] && format->components[c] != 'x';
       c++) {
    gboolean chroma = ref_format_is_chroma (format, c);

    for (guint i = 0; i < width * in->spec.height; i++) {
      guint x = i % width, y = i / width;
      guint expected = (guint) (chroma ? sample_at (in, c, x / format->chroma_x,
                                             chroma_row (&in->picture, y))
                                       : sample_at (in, c, x, y));
      guint16 word = 0;

      gst_buffer_extract (
          unpacked, (4 * i + (c + 1) % 4) * sizeof word, &word, sizeof word);
      word >>= 16 - format->depth;
      if (word != (strchr (cleared, format->components[c]) ? 0 : expected))
        fail ("%s through %s: %c at %u,%u is %u; the input had %u",
            format->name, filter, format->components[c], x, y, word, expected);
    }
  }
}

/* The names of the formats of video/x-raw that the filters take. */
static GPtrArray *
list_video_formats (void)
{
  g_autoptr (GstElement) filter = gst_element_factory_make ("clconvolve", NULL);
  g_autoptr (GstCaps) caps =
      gst_pad_get_pad_template_caps (filter->sinkpads->data);
  const GValue *list =
      gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < gst_value_list_get_size (list); i++)
    g_ptr_array_add (
        names, g_value_dup_string (gst_value_list_get_value (list, i)));
  return names;
}

GST_START_TEST (test_only_tiles_palettes_and_shared_words_are_left_out)
{
  g_autoptr (GPtrArray) taken = list_video_formats ();
  guint count;
  const GstVideoFormat *all = gst_video_formats_raw (&count);

  for (guint i = 0; i < count; i++) {
    const GstVideoFormatInfo *info = gst_video_format_get_info (all[i]);
    gboolean left_out = GST_VIDEO_FORMAT_INFO_IS_TILED (info) ||
        g_regex_match_simple ("^(RGB8P|IYU1|UYVP|[rv]210|Y410|(RGB|BGR)1[56])$"
                              "|10[Ax]2_LE|10_?LE(32|40)",
            info->name, 0, 0);

    fail_unless (left_out !=
            g_ptr_array_find_with_equal_func (
                taken, info->name, g_str_equal, NULL),
        "%s is %s", info->name, left_out ? "taken" : "left out");
  }
}
GST_END_TEST;

GST_START_TEST (test_layouts_agree_with_videoconvert)
{
  static const struct
  {
    const gchar *nick, *letters;
  } flags[] = { { "luma", "LY" }, { "chroma", "UV" }, { "red", "R" },
    { "green", "G" }, { "blue", "B" }, { "alpha", "A" } };
  g_autoptr (GPtrArray) formats = list_video_formats ();

  for (guint f = 0; f < formats->len; f++) {
    /* videoconvert swaps U and V in the last pixel of an odd VYUY row. */
    guint width = g_str_equal (formats->pdata[f], "VYUY") ? 14 : 13;
    TestFrameSpec spec = { formats->pdata[f], width, 7, .seed = f };
    g_autoptr (TestFrame) in = test_frame_new (&spec);

    spec.interlaced = TRUE;
    spec.height = 8;

    g_autoptr (TestFrame) interlaced = test_frame_new (&spec);

    check_unpacked ("identity", in, "");
    check_unpacked ("identity", interlaced, "");
    for (guint i = 0; i < G_N_ELEMENTS (flags); i++) {
      g_autofree gchar *filter =
          g_strconcat ("clthreshtop value=0 components=", flags[i].nick, NULL);

      if (strpbrk (in->picture.format->components, flags[i].letters))
        check_unpacked (filter, in, flags[i].letters);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_every_format_is_filtered)
{
  static const gchar *const filters[] = { "clconvolve border=constant",
    "clmagnitude roi-x=3 roi-y=1 roi-width=30",
    "clthreshtop bottom=20 value=200 stretch=true" };
  g_autoptr (GPtrArray) formats = list_video_formats ();

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    GstHarness *same = test_harness_new (filters[i]);
    GstHarness *to_float = test_harness_new (filters[i]);

    gst_harness_set_sink_caps_str (to_float, "video/x-float");
    for (guint f = 0; f < formats->len; f++) {
      g_autoptr (TestFrame) in = test_frame_new (&(TestFrameSpec){
          formats->pdata[f], 47 + i, 10, .seed = f, .interlaced = i == 0 });

      test_harness_check (same, filters[i], in);
      test_harness_check (to_float, filters[i], in);
    }
    test_harness_free (same);
    test_harness_free (to_float);
  }
}
GST_END_TEST;

GST_START_TEST (test_videoconvert_leaves_deep_formats_alone)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "I422_12LE", 16, 4, .seed = 1 });
  g_autoptr (TestFrame) out = pipeline_run ("videoconvert ! clconvolve", in);

  assert_equals_string (out->spec.format, "I422_12LE");
  assert_matches_reference ("clconvolve", in, out);
}
GST_END_TEST;

GST_START_TEST (test_grey_has_the_range_of_its_caps)
{
  static const struct
  {
    const gchar *format, *colorimetry, *filter, *in, *expected;
  } cases[] = {
    { "GRAY8", NULL, "clmagnitude", "90 90", "0 0" },
    { "GRAY8", "1:4:0:0", "clmagnitude", "90 90", "0 0" },
    { "GRAY8", "0:4:0:0", "clmagnitude", "90 90", "0 0" },
    { "GRAY8", "bt709", "clmagnitude", "90 90", "16 16" },
    { "GRAY16_LE", "2:4:0:0", "clconvolve effect=detect-edges", "9000 9000",
        "4096 4096" },
    { "GRAY8", "2:4:0:0", "clthreshtop value=89 stretch=true", "16 17 99",
        "16 19 235" },
    { "GRAY16_LE", "2:4:0:0",
        "clthreshtop stretch=true ! video/x-raw,format=GRAY8", "4096 60160",
        "0 255" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = frame_from_text (cases[i].format, cases[i].in);

    if (cases[i].colorimetry)
      gst_caps_set_simple (
          in->caps, "colorimetry", G_TYPE_STRING, cases[i].colorimetry, NULL);

    g_autoptr (TestFrame) out = pipeline_run (cases[i].filter, in);

    assert_samples (out, cases[i].expected, cases[i].filter);
  }
}
GST_END_TEST;

/* With 486 rows, the bottom field's last row has chroma row 243 of 0..243. */
GST_START_TEST (test_interlaced_ntsc_keeps_last_chroma_row)
{
  static const gchar *const filters[] = { "clconvolve",
    "clconvolve effect=sharpen", "clthreshtop value=250" };
  static const gchar *const formats[] = { "I420", "NV12" };

  for (guint i = 0; i < G_N_ELEMENTS (filters) * G_N_ELEMENTS (formats); i++) {
    g_autofree gchar *launch = g_strconcat (
        filters[i / 2], " ! videoconvert ! video/x-raw,format=Y444", NULL);
    g_autoptr (TestFrame) in = test_frame_new (
        &(TestFrameSpec){ formats[i % 2], 64, 486, .interlaced = TRUE });

    set_samples (in, "235 | 128 | 128");

    g_autoptr (TestFrame) out = pipeline_run (launch, in);

    assert_samples (out, "235 | 128 | 128", launch);
  }
}
GST_END_TEST;

GST_START_TEST (test_mixed_interlacing_follows_the_buffer_flag)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY8", "0; 90; 0; 90");
  GstHarness *h = test_harness_new ("clconvolve matrix=\"1; 1; 1\"");

  gst_caps_set_simple (
      in->caps, "interlace-mode", G_TYPE_STRING, "mixed", NULL);

  g_autoptr (TestFrame) progressive = test_harness_process (h, in);
  GstBuffer *flagged = test_frame_to_buffer (in);

  GST_BUFFER_FLAG_SET (flagged, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  assert_equals_int (gst_harness_push (h, flagged), GST_FLOW_OK);

  g_autoptr (TestFrame) fields = test_harness_pull (h);

  assert_samples (progressive, "30; 30; 60; 60", "without the flag");
  assert_samples (fields, "0; 90; 0; 90", "with the flag");
  test_harness_free (h);
}
GST_END_TEST;

static void
check_output_bytes (
    const gchar *filter, TestFrame *in, const void *expected, gsize size)
{
  GstHarness *h = test_harness_new (filter);

  assert_equals_int (test_harness_push (h, in), GST_FLOW_OK);

  g_autoptr (GstBuffer) out = gst_harness_pull (h);

  gst_check_buffer_data (out, expected, size);
  test_harness_free (h);
}

GST_START_TEST (test_output_has_default_layout_and_clear_padding)
{
  static const guint8 grey_rows[] = { 1, 2, 3, 0, 4, 5, 5, 0 };
  static const gfloat float_rows[] = { 1, 2, 3, 4, 5, 5 };
  static const guint8 p010_planes[] = { 0x40, 1, 0x40, 1, 0x40, 1, 0x40, 1,
    0xc0, 0xff, 0xc0, 0xff };
  g_autoptr (TestFrame) grey =
      test_frame_new (&(TestFrameSpec){ "GRAY8", 3, 2, .stride = 9 });
  g_autoptr (TestFrame) floats =
      test_frame_new (&(TestFrameSpec){ "GRAY_F32LE", 3, 2, .stride = 20 });
  g_autoptr (TestFrame) p010 =
      test_frame_new (&(TestFrameSpec){ "P010_10LE", 2, 2, .stride = 4 });

  set_samples (grey, "1 2 3; 4 5 6");
  set_samples (floats, "1 2 3; 4 5 6");
  /* The six unused bits of each sample too. */
  memset (p010->picture.planes[0], 0xff, 8);
  memset (p010->picture.planes[1], 0xff, 4);

  check_output_bytes ("clthreshtop value=5", grey, grey_rows, sizeof grey_rows);
  check_output_bytes (
      "clthreshtop value=5", floats, float_rows, sizeof float_rows);
  check_output_bytes (
      "clthreshtop value=5", p010, p010_planes, sizeof p010_planes);
}
GST_END_TEST;

static Suite *
formats_suite (void)
{
  Suite *suite = suite_create ("formats");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (
      tcase, test_only_tiles_palettes_and_shared_words_are_left_out);
  tcase_add_test (tcase, test_layouts_agree_with_videoconvert);
  tcase_add_test (tcase, test_every_format_is_filtered);
  tcase_add_test (tcase, test_videoconvert_leaves_deep_formats_alone);
  tcase_add_test (tcase, test_grey_has_the_range_of_its_caps);
  tcase_add_test (tcase, test_interlaced_ntsc_keeps_last_chroma_row);
  tcase_add_test (tcase, test_mixed_interlacing_follows_the_buffer_flag);
  tcase_add_test (tcase, test_output_has_default_layout_and_clear_padding);
  return suite;
}

GST_CHECK_MAIN (formats)
