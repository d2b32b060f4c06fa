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

/* If write @g halves pixels in words and stores them as they are, this is the
 * bit of the channel that leads them. */
static guint
find_kept_channel (const GstClDraft *self, gint g)
{
  const GstClOutputs *outputs = &self->outputs[g];
  const KernelTarget *targets =
      self->settings.write.targets + gst_cl_outputs_first (self->outputs, g);
  const gint lead = outputs->numbers[0];
  const GstClChannel first =
      gst_cl_channel_find (&self->step->source->layout, lead, FALSE);
  const gint grid = first.shifts[0] || first.shifts[1];
  gboolean keeps = gst_cl_draft_keeps_bytes (self, g, TRUE) &&
      sums_in_words (self, grid) && self->settings.phases[grid].halves == 4 &&
      first.period == outputs->count && first.period != 3;

  for (gint k = 0; keeps && k < outputs->count; k++) {
    const GstClChannel channel = gst_cl_channel_find (
        &self->step->source->layout, outputs->numbers[k], FALSE);

    keeps = channel.plane == first.plane && channel.period == first.period &&
        channel.lane == targets[k].lane;
  }
  return (guint) keeps << lead;
}

gboolean
gst_cl_draft_fit_direct (GstClDraft *self, gint grid)
{
  const GstClStep *step = self->step;

  return !step->is_general && !step->geometry.transposes &&
      !step->least_weight &&
      (!self->weights[grid][DOWN] ||
          (self->weights[grid][DOWN]->taps <= DIRECT_TAPS &&
              find_phases (self->weights[grid][ACROSS], self->pitch[grid],
                  &self->settings.across[grid], &self->settings.phases[grid])));
}

void
gst_cl_draft_launch_direct (GstClDraft *self)
{
  KernelConvert *settings = &self->settings;
  const GstClDevice *device = self->plan->device;
  const gchar *bodies[] = { "direct", "direct" };
  guint kept = 0;

  for (gint grid = 0; grid < 2; grid++) {
    if (self->weights[grid][DOWN])
      gst_cl_draft_add_weights (self, self->weights[grid][DOWN], self->lanes,
          FALSE, &settings->down[grid]);
    if (sums_in_words (self, grid))
      bodies[gst_cl_draft_find_write (self, grid)] = "direct in words";
    g_string_append_printf (self->words, " PHASES_%d=0x%d%d%d%d", grid,
        sums_in_words (self, grid), settings->phases[grid].halves,
        settings->down[grid].taps, settings->phases[grid].taps);
  }
  for (gint g = 0; g < self->n_writes; g++) {
    const guint channel = find_kept_channel (self, g);

    settings->outputs[g].x1 = settings->outputs[g].size.s[ACROSS];
    settings->outputs[g].y1 = settings->outputs[g].size.s[DOWN];
    settings->outputs[g].span = DIRECT_RUNS * 2 * self->lanes;
    kept |= channel;
    if (channel)
      bodies[g] = "halve bytes";
  }
  g_string_append_printf (self->words, " KEPT=%u", kept);
  gst_cl_draft_add_launch (self, "convert/direct.cl",
      self->n_writes > 1 ? gst_cl_join_stages (bodies[0], bodies[1])
                         : bodies[0],
      device->cpu_variants
          ? GST_CL_CPU_STRIP
          : gst_cl_divide_up (device->group_size, DIRECT_RUNS));
}
