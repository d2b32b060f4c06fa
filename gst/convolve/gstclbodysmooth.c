/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A narrow, separable and symmetric matrix on bytes, in a CPU's fixed point. */

#include "gstclbody.h"

#include <math.h>

#define WEIGHT_UNIT 65536.0

static const gchar *
name_variant (guint steps)
{
  return gst_cl_variant_name ("convolve/smooth-cpu.cl", sizeof (KernelSmooth),
      "SRC_BITS=8 FINISH_STEPS=%u", gst_cl_finish_widen_steps (steps));
}

static void
list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  static const guint steps[] = { FINISH_IN_WORDS, 0, FINISH_STRENGTH };

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    if (device->cpu_variants && kind->bits == 8)
      gst_cl_variants_add (variants, name_variant (steps[i]));
  }
}

/* Returns the most that this axis adds to a mean's error, in codes; infinity
 * unless @list is symmetric and of one sign. */
static gdouble
fold (const GArray *list, KernelAxis *axis)
{
  const gdouble sum =
      copysign (gst_cl_tap_list_size (list), GST_CL_TAP (list, 0)->weight);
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
launch (const GstClConvolution *self, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const gdouble total = self->finish.total - self->finish.centre;
  KernelSmooth settings = { 0 };

  if (!GST_CL_PASS_IS_ON_CPU (pass) || pass->kind.bits != 8 || !taps->row)
    return FALSE;

  const gdouble error =
      fold (taps->column, &settings.down) + fold (taps->row, &settings.across);
  GstClSums sums = gst_cl_convolution_get_sums (
      self, pass, GST_CL_SUMS_WORDS, SMOOTH_UNIT / total);

  sums.error = error * fabs (total);
  /* The first test keeps the sums, with their errors, inside a short. */
  if (error > GST_CL_MAX_ERROR ||
      !gst_cl_finish_fit (&self->finish, &sums, pass, &settings.finish))
    return FALSE;

  gst_cl_pass_add_borders (pass, &taps->reach, self->border);
  gst_cl_launch_by_tiles (GST_CL_BODY_LAUNCH (pass, "separable in words",
                              name_variant (settings.finish.steps), settings),
      pass->kernel.x1, SMOOTH_STRIP);
  return TRUE;
}

const GstClBody gst_cl_smooth_body = { launch, list_variants };
