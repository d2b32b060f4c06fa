/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A picture that is right stays right, at the same levels, when a neutral
 * filter is added anywhere. */

#include "common.h"

#include <math.h>

#define NEUTRAL "clconvolve matrix=1"
#define SLOPE "clconvolve effect=sobel-x"
#define COMPLEX "clconvolve effect=sobel-complex"
#define STRETCH_DB "clthreshtop bottom=-40 value=50 stretch=true"
#define STRETCH_DEEP "clthreshtop value=40000 stretch=true"

/* Much as pngenc and jpegenc. */
#define PNG "video/x-raw,format={RGBA,RGB,GRAY8,GRAY16_BE}"
#define JPEG "video/x-raw,format={I420,YUY2,Y444,RGB,BGRx,GRAY8}"
#define I420 "video/x-raw,format=I420"
#define GRAY8 "video/x-raw,format=GRAY8"
#define GRAY16 "video/x-raw,format=GRAY16_LE"

static TestFrame *
small_frame (const gchar *format)
{
  return test_frame_new (&(TestFrameSpec){ format, 16, 4, .seed = 1 });
}

/* With neutral filters before link @at, or after the last. */
static gchar *
join_chain (GStrv links, guint at, guint count, const gchar *sink)
{
  GString *launch = g_string_new (NULL);

  for (guint i = 0; i <= g_strv_length (links); i++) {
    for (guint n = 0; i == at && n < count; n++)
      g_string_append (launch, n ? "queue ! clthreshtop ! " : NEUTRAL " ! ");
    if (links[i])
      g_string_append_printf (launch, "%s ! ", links[i]);
  }
  return g_string_free (g_string_append (launch, sink), FALSE);
}

static void
check_chain (const gchar *format, const gchar *chain, const gchar *sink)
{
  g_auto (GStrv) links = g_strsplit (chain, " ! ", -1);
  g_autoptr (TestFrame) in = small_frame (format);
  g_autofree gchar *plain = join_chain (links, 0, 0, sink);
  g_autoptr (TestFrame) expected = pipeline_run (plain, in);

  for (guint at = 0; at <= g_strv_length (links); at++) {
    for (guint count = 1; count <= 2; count++) {
      g_autofree gchar *launch = join_chain (links, at, count, sink);
      g_autoptr (TestFrame) out = pipeline_run (launch, in);

      fail_unless (g_str_equal (out->spec.format, expected->spec.format) &&
              memcmp (out->bytes, expected->bytes, out->size) == 0,
          "%s through %s gave another picture, in %s", format, launch,
          out->spec.format);
    }
  }
}

GST_START_TEST (test_neutral_filters_change_nothing)
{
  static const gchar *const sinks[] = { "identity", "videoconvert", PNG, JPEG };
  static const struct
  {
    const gchar *format, *chain;
  } cases[] = {
    { "GRAY_CF32LE", "clmagnitude mapping=db ! " STRETCH_DB },
    { "RGB_CF32LE", "clmagnitude mapping=db ! " STRETCH_DB },
    { "GRAY_F32LE", "clconvolve effect=sharpen" },
    { "GRAY_F32LE", STRETCH_DB " ! clthreshtop value=0.5 stretch=true" },
    { "GRAY8", "clconvolve effect=sobel-complex ! clmagnitude ! " STRETCH_DB },
    { "GRAY16_LE", STRETCH_DEEP },
    { "GRAY16_BE", "videoconvert ! " STRETCH_DEEP },
    { "GRAY16_LE", "videoconvert dither=none ! clconvolve" },
    { "I420", "videoconvert ! clconvolve" },
    { "NV12", "videoconvert ! clthreshtop value=200 stretch=true" },
    { "P010_10LE", "videoconvert dither=none ! clmagnitude" },
    { "BGRA", "videoconvert ! clconvolve" },
    { "RGBA64_LE", "videoconvert dither=none ! clconvolve" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    for (guint s = 0; s < G_N_ELEMENTS (sinks); s++)
      check_chain (cases[i].format, cases[i].chain, sinks[s]);
  }
  check_chain ("GRAY_F32LE", STRETCH_DB, GRAY16);
}
GST_END_TEST;

GST_START_TEST (test_levels)
{
  static const struct
  {
    const gchar *format, *in, *launch, *expected;
  } cases[] = {
    { "GRAY_CF32LE", "0.001 1 1000",
        "clmagnitude mapping=db ! clthreshtop bottom=-40 value=10 stretch=true "
        "! " NEUTRAL " ! videoconvert",
        "0 204 255" },
    { "GRAY16_LE", "0 8000 50000", STRETCH_DEEP " ! " GRAY8, "0 51 255" },
    { "GRAY16_LE", "0 8000 50000", STRETCH_DEEP " ! " NEUTRAL " ! " PNG,
        "0 51 255" },
    { "GRAY16_LE", "0 8000 50000", "videoconvert ! " STRETCH_DEEP " ! " JPEG,
        "0 51 255" },
    /* What is not stretched keeps its brightness. */
    { "GRAY16_BE", "25700 8000 65535",
        STRETCH_DEEP " roi-x=1 roi-width=1 ! " GRAY8, "100 51 255" },
    /* These bounds are meant for the 8 bits that videoconvert gives. */
    { "GRAY16_LE", "0 10280 65535",
        "videoconvert dither=none ! clthreshtop value=200 stretch=true "
        "! " GRAY8,
        "0 51 255" },
    /* Floats that are asked for keep their numbers. */
    { "GRAY16_LE", "0 10000 50000", STRETCH_DEEP " ! video/x-float",
        "0 0.25 1" },
    { "GRAY_F32LE", "0 10000 50000",
        STRETCH_DEEP " ! " NEUTRAL " ! video/x-float", "0 0.25 1" },
    { "GRAY_F32LE", "0 10000 50000",
        STRETCH_DEEP " ! " NEUTRAL " ! video/x-float ! " NEUTRAL
                     " divisor=0.01 ! " GRAY8,
        "0 25 100" },
    { "GRAY16_LE", "0 100 50000",
        NEUTRAL " ! video/x-float ! " NEUTRAL " ! " GRAY8, "0 100 255" },
    { "GRAY_F32LE", "0 8000 50000", STRETCH_DEEP " ! " NEUTRAL " ! " I420,
        "16 60 235" },
    { "GRAY_F32LE", "0 8000 50000", STRETCH_DEEP " ! clconvertscale ! " I420,
        "16 60 235" },
    { "GRAY_F32LE", "0 8000 50000",
        STRETCH_DEEP " ! video/x-raw,format=I420_10LE", "64 239 940" },
    /* The branch that rounds comes last. */
    { "GRAY_F32LE", "0 8000 50000",
        STRETCH_DEEP " ! tee name=t ! queue ! " NEUTRAL
                     " ! fakesink t. ! queue ! " NEUTRAL " ! " GRAY8,
        "0 51 255" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = frame_from_text (cases[i].format, cases[i].in);
    g_autoptr (TestFrame) out = pipeline_run (cases[i].launch, in);

    assert_samples (out, cases[i].expected, cases[i].launch);
  }
}
GST_END_TEST;

GST_START_TEST (test_deep_complex_results_warn_once)
{
  static const struct
  {
    const gchar *format, *chain;
    gboolean warns;
  } cases[] = {
    { "GRAY16_LE", COMPLEX " ! clmagnitude ! videoconvert", TRUE },
    { "P010_10LE", COMPLEX " ! clthreshtop ! clmagnitude ! " NEUTRAL " ! " PNG,
        TRUE },
    { "RGBA64_LE", COMPLEX " ! queue ! clmagnitude ! " PNG, TRUE },
    { "GRAY16_LE", COMPLEX " ! clmagnitude ! " I420, TRUE },
    { "GRAY8", COMPLEX " ! clmagnitude ! videoconvert", FALSE },
    { "GRAY16_LE", COMPLEX " ! clmagnitude", FALSE },
    { "GRAY16_LE", COMPLEX " ! clmagnitude ! " GRAY16, FALSE },
    { "GRAY16_LE", COMPLEX " ! clmagnitude mapping=db ! " PNG, FALSE },
    { "GRAY16_LE", COMPLEX " ! clmagnitude scale=0.001 ! " PNG, FALSE },
    { "GRAY16_LE", COMPLEX " ! clmagnitude ! " STRETCH_DEEP " ! " PNG, FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = small_frame (cases[i].format);
    g_autofree gchar *launch =
        g_strconcat (cases[i].chain, " ! appsink name=out", NULL);
    GstElement *pipeline = pipeline_play (launch, in, 3);

    if (cases[i].warns)
      test_expect_warning (pipeline, "8 bits may clip them");
    for (guint frame = 0; frame < 3; frame++)
      test_frame_free (pipeline_pull (pipeline, "out"));
    test_element_free (pipeline);
  }
}
GST_END_TEST;

/* Its numbers count in the input's codes, as it works before it converts. */
GST_START_TEST (test_a_filter_converts_as_a_last_resort)
{
  static const struct
  {
    const gchar *format, *filter, *sink;
  } cases[] = {
    { "I420", "clconvolve effect=sharpen", PNG },
    { "I420", NEUTRAL " ! queue ! clthreshtop value=100", PNG },
    { "GRAY16_LE", "clthreshtop value=30000", GRAY8 },
    { "BGRA", "clkernel expression=255-v roi-width=5", PNG },
    { "GRAY16_LE", "clthreshtop palette=inferno", I420 },
    { "I420", "clthreshtop value=100", I420 ",colorimetry=bt709" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = small_frame (cases[i].format);
    g_autofree gchar *alone =
        g_strjoin (" ! ", cases[i].filter, cases[i].sink, NULL);
    g_autofree gchar *spelt_out = g_strjoin (
        " ! ", cases[i].filter, "clconvertscale", cases[i].sink, NULL);
    g_autoptr (TestFrame) out = pipeline_run (alone, in);
    g_autoptr (TestFrame) expected = pipeline_run (spelt_out, in);

    fail_unless (g_str_equal (out->spec.format, expected->spec.format) &&
            memcmp (out->bytes, expected->bytes, out->size) == 0,
        "%s through %s gave another picture, in %s", cases[i].format, alone,
        out->spec.format);
  }
}
GST_END_TEST;

#define WHOLE_RANGE \
  "clthreshtop bottom-percentile=0 value-percentile=100 stretch=true"

/* The window holds 4,000 of 65,536 codes, which would be 14 of 8 bits. */
GST_START_TEST (test_a_deep_stretch_keeps_its_levels)
{
  static const gchar *const chains[] = {
    "videoconvert ! clthreshtop bottom=17000 value=21000 stretch=true ! " I420,
    "videoconvert ! " NEUTRAL " ! " WHOLE_RANGE " ! " NEUTRAL " ! " I420,
    "clconvertscale ! clthreshtop bottom=17000 value=21000 stretch=true "
    "! " I420,
  };
  static const gchar *const formats[] = { "GRAY16_LE", "Y444_16LE" };

  for (guint i = 0; i < G_N_ELEMENTS (chains) * G_N_ELEMENTS (formats); i++) {
    g_autoptr (TestFrame) in = test_frame_new (
        &(TestFrameSpec){ formats[i % 2], .width = 4001, .height = 1 });

    for (guint x = 0; x <= 4000; x++)
      ref_picture_set (&in->picture, 0, x, 0, (RefSample){ .re = 17000 + x });

    g_autoptr (TestFrame) out = pipeline_run (chains[i / 2], in);
    for (guint x = 0; x <= 4000; x++)
      fail_unless (
          fabs (sample_at (out, 0, x, 0) - (16 + x * 219 / 4000.0)) <= 0.51,
          "%s through %s: %g at %u", formats[i % 2], chains[i / 2],
          sample_at (out, 0, x, 0), x);
  }
}
GST_END_TEST;

/* Released pipelines rely on these numbers. */
GST_START_TEST (test_floats_begin_where_they_are_asked_for)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY8", "100 0 10");
  g_autoptr (TestFrame) late =
      pipeline_run (SLOPE " ! " NEUTRAL " ! video/x-float", in);
  g_autoptr (TestFrame) early =
      pipeline_run (SLOPE " ! video/x-float ! " NEUTRAL, in);
  assert_samples (late, "0 0 40", "floats from the last filter");
  assert_samples (early, "-400 -360 40", "floats from the first filter");
}
GST_END_TEST;

static void
check_next_frame (GstHarness *h, TestFrame *in, const gchar *expected)
{
  g_autoptr (TestFrame) out = test_harness_process (h, in);

  assert_samples (out, expected, in->spec.format);
}

GST_START_TEST (test_stretch_changes_while_playing)
{
  g_autoptr (TestFrame) floats = frame_from_text ("GRAY_F32LE", "0 2 10");
  g_autoptr (TestFrame) deep = frame_from_text ("GRAY16_LE", "0 8000 50000");
  GstHarness *chain =
      test_harness_new ("clthreshtop name=first value=10 ! " NEUTRAL);
  GstHarness *alone = test_harness_new (STRETCH_DEEP);
  g_autoptr (GstElement) first =
      gst_bin_get_by_name (GST_BIN (chain->element), "first");

  test_harness_want (chain, "GRAY8");
  for (guint round = 0; round < 4; round++) {
    g_object_set (first, "stretch", round % 2, NULL);
    check_next_frame (chain, floats, round % 2 ? "0 51 255" : "0 2 10");
  }

  test_harness_want (alone, "GRAY8");
  check_next_frame (alone, deep, "0 51 255");
  g_object_set (alone->element, "stretch", FALSE, NULL);
  test_expect_warning (alone->element, "stretch must stay on");
  check_next_frame (alone, deep, "0 51 255");
  test_harness_free (chain);
  test_harness_free (alone);
}
GST_END_TEST;

static Suite *
chains_suite (void)
{
  Suite *suite = suite_create ("chains");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_neutral_filters_change_nothing);
  tcase_add_test (tcase, test_levels);
  tcase_add_test (tcase, test_deep_complex_results_warn_once);
  tcase_add_test (tcase, test_a_filter_converts_as_a_last_resort);
  tcase_add_test (tcase, test_a_deep_stretch_keeps_its_levels);
  tcase_add_test (tcase, test_floats_begin_where_they_are_asked_for);
  tcase_add_test (tcase, test_stretch_changes_while_playing);
  return suite;
}

GST_CHECK_MAIN (chains)
