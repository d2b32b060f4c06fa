/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits a matrix of equal taps into the kernels whose cost ignores its size. */

#include "gstclmethodgpu.h"

#include <math.h>

/* Floats in a box up to this width plus height are faster as a separable
 * matrix. */
#define SMALL_FLOAT_BOX 14
/* A GPU's strips of running sums, which each start by summing a whole box. */
#define GPU_COLUMN_STRIP 64
#define MIN_TILE 128

#define CPU_INTEGERS (GST_CL_CPU_8 | GST_CL_CPU_16)

enum
{
  SLIDING_BYTES,
  SLIDING,
  COLUMNS,
  ROWS,
};

const GstClKernel gst_cl_box_kernels[] = {
  [SLIDING_BYTES] = { "convolve/box-bytes-cpu.cl", "", sizeof (KernelConvolve),
      GST_CL_CPU_8 },
  [SLIDING] = { "convolve/box-cpu.cl", "", sizeof (KernelConvolve),
      CPU_INTEGERS },
  [COLUMNS] = { "convolve/box-columns.cl", "", sizeof (KernelConvolve),
      GST_CL_ANY & ~CPU_INTEGERS },
  [ROWS] = { "convolve/box-rows.cl", "", sizeof (KernelConvolve),
      GST_CL_ANY & ~CPU_INTEGERS },
  { NULL },
};

static void
launch_sliding (const GstClConvolution *self, GstClPlan *plan, GstClPass *pass,
    const KernelConvolve *settings)
{
  GstClReach reach = self->taps->reach;

  /* A sum is a difference from the prefix sum just before the box. */
  reach.left++;
  gst_cl_plan_add_borders (plan, pass, &reach, self->border);

  gint tile = GST_ROUND_UP_64 (gst_cl_plan_fit_tile (
      plan, pass, CPU_BOX_BYTES_LINE - 2 * CACHE_LINE, 2 * CPU_TILE, 8));
  const gboolean plain_bytes = gst_cl_plan_is_bytewise (plan, pass) &&
      pass->steps[0] == pass->steps[1] && !self->absolute &&
      self->strength == 1 && !pass->kernel.neutral &&
      self->border != BORDER_CONSTANT &&
      gst_cl_convolution_finds_borders_in_tile (self, plan, pass, tile);

  if (!plain_bytes)
    tile = gst_cl_plan_fit_tile (plan, pass, CPU_SLIDING_LINE, 4 * CPU_TILE, 8);
  gst_cl_plan_launch_tiles (plan,
      &gst_cl_box_kernels[plain_bytes ? SLIDING_BYTES : SLIDING], pass,
      settings, tile, gst_cl_plan_fit_strip (plan, pass, tile, 2));
}

/* In bands of rows that fit the scratch. */
static void
launch_in_two_steps (const GstClConvolution *self, GstClPlan *plan,
    GstClPass *pass, KernelConvolve *settings)
{
  const GstClDevice *device = plan->device;
  const KernelPass *area = &pass->kernel;

  gst_cl_plan_add_borders (plan, pass, &self->taps->reach, self->border);
  const gint tile = gst_cl_plan_fit_tile (
      plan, pass, gst_cl_convolution_line_entries (plan) / 2, 2 * CPU_TILE, 4);

  const gint first = GST_ROUND_DOWN_4 (area->x0);
  const gint entries =
      area->left + GST_ROUND_UP_16 (area->x1 - first) + area->right;
  const gint64 row_bytes =
      (gint64) entries * COLUMN_SUM_BITS (plan->in->bits) / 8;
  const gint64 room = (gint64) gst_cl_plan_scratch_limit (plan);
  const gint rows = area->y1 - area->y0;
  const gint band =
      gst_cl_divide_up (rows, gst_cl_divide_up (rows, room / row_bytes));
  GstClPass columns = *pass, sums = *pass;

  settings->scratch_row = entries;
  plan->scratch_size = MAX (plan->scratch_size, (gsize) (band * row_bytes));
  columns.kernel.x0 = first - area->left;
  columns.kernel.x1 = columns.kernel.x0 + entries;

  for (gint y = area->y0; y < area->y1; y += band) {
    columns.kernel.y0 = sums.kernel.y0 = y;
    columns.kernel.y1 = sums.kernel.y1 = MIN (y + band, area->y1);
    gst_cl_plan_launch_runs (plan, &gst_cl_box_kernels[COLUMNS], &columns,
        settings, device->cpu_variants ? CPU_TILE : GPU_VECTOR,
        GST_CL_LAYOUT_IS_FLOAT (plan->in) ? area->above + 1 + area->below
                                          : GPU_COLUMN_STRIP);
    gst_cl_plan_launch_tiles (
        plan, &gst_cl_box_kernels[ROWS], &sums, settings, tile, 1);
  }
}

/* Integer kernels sum the samples themselves, as if each tap were 1. */
static gboolean
fit_integers (const GstClConvolution *self, const GstClPlan *plan, gdouble area,
    KernelConvolve *settings)
{
  const gdouble tap = self->taps->sum / area, divisor = self->divisor / tap;
  const gdouble largest = area * gst_cl_layout_top (plan->in) / divisor;

  if (divisor < 0 ||
      (self->exact &&
          (divisor > GST_CL_FLOAT_INTEGERS ||
              fmod (self->divisor, tap) != 0)) ||
      (largest + gst_cl_convolution_largest_offset (self)) *
              MAX (self->strength, 1) >
          GST_CL_FLOAT_INTEGERS / 16)
    return FALSE;

  *settings = gst_cl_convolution_settings (self, 1 / tap);
  gst_cl_convolution_skip_remainder (self, plan, settings);
  settings->integer_total = llrint (area);
  return TRUE;
}

gboolean
gst_cl_convolution_launch_box (
    const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClReach *reach = &self->taps->reach;
  const gint width = reach->left + 1 + reach->right;
  const gint height = reach->above + 1 + reach->below;
  const gboolean floats = GST_CL_LAYOUT_IS_FLOAT (plan->in);
  KernelConvolve settings;

  if (!self->taps->is_box || width * height <= GST_CL_FEW_TAPS ||
      (floats && width + height <= SMALL_FLOAT_BOX))
    return FALSE;

  /* With little local memory, two lines may not hold a wide box and a tile. */
  if (width * MAX (pass->steps[0], pass->steps[1]) + MIN_TILE >
      gst_cl_convolution_line_entries (plan) / 2)
    return FALSE;

  if (floats) {
    const gdouble scale = gst_cl_convolution_float_scale (self);

    settings = gst_cl_convolution_settings (self, scale);
    settings.box_weight = (gfloat) (self->taps->sum * scale / (width * height));
  } else if (!fit_integers (self, plan, width * height, &settings)) {
    return FALSE;
  }

  settings.box_left = reach->left;
  settings.box_right = reach->right;
  settings.step = (cl_int2){ { pass->steps[0], pass->steps[1] } };
  if (plan->device->cpu_variants && !floats)
    launch_sliding (self, plan, pass, &settings);
  else if (!gst_cl_convolution_launch_gpu_box (self, plan, pass, &settings))
    launch_in_two_steps (self, plan, pass, &settings);
  return TRUE;
}
