/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/base/gstaggregator.h>

G_BEGIN_DECLS

#define GST_TYPE_CL_MIXER (gst_cl_mixer_get_type ())
G_DECLARE_FINAL_TYPE (GstClMixer, gst_cl_mixer, GST, CL_MIXER, GstAggregator)

GST_ELEMENT_REGISTER_DECLARE (clmixer);

G_END_DECLS
