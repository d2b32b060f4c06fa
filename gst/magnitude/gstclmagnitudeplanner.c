/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmagnitudeplanner.h"

#include "plan/gstclbytewindow.h"
#include "kernels/sources.h"

#include <math.h>

typedef struct
{
  GstClOp parent;
  GstClMagnitudeSettings settings;
} MagnitudeOp;

static const struct
{
  gint side, middle;
} gradients[] = {
  [GST_CL_GRADIENT_SOBEL] = { 1, 2 },
  [GST_CL_GRADIENT_SCHARR] = { 3, 10 },
  [GST_CL_GRADIENT_PREWITT] = { 1, 1 },
};

static KernelMagnitude
kernel_settings (const GstClMagnitudeSettings *settings, const GstClPass *pass)
{
  /* For decibels, the kernels take the natural logarithm of the power. */
  const gdouble scale =
      settings->scale * (settings->mapping == MAPPING_DB ? 10 / G_LN10 : 1);
  KernelMagnitude kernel = {
    .mapping = (cl_int) settings->mapping,
    .side = gradients[settings->gradient].side,
    .middle = gradients[settings->gradient].middle,
    .step = pass->steps[0],
  };
  const gdouble mantissa = frexp (scale, &kernel.exponent);

  kernel.plain = settings->mapping != MAPPING_DB && isnormal ((gfloat) scale);
  kernel.mantissa = (gfloat) mantissa;
  kernel.residue = (gfloat) (mantissa - kernel.mantissa);
  memcpy (&kernel.double_scale, &scale, sizeof (scale));
  memcpy (&kernel.double_offset, &settings->offset, sizeof (gdouble));
  for (gint i = 0; i < 4; i++) {
    const gboolean neutral = gst_cl_pass_is_neutral (pass, i);

    kernel.scale.s[i] = neutral ? 0 : (gfloat) scale;
    kernel.offset.s[i] =
        (gfloat) (pass->kernel.zero.s[i] + (neutral ? 0 : settings->offset));
  }
  return kernel;
}

static void
magnitude_launch (const GstClOp *op, GstClPlan *plan, GstClPass *pass)
{
  static const GstClReach neighbours = { 1, 1, 1, 1 };
  const GstClMagnitudeSettings *own = &((const MagnitudeOp *) op)->settings;
  const KernelSettings settings = { .magnitude = kernel_settings (own, pass) };
  const gboolean doubles = own->precision == GST_CL_PRECISION_DOUBLE;
  const gchar *kernel = doubles ? "magnitude_double" : "magnitude_float";

  if (!plan->in->is_complex) {
    kernel = doubles ? "gradient_double" : "gradient_float";
    gst_cl_plan_add_borders (plan, pass, &neighbours, BORDER_REPLICATE);
    if (!doubles && settings.magnitude.plain &&
        gst_cl_byte_window_suits (plan, pass)) {
      gst_cl_byte_window_launch (plan, "gradient_bytes_", pass, &settings);
      return;
    }
  }
  gst_cl_plan_launch (plan, kernel, pass, &settings);
}

static gboolean
magnitude_check_device (
    const GstClOp *op, const GstClDevice *device, GError **error)
{
  const GstClMagnitudeSettings *own = &((const MagnitudeOp *) op)->settings;

  if (own->precision == GST_CL_PRECISION_DOUBLE && !device->has_double)
    return GST_CL_BAD_SETTING (error,
        "precision=double needs double-precision arithmetic, which %s lacks",
        device->name);
  return TRUE;
}

static const GstClOpClass magnitude_class = {
  .source = gst_cl_source_magnitude,
  .window_source = gst_cl_source_gradient_bytes_gpu,
  .launch = magnitude_launch,
  .check_device = magnitude_check_device,
};

GstClOp *
gst_cl_magnitude_op_new (const GstClMagnitudeSettings *settings)
{
  MagnitudeOp *self = gst_cl_op_alloc (&magnitude_class, sizeof (MagnitudeOp));

  self->settings = *settings;
  self->parent.output = GST_CL_OUTPUT_REAL;
  self->parent.auto_chroma = GST_CL_ACTION_NEUTRAL;
  return &self->parent;
}
