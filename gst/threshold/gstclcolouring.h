/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plans the launches that turn grey, luma or floats into 8-bit RGB. */

#pragma once

#include "gstclpalette.h"
#include "plan/gstclareas.h"
#include "plan/gstcllevels.h"

G_BEGIN_DECLS

extern const GstClKernel gst_cl_colouring_kernels[];

/* Colours the GstClAreas @areas by the first lane of @levels, and leaves the
 * rest of the frame grey. */
void gst_cl_colouring_plan (GstClPlan *plan, GstClPalette palette,
    const KernelLevels *levels, const GArray *areas);

G_END_DECLS
