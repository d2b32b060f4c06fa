/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "engine/gstclfilter.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_MAGNITUDE (gst_cl_magnitude_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClMagnitude, gst_cl_magnitude, GST, CL_MAGNITUDE, GstClFilter)

GST_ELEMENT_REGISTER_DECLARE (clmagnitude);

G_END_DECLS
