/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first half of the matrix parser: finds the numbers in the text and what
 * stands between them. gstclmatrix.c arranges them in rows. */

#pragma once

#include "gstclmatrix.h"

G_BEGIN_DECLS

typedef enum
{
  GST_CL_GAP_SPACE = 1 << 0,
  GST_CL_GAP_COMMA = 1 << 1,
  GST_CL_GAP_BAR = 1 << 2,
  GST_CL_GAP_SEMICOLON = 1 << 3,
  GST_CL_GAP_LINE_END = 1 << 4,
  GST_CL_GAP_BRACKET = 1 << 5,
  /* The tap's line has a semicolon here that follows no tap. */
  GST_CL_GAP_SPARE_SEMICOLON = 1 << 6,
} GstClGap;

typedef struct
{
  gdouble value;
  const gchar *start;
  const gchar *end;
  /* GstClGap flags: all that stands between this tap and the one before. */
  guint gap;
} GstClScannedTap;

typedef struct
{
  const gchar *text;
  /* One byte for each character of the text. Places point into this. */
  gchar *ascii;
  GError **error;
  guint n_taps;
  /* The brackets round each tap. */
  guint depth;
  /* One more than n_taps: the last holds only the closing gap. */
  GstClScannedTap taps[GST_CL_MATRIX_MAX_TAPS + 1];
} GstClMatrixScan;

/* Fills a zeroed @scan with at least one tap. Free its ascii in any case. */
gboolean gst_cl_matrix_scan (
    GstClMatrixScan *scan, const gchar *text, GError **error);

/* Sets the error to the cause and the line and column. Returns FALSE. */
gboolean gst_cl_matrix_fail (const GstClMatrixScan *scan, const gchar *place,
    const gchar *format, ...) G_GNUC_PRINTF (3, 4);

G_END_DECLS
