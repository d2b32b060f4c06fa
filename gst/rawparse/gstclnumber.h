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

/* The float64 samples on one side of float32's limits. */
typedef struct
{
  guint64 samples;
  /* The same, but a magnitude that repeats the last counts once. That keeps a
   * no-data mark or a floor from outweighing the picture. */
  guint64 values;
  gdouble last_magnitude;
} GstClSampleCount;

/* How well a frame fits float32. Zeros, NaN and infinities are not counted. */
typedef struct
{
  GstClSampleCount inside;
  GstClSampleCount outside;
  /* A number outside the range, and if possible not a no-data mark. */
  gdouble example;
} GstClRangeTally;

/* Counts @count samples that lie @step bytes apart. If @part_step is not 0 they
 * are complex, with their parts that far apart, and the larger part counts. */
void gst_cl_range_tally_add (GstClRangeTally *tally, gboolean big_endian,
    const guint8 *in, gsize step, gsize part_step, gsize count);

/* Whether the picture survives, whatever the @remaining samples are. */
gboolean gst_cl_range_tally_survives (
    const GstClRangeTally *tally, guint64 remaining);

G_END_DECLS
