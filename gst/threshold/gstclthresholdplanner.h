/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clthreshtop does. */

#pragma once

#include "plan/gstclop.h"

G_BEGIN_DECLS

typedef struct
{
  gdouble value, bottom; /* infinite for no bound */
  gboolean stretch;
  gint64 index, length, src_index;
} GstClThresholdSettings;

GstClOp *gst_cl_threshold_op_new (
    const GstClThresholdSettings *settings, GError **error);

G_END_DECLS
