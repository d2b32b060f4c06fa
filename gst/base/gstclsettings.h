/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A filter's property values: those asked for, and those last found good. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CL_PARAM_LIVE \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CL_PARAM_ANIMATED (GST_CL_PARAM_LIVE | GST_PARAM_CONTROLLABLE)

/* The caller does the locking. */
typedef struct
{
  GstStructure *requested; /* a field for each property */
  GstStructure *accepted;
  gboolean changed;
} GstClSettings;

/* With the defaults of the writable properties that @base and its subclasses
 * give @object. */
void gst_cl_settings_init (
    GstClSettings *settings, GObject *object, GType base);
void gst_cl_settings_clear (GstClSettings *settings);

void gst_cl_settings_set (
    GstClSettings *settings, const gchar *name, const GValue *value);

/* Keeps the changes since the last call, or takes them back. */
void gst_cl_settings_settle (GstClSettings *settings, gboolean keep);

gint gst_cl_settings_get_enum (const GstStructure *values, const gchar *name);

G_END_DECLS
