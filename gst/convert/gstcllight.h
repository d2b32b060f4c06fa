/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Conversions in linear light: between gamuts, and between SDR, PQ and HLG. */

#pragma once

#include "gstclcolour.h"

G_BEGIN_DECLS

gboolean gst_cl_light_differs (const GstClLayout *in, const GstClLayout *out);

/* Sets all of @light but its first matrix, with its curves in the plan's table.
 */
void gst_cl_light_fit (GstClPlan *plan, const GstClLayout *in,
    const GstClLayout *out, KernelLight *light);

/* Turns R'G'B' of SDR with BT.709's primaries into that of @out. */
void gst_cl_light_convert_sdr (const GstClLayout *out, gdouble rgb[3]);

G_END_DECLS
