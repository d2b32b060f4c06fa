/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmagnitudeplanner.h"

#include "plan/gstclcpu.h"

#include <math.h>

typedef struct
{
  GstClOp parent;
  GstClMagnitudeSettings settings;
} MagnitudeOp;

enum
{
  GRADIENT_BYTES_CPU,
  GRADIENT_BYTES,
  /* Each of these is followed by its form in doubles. */
  GRADIENT,
  COMPLEX = GRADIENT + 2,
};

#define KERNEL(file, defines, use) \
  { \
    "magnitude/" file, defines, sizeof (KernelMagnitude), use \
  }

static const GstClKernel kernels[] = {
  [GRADIENT_BYTES_CPU] = KERNEL ("gradient-bytes-cpu.cl", "", GST_CL_CPU_8),
  [GRADIENT_BYTES] =
      KERNEL ("gradient-bytes-gpu.cl", "", GST_CL_GPU_8 | GST_CL_BY_STEP),
  [GRADIENT] = KERNEL ("gradient.cl", "", GST_CL_ANY_REAL),
  KERNEL ("gradient.cl", "-DDOUBLE", GST_CL_ANY_REAL | GST_CL_WITH_DOUBLE),
  [COMPLEX] = KERNEL ("complex.cl", "", GST_CL_ANY_COMPLEX),
  KERNEL ("complex.cl", "-DDOUBLE", GST_CL_ANY_COMPLEX | GST_CL_WITH_DOUBLE),
  { NULL },
};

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
    .of_samples = settings->source == GST_CL_SOURCE_SAMPLE,
  };
  const gdouble mantissa = frexp (scale, &kernel.exponent);

  kernel.plain = settings->mapping != MAPPING_DB &&
      settings->mapping != MAPPING_PHASE && isnormal ((gfloat) scale);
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

/* For any gradient of bytes, whose power is below 2^25. */
static gboolean
fits_an_int (const GstClMagnitudeSettings *settings)
{
  return fabs (settings->scale) *
          (settings->mapping == MAPPING_POWER ? 0x1p25 : 0x1p13) +
      fabs (settings->offset) <
      0x1p30;
}

static void
magnitude_launch (const GstClOp *op, GstClPlan *plan, GstClPass *pass)
{
  static const GstClReach neighbours = { 1, 1, 1, 1 };
  const GstClMagnitudeSettings *own = &((const MagnitudeOp *) op)->settings;
  const KernelMagnitude settings = kernel_settings (own, pass);
  const gboolean doubles = own->precision == GST_CL_PRECISION_DOUBLE;

  if (plan->in->is_complex) {
    gst_cl_plan_launch (plan, &kernels[COMPLEX + doubles], pass, &settings);
    return;
  }

  const gboolean simple = !doubles && settings.plain && !settings.of_samples;

  gst_cl_plan_add_borders (plan, pass, &neighbours, BORDER_REPLICATE);
  if (simple && plan->device->cpu_variants && fits_an_int (own) &&
      gst_cl_plan_is_bytewise (plan, pass))
    gst_cl_plan_launch_windows (
        plan, &kernels[GRADIENT_BYTES_CPU], pass, &settings);
  else if (simple && gst_cl_plan_suits_windows (plan, pass))
    gst_cl_plan_launch_bytes (plan, &kernels[GRADIENT_BYTES], pass, &settings);
  else
    gst_cl_plan_launch (plan, &kernels[GRADIENT + doubles], pass, &settings);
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

static gboolean
magnitude_check (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GError **error)
{
  const GstClMagnitudeSettings *own = &((const MagnitudeOp *) op)->settings;

  if (in->is_complex && own->source == GST_CL_SOURCE_GRADIENT)
    return GST_CL_BAD_SETTING (error,
        "source=gradient is not for complex frames. Put another clmagnitude "
        "before this one for the gradient of their magnitude");
  return TRUE;
}

static void
magnitude_list_doubts (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GstStructure *doubts)
{
  if (in->is_complex &&
      ((const MagnitudeOp *) op)->settings.gradient != GST_CL_GRADIENT_SOBEL)
    gst_cl_doubt (
        doubts, "gradient", "gradient has no effect on complex frames");
}

static const GstClOpClass magnitude_class = {
  .kernels = (const GstClKernel *const[]){ kernels, NULL },
  .launch = magnitude_launch,
  .check = magnitude_check,
  .list_doubts = magnitude_list_doubts,
  .check_device = magnitude_check_device,
};

GstClOp *
gst_cl_magnitude_op_new (const GstClMagnitudeSettings *settings)
{
  MagnitudeOp *self = gst_cl_op_alloc (&magnitude_class, sizeof (MagnitudeOp));

  self->settings = *settings;
  self->parent.output = GST_CL_OUTPUT_REAL;
  self->parent.auto_chroma = GST_CL_ACTION_NEUTRAL;
  self->parent.sets_levels = settings->mapping == MAPPING_DB ||
      settings->mapping == MAPPING_PHASE || fabs (settings->scale) < 1;
  if (settings->source == GST_CL_SOURCE_SAMPLE &&
      settings->gradient != GST_CL_GRADIENT_SOBEL)
    gst_cl_doubt (self->parent.doubts, "gradient",
        "gradient has no effect with source=sample");
  return &self->parent;
}
