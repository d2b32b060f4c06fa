/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A picture that is right stays right, at the same levels, when a neutral
 * filter is added anywhere. */

#include "common.h"

#define NEUTRAL "clconvolve matrix=1"
#define SLOPE "clconvolve effect=sobel-x"
#define COMPLEX "clconvolve effect=sobel-complex"
#define STRETCH_DB "clthreshtop bottom=-40 value=50 stretch=true"
#define STRETCH_DEEP "clthreshtop value=40000 stretch=true"

/* Much as pngenc and jpegenc. */
#define PNG "video/x-raw,format={RGBA,RGB,GRAY8,GRAY16_BE}"
#define JPEG "video/x-raw,format={I420,YUY2,Y444,RGB,BGRx,GRAY8}"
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

GST_START_TEST (test_harmful_detours_warn_once)
{
  static const struct
  {
    const gchar *format, *chain, *harm;
  } cases[] = {
    { "I420", NEUTRAL " ! " NEUTRAL " ! " PNG,
        "drops its colour. Put videoconvert" },
    { "I420", NEUTRAL " ! " NEUTRAL " ! queue ! " NEUTRAL " ! " PNG,
        "drops its colour" },
    { "NV12", NEUTRAL " ! " STRETCH_DB " ! " PNG, "drops its colour" },
    { "GRAY16_LE", NEUTRAL " ! " NEUTRAL " ! " JPEG, "clip its depth" },
    { "RGBA64_LE", NEUTRAL " ! " NEUTRAL " ! " JPEG, "clip its depth" },
    { "GRAY8", NEUTRAL " ! " NEUTRAL " ! " GRAY16, "does not rescale" },
    { "BGRA", NEUTRAL " ! " NEUTRAL " ! " PNG, "drops its alpha" },
    { "BGRx", STRETCH_DB " ! " NEUTRAL " ! " PNG, "black" },
    { "BGRx", NEUTRAL " ! " NEUTRAL " ! " PNG, NULL },
    { "GRAY16_LE", COMPLEX " ! clmagnitude ! videoconvert", "clip its depth" },
    { "P010_10LE", COMPLEX " ! clthreshtop ! clmagnitude ! " NEUTRAL " ! " PNG,
        "clip its depth" },
    { "RGBA64_LE", COMPLEX " ! queue ! clmagnitude ! " PNG, "clip its depth" },
    { "GRAY8", COMPLEX " ! clmagnitude ! videoconvert", NULL },
    { "GRAY16_LE", COMPLEX " ! clmagnitude", NULL },
    { "GRAY16_LE", COMPLEX " ! clmagnitude ! " GRAY16, NULL },
    { "GRAY16_LE", COMPLEX " ! clmagnitude mapping=db ! " PNG, NULL },
    { "GRAY16_LE", COMPLEX " ! clmagnitude scale=0.001 ! " PNG, NULL },
    { "GRAY16_LE", COMPLEX " ! clmagnitude ! " STRETCH_DEEP " ! " PNG, NULL },
    { "GRAY16_LE", COMPLEX " ! video/x-complex ! clmagnitude ! " PNG, NULL },
    { "GRAY8", SLOPE " ! " NEUTRAL " ! video/x-float", "rounded and clipped" },
    { "GRAY16_LE",
        STRETCH_DEEP " ! clthreshtop ! queue ! " NEUTRAL " ! video/x-float",
        "Put video/x-float after this filter" },
    { "GRAY8", SLOPE " ! video/x-raw ! " NEUTRAL " ! video/x-float", NULL },
    { "GRAY8", SLOPE " ! video/x-float ! " NEUTRAL " ! video/x-float", NULL },
    { "GRAY8", NEUTRAL " ! " SLOPE " ! video/x-float", NULL },
    { "GRAY8", "clconvolve effect=blur ! clmagnitude ! video/x-float", NULL },
    { "I420", NEUTRAL " ! video/x-float ! " NEUTRAL " ! " PNG, NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = small_frame (cases[i].format);
    g_autofree gchar *launch =
        g_strconcat (cases[i].chain, " ! appsink name=out", NULL);
    GstElement *pipeline = pipeline_play (launch, in, 3);

    if (cases[i].harm)
      test_expect_warning (pipeline, cases[i].harm);
    for (guint frame = 0; frame < 3; frame++)
      test_frame_free (pipeline_pull (pipeline, "out"));
    test_element_free (pipeline);
  }
}
GST_END_TEST;

/* Released pipelines rely on these numbers. */
GST_START_TEST (test_floats_begin_where_they_are_asked_for)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY8", "100 0 10");
  GstElement *pipeline = pipeline_play (
      SLOPE " ! " NEUTRAL " ! video/x-float ! appsink name=out", in, 1);

  test_expect_warning (pipeline, "rounded and clipped to GRAY8");

  g_autoptr (TestFrame) late = pipeline_pull (pipeline, "out");
  g_autoptr (TestFrame) early =
      pipeline_run (SLOPE " ! video/x-float ! " NEUTRAL, in);
  assert_samples (late, "0 0 40", "floats from the last filter");
  assert_samples (early, "-400 -360 40", "floats from the first filter");
  test_element_free (pipeline);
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
  TCase *tcase = add_device_case (suite);

  tcase_add_test (tcase, test_neutral_filters_change_nothing);
  tcase_add_test (tcase, test_levels);
  tcase_add_test (tcase, test_harmful_detours_warn_once);
  tcase_add_test (tcase, test_floats_begin_where_they_are_asked_for);
  tcase_add_test (tcase, test_stretch_changes_while_playing);
  return suite;
}

GST_CHECK_MAIN (chains)
