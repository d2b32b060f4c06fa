/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Shares a pass out among a CPU's cores. */

#pragma once

#include "gstclplan.h"

G_BEGIN_DECLS

/* Makes the scratch buffer at least this large. */
void gst_cl_plan_need_scratch (GstClPlan *plan, gsize size);

/* The tallest strip that gives each core @groups tiles of this width, for
 * kernels that pay for the start of each strip. */
gint gst_cl_plan_fit_strip (
    const GstClPlan *plan, const GstClPass *pass, gint tile, gint groups);

/* Launches a kernel of window-cpu.clh. @pass has its borders. */
void gst_cl_plan_launch_windows (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings);

G_END_DECLS
