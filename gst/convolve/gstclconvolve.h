/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "engine/gstclfilter.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_CONVOLVE (gst_cl_convolve_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClConvolve, gst_cl_convolve, GST, CL_CONVOLVE, GstClFilter)

GST_ELEMENT_REGISTER_DECLARE (clconvolve);

G_END_DECLS
