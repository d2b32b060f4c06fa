/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Steps with any separable filter, for scale.cl. */

#include "gstcldraft.h"

#define SHARED_ROWS 4

/* Whether a line of @columns holds the inputs of each @count outputs of write
 * @g, with a segment of their taps. */
static gboolean
fits_line (const GstClDraft *self, gint g, gint columns, gint count)
{
  const gint room = columns - 2 * self->lanes;

  for (gint grid = 0; grid < 2; grid++) {
    const GstClWeights *weights = self->weights[grid][ACROSS];

    if (!weights || gst_cl_draft_find_write (self, grid) != g)
      continue;
    for (gint i = 0; i < weights->count; i++) {
      if (ABS (weights->firsts[MIN (i + count, weights->count) - 1] -
              weights->firsts[i]) +
              MIN (weights->taps, SCALE_SEGMENT) >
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

static void
fit_blocks (GstClDraft *self, gint g)
{
  const GstClDevice *device = self->plan->device;
  const gboolean transposes = self->step->geometry.transposes;
  const gint lanes = self->lanes;
  KernelOutputs *outputs = &self->settings.outputs[g];
  const gint columns =
      SCALE_LINE (device->cpu_variants, (gint) device->local_bytes);
  gint blocks = device->cpu_variants
      ? SCALE_SPAN (TRUE) / lanes
      : MIN (SCALE_SPAN (FALSE) / lanes, (gint) device->group_size);

  outputs->run = lanes;
  while (!fits_line (self, g, columns, blocks * outputs->run)) {
    if (blocks > 1)
      blocks--;
    else
      outputs->run /= 2;
  }

  const gint all = gst_cl_divide_up (outputs->size.s[transposes], outputs->run);
  outputs->span =
      gst_cl_divide_up (all, gst_cl_divide_up (all, blocks)) * lanes;
  outputs->x1 = all * lanes;
  outputs->y1 = outputs->size.s[!transposes];
}

/* Whether the taps may have several segments, now or after a live change. */
static gboolean
is_long (const GstClDraft *self)
{
  gboolean found = self->step->is_general || self->step->geometry.transposes;

  for (gint k = 0; k < 4; k++) {
    const GstClWeights *weights = self->weights[k / 2][k % 2];

    found |= weights && weights->taps > SCALE_SEGMENT;
  }
  return found;
}

void
gst_cl_draft_launch_scale (GstClDraft *self)
{
  static const gchar *const bodies[2][2] = { { "scale",
                                                 "scale in shared rows" },
    { "scale by alpha", "scale by alpha in shared rows" } };
  const GstClDevice *device = self->plan->device;
  const gint lanes = self->lanes;
  KernelConvert *settings = &self->settings;
  const gint shared = share_rows (self);

  for (gint g = 0; g < self->n_writes; g++)
    fit_blocks (self, g);
  settings->transposes = self->step->geometry.transposes;
  settings->least_weight = (gfloat) self->step->least_weight;
  for (gint grid = 0; grid < 2; grid++) {
    if (self->weights[grid][DOWN]) {
      gst_cl_draft_add_weights (
          self, self->weights[grid][DOWN], lanes, FALSE, &settings->down[grid]);
      gst_cl_draft_add_weights (self, self->weights[grid][ACROSS],
          settings->outputs[gst_cl_draft_find_write (self, grid)].run,
          !device->cpu_variants, &settings->across[grid]);
    }
  }
  g_string_append_printf (self->words, " WEIGHS=%d SHARED=%d IS_LONG=%d",
      self->step->least_weight != 0, shared, is_long (self));

  const gchar *body = bodies[self->step->least_weight != 0][shared > 1];
  gst_cl_draft_add_launch (self, "convert/scale.cl",
      self->n_writes > 1 ? gst_cl_join_stages (body, body) : body, lanes);
}
