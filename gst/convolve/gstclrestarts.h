/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A CPU's wide Gaussian on floats that are not negative, by cosines whose
 * slides restart. Its error is relative, so its results can be divided. */

#pragma once

#include "gstcltaps.h"

G_BEGIN_DECLS

/* Floats from one row to the next, for columns that are walked down. The odd
 * cache line keeps their rows from competing for one place in the cache. */
#define GST_CL_FLOAT_PITCH(floats) (GST_ROUND_UP_64 (floats) + CACHE_LINE / 4)

const gchar *gst_cl_restarts_variant (void);

/* FALSE if @taps do not suit. @error is the most that a quotient of two results
 * is out, as a part of its range. */
gboolean gst_cl_restarts_fit (
    const GstClTaps *taps, KernelCosines *cosines, gdouble *error);

/* Each row of the target must have room for GST_CL_FLOAT_PITCH(). Samples round
 * the pass's rectangle are overwritten too. The target may be the source. */
void gst_cl_restarts_launch (
    const GstClPass *pass, const KernelCosines *cosines, KernelBorder border);

G_END_DECLS
