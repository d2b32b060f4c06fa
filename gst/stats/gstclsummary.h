/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The extremes, mean and variance of samples. */

#pragma once

#include "measure/gstclmeter.h"

G_BEGIN_DECLS

const gchar *gst_cl_summary_variant (gint bits);

/* Of equal samples, the first in reading order. */
typedef struct
{
  gdouble value;
  gint x, y;
} GstClExtreme;

/* Of finite samples. With none, values are NaN and places are -1. */
typedef struct
{
  guint64 count;
  GstClExtreme min, max;
  gdouble mean, variance;
} GstClSummary;

/* Fills the @count @summaries. The owners of the GstClPatches @patches index
 * them, and are in rising order. */
gboolean gst_cl_summarise (GstClMeter *meter, const GArray *patches,
    GstClSummary *summaries, guint count, GError **error);

G_END_DECLS
