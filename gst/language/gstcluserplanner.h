/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operation that runs a user's code, and its launches. */

#pragma once

#include "gstclusercode.h"

G_BEGIN_DECLS

typedef struct
{
  GstClOp parent;
  GstClUserCode *code;
  KernelBorder border;
  gboolean is_idle;
  gfloat params[USER_MAX_PARAMS];
} GstClUserOp;

GstClUserOp *gst_cl_user_op_new (GstClUserCode *code, KernelBorder border);

/* For the two planners. The first gives what both kernels get, for the rows of
 * @plane and @field of the other inputs, whose buffers it adds to @sources. */
KernelMoment gst_cl_user_op_get_moment (const GstClUserOp *op, GstClPlan *plan,
    gint plane, gint field, gint fields, gint *sources);
/* The define INPUTS. */
guint gst_cl_user_op_describe_inputs (const GstClUserOp *op,
    const GstClLayout *first, const GstClLayout *const *inputs);

G_END_DECLS
