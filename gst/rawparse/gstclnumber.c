/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclnumber.h"

#include <math.h>
#include <string.h>

/* Below this, a float has fewer than 256 levels left. */
#define SMALLEST_IN_RANGE 0x1p-141
/* From this on, a number rounds to infinity. */
#define SMALLEST_OVERFLOW 0x1.ffffffp127
#define SMALLEST_NO_DATA_MARK 1e99
/* A Gaussian's tails leave about 13 values in 100, and exp (-r) leaves 2. */
#define MIN_PERCENT_IN_RANGE 1

gsize
gst_cl_number_size (GstClNumberType type)
{
  static const guint8 sizes[] = {
    [GST_CL_NUMBER_FLOAT32] = 4,
    [GST_CL_NUMBER_FLOAT64] = 8,
    [GST_CL_NUMBER_FLOAT16] = 2,
    [GST_CL_NUMBER_INT8] = 1,
    [GST_CL_NUMBER_UINT8] = 1,
    [GST_CL_NUMBER_INT16] = 2,
    [GST_CL_NUMBER_UINT16] = 2,
    [GST_CL_NUMBER_INT32] = 4,
    [GST_CL_NUMBER_UINT32] = 4,
    [GST_CL_NUMBER_INT64] = 8,
    [GST_CL_NUMBER_UINT64] = 8,
    [GST_CL_NUMBER_BOOL] = 1,
  };

  return sizes[type];
}

/* @at may be misaligned, which GST_READ_UINT64_LE() may not allow for. */
static inline guint64
read_bits (const guint8 *at, gsize size, gboolean big_endian)
{
  guint64 bits = 0;

  memcpy (&bits, at, size);
  return big_endian ? GUINT64_FROM_BE (bits) >> (64 - 8 * size)
                    : GUINT64_FROM_LE (bits);
}

/* A sign, 5 bits of exponent with a bias of 15, and 10 of fraction. */
static gfloat
half_to_float (guint16 bits)
{
  guint exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
  gfloat size;

  if (exponent == 0x1f)
    size = fraction ? NAN : INFINITY;
  else if (exponent == 0)
    size = fraction * 0x1p-24F;
  else
    size = (fraction | 0x400) * 0x1p-25F * (1 << exponent);
  return bits >> 15 ? -size : size;
}

static inline gdouble
bits_to_double (guint64 bits)
{
  union
  {
    guint64 bits;
    gdouble value;
  } wide = { bits };

  return wide.value;
}

static inline gfloat
bits_to_float (GstClNumberType type, guint64 bits)
{
  union
  {
    guint32 bits;
    gfloat value;
  } narrow = { bits };

  switch (type) {
    case GST_CL_NUMBER_FLOAT32:
      return narrow.value;
    case GST_CL_NUMBER_FLOAT64:
      return bits_to_double (bits);
    case GST_CL_NUMBER_FLOAT16:
      return half_to_float (bits);
    case GST_CL_NUMBER_INT8:
      return (gint8) bits;
    case GST_CL_NUMBER_INT16:
      return (gint16) bits;
    case GST_CL_NUMBER_INT32:
      return (gint32) bits;
    case GST_CL_NUMBER_INT64:
      return (gint64) bits;
    case GST_CL_NUMBER_BOOL:
      return bits != 0;
    default:
      return bits;
  }
}

void
gst_cl_numbers_to_float (GstClNumberType type, gboolean big_endian,
    const guint8 *in, gsize in_step, gfloat *out, gsize out_step, gsize count)
{
  /* A loop for each size, as a constant size makes a read one instruction. */
#define CONVERT(size) \
  for (gsize i = 0; i < count; i++) \
  out[i * out_step] = GFLOAT_TO_LE ( \
      bits_to_float (type, read_bits (in + i * in_step, size, big_endian)))

  switch (gst_cl_number_size (type)) {
    case 1:
      CONVERT (1);
      break;
    case 2:
      CONVERT (2);
      break;
    case 4:
      CONVERT (4);
      break;
    default:
      CONVERT (8);
      break;
  }
}

static inline void
count_sample (GstClSampleCount *count, gdouble magnitude)
{
  count->samples++;
  count->values += magnitude != count->last_magnitude;
  count->last_magnitude = magnitude;
}

void
gst_cl_range_tally_add (GstClRangeTally *tally, gboolean big_endian,
    const guint8 *in, gsize step, gsize part_step, gsize count)
{
  /* A copy stays in registers, as @in cannot point to it. */
  GstClRangeTally sum = *tally;

  for (gsize i = 0; i < count; i++, in += step) {
    gdouble number = bits_to_double (read_bits (in, 8, big_endian));
    gdouble magnitude;

    if (part_step > 0) {
      gdouble imaginary =
          bits_to_double (read_bits (in + part_step, 8, big_endian));

      number = fabs (imaginary) > fabs (number) ? imaginary : number;
    }
    magnitude = fabs (number);
    if (magnitude >= SMALLEST_IN_RANGE && magnitude < SMALLEST_OVERFLOW) {
      count_sample (&sum.inside, magnitude);
    } else if (magnitude > 0 && isfinite (magnitude)) {
      count_sample (&sum.outside, magnitude);
      if (sum.example == 0 || fabs (sum.example) >= SMALLEST_NO_DATA_MARK)
        sum.example = number;
    }
  }
  *tally = sum;
}

gboolean
gst_cl_range_tally_survives (const GstClRangeTally *tally, guint64 remaining)
{
  guint64 values_outside = tally->outside.values + remaining;

  if (tally->inside.samples >= tally->outside.samples + remaining)
    return TRUE;
  if (remaining == 0 && values_outside == 1 &&
      fabs (tally->example) >= SMALLEST_NO_DATA_MARK)
    return TRUE;
  return 100 * tally->inside.values >=
      MIN_PERCENT_IN_RANGE * (tally->inside.values + values_outside);
}
