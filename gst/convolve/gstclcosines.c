/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcosines.h"

#include <math.h>

/* The minimax fit to exp (-x^2 / 2) by relative error, which is 0.00022 up to
 * x = 3.2. A sigma above 5 has no tap beyond that. */
static const struct
{
  gdouble amplitude, frequency;
} terms[COSINES + 1] = { { 0.376667252, 0 }, { 0.488296723, 0.9495582 },
  { 0.125054765, 1.9349326 }, { 0.009761460, 3.0157348 } };

static gdouble
term_at (gint k, gdouble x)
{
  return terms[k].amplitude * cos (terms[k].frequency * x);
}

static gdouble
curve_at (gdouble x)
{
  gdouble sum = 0;

  for (gint k = 0; k <= COSINES; k++)
    sum += term_at (k, x);
  return sum;
}

GstClCosineErrors
gst_cl_cosines_fit (const GstClTaps *gaussian, KernelCosines *settings)
{
  const gint radius = gaussian->reach.right;
  const gdouble sigma = gaussian->sigma;
  gdouble sum = 0, misses = 0, least = 1, most = 1;

  for (gint x = -radius; x <= radius; x++)
    sum += curve_at (x / sigma);
  for (guint i = 0; i < gaussian->column->len; i++) {
    const GstClTap *tap = GST_CL_TAP (gaussian->column, i);
    const gdouble weight = curve_at (tap->dy / sigma) / sum;

    misses += fabs (weight - tap->weight);
    least = MIN (least, weight / tap->weight);
    most = MAX (most, weight / tap->weight);
  }

  settings->radius = radius;
  settings->level = (gfloat) (terms[0].amplitude / sum);
  for (gint k = 1; k <= COSINES; k++) {
    settings->bend[k - 1] = (gfloat) (2 * cos (terms[k].frequency / sigma) - 2);
    settings->beyond_ends[k - 1] = (gfloat) (term_at (k, radius / sigma) / sum);
    settings->at_ends[k - 1] =
        (gfloat) (-term_at (k, (radius + 1) / sigma) / sum);
  }
  /* The misses sum to zero. A weighted mean is worst between two groups of
   * equal weight. */
  return (GstClCosineErrors){ misses / 2, (most - least) / 4 };
}
