/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a convolution matrix from the text that people type or paste. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CL_MATRIX_MAX_SIDE 255
#define GST_CL_MATRIX_MAX_TAPS 4096

/* Why the text may have meant another matrix. */
typedef enum
{
  GST_CL_MATRIX_AMBIGUITY_NONE,
  GST_CL_MATRIX_AMBIGUITY_SQUARE,
  GST_CL_MATRIX_AMBIGUITY_SLASH,
} GstClMatrixAmbiguity;

typedef struct
{
  gint width;
  gint height;
  GstClMatrixAmbiguity ambiguity;
  /* Row by row; each is finite and within the range of a float. */
  gdouble taps[];
} GstClMatrix;

/* Free the result with g_free(). Fails with GST_LIBRARY_ERROR_SETTINGS and a
 * message that gives the cause and the place. */
GstClMatrix *gst_cl_matrix_parse (const gchar *text, GError **error);

/* A newly allocated warning that says how to write either meaning, or NULL. */
gchar *gst_cl_matrix_describe_ambiguity (const GstClMatrix *matrix);

G_END_DECLS
