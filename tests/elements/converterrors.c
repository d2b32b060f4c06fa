/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvertscale with bad settings and bad frames. */

#include "convertcommon.h"

#define TENSOR "video/x-float,format=RGBP_F32LE"

GST_START_TEST (test_bad_settings_before_the_start)
{
  static const struct
  {
    const gchar *in, *settings, *out, *cause;
  } cases[] = {
    { "NV12 8x4", "crop-left=8", "ANY", "crop-left" },
    { "NV12 8x4", "crop-left=3 crop-right=5", "ANY", "crop-right" },
    { "NV12 8x4", "crop-top=9", "video/x-raw,width=8,height=4", "crop-top" },
    { "NV12 8x4", "crop-bottom=4 video-direction=90r", "ANY", "crop-bottom" },
    { "NV12 8x4", "crop-left=2147483647 crop-right=2147483647", "ANY",
        "crop-left" },
    { "NV12 8x4", "deviation=\"<0.0>\"", TENSOR, "deviation" },
    { "NV12 8x4", "deviation=\"<1.0,0.0,1.0>\"", TENSOR, "deviation" },
    { "NV12 8x4", "deviation=\"<1.0,2.0>\"", TENSOR, "deviation" },
    { "NV12 8x4", "mean=\"<1.0,2.0,3.0,4.0>\"", TENSOR, "mean" },
    { "NV12 8x4", "mean=\"<1.0,2.0,3.0>\"", "video/x-float,format=GRAY_F32LE",
        "mean" },
    { "NV12 8x4 " FIELDS, "video-direction=90l", "ANY", "deinterlace" },
    { "NV12 8x8 " FIELDS, "video-direction=ul-lr", "ANY", "deinterlace" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = convert_frame (cases[i].in);
    g_autofree gchar *launch = g_strdup_printf (
        "clconvertscale %s ! capsfilter caps=%s ! fakesink name=out",
        cases[i].settings, cases[i].out);
    GstElement *pipeline = pipeline_play (launch, in, 1);
    g_autoptr (GstElement) sink =
        gst_bin_get_by_name (GST_BIN (pipeline), "out");
    g_autoptr (GstSample) sample = NULL;

    test_expect_error (pipeline, cases[i].cause);
    g_object_get (sink, "last-sample", &sample, NULL);
    fail_if (sample, "%s gave a frame", launch);
    test_element_free (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_bad_settings_while_playing)
{
  static const struct
  {
    const gchar *in, *out, *settings, *property, *value, *cause;
  } cases[] = {
    { "NV12 8x4", "RGBA", "crop-left=2", "crop-left", "8", "crop-left" },
    { "NV12 8x4", "RGBA 9x9", "crop-top=2", "crop-bottom", "2", "crop-bottom" },
    { "NV12 8x4", "RGBP_F32LE", "deviation=\"<2.0>\"", "deviation",
        "<1.0,1.0,0.0>", "deviation" },
    { "NV12 8x4", "RGBP_F32LE", "", "mean", "<1.0,2.0>", "mean" },
    { "NV12 8x8 " FIELDS, "RGBA", "video-direction=horiz", "video-direction",
        "90r", "deinterlace" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = convert_frame (cases[i].in);
    GstHarness *h = convert_harness (cases[i].settings, cases[i].out);
    GObject *element = G_OBJECT (h->element);
    g_auto (GValue) before = G_VALUE_INIT;
    g_auto (GValue) after = G_VALUE_INIT;

    convert_check (h, cases[i].settings, in);
    g_object_get_property (element, cases[i].property, &before);
    gst_util_set_object_arg (element, cases[i].property, cases[i].value);
    test_expect_warning (h->element, cases[i].cause);
    g_object_get_property (element, cases[i].property, &after);
    assert_equals_int (gst_value_compare (&before, &after), GST_VALUE_EQUAL);
    convert_check (h, cases[i].settings, in);
    convert_finish (h);
  }
}
GST_END_TEST;

GST_START_TEST (test_settings_of_one_call_are_judged_together)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 8x4");
  GstHarness *h = convert_harness ("crop-right=6", "RGBA");

  convert_check (h, "crop-right=6", in);
  g_object_set (h->element, "crop-left", 5, "crop-right", 0, NULL);
  convert_check (h, "crop-left=5", in);
  convert_finish (h);
}
GST_END_TEST;

GST_START_TEST (test_mean_has_no_effect_on_integers)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 8x4");
  GstHarness *h = convert_harness ("mean=\"<9.0>\"", "RGBA");

  convert_check (h, "", in);
  test_expect_warning (h->element, "mean");
  convert_check (h, "", in);
  convert_finish (h);
}
GST_END_TEST;

GST_START_TEST (test_new_caps_that_the_crop_empties)
{
  g_autoptr (TestFrame) large = convert_frame ("NV12 16x4");
  g_autoptr (TestFrame) small = convert_frame ("NV12 8x4");
  GstHarness *h = convert_harness ("crop-left=8", "RGBA");

  convert_check (h, "crop-left=8", large);
  fail_if (test_harness_push (h, small) == GST_FLOW_OK);
  test_expect_error (h->element, "crop-left");
  test_harness_free (h);
}
GST_END_TEST;

static void
expect_refusal (const gchar *settings, const TestFrame *in, GstBuffer *buffer,
    const gchar *cause)
{
  GstHarness *h = convert_harness (settings, "NV12 12x12");

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  assert_equals_int (gst_harness_push (h, buffer), GST_FLOW_ERROR);
  test_expect_error (h->element, cause);
  assert_equals_int (gst_harness_buffers_in_queue (h), 0);
  test_harness_free (h);
}

GST_START_TEST (test_bad_crop_metas)
{
  static const struct
  {
    guint x, width;
    const gchar *settings, *cause;
  } cases[] = { { 2, 4, "crop-left=4", "crop-left" },
    { 14, 4, "", "reaches outside" }, { G_MAXUINT, 4, "", "reaches outside" } };
  g_autoptr (TestFrame) in = convert_frame ("NV12 16x4");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstBuffer *buffer = test_frame_to_buffer (in);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

    *crop = (GstVideoCropMeta){ crop->meta, cases[i].x, 0, cases[i].width, 4 };
    expect_refusal (cases[i].settings, in, buffer, cases[i].cause);
  }
}
GST_END_TEST;

GST_START_TEST (test_flagged_fields_cannot_be_turned)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 8x8 interlace-mode=mixed");
  GstBuffer *buffer = test_frame_to_buffer (in);

  GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  expect_refusal ("video-direction=90r", in, buffer, "deinterlace");
  convert_check_all (
      "NV12 8x8 interlace-mode=mixed > NV12 12x12 > video-direction=90r");
}
GST_END_TEST;

GST_START_TEST (test_short_buffer)
{
  static const gchar *const videos[] = { "NV12 8x4", "v210 48x4",
    "NV12_10LE40 8x4", "rggb12le 8x4" };

  for (guint i = 0; i < G_N_ELEMENTS (videos); i++) {
    g_autoptr (TestFrame) in = convert_frame (videos[i]);
    GstBuffer *buffer = test_frame_to_buffer (in);

    gst_buffer_set_size (buffer, (gssize) gst_buffer_get_size (buffer) - 1);
    expect_refusal ("", in, buffer, "bytes");
  }
}
GST_END_TEST;

static Suite *
converterrors_suite (void)
{
  Suite *suite = suite_create ("converterrors");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_bad_settings_before_the_start);
  tcase_add_test (tcase, test_bad_settings_while_playing);
  tcase_add_test (tcase, test_settings_of_one_call_are_judged_together);
  tcase_add_test (tcase, test_mean_has_no_effect_on_integers);
  tcase_add_test (tcase, test_new_caps_that_the_crop_empties);
  tcase_add_test (tcase, test_bad_crop_metas);
  tcase_add_test (tcase, test_flagged_fields_cannot_be_turned);
  tcase_add_test (tcase, test_short_buffer);
  return suite;
}

GST_CHECK_MAIN (converterrors)
