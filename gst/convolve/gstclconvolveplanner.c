/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclconvolveplanner.h"

#include "gstclbody.h"
#include "gstclpixelate.h"

#include <math.h>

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
    const GstClConvolveSettings *settings, const GstClPass *pass)
{
  const gdouble bias = settings->bias, divisor = settings->divisor;

  return pass->kind.bits < 32 && settings->real->is_integer &&
      divisor == rint (divisor) && bias == rint (bias) &&
      settings->strength == 1 && fabs (bias) < 0x1p23 &&
      (fabs (bias) + G_MAXUINT16) * divisor < 0x1p62;
}

/* With negative taps, the weights could sum to nothing anywhere. */
static gboolean
weighs_by_alpha (const GstClConvolveSettings *settings)
{
  return settings->alpha_weighted && !settings->cells && !settings->imaginary &&
      !settings->real->has_negative && !settings->real->sums_to_zero &&
      settings->real->centre == 0;
}

/* Complex output has no more than a divisor. */
static GstClFinish
describe_finish (const GstClConvolveSettings *settings, const GstClTaps *taps,
    const GstClPass *pass)
{
  const gint half = (1 << pass->in->depth) >> 1;
  GstClFinish finish = { taps->sum, taps->centre, settings->divisor,
    .strength = 1 };

  if (pass->out->is_complex)
    return finish;

  finish.strength = settings->strength;
  finish.threshold = settings->threshold;
  finish.absolute = settings->absolute;
  finish.exact = promises_exactness (settings, pass);
  for (gint i = 0; i < 4; i++) {
    finish.offset[i] =
        settings->rests_at_half ? (gdouble) half : pass->kernel.zero.s[i];
    if (pass->components[i] != GST_CL_COMPONENT_CHROMA)
      finish.offset[i] += settings->bias;
  }
  return finish;
}

static void
convolve_launch (const GstClOp *op, GstClPass *pass)
{
  const GstClConvolveSettings *settings = op_settings (op);
  const GstClTaps *taps =
      pass->is_imaginary ? settings->imaginary : settings->real;
  const GstClConvolution convolution = { taps,
    describe_finish (settings, taps, pass), .border = settings->border };

  if (settings->cells)
    gst_cl_pixelate_launch (
        pass, settings->cells, pass->out->is_complex ? 0 : settings->bias);
  else if (convolution.finish.strength == 0)
    gst_cl_pass_launch_levels (pass, NULL);
  else if (weighs_by_alpha (settings) && pass->kind.alpha)
    gst_cl_convolution_launch_weighted (&convolution, pass);
  else
    gst_cl_convolution_launch (&convolution, pass);
}

static void
convolve_list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  gst_cl_convolution_list_variants (device, kind, variants);
  gst_cl_variants_add (variants, gst_cl_pixelate_variant (kind->bits));
  if (kind->alpha)
    gst_cl_alpha_list_variants (device, kind, variants);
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
warn_of_real_settings (
    const GstClConvolveSettings *settings, GstStructure *warnings)
{
  const gchar *const ignored[] = { settings->bias != 0 ? "bias" : NULL,
    settings->absolute ? "absolute" : NULL,
    settings->strength != 1 ? "strength" : NULL,
    settings->threshold > 0 ? "threshold" : NULL };

  for (guint i = 0; i < G_N_ELEMENTS (ignored); i++) {
    if (ignored[i])
      gst_cl_warn (warnings, ignored[i], "%s has no effect on complex output",
          ignored[i]);
  }
}

static void
convolve_list_warnings (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GstStructure *warnings)
{
  const GstClConvolveSettings *settings = op_settings (op);

  if (settings->alpha_weighted &&
      !(gst_cl_layout_components (in) & GST_CL_COMPONENT_ALPHA))
    gst_cl_warn (warnings, "alpha-weighted",
        "alpha-weighted has no effect, as %s has no alpha", in->name);
  if (in->is_complex)
    warn_of_real_settings (settings, warnings);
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

#define SHARED_FUNCTIONS \
  .list_variants = convolve_list_variants, .launch = convolve_launch, \
  .check = convolve_check, .list_warnings = convolve_list_warnings, \
  .is_idle = convolve_is_idle, .clear = convolve_clear

static const GstClOpClass convolve_class = { SHARED_FUNCTIONS,
  .mixes_grids = TRUE };
static const GstClOpClass pixelate_class = { SHARED_FUNCTIONS,
  .takes_boxes = TRUE };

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
  op->scope.works_when_missing = settings->cells > 0;
  op->reads_other_components = weighs_by_alpha (settings);
  op->neutral_strength = settings->strength;
  if (real->sums_to_zero)
    op->auto_chroma = GST_CL_ACTION_NEUTRAL;
  else if (!real->has_negative)
    op->auto_chroma = GST_CL_ACTION_FILTER;

  if (settings->imaginary)
    warn_of_real_settings (settings, op->warnings);
  if (settings->alpha_weighted && !weighs_by_alpha (settings))
    gst_cl_warn (op->warnings, "alpha-weighted",
        "alpha-weighted has no effect, as it needs a matrix with no negative "
        "tap");

  if (!absorb_divisor (settings->real, divisor, error) ||
      !absorb_divisor (settings->imaginary, divisor, error))
    return NULL;
  return g_steal_pointer (&op);
}
