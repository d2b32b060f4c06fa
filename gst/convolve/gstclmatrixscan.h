/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first half of the matrix parser: finds the numbers in the text and what
 * stands between them. gstclmatrix.c arranges them in rows. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef enum
{
  GST_CL_GAP_SPACE = 1 << 0,
  GST_CL_GAP_COMMA = 1 << 1,
  GST_CL_GAP_SEMICOLON = 1 << 2,
  GST_CL_GAP_LINE_END = 1 << 3,
  GST_CL_GAP_BRACKET = 1 << 4,
  /* The tap's line has a semicolon here that follows no tap. */
  GST_CL_GAP_SPARE_SEMICOLON = 1 << 5,
} GstClGap;

typedef struct
{
  gdouble value;
  /* The number as it was typed. */
  const gchar *start;
  const gchar *end;
  /* GstClGap flags: all that stands between this tap and the one before. */
  guint gap;
} GstClScannedTap;

/* Returns at least one GstClScannedTap, pointing into @text, or NULL.
 * @closing_gap is what follows the last tap. */
GArray *gst_cl_matrix_scan (
    const gchar *text, guint *closing_gap, GError **error);

/* Sets @error to the cause, followed by the line and column of @place in
 * @text. Returns FALSE. */
gboolean gst_cl_matrix_fail (GError **error, const gchar *text,
    const gchar *place, const gchar *format, ...) G_GNUC_PRINTF (4, 5);

G_END_DECLS
