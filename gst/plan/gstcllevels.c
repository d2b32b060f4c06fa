/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcllevels.h"

#include "gstclpasses.h"

#define RESTORE_ROWS 8

enum
{
  CLAMP_BYTES,
  LEVELS,
  RESTORE,
};

const GstClKernel gst_cl_levels_kernels[] = {
  [CLAMP_BYTES] = { "levels/clamp.cl", "", sizeof (KernelLevels),
      GST_CL_ANY_8 },
  [LEVELS] = { "levels/levels.cl", "", sizeof (KernelLevels), GST_CL_ANY },
  [RESTORE] = { "levels/restore.cl", "", sizeof (KernelRestore), GST_CL_ANY },
  { NULL },
};

/* For all of the pass that its list leaves free. */
static void
launch_restore (
    GstClPlan *plan, const GstClPass *pass, const KernelLevels *levels)
{
  const KernelPass *all = &pass->kernel;
  const GstClArea bounds = { .x = all->x0,
    .y = all->y0,
    .width = all->x1 - all->x0,
    .height = all->y1 - all->y0 };
  g_autoptr (GArray) kept = gst_cl_pass_locate_list (pass);
  g_autoptr (GArray) gaps =
      gst_cl_areas_cut (GST_CL_AREA (kept, 0), kept->len, &bounds, TRUE);
  g_autoptr (GArray) items = g_array_new (FALSE, FALSE, 4 * sizeof (cl_int));

  for (guint i = 0; i < gaps->len; i++) {
    const GstClArea *gap = GST_CL_AREA (gaps, i);
    const gint bottom = gap->y + gap->height;

    for (gint y = gap->y; y < bottom; y += RESTORE_ROWS) {
      const cl_int item[] = { gap->x, y, gap->x + gap->width,
        MIN (y + RESTORE_ROWS, bottom) };

      g_array_append_vals (items, item, 1);
    }
  }

  const KernelRestore settings = { *levels,
    gst_cl_plan_add_list (plan, items) };
  gst_cl_pass_launch_list (
      plan, &gst_cl_levels_kernels[RESTORE], pass, &settings, items->len);
}

void
gst_cl_levels_launch (
    GstClPlan *plan, const GstClPass *pass, const KernelLevels *levels)
{
  if (pass->list) {
    launch_restore (plan, pass, levels);
    return;
  }

  if (!levels->mapped && gst_cl_plan_is_bytewise (plan, pass))
    gst_cl_plan_launch_bytes (
        plan, &gst_cl_levels_kernels[CLAMP_BYTES], pass, levels);
  else
    gst_cl_plan_launch (plan, &gst_cl_levels_kernels[LEVELS], pass, levels);

  if (!levels->mapped && pass->kernel.selected == pass->kernel.neutral)
    gst_cl_plan_share_launch (plan, pass, GST_CL_SHARE_FILL);
}
