/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The named numbers of a user's code. */

#pragma once

#include "format/gstcllayout.h"

G_BEGIN_DECLS

/* From the lines "// param level = 20" of @text, which errors call @origin. A
 * line "// components = luma" sets @components. */
GstStructure *gst_cl_params_read_defaults (const gchar *origin,
    const gchar *text, GstClComponents *components, GError **error);

/* Checks @params, and gives the sorted names of the @defaults and of those
 * @params that are in the set @mentioned. */
GStrv gst_cl_params_list (const GstStructure *defaults,
    const GstStructure *params, GHashTable *mentioned, GError **error);

gboolean gst_cl_params_check_name (const gchar *name, GError **error);

/* FALSE unless the field is a number that a float can hold. */
gboolean gst_cl_params_get (
    const GstStructure *params, const gchar *name, gfloat *value);

G_END_DECLS
