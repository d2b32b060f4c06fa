/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A launch of a step, while it is being planned. */

#pragma once

#include "gstclstep.h"

G_BEGIN_DECLS

#define ACROSS 0
#define DOWN 1

/* Weights that are this close are the same. */
#define TOLERANCE 1e-9
#define GPU_ROWS 1

typedef struct
{
  GstClPlan *plan;
  const GstClStep *step;
  const GstClOutputs *outputs;
  GstClField field;
  gint lanes; /* of the kernels' vectors */

  KernelConvert settings;
  GString *words; /* of its variant */
  gint buffers[CHANNELS];
  /* By grid and by the input's axis; NULL for a grid that is not read. */
  GstClWeights *weights[2][2];
  gdouble pitch[2]; /* by grid: the inputs across to an output */
} GstClDraft;

/* A vector has @run outputs, and its other lanes repeat the last. A block is
 * one vector, or else all. */
void gst_cl_draft_add_weights (GstClDraft *self, const GstClWeights *weights,
    gint run, gboolean is_one_block, KernelWeights *fitted);

GstClLaunch *gst_cl_draft_add_launch (GstClDraft *self, const gchar *file,
    const gchar *body, gint width, gint height);

/* Whether the outputs are whole pixels of bytes, whose codes need no matrix. An
 * alpha that the input lacks is opaque. */
gboolean gst_cl_draft_keeps_bytes (const GstClDraft *self, gboolean has_alpha);

/* FALSE if the step is not of that kind. */
gboolean gst_cl_draft_launch_direct (GstClDraft *self, gint width, gint height);

/* @width and @height are along the input's axes. */
void gst_cl_draft_launch_scale (GstClDraft *self, gint width, gint height);

G_END_DECLS
