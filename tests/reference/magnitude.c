/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "filter.h"

#include <math.h>

void
ref_magnitude_prepare (RefFilter *filter)
{
  const gchar *across = "-1 0 1; -2 0 2; -1 0 1";

  if (ref_is (filter, "gradient", "scharr"))
    across = "-3 0 3; -10 0 10; -3 0 3";
  else if (ref_is (filter, "gradient", "prewitt"))
    across = "-1 0 1; -1 0 1; -1 0 1";

  filter->real = ref_matrix_parse (across);
  filter->imaginary = ref_matrix_parse (across);
  for (guint i = 0; i < 9; i++)
    filter->imaginary.taps[i] = filter->real.taps[i % 3 * 3 + i / 3];
}

typedef gdouble (*Mapping) (gdouble re, gdouble im);

static gdouble
power (gdouble re, gdouble im)
{
  return isinf (re) || isinf (im) ? INFINITY : re * re + im * im;
}

static gdouble
decibels (gdouble re, gdouble im)
{
  gdouble squared = power (re, im);

  if (!(squared > 0.5 && squared < 2))
    return 10 * log10 (squared);

  /* Near 1 even float64 would lose the smaller part. */
  gdouble large = fmax (re * re, im * im), small = fmin (re * re, im * im);

  return 10 / G_LN10 * log1p ((large - 1) + small);
}

static gdouble
phase (gdouble re, gdouble im)
{
  return atan2 (im, re);
}

static Mapping
mapping_setting (const RefFilter *filter)
{
  if (ref_is (filter, "mapping", "phase"))
    return phase;
  if (ref_is (filter, "mapping", "power"))
    return power;
  return ref_is (filter, "mapping", "db") ? decibels : hypot;
}

/* Replaces each sample by the gradient, with the slack of its two sums. */
static void
take_gradient (const RefRow *row, gdouble ulps, RefResult *results)
{
  g_autofree RefSum *across =
      ref_correlate (row, &row->filter->real, REF_REPLICATE);
  g_autofree RefSum *down =
      ref_correlate (row, &row->filter->imaginary, REF_REPLICATE);

  for (guint x = 0; x < row->columns; x++) {
    results[x].value = (RefSample){ across[x].value.re, down[x].value.re };
    if (!ref_format_is_integer (row->in->format))
      results[x].slack =
          ulps * ref_float_ulp (fmax (across[x].size, down[x].size));
  }
}

/* How far the mapping moves when |z| is off by its slack. */
static gdouble
mapped_slack (Mapping mapping, const RefResult *z)
{
  gdouble size = hypot (z->value.re, z->value.im);

  if (z->slack == 0)
    return 0;
  if (mapping == phase)
    return z->slack < size ? asin (z->slack / size) : 2 * G_PI;
  return fmax (mapping (size + z->slack, 0) - mapping (size, 0),
      mapping (size, 0) - mapping (fmax (size - z->slack, 0), 0));
}

void
ref_magnitude_row (const RefRow *row, RefResult *results)
{
  const RefFilter *filter = row->filter;
  Mapping mapping = mapping_setting (filter);
  gdouble ulps = ref_is (filter, "precision", "double") ? 1 : 4;
  gdouble scale = ref_number (filter, "scale", 1);
  gdouble offset = row->zero + ref_number (filter, "offset", 0);

  if (row->automatic_chroma) {
    for (guint x = 0; x < row->columns; x++)
      results[x].value.re = row->zero;
    return;
  }
  if (ref_is (filter, "source", "sample")) {
    for (guint x = 0; x < row->columns; x++)
      results[x].value.re -= row->zero;
  } else if (row->in->format->type != REF_COMPLEX) {
    take_gradient (row, ulps, results);
  }

  for (guint x = 0; x < row->columns; x++) {
    const RefResult z = results[x];
    gdouble scaled = scale * mapping (z.value.re, z.value.im);
    gdouble out = scaled + offset;
    gdouble largest = fmax (fabs (out), fmax (fabs (scaled), fabs (offset)));

    results[x].value = (RefSample){ out, 0 };
    results[x].slack = ulps * ref_float_ulp (largest) +
        fabs (scale) * mapped_slack (mapping, &z);
  }
}
