/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The caps feature with which an application keeps frames on the device. */

#pragma once

#include <gst/opencl/opencl.h>

G_BEGIN_DECLS

/* Takes the plain @caps, and gives them followed by their like on the device.
 */
GstCaps *gst_cl_feature_offer (GstCaps *caps);

/* New caps, in which those on the device have become plain. */
GstCaps *gst_cl_feature_remove (GstCaps *caps);

/* Whether the caps of the allocation @query have it. */
gboolean gst_cl_feature_is_negotiated (GstQuery *query);

G_END_DECLS
