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
  if (run->frames == WARM_UP_FRAMES * (guint) run->options->streams)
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

/* One pipeline, so that the streams share their contexts and start together. */
static GstElement *
streams_new (Run *run)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (gint i = 0; i < run->options->streams; i++)
    g_string_append_printf (line,
        "%s ! fakesink name=sink%d signal-handoffs=true "
        "enable-last-sample=false ",
        run->options->filters, i);

  GstElement *bin = gst_parse_launch (line->str, &error);
  if (error)
    fail ("%s", error->message);
  for (gint i = 0; i < run->options->streams; i++) {
    g_autofree gchar *name = g_strdup_printf ("sink%d", i);
    g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (bin), name);

    g_signal_connect (sink, "handoff", G_CALLBACK (take_frame), run);
  }
  return bin;
}

void
measure_launch (const Options *options)
{
  Run run = { .options = options };
  g_autoptr (GstElement) bin = streams_new (&run);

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
