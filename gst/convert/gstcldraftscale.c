/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Steps with any separable filter, for scale.cl. */

#include "gstcldraft.h"

/* The most taps across that are summed at once, which keeps rounding errors
 * small. */
#define SEGMENT 128
#define SHARED_ROWS 4

/* Whether a line of @columns holds the inputs of each @count outputs, with a
 * segment of their taps. */
static gboolean
fits_line (const GstClDraft *self, gint columns, gint count)
{
  const gint room = columns - 2 * self->lanes;

  for (gint grid = 0; grid < 2; grid++) {
    const GstClWeights *weights = self->weights[grid][ACROSS];

    for (gint i = 0; weights && i < weights->count; i++) {
      if (ABS (weights->firsts[MIN (i + count, weights->count) - 1] -
              weights->firsts[i]) +
              MIN (weights->taps, SEGMENT) >
          room)
        return FALSE;
    }
  }
  return TRUE;
}

/* Lets several rows of output share each load, and returns how many do. That
 * adds taps of zero, which would spread a float's NaN, and which pay only for
 * filters that overlap widely. */
static gint
share_rows (GstClDraft *self)
{
  const GstClMethod method = self->step->method;

  if (self->step->source->layout.bits == 32 ||
      (method != GST_CL_METHOD_CATROM && method != GST_CL_METHOD_LANCZOS))
    return 1;

  for (gint grid = 0; grid < 2; grid++) {
    if (self->weights[grid][DOWN])
      self->weights[grid][DOWN] =
          gst_cl_weights_share (self->weights[grid][DOWN], SHARED_ROWS);
  }
  return SHARED_ROWS;
}

void
gst_cl_draft_launch_scale (GstClDraft *self, gint width, gint height)
{
  const GstClDevice *device = self->plan->device;
  const gint lanes = self->lanes;
  KernelConvert *settings = &self->settings;
  const gint shared = share_rows (self);
  gint columns = SCALE_LINE (device->cpu_variants, (gint) device->local_bytes);
  gint blocks =
      device->cpu_variants ? SCALE_CPU_SPAN / lanes : (gint) device->group_size;

  /* Shared rows take a work-item so long that it gets only one vector. */
  if (!device->cpu_variants && shared > 1)
    columns = CLAMP (lanes * blocks, 2 * SEGMENT, columns);
  settings->run = lanes;
  while (!fits_line (self, columns, blocks * settings->run)) {
    if (blocks > 1)
      blocks--;
    else
      settings->run /= 2;
  }

  const gint all = gst_cl_divide_up (width, settings->run);
  settings->span =
      gst_cl_divide_up (all, gst_cl_divide_up (all, blocks)) * lanes;
  settings->width = width;
  settings->segment = SEGMENT;
  settings->transposes = self->step->geometry.transposes;
  settings->least_weight = (gfloat) self->step->least_weight;
  for (gint grid = 0; grid < 2; grid++) {
    if (self->weights[grid][DOWN]) {
      gst_cl_draft_add_weights (
          self, self->weights[grid][DOWN], lanes, FALSE, &settings->down[grid]);
      gst_cl_draft_add_weights (self, self->weights[grid][ACROSS],
          settings->run, !device->cpu_variants, &settings->across[grid]);
    }
  }
  g_string_append_printf (self->words, " WEIGHS=%d SHARED=%d",
      self->step->least_weight != 0, shared);
  gst_cl_launch_by_tiles (
      gst_cl_draft_add_launch (self, "convert/scale.cl",
          self->step->least_weight ? "scale by alpha" : "scale", all * lanes,
          height),
      device->cpu_variants ? all * lanes : settings->span, lanes);
}
