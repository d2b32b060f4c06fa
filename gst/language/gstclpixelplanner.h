/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The launches of a user's PIXEL. */

#pragma once

#include "gstcluserplanner.h"

G_BEGIN_DECLS

/* Rows of float4s: red, green, blue and alpha. They stand for a frame of @like.
 */
GstClLayout gst_cl_user_pixels_layout (const GstClLayout *like);

/* As GstClOpClass's name_code() and plan(). */
const gchar *gst_cl_user_pixels_variant (const GstClUserOp *op,
    const GstClLayout *const *inputs, const GstClLayout *out);
void gst_cl_plan_user_pixels (const GstClUserOp *op, GstClPlan *plan,
    const GstClImage *in, const GstClImage *out, const GArray *region);

G_END_DECLS
