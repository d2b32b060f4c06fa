/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the samples of two ranks exactly, a byte of their keys at a time. */

#pragma once

#include "gstclmeter.h"

G_BEGIN_DECLS

const gchar *gst_cl_percentile_variant (gint bits);

/* Of the n finite samples in the GstClPatches @patches, in rising order, gives
 * those nearest to the places @percents / 100 * (n - 1), or the even place of
 * two. NaN if n is 0. */
gboolean gst_cl_find_percentiles (GstClMeter *meter, const GArray *patches,
    const gdouble percents[HISTOGRAMS], gdouble values[HISTOGRAMS],
    GError **error);

G_END_DECLS
