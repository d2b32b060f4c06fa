/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Settings that do nothing or are misread, and presets. */

#include "common.h"

static void
push_frames (GstHarness *h, const gchar *format)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ format, 8, 4, .seed = 1 });

  for (guint i = 0; i < 3; i++)
    test_frame_free (test_harness_process (h, in));
}

GST_START_TEST (test_setting_with_no_effect_warns_once)
{
  static const struct
  {
    const gchar *filter, *format, *warning;
  } cases[] = {
    { "clconvolve sigma=15", "I420",
        "sigma has no effect without effect=gaussian" },
    { "clconvolve effect=gaussian radius=40", "I420", "radius has no effect" },
    { "clconvolve cells=4", "I420", "cells has no effect" },
    { "clconvolve effect=pixelate divisor=2", "I420", "divisor has no effect" },
    { "clconvolve matrix=1 effect=blur", "I420", "matrix has no effect" },
    { "clconvolve effect=sobel-complex bias=9", "I420", "bias has no effect" },
    { "clconvolve strength=0.5", "GRAY_CF32LE", "strength has no effect" },
    { "clconvolve alpha-weighted=true", "RGBx", "RGBx has no alpha" },
    { "clconvolve effect=sharpen alpha-weighted=true", "RGBA",
        "no negative tap" },
    { "clconvolve components=luma", "RGB",
        "components names nothing that RGB has" },
    { "clmagnitude components=red+alpha", "NV12", "components names nothing" },
    { "clmagnitude gradient=scharr", "GRAY_CF32LE", "gradient has no effect" },
    { "clthreshtop value=20000", "GRAY8", "highest code of GRAY8 is 255" },
    { "clconvolve roi-x=8", "I420", "outside the frame of 8x4" },
    { "clconvolve roi-hold=3", "I420",
        "roi-hold has no effect without roi-meta" },
    { "clconvolve roi-invert=true", "I420", "leaves nothing to work on" },
    { "clconvolve matrix=\"[-1, 0, 1, -2, 0, 2, -1, 0, 1]\"", "I420",
        "one row" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *h = test_harness_new (cases[i].filter);

    push_frames (h, cases[i].format);
    test_expect_warning (h->element, cases[i].warning);
    g_object_set (h->element, "roi-y", 0, NULL);
    push_frames (h, cases[i].format);
    test_expect_no_complaint (h->element);
    test_harness_free (h);
  }
}
GST_END_TEST;

GST_START_TEST (test_setting_that_is_left_over_warns)
{
  GstHarness *h = test_harness_new ("clconvolve effect=sharpen threshold=9");

  push_frames (h, "GRAY8");
  test_expect_no_complaint (h->element);
  gst_util_set_object_arg (G_OBJECT (h->element), "effect", "pixelate");
  push_frames (h, "GRAY8");
  test_expect_warning (h->element, "threshold has no effect");
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

/* As from "$(cat FILE)". */
GST_START_TEST (test_empty_text_is_reported)
{
  GstElement *filter = test_element_new ("clconvolve");

  g_object_set (filter, "matrix", "", NULL);
  fail_unless_equals_int (gst_element_set_state (filter, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  test_expect_error (filter, "matrix is empty");
  test_element_free (filter);

  for (guint i = 0; i < 2; i++) {
    GstHarness *h = test_harness_new (i ? "clkernel" : "clconvolve matrix=1");

    g_object_set (h->element, i ? "source" : "matrix-imag", "", NULL);
    push_frames (h, "GRAY8");
    test_expect_warning (h->element, "is empty");
    test_harness_free (h);
  }
}
GST_END_TEST;

GST_START_TEST (test_error_is_posted_once_and_names_what_was_set)
{
  GstElement *pipeline = test_pipeline_new (
      "videotestsrc ! video/x-raw,format=GRAY8 ! "
      "clthreshtop name=filter value=-5 stretch=true ! fakesink");
  guint errors = 0;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  /* The source has the last word. */
  for (gboolean ours = TRUE; ours; errors += ours) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR);
    g_autoptr (GError) error = NULL;

    gst_message_parse_error (message, &error, NULL);
    ours = g_str_equal (GST_MESSAGE_SRC_NAME (message), "filter");
    if (ours)
      assert_equals_string (
          error->message, "stretch needs value (-5) above black (0)");
  }
  assert_equals_int (errors, 1);
  test_element_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_new_settings_by_hand)
{
  static const struct
  {
    const gchar *filter, *format, *in, *out;
  } cases[] = {
    { "clconvolve matrix=\"1 0 0 0 0;\" border=reflect", "GRAY8", "1 2 3",
        "2 1 1" },
    { "clconvolve matrix=\"-1 3 -1;\" threshold=4", "GRAY8", "50 51 50 54 50",
        "50 51 45 62 46" },
    { "clconvolve effect=box alpha-weighted=true", "RGBA",
        "255 255 0 0 | 255 | 9 | 255 255 0 0",
        "255 255 255 0 | 255 | 9 | 255 255 0 0" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = frame_from_text (cases[i].format, cases[i].in);
    g_autoptr (TestFrame) out = run_filter (cases[i].filter, in, NULL);

    assert_samples (out, cases[i].out, cases[i].filter);
  }
}
GST_END_TEST;

GST_START_TEST (test_loaded_preset_gives_the_saved_picture)
{
  /* What is saved, and what it is loaded over while that plays. */
  static const gchar *const filters[][2] = {
    { "clconvolve matrix=\"1 2; 3 4\" effect=sharpen strength=0.3",
        "clconvolve roi-meta=face" },
    { "clconvolve matrix=\"1 2; 3 4\" components=luma+chroma",
        "clconvolve effect=box" },
    { "clconvolve effect=gaussian sigma=1.7", "clconvolve matrix=\"1 1;\"" },
    { "clthreshtop bottom=10 value=40 stretch=true",
        "clthreshtop bottom=100 value=200" },
    { "clthreshtop bottom=100", "clthreshtop value=50" },
    { "clmagnitude mapping=db roi-x=3 roi-invert=true", "clmagnitude scale=2" },
  };
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "I420", 12, 6, .seed = 1 });

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    GstElement *saved = test_element_new (filters[i][0]);
    GstHarness *h = test_harness_new (filters[i][1]);

    test_harness_check (h, filters[i][1], in);
    fail_unless (gst_preset_save_preset (GST_PRESET (saved), "test"));
    fail_unless (gst_preset_load_preset (GST_PRESET (h->element), "test"));
    test_harness_check (h, filters[i][0], in);
    fail_unless (gst_preset_delete_preset (GST_PRESET (saved), "test"));
    test_harness_free (h);
    test_element_free (saved);
  }
}
GST_END_TEST;

/* The folder $GST_PRESET_PATH has them as version 0.1.0 saved them. */
GST_START_TEST (test_presets_of_format_1_give_their_pictures)
{
  static const gchar *const filters[][2] = {
    { "clconvolve", "matrix=\"1 2; 3 4\" strength=0.7 border=mirror" },
    { "clkernel", "expression=\"gain * at (1, 0)\" params=p,gain=0.5" },
    { "clmagnitude", "mapping=db scale=4 roi-x=3 roi-invert=true" },
    { "clstats", "components=luma roi-width=4" },
    { "clthreshtop", "bottom=10 value=140 stretch=true" },
  };
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "I420", 12, 6, .seed = 1 });

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autofree gchar *launch =
        g_strjoin (" ", filters[i][0], filters[i][1], NULL);
    GstHarness *set = test_harness_new (launch),
               *loaded = test_harness_new (filters[i][0]);
    guint widths[2];

    fail_unless (
        gst_preset_load_preset (GST_PRESET (loaded->element), "format-1"));
    g_autoptr (TestFrame) wanted = test_harness_process (set, in);
    g_autoptr (TestFrame) got = test_harness_process (loaded, in);
    fail_unless (
        memcmp (got->bytes, wanted->bytes, got->size) == 0, "%s", launch);
    g_object_get (set->element, "roi-width", &widths[0], NULL);
    g_object_get (loaded->element, "roi-width", &widths[1], NULL);
    fail_unless_equals_int (widths[0], widths[1]);
    test_expect_no_complaint (loaded->element);
    test_harness_free (set);
    test_harness_free (loaded);
  }
}
GST_END_TEST;

GST_START_TEST (test_errors_have_debug_text)
{
  GstHarness *h = test_harness_new ("clconvolve");
  g_autofree gchar *debug = NULL;

  gst_harness_set_src_caps_str (
      h, "video/x-raw,format=GRAY8,width=4,height=4,framerate=0/1");
  fail_unless_equals_int (
      gst_harness_push (h, gst_buffer_new_and_alloc (3)), GST_FLOW_ERROR);

  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (h->element), GST_MESSAGE_ERROR);
  gst_message_parse_error (message, NULL, &debug);
  fail_unless (
      strstr (debug, "device: ") && strstr (debug, "GRAY8"), "%s", debug);
  gst_clear_message (&message);
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
settings_suite (void)
{
  Suite *suite = suite_create ("settings");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_setting_with_no_effect_warns_once);
  tcase_add_test (tcase, test_setting_that_is_left_over_warns);
  tcase_add_test (tcase, test_empty_text_is_reported);
  tcase_add_test (tcase, test_error_is_posted_once_and_names_what_was_set);
  tcase_add_test (tcase, test_new_settings_by_hand);
  tcase_add_test (tcase, test_loaded_preset_gives_the_saved_picture);
  tcase_add_test (tcase, test_presets_of_format_1_give_their_pictures);
  tcase_add_test (tcase, test_errors_have_debug_text);
  return suite;
}

GST_CHECK_MAIN (settings)
