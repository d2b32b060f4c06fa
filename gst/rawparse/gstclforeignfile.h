/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Knows the containers that would be noise if they were read as raw samples. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Fails, naming the format and the way to convert it, if the file starts as one
 * of them does. @needed is more than @size if it is too soon to tell. */
gboolean gst_cl_foreign_file_check (
    const guint8 *data, gsize size, guint64 *needed, GError **error);

G_END_DECLS
