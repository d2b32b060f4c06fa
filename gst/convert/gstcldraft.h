/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A launch of a step, while it is being planned. */

#pragma once

#include "gstclstep.h"

G_BEGIN_DECLS

#define ACROSS 0
#define DOWN 1

/* Weights that are this close are the same. */
#define TOLERANCE 1e-9

typedef struct
{
  GstClPlan *plan;
  const GstClStep *step;
  /* Those of its writes. With two, each reads the grid of its own number. */
  const GstClOutputs *outputs;
  gint n_writes;
  GstClField field;
  gint lanes; /* of the kernels' vectors */

  KernelConvert settings;
  GString *words; /* of its variant */
  gint buffers[CHANNELS];
  /* By grid and by the input's axis; NULL for a grid that is not read. */
  GstClWeights *weights[2][2];
  gdouble pitch[2]; /* by grid: the inputs across to an output */
} GstClDraft;

/* The write that reads @grid. */
static inline gint
gst_cl_draft_find_write (const GstClDraft *self, gint grid)
{
  return MIN (grid, self->n_writes - 1);
}

/* A vector has @run outputs, and its other lanes repeat the last. A block is
 * one vector, or else all. */
void gst_cl_draft_add_weights (GstClDraft *self, const GstClWeights *weights,
    gint run, gboolean is_one_block, KernelWeights *fitted);

/* The caller has set each write's x1, y1 and span. A work-group takes @strip
 * rows. */
void gst_cl_draft_add_launch (
    GstClDraft *self, const gchar *file, const gchar *body, gint strip);

/* Whether write @g has whole pixels of bytes, whose codes need no matrix. An
 * alpha that the input lacks is opaque. */
gboolean gst_cl_draft_keeps_bytes (
    const GstClDraft *self, gint g, gboolean has_alpha);

/* Whether direct.cl can read @grid. If so, it sets the grid's phases. */
gboolean gst_cl_draft_fit_direct (GstClDraft *self, gint grid);
void gst_cl_draft_launch_direct (GstClDraft *self);

void gst_cl_draft_launch_scale (GstClDraft *self);

G_END_DECLS
