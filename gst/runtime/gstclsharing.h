/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds an element's context, and shares it through GstContext. */

#pragma once

#include "gstclcontext.h"

#include <gst/opencl/opencl.h>

G_BEGIN_DECLS

/* Takes the context of a neighbour, the pipeline or the application if it is
 * on a device that @device allows, and otherwise announces one that is. */
GstClContext *gst_cl_sharing_find_context (
    GstElement *element, const gchar *device, GError **error);

/* Answers @query if it asks for a context and @element has one. */
gboolean gst_cl_sharing_answer (GstElement *element, GstQuery *query);

G_END_DECLS
