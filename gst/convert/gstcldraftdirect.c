/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Steps whose few taps repeat along a row, for direct.cl. */

#include "gstcldraft.h"

#include <math.h>

/* FALSE unless the outputs in the middle speak for all. */
static gboolean
find_phases (const GstClWeights *weights, gdouble pitch,
    const KernelWeights *across, KernelPhases *phases)
{
  const gint middle = (weights->count - 1) / 4 * 2,
             odd = MIN (middle + 1, weights->count - 1);
  const gint halves = (gint) (2 * pitch), first = weights->firsts[middle];
  gdouble pattern[2][DIRECT_TAPS] = { { 0 } };

  if (pitch != 0.5 && pitch != 1 && pitch != 2)
    return FALSE;
  *phases = (KernelPhases){ halves, weights->taps,
    .origin = first - middle / 2 * halves };
  if (halves == 1)
    phases->taps += weights->firsts[odd] - first;
  if (phases->taps > DIRECT_TAPS)
    return FALSE;

  for (gint k = 0; k < 2 * phases->taps; k++) {
    pattern[k % 2][k / 2] = gst_cl_weights_get (
        weights, halves == 1 && k % 2 ? odd : middle, first + k / 2);
    phases->weights[k % 2][k / 2] = (gfloat) pattern[k % 2][k / 2];
  }
  for (gint i = 0; i < weights->count; i++) {
    const gint start = phases->origin + i * halves / 2;

    for (gint input = weights->firsts[i];
         input < weights->firsts[i] + weights->taps; input++) {
      gdouble miss = gst_cl_weights_get (weights, i, input);

      for (gint t = 0; t < phases->taps; t++)
        miss -= CLAMP (start + t, across->first, across->last) == input
            ? pattern[i % 2][t]
            : 0;
      if (fabs (miss) > TOLERANCE)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
has_whole_parts (const GstClWeights *weights, gint unit)
{
  for (gsize i = 0; i < (gsize) weights->count * weights->taps; i++) {
    const gdouble parts = weights->values[i] * unit;

    if (parts < 0 || parts != rint (parts))
      return FALSE;
  }
  return TRUE;
}

static gboolean
sums_in_words (const GstClDraft *self, gint grid)
{
  return self->plan->device->cpu_variants &&
      self->step->source->layout.bits == 8 && self->weights[grid][DOWN] &&
      self->settings.phases[grid].halves != 2 &&
      has_whole_parts (self->weights[grid][ACROSS], DIRECT_UNIT_ACROSS) &&
      has_whole_parts (self->weights[grid][DOWN], DIRECT_UNIT_DOWN);
}

/* Returns the channel that leads the pixels that are halved in words and stored
 * as they are, or -1. */
static gint
find_kept_channel (const GstClDraft *self)
{
  const GstClOutputs *outputs = self->outputs;
  const gint lead = outputs->numbers[0];
  const GstClChannel first =
      gst_cl_channel_find (&self->step->source->layout, lead, FALSE);
  const gint grid = first.shifts[0] || first.shifts[1];
  gboolean keeps = gst_cl_draft_keeps_bytes (self, TRUE) &&
      sums_in_words (self, grid) && self->settings.phases[grid].halves == 4 &&
      first.period == outputs->count && first.period != 3;

  for (gint k = 0; keeps && k < outputs->count; k++) {
    const GstClChannel channel = gst_cl_channel_find (
        &self->step->source->layout, outputs->numbers[k], FALSE);

    keeps = channel.plane == first.plane && channel.period == first.period &&
        channel.lane == self->settings.write.targets[k].lane;
  }
  return keeps ? lead : -1;
}

gboolean
gst_cl_draft_launch_direct (GstClDraft *self, gint width, gint height)
{
  KernelConvert *settings = &self->settings;
  gboolean in_words = FALSE;

  if (self->step->is_general || self->step->geometry.transposes ||
      self->step->least_weight)
    return FALSE;
  for (gint grid = 0; grid < 2; grid++) {
    if (self->weights[grid][DOWN] &&
        (self->weights[grid][DOWN]->taps > DIRECT_TAPS ||
            !find_phases (self->weights[grid][ACROSS], self->pitch[grid],
                &settings->across[grid], &settings->phases[grid])))
      return FALSE;
  }

  for (gint grid = 0; grid < 2; grid++) {
    if (self->weights[grid][DOWN])
      gst_cl_draft_add_weights (self, self->weights[grid][DOWN], self->lanes,
          FALSE, &settings->down[grid]);
    in_words |= sums_in_words (self, grid);
    g_string_append_printf (self->words, " PHASES_%d=0x%d%d%d%d", grid,
        sums_in_words (self, grid), settings->phases[grid].halves,
        settings->down[grid].taps, settings->phases[grid].taps);
  }

  const gint kept = find_kept_channel (self);
  const gchar *body = in_words ? "direct in words" : "direct";
  g_string_append_printf (self->words, " KEPT=%d", kept);
  gst_cl_launch_by_runs (gst_cl_draft_add_launch (self, "convert/direct.cl",
                             kept >= 0 ? "halve bytes" : body, width, height),
      self->plan, 2 * self->lanes, GPU_ROWS);
  return TRUE;
}
