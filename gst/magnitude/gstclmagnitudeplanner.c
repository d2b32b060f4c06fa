/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmagnitudeplanner.h"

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
kernel_settings (const GstClMagnitudeSettings *settings)
{
  /* For decibels, the kernels take the natural logarithm of the power. */
  const gdouble scale =
      settings->scale * (settings->mapping == MAPPING_DB ? 10 / G_LN10 : 1);
  KernelMagnitude kernel = {
    .scale = (gfloat) scale,
    .offset = (gfloat) settings->offset,
    .mapping = (cl_int) settings->mapping,
    .side = gradients[settings->gradient].side,
    .middle = gradients[settings->gradient].middle,
    .of_samples = settings->source == GST_CL_SOURCE_SAMPLE,
  };
  const gdouble mantissa = frexp (scale, &kernel.exponent);

  kernel.plain = settings->mapping != MAPPING_DB &&
      settings->mapping != MAPPING_PHASE && isnormal ((gfloat) scale);
  kernel.mantissa = (gfloat) mantissa;
  kernel.residue = (gfloat) (mantissa - kernel.mantissa);
  memcpy (&kernel.double_scale, &scale, sizeof (scale));
  memcpy (&kernel.double_offset, &settings->offset, sizeof (gdouble));
  return kernel;
}

static const gchar *
general_variant (const GstClPlaneKind *kind, gboolean doubles)
{
  return gst_cl_variant_name (
      kind->is_complex ? "magnitude/complex.cl" : "magnitude/gradient.cl",
      sizeof (KernelMagnitude), "SRC_BITS=%d DOUBLE=%d", kind->bits, doubles);
}

static const gchar *
bytes_variant (
    const GstClDevice *device, const GstClPlaneKind *kind, guint gradient)
{
  return gst_cl_variant_name ("magnitude/gradient-bytes.cl",
      sizeof (KernelMagnitude), "%s SIDE_TAP=%d MIDDLE_TAP=%d",
      gst_cl_window_literals (device, kind), gradients[gradient].side,
      gradients[gradient].middle);
}

/* Its results stay far from overflowing an int. */
static gboolean
suits_bytes (const KernelMagnitude *settings)
{
  const gdouble slope =
      G_SQRT2 * G_MAXUINT8 * (2 * settings->side + settings->middle);

  return settings->plain && !settings->of_samples &&
      fabsf (settings->scale) * slope *
              (settings->mapping == MAPPING_POWER ? slope : 1) +
          fabsf (settings->offset) <
      0x1p30;
}

static void
magnitude_list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  for (guint i = 0; kind->bits == 8 && i < G_N_ELEMENTS (gradients); i++)
    gst_cl_variants_add (variants, bytes_variant (device, kind, i));
  for (gint doubles = FALSE; doubles <= device->has_double; doubles++)
    gst_cl_variants_add (variants, general_variant (kind, doubles));
}

static void
magnitude_launch (const GstClOp *op, GstClPass *pass)
{
  static const GstClReach neighbours = { 1, 1, 1, 1 };
  const GstClMagnitudeSettings *own = &((const MagnitudeOp *) op)->settings;
  const KernelMagnitude settings = kernel_settings (own);
  const gboolean doubles = own->precision == GST_CL_PRECISION_DOUBLE;
  const gchar *general = general_variant (&pass->kind, doubles);

  if (pass->kind.is_complex) {
    gst_cl_launch_by_blocks (
        GST_CL_PASS_LAUNCH (pass, "complex magnitude", general, settings),
        pass->plan, COMPLEX_GPU_ROWS);
    return;
  }

  gst_cl_pass_add_borders (pass, &neighbours, BORDER_REPLICATE);
  if (pass->kind.bits == 8 && !doubles && suits_bytes (&settings))
    gst_cl_launch_by_spans (
        GST_CL_PASS_LAUNCH (pass, "gradient in words",
            bytes_variant (pass->plan->device, &pass->kind, own->gradient),
            settings),
        pass->plan, SPAN_ROWS);
  else
    gst_cl_launch_by_spans (
        GST_CL_PASS_LAUNCH (pass, "gradient", general, settings), pass->plan,
        1);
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
magnitude_list_warnings (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GstStructure *warnings)
{
  if (in->is_complex &&
      ((const MagnitudeOp *) op)->settings.gradient != GST_CL_GRADIENT_SOBEL)
    gst_cl_warn (
        warnings, "gradient", "gradient has no effect on complex frames");
}

static const GstClOpClass magnitude_class = {
  .list_variants = magnitude_list_variants,
  .mixes_grids = TRUE,
  .launch = magnitude_launch,
  .check = magnitude_check,
  .list_warnings = magnitude_list_warnings,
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
    gst_cl_warn (self->parent.warnings, "gradient",
        "gradient has no effect with source=sample");
  return &self->parent;
}
