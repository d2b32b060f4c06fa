/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An element's properties: each change becomes a new operation, or is refused
 * whole. */

#pragma once

#include "gstclengine.h"

G_BEGIN_DECLS

/* Installs `device`, `device-name`, `preload` and `stats`, on the class that
 * has the engine. */
void gst_cl_properties_class_init (GObjectClass *klass);
/* Installs further ones, on that class or a subclass. The engine stores their
 * values. */
void gst_cl_properties_install (
    GObjectClass *klass, GParamSpec **properties, guint count);

/* For an element's own set_property(). It may store the field @name, which need
 * be no property, while it sets @property. */
void gst_cl_properties_set (GObject *element, GParamSpec *property,
    const gchar *name, const GValue *value);

/* For the engine. The first makes the newest operation from the accepted
 * values, under the lock. */
gboolean gst_cl_properties_check (GstClEngine *engine, GError **error);
void gst_cl_properties_follow_edits (GstClEngine *engine, GstPad *pad);

G_END_DECLS
