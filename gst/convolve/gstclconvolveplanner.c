/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclconvolveplanner.h"

#include "gstclmethodgpu.h"
#include "plan/gstcllevels.h"

#include <math.h>

/* Up to this many taps, the window kernels beat the separable ones. */
#define FEW_BYTE_TAPS 25

typedef struct
{
  GstClOp parent;
  /* With a positive divisor; its sign has gone to the taps. */
  GstClConvolveSettings settings;
} ConvolveOp;

static const GstClConvolveSettings *
op_settings (const GstClOp *op)
{
  return &((const ConvolveOp *) op)->settings;
}

/* Also, the offsets must fit a float and every term a 64-bit sum. */
static gboolean
promises_exactness (
    const GstClConvolution *convolution, const GstClPlan *plan, gdouble bias)
{
  return !GST_CL_LAYOUT_IS_FLOAT (plan->in) &&
      !GST_CL_LAYOUT_IS_FLOAT (plan->out) && convolution->taps->is_integer &&
      convolution->divisor == rint (convolution->divisor) &&
      bias == rint (bias) && convolution->strength == 1 &&
      fabs (bias) < 0x1p23 &&
      (fabs (bias) + G_MAXUINT16) * convolution->divisor < 0x1p62;
}

/* Each kernel declines if it cannot keep the promised accuracy. */
static void
launch_cheapest (
    const GstClConvolution *convolution, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = convolution->taps;
  const gboolean few = taps->all && taps->all->len <= FEW_BYTE_TAPS;

  /* Only the general epilogue has a threshold. */
  if (convolution->threshold > 0) {
    gst_cl_convolution_launch_general (convolution, plan, pass);
    return;
  }

  if (((few || !taps->row) &&
          (gst_cl_convolution_launch_bytes (convolution, plan, pass) ||
              gst_cl_convolution_launch_window (convolution, plan, pass))) ||
      gst_cl_convolution_launch_box (convolution, plan, pass) ||
      (taps->row && gst_cl_convolution_launch_smooth (convolution, plan, pass)))
    return;
  gst_cl_convolution_launch_general (convolution, plan, pass);
}

/* With negative taps, the weights could sum to nothing anywhere. */
static gboolean
weighs_by_alpha (const GstClConvolveSettings *settings)
{
  return settings->alpha_weighted && !settings->cells && !settings->imaginary &&
      !settings->real->has_negative && !settings->real->sums_to_zero &&
      settings->real->centre == 0;
}

static gboolean
pixelate_copies (const GstClOp *op, const GstClPlan *plan, const GArray *boxes)
{
  const GstClConvolveSettings *settings = op_settings (op);

  return settings->bias == 0 &&
      gst_cl_pixelate_can_copy (settings->cells, plan, boxes);
}

static void
convolve_launch (const GstClOp *op, GstClPlan *plan, GstClPass *pass)
{
  const GstClConvolveSettings *settings = op_settings (op);
  GstClConvolution convolution = {
    .taps = settings->real,
    .divisor = settings->divisor,
    .strength = 1,
    .border = settings->border,
  };

  if (settings->cells && pixelate_copies (op, plan, pass->list)) {
    gst_cl_pixelate_launch_copying (settings->cells, plan, pass);
    return;
  }

  if (!plan->out->is_complex) {
    convolution.strength = settings->strength;
    convolution.threshold = settings->threshold;
    convolution.absolute = settings->absolute;
    convolution.exact = promises_exactness (&convolution, plan, settings->bias);
    for (gint i = 0; i < 4; i++) {
      const gint half = (1 << plan->in->depth) >> 1;

      convolution.offset[i] =
          settings->rests_at_half ? (gdouble) half : pass->kernel.zero.s[i];
      /* A cell's mean is of the samples as they are. */
      if (settings->cells)
        convolution.offset[i] = 0;
      if (pass->components[i] != GST_CL_COMPONENT_CHROMA)
        convolution.offset[i] += settings->bias;
    }
  }

  if (convolution.strength == 0) {
    const KernelLevels copy = { 0 };

    pass->kernel.selected = 0;
    pass->list = NULL;
    gst_cl_levels_launch (plan, pass, &copy);
    return;
  }

  if (settings->cells) {
    gst_cl_convolution_launch_pixelate (
        &convolution, settings->cells, plan, pass);
    return;
  }
  if (weighs_by_alpha (settings) &&
      gst_cl_convolution_launch_alpha (&convolution, plan, pass))
    return;

  GstClPass second = *pass;
  launch_cheapest (&convolution, plan, pass);
  if (settings->imaginary) {
    convolution.taps = settings->imaginary;
    second.kernel.dst_offset += sizeof (cl_float);
    launch_cheapest (&convolution, plan, &second);
  }
}

static gboolean
convolve_check (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GError **error)
{
  if (in->is_complex && op_settings (op)->imaginary)
    return GST_CL_BAD_SETTING (error,
        "Complex input takes real taps, but effect=sobel-complex or "
        "matrix-imag makes them complex");
  return TRUE;
}

static void
doubt_real_settings (
    const GstClConvolveSettings *settings, GstStructure *doubts)
{
  const gchar *const ignored[] = { settings->bias != 0 ? "bias" : NULL,
    settings->absolute ? "absolute" : NULL,
    settings->strength != 1 ? "strength" : NULL,
    settings->threshold > 0 ? "threshold" : NULL };

  for (guint i = 0; i < G_N_ELEMENTS (ignored); i++) {
    if (ignored[i])
      gst_cl_doubt (
          doubts, ignored[i], "%s has no effect on complex output", ignored[i]);
  }
}

static void
convolve_list_doubts (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GstStructure *doubts)
{
  const GstClConvolveSettings *settings = op_settings (op);

  if (settings->alpha_weighted &&
      !(gst_cl_layout_components (in) & GST_CL_COMPONENT_ALPHA))
    gst_cl_doubt (doubts, "alpha-weighted",
        "alpha-weighted has no effect, as %s has no alpha", in->name);
  if (in->is_complex)
    doubt_real_settings (settings, doubts);
}

static gboolean
convolve_is_idle (const GstClOp *op, const GstClLayout *layout)
{
  return op_settings (op)->strength == 0 && !layout->is_complex;
}

static void
convolve_clear (GstClOp *op)
{
  GstClConvolveSettings *settings = &((ConvolveOp *) op)->settings;

  g_clear_pointer (&settings->real, gst_cl_taps_free);
  g_clear_pointer (&settings->imaginary, gst_cl_taps_free);
}

static const GstClKernel *const kernels[] = { gst_cl_window_kernels,
  gst_cl_gpu_window_kernels, gst_cl_smooth_kernels, gst_cl_gpu_line_kernels,
  gst_cl_box_kernels, gst_cl_pixelate_kernels, gst_cl_general_kernels,
  gst_cl_alpha_kernels, NULL };

#define SHARED_FUNCTIONS \
  .kernels = kernels, .launch = convolve_launch, .check = convolve_check, \
  .list_doubts = convolve_list_doubts, .is_idle = convolve_is_idle, \
  .clear = convolve_clear

static const GstClOpClass convolve_class = { SHARED_FUNCTIONS,
  .mixes_grids = TRUE };
static const GstClOpClass pixelate_class = { SHARED_FUNCTIONS,
  .takes_boxes = TRUE, .copies_round_boxes = pixelate_copies };

static gboolean
absorb_divisor (GstClTaps *taps, gdouble divisor, GError **error)
{
  if (taps && taps->size / fabs (divisor) > G_MAXFLOAT)
    return GST_CL_BAD_SETTING (
        error, "divisor: the matrix over %g is too large for a float", divisor);
  if (taps && divisor < 0)
    gst_cl_taps_negate (taps);
  return TRUE;
}

static gboolean
is_identity (const GstClConvolveSettings *settings, gdouble divisor)
{
  const GArray *taps = settings->real->all;
  const GstClTap *tap = taps && taps->len == 1 ? GST_CL_TAP (taps, 0) : NULL;

  return tap && tap->dx == 0 && tap->dy == 0 && tap->weight == divisor &&
      settings->bias == 0 && !settings->cells && !settings->imaginary;
}

GstClOp *
gst_cl_convolve_op_new (const GstClConvolveSettings *settings, GError **error)
{
  ConvolveOp *self = gst_cl_op_alloc (
      settings->cells ? &pixelate_class : &convolve_class, sizeof (ConvolveOp));
  g_autoptr (GstClOp) op = &self->parent;
  const GstClTaps *real = settings->real;
  gdouble divisor = settings->divisor;

  if (divisor == 0)
    divisor = real->sums_to_zero || settings->imaginary ? 1 : real->sum;

  self->settings = *settings;
  self->settings.divisor = fabs (divisor);
  op->output =
      settings->imaginary ? GST_CL_OUTPUT_COMPLEX : GST_CL_OUTPUT_LIKE_INPUT;
  op->is_identity = is_identity (settings, divisor);
  op->scope.works_when_missing = settings->cells > 0;
  op->neutral_strength = settings->strength;
  if (real->sums_to_zero)
    op->auto_chroma = GST_CL_ACTION_NEUTRAL;
  else if (!real->has_negative)
    op->auto_chroma = GST_CL_ACTION_FILTER;

  if (settings->imaginary)
    doubt_real_settings (settings, op->doubts);
  if (settings->alpha_weighted && !weighs_by_alpha (settings))
    gst_cl_doubt (op->doubts, "alpha-weighted",
        "alpha-weighted has no effect, as it needs a matrix with no negative "
        "tap");

  if (!absorb_divisor (settings->real, divisor, error) ||
      !absorb_divisor (settings->imaginary, divisor, error))
    return NULL;
  return g_steal_pointer (&op);
}
