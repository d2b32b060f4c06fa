/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clrawparse's properties, and the description of a file that they give. */

#pragma once

#include "gstclsamplefile.h"

G_BEGIN_DECLS

void gst_cl_raw_settings_install_properties (GObjectClass *klass);

/* These return FALSE for an unknown property. */
gboolean gst_cl_raw_settings_set (
    GstClSampleFile *file, guint id, const GValue *value);
gboolean gst_cl_raw_settings_get (
    const GstClSampleFile *file, guint id, GValue *value);

/* Given the start of a file, fills @file and returns the output caps. NULL
 * without an error asks for the first file->header_size bytes. */
GstCaps *gst_cl_raw_settings_describe (const GstClSampleFile *settings,
    const GstMapInfo *start, GstClSampleFile *file, GError **error);

G_END_DECLS
