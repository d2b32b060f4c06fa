/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a pipeline flat out: a warm-up, the timed part, then checked frames.
 *
 * The sink hashes a spread of every frame that it reads. A frame's hash must
 * be the same in every round, which ties the timed frames to the checked ones.
 */
#include "feed.h"
#include "figures.h"
#include "verify.h"

#define HELD_OUTPUTS 8
/* A queue delivers in bursts, so intervals are taken over several frames. */
#define BURST_FRAMES 8
#define CHECKED_FRAMES 2

typedef enum
{
  PHASE_FIRST_USE, /* of each kernel and buffer */
  PHASE_SETTLING,  /* of the device's clocks */
  PHASE_TIMED,
  PHASE_CHECKED,
  N_PHASES,
} Phase;

typedef struct
{
  guint frame;
  gdouble ms;
  guint64 uploads, downloads;
} Mark;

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
  gint taken; /* atomic */

  /* The source's thread */
  Feeder *feeder;
  guint pushed;
  Phase phase;
  Mark start[N_PHASES];
  KernelClock *kernels; /* one for each filter */

  /* The sink's thread */
  GArray *taken_ms;
  guint64 *spreads; /* one for each frame of the clip */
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

static gboolean
phase_is_over (const Stream *stream)
{
  const Options *options = stream->options;
  const guint frames = stream->pushed - stream->start[stream->phase].frame;
  const gdouble seconds = (now_ms () - stream->start[stream->phase].ms) / 1000;
  const guint least = options->queue ? 2 * BURST_FRAMES : 3;

  switch (stream->phase) {
    case PHASE_FIRST_USE:
      return frames >= MAX (least, stream->clip->count) +
          (options->feed == FEED_DEVICE ? HELD_OUTPUTS : 0);
    case PHASE_SETTLING:
      return seconds >= MIN (options->seconds / 4, 1);
    case PHASE_TIMED:
      return frames >= least && seconds >= options->seconds;
    default:
      return !options->check || frames == CHECKED_FRAMES;
  }
}

static void
enter_next_phase (Stream *stream)
{
  const Phase phase = ++stream->phase;

  stream->start[phase] = (Mark){ stream->pushed, now_ms (),
    pipeline_stat (stream->pipeline, "uploads"),
    pipeline_stat (stream->pipeline, "downloads") };
  if (phase == PHASE_CHECKED && stream->options->check) {
    while ((guint) g_atomic_int_get (&stream->taken) < stream->pushed)
      g_usleep (G_USEC_PER_SEC / 100);
    verify_filters (stream->pipeline->filters, stream->options->filters);
  }
}

static void
feed_frame (gpointer data)
{
  Stream *stream = data;

  if (!stream->feeder)
    stream->feeder =
        feeder_new (stream->options, stream->clip, stream->pipeline);
  if (stream->options->feed == FEED_DEVICE)
    sample_kernel_times (stream);
  if (stream->phase < PHASE_CHECKED && phase_is_over (stream))
    enter_next_phase (stream);

  if (stream->phase == PHASE_CHECKED && phase_is_over (stream))
    pipeline_end (stream->pipeline);
  else
    feeder_push (stream->feeder, stream->pushed++);
}

static void
take_frame (GstBuffer *buffer, gpointer data)
{
  Stream *stream = data;
  guint number = stream->taken_ms->len;
  guint index = number % stream->clip->count;

  if (stream->options->feed == FEED_DEVICE)
    gst_buffer_replace (&stream->held[number % HELD_OUTPUTS], buffer);
  else if (number == index)
    stream->spreads[index] = read_spread (buffer);
  else if (stream->spreads[index] != read_spread (buffer))
    fail ("wrong output: frame %u differs from frame %u, although their "
          "input is the same",
        number, index);
  series_add (stream->taken_ms, now_ms ());
  g_atomic_int_inc (&stream->taken);
}

static void
check_transfers (const Stream *stream)
{
  const Mark *from = &stream->start[PHASE_TIMED];
  const Mark *to = &stream->start[PHASE_CHECKED];

  if (stream->taken_ms->len != stream->pushed)
    fail ("%u frames went in and %u came out", stream->pushed,
        stream->taken_ms->len);
  if (stream->options->feed == FEED_DEVICE) {
    if (to->uploads > from->uploads || to->downloads > from->downloads)
      fail ("frames were copied while kernels were timed");
  } else if (to->uploads > 0 &&
      to->uploads - from->uploads < to->frame - from->frame) {
    fail ("some timed frames were not uploaded");
  }
}

static gdouble
kernel_ms (const Stream *stream)
{
  gdouble sum = 0;

  for (guint i = 0; i < stream->pipeline->filters->len; i++) {
    if (filter_stat (stream->pipeline->filters->pdata[i], "frames") > 0)
      sum += series_median (stream->kernels[i].times_ms);
  }
  return sum;
}

static gdouble
frame_ms (const Stream *stream)
{
  const guint span = stream->options->queue ? BURST_FRAMES : 1;
  const GArray *taken = stream->taken_ms;
  g_autoptr (GArray) intervals = series_new ();

  for (guint i = stream->start[PHASE_TIMED].frame;
       i < stream->start[PHASE_CHECKED].frame; i++)
    series_add (
        intervals, (series_at (taken, i) - series_at (taken, i - span)) / span);
  return series_median (intervals);
}

void
measure_stream (const Options *options)
{
  Stream stream = {
    .options = options, .clip = clip_new (options), .taken_ms = series_new ()
  };
  Pipeline *pipeline =
      pipeline_new (options, stream.clip, feed_frame, take_frame, &stream);
  const guint n_filters = pipeline->filters->len;

  stream.pipeline = pipeline;
  stream.spreads = g_new (guint64, stream.clip->count);
  stream.kernels = g_new0 (KernelClock, n_filters);
  for (guint i = 0; i < n_filters; i++)
    stream.kernels[i].times_ms = series_new ();
  if (options->feed == FEED_DEVICE)
    keep_output_on_device (pipeline);

  pipeline_start (pipeline->bin);
  pipeline_wait (pipeline->bin, GST_CLOCK_TIME_NONE);
  check_transfers (&stream);
  if (options->feed == FEED_DEVICE)
    report ("kernel-ms", kernel_ms (&stream));
  else
    report ("frame-ms", frame_ms (&stream));

  pipeline_free (pipeline);
  for (guint i = 0; i < n_filters; i++)
    g_array_unref (stream.kernels[i].times_ms);
  for (guint i = 0; i < HELD_OUTPUTS; i++)
    gst_clear_buffer (&stream.held[i]);
  feeder_free (stream.feeder);
  clip_free (stream.clip);
  g_array_unref (stream.taken_ms);
  g_free (stream.kernels);
  g_free (stream.spreads);
}
