/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A 60 Hz camera through all three elements, into a sink that keeps time as a
 * display does, while the settings change ten times a second. Given several
 * formats, it moves to the next one every second. Without preloading, all that
 * begins once the helper is done. */
#include "feed.h"
#include "figures.h"
#include "measures.h"

/* A camera that has filled all its buffers skips pictures. */
#define CAMERA_BUFFERS 4
#define CHANGE_INTERVAL (100 * GST_MSECOND)
/* GstVideoSink's own values */
#define PROCESSING_DEADLINE (15 * GST_MSECOND)
#define MAX_LATENESS (5 * GST_MSECOND)

typedef struct
{
  GPtrArray *clips, *feeders; /* one for each format */
  Pipeline *pipeline;
  guint next, total;
  gint first; /* atomic: the frame that the count starts at, or G_MAXINT */
  guint shown, late;
  /* Before that: the frames from the first that was on time. */
  guint first_on_time, shown_before;
  gint on_time; /* atomic: there has been one */
} Live;

static GstClockTime
running_time (const Live *live)
{
  GstClockTime time =
      gst_element_get_current_running_time (live->pipeline->source);

  return GST_CLOCK_TIME_IS_VALID (time) ? time : 0;
}

static void
capture_frame (gpointer data)
{
  Live *live = data;
  const GstClockTime now = running_time (live);

  while (now >= frame_time (live->next + 1 + CAMERA_BUFFERS))
    live->next++;

  const guint first = g_atomic_int_get (&live->first);
  if (live->next >= first + live->total) {
    gst_app_src_end_of_stream (GST_APP_SRC (live->pipeline->source));
    return;
  }
  /* A picture is stamped with the start of its exposure and ready at the end.
   */
  if (now < frame_time (live->next + 1))
    g_usleep (GST_TIME_AS_USECONDS (frame_time (live->next + 1) - now));

  const guint format =
      (MAX (live->next, first) - first) / FRAME_RATE % live->clips->len;
  const Clip *clip = live->clips->pdata[format];

  gst_app_src_set_caps (GST_APP_SRC (live->pipeline->source), clip->caps);
  feeder_push (live->feeders->pdata[format], live->next++);
}

static void
show_frame (GstBuffer *buffer, gpointer data)
{
  Live *live = data;
  GstClockTime due =
      GST_BUFFER_PTS (buffer) + frame_time (1) + PROCESSING_DEADLINE;

  read_spread (buffer);

  const gboolean late = running_time (live) > due + frame_time (1);
  const guint number = gst_util_uint64_scale_round (
      GST_BUFFER_PTS (buffer), FRAME_RATE, GST_SECOND);

  if (number >= (guint) g_atomic_int_get (&live->first)) {
    live->shown++;
    live->late += late;
  } else if (live->shown_before > 0 || !late) {
    if (live->shown_before++ == 0)
      live->first_on_time = number;
    g_atomic_int_set (&live->on_time, TRUE);
  }
}

static void
change_settings (GPtrArray *filters, guint step)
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
    { "effect", "detect-edges" },
    { "effect", "sobel-x" },
  };
  static const gchar *const gradients[] = { "sobel", "scharr", "prewitt" };
  const gchar *const *look = looks[step % G_N_ELEMENTS (looks)];
  GObject *convolve = filters->pdata[0], *magnitude = filters->pdata[1];
  const gboolean has_sigma =
      g_str_equal (look[1], "gaussian") || g_str_equal (look[1], "unsharp");

  g_object_freeze_notify (convolve);
  gst_util_set_object_arg (convolve, look[0], look[1]);
  g_object_set (convolve, "sigma", has_sigma ? 0.8 + 0.2 * (step % 7) : 1,
      "radius", g_str_equal (look[1], "box") ? 1 + step % 10 : 1, "strength",
      0.5 + 0.25 * (step % 4), NULL);
  g_object_thaw_notify (convolve);
  gst_util_set_object_arg (
      magnitude, "gradient", gradients[step % G_N_ELEMENTS (gradients)]);
  g_object_set (magnitude, "scale", 0.25 + 0.125 * (step % 8), NULL);
  g_object_set (filters->pdata[2], "value", 120.0 + step % 100, NULL);
}

static void
wait_for_helper (Live *live)
{
  while (!g_atomic_int_get (&live->on_time))
    pipeline_wait (live->pipeline, CHANGE_INTERVAL);

  const gdouble start = now_ms ();
  while (pipeline_stat (live->pipeline, "pending-builds") > 0)
    pipeline_wait (live->pipeline, CHANGE_INTERVAL);
  report ("helper-seconds", (now_ms () - start) / 1000);
  g_atomic_int_set (
      &live->first, (gint) (running_time (live) / frame_time (1)) + 1);
}

void
measure_live (const Options *given)
{
  Options options = *given;
  Live live = { .total = (guint) (given->seconds * FRAME_RATE),
    .first = given->preload ? 0 : G_MAXINT };
  g_auto (GStrv) formats = g_strsplit (given->format, ",", -1);
  guint changes = 0;

  options.filters = "clconvolve ! clmagnitude ! clthreshtop value=200";
  live.clips = g_ptr_array_new_with_free_func ((GDestroyNotify) clip_free);
  live.feeders = g_ptr_array_new_with_free_func ((GDestroyNotify) feeder_free);
  for (guint i = 0; formats[i]; i++) {
    options.format = formats[i];
    g_ptr_array_add (live.clips, clip_new (&options, 0));
  }
  if (live.clips->len == 0)
    fail ("--format is empty");

  live.pipeline = pipeline_new (
      &options, live.clips->pdata[0], capture_frame, show_frame, &live);
  for (guint i = 0; i < live.clips->len; i++)
    g_ptr_array_add (live.feeders,
        feeder_new (FEED_ORDINARY, live.clips->pdata[i], live.pipeline));
  g_object_set (live.pipeline->source, "is-live", TRUE, "min-latency",
      (gint64) frame_time (1), "max-latency",
      (gint64) frame_time (CAMERA_BUFFERS), NULL);
  g_object_set (live.pipeline->sink, "sync", TRUE, "async", TRUE, "qos", TRUE,
      "processing-deadline", (guint64) PROCESSING_DEADLINE, "max-lateness",
      (gint64) MAX_LATENESS, NULL);

  for (guint i = 0; i < live.pipeline->filters->len; i++)
    g_object_set (
        live.pipeline->filters->pdata[i], "preload", given->preload, NULL);
  pipeline_start (live.pipeline);
  if (!given->preload)
    wait_for_helper (&live);
  while (!pipeline_wait (live.pipeline, CHANGE_INTERVAL))
    change_settings (live.pipeline->filters, changes++);

  report ("frames", live.total);
  report ("dropped", live.total - live.shown);
  report ("dropped-while-building",
      live.first - live.first_on_time - live.shown_before);
  report ("late", live.late);
  report ("changes", changes);
  report ("builds", (gdouble) pipeline_stat (live.pipeline, "builds"));
  pipeline_free (live.pipeline);
  g_ptr_array_unref (live.feeders);
  g_ptr_array_unref (live.clips);
}
