/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the axes of an array mean. Each has a letter: n for frames, h for rows,
 * w for columns, c for colours, and z for real and imaginary. */

#pragma once

#include "gstclsamplefile.h"

G_BEGIN_DECLS

typedef struct
{
  guint count;
  guint64 sizes[GST_CL_MAX_AXES];
} GstClShape;

/* Fills in @file's frames and axes, given its header size, number type, order
 * and number of parts. With NULL or empty @letters, the shape decides.
 * Returns NULL, or else what was expected in the shape's place. */
const gchar *gst_cl_axes_lay_out (
    const GstClShape *shape, const gchar *letters, GstClSampleFile *file);

/* Whether the letters, in lower case, would suit some array. */
gboolean gst_cl_axes_are_valid (const gchar *letters);

G_END_DECLS
