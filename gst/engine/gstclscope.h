/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The properties that say where a filter works. */

#pragma once

#include "plan/gstclop.h"

G_BEGIN_DECLS

GType gst_cl_components_get_type (void);

void gst_cl_scope_install_properties (GObjectClass *klass);
gboolean gst_cl_scope_has_property (const gchar *name);
/* For a filter that reads neighbours; its value is a KernelBorder. */
GParamSpec *gst_cl_scope_new_border_property (void);

/* Sets the scope of @op from its values, if they have one. What is `auto` stays
 * as the element has set it. */
gboolean gst_cl_scope_read (GstClOp *op, GError **error);

G_END_DECLS
