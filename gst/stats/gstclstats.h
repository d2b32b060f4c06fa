/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "engine/gstclfilter.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_STATS (gst_cl_stats_get_type ())
G_DECLARE_FINAL_TYPE (GstClStats, gst_cl_stats, GST, CL_STATS, GstClFilter)

GST_ELEMENT_REGISTER_DECLARE (clstats);

G_END_DECLS
