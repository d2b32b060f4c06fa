/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "common.h"

#include <gst/app/app.h>
#include <math.h>

#include "reference/reference.h"

#define POLL_INTERVAL (20 * GST_MSECOND)

typedef struct
{
  RefResult *samples;
  guint columns, rows;
} Grid;

static Grid
parse_grid (const gchar *text)
{
  g_auto (GStrv) words = g_strsplit_set (text, " ;", -1);
  Grid grid = { g_new0 (RefResult, g_strv_length (words)), 0, 1 };
  guint count = 0;

  for (const gchar *letter = text; *letter; letter++)
    grid.rows += *letter == ';';
  for (gchar **word = words; *word; word++) {
    gboolean approximate = **word == '~';
    gchar *rest;

    if (**word == '\0')
      continue;

    RefResult *sample = &grid.samples[count++];

    sample->value.re = g_ascii_strtod (*word + approximate, &rest);
    if (*rest == ':')
      sample->value.im = g_ascii_strtod (rest + 1, &rest);
    g_assert_cmpstr (rest, ==, "");
    if (approximate)
      sample->slack =
          4 * ref_float_ulp (hypot (sample->value.re, sample->value.im));
  }
  grid.columns = count / grid.rows;
  return grid;
}

/* One result for each of a component's samples. */
static Grid
parse_component (const gchar *text, const RefPicture *picture, guint component)
{
  Grid grid = parse_grid (text);
  guint columns = ref_picture_columns (picture, component);
  guint rows = ref_picture_rows (picture, component);

  if (grid.columns == 1 && grid.rows == 1) {
    grid.samples = g_renew (RefResult, grid.samples, (gsize) columns * rows);
    for (guint i = 1; i < columns * rows; i++)
      grid.samples[i] = grid.samples[0];
    return (Grid){ grid.samples, columns, rows };
  }
  fail_unless (grid.columns == columns && grid.rows == rows,
      "\"%s\" is not %ux%u", text, columns, rows);
  return grid;
}

void
set_samples (TestFrame *frame, const gchar *samples)
{
  g_auto (GStrv) components = g_strsplit (samples, "|", -1);

  for (guint c = 0; components[c]; c++) {
    Grid grid = parse_component (components[c], &frame->picture, c);

    for (guint i = 0; i < grid.columns * grid.rows; i++)
      ref_picture_set (&frame->picture, c, i % grid.columns, i / grid.columns,
          grid.samples[i].value);
    g_free (grid.samples);
  }
}

TestFrame *
frame_from_text (const gchar *format, const gchar *samples)
{
  g_autofree gchar *first = g_strndup (samples, strcspn (samples, "|"));
  Grid grid = parse_grid (first);
  TestFrame *frame = test_frame_new (&(TestFrameSpec){
      .format = format, .width = grid.columns, .height = grid.rows });

  g_free (grid.samples);
  set_samples (frame, samples);
  return frame;
}

void
assert_samples (
    const TestFrame *frame, const gchar *samples, const gchar *context)
{
  g_auto (GStrv) components = g_strsplit (samples, "|", -1);
  const RefPicture *picture = &frame->picture;

  for (guint c = 0; components[c]; c++) {
    Grid grid = parse_component (components[c], picture, c);

    for (guint i = 0; i < grid.columns * grid.rows; i++) {
      guint x = i % grid.columns, y = i / grid.columns;
      RefSample actual = ref_picture_get (picture, c, x, y);

      if (!ref_result_allows (&grid.samples[i], picture->format, actual))
        fail ("%s: %s %c at %u,%u is %.9g:%.9g; wanted \"%s\"", context,
            picture->format->name, picture->format->components[c], x, y,
            actual.re, actual.im, components[c]);
    }
    g_free (grid.samples);
  }
}

gdouble
sample_at (const TestFrame *frame, guint component, guint x, guint y)
{
  return ref_picture_get (&frame->picture, component, x, y).re;
}

static TestFrame *
run (const gchar *launch, TestFrame *in, const gchar *format, gboolean may_warn)
{
  GstHarness *h = test_harness_new (launch);

  if (format)
    test_harness_want (h, format);

  TestFrame *out = test_harness_process (h, in);

  if (may_warn)
    test_allow_warnings (h->element);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
  return out;
}

TestFrame *
run_filter (const gchar *launch, TestFrame *in, const gchar *format)
{
  return run (launch, in, format, FALSE);
}

TestFrame *
run_with_idle_settings (const gchar *launch, TestFrame *in, const gchar *format)
{
  return run (launch, in, format, TRUE);
}

void
assert_matches_reference (
    const gchar *filter, const TestFrame *in, const TestFrame *out)
{
  g_autofree gchar *difference = test_compare (filter, in, out, 1);

  fail_if (difference, "%s", difference);
}

GstElement *
pipeline_play (const gchar *launch, TestFrame *in, guint count)
{
  GstElement *pipeline = test_pipeline_new (
      "%s%s", in ? "appsrc name=in format=time ! " : "", launch);

  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) ==
          GST_STATE_CHANGE_FAILURE ||
      !in)
    return pipeline;

  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "in");

  gst_app_src_set_caps (GST_APP_SRC (source), in->caps);
  for (guint i = 0; i < count; i++)
    gst_app_src_push_buffer (GST_APP_SRC (source), test_frame_to_buffer (in));
  gst_app_src_end_of_stream (GST_APP_SRC (source));
  return pipeline;
}

TestFrame *
pipeline_pull (GstElement *pipeline, const gchar *sink_name)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), sink_name);
  GstAppSink *sink = GST_APP_SINK (element);
  g_autoptr (GstSample) sample = NULL;

  while (!sample && !gst_app_sink_is_eos (sink)) {
    test_expect_no_complaint (pipeline);
    sample = gst_app_sink_try_pull_sample (sink, POLL_INTERVAL);
  }

  TestFrame *out = sample
      ? test_frame_new_from_buffer (
            gst_sample_get_buffer (sample), gst_sample_get_caps (sample))
      : NULL;

  test_expect_no_complaint (pipeline);
  fail_unless (out, "No readable frame reached %s", sink_name);
  return out;
}

static GstElement *
play_into_sink (const gchar *launch, TestFrame *in, guint count)
{
  g_autofree gchar *whole =
      g_strconcat (launch, " ! appsink name=out sync=false", NULL);

  return pipeline_play (whole, in, count);
}

TestFrame *
pipeline_run (const gchar *launch, TestFrame *in)
{
  GstElement *pipeline = play_into_sink (launch, in, 1);
  TestFrame *out = pipeline_pull (pipeline, "out");

  test_element_free (pipeline);
  return out;
}

static void
assert_copies (
    GstElement *pipeline, const gchar *name, guint uploads, guint downloads)
{
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (pipeline), name);

  assert_equals_uint64 (test_stat (filter, "frames"), CHAIN_FRAMES);
  assert_equals_uint64 (test_stat (filter, "uploads"), uploads);
  assert_equals_uint64 (test_stat (filter, "downloads"), downloads);
}

TestFrame *
pipeline_run_chain (const gchar *chain, TestFrame *in, guint copies)
{
  GstElement *pipeline = play_into_sink (chain, in, CHAIN_FRAMES);
  TestFrame *out = pipeline_pull (pipeline, "out");

  for (guint i = 1; i < CHAIN_FRAMES; i++) {
    test_frame_free (out);
    out = pipeline_pull (pipeline, "out");
  }
  assert_copies (pipeline, "first", copies, 0);
  assert_copies (pipeline, "second", 0, 0);
  assert_copies (pipeline, "third", 0, copies);
  test_element_free (pipeline);
  return out;
}

void
remove_folder (const gchar *folder)
{
  const gchar *command[] = { "rm", "-r", folder, NULL };

  fail_unless (g_spawn_sync (NULL, (gchar **) command, NULL,
      G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));
}
