/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The types of number that a file may hold, and their conversion to float. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef enum
{
  GST_CL_NUMBER_FLOAT32,
  GST_CL_NUMBER_FLOAT64,
  GST_CL_NUMBER_FLOAT16,
  GST_CL_NUMBER_INT8,
  GST_CL_NUMBER_UINT8,
  GST_CL_NUMBER_INT16,
  GST_CL_NUMBER_UINT16,
  GST_CL_NUMBER_INT32,
  GST_CL_NUMBER_UINT32,
  GST_CL_NUMBER_INT64,
  GST_CL_NUMBER_UINT64,
  GST_CL_NUMBER_BOOL,
} GstClNumberType;

gsize gst_cl_number_size (GstClNumberType type);

/* Reads @count numbers that lie @in_step bytes apart, at any alignment, and
 * writes them @out_step floats apart, little-endian and unscaled. */
void gst_cl_numbers_to_float (GstClNumberType type, gboolean big_endian,
    const guint8 *in, gsize in_step, gfloat *out, gsize out_step, gsize count);

G_END_DECLS
