/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An element's property values: those last found good, and each thread's change
 * that is still to be judged. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CL_PARAM_LIVE \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CL_PARAM_ANIMATED (GST_CL_PARAM_LIVE | GST_PARAM_CONTROLLABLE)

/* The caller does the locking. */
typedef struct
{
  GstStructure *accepted; /* a field for each property */
  GQueue changes;
  /* The values that stay in force until an edit is built, or NULL. */
  GstStructure *held;
} GstClSettings;

/* With the defaults of the writable properties that @base and its subclasses
 * give @object. */
void gst_cl_settings_init (
    GstClSettings *settings, GObject *object, GType base);
void gst_cl_settings_clear (GstClSettings *settings);

/* Adds to the calling thread's change. */
void gst_cl_settings_set (GstClSettings *settings, GParamSpec *property,
    const gchar *name, const GValue *value);
/* The newest value that has not been refused. */
const GValue *gst_cl_settings_get (GstClSettings *settings, const gchar *name);

/* The accepted values with the oldest change. */
GstStructure *gst_cl_settings_propose (GstClSettings *settings);
/* Drops that change, and makes @proposal the accepted values unless it is NULL.
 */
void gst_cl_settings_decide (GstClSettings *settings, GstStructure *proposal);

/* The fields of the oldest change, and one of its properties. */
const GstStructure *gst_cl_settings_peek (GstClSettings *settings);
GParamSpec *gst_cl_settings_peek_property (GstClSettings *settings);
/* Before that is accepted: whether it is to wait with an edit, or to apply at
 * once. */
void gst_cl_settings_hold (GstClSettings *settings, gboolean waits);
/* The accepted values with those that are held. */
GstStructure *gst_cl_settings_get_in_force (GstClSettings *settings);
/* Holds those of @values instead, as an edit before the newest has been built.
 */
void gst_cl_settings_advance (
    GstClSettings *settings, const GstStructure *values);

gint gst_cl_settings_get_enum (const GstStructure *values, const gchar *name);

G_END_DECLS
