/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a convolution matrix from the text that people type or paste. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CL_MATRIX_MAX_SIDE 255
#define GST_CL_MATRIX_MAX_TAPS 4096

typedef struct
{
  gint width;
  gint height;
  /* Row by row; each is finite and within the range of a float. */
  gdouble taps[];
} GstClMatrix;

/* Free the result with g_free(). Fails with GST_LIBRARY_ERROR_SETTINGS and a
 * message that gives the cause and the place. */
GstClMatrix *gst_cl_matrix_parse (const gchar *text, GError **error);

G_END_DECLS
