/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clkernel's operation, and its launches. */

#pragma once

#include "gstclusercode.h"

G_BEGIN_DECLS

/* What differs from one frame to the next. */
typedef struct
{
  gfloat params[USER_MAX_PARAMS];
  gfloat time;
  gint number;
  /* The halves of the scratch buffer for this frame and for the one before. */
  gint slot, previous_slot;
} GstClUserMoment;

typedef struct
{
  GstClOp parent;
  GstClUserCode *code;
  KernelBorder border;
  gboolean is_idle;

  /* Only an operation for one frame has these, and can be launched. */
  const gchar *variant;
  GstClUserMoment moment;
} GstClUserOp;

GstClUserOp *gst_cl_user_op_new (GstClUserCode *code, KernelBorder border);

GstClOp *gst_cl_user_op_new_for_frame (
    const GstClUserOp *op, gint bits, const GstClUserMoment *moment);

G_END_DECLS
