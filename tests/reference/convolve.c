/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "filter.h"

#include <float.h>
#include <math.h>

/* With the half code of rounding, this makes the promised 0.75. */
#define INEXACT_SLACK 0.25

#define SOBEL_X "-1 0 1; -2 0 2; -1 0 1"
#define SOBEL_Y "-1 -2 -1; 0 0 0; 1 2 1"

static const struct
{
  const gchar *name, *real, *imaginary;
} effects[] = {
  { "blur", "0 0 1 0 0; 0 1 1 1 0; 1 1 1 1 1; 0 1 1 1 0; 0 0 1 0 0", NULL },
  { "detect-edges", "-1 -1 -1; -1 8 -1; -1 -1 -1", NULL },
  { "emboss", "-1 -1 0; -1 0 1; 0 1 1", NULL },
  { "gradient-horizontal", "-1 -1 -1; 0 0 0; 1 1 1", NULL },
  { "gradient-vertical", "-1 0 1; -1 0 1; -1 0 1", NULL },
  { "sharpen", "-1 -1 -1; -1 9 -1; -1 -1 -1", NULL },
  { "sobel-x", SOBEL_X, NULL },
  { "sobel-y", SOBEL_Y, NULL },
  { "sobel-complex", SOBEL_X, SOBEL_Y },
  { "pixelate", "1", NULL },
};

typedef struct
{
  gdouble sum;
  gboolean whole, has_negative;
  /* How many terms an implementation adds up for a sample. */
  guint count;
} TapSummary;

static gboolean
is_whole (gdouble number)
{
  return number == floor (number);
}

static RefMatrix
box_line (guint radius)
{
  RefMatrix line = { 2 * radius + 1, 1, g_new (gdouble, 2 * radius + 1) };

  for (guint i = 0; i < line.width; i++)
    line.taps[i] = 1;
  return line;
}

static RefMatrix
gaussian_line (gdouble sigma)
{
  guint radius = (guint) ceil (3 * sigma);
  RefMatrix line = box_line (radius);
  gdouble sum = 0;

  for (guint i = 0; i < line.width; i++) {
    if (i != radius)
      line.taps[i] = exp (-0.5 * pow (((gdouble) i - radius) / sigma, 2));
    sum += line.taps[i];
  }
  for (guint i = 0; i < line.width; i++)
    line.taps[i] /= sum;
  return line;
}

void
ref_convolve_prepare (RefFilter *filter)
{
  const gchar *effect = ref_text (filter, "effect", "blur");
  const gchar *real = NULL, *imaginary = NULL;

  if (g_str_equal (effect, "custom")) {
    real = ref_text (filter, "matrix", "");
    imaginary = ref_text (filter, "matrix-imag", NULL);
  }
  for (guint i = 0; i < G_N_ELEMENTS (effects); i++) {
    if (g_str_equal (effects[i].name, effect)) {
      real = effects[i].real;
      imaginary = effects[i].imaginary;
    }
  }

  filter->separable = real == NULL;
  if (real)
    filter->real = ref_matrix_parse (real);
  else if (g_str_equal (effect, "box"))
    filter->real = box_line ((guint) ref_number (filter, "radius", 1));
  else if (g_str_equal (effect, "gaussian") || g_str_equal (effect, "unsharp"))
    filter->real = gaussian_line (ref_number (filter, "sigma", 1));
  else
    g_error ("The reference has no effect %s", effect);
  if (imaginary)
    filter->imaginary = ref_matrix_parse (imaginary);
}

/* The most that rounding the taps to their last decimal place adds to the sum.
 */
static gdouble
decimal_rounding (const RefMatrix *matrix)
{
  gint places = 0, nonzero = 0;

  for (guint i = 0; i < matrix->width * matrix->height; i++) {
    while (places < 9 &&
        fabs (remainder (matrix->taps[i] * pow (10, places), 1)) > 1e-6)
      places++;
    nonzero += matrix->taps[i] != 0;
  }
  return nonzero * pow (10, -places) / 2;
}

static gboolean
is_meant_to_cancel (const RefMatrix *matrix, gdouble sum, gdouble size)
{
  return fabs (sum) <= 1e-6 * size ||
      fabs (sum) <= fmin (1e-3 * size, decimal_rounding (matrix));
}

static TapSummary
summarise (const RefFilter *filter)
{
  const RefMatrix *matrix = &filter->real;
  TapSummary summary = { 0, TRUE, FALSE, matrix->width * matrix->height };
  gdouble size = 0;

  for (guint i = 0; i < summary.count; i++) {
    summary.sum += matrix->taps[i];
    size += fabs (matrix->taps[i]);
    summary.whole &= is_whole (matrix->taps[i]);
    summary.has_negative |= matrix->taps[i] < 0;
  }
  if (!summary.whole && is_meant_to_cancel (matrix, summary.sum, size))
    summary.sum = 0;
  if (filter->separable) {
    summary.sum *= summary.sum;
    summary.count *= 2;
  }
  if (ref_is (filter, "effect", "unsharp"))
    summary.has_negative = matrix->width > 1;
  summary.count += filter->imaginary.width * filter->imaginary.height;
  return summary;
}

static RefBorder
border_setting (const RefFilter *filter)
{
  if (ref_is (filter, "border", "mirror"))
    return REF_MIRROR;
  if (ref_is (filter, "border", "reflect"))
    return REF_REFLECT;
  if (ref_is (filter, "border", "wrap"))
    return REF_WRAP;
  return ref_is (filter, "border", "constant") ? REF_CONSTANT : REF_REPLICATE;
}

static RefSum *
correlate_effect (const RefRow *row, const RefResult *input)
{
  const RefFilter *filter = row->filter;
  RefBorder border = border_setting (filter);

  if (ref_is (filter, "effect", "pixelate"))
    return ref_pixelate (row);

  RefSum *sums = filter->separable
      ? ref_correlate_separable (row, &filter->real, border)
      : ref_correlate (row, &filter->real, border);

  if (ref_is (filter, "effect", "unsharp")) {
    for (guint x = 0; x < row->columns; x++) {
      RefSample twice = { 2 * (input[x].value.re - row->zero),
        2 * input[x].value.im };

      sums[x].value.re = twice.re - sums[x].value.re;
      sums[x].value.im = twice.im - sums[x].value.im;
      sums[x].size += fabs (twice.re) + fabs (twice.im);
    }
  }
  if (filter->imaginary.taps) {
    g_autofree RefSum *imaginary =
        ref_correlate (row, &filter->imaginary, border);

    for (guint x = 0; x < row->columns; x++) {
      sums[x].value.im = imaginary[x].value.re;
      sums[x].size = fmax (sums[x].size, imaginary[x].size);
    }
  }
  return sums;
}

static gboolean
weighs_by_alpha (const RefRow *row, const TapSummary *taps)
{
  return ref_is (row->filter, "alpha-weighted", "true") && row->component < 3 &&
      row->in->format
          ->components[3 % ref_format_n_components (row->in->format)] == 'A' &&
      !taps->has_negative && taps->sum != 0;
}

static RefSum *
weigh_by_alpha (
    const RefRow *row, const TapSummary *taps, const RefResult *input)
{
  RefRow products = *row, alphas = *row;

  products.times_alpha = alphas.reads_alpha = TRUE;

  RefSum *sums = correlate_effect (&products, input);
  g_autofree RefSum *weights = correlate_effect (&alphas, input);
  for (guint x = 0; x < row->columns; x++) {
    const gdouble mean = weights[x].value.re != 0
        ? sums[x].value.re / weights[x].value.re
        : input[x].value.re - row->zero;

    sums[x] =
        (RefSum){ { mean * taps->sum, 0 }, 2 * (mean + row->zero) * taps->sum };
  }
  return sums;
}

/* Rounding errors of a float sum grow as the root of the number of terms. */
static gdouble
float_slack (const TapSummary *taps, gdouble size)
{
  return (4 + sqrt (taps->count)) * FLT_EPSILON * size;
}

/* What a flat area gives under taps that sum to zero. */
static gdouble
resting_level (const RefRow *row)
{
  const RefFormat *input = row->in->format;

  if (ref_is (row->filter, "effect", "emboss") && ref_format_is_integer (input))
    return ldexp (0.5, (gint) input->depth);
  return row->zero;
}

/* Unless it is named, chroma is filtered only by a blur. */
static gboolean
is_unfiltered (const RefRow *row, const TapSummary *taps)
{
  return row->automatic_chroma && (taps->has_negative || taps->sum == 0);
}

static void
finish_real (const RefRow *row, const TapSummary *taps, const RefSum *sums,
    gdouble divisor, RefResult *results)
{
  const RefFilter *filter = row->filter;
  gboolean chroma = ref_format_is_chroma (row->output, row->component);
  gboolean pixelates = ref_is (filter, "effect", "pixelate");
  gboolean absolute = ref_is (filter, "absolute", "true") && !pixelates;
  gdouble bias = ref_number (filter, "bias", 0);
  gdouble base = resting_level (row) + (chroma ? 0 : bias);
  gdouble strength = pixelates ? 1 : ref_number (filter, "strength", 1);
  gboolean exact = taps->whole && is_whole (divisor) && is_whole (bias) &&
      strength == 1 && ref_format_is_integer (row->in->format) &&
      !weighs_by_alpha (row, taps);
  gdouble threshold = pixelates || is_unfiltered (row, taps)
      ? 0
      : ref_number (filter, "threshold", 0);

  for (guint x = 0; strength != 0 && x < row->columns; x++) {
    gdouble in = results[x].value.re;
    gdouble quotient = sums[x].value.re / divisor;
    gdouble out = base + (absolute ? fabs (quotient) : quotient);
    gdouble size = sums[x].size / fabs (divisor) + fabs (base);

    gdouble margin = ref_format_is_integer (row->output)
        ? (exact ? 0 : INEXACT_SLACK)
        : float_slack (taps, size + fabs (in));
    /* So near the threshold that either side is right. */
    gboolean undecided =
        threshold > 0 && fabs (fabs (out - in) - threshold) < margin;

    if (fabs (out - in) < threshold && !undecided)
      out = in;
    if (strength != 1) {
      out = in + strength * (out - in);
      size = fabs (in) + strength * (size + fabs (in));
    }
    results[x].value.re = out;
    if (!ref_format_is_integer (row->output))
      results[x].slack = float_slack (taps, size);
    else if (!exact)
      results[x].slack = INEXACT_SLACK;
    if (weighs_by_alpha (row, taps))
      results[x].slack = fmax (results[x].slack, float_slack (taps, size));
    if (undecided)
      results[x].slack += fabs (out - in);
  }
}

static void
finish_complex (const RefRow *row, const TapSummary *taps, const RefSum *sums,
    gdouble divisor, RefResult *results)
{
  for (guint x = 0; x < row->columns; x++) {
    results[x].value.re = sums[x].value.re / divisor;
    results[x].value.im = sums[x].value.im / divisor;
    results[x].slack = float_slack (taps, sums[x].size / fabs (divisor));
  }
}

void
ref_convolve_row (const RefRow *row, RefResult *results)
{
  const TapSummary taps = summarise (row->filter);
  gboolean unfiltered = is_unfiltered (row, &taps);
  gdouble divisor = ref_is (row->filter, "effect", "pixelate")
      ? 0
      : ref_number (row->filter, "divisor", 0);

  if (unfiltered && taps.sum != 0)
    return;
  if (divisor == 0)
    divisor = taps.sum == 0 || row->filter->imaginary.taps ? 1 : taps.sum;

  RefSum *sums = unfiltered          ? g_new0 (RefSum, row->columns)
      : weighs_by_alpha (row, &taps) ? weigh_by_alpha (row, &taps, results)
                                     : correlate_effect (row, results);

  if (row->output->type == REF_COMPLEX)
    finish_complex (row, &taps, sums, divisor, results);
  else
    finish_real (row, &taps, sums, divisor, results);
  g_free (sums);
}
