/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/base/gstbaseparse.h>

G_BEGIN_DECLS

#define GST_TYPE_CL_RAW_PARSE (gst_cl_raw_parse_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClRawParse, gst_cl_raw_parse, GST, CL_RAW_PARSE, GstBaseParse)

GST_ELEMENT_REGISTER_DECLARE (clrawparse);

G_END_DECLS
