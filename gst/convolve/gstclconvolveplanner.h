/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clconvolve does. */

#pragma once

#include "plan/gstclop.h"
#include "gstcltaps.h"

G_BEGIN_DECLS

typedef struct
{
  GstClTaps *real;
  GstClTaps *imaginary; /* or NULL */
  gdouble divisor;      /* 0 is automatic */
  gdouble bias;
  gdouble strength, threshold;
  guint cells; /* of a box to pixelate, or 0 */
  gboolean alpha_weighted;
  gboolean absolute;
  gboolean rests_at_half; /* of the code range, instead of at black */
  KernelBorder border;
} GstClConvolveSettings;

/* Takes the taps, even if it fails. */
GstClOp *gst_cl_convolve_op_new (
    const GstClConvolveSettings *settings, GError **error);

G_END_DECLS
