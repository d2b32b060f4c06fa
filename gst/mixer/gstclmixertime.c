/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmixertime.h"

/* Some containers round their timestamps to milliseconds. */
#define TOLERANCE GST_MSECOND

static GstClockTimeDiff
find_running_time (const GstSegment *segment, GstClockTime time)
{
  GstClockTime size = 0;
  const gint sign =
      segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (time)
      ? gst_segment_to_running_time_full (segment, GST_FORMAT_TIME, time, &size)
      : 0;

  return sign ? sign * (GstClockTimeDiff) size : GST_CLOCK_STIME_NONE;
}

GstClInterval
gst_cl_interval_of (GstAggregatorPad *pad, GstBuffer *buffer)
{
  const GstClockTime pts = GST_BUFFER_PTS (buffer);
  const gboolean has_end =
      GST_CLOCK_TIME_IS_VALID (pts) && GST_BUFFER_DURATION_IS_VALID (buffer);

  GST_OBJECT_LOCK (pad);
  const GstClockTimeDiff first = find_running_time (&pad->segment, pts),
                         last = has_end
      ? find_running_time (&pad->segment, pts + GST_BUFFER_DURATION (buffer))
      : GST_CLOCK_STIME_NONE;
  GST_OBJECT_UNLOCK (pad);

  /* In reverse, a frame begins with its end. */
  return has_end && last < first ? (GstClInterval){ last, first }
                                 : (GstClInterval){ first, last };
}

gboolean
gst_cl_buffer_is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0;
}

/* An unknown time is later than none. */
static gboolean
is_later (GstClockTimeDiff time, GstClockTimeDiff other)
{
  return time > other + (GstClockTimeDiff) TOLERANCE;
}

/* A frame stays queued for as long as it is needed, as the parent class waits
 * while a pad has nothing queued. */
gboolean
gst_cl_mixer_input_advance (GstClMixerInput *self, GstClInterval now)
{
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (self->pad);

  if (!next)
    return gst_aggregator_pad_is_eos (self->pad);

  const GstClInterval own = gst_cl_interval_of (self->pad, next);
  const gboolean is_timed = GST_CLOCK_STIME_IS_VALID (own.start) &&
      GST_CLOCK_STIME_IS_VALID (now.start);
  const gboolean is_early = is_timed && is_later (own.start, now.start);
  const gboolean needs_frame = !self->frame || self->is_stale;

  if (!gst_cl_buffer_is_gap (next) && (!is_early || needs_frame))
    gst_cl_mixer_input_set_frame (self, next);
  if (self->frame && is_timed &&
      (is_early || is_later (own.end, MAX (now.start, now.end))))
    return TRUE;

  gst_aggregator_pad_drop_buffer (self->pad);
  return self->frame && (!is_timed || is_later (own.end, now.start));
}
