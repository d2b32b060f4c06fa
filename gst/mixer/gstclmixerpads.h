/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A mixer's sink pads by their numbers, for any thread. */

#pragma once

#include "plan/gstclplan.h"

#include <gst/base/gstaggregator.h>

G_BEGIN_DECLS

/* A new reference, or NULL. */
GstAggregatorPad *gst_cl_mixer_get_pad (gpointer mixer, guint index);
guint gst_cl_mixer_pad_get_index (gpointer pad);
/* A bit for each that there is. */
guint gst_cl_mixer_list_pads (gpointer mixer);

/* As GstAggregator's create_new_pad(). */
GstAggregatorPad *gst_cl_mixer_create_pad (GstAggregator *mixer,
    GstPadTemplate *templ, const gchar *name, const GstCaps *caps);

/* Warns of each pad that keeps the others waiting for its first frame, until
 * the result is unscheduled. */
GstClockID gst_cl_mixer_watch_pads (GstAggregator *mixer);
/* That pad has had a frame. */
void gst_cl_mixer_pad_mark_begun (GstAggregatorPad *pad, gboolean has_begun);

/* Follows a flushing seek that some inputs could not take part in. */
void gst_cl_mixer_excuse_unseekable_pads (
    GstAggregator *mixer, GstAggregatorClass *parent_class, guint32 seqnum);
/* Whether upstream says that it cannot seek in time. */
gboolean gst_cl_mixer_pad_is_unseekable (GstAggregatorPad *pad);

G_END_DECLS
