/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A 60 Hz camera into a sink that keeps time as a display does, while the
 * effect of the first filter, a clconvolve, changes ten times a second. */
#include "feed.h"
#include "figures.h"

/* A camera that has filled all its buffers skips pictures. */
#define CAMERA_BUFFERS 4
#define CHANGE_INTERVAL (100 * GST_MSECOND)
/* GstVideoSink's own values */
#define PROCESSING_DEADLINE (15 * GST_MSECOND)
#define MAX_LATENESS (5 * GST_MSECOND)

typedef struct
{
  Pipeline *pipeline;
  Feeder *feeder;
  guint next, total, shown;
} Live;

static void
capture_frame (gpointer data)
{
  Live *live = data;
  GstClockTime now =
      gst_element_get_current_running_time (live->pipeline->source);

  if (!GST_CLOCK_TIME_IS_VALID (now))
    now = 0;
  while (now >= frame_time (live->next + 1 + CAMERA_BUFFERS))
    live->next++;
  if (live->next >= live->total) {
    pipeline_end (live->pipeline);
    return;
  }
  /* A picture is stamped when its exposure starts, and ready when it ends. */
  if (now < frame_time (live->next + 1))
    g_usleep (GST_TIME_AS_USECONDS (frame_time (live->next + 1) - now));
  feeder_push (live->feeder, live->next++);
}

static void
show_frame (GstBuffer *buffer, gpointer data)
{
  Live *live = data;

  read_spread (buffer);
  live->shown++;
}

static void
change_settings (GObject *convolve, guint step)
{
  static const gchar *const looks[][2] = {
    { "effect", "sharpen" },
    { "effect", "gaussian" },
    { "matrix", "1 2 1; 2 4 2; 1 2 1" },
    { "effect", "blur" },
    { "effect", "box" },
    { "matrix", "0 -0.3 0; -0.3 2.2 -0.3; 0 -0.3 0" },
    { "effect", "emboss" },
    { "effect", "unsharp" },
    { "matrix", "1 0 2 0 1; 0 1 3 1 0; 2 3 4 3 2; 0 1 3 1 0; 1 0 2 0 1" },
  };
  const gchar *const *look = looks[step % G_N_ELEMENTS (looks)];
  const gboolean has_sigma =
      g_str_equal (look[1], "gaussian") || g_str_equal (look[1], "unsharp");

  g_object_freeze_notify (convolve);
  g_object_set (convolve, "matrix", NULL, NULL);
  gst_util_set_object_arg (convolve, look[0], look[1]);
  g_object_set (convolve, "sigma", has_sigma ? 0.8 + 0.2 * (step % 7) : 1,
      "radius", g_str_equal (look[1], "box") ? 1 + step % 10 : 1, "strength",
      0.5 + 0.25 * (step % 4), NULL);
  g_object_thaw_notify (convolve);
}

void
measure_live (const Options *options)
{
  Clip *clip = clip_new (options);
  Live live = { .total = (guint) (options->seconds * FRAME_RATE) };
  Pipeline *pipeline =
      pipeline_new (options, clip, capture_frame, show_frame, &live);

  live.pipeline = pipeline;
  live.feeder = feeder_new (options, clip, pipeline);
  g_object_set (pipeline->source, "is-live", TRUE, "min-latency",
      (gint64) frame_time (1), "max-latency",
      (gint64) frame_time (CAMERA_BUFFERS), NULL);
  g_object_set (pipeline->sink, "sync", TRUE, "async", TRUE, "qos", TRUE,
      "processing-deadline", (guint64) PROCESSING_DEADLINE, "max-lateness",
      (gint64) MAX_LATENESS, NULL);

  pipeline_start (pipeline->bin);
  for (guint i = 0; !pipeline_wait (pipeline->bin, CHANGE_INTERVAL); i++)
    change_settings (pipeline->filters->pdata[0], i);
  report ("dropped", live.total - live.shown);
  pipeline_free (pipeline);
  feeder_free (live.feeder);
  clip_free (clip);
}
