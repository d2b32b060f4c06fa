/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clkernel's operation, and its launches. */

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

G_END_DECLS
