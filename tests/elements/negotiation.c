/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which format comes out, and when the very buffer does. */

#include "common.h"

#define SHARPEN "clconvolve effect=sharpen"

static TestFrame *
small_frame (const gchar *format)
{
  return test_frame_new (&(TestFrameSpec){ format, 22, 6, .seed = 1 });
}

GST_START_TEST (test_choice_of_format)
{
  static const struct
  {
    const gchar *filter, *before, *after, *format, *expected;
  } cases[] = {
    { SHARPEN, "", "video/x-float; video/x-raw", "NV12", "NV12" },
    { SHARPEN, "", "video/x-raw; video/x-float", "RGB_F32LE", "RGB_F32LE" },
    { SHARPEN, "", "video/x-raw,format={GRAY8,I420,UYVY}", "UYVY", "UYVY" },
    { SHARPEN, "", "video/x-float", "P010_10LE", "GRAY_F32LE" },
    { SHARPEN, "", "video/x-float", "GBR", "RGB_F32LE" },
    { SHARPEN, "", "video/x-raw", "GRAY_F32LE", "GRAY8" },
    { SHARPEN, "", "video/x-raw,format={GRAY16_LE,GRAY8}", "GRAY_F32LE",
        "GRAY8" },
    { SHARPEN, "", "video/x-raw,format={I420,GRAY16_LE}", "GRAY_F32LE",
        "GRAY16_LE" },
    { SHARPEN, "", "video/x-raw,format={GRAY8,BGR}", "RGB_F32LE", "BGR" },
    { SHARPEN, "queue !", "queue", "YUY2", "YUY2" },
    { SHARPEN, "tee ! queue !", "queue ! video/x-float", "I420", "GRAY_F32LE" },
    { SHARPEN, "videoconvert !", "videoconvert", "BGR", "BGR" },
    { SHARPEN, "videoconvert !", "video/x-float", "ARGB", "RGB_F32LE" },
    { SHARPEN, "video/x-float !", "queue ! videoconvert", "GRAY_F32LE",
        "GRAY8" },
    { "clmagnitude", "queue !", "tee ! queue", "RGB_CF32LE", "RGB_F32LE" },
    { "clmagnitude", "", "videoconvert", "GRAY_CF32LE", "GRAY8" },
    { "clmagnitude", "", "video/x-raw,format=BGRx", "RGB_CF32LE", "BGRx" },
    { "clthreshtop", "", "video/x-float", "GRAY16_BE", "GRAY_F32LE" },
    { "clthreshtop value=9", "queue !", "queue", "RGB_CF32LE", "RGB_CF32LE" },
    { "clconvolve effect=sobel-complex", "videoconvert !", "video/x-complex",
        "BGRA", "RGB_CF32LE" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *launch = g_strdup_printf (
        "%s %s ! %s", cases[i].before, cases[i].filter, cases[i].after);
    g_autoptr (TestFrame) in = small_frame (cases[i].format);
    g_autoptr (TestFrame) out = pipeline_run (launch, in);

    fail_unless (g_str_equal (out->spec.format, cases[i].expected),
        "%s through %s gave %s", cases[i].format, launch, out->spec.format);
    assert_matches_reference (cases[i].filter, in, out);
  }
}
GST_END_TEST;

GST_START_TEST (test_videoconvert_converts_on_either_side)
{
  static const gchar *const middles[] = {
    "video/x-raw,format=v210 ! videoconvert ! clthreshtop value=1023 ! "
    "clconvolve",
    "clconvolve ! videoconvert ! video/x-raw,format=v308",
    "video/x-raw,format=RGB ! clconvolve ! video/x-float ! clconvolve",
  };

  for (guint i = 0; i < G_N_ELEMENTS (middles); i++) {
    g_autofree gchar *launch = g_strdup_printf (
        "videotestsrc pattern=black num-buffers=1 ! %s ! videoconvert "
        "dither=none ! video/x-raw,format=Y444,width=48,height=8",
        middles[i]);
    g_autoptr (TestFrame) out = pipeline_run (launch, NULL);

    assert_samples (out, "16 | 128 | 128", launch);
  }
}
GST_END_TEST;

GST_START_TEST (test_tee_on_either_side)
{
  g_autoptr (TestFrame) in = small_frame ("NV12");
  GstElement *pipeline = pipeline_play (
      "tee name=before ! queue ! " SHARPEN " ! tee name=after "
      "before. ! queue ! clmagnitude ! video/x-float ! appsink name=edges "
      "after. ! queue ! appsink name=sharp "
      "after. ! queue ! clconvolve effect=box ! appsink name=boxed",
      in, 1);
  g_autoptr (TestFrame) edges = pipeline_pull (pipeline, "edges");
  g_autoptr (TestFrame) sharp = pipeline_pull (pipeline, "sharp");
  g_autoptr (TestFrame) boxed = pipeline_pull (pipeline, "boxed");

  assert_equals_string (edges->spec.format, "GRAY_F32LE");
  assert_matches_reference ("clmagnitude", in, edges);
  assert_matches_reference (SHARPEN, in, sharp);
  assert_matches_reference ("clconvolve effect=box", sharp, boxed);
  test_element_free (pipeline);
}
GST_END_TEST;

static void
check_next_frame (
    GstHarness *h, TestFrame *in, const gchar *format, const gchar *expected)
{
  g_autoptr (TestFrame) out = test_harness_process (h, in);

  assert_equals_string (out->spec.format, format);
  assert_samples (out, expected, format);
  test_expect_no_complaint (h->element);
}

GST_START_TEST (test_switch_to_and_from_complex_output)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY8", "0 0 3 3");
  GstHarness *alone = test_harness_new (SHARPEN);
  GstHarness *chain = test_harness_new (SHARPEN " name=first ! clmagnitude");
  g_autoptr (GstElement) first =
      gst_bin_get_by_name (GST_BIN (chain->element), "first");

  for (guint round = 0; round < 2; round++) {
    check_next_frame (alone, in, "GRAY8", "0 0 12 3");
    gst_util_set_object_arg (
        G_OBJECT (alone->element), "effect", "sobel-complex");
    check_next_frame (alone, in, "GRAY_CF32LE", "0 12 12 0");
    g_object_set (alone->element, "matrix", "1", "matrix-imag", "2", NULL);
    check_next_frame (alone, in, "GRAY_CF32LE", "0 0 3:6 3:6");
    g_object_set (alone->element, "matrix-imag", NULL, NULL);
    check_next_frame (alone, in, "GRAY8", "0 0 3 3");
    gst_util_set_object_arg (G_OBJECT (alone->element), "effect", "sharpen");
    g_object_set (alone->element, "matrix", NULL, NULL);

    check_next_frame (chain, in, "GRAY8", "0 48 12 36");
    gst_util_set_object_arg (G_OBJECT (first), "effect", "sobel-complex");
    check_next_frame (chain, in, "GRAY_F32LE", "0 ~12 ~12 0");
    gst_util_set_object_arg (G_OBJECT (first), "effect", "sharpen");
  }
  test_harness_free (alone);
  test_harness_free (chain);
}
GST_END_TEST;

static gboolean
passes_through (GstHarness *h, TestFrame *in)
{
  g_autoptr (GstBuffer) buffer = test_frame_to_buffer (in);

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));

  g_autoptr (GstBuffer) out =
      gst_harness_push_and_pull (h, gst_buffer_ref (buffer));

  return out == buffer;
}

GST_START_TEST (test_passthrough)
{
  static const RefRegion plate = { "plate", 1, 1, 4, 4 };
  static const struct
  {
    const gchar *filter, *format, *property, *busy, *idle;
  } cases[] = {
    { "clthreshtop", "NV12", "value", "100", "inf" },
    { "clthreshtop", "GRAY_F32LE", "stretch", "true", "false" },
    { "clthreshtop", "RGB_CF32LE", "value", "1", "inf" },
    { "clconvolve strength=0", "RGBA", "strength", "1", "0" },
    { "clconvolve roi-meta=face", "I420", "roi-meta", "plate", "face" },
    { "clmagnitude roi-meta=face", "GRAY8", "roi-meta", "*", "face" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = test_frame_new (&(TestFrameSpec){
        cases[i].format, 22, 6, .regions = &plate, .n_regions = 1 });
    GstHarness *h = test_harness_new (cases[i].filter);
    GObject *filter = G_OBJECT (h->element);

    fail_unless (passes_through (h, in), "%s copied", cases[i].filter);
    assert_equals_uint64 (test_stat (h->element, "frames"), 1);
    assert_equals_uint64 (test_stat (h->element, "uploads"), 0);
    gst_util_set_object_arg (filter, cases[i].property, cases[i].busy);
    fail_if (passes_through (h, in), "%s stayed idle", cases[i].filter);
    gst_util_set_object_arg (filter, cases[i].property, cases[i].idle);
    fail_unless (passes_through (h, in), "%s stayed busy", cases[i].filter);
    test_harness_free (h);
  }
}
GST_END_TEST;

GST_START_TEST (test_padded_rows_pass_only_where_they_are_understood)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "I420", 22, 6, .stride = 64 });
  GstHarness *plain = test_harness_new ("clthreshtop");
  GstHarness *aware = test_harness_new ("clthreshtop");

  gst_harness_add_propose_allocation_meta (
      aware, GST_VIDEO_META_API_TYPE, NULL);
  fail_unless (passes_through (aware, in));
  fail_if (passes_through (plain, in));
  test_harness_check (plain, "clthreshtop", in);
  test_harness_free (plain);
  test_harness_free (aware);
}
GST_END_TEST;

static Suite *
negotiation_suite (void)
{
  Suite *suite = suite_create ("negotiation");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_choice_of_format);
  tcase_add_test (tcase, test_videoconvert_converts_on_either_side);
  tcase_add_test (tcase, test_tee_on_either_side);
  tcase_add_test (tcase, test_switch_to_and_from_complex_output);
  tcase_add_test (tcase, test_passthrough);
  tcase_add_test (tcase, test_padded_rows_pass_only_where_they_are_understood);
  return suite;
}

GST_CHECK_MAIN (negotiation)
