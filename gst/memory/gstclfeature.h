/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The caps features of the kinds of memory. Formats are negotiated on plain
 * caps, which these turn into and back. */

#pragma once

#include "format/gstcllayout.h"
#include "runtime/gstcldevice.h"

#include <gst/opencl/opencl.h>

G_BEGIN_DECLS

typedef enum
{
  GST_CL_FEATURE_PLAIN,
  GST_CL_FEATURE_OPENCL,
  GST_CL_FEATURE_CUDA,
  GST_CL_FEATURE_DMABUF,
} GstClFeature;

/* Takes the plain @caps, and gives them followed by their like in each other
 * kind of memory. */
GstCaps *gst_cl_feature_offer (GstCaps *caps);

/* New caps, in which all those kinds have become plain. A DMABuf that is not
 * linear is left out. */
GstCaps *gst_cl_feature_remove (GstCaps *caps);

/* Takes @caps, and leaves out what @device cannot import; it may be NULL if it
 * is not known yet. CUDA memory goes first if that is the device's own, and the
 * neighbour's @offer names it. */
GstCaps *gst_cl_feature_suit (
    GstCaps *caps, const GstCaps *offer, const GstClDevice *device);

/* That of the fixed @caps, which may be NULL. */
GstClFeature gst_cl_feature_of (const GstCaps *caps);

/* gst_cl_layout_from_caps() for caps in any kind of memory. */
gboolean gst_cl_feature_get_layout (
    GstClLayout *layout, GstCaps *caps, GError **error);

/* Takes the fixed plain caps @chosen, and gives them in the first kind of
 * memory in which @allowed has them. */
GstCaps *gst_cl_feature_restore (GstCaps *chosen, GstCaps *allowed);

G_END_DECLS
