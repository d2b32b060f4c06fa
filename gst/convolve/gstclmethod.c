/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmethod.h"

#include <math.h>

static void
add_weight (GArray *taps, gint dx, gint dy, gint parity, gdouble weight)
{
  const GstClSampleTap fresh = { .dx = dx, .dy = dy };
  guint at = taps->len;

  for (guint i = taps->len; i-- > 0 && at == taps->len;) {
    const GstClSampleTap *tap = &g_array_index (taps, GstClSampleTap, i);

    /* Each parity's taps come in order, so the search can stop early. */
    if (tap->dy != dy || (tap->weight[parity] != 0 && tap->dx < dx))
      break;
    if (tap->dx == dx)
      at = i;
  }
  if (at == taps->len)
    g_array_append_val (taps, fresh);
  g_array_index (taps, GstClSampleTap, at).weight[parity] += weight;
}

GArray *
gst_cl_sample_taps (const GArray *list, const GstClPass *pass, gdouble scale)
{
  GArray *taps = g_array_new (FALSE, FALSE, sizeof (GstClSampleTap));

  for (guint i = 0; i < list->len; i++) {
    const GstClTap *tap = GST_CL_TAP (list, i);

    for (gint parity = 0; parity < 2; parity++)
      add_weight (taps, tap->dx * pass->steps[parity], tap->dy, parity,
          tap->weight * scale);
  }
  return taps;
}

KernelList
gst_cl_add_float_taps (
    GstClPlan *plan, const GArray *list, const GstClPass *pass, gdouble scale)
{
  g_autoptr (GArray) taps = gst_cl_sample_taps (list, pass, scale);
  g_autoptr (GArray) packed = g_array_new (FALSE, FALSE, sizeof (KernelTap));

  for (guint i = 0; i < taps->len; i++) {
    const GstClSampleTap *tap = &g_array_index (taps, GstClSampleTap, i);
    const KernelTap item = {
      { { (gfloat) tap->weight[0], (gfloat) tap->weight[1] } }, tap->dx, tap->dy
    };

    g_array_append_val (packed, item);
  }
  return gst_cl_plan_add_list (plan, packed);
}

KernelList
gst_cl_add_integer_taps (GstClPlan *plan, GArray *taps)
{
  g_autoptr (GArray) packed =
      g_array_new (FALSE, FALSE, sizeof (KernelIntegerTap));

  for (guint i = 0; i < taps->len; i++) {
    const GstClSampleTap *tap = &g_array_index (taps, GstClSampleTap, i);
    const KernelIntegerTap item = {
      .weight = { { llrint (tap->weight[0]), llrint (tap->weight[1]) } },
      .dx = tap->dx,
      .dy = tap->dy,
    };

    g_array_append_val (packed, item);
  }
  g_array_unref (taps);
  return gst_cl_plan_add_list (plan, packed);
}

KernelConvolve
gst_cl_convolution_settings (const GstClConvolution *self, gdouble scale)
{
  const gdouble divisor = self->divisor * scale;
  KernelConvolve settings = {
    .total = (gfloat) (self->taps->sum * scale),
    .divisor = (gfloat) divisor,
    .reciprocal = (gfloat) (1 / divisor),
    .integer_divisor = self->exact ? llrint (divisor) : 1,
    .strength = (gfloat) self->strength,
    .threshold = (gfloat) self->threshold,
    .absolute = self->absolute,
    .exact = self->exact,
  };

  for (gint i = 0; i < 4; i++)
    settings.offset.s[i] = (gfloat) self->offset[i];
  return settings;
}

gint
gst_cl_convolution_line_entries (const GstClPlan *plan)
{
  return LINE_ENTRIES (
      plan->device->cpu_variants, (gint) plan->device->local_bytes);
}

gdouble
gst_cl_convolution_largest_offset (const GstClConvolution *self)
{
  gdouble largest = 0;

  for (gint i = 0; i < 4; i++)
    largest = MAX (largest, fabs (self->offset[i]));
  return largest;
}

/* An exact quotient needs no remainder while a float's error is less than its
 * distance from a half. An even divisor can hit a half, so a quarter of a step
 * is added. */
void
gst_cl_convolution_skip_remainder (const GstClConvolution *self,
    const GstClPlan *plan, KernelConvolve *convolve)
{
  const gdouble divisor = (gdouble) convolve->integer_divisor;
  const gdouble nudge = convolve->integer_divisor % 2 ? 0 : 0.25 / divisor;
  const gdouble error = 5 *
      (gst_cl_layout_top (plan->out) +
          gst_cl_convolution_largest_offset (self)) /
      GST_CL_FLOAT_INTEGERS;

  /* The nudge would move the threshold too. */
  if (!self->exact || self->threshold > 0 || error >= 0.5 / divisor - nudge)
    return;

  convolve->exact = FALSE;
  for (gint i = 0; i < 4; i++)
    convolve->offset.s[i] = (gfloat) (self->offset[i] + nudge);
}

gdouble
gst_cl_convolution_float_scale (const GstClConvolution *self)
{
  return self->taps->is_integer && self->divisor >= 1 / GST_CL_FLOAT_INTEGERS &&
          self->divisor <= GST_CL_FLOAT_INTEGERS
      ? 1
      : 1 / self->divisor;
}

gboolean
gst_cl_convolution_finds_borders_in_tile (const GstClConvolution *self,
    const GstClPlan *plan, const GstClPass *pass, gint tile)
{
  const KernelPass *area = &pass->kernel;
  const GstClReach *reach = &self->taps->reach;

  return reach->left == reach->right && area->inner >= CACHE_LINE &&
      area->inner == plan->in->planes[pass->src_plane].samples &&
      (self->border != BORDER_WRAP ||
          (area->x0 == 0 && area->x1 == area->inner && tile >= area->inner));
}
