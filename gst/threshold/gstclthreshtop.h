/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "engine/gstclfilter.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_THRESH_TOP (gst_cl_thresh_top_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClThreshTop, gst_cl_thresh_top, GST, CL_THRESH_TOP, GstClFilter)

GST_ELEMENT_REGISTER_DECLARE (clthreshtop);

G_END_DECLS
