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
} GstClSettings;

/* With the defaults of the writable properties that @base and its subclasses
 * give @object. */
void gst_cl_settings_init (
    GstClSettings *settings, GObject *object, GType base);
void gst_cl_settings_clear (GstClSettings *settings);

void gst_cl_settings_set (
    GstClSettings *settings, const gchar *name, const GValue *value);

/* The accepted values with the requested ones of @properties, or NULL if none
 * of those is a setting. Other requests may be half of another thread's group.
 */
GstStructure *gst_cl_settings_propose (
    GstClSettings *settings, GParamSpec **properties, guint count);

/* Answers a proposal: accept() takes it, and refuse() undoes its requests. */
void gst_cl_settings_accept (GstClSettings *settings, GstStructure *proposal);
void gst_cl_settings_refuse (
    GstClSettings *settings, GParamSpec **properties, guint count);

gint gst_cl_settings_get_enum (const GstStructure *values, const gchar *name);

G_END_DECLS
