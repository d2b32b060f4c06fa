/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits any convolution into floats or, failing that, into 64-bit sums. */

#include "gstclmethodgpu.h"

#include <math.h>

#define CPU_TILE_STRIP 32
#define GPU_TILE_STRIP 4

enum
{
  DIRECT,
  SEPARABLE,
  WIDE,
};

const GstClKernel gst_cl_general_kernels[] = {
  [DIRECT] = { "convolve/direct.cl", "", sizeof (KernelConvolve), GST_CL_ANY },
  [SEPARABLE] = { "convolve/separable.cl", "", sizeof (KernelConvolve),
      GST_CL_ANY },
  [WIDE] = { "convolve/wide.cl", "", sizeof (KernelConvolve),
      GST_CL_ANY_INTEGER },
  { NULL },
};

static gint
separable_rows (const GstClPlan *plan)
{
  return SEPARABLE_ROWS (
      plan->in->bits, gst_cl_convolution_line_entries (plan));
}

static KernelList
add_row_taps (GstClPlan *plan, const GstClTaps *taps)
{
  g_autoptr (GArray) packed = g_array_new (FALSE, TRUE, sizeof (KernelRowTap));

  for (guint i = 0; i < taps->column->len; i++) {
    const GstClTap *tap = GST_CL_TAP (taps->column, i);

    for (gint row = 0; row < separable_rows (plan); row++) {
      guint at = packed->len;

      while (at > 0 &&
          g_array_index (packed, KernelRowTap, at - 1).dy >= tap->dy + row)
        at--;
      g_array_set_size (packed, MAX (packed->len, at + 1));
      g_array_index (packed, KernelRowTap, at).dy = tap->dy + row;
      g_array_index (packed, KernelRowTap, at).weight.s[row] =
          (gfloat) tap->weight;
    }
  }
  return gst_cl_plan_add_list (plan, packed);
}

/* Whether floats keep the promise, after @additions that round. */
static gboolean
floats_suffice (
    const GstClConvolution *self, const GstClPlan *plan, gdouble additions)
{
  const GstClTaps *taps = self->taps;
  const gdouble top = gst_cl_layout_top (plan->in);
  const gboolean exact_sums = taps->is_integer &&
      gst_cl_convolution_float_scale (self) == 1 &&
      taps->size * top + self->divisor < GST_CL_FLOAT_INTEGERS;

  if (GST_CL_LAYOUT_IS_FLOAT (plan->in) || GST_CL_LAYOUT_IS_FLOAT (plan->out))
    return TRUE;
  if (self->exact)
    return exact_sums &&
        gst_cl_convolution_largest_offset (self) < GST_CL_FLOAT_INTEGERS / 16;

  gdouble roundings = 4;
  if (!exact_sums)
    roundings += taps->is_smooth ? 2 * sqrt (additions) : additions * 0.6;

  const gdouble largest = (taps->size + fabs (taps->centre)) / self->divisor;
  return (largest * top * roundings +
             3 * (top + gst_cl_convolution_largest_offset (self))) *
      self->strength / GST_CL_FLOAT_INTEGERS <=
      GST_CL_MAX_SUM_ERROR;
}

/* For a kernel that keeps a line for each of @rows. */
static void
launch_lines (GstClPlan *plan, gint kernel, GstClPass *pass,
    const KernelConvolve *settings, gint rows)
{
  const gint tile = gst_cl_plan_fit_tile (plan, pass,
      gst_cl_convolution_line_entries (plan) / rows, 4 * CPU_TILE / rows, 4);

  gst_cl_plan_launch_tiles (plan, &gst_cl_general_kernels[kernel], pass,
      settings, tile,
      plan->device->cpu_variants ? CPU_TILE_STRIP : GPU_TILE_STRIP);
}

static gboolean
is_worth_separating (const GstClTaps *taps)
{
  return taps->row && (!taps->all || taps->all->len > GST_CL_FEW_TAPS);
}

/* Fractional taps become fixed-point numbers that fill the 64-bit sums. */
static void
launch_wide (const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const gdouble top = gst_cl_layout_top (plan->in);
  const gdouble size = taps->size + 2 * fabs (taps->centre);
  const gdouble scale = taps->is_integer || size == 0 ? 1 : 0x1p45 / size;
  KernelConvolve settings = gst_cl_convolution_settings (self, scale);
  gboolean separate = is_worth_separating (taps);

  /* Between the two passes there are only 31 bits. */
  if (separate && taps->all && taps->is_integer)
    separate = gst_cl_tap_list_size (taps->column) * top <= G_MAXINT32;
  else if (separate && taps->all)
    separate = size / self->divisor * self->strength * top *
            (taps->row->len + 2) * 0x1p-31 <=
        GST_CL_MAX_SUM_ERROR / 2;

  settings.integer_total = llrint (taps->sum * scale);
  if (separate) {
    const gdouble line_scale =
        taps->is_integer ? 1 : 0x1p14 / gst_cl_tap_list_size (taps->column);

    settings.line_shift = taps->is_integer ? 0 : 30;
    settings.integer_centre = llrint (taps->centre * scale);
    settings.row_taps = gst_cl_add_integer_taps (plan,
        gst_cl_sample_taps (
            taps->column, pass, ldexp (line_scale, settings.line_shift)));
    settings.taps = gst_cl_add_integer_taps (
        plan, gst_cl_sample_taps (taps->row, pass, scale / line_scale));
  } else {
    settings.taps = gst_cl_add_integer_taps (
        plan, gst_cl_sample_taps (taps->all, pass, scale));
  }
  launch_lines (plan, WIDE, pass, &settings, 1);
}

static void
launch_floats (const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const gdouble scale = gst_cl_convolution_float_scale (self);
  KernelConvolve settings = gst_cl_convolution_settings (self, scale);

  gst_cl_convolution_skip_remainder (self, plan, &settings);
  if (is_worth_separating (taps)) {
    settings.centre = (gfloat) (taps->centre * scale);
    if (self->threshold == 0 &&
        gst_cl_convolution_launch_gpu_separable (
            self, plan, pass, &settings, scale))
      return;
    settings.row_taps = add_row_taps (plan, taps);
    settings.taps = gst_cl_add_float_taps (plan, taps->row, pass, scale);
    launch_lines (plan, SEPARABLE, pass, &settings, separable_rows (plan));
  } else {
    settings.taps = gst_cl_add_float_taps (plan, taps->all, pass, scale);
    gst_cl_plan_launch (plan, &gst_cl_general_kernels[DIRECT], pass, &settings);
  }
}

void
gst_cl_convolution_launch_general (
    const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;

  gst_cl_plan_add_borders (plan, pass, &taps->reach, self->border);
  if (floats_suffice (self, plan,
          is_worth_separating (taps) ? taps->row->len + taps->column->len
                                     : taps->all->len))
    launch_floats (self, plan, pass);
  else
    launch_wide (self, plan, pass);
}
