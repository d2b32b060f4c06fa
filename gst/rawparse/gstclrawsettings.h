/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clrawparse's properties, and the description of a file that they give. */

#pragma once

#include "gstclsamplefile.h"

G_BEGIN_DECLS

typedef struct
{
  gint format;
  GstClNumberType sample;
  guint width;
  guint height;
  guint64 header;
  guint stride;
  gboolean big_endian;
  gboolean column_major;
  gchar *axes;
  gint fps_n;
  gint fps_d;
} GstClRawSettings;

void gst_cl_raw_settings_install_properties (GObjectClass *klass);

/* These return FALSE for an unknown property. */
gboolean gst_cl_raw_settings_set (
    GstClRawSettings *settings, guint id, const GValue *value);
gboolean gst_cl_raw_settings_get (
    const GstClRawSettings *settings, guint id, GValue *value);

/* Given the start of a file, which may be the whole of it, fills @file and
 * returns the output caps. NULL without an error asks for the first
 * file->header_size bytes. */
GstCaps *gst_cl_raw_settings_describe (const GstClRawSettings *settings,
    const GstMapInfo *start, gboolean is_whole, GstClSampleFile *file,
    GError **error);

G_END_DECLS
