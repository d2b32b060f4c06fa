/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plans a filter's frame: the cheapest way to work on just its region and to
 * copy the rest, and the conversions before and after that. */

#pragma once

#include "gstclop.h"

G_BEGIN_DECLS

/* Plans @op in the GstClAreas @areas, which may overlap, or round them if its
 * scope is inverted. */
void gst_cl_plan_filter (GstClPlan *plan, const GstClOp *op,
    const GstClImage *in, const GstClImage *out, GArray *areas);

/* The GstClAreas that this comes to, which do not overlap. */
GArray *gst_cl_op_list_region (
    const GstClOp *op, const GstClLayout *layout, const GArray *areas);

G_END_DECLS
