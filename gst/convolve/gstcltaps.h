/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A convolution matrix, with the structure that makes it cheaper to apply. */

#pragma once

#include "gstclmatrix.h"
#include "plan/gstclpass.h"

#include "kernels/convolve/arguments.h"

G_BEGIN_DECLS

typedef struct
{
  gint dx, dy; /* pixels from the anchor */
  gdouble weight;
} GstClTap;

typedef struct
{
  /* Lists of the GstClTaps that are not zero. @all is NULL if there are more
   * than a typed matrix can have. @row and @column are NULL unless the matrix
   * is their product, plus @centre at the anchor. */
  GArray *all, *row, *column;
  gdouble centre;

  GstClReach reach;
  gdouble sum;
  gdouble size;  /* the sum of the absolute values */
  gdouble sigma; /* of a Gaussian, or 0 */
  gboolean is_integer;
  gint denominator; /* a small one that makes @all integers, or 0 */
  gboolean is_box;  /* a full rectangle of one value */
  gboolean has_negative;
  gboolean sums_to_zero; /* allowing for the rounding of decimals */
} GstClTaps;

GstClTaps *gst_cl_taps_new (const GstClMatrix *matrix);
GstClTaps *gst_cl_taps_new_box (guint radius);
/* @centre times the identity, plus @gain times a Gaussian that sums to 1. */
GstClTaps *gst_cl_taps_new_gaussian (
    gdouble sigma, gdouble gain, gdouble centre);
void gst_cl_taps_free (GstClTaps *taps);

/* Changes the sign of every weight, but not @has_negative. */
void gst_cl_taps_negate (GstClTaps *taps);

/* The sum of the absolute values in a list of GstClTaps. */
gdouble gst_cl_tap_list_size (const GArray *list);

#define GST_CL_TAP(list, i) (&g_array_index (list, GstClTap, i))

G_END_DECLS
