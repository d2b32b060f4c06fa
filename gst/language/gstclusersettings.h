/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The properties of an element that runs a user's code, and its operation. */

#pragma once

#include "engine/gstclproperties.h"
#include "gstcluserplanner.h"

G_BEGIN_DECLS

/* With those of regions and components. */
void gst_cl_user_settings_class_init (
    GObjectClass *klass, GstClEngineClass *engine_class);
/* Once the element has its engine. */
void gst_cl_user_settings_init (GObject *element);

G_END_DECLS
