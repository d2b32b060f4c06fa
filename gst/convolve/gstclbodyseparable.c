/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A column times a row, on any samples. */

#include "gstclbody.h"

#include <math.h>

#define CPU_TILE 2048
#define CPU_STRIP 32
#define GPU_STRIP 4

static const gchar *
name_variant (const GstClPlaneKind *kind, gint sum, gboolean weighted)
{
  return gst_cl_variant_name ("convolve/separable.cl", sizeof (KernelSeparable),
      "SRC_BITS=%d SUM=%d%s", kind->bits, sum,
      gst_cl_alpha_get_words (kind, weighted));
}

static void
list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  gst_cl_variants_add (variants, name_variant (kind, SUM_FLOATS, FALSE));
  if (kind->bits < 32)
    gst_cl_variants_add (variants, name_variant (kind, SUM_LONGS, FALSE));
  if (gst_cl_alpha_suits_bodies (kind))
    gst_cl_variants_add (variants, name_variant (kind, SUM_FLOATS, TRUE));
}

/* @scale times the taps of @list, from @before the anchor to @after it, with
 * @padding zeros on each side. */
static KernelList
add_weights (GstClPlan *plan, const GArray *list, gint before, gint after,
    gint padding, gdouble scale, gboolean as_longs)
{
  const gint count = before + 1 + after + 2 * padding;
  g_autofree cl_long *longs = g_new0 (cl_long, count);
  g_autofree cl_float *floats = g_new0 (cl_float, count);

  for (guint i = 0; i < list->len; i++) {
    const GstClTap *tap = GST_CL_TAP (list, i);
    const gint at = tap->dx + tap->dy;

    /* The reach leaves out taps whose products are all zero. */
    if (at >= -before && at <= after && as_longs)
      longs[padding + before + at] = llrint (tap->weight * scale);
    else if (at >= -before && at <= after)
      floats[padding + before + at] = (gfloat) (tap->weight * scale);
  }
  return as_longs
      ? gst_cl_plan_add_items (plan, longs, count, sizeof (*longs))
      : gst_cl_plan_add_items (plan, floats, count, sizeof (*floats));
}

/* Between the two directions, longs have only 31 bits. */
static gboolean
suits_longs (const GstClConvolution *self, const GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const gdouble top = pass->kernel.top;

  if (!taps->all)
    return TRUE;
  if (taps->is_integer)
    return gst_cl_tap_list_size (taps->column) * top <= G_MAXINT32;
  return (taps->size + 2 * fabs (taps->centre)) / self->finish.divisor *
      self->finish.strength * top * (taps->row->len + 2) * 0x1p-31 <=
      GST_CL_MAX_ERROR / 2;
}

static gboolean
launch (const GstClConvolution *self, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const GstClReach *reach = &taps->reach;
  GstClPlan *plan = pass->plan;
  KernelSeparable settings = { .first_across = -reach->left };

  if (!taps->row || (taps->all && taps->all->len <= GST_CL_FEW_TAPS))
    return FALSE;
  /* The kernel would spread a NaN from under a zero. */
  if (pass->kind.bits == 32 &&
      ((gint) taps->row->len <= reach->left + reach->right ||
          (gint) taps->column->len <= reach->above + reach->below))
    return FALSE;

  GstClSums sums = gst_cl_convolution_sum_floats (
      self, pass, taps->row->len + taps->column->len);
  const gboolean longs =
      !gst_cl_finish_fit (&self->finish, &sums, pass, &settings.finish);
  gdouble line_unit = 1;

  if (longs) {
    sums = gst_cl_convolution_sum_longs (self, pass);
    if (self->weighted || !suits_longs (self, pass) ||
        !gst_cl_finish_fit (&self->finish, &sums, pass, &settings.finish))
      return FALSE;
    if (!taps->is_integer) {
      line_unit = 0x1p14 / gst_cl_tap_list_size (taps->column);
      settings.line_shift = 30;
    }
  }
  settings.down = add_weights (plan, taps->column, reach->above, reach->below,
      SEPARABLE_PADDING, ldexp (line_unit, settings.line_shift), longs);
  settings.across = add_weights (plan, taps->row, reach->left, reach->right, 0,
      sums.unit / line_unit, longs);

  const gint sum = longs ? SUM_LONGS : SUM_FLOATS;
  const gint entries = gst_cl_body_line_entries (plan->device);
  const gint rows = SEPARABLE_ROWS (
      plan->device->cpu_variants, sum, pass->kind.bits, entries);
  gst_cl_pass_add_borders (pass, reach, self->border);

  const gint tile = gst_cl_pass_fit_tile (pass, entries / rows, CPU_TILE, 8);
  gst_cl_launch_by_tiles (
      GST_CL_BODY_LAUNCH (pass,
          self->weighted ? "separable by alpha"
              : longs    ? "separable in longs"
                         : "separable in floats",
          name_variant (&pass->kind, sum, self->weighted), settings),
      tile, plan->device->cpu_variants ? CPU_STRIP : GPU_STRIP);
  return TRUE;
}

const GstClBody gst_cl_separable_body = { launch, list_variants };
