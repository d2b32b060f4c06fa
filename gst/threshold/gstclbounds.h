/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Bounds that are taken from the frames, and follow them smoothly. */

#pragma once

#include "gstclthresholdplanner.h"
#include "measure/gstclmeter.h"

G_BEGIN_DECLS

typedef struct
{
  /*< private >*/
  gdouble levels[2]; /* the lower and the upper; NaN if there is none yet */
  GstClockTime time;
  const gchar *format;
} GstClBounds;

/* The next frame then uses its own. */
void gst_cl_bounds_reset (GstClBounds *bounds);

/* Measures the GstClAreas @areas of the frame at the stream time @time, and
 * gives the bounds for it, fixed ones included. */
gboolean gst_cl_bounds_follow (GstClBounds *bounds, const GstClOp *op,
    GstClMeter *meter, const GArray *areas, GstClockTime time,
    GstClRange *range, GError **error);

G_END_DECLS
