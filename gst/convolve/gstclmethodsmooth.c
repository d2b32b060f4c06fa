/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits a smooth, separable matrix on bytes into the CPU's fixed-point kernels:
 * tap by tap if it is narrow, and as sliding cosines if it is a wide Gaussian.
 */

#include "gstclmethod.h"

#include <math.h>

#define WEIGHT_UNIT 65536.0
/* Rounding errors build up along a slide, and stay within this for these. */
#define COSINE_DRIFT 0.03
#define COSINE_TILE 8192
#define COSINE_STRIP 2560
#define TERMS (COSINES + 1)

enum
{
  TAPS,
  SLIDING_COSINES,
};

const GstClKernel gst_cl_smooth_kernels[] = {
  [TAPS] = { "convolve/smooth-cpu.cl", "", sizeof (KernelSmooth),
      GST_CL_CPU_8 },
  [SLIDING_COSINES] = { "convolve/cosines-cpu.cl", "", sizeof (KernelCosines),
      GST_CL_CPU_8 },
  { NULL },
};

/* The phases at the window's edge that gave the least worst error in a search
 * over sigmas from 4 to 40: 0.085 codes for each axis. */
static const gdouble edge_phases[TERMS] = { 0, 2.6218, 5.6013, 9.0975 };

/* The sum of a list of taps, if they have one sign. */
static gdouble
signed_size (const GArray *list)
{
  return copysign (gst_cl_tap_list_size (list), GST_CL_TAP (list, 0)->weight);
}

/* Sets the epilogue for sums that may be @error codes off, if that will do. */
static gboolean
fit_epilogue (const GstClConvolution *self, const GstClPass *pass,
    gdouble error, KernelBytes *epilogue)
{
  const GstClTaps *taps = self->taps;
  const gdouble total = signed_size (taps->column) * signed_size (taps->row);

  epilogue->absolute = self->absolute;
  /* The first test keeps the sums, with their errors, inside a short. */
  if (error > GST_CL_MAX_SUM_ERROR ||
      error * fabs (total) * self->strength / self->divisor >
          GST_CL_MAX_SUM_ERROR ||
      !gst_cl_convolution_end_in_floats (
          self, pass, total / SMOOTH_UNIT, taps->centre, epilogue))
    return FALSE;

  /* A plain blur needs only a rounding shift. */
  gboolean plain = !self->absolute && epilogue->keep == 0;
  for (gint i = 0; i < 4; i++) {
    epilogue->flat.s[i] = (cl_int) pass->kernel.zero.s[i] * SMOOTH_UNIT;
    plain &= epilogue->gain.s[i] * SMOOTH_UNIT == 1 &&
        epilogue->offset.s[i] == pass->kernel.zero.s[i];
  }
  epilogue->epilogue = plain ? EPILOGUE_SIGNED : EPILOGUE_FLOATS;
  return TRUE;
}

/* Returns the most that this axis adds to a result's error, in codes; infinity
 * unless @list is symmetric and of one sign. */
static gdouble
fold (const GArray *list, KernelAxis *axis)
{
  const gdouble sum = signed_size (list);
  gdouble error = 0;

  for (guint i = list->len / 2; i < list->len; i++) {
    const GstClTap *tap = GST_CL_TAP (list, i);
    const GstClTap *mirror = GST_CL_TAP (list, list->len - 1 - i);
    const gint distance = tap->dx + tap->dy;
    const gdouble share = tap->weight / sum / (distance ? 1 : 2);
    const gdouble weight = rint (share * WEIGHT_UNIT);

    if (mirror->dx + mirror->dy != -distance || mirror->weight != tap->weight ||
        share < 0 || distance > SMOOTH_RADIUS)
      return INFINITY;

    axis->radius = distance;
    axis->weights[distance] = (cl_uint) weight * 0x10001;
    error += 2 * G_MAXUINT8 * fabs (weight / WEIGHT_UNIT - share);
  }
  /* Rounding down loses up to a step a product; the kernel adds half back. */
  return error + (axis->radius + 2.0) / 2 / SMOOTH_UNIT;
}

static gboolean
launch_taps (const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  KernelSmooth settings = { .step = { { pass->steps[0], pass->steps[1] } } };
  const gdouble error = fold (self->taps->column, &settings.down) +
      fold (self->taps->row, &settings.across);

  if (!fit_epilogue (self, pass, error, &settings.epilogue))
    return FALSE;

  gst_cl_plan_add_borders (plan, pass, &self->taps->reach, self->border);
  gst_cl_plan_launch_tiles (plan, &gst_cl_smooth_kernels[TAPS], pass, &settings,
      SMOOTH_TILE,
      MAX (gst_cl_plan_fit_strip (plan, pass, SMOOTH_TILE, 128),
          24 * settings.down.radius));
  return TRUE;
}

static gdouble
cosine (gint term, gint distance, gint radius)
{
  return cos (edge_phases[term] * distance / (radius + 0.5));
}

/* By least squares. The cosines are near to orthogonal, so fitting each in turn
 * to what the others leave converges. Returns the error, as fold() does. */
static gdouble
fit_cosines (const GArray *line, gdouble amplitudes[TERMS])
{
  const gint count = (gint) line->len, radius = count / 2;
  gdouble products[TERMS][TERMS + 1] = { { 0 } }, sum = 0, error = 0;

  for (gint i = 0; i < count; i++) {
    gdouble terms[TERMS + 1] = { [TERMS] = GST_CL_TAP (line, i)->weight };

    for (gint k = 0; k < TERMS; k++)
      terms[k] = cosine (k, i - radius, radius);
    for (gint k = 0; k < TERMS * (TERMS + 1); k++)
      products[k % TERMS][k / TERMS] += terms[k % TERMS] * terms[k / TERMS];
  }
  for (gint turn = 0; turn < 30 * TERMS; turn++) {
    const gdouble *row = products[turn % TERMS];
    gdouble left = row[TERMS];

    for (gint k = 0; k < TERMS; k++)
      left -= row[k] * amplitudes[k];
    amplitudes[turn % TERMS] += left / row[turn % TERMS];
  }

  /* With the sum of 1, a flat area stays flat, and the errors cancel in part.
   */
  for (gint k = 0; k < TERMS; k++)
    sum += products[0][k] * amplitudes[k];
  for (gint k = 0; k < TERMS; k++)
    amplitudes[k] /= sum;
  for (gint i = 0; i < count; i++) {
    gdouble miss = GST_CL_TAP (line, i)->weight;

    for (gint k = 0; k < TERMS; k++)
      miss -= amplitudes[k] * cosine (k, i - radius, radius);
    error += G_MAXUINT8 * fabs (miss) / 2;
  }
  return error + 0.5 / SMOOTH_UNIT;
}

static gboolean
launch_cosines (const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const KernelPass *area = &pass->kernel;
  const gint radius = self->taps->reach.right;
  const gint width = area->x1 - GST_ROUND_DOWN_4 (area->x0);
  const gint tile = GST_ROUND_UP_64 (
      gst_cl_divide_up (width, gst_cl_divide_up (width, COSINE_TILE)));
  KernelCosines settings = { .step = { { pass->steps[0], pass->steps[1] } },
    .radius = radius };
  gdouble amplitudes[TERMS] = { 0 };

  if (!self->taps->is_smooth || radius < TERMS ||
      !gst_cl_convolution_finds_borders_in_tile (self, plan, pass, tile) ||
      !fit_epilogue (self, pass,
          2 * fit_cosines (self->taps->column, amplitudes) + COSINE_DRIFT,
          &settings.epilogue))
    return FALSE;

  settings.level = (gfloat) amplitudes[0];
  for (gint k = 1; k < TERMS; k++) {
    settings.bend[k - 1] = (gfloat) (2 * cosine (k, 1, radius) - 2);
    settings.beyond_ends[k - 1] =
        (gfloat) (amplitudes[k] * cosine (k, radius, radius));
    settings.at_ends[k - 1] =
        (gfloat) (-amplitudes[k] * cosine (k, radius + 1, radius));
  }

  const gint rows = area->y1 - area->y0;
  const gint tallest =
      MIN (gst_cl_plan_fit_strip (plan, pass, tile, 1), COSINE_STRIP);
  const gint strip = GST_ROUND_UP_N (
      gst_cl_divide_up (rows, gst_cl_divide_up (rows, tallest)), COSINE_BAND);

  gst_cl_plan_add_borders (plan, pass, &self->taps->reach, self->border);

  const gsize line = COSINE_LINE (tile, area->left);
  gst_cl_plan_need_scratch (plan,
      COSINE_ROOM (line) * gst_cl_divide_up (width, tile) *
          gst_cl_divide_up (rows, strip));
  gst_cl_plan_launch_tiles (plan, &gst_cl_smooth_kernels[SLIDING_COSINES], pass,
      &settings, tile, strip);
  return TRUE;
}

gboolean
gst_cl_convolution_launch_smooth (
    const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;

  return plan->device->cpu_variants && gst_cl_plan_is_bytewise (plan, pass) &&
      !self->exact && !pass->kernel.neutral &&
      !(self->absolute && (taps->centre != 0 || taps->sum < 0)) &&
      (launch_taps (self, plan, pass) || launch_cosines (self, plan, pass));
}
