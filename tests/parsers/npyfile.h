/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes .npy files as NumPy does. */

#pragma once

#include <glib.h>

GString *npy_header_from_text (guint version, const gchar *text);
GString *npy_header (
    const gchar *descr, gboolean fortran_order, const gchar *shape);

/* What stands for @rank in the dtype: itself, as far as the dtype counts. */
guint npy_counted_value (const gchar *descr, guint rank);
/* Appends one number, or one part of a complex one. */
void npy_append_counted (GString *file, const gchar *descr, guint rank);

/* A whole file, whose @count numbers that come out do so counting up from 0. */
GString *npy_counting_array (const gchar *descr, gboolean fortran_order,
    const gchar *axes, const guint *sizes, guint *count);
