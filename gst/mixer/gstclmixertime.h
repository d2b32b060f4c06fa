/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Picks the frame of a further input that goes with one of the first. */

#pragma once

#include "gstclinput.h"

G_BEGIN_DECLS

/* In running time. Either may be GST_CLOCK_STIME_NONE. */
typedef struct
{
  GstClockTimeDiff start, end;
} GstClInterval;

GstClInterval gst_cl_interval_of (GstAggregatorPad *pad, GstBuffer *buffer);

/* Whether @buffer only marks a time without a picture. */
gboolean gst_cl_buffer_is_gap (GstBuffer *buffer);

/* Moves @input on towards @now. FALSE if a frame that is still to come may be
 * the one. */
gboolean gst_cl_mixer_input_advance (GstClMixerInput *input, GstClInterval now);

G_END_DECLS
