/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcpu.h"

/* PoCL hands groups out by the dozen, so only many even out a slow core. */
#define WINDOW_GROUPS 256

void
gst_cl_plan_need_scratch (GstClPlan *plan, gsize size)
{
  plan->scratch_size = MAX (plan->scratch_size, size);
}

gint
gst_cl_plan_fit_strip (
    const GstClPlan *plan, const GstClPass *pass, gint tile, gint groups)
{
  const KernelPass *area = &pass->kernel;
  const gint tiles =
      gst_cl_divide_up (area->x1 - GST_ROUND_DOWN_4 (area->x0), tile);

  return gst_cl_divide_up (area->y1 - area->y0,
      gst_cl_divide_up (
          (gint64) groups * MAX (plan->device->compute_units, 1), tiles));
}

void
gst_cl_plan_launch_windows (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings)
{
  const KernelPass *area = &pass->kernel;
  const gint strip = GST_ROUND_UP_8 (
      gst_cl_plan_fit_strip (plan, pass, area->x1, WINDOW_GROUPS));

  gst_cl_plan_need_scratch (plan,
      (gsize) gst_cl_divide_up (area->y1 - area->y0, strip) *
          (area->above + area->below + 2 * CPU_WINDOW_ROWS) *
          CPU_PAD_BYTES (plan->in->bits / 8));
  gst_cl_plan_launch_tiles (plan, kernel, pass, settings, area->x1, strip);
}
