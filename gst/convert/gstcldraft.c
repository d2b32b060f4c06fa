/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcldraft.h"

#include <math.h>

/* The output's rows for each strip that paints borders. */
#define BORDER_ROWS 32

void
gst_cl_draft_add_weights (GstClDraft *self, const GstClWeights *weights,
    gint run, gboolean is_one_block, KernelWeights *fitted)
{
  const gint lanes = self->lanes,
             count = gst_cl_divide_up (weights->count, run) * lanes;
  const gsize block = is_one_block ? count : lanes;
  g_autofree cl_int *firsts = g_new (cl_int, count);
  g_autofree cl_float *values = g_new (cl_float, (gsize) count * weights->taps);

  for (gint i = 0; i < count; i++) {
    const gint output =
        MIN (i / lanes * run + MIN (i % lanes, run - 1), weights->count - 1);

    firsts[i] = weights->firsts[output];
    for (gint t = 0; t < weights->taps; t++)
      values[(i / block * weights->taps + t) * block + i % block] =
          (gfloat) weights->values[(gsize) output * weights->taps + t];
  }
  fitted->taps = weights->taps;
  fitted->firsts =
      gst_cl_plan_add_items (self->plan, firsts, count, sizeof (*firsts))
          .offset;
  fitted->weights = gst_cl_plan_add_items (
      self->plan, values, count * weights->taps, sizeof (*values))
                        .offset;
}

/* Sets the rectangle and the tiles of @pass, and returns the strips that follow
 * its own: the second write's, and those of the borders. */
static gint
share_out (GstClDraft *self, gint strip, KernelPass *pass)
{
  KernelOutputs *first = self->settings.outputs, *second = first + 1;
  const gboolean cpu = self->plan->device->cpu_variants;
  const gint strips[] = { gst_cl_divide_up (first->y1, strip),
    gst_cl_divide_up (second->y1, strip) };

  pass->x1 = first->x1;
  pass->y1 = first->y1;
  pass->tile = cpu ? first->x1 : first->span;
  pass->strip = strip;
  if (!cpu && self->n_writes > 1)
    pass->x1 = MAX (
        pass->x1, gst_cl_divide_up (second->x1, second->span) * pass->tile);
  second->y0 = -strips[0] * strip;
  self->settings.strips = strips[0] + strips[1];
  return strips[1] +
      gst_cl_divide_up (first->bounds.s[3] - first->bounds.s[1], BORDER_ROWS);
}

void
gst_cl_draft_add_launch (
    GstClDraft *self, const gchar *file, const gchar *body, gint strip)
{
  static const gchar *const finishes[2][2] = { { "matrix", "matrix, borders" },
    { "linear light, matrix", "linear light, matrix, borders" } };
  const GstClStep *step = self->step;
  const GstClLayout *in = &step->source->layout;
  const gboolean swaps = in->bits == 16 && in->rotation + in->depth > 16;
  KernelPass pass = {
    .src_offset = in->placement.offset[0],
    .src_stride = in->placement.stride[0],
    .rotation = in->rotation,
    .top = gst_cl_layout_top (in),
    .overflows_cache =
        in->size + step->target->layout.size > self->plan->device->cache_size,
  };
  const gint more_strips = share_out (self, strip, &pass);
  GstClLaunch *launch = gst_cl_plan_add_launch (self->plan,
      gst_cl_variant_name (file, sizeof (KernelConvert),
          "SRC_BITS=%d pass.swaps=%d%s", in->bits, swaps, self->words->str),
      &self->settings, sizeof (KernelConvert));

  launch->pass = pass;
  memcpy (launch->sources, self->buffers, sizeof (self->buffers));
  launch->target = step->target->buffers[0];
  launch->more_strips = more_strips;
  launch->bits = in->bits;
  launch->body = body;
  launch->finish = finishes[step->light != NULL][step->background != NULL];
}

gboolean
gst_cl_draft_keeps_bytes (const GstClDraft *self, gint g, gboolean has_alpha)
{
  const GstClStep *step = self->step;
  const GstClOutputs *outputs = &self->outputs[g];
  gboolean keeps = step->source->layout.bits == 8 &&
      step->target->layout.bits == 8 && !step->light && !step->top &&
      outputs->count == outputs->first.period;

  for (gint i = 0; i < outputs->count * (CHANNELS + 1); i++) {
    const gint k = outputs->numbers[i % outputs->count], c = i / outputs->count;
    const gdouble same = k == GST_VIDEO_COMP_A && !has_alpha
        ? G_MAXUINT8 * (c == CHANNELS)
        : c == k;

    keeps &= fabs (step->matrix.rows[k][c] - same) < TOLERANCE;
  }
  return keeps;
}
