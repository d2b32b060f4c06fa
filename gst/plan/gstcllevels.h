/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copying, converting, bounding and stretching, which every filter needs. */

#pragma once

#include "gstclplan.h"

#include "kernels/levels/arguments.h"

G_BEGIN_DECLS

extern const GstClKernel gst_cl_levels_kernels[];

/* Launches the fastest kernel that can apply @levels. */
void gst_cl_levels_launch (
    GstClPlan *plan, const GstClPass *pass, const KernelLevels *levels);

G_END_DECLS
