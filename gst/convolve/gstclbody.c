/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclbody.h"

#include <math.h>

/* The cheapest first. The last takes any matrix that the one before leaves. */
static const GstClBody *const bodies[] = { &gst_cl_window_body,
  &gst_cl_word_taps_body, &gst_cl_gpu_box_body, &gst_cl_box_body,
  &gst_cl_smooth_body, &gst_cl_cosines_body, &gst_cl_gpu_separable_body,
  &gst_cl_separable_body, &gst_cl_taps_body };

gboolean
gst_cl_body_try (const GstClBody *body, const GstClConvolution *convolution,
    const GstClPass *pass)
{
  GstClPass own = *pass;

  return body->launch (convolution, &own);
}

void
gst_cl_convolution_launch (const GstClConvolution *self, const GstClPass *pass)
{
  for (guint i = 0; i < G_N_ELEMENTS (bodies); i++) {
    if (gst_cl_body_try (bodies[i], self, pass))
      return;
  }
  g_assert_not_reached ();
}

void
gst_cl_convolution_list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  for (guint i = 0; i < G_N_ELEMENTS (bodies); i++)
    bodies[i]->list_variants (device, kind, variants);
}

GstClSums
gst_cl_convolution_get_sums (const GstClConvolution *self,
    const GstClPass *pass, GstClSumType type, gdouble unit)
{
  const GstClTaps *taps = self->taps;
  const gdouble total = self->finish.total - self->finish.centre;
  const gdouble size = self->finish.centre == 0
      ? taps->size
      : gst_cl_tap_list_size (taps->row) * gst_cl_tap_list_size (taps->column);

  return (GstClSums){ type, unit, (total - size) / 2 * pass->kernel.top,
    (total + size) / 2 * pass->kernel.top, .weighted = self->weighted };
}

/* Integer taps stay so, which keeps their sums exact. */
GstClSums
gst_cl_convolution_sum_floats (
    const GstClConvolution *self, const GstClPass *pass, guint additions)
{
  const gdouble divisor = self->finish.divisor;
  const gboolean whole = self->taps->is_integer &&
      divisor >= 1 / GST_CL_FLOAT_INTEGERS && divisor <= GST_CL_FLOAT_INTEGERS;
  GstClSums sums = gst_cl_convolution_get_sums (
      self, pass, GST_CL_SUMS_FLOATS, whole ? 1 : 1 / divisor);
  const gdouble size = sums.high - sums.low;

  /* Rounding errors add up along equal taps, which a Gaussian does not have. */
  if (!whole || size + divisor >= GST_CL_FLOAT_INTEGERS)
    sums.error = size / GST_CL_FLOAT_INTEGERS *
        (self->taps->sigma > 0 ? 2 * sqrt (additions) : 0.6 * additions);
  return sums;
}

/* Fractional taps become fixed-point numbers that fill the sums. */
GstClSums
gst_cl_convolution_sum_longs (
    const GstClConvolution *self, const GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const gdouble size = taps->size + 2 * fabs (taps->centre);

  return gst_cl_convolution_get_sums (self, pass, GST_CL_SUMS_LONGS,
      taps->is_integer || size == 0 ? 1 : 0x1p45 / size);
}

GstClLaunch *
gst_cl_body_describe_finish (GstClLaunch *launch, const KernelFinish *finish)
{
  launch->finish = gst_cl_finish_describe (finish);
  return launch;
}

gint
gst_cl_body_line_entries (const GstClDevice *device)
{
  return LINE_ENTRIES (device->cpu_variants, (gint) device->local_bytes);
}
