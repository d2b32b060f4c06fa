/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clthreshtop does. */

#pragma once

#include "gstclpalette.h"
#include "plan/gstclop.h"

G_BEGIN_DECLS

#define GST_CL_DEFAULT_ADAPTATION 0.5

typedef struct
{
  gdouble value, bottom;                       /* infinite for no bound */
  gdouble value_percentile, bottom_percentile; /* -1 for none */
  gdouble adaptation;
  gboolean stretch;
  GstClPalette palette;
  gint64 index, length, src_index;
} GstClThresholdSettings;

GstClOp *gst_cl_threshold_op_new (
    const GstClThresholdSettings *settings, GError **error);

/* Those that take effect. */
const GstClThresholdSettings *gst_cl_threshold_get_settings (const GstClOp *op);

G_END_DECLS
