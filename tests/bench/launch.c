/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a line that has a source of its own, and leaves its start out. */
#include "figures.h"
#include "pipeline.h"

#include <time.h>

#define WARM_UP_FRAMES 20
#define POLL_INTERVAL (100 * GST_MSECOND)

typedef struct
{
  gdouble ms, cpu_ms;
  guint frames;
} Mark;

typedef struct
{
  const Options *options;
  GMutex lock;
  guint frames;
  Mark warm, first, last;
} Run;

static void
take_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Run *run)
{
  if (run->options->feed != FEED_DEVICE)
    read_spread (buffer);

  g_mutex_lock (&run->lock);
  run->last = (Mark){ now_ms (), (gdouble) clock () * 1000 / CLOCKS_PER_SEC,
    ++run->frames };
  if (run->frames == WARM_UP_FRAMES)
    run->warm = run->last;
  /* Meanwhile clocks settle, and a device's queue of launches fills. */
  if (run->warm.frames && !run->first.frames &&
      run->last.ms - run->warm.ms >= MIN (run->options->seconds * 250, 100))
    run->first = run->last;
  g_mutex_unlock (&run->lock);
}

static gboolean
has_run_long_enough (Run *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->lock);

  return run->first.frames &&
      run->last.ms - run->first.ms > run->options->seconds * 1000;
}

void
measure_launch (const Options *options)
{
  Run run = { .options = options };
  g_autoptr (GError) error = NULL;
  g_autofree gchar *line = g_strdup_printf (
      "%s ! fakesink name=sink signal-handoffs=true enable-last-sample=false",
      options->filters);
  g_autoptr (GstElement) bin = gst_parse_launch (line, &error);

  if (error)
    fail ("%s", error->message);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (bin), "sink");
  g_signal_connect (sink, "handoff", G_CALLBACK (take_frame), &run);

  pipeline_start (bin);
  while (!pipeline_wait (bin, POLL_INTERVAL) && !has_run_long_enough (&run))
    continue;
  g_mutex_lock (&run.lock);
  const Mark first = run.first, last = run.last;
  g_mutex_unlock (&run.lock);
  gst_element_set_state (bin, GST_STATE_NULL);

  if (!first.frames || last.frames == first.frames)
    fail ("the stream ended during the warm-up");
  report ("frame-ms", (last.ms - first.ms) / (last.frames - first.frames));
  report (
      "cpu-ms", (last.cpu_ms - first.cpu_ms) / (last.frames - first.frames));
}
