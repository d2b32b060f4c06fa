/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clthreshtop's measured bounds, against a sort, and its palettes. */

#include "scenes.h"

#include <math.h>

static const RefRegion boxes[] = {
  { "face", 3, 1, 20, 5 },
  { "plate", 18, 3, 19, 4 },
};

static gdouble
get_bound (GstElement *element, const gchar *name)
{
  g_autoptr (GstStructure) stats = NULL;
  gdouble bound = NAN;

  g_object_get (element, "stats", &stats, NULL);
  fail_unless (gst_structure_get_double (stats, name, &bound));
  return bound;
}

static void
assert_bound (GstHarness *h, const gchar *name, gdouble expected, gdouble slack)
{
  const gdouble found = get_bound (h->element, name);

  fail_unless (
      found == expected || fabs (found - expected) <= slack * fabs (expected),
      "%s is %.17g, not %.17g", name, found, expected);
}

static gint
compare_values (gconstpointer a, gconstpointer b)
{
  const gdouble first = ((const Sample *) a)->value;
  const gdouble second = ((const Sample *) b)->value;

  return (first > second) - (first < second);
}

static gdouble
percentile (GArray *samples, gdouble percent, gdouble otherwise)
{
  g_array_sort (samples, compare_values);
  return samples->len == 0 || percent < 0
      ? otherwise
      : g_array_index (
            samples, Sample, lrint (percent / 100 * (samples->len - 1)))
            .value;
}

/* The bounds are those of a sort, and the picture is the one that they give. */
static void
check_bounds (TestFrame *in, gdouble low, gdouble high, gboolean stretch,
    gboolean inverted)
{
  const RefFormat *format = in->picture.format;
  const gboolean is_complex = format->type == REF_COMPLEX;
  const RefRegion frame = { "", 0, 0, in->spec.width, in->spec.height };
  const guint n_boxes = in->spec.n_regions;
  g_autofree gchar *filter =
      g_strdup_printf ("clthreshtop stretch=%s%s%s", stretch ? "true" : "false",
          n_boxes ? " roi-meta=*" : "", inverted ? " roi-invert=true" : "");
  GstHarness *h = test_harness_new (filter);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (Sample));

  low = is_complex ? -1 : low;
  g_object_set (
      h->element, "bottom-percentile", low, "value-percentile", high, NULL);
  for (guint c = 0; c < ref_format_n_components (format); c++) {
    if (strchr ("LYRGB", format->components[c]))
      scene_list_samples (in, c, n_boxes ? in->spec.regions : &frame,
          MAX (n_boxes, 1), inverted, samples);
  }

  g_autoptr (TestFrame) out = test_harness_process (h, in);
  assert_bound (h, "bottom", percentile (samples, low, -INFINITY), 0);
  assert_bound (
      h, "value", percentile (samples, high, INFINITY), is_complex ? 1e-6 : 0);
  test_expect_no_complaint (h->element);

  const gdouble bottom = get_bound (h->element, "bottom");
  const gdouble value = get_bound (h->element, "value");
  g_autofree gchar *fixed =
      g_strdup_printf ("%s bottom=%.17g value=%.17g", filter, bottom, value);
  if (!stretch || value > bottom)
    assert_matches_reference (fixed, in, out);
  test_harness_free (h);
}

GST_START_TEST (test_every_sample_type)
{
  for (guint i = 0; scene_formats[i]; i++) {
    for (Scene scene = 0; scene < N_SCENES; scene++) {
      g_autoptr (TestFrame) in = scene_new (
          &(TestFrameSpec){ scene_formats[i], 37, 5, .seed = i }, scene);

      if (in)
        check_bounds (
            in, 2.5, scene == SCENE_OUTLIER ? 100 : 90, (i + scene) % 2, FALSE);
    }
  }
}
GST_END_TEST

GST_START_TEST (test_regions_and_single_bounds)
{
  static const gchar *const formats[] = { "NV12", "GRAY16_LE", "RGB_F32LE" };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (TestFrame) in = test_frame_new (&(TestFrameSpec){ formats[i], 37,
        9, .regions = boxes, .n_regions = G_N_ELEMENTS (boxes) });

    check_bounds (in, 0, 70, TRUE, FALSE);
    check_bounds (in, 30, -1, FALSE, TRUE);
    check_bounds (in, -1, 60, TRUE, FALSE);
  }
}
GST_END_TEST

GST_START_TEST (test_many_patches)
{
  g_autoptr (TestFrame) codes =
      test_frame_new (&(TestFrameSpec){ "GRAY16_LE", 701, .height = 303 });
  g_autoptr (TestFrame) floats =
      test_frame_new (&(TestFrameSpec){ "GRAY_F32LE", 701, .height = 303 });

  check_bounds (codes, 1, 99, TRUE, FALSE);
  check_bounds (floats, 0.1, 99.9, TRUE, FALSE);
}
GST_END_TEST

/* A CPU guesses from every sixteenth row, which here mislead it or do not. */
GST_START_TEST (test_unlike_rows)
{
  static const gchar *const formats[] = { "GRAY16_LE", "P010_10LE" };

  for (guint i = 0; i < 4; i++) {
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ formats[i % 2], 259, .height = 260 });

    for (guint at = 0; at < 259 * 260; at++) {
      const gboolean stands_out = i >= 2 && at / 259 % 16 == 0;

      ref_picture_set (&in->picture, 0, at % 259, at / 259,
          (RefSample){
              stands_out ? 1000 - 999 * (i % 2) : 300 + at * 7 % 450, 0 });
    }
    check_bounds (in, 10.1, 80.1, FALSE, FALSE);
  }
}
GST_END_TEST

static void
check_text (const gchar *launch, const gchar *format, const gchar *in,
    const gchar *out_format, const gchar *out)
{
  g_autoptr (TestFrame) frame = frame_from_text (format, in);
  g_autoptr (TestFrame) result = run_filter (launch, frame, out_format);

  assert_samples (result, out, launch);
}

#define WHOLE_RANGE "clthreshtop bottom-percentile=0 value-percentile=100 "

GST_START_TEST (test_worked_examples)
{
  const gchar *const stretch = WHOLE_RANGE "stretch=true";

  check_text (stretch, "GRAY16_LE", "9000 9000", "GRAY8", "0 0");
  check_text (stretch, "GRAY16_LE", "9000 9001 9005", "GRAY8", "0 51 255");
  check_text (stretch, "GRAY_F32LE", "-1e38 1e38 -6e37", "GRAY8", "0 255 51");
  check_text (stretch, "GRAY_F32LE", "-3e38 3e38 1.8e38", "GRAY8", "0 255 204");
  check_text (stretch, "GRAY_F32LE", "-3e38 3e38 0", NULL, "0 1 0.5");
  check_text (
      stretch, "GRAY_F32LE", "-1e-39 1e-39 6e-40", "GRAY8", "0 255 204");
  check_text ("clthreshtop bottom=-3e38 value=3e38 stretch=true", "GRAY_F32LE",
      "-3e38 3e38 1.8e38", "GRAY8", "0 255 204");
  check_text ("clthreshtop value-percentile=100 stretch=true", "GRAY_CF32LE",
      "0x1p-131:0 0:0x1p-130", NULL, "0.5:0 0:1");
  /* The places 0.5 and 1.5 take the even one. */
  check_text ("clthreshtop value-percentile=50", "GRAY8", "1 9", NULL, "1 1");
  check_text (
      "clthreshtop value-percentile=50", "GRAY8", "1 2 3 4", NULL, "1 2 3 3");
  check_text ("clthreshtop value-percentile=50 stretch=true", "GRAY_CF32LE",
      "0:0 0:0 0:3", NULL, "0:0 0:0 0:1");
  check_text (
      "clthreshtop bottom-percentile=100 value=5", "GRAY8", "1 9", NULL, "5 5");
  check_text ("clthreshtop value-percentile=0 index=0 length=2 src-index=2",
      "GRAY8", "1 2 8 9", NULL, "8 8 8 9");
}
GST_END_TEST

/* videoconvert must not drop the low bits first. */
GST_START_TEST (test_deep_grey_reaches_the_stretch)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY16_LE", "9000 9001 9005");
  g_autoptr (TestFrame) out = pipeline_run (
      "videoconvert ! " WHOLE_RANGE "stretch=true ! video/x-raw,format=GRAY8",
      in);

  assert_samples (out, "0 51 255", "behind videoconvert");
}
GST_END_TEST

static void
push_at (GstHarness *h, const gchar *samples, GstClockTime time)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY_F32LE", samples);
  GstBuffer *buffer = test_frame_to_buffer (in);

  if (!gst_pad_has_current_caps (h->srcpad))
    gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  GST_BUFFER_PTS (buffer) = time;
  fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
}

GST_START_TEST (test_adaptation)
{
  GstHarness *h = test_harness_new (WHOLE_RANGE "adaptation=2");
  GstSegment segment;

  push_at (h, "0 100", 0);
  assert_bound (h, "value", 100, 0);
  push_at (h, "10 200", GST_SECOND);
  assert_bound (h, "bottom", 10 - 10 * exp (-0.5), 1e-12);
  assert_bound (h, "value", 200 - 100 * exp (-0.5), 1e-12);
  test_frame_free (test_harness_pull (h));
  g_autoptr (TestFrame) second = test_harness_pull (h);
  assert_samples (second, "10 ~139.346934", "the second frame");

  push_at (h, "nan nan", 2 * GST_SECOND);
  assert_bound (h, "value", 200 - 100 * exp (-0.5), 1e-12);
  push_at (h, "10 200", 5 * GST_SECOND);
  assert_bound (h, "value", 200 - 100 * exp (-2), 1e-12);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  push_at (h, "1 7", 5 * GST_SECOND);
  assert_bound (h, "value", 7, 0);
  push_at (h, "1 9", GST_CLOCK_TIME_NONE);
  assert_bound (h, "value", 9, 0);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST

/* Matplotlib's first, middle and last colours. */
GST_START_TEST (test_published_colours)
{
  static const gchar *const palettes[][2] = {
    { "inferno", "0 188 252 | 0 55 255 | 4 84 164" },
    { "viridis", "68 33 253 | 1 145 231 | 84 140 37" },
    { "turbo", "48 164 122 | 18 252 4 | 59 60 3" },
    { "twilight", "226 48 226 | 217 20 217 | 226 55 226" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (palettes); i++) {
    g_autofree gchar *launch =
        g_strconcat ("clthreshtop palette=", palettes[i][0], NULL);

    check_text (launch, "GRAY8", "0 128 255", "RGB", palettes[i][1]);
  }
  check_text ("clthreshtop palette=viridis", "GRAY_F32LE", "nan -inf 1 inf",
      "BGRx", "68 68 253 253 | 1 1 231 231 | 84 84 37 37");
  check_text ("clthreshtop palette=viridis roi-x=1 roi-width=1", "Y444",
      "16 235 235 | 0 | 0", "RGBx", "0 253 255 | 0 231 255 | 0 37 255");
  check_text (WHOLE_RANGE "stretch=true ! clthreshtop palette=viridis",
      "GRAY_F32LE", "-80 -20", "RGB", "68 253 | 1 231 | 84 37");
}
GST_END_TEST

/* Each pixel has the colour that a ramp of bytes gets for its level. */
GST_START_TEST (test_palette_of_every_format)
{
  static const gchar *const inputs[] = { "GRAY8", "GRAY16_BE", "NV12", "UYVY",
    "AYUV", "P010_10LE", "GRAY_F32LE" };
  static const gchar *const outputs[] = { "RGBx", "BGR", "BGRx", "RGB" };
  g_autoptr (TestFrame) ramp =
      test_frame_new (&(TestFrameSpec){ "GRAY8", 256, .height = 1 });

  for (guint x = 0; x < 256; x++)
    ref_picture_set (&ramp->picture, 0, x, 0, (RefSample){ x, 0 });
  g_autoptr (TestFrame) colours =
      run_filter ("clthreshtop palette=turbo", ramp, "RGB");

  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++) {
    GstHarness *h = test_harness_new (
        "clthreshtop bottom-percentile=10 value-percentile=90 palette=turbo");
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ inputs[i], 37, 5, .seed = i });

    test_harness_want (h, outputs[i % G_N_ELEMENTS (outputs)]);
    g_autoptr (TestFrame) out = test_harness_process (h, in);
    const gdouble bottom = get_bound (h->element, "bottom");
    const gdouble span = get_bound (h->element, "value") - bottom;
    for (guint at = 0; at < 37 * 5; at++) {
      const gdouble level = CLAMP (
          (sample_at (in, 0, at % 37, at / 37) - bottom) * 255 / span, 0, 255);
      gboolean as_lower = TRUE, as_upper = TRUE;

      for (guint c = 0; c < 3; c++) {
        const gdouble found = sample_at (out, c, at % 37, at / 37);

        as_lower &= found == sample_at (colours, c, lround (level - 0.02), 0);
        as_upper &= found == sample_at (colours, c, lround (level + 0.02), 0);
      }
      fail_unless (as_lower || as_upper, "Pixel %u of %s", at, inputs[i]);
    }
    test_harness_free (h);
  }
}
GST_END_TEST

GST_START_TEST (test_palette_changes_while_playing)
{
  GstHarness *h = test_harness_new ("clthreshtop");
  g_autoptr (TestFrame) in = frame_from_text ("GRAY16_LE", "0 65535");
  g_autoptr (TestFrame) rgb = frame_from_text ("RGB", "1 | 2 | 3");

  test_harness_check (h, "clthreshtop", in);
  gst_util_set_object_arg (G_OBJECT (h->element), "palette", "viridis");
  g_autoptr (TestFrame) out = test_harness_process (h, in);
  assert_samples (out, "68 253 | 1 231 | 84 37", "viridis");
  gst_util_set_object_arg (G_OBJECT (h->element), "palette", "none");
  test_harness_check (h, "clthreshtop", in);
  test_expect_no_complaint (h->element);

  test_harness_want (h, "GRAY16_LE");
  gst_util_set_object_arg (G_OBJECT (h->element), "palette", "viridis");
  g_autoptr (TestFrame) grey = test_harness_process (h, in);
  assert_samples (grey, "7837 55374", "the luma of viridis");
  gst_util_set_object_arg (G_OBJECT (h->element), "palette", "none");
  test_harness_want (h, "RGB");
  test_harness_check (h, "clthreshtop", rgb);
  gst_util_set_object_arg (G_OBJECT (h->element), "palette", "viridis");
  test_expect_warning (h->element, "but not RGB");
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_complaints)
{
  static const gchar *const cases[][4] = {
    { "GRAY_F32LE", "value-percentile", "-0.5", "must be -1, or 0 to 100" },
    { "GRAY_F32LE", "bottom-percentile", "60", "is above value-percentile" },
    { "GRAY_CF32LE", "bottom-percentile", "1", "is not for complex frames" },
    { "GRAY_F32LE", "value", "5", "value has no effect" },
    { "GRAY_F32LE", "stretch", "true", "The stretch has no window" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *h = test_harness_new ("clthreshtop value-percentile=50");
    g_autoptr (TestFrame) in = frame_from_text (cases[i][0], "-30 -20");

    test_frame_free (test_harness_process (h, in));
    gst_util_set_object_arg (G_OBJECT (h->element), cases[i][1], cases[i][2]);
    test_frame_free (test_harness_process (h, in));
    test_frame_free (test_harness_process (h, in));
    test_expect_warning (h->element, cases[i][3]);
    test_expect_no_complaint (h->element);
    test_harness_free (h);
  }
}
GST_END_TEST

GST_START_TEST (test_bounds_jump_to_another_scene)
{
  static const struct
  {
    const gchar *settings, *first, *second;
    gdouble value;
  } cases[] = {
    { "bottom-percentile=0", "0 1000", "0 1", 1 },
    { "bottom-percentile=0", "0 1", "0 1e30", (gfloat) 1e30 },
    { "bottom-percentile=0", "0 1e30", "0 1", 1 },
    { "bottom-percentile=0", "0 10", "20 30", 30 },
    { "bottom-percentile=0", "5 5", "0 10", 10 },
    { "", "0 1000", "0 1", 1 },
    { "bottom=1000", "0 2000", "0 1001", 1001 },
    /* No time passes, so these stay. */
    { "bottom-percentile=0", "0 100", "0 11", 100 },
    { "bottom-percentile=0 adaptation=inf", "0 1000", "0 1", 1000 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *launch = g_strconcat (
        "clthreshtop value-percentile=100 ", cases[i].settings, NULL);
    GstHarness *h = test_harness_new (launch);

    push_at (h, cases[i].first, 0);
    push_at (h, cases[i].second, 0);
    assert_bound (h, "value", cases[i].value, 0);
    test_harness_free (h);
  }
}
GST_END_TEST

static Suite *
ranges_suite (void)
{
  Suite *suite = suite_create ("ranges");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_every_sample_type);
  tcase_add_test (tcase, test_palette_of_every_format);
  if (!g_getenv ("TEST_SMALL")) {
    tcase_add_test (tcase, test_regions_and_single_bounds);
    tcase_add_test (tcase, test_many_patches);
    tcase_add_test (tcase, test_unlike_rows);
    tcase_add_test (tcase, test_worked_examples);
    tcase_add_test (tcase, test_deep_grey_reaches_the_stretch);
    tcase_add_test (tcase, test_adaptation);
    tcase_add_test (tcase, test_published_colours);
    tcase_add_test (tcase, test_palette_changes_while_playing);
    tcase_add_test (tcase, test_complaints);
    tcase_add_test (tcase, test_bounds_jump_to_another_scene);
  }
  return suite;
}

GST_CHECK_MAIN (ranges)
