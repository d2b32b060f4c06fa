/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs pipelines flat out: a warm-up, the timed part, then one checked round.
 *
 * The sink hashes a spread of every frame that it reads. A frame's hash must
 * be the same in every round, which ties the timed frames to the checked ones.
 */
#include "feed.h"
#include "figures.h"
#include "measures.h"
#include "usage.h"
#include "verify.h"

#define POLL_MICROSECONDS 10000
#define HELD_OUTPUTS 8
/* A queue delivers in bursts, so intervals are taken over several frames. */
#define BURST_FRAMES 8
#define FILL_QUEUE_MICROSECONDS 250000

typedef enum
{
  PHASE_WARM_UP,
  PHASE_TIMED,
  PHASE_CHECKED,
} Phase;

typedef struct
{
  guint64 kernel_time, timed_frames;
  GArray *times_ms;
} KernelClock;

typedef struct
{
  const Options *options;
  Clip *clip;
  Pipeline *pipeline;
  gint wanted_phase, taken; /* atomic */
  guint goal; /* the value of `taken` that the main thread waits for */

  /* The source's thread */
  Phase phase;
  Feeder *feeder;
  GArray *pushed_ms;
  guint first_timed, first_checked;
  guint64 uploads, downloads; /* during the timed part */
  KernelClock *kernels;       /* one for each filter */

  /* The sink's thread */
  GArray *taken_ms;
  GArray *spreads;
  GstBuffer *held[HELD_OUTPUTS];
} Stream;

static void
sample_kernel_times (Stream *stream)
{
  for (guint i = 0; i < stream->pipeline->filters->len; i++) {
    GstElement *filter = stream->pipeline->filters->pdata[i];
    KernelClock *clock = &stream->kernels[i];
    guint64 time = filter_stat (filter, "kernel-time");
    guint64 frames = filter_stat (filter, "timed-frames");

    if (stream->phase == PHASE_TIMED && frames > clock->timed_frames)
      series_add (clock->times_ms,
          (gdouble) (time - clock->kernel_time) / GST_MSECOND /
              (gdouble) (frames - clock->timed_frames));
    clock->kernel_time = time;
    clock->timed_frames = frames;
  }
}

static void
enter_next_phase (Stream *stream)
{
  guint number = stream->pushed_ms->len;

  /* The counters on entering the timed part, then their growth during it. */
  stream->uploads =
      pipeline_stat (stream->pipeline, "uploads") - stream->uploads;
  stream->downloads =
      pipeline_stat (stream->pipeline, "downloads") - stream->downloads;
  if (++stream->phase == PHASE_TIMED) {
    stream->first_timed = number;
    return;
  }
  stream->first_checked = number;
  while ((guint) g_atomic_int_get (&stream->taken) < number)
    g_usleep (POLL_MICROSECONDS);
}

static void
feed_frame (gpointer data)
{
  Stream *stream = data;
  const Options *options = stream->options;
  guint number = stream->pushed_ms->len;

  if (!stream->feeder) {
    stream->feeder = feeder_new (options->feed, stream->clip, stream->pipeline);
    feeder_scatter_regions (stream->feeder, options);
  }
  if (options->feed == FEED_DEVICE)
    sample_kernel_times (stream);
  if ((Phase) g_atomic_int_get (&stream->wanted_phase) > stream->phase) {
    enter_next_phase (stream);
    if (stream->phase == PHASE_CHECKED && options->check)
      verify_filters (stream->pipeline->filters, options->filters);
  }

  if (stream->phase == PHASE_CHECKED &&
      (!options->check ||
          number == stream->first_checked + stream->clip->count)) {
    gst_app_src_end_of_stream (GST_APP_SRC (stream->pipeline->source));
    return;
  }
  series_add (stream->pushed_ms, now_ms ());
  feeder_push (stream->feeder, number);
}

static void
take_frame (GstBuffer *buffer, gpointer data)
{
  Stream *stream = data;
  guint number = stream->taken_ms->len;
  guint index = number % stream->clip->count;

  /* Once a queue has been full, the memory in use is at its peak. */
  if (stream->options->queue && number == 0)
    g_usleep (FILL_QUEUE_MICROSECONDS);

  if (stream->options->feed == FEED_DEVICE) {
    gst_buffer_replace (&stream->held[number % HELD_OUTPUTS], buffer);
  } else {
    guint64 spread = read_spread (buffer);

    if (number == index)
      g_array_append_val (stream->spreads, spread);
    else if (spread != g_array_index (stream->spreads, guint64, index))
      fail ("wrong output: frame %u differs from frame %u, although their "
            "input is the same",
          number, index);
  }
  series_add (stream->taken_ms, now_ms ());
  g_atomic_int_inc (&stream->taken);
}

static void
stream_start (Stream *stream)
{
  guint n_filters;

  stream->pipeline = pipeline_new (
      stream->options, stream->clip, feed_frame, take_frame, stream);
  stream->pushed_ms = series_new ();
  stream->taken_ms = series_new ();
  stream->spreads = g_array_new (FALSE, FALSE, sizeof (guint64));
  n_filters = stream->pipeline->filters->len;
  stream->kernels = g_new0 (KernelClock, n_filters);
  for (guint i = 0; i < n_filters; i++)
    stream->kernels[i].times_ms = series_new ();
  if (stream->options->feed == FEED_DEVICE)
    keep_output_on_device (stream->pipeline);
  pipeline_start (stream->pipeline);
}

static void
stream_clear (Stream *stream)
{
  for (guint i = 0; i < stream->pipeline->filters->len; i++)
    g_array_unref (stream->kernels[i].times_ms);
  g_free (stream->kernels);
  pipeline_free (stream->pipeline);
  for (guint i = 0; i < HELD_OUTPUTS; i++)
    gst_clear_buffer (&stream->held[i]);
  feeder_free (stream->feeder);
  clip_free (stream->clip);
  g_array_unref (stream->pushed_ms);
  g_array_unref (stream->taken_ms);
  g_array_unref (stream->spreads);
}

/* Returns when @seconds have passed and every sink has had @frames more. */
static void
run_phase (Stream *streams, Phase phase, gdouble seconds, guint frames)
{
  gint n_streams = streams->options->streams;
  gdouble end = now_ms () + seconds * 1000;
  gboolean done = FALSE;

  for (gint i = 0; i < n_streams; i++) {
    g_atomic_int_set (&streams[i].wanted_phase, phase);
    streams[i].goal = g_atomic_int_get (&streams[i].taken) + frames;
  }
  while (!done) {
    g_usleep (POLL_MICROSECONDS);
    done = now_ms () >= end;
    for (gint i = 0; i < n_streams; i++) {
      if (pipeline_wait (streams[i].pipeline, 0))
        fail ("the stream ended early");
      done &= (guint) g_atomic_int_get (&streams[i].taken) >= streams[i].goal;
    }
  }
}

static void
check_transfers (const Stream *stream)
{
  guint64 frames = stream->first_checked - stream->first_timed;

  if (stream->taken_ms->len != stream->pushed_ms->len)
    fail ("%u frames went in and %u came out", stream->pushed_ms->len,
        stream->taken_ms->len);
  if (stream->options->feed == FEED_DEVICE) {
    if (stream->uploads || stream->downloads)
      fail ("frames were copied while kernels were timed");
  } else if (pipeline_stat (stream->pipeline, "uploads") > 0 &&
      stream->uploads < frames) {
    fail ("some timed frames were not uploaded");
  }
}

static void
report_kernel_time (const Stream *stream)
{
  gdouble sum = 0;

  for (guint i = 0; i < stream->pipeline->filters->len; i++)
    sum += series_percentile (stream->kernels[i].times_ms, 50);
  report ("kernel-ms", sum);
}

static void
report_frame_times (const Stream *streams)
{
  const Options *options = streams->options;
  guint span = options->queue ? BURST_FRAMES : 1;
  g_autoptr (GArray) intervals = series_new ();
  g_autoptr (GArray) latencies = series_new ();

  for (const Stream *s = streams; s < streams + options->streams; s++) {
    for (guint i = s->first_timed; i < s->first_checked; i++) {
      gdouble taken = series_at (s->taken_ms, i);

      series_add (latencies, taken - series_at (s->pushed_ms, i));
      series_add (
          intervals, (taken - series_at (s->taken_ms, i - span)) / span);
    }
  }
  report ("frame-ms", series_percentile (intervals, 50));
  report ("latency-ms", series_percentile (latencies, 50));
  report ("latency-p99-ms", series_percentile (latencies, 99));
}

static void
report_counts (const Stream *streams, gdouble start_ms, gdouble end_ms)
{
  gdouble frames = 0, in_time = 0, uploads = 0, downloads = 0, builds = 0;

  for (const Stream *s = streams; s < streams + streams->options->streams;
       s++) {
    for (guint i = 0; i < s->taken_ms->len; i++) {
      gdouble taken = series_at (s->taken_ms, i);

      in_time += taken >= start_ms && taken < end_ms;
    }
    frames += s->first_checked - s->first_timed;
    uploads += (gdouble) s->uploads;
    downloads += (gdouble) s->downloads;
    builds += (gdouble) pipeline_stat (s->pipeline, "builds");
  }
  report ("timed-frames", frames);
  report ("frames-per-second", in_time * 1000 / (end_ms - start_ms));
  report ("uploads-per-frame", uploads / frames);
  report ("downloads-per-frame", downloads / frames);
  report ("builds", builds);
}

static void
report_usage (const Usage *idle, const Usage *warm, const Usage *timed)
{
  report ("contexts", timed->contexts);
  report ("timed-allocations", timed->allocations - warm->allocations);
  report ("buffer-bytes", (gdouble) timed->buffer_bytes);
  report ("resident-bytes",
      (gdouble) timed->resident_bytes - (gdouble) idle->resident_bytes);
}

void
measure_stream (const Options *options)
{
  g_autofree Stream *streams = g_new0 (Stream, options->streams);
  Stream *const last = streams + options->streams - 1;
  guint least_frames = options->queue ? 2 * BURST_FRAMES : 3;
  gdouble start_ms, end_ms;
  Usage idle, warm, timed;

  g_assert (streams <= last);
  for (Stream *s = streams; s <= last; s++) {
    s->options = options;
    s->clip = clip_new (options, s - streams);
    for (guint i = 0; i < s->clip->count; i++)
      usage_exclude (s->clip->frames[i], s->clip->size);
  }
  idle = usage_now ();
  for (Stream *s = streams; s <= last; s++)
    stream_start (s);

  /* Once every buffer has been used, let the device's clocks settle too. */
  run_phase (streams, PHASE_WARM_UP, 0,
      streams->clip->count + (options->feed == FEED_DEVICE ? HELD_OUTPUTS : 0));
  run_phase (streams, PHASE_WARM_UP, MIN (options->seconds / 4, 1),
      options->queue ? BURST_FRAMES : 0);
  warm = usage_now ();
  start_ms = now_ms ();
  run_phase (streams, PHASE_TIMED, options->seconds, least_frames);
  end_ms = now_ms ();
  timed = usage_now ();

  for (Stream *s = streams; s <= last; s++)
    g_atomic_int_set (&s->wanted_phase, PHASE_CHECKED);
  for (Stream *s = streams; s <= last; s++) {
    pipeline_wait (s->pipeline, GST_CLOCK_TIME_NONE);
    check_transfers (s);
  }

  if (options->feed == FEED_DEVICE)
    report_kernel_time (streams);
  else
    report_frame_times (streams);
  report ("frame-bytes", (gdouble) streams->clip->size);
  report_counts (streams, start_ms, end_ms);
  report_usage (&idle, &warm, &timed);
  for (Stream *s = streams; s <= last; s++)
    stream_clear (s);
}
