/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts a frame into passes, by area, plane, field and grid. Regions,
 * components and conversions are dealt with here, for every filter. */

#pragma once

#include "gstclop.h"

G_BEGIN_DECLS

/* Plans @op in the GstClAreas @areas, and a copy of everything else. */
void gst_cl_passes_plan (GstClPlan *plan, const GstClOp *op, GArray *areas);

G_END_DECLS
