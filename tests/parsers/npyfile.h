/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes .npy headers as NumPy does. */

#pragma once

#include <glib.h>

GString *npy_header_from_text (guint version, const gchar *text);
GString *npy_header (
    const gchar *descr, gboolean fortran_order, const gchar *shape);
