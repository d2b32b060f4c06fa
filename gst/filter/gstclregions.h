/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The properties that say where a filter works, and the areas that they come
 * to in a frame. */

#pragma once

#include "plan/gstclop.h"

G_BEGIN_DECLS

void gst_cl_scope_install_properties (GObjectClass *klass, guint first_id);

/* From a structure of property values. */
void gst_cl_scope_read (GstClScope *scope, const GstStructure *settings);

/* The GstClAreas of @buffer that @op works on; maybe none. */
GArray *gst_cl_scope_list_areas (
    const GstClOp *op, const GstClLayout *layout, GstBuffer *buffer);

G_END_DECLS
