/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clstats, against sums of a plain list of the samples. */

#include "scenes.h"

#include <math.h>

#define EVERY_COMPONENT "components=luma+chroma+red+green+blue+alpha"

static const RefRegion boxes[] = {
  { "face", 3, 1, 20, 5 },
  { "plate", 18, 3, 19, 4 },
  { "face", 1, 7, 1, 1 },
};

/* NULL if there is none. */
static GstStructure *
pop_stats (GstElement *element)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (element),
          GST_MESSAGE_ELEMENT | GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);

  if (!message)
    return NULL;
  fail_unless (gst_message_has_name (message, "clstats"), "%s",
      gst_structure_to_string (gst_message_get_structure (message)));
  return gst_structure_copy (gst_message_get_structure (message));
}

static void
assert_field (const GstStructure *stats, const gchar *name, gdouble expected,
    gdouble slack)
{
  g_auto (GValue) value = G_VALUE_INIT;

  fail_unless (stats != NULL, "A message is missing");
  g_value_transform (gst_structure_get_value (stats, name),
      g_value_init (&value, G_TYPE_DOUBLE));

  const gdouble found = g_value_get_double (&value);
  fail_unless (
      isnan (expected) ? isnan (found) : fabs (found - expected) <= slack,
      "%s is not %.17g in %s", name, expected, gst_structure_to_string (stats));
}

static void
assert_summarises (
    const GstStructure *stats, const GArray *list, RefSampleType type)
{
  const Sample *samples = (const Sample *) list->data;
  Sample min = { NAN, -1, -1 }, max = min;
  long double sum = 0, size = 0, squares = 0;

  for (guint i = 0; i < list->len; i++) {
    min = i == 0 || samples[i].value < min.value ? samples[i] : min;
    max = i == 0 || samples[i].value > max.value ? samples[i] : max;
    sum += samples[i].value;
    size += fabs (samples[i].value);
  }

  const gdouble mean = (gdouble) (sum / list->len);
  for (guint i = 0; i < list->len; i++)
    squares += (samples[i].value - mean) * (samples[i].value - mean);

  const gdouble variance = (gdouble) (squares / list->len);
  const gdouble slack = type >= REF_FLOAT ? 1e-6 : 1e-14;
  const gdouble rounding = type == REF_COMPLEX ? 1e-6 : 0;
  assert_field (stats, "count", list->len, 0);
  assert_field (stats, "min", min.value, rounding * min.value);
  assert_field (stats, "max", max.value, rounding * max.value);
  assert_field (stats, "mean", mean, slack * (gdouble) (size / list->len));
  assert_field (stats, "variance", variance, slack * variance);
  assert_field (stats, "min-x", min.x, 0);
  assert_field (stats, "min-y", min.y, 0);
  assert_field (stats, "max-x", max.x, 0);
  assert_field (stats, "max-y", max.y, 0);
}

/* The next messages are those of each component in one region. */
static void
expect_region (GstHarness *h, const TestFrame *in, const RefRegion *areas,
    guint count, gboolean inverted)
{
  static const gchar letters[] = "LYUVRGBA";
  static const gchar *const names[] = { "luma", "luma", "cb", "cr", "red",
    "green", "blue", "alpha" };
  const RefFormat *format = in->picture.format;
  const RefRegion frame = { "", 0, 0, in->spec.width, in->spec.height };
  const RefRegion *region = inverted ? &frame : areas;

  for (guint c = 0; c < ref_format_n_components (format); c++) {
    g_autoptr (GstStructure) stats = pop_stats (h->element);
    g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (Sample));

    scene_list_samples (in, c, areas, count, inverted, samples);
    assert_summarises (stats, samples, format->type);
    fail_unless_equals_string (gst_structure_get_string (stats, "component"),
        names[strchr (letters, format->components[c]) - letters]);
    fail_unless_equals_string (
        gst_structure_get_string (stats, "label"), region->label);
    assert_field (stats, "x", region->x, 0);
    assert_field (stats, "y", region->y, 0);
    assert_field (stats, "width", region->width, 0);
    assert_field (stats, "height", region->height, 0);
  }
}

static void
pass (GstHarness *h, TestFrame *in)
{
  test_frame_free (test_harness_process (h, in));
}

static void
check_scenes (const TestFrameSpec *spec)
{
  GstHarness *h = test_harness_new ("clstats " EVERY_COMPONENT);
  const RefRegion frame = { "", 0, 0, spec->width, spec->height };

  for (Scene scene = 0; scene < N_SCENES; scene++) {
    g_autoptr (TestFrame) in = scene_new (spec, scene);

    if (in) {
      pass (h, in);
      expect_region (h, in, &frame, 1, FALSE);
    }
  }
  fail_if (pop_stats (h->element));
  test_harness_free (h);
}

GST_START_TEST (test_every_sample_type)
{
  for (guint i = 0; scene_formats[i]; i++)
    check_scenes (&(TestFrameSpec){ scene_formats[i], 37, 5, .seed = i });
  check_scenes (&(TestFrameSpec){ "GRAY8", 1, 1, .seed = 1 });
  check_scenes (&(TestFrameSpec){ "GRAY_F32LE", 18, 3, .stride = 100 });
  check_scenes (&(TestFrameSpec){ "I420", 35, 7, .stride = 64,
      .bottom_up = TRUE, .split = TEST_SPLIT_PLANES });
}
GST_END_TEST

GST_START_TEST (test_many_patches_and_the_longest_rows)
{
  check_scenes (&(TestFrameSpec){ "GRAY16_LE", 32768, 5, .seed = 1 });
  check_scenes (&(TestFrameSpec){ "GRAY8", 32768, 3, .seed = 2 });
  check_scenes (&(TestFrameSpec){ "GRAY_F32LE", 701, 303, .seed = 3 });
  check_scenes (&(TestFrameSpec){ "GRAY_F32LE", 3, 32768, .seed = 4 });
}
GST_END_TEST

GST_START_TEST (test_regions)
{
  static const gchar *const formats[] = { "NV12", "UYVY", "GRAY16_LE",
    "RGB_CF32LE" };
  GstHarness *h = test_harness_new ("clstats roi-meta=* " EVERY_COMPONENT);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (TestFrame) in = test_frame_new (&(TestFrameSpec){ formats[i], 37,
        9, .regions = boxes, .n_regions = G_N_ELEMENTS (boxes) });

    g_object_set (h->element, "roi-meta", "*", "roi-invert", FALSE, NULL);
    pass (h, in);
    for (guint box = 0; box < G_N_ELEMENTS (boxes); box++)
      expect_region (h, in, &boxes[box], 1, FALSE);

    g_object_set (h->element, "roi-invert", TRUE, NULL);
    pass (h, in);
    expect_region (h, in, boxes, G_N_ELEMENTS (boxes), TRUE);

    g_object_set (h->element, "roi-meta", "dog", "roi-invert", FALSE, NULL);
    pass (h, in);
    if (i == 0)
      test_expect_warning (h->element, "passes over");
    fail_if (pop_stats (h->element));
  }
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_mosaic)
{
  GstHarness *h = test_harness_new ("clstats roi-x=1");
  g_autoptr (TestFrame) in =
      frame_from_text ("GRAY8", "99 10 1 20; 99 5 30 7; 99 0 3 40");
  /* Count, mean, and the maximum's place, of red, green and blue. */
  static const gdouble expected[][4] = { { 2, 2, 2, 2 }, { 5, 20, 3, 2 },
    { 2, 6, 3, 1 } };

  gst_caps_unref (in->caps);
  in->caps = gst_caps_from_string (
      "video/x-bayer,format=rggb,width=4,height=3,framerate=1/1");
  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_OK);
  for (guint c = 0; c < G_N_ELEMENTS (expected); c++) {
    g_autoptr (GstStructure) stats = pop_stats (h->element);

    assert_field (stats, "count", expected[c][0], 0);
    assert_field (stats, "mean", expected[c][1], 0);
    assert_field (stats, "max-x", expected[c][2], 0);
    assert_field (stats, "max-y", expected[c][3], 0);
  }
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_buffers_pass_and_results_repeat)
{
  GstHarness *h = test_harness_new ("clstats");
  g_autoptr (TestFrame) in = test_frame_new (
      &(TestFrameSpec){ "GRAY_F32LE", 640, 200, .stride = 2600 });
  g_autoptr (GstStructure) first = NULL;
  GstSegment segment;

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.base = 5;
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  for (guint i = 0; i < 10; i++) {
    GstBuffer *buffer = test_frame_to_buffer (in);

    GST_BUFFER_PTS (buffer) = 70;
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, buffer);
    g_autoptr (GstStructure) stats = pop_stats (h->element);
    fail_unless (out == buffer);
    assert_field (stats, "timestamp", 70, 0);
    assert_field (stats, "running-time", 75, 0);
    if (!first)
      first = gst_structure_copy (stats);
    fail_unless (gst_structure_is_equal (first, stats));
  }
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_frames_stay_on_the_device)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "GRAY8", 64, .height = 8 });
  GstElement *pipeline =
      pipeline_play ("clthreshtop name=filter ! video/x-float ! clstats "
                     "name=stats ! appsink name=sink",
          in, 1);
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (pipeline), "filter");
  g_autoptr (GstElement) stats =
      gst_bin_get_by_name (GST_BIN (pipeline), "stats");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstSample) sample = NULL;

  g_signal_emit_by_name (sink, "pull-sample", &sample);
  fail_unless (sample != NULL);
  fail_unless_equals_uint64 (test_stat (filter, "downloads"), 0);
  fail_unless_equals_uint64 (test_stat (stats, "uploads"), 0);

  g_autoptr (TestFrame) out = test_frame_new_from_buffer (
      gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
  assert_matches_reference ("clthreshtop", in, out);
  test_element_free (pipeline);
}
GST_END_TEST

GST_START_TEST (test_interval)
{
  GstHarness *h = test_harness_new ("clstats interval=100000000");
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "GRAY8", 8, 8, .seed = 1 });

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  for (guint i = 0; i < 11; i++) {
    GstBuffer *buffer = test_frame_to_buffer (in);

    GST_BUFFER_PTS (buffer) =
        i < 10 ? 40 * GST_MSECOND * i : GST_CLOCK_TIME_NONE;
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, buffer);
    g_autoptr (GstStructure) stats = pop_stats (h->element);
    fail_unless (out == buffer);
    fail_unless_equals_int (stats != NULL, i % 5 == 0 || i % 5 == 3);
  }
  test_harness_free (h);
}
GST_END_TEST

static Suite *
stats_suite (void)
{
  Suite *suite = suite_create ("stats");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_every_sample_type);
  tcase_add_test (tcase, test_mosaic);
  if (!g_getenv ("TEST_SMALL")) {
    tcase_add_test (tcase, test_regions);
    tcase_add_test (tcase, test_many_patches_and_the_longest_rows);
    tcase_add_test (tcase, test_buffers_pass_and_results_repeat);
    tcase_add_test (tcase, test_frames_stay_on_the_device);
    tcase_add_test (tcase, test_interval);
  }
  return suite;
}

GST_CHECK_MAIN (stats)
