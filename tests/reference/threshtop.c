/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "filter.h"

#include <float.h>
#include <math.h>

/* With the half code of rounding, this makes 0.52. */
#define STRETCH_SLACK 0.02
#define FEW_ROUNDINGS (4 * FLT_EPSILON)

RefRun
ref_threshtop_run (const RefFilter *filter, const RefPicture *in)
{
  gint64 start = (gint64) ref_number (filter, "index", 0);
  gint64 length = (gint64) ref_number (filter, "length", -1);
  gint64 source = (gint64) ref_number (filter, "src-index", -1);

  return (RefRun){ start,
    length < 0 ? (gint64) in->width * in->height : start + length,
    source < 0 ? start : source };
}

static gdouble
range_bottom (const RefRow *row, const RefFormat *format)
{
  if (ref_is_limited_range (row->in, format, row->component))
    return ldexp (16, (gint) format->depth - 8);
  return 0;
}

static gdouble
range_top (const RefRow *row, const RefFormat *format)
{
  if (!ref_format_is_integer (format))
    return 1;
  if (!ref_is_limited_range (row->in, format, row->component))
    return ref_format_top_code (format);
  return ldexp (ref_format_is_chroma (format, row->component) ? 240 : 235,
      (gint) format->depth - 8);
}

/* Comparisons let NaN through. */
static gdouble
limit (gdouble sample, gdouble bottom, gdouble top)
{
  gdouble raised = sample < bottom ? bottom : sample;

  return raised > top ? top : raised;
}

static RefResult
limit_complex (RefSample z, gdouble top)
{
  gdouble size = hypot (z.re, z.im);

  if (isnan (z.re) || isnan (z.im) || isinf (top) ||
      size < top * (1 - FEW_ROUNDINGS))
    return (RefResult){ z, 0 };
  if (isinf (size)) {
    z.re = isinf (z.re) ? copysign (DBL_MAX / 2, z.re) : 0;
    z.im = isinf (z.im) ? copysign (DBL_MAX / 2, z.im) : 0;
    size = hypot (z.re, z.im);
  }
  if (size > top)
    z = (RefSample){ z.re / size * top, z.im / size * top };
  return (RefResult){ z, FEW_ROUNDINGS * top };
}

static void
limit_complex_row (const RefRow *row, gdouble top, RefResult *results)
{
  gboolean stretch = ref_is (row->filter, "stretch", "true");

  for (guint x = 0; x < row->columns; x++) {
    RefResult *result = &results[x];

    *result = limit_complex (result->value, top);
    if (stretch && !isnan (result->value.re) && !isnan (result->value.im)) {
      result->value.re /= top;
      result->value.im /= top;
      result->slack =
          FEW_ROUNDINGS * hypot (result->value.re, result->value.im);
    }
  }
}

static void
stretch_row (const RefRow *row, gdouble bottom, gdouble top, RefResult *results)
{
  gdouble low = range_bottom (row, row->output);
  gdouble start = isinf (bottom) ? low : bottom;
  gdouble gain = (range_top (row, row->output) - low) / (top - start);

  for (guint x = 0; x < row->columns; x++) {
    gdouble limited = limit (results[x].value.re, start, top);

    results[x].value.re = low + (limited - start) * gain;
    results[x].slack = ref_format_is_integer (row->output)
        ? STRETCH_SLACK
        : FEW_ROUNDINGS * (fabs (limited) + fabs (start)) * gain;
  }
}

void
ref_threshtop_row (const RefRow *row, RefResult *results)
{
  gboolean stretch = ref_is (row->filter, "stretch", "true");
  gdouble top = ref_number (row->filter, "value", INFINITY);
  gdouble bottom = ref_number (row->filter, "bottom", -INFINITY);

  if (row->automatic_chroma)
    return;
  if (stretch && isinf (top))
    top = range_top (row, row->in->format);

  if (row->output->type == REF_COMPLEX) {
    limit_complex_row (row, top, results);
  } else if (stretch) {
    stretch_row (row, bottom, top, results);
  } else {
    gboolean integer = ref_format_is_integer (row->output);

    for (guint x = 0; x < row->columns; x++)
      results[x].value.re = limit (results[x].value.re,
          integer ? ceil (bottom) : bottom, integer ? floor (top) : top);
  }
}
