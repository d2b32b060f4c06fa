/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A further input of a mixer: its current frame, on the device and in the form
 * that the code reads. Only the streaming thread uses it. */

#pragma once

#include "engine/gstclengine.h"

#include <gst/base/gstaggregator.h>

G_BEGIN_DECLS

typedef struct
{
  GstAggregatorPad *pad; /* NULL if there is no such input */
  GstCaps *next_caps;    /* of the frames that are still to come */

  GstBuffer *frame; /* as it came, or NULL before the first */
  GstCaps *caps;
  gboolean is_stale; /* from before a flush */

  /*< private >*/
  GstClStream *stream;
  GstClOp *op;
  GstClConversion conversion;
  GstBuffer *converted;
  gboolean is_configured, is_for_pixels;
} GstClMixerInput;

/* Also removes it from the engine's stream. */
void gst_cl_mixer_input_clear (
    GstClMixerInput *input, GstClEngine *engine, guint index);

void gst_cl_mixer_input_set_frame (GstClMixerInput *input, GstBuffer *frame);
/* Gives upstream's pool its buffer back. */
void gst_cl_mixer_input_copy_frame (GstClMixerInput *input);
/* After the first input's caps have changed. */
void gst_cl_mixer_input_reconfigure (GstClMixerInput *input);

/* Makes it the engine's input @index, and sets that buffer of @job. Each frame
 * is converted once. It posts its own errors. */
GstFlowReturn gst_cl_mixer_input_prepare (
    GstClMixerInput *input, GstClEngine *engine, guint index, GstClJob *job);

G_END_DECLS
