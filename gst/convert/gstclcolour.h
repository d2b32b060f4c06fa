/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What becomes of a pixel's channels between two formats. */

#pragma once

#include "plan/gstclplan.h"

#include "kernels/convert/arguments.h"

G_BEGIN_DECLS

/* As a KernelMatrix. */
typedef struct
{
  gdouble rows[CHANNELS][CHANNELS + 1];
} GstClColourMatrix;

GstClColourMatrix gst_cl_colour_scaling (gdouble gain);
/* @first, and then @second. */
GstClColourMatrix gst_cl_colour_compose (
    const GstClColourMatrix *first, const GstClColourMatrix *second);
void gst_cl_colour_apply (const GstClColourMatrix *matrix,
    const gdouble in[CHANNELS], gdouble out[CHANNELS]);
/* For the @count rows that @numbers names. Returns its terms; see
 * apply_matrix(). */
guint gst_cl_colour_fit (const GstClColourMatrix *matrix, const gint *numbers,
    gint count, KernelMatrix *fitted);

/* These go between the codes of @layout and R'G'B'A from 0 to 1. Floats count
 * in the codes of @other, the other side of the conversion, or from 0 to 1 if
 * that is NULL. */
GstClColourMatrix gst_cl_colour_decode (
    const GstClLayout *layout, const GstClLayout *other);
GstClColourMatrix gst_cl_colour_encode (
    const GstClLayout *layout, const GstClLayout *other);
/* Both of those, but grey that comes from YUV is its luma. */
GstClColourMatrix gst_cl_colour_convert (
    const GstClLayout *in, const GstClLayout *out, gboolean normalize);

G_END_DECLS
