/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits a convolution into the 16-bit sums of the 8-bit kernels. */

#include "gstclmethodgpu.h"

#include <math.h>

#define MAX_DENOMINATOR 256
#define MAX_OFFSET 512
#define MAX_TAPS 128

/* The taps, the identity's share, and an offset for each lane. */
typedef struct
{
  guint count;
  GstClTap taps[MAX_TAPS];
  gdouble offset[4];
  gint highest_sum;
} Terms;

static gboolean
is_integer (gdouble value)
{
  return fabs (value - rint (value)) <= 1e-13 * fabs (value);
}

/* The least number that makes all terms integers, or 0. */
static gint
find_denominator (const Terms *terms)
{
  for (gint denominator = 1; denominator <= MAX_DENOMINATOR; denominator++) {
    gboolean integers = TRUE;

    for (guint i = 0; integers && i < terms->count; i++)
      integers = is_integer (terms->taps[i].weight * denominator);
    for (gint i = 0; integers && i < 4; i++)
      integers = is_integer (terms->offset[i] * denominator);
    if (integers)
      return denominator;
  }
  return 0;
}

/* @scale times the taps, plus @identity times the sample itself. */
static void
collect_terms (
    Terms *terms, const GArray *taps, gdouble scale, gdouble identity)
{
  *terms = (Terms){ 0 };
  for (guint i = 0; i < taps->len; i++) {
    GstClTap tap = *GST_CL_TAP (taps, i);

    tap.weight *= scale;
    if (tap.dx == 0 && tap.dy == 0)
      identity += tap.weight;
    else
      terms->taps[terms->count++] = tap;
  }
  if (identity != 0)
    terms->taps[terms->count++] = (GstClTap){ 0, 0, identity };
}

/* Makes the taps integers and sets the levels of the sums. Returns by what it
 * multiplied them, or 0 if they do not fit. */
static gint
fit_sums (Terms *terms, const GstClPass *pass, KernelBytes *bytes)
{
  const gint denominator = find_denominator (terms);
  gdouble positive = 0, negative = 0;

  for (guint i = 0; i < terms->count; i++) {
    const gdouble weight = rint (terms->taps[i].weight * denominator);

    terms->taps[i].weight = weight;
    positive += MAX (weight, 0);
    negative += MAX (-weight, 0);
  }
  if ((positive + negative) * G_MAXUINT8 > G_MAXUINT16)
    return 0;

  terms->highest_sum = (gint) ((positive + negative) * G_MAXUINT8);
  bytes->bias = (cl_int) (negative * G_MAXUINT8);
  for (gint i = 0; i < 4; i++)
    bytes->flat.s[i] =
        bytes->bias + (cl_int) (pass->kernel.zero.s[i] * (positive - negative));
  return denominator;
}

/* Division as a multiplication and a shift, if that is exact for bytes. */
static gboolean
find_multiplier (gint divisor, KernelBytes *bytes)
{
  if (divisor == 1)
    return TRUE;

  bytes->shift = (cl_int) g_bit_storage (divisor - 1) - 1;
  const gint unit = 1 << (16 + bytes->shift);
  bytes->multiplier = gst_cl_divide_up (unit, divisor);
  return (bytes->multiplier * divisor - unit) * G_MAXUINT8 * divisor < unit;
}

/* Folds the divisor and the strength into the taps, where that leaves small
 * integers over one denominator. The result is then exact. */
static gboolean
fit_fraction (const GstClConvolution *self, const GstClPass *pass, Terms *terms,
    KernelBytes *bytes)
{
  const gdouble strength = self->strength;

  if (strength != 1 && (self->absolute || pass->kernel.neutral))
    return FALSE;

  collect_terms (
      terms, self->taps->all, strength / self->divisor, 1 - strength);
  for (gint i = 0; i < 4; i++) {
    const gdouble zero = pass->kernel.zero.s[i];

    terms->offset[i] = gst_cl_pass_is_neutral (pass, i)
        ? zero
        : zero + strength * (self->offset[i] - zero);
    if (fabs (terms->offset[i]) > MAX_OFFSET)
      return FALSE;
  }

  const gint denominator = fit_sums (terms, pass, bytes);
  if (!denominator)
    return FALSE;

  bytes->denominator = denominator;

  gboolean fits_unsigned = find_multiplier (denominator, bytes);
  gboolean fits_signed = fits_unsigned && !self->absolute;

  for (gint i = 0; i < 4; i++) {
    const gboolean neutral = gst_cl_pass_is_neutral (pass, i);
    /* Neutral lanes have no taps on a CPU, and stay at the bias. */
    const gint base = neutral ? bytes->bias : bytes->flat.s[i];
    const gint add = (gint) rint (terms->offset[i] * denominator) +
        denominator / 2 - (self->absolute ? 0 : base);

    bytes->flat.s[i] = base;
    bytes->add.s[i] = add;
    bytes->low.s[i] = MAX (-add, 0);
    bytes->high.s[i] = MIN (G_MAXUINT8 * denominator - add, G_MAXUINT16);
    fits_unsigned &= bytes->low.s[i] <= bytes->high.s[i];
    fits_signed &= add >= G_MININT16 && add + terms->highest_sum <= G_MAXINT16;

    /* A quarter of a step sends halves up and moves nothing else. */
    bytes->gain.s[i] = neutral ? 0 : 1.0f / (gfloat) denominator;
    bytes->offset.s[i] = (gfloat) (terms->offset[i] + 0.25 / denominator);
  }
  if (fits_signed)
    bytes->epilogue = EPILOGUE_SIGNED;
  else if (fits_unsigned)
    bytes->epilogue = EPILOGUE_UNSIGNED;
  return TRUE;
}

gboolean
gst_cl_convolution_end_in_floats (const GstClConvolution *self,
    const GstClPass *pass, gdouble step, gdouble centre, KernelBytes *bytes)
{
  const gdouble gain = self->strength * step / self->divisor;
  const gdouble own = self->strength * centre / self->divisor;

  bytes->keep = (gfloat) (1 - self->strength + own);
  for (gint i = 0; i < 4; i++) {
    const gdouble zero = pass->kernel.zero.s[i];
    const gboolean neutral = gst_cl_pass_is_neutral (pass, i);
    const gdouble offset =
        self->strength * (neutral ? zero : self->offset[i]) - own * zero;

    if (fabs (gain) > G_MAXINT16 / 2.0 || fabs (offset) > G_MAXUINT16)
      return FALSE;
    bytes->gain.s[i] = neutral ? 0 : (gfloat) gain;
    bytes->offset.s[i] = (gfloat) offset;
  }
  return TRUE;
}

/* Integer taps, with any divisor and strength applied in floats. */
static gboolean
fit_taps (const GstClConvolution *self, const GstClPass *pass, Terms *terms,
    KernelBytes *bytes)
{
  collect_terms (terms, self->taps->all, 1, 0);

  const gint denominator = fit_sums (terms, pass, bytes);
  return denominator &&
      gst_cl_convolution_end_in_floats (
          self, pass, 1.0 / denominator, 0, bytes);
}

gboolean
gst_cl_convolution_launch_bytes (
    const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GArray *taps = self->taps->all;
  KernelBytes settings = { .absolute = self->absolute };
  Terms terms;

  if (!gst_cl_plan_is_bytewise (plan, pass) || !taps || taps->len >= MAX_TAPS ||
      !(plan->device->cpu_variants ||
          gst_cl_convolution_suits_gpu_windows (self, plan, pass)))
    return FALSE;
  if (!fit_fraction (self, pass, &terms, &settings) &&
      (self->exact || !fit_taps (self, pass, &terms, &settings)))
    return FALSE;

  if (plan->device->cpu_variants)
    return gst_cl_convolution_launch_taps (self, terms.taps, terms.count, plan,
        pass, &(KernelWindow){ .epilogue = settings });

  gst_cl_convolution_launch_gpu_windows (
      self, plan, pass, terms.taps, terms.count, &settings);
  return TRUE;
}
