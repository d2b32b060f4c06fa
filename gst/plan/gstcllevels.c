/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcllevels.h"

enum
{
  CLAMP_BYTES,
  LEVELS,
};

const GstClKernel gst_cl_levels_kernels[] = {
  [CLAMP_BYTES] = { "levels/clamp.cl", "", sizeof (KernelLevels),
      GST_CL_ANY_8 },
  [LEVELS] = { "levels/levels.cl", "", sizeof (KernelLevels), GST_CL_ANY },
  { NULL },
};

void
gst_cl_levels_launch (
    GstClPlan *plan, const GstClPass *pass, const KernelLevels *levels)
{
  if (!levels->mapped && gst_cl_plan_is_bytewise (plan, pass))
    gst_cl_plan_launch_bytes (
        plan, &gst_cl_levels_kernels[CLAMP_BYTES], pass, levels);
  else
    gst_cl_plan_launch (plan, &gst_cl_levels_kernels[LEVELS], pass, levels);

  if (!levels->mapped && pass->kernel.selected == pass->kernel.neutral)
    gst_cl_plan_share_launch (plan, pass, GST_CL_SHARE_FILL);
}
