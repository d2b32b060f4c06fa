/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Bad settings and bad frames. */

#include "common.h"

/* The stream must end in an error that contains `cause`, and give no frame. */
static void
check_refused (const gchar *filter, TestFrame *in, const gchar *cause)
{
  g_autofree gchar *launch = g_strconcat (filter, " ! fakesink name=out", NULL);
  GstElement *pipeline = pipeline_play (launch, in, 1);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  g_autoptr (GstSample) sample = NULL;

  test_expect_error (pipeline, cause);
  g_object_get (sink, "last-sample", &sample, NULL);
  fail_if (sample, "%s gave a frame", filter);
  test_element_free (pipeline);
}

GST_START_TEST (test_bad_settings_before_the_start)
{
  static const struct
  {
    const gchar *filter, *format, *cause;
  } cases[] = {
    { "clconvolve matrix=\"1 2; 3\"", "GRAY8", "matrix" },
    { "clconvolve matrix=\"1 two 3\"", "GRAY8", "two" },
    { "clconvolve matrix=\"1 nan 3\"", "GRAY8", "matrix" },
    { "clconvolve matrix=\"0,25 0,5 0,25\"", "GRAY8", "comma" },
    { "clconvolve matrix=1 matrix-imag=\"1 2; 3\"", "GRAY8", "matrix-imag" },
    { "clconvolve effect=custom", "GRAY8", "matrix" },
    { "clconvolve effect=sobel-complex", "GRAY_CF32LE", "complex" },
    { "clthreshtop bottom=9 value=8", "GRAY8", "bottom" },
    { "clthreshtop bottom=1 value=8", "GRAY_CF32LE", "bottom" },
    { "clthreshtop value=-1", "RGB_CF32LE", "value" },
    { "clthreshtop bottom=8 value=8 stretch=true", "GRAY8", "stretch" },
    { "clthreshtop value=10 stretch=true", "I420", "stretch" },
    { "clthreshtop value=1 index=2", "NV12", "subsampled" },
    { "clthreshtop value=1 length=2", "YUY2", "subsampled" },
    { "clthreshtop value=1 index=2 roi-x=1", "GRAY8", "index" },
    { "clthreshtop value=1 index=2 roi-meta=face", "GRAY8", "index" },
    /* The frames have 32 pixels. */
    { "clthreshtop value=1 index=33", "GRAY8", "index" },
    { "clthreshtop value=1 index=30 length=3", "GRAY_F32LE", "length" },
    { "clthreshtop value=1 length=3 src-index=30", "RGBA", "src-index" },
    { "clthreshtop value=1 src-index=1", "GRAY_CF32LE", "src-index" },
    { "clthreshtop value=1 index=9223372036854775807 "
      "length=9223372036854775807",
        "GRAY8", "index" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ cases[i].format, 8, 4, .seed = i });

    check_refused (cases[i].filter, in, cases[i].cause);
  }
}
GST_END_TEST;

GST_START_TEST (test_bad_settings_while_playing)
{
  static const struct
  {
    const gchar *filter, *format, *property, *value;
  } cases[] = {
    { "clconvolve matrix=\"1 2 4\"", "RGBA", "matrix", "1 2; 3" },
    { "clconvolve effect=sharpen", "I420", "matrix", "one" },
    { "clconvolve effect=emboss", "GRAY8", "matrix-imag", "1 x" },
    { "clconvolve effect=box", "GRAY_CF32LE", "effect", "sobel-complex" },
    { "clthreshtop value=100", "GRAY8", "bottom", "101" },
    { "clthreshtop bottom=50 value=100", "GRAY8", "value", "49" },
    { "clthreshtop value=100", "GRAY_CF32LE", "bottom", "1" },
    { "clthreshtop value=100 index=30", "GRAY8", "length", "3" },
    { "clthreshtop value=100", "NV12", "index", "1" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ cases[i].format, 8, 4, .seed = i });
    GstHarness *h = test_harness_new (cases[i].filter);
    GObject *filter = G_OBJECT (h->element);
    g_auto (GValue) before = G_VALUE_INIT;
    g_auto (GValue) after = G_VALUE_INIT;

    test_harness_check (h, cases[i].filter, in);
    g_object_get_property (filter, cases[i].property, &before);
    gst_util_set_object_arg (filter, cases[i].property, cases[i].value);
    test_expect_warning (h->element, cases[i].property);
    g_object_get_property (filter, cases[i].property, &after);

    g_autofree gchar *old_text = g_strdup_value_contents (&before);
    g_autofree gchar *new_text = g_strdup_value_contents (&after);

    assert_equals_string (new_text, old_text);
    test_harness_check (h, cases[i].filter, in);
    test_harness_free (h);
  }
}
GST_END_TEST;

GST_START_TEST (test_settings_of_one_call_are_judged_together)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY8", "0 150 255");
  GstHarness *h = test_harness_new ("clthreshtop bottom=10 value=20");

  test_harness_check (h, "clthreshtop bottom=10 value=20", in);
  g_object_set (h->element, "bottom", 100.0, "value", 200.0, NULL);
  test_expect_no_complaint (h->element);
  test_harness_check (h, "clthreshtop bottom=100 value=200", in);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_bad_stride_field)
{
  static const struct
  {
    const gchar *filter, *format;
    gint stride;
  } cases[] = { { "clmagnitude", "GRAY_CF32LE", 60 },
    { "clmagnitude", "GRAY_CF32LE", 66 }, { "clmagnitude", "RGB_CF32LE", 64 },
    { "clconvolve", "GRAY_F32LE", 33 }, { "clconvolve", "RGB_F32LE", 92 },
    { "clthreshtop value=1", "GRAY_F32LE", 28 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = test_frame_new (
        &(TestFrameSpec){ cases[i].format, 8, 4, .stride = 256 });

    gst_caps_set_simple (in->caps, "stride", G_TYPE_INT, cases[i].stride, NULL);
    check_refused (cases[i].filter, in, "stride");
  }
}
GST_END_TEST;

GST_START_TEST (test_short_buffer)
{
  static const gchar *const formats[] = { "RGBA", "NV12", "I420_10LE",
    "GRAY_F32LE", "RGB_CF32LE" };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ formats[i], 8, 4, .seed = i });
    GstHarness *h = test_harness_new ("clmagnitude");
    GstBuffer *buffer = test_frame_to_buffer (in);

    test_harness_check (h, "clmagnitude", in);
    gst_buffer_set_size (buffer, (gssize) gst_buffer_get_size (buffer) - 1);
    assert_equals_int (gst_harness_push (h, buffer), GST_FLOW_ERROR);
    test_expect_error (h->element, "bytes");
    assert_equals_int (gst_harness_buffers_in_queue (h), 0);
    test_harness_free (h);
  }
}
GST_END_TEST;

static Suite *
errors_suite (void)
{
  Suite *suite = suite_create ("errors");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_bad_settings_before_the_start);
  tcase_add_test (tcase, test_bad_settings_while_playing);
  tcase_add_test (tcase, test_settings_of_one_call_are_judged_together);
  tcase_add_test (tcase, test_bad_stride_field);
  tcase_add_test (tcase, test_short_buffer);
  return suite;
}

GST_CHECK_MAIN (errors)
