/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "gstclinput.h"
#include "gstclmixer.h"

G_BEGIN_DECLS

struct _GstClMixer
{
  GstAggregator parent;

  GstClEngine engine;
  GstClockID watch;
  guint flushed; /* atomic; a bit for each pad */

  /* The streaming thread's. Of the first input, only the pad and the caps are
   * used. */
  GstClMixerInput inputs[GST_CL_MAX_INPUTS];
  guint settled; /* a bit for each input that has the next output's frame */
  gboolean has_begun;
  gint64 link_deadline;
};

void gst_cl_mixer_class_init_events (GstAggregatorClass *klass);

/* Catches up with the pads that other threads have added, released or flushed.
 */
void gst_cl_mixer_follow_pads (GstClMixer *mixer);
/* Sends the segment first, which the parent class does only before a buffer. */
void gst_cl_mixer_push_timed_event (GstAggregator *mixer, GstEvent *event);

G_END_DECLS
