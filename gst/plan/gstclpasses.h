/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts an area into passes, by plane, field and grid. Components and
 * conversions are dealt with here, for every filter. */

#pragma once

#include "gstclop.h"

G_BEGIN_DECLS

typedef enum
{
  GST_CL_PASSES_WORK,
  GST_CL_PASSES_OVER_COPY, /* the same, where the area has been copied */
  GST_CL_PASSES_COPY,
} GstClPasses;

/* @list is NULL, or becomes GstClPass.list: the boxes of an operation that
 * takes them, or the GstClAreas that a copy leaves alone. */
void gst_cl_passes_plan (GstClPlan *plan, const GstClOp *op,
    const GstClArea *area, const GArray *list, GstClPasses kind);

/* Turns @area into the positions and rows of @pass that have any of its pixels,
 * and says whether there are any. */
gboolean gst_cl_pass_locate (const GstClPass *pass, GstClArea *area);

/* That for each area of the pass's list. One with no samples gets no size. */
GArray *gst_cl_pass_locate_list (const GstClPass *pass);

/* Launches a kernel that takes the @count items of a list. */
void gst_cl_pass_launch_list (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings, guint count);

G_END_DECLS
