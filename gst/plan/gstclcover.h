/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Chooses the cheapest way to work on just a region, and to copy the rest. */

#pragma once

#include "gstclop.h"

G_BEGIN_DECLS

/* Plans @op in the GstClAreas @areas, which may overlap, or round them if its
 * scope is inverted. */
void gst_cl_cover_plan (GstClPlan *plan, const GstClOp *op, GArray *areas);

G_END_DECLS
