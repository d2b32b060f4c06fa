/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvertscale's properties, and its operation. */

#pragma once

#include "convert/gstclconversion.h"
#include "plan/gstclop.h"

G_BEGIN_DECLS

typedef struct
{
  GstClOp parent;
  GstClConversion conversion; /* upright, if it @follows_tag */
  gboolean follows_tag;
} GstClConvertOp;

void gst_cl_convert_install_properties (GObjectClass *klass);
GstClOp *gst_cl_convert_op_new (const GstStructure *values, GError **error);

G_END_DECLS
