/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clconvolve
 *
 * Lays a matrix over every pixel: a built-in effect, or any that you type.
 *
 * |[
 * gst-launch-1.0 v4l2src ! clconvolve effect=sharpen ! autovideosink
 * ]|
 */

#include "gstclconvolve.h"

#include "engine/gstclscope.h"
#include "gstclconvolveplanner.h"

struct _GstClConvolve
{
  GstClFilter parent;
};

G_DEFINE_TYPE (GstClConvolve, gst_cl_convolve, GST_TYPE_CL_FILTER);
GST_ELEMENT_REGISTER_DEFINE (
    clconvolve, "clconvolve", GST_RANK_NONE, GST_TYPE_CL_CONVOLVE);

typedef enum
{
  EFFECT_BLUR,
  EFFECT_DETECT_EDGES,
  EFFECT_EMBOSS,
  EFFECT_GRADIENT_HORIZONTAL,
  EFFECT_GRADIENT_VERTICAL,
  EFFECT_SHARPEN,
  EFFECT_GAUSSIAN,
  EFFECT_UNSHARP,
  EFFECT_BOX,
  EFFECT_SOBEL_X,
  EFFECT_SOBEL_Y,
  EFFECT_SOBEL_COMPLEX,
  EFFECT_CUSTOM,
  EFFECT_PIXELATE,
  N_EFFECTS,
} Effect;

static const GEnumValue effects[] = {
  { EFFECT_BLUR, "Blur over a diamond of 13 pixels", "blur" },
  { EFFECT_DETECT_EDGES, "Edges in all directions", "detect-edges" },
  { EFFECT_EMBOSS, "Relief, on middle grey", "emboss" },
  { EFFECT_GRADIENT_HORIZONTAL, "Horizontal edges", "gradient-horizontal" },
  { EFFECT_GRADIENT_VERTICAL, "Vertical edges", "gradient-vertical" },
  { EFFECT_SHARPEN, "Sharpen", "sharpen" },
  { EFFECT_GAUSSIAN, "Gaussian blur, by sigma", "gaussian" },
  { EFFECT_UNSHARP, "Unsharp mask, by sigma", "unsharp" },
  { EFFECT_BOX, "Mean of a square, by radius", "box" },
  { EFFECT_SOBEL_X, "Sobel slope from left to right", "sobel-x" },
  { EFFECT_SOBEL_Y, "Sobel slope from top to bottom", "sobel-y" },
  { EFFECT_SOBEL_COMPLEX, "sobel-x + i sobel-y, as complex frames",
      "sobel-complex" },
  { EFFECT_CUSTOM, "matrix, plus i matrix-imag if that is set", "custom" },
  { EFFECT_PIXELATE, "Squares of one colour, by cells", "pixelate" },
  { 0, NULL, NULL },
};

#define SOBEL_X "-1 0 1; -2 0 2; -1 0 1"
#define SOBEL_Y "-1 -2 -1; 0 0 0; 1 2 1"

/* The real and the imaginary matrix of the effects that have fixed ones. */
static const gchar *const matrices[N_EFFECTS][2] = {
  [EFFECT_BLUR] = { "0 0 1 0 0; 0 1 1 1 0; 1 1 1 1 1; 0 1 1 1 0; 0 0 1 0 0" },
  [EFFECT_DETECT_EDGES] = { "-1 -1 -1; -1 8 -1; -1 -1 -1" },
  [EFFECT_EMBOSS] = { "-1 -1 0; -1 0 1; 0 1 1" },
  [EFFECT_GRADIENT_HORIZONTAL] = { "-1 -1 -1; 0 0 0; 1 1 1" },
  [EFFECT_GRADIENT_VERTICAL] = { "-1 0 1; -1 0 1; -1 0 1" },
  [EFFECT_SHARPEN] = { "-1 -1 -1; -1 9 -1; -1 -1 -1" },
  [EFFECT_SOBEL_X] = { SOBEL_X },
  [EFFECT_SOBEL_Y] = { SOBEL_Y },
  [EFFECT_SOBEL_COMPLEX] = { SOBEL_X, SOBEL_Y },
  [EFFECT_PIXELATE] = { "1" },
};

#define ALL_BUT(effect) (~(1U << (effect)))

/* The properties that only some effects read. */
static const struct
{
  const gchar *property;
  guint effects;
  const gchar *where;
} limited[] = {
  { "sigma", 1 << EFFECT_GAUSSIAN | 1 << EFFECT_UNSHARP,
      "without effect=gaussian or effect=unsharp" },
  { "radius", 1 << EFFECT_BOX, "without effect=box" },
  { "cells", 1 << EFFECT_PIXELATE, "without effect=pixelate" },
  { "matrix", 1 << EFFECT_CUSTOM, "without effect=custom" },
  { "matrix-imag", 1 << EFFECT_CUSTOM, "without effect=custom" },
  { "divisor", ALL_BUT (EFFECT_PIXELATE), "with effect=pixelate" },
  { "absolute", ALL_BUT (EFFECT_PIXELATE), "with effect=pixelate" },
  { "strength", ALL_BUT (EFFECT_PIXELATE), "with effect=pixelate" },
  { "threshold", ALL_BUT (EFFECT_PIXELATE), "with effect=pixelate" },
  { "border", ALL_BUT (EFFECT_PIXELATE), "with effect=pixelate" },
};

static gboolean
is_set (const gchar *text)
{
  return text && *text;
}

static gboolean
parse_matrix (const gchar *text, const gchar *property, GstClMatrix **matrix,
    GError **error)
{
  if (!is_set (text))
    return TRUE;

  g_free (*matrix);
  *matrix = gst_cl_matrix_parse (text, error);
  if (!*matrix)
    g_prefix_error (error, "%s: ", property);
  return *matrix != NULL;
}

/* Typed matrices are checked under every effect, so a mistake shows at once. */
static gboolean
find_taps (const GstStructure *values, Effect effect,
    GstClConvolveSettings *settings, GError **error)
{
  g_autofree GstClMatrix *real = NULL;
  g_autofree GstClMatrix *imaginary = NULL;
  gdouble sigma;
  guint radius;

  if (!parse_matrix (gst_structure_get_string (values, "matrix"), "matrix",
          &real, error) ||
      !parse_matrix (gst_structure_get_string (values, "matrix-imag"),
          "matrix-imag", &imaginary, error))
    return FALSE;

  if (effect != EFFECT_CUSTOM)
    g_clear_pointer (&imaginary, g_free);
  parse_matrix (matrices[effect][0], "effect", &real, NULL);
  parse_matrix (matrices[effect][1], "effect", &imaginary, NULL);
  gst_structure_get (values, "sigma", G_TYPE_DOUBLE, &sigma, "radius",
      G_TYPE_UINT, &radius, NULL);

  if (effect == EFFECT_GAUSSIAN)
    settings->real = gst_cl_taps_new_gaussian (sigma, 1, 0);
  else if (effect == EFFECT_UNSHARP)
    settings->real = gst_cl_taps_new_gaussian (sigma, -1, 2);
  else if (effect == EFFECT_BOX)
    settings->real = gst_cl_taps_new_box (radius);
  else if (real)
    settings->real = gst_cl_taps_new (real);
  else
    return GST_CL_BAD_SETTING (error,
        "effect=custom needs a matrix, and matrix is %s",
        gst_structure_get_string (values, "matrix") ? "empty" : "not set");

  settings->imaginary = imaginary ? gst_cl_taps_new (imaginary) : NULL;
  return TRUE;
}

static void
add_warnings (const GstStructure *values, Effect effect, GstStructure *warnings)
{
  GObjectClass *klass = g_type_class_peek (GST_TYPE_CL_CONVOLVE);

  for (guint i = 0; i < G_N_ELEMENTS (limited); i++) {
    const gchar *name = limited[i].property;
    const GValue *value = gst_structure_get_value (values, name);
    const gchar *text =
        G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value) : NULL;

    if (g_param_value_defaults (
            g_object_class_find_property (klass, name), value))
      continue;

    if (!(limited[i].effects & 1U << effect)) {
      gst_cl_warn (
          warnings, name, "%s has no effect %s", name, limited[i].where);
    } else if (text && !*text) {
      gst_cl_warn (warnings, name, "%s has no effect, as it is empty", name);
    } else if (text) {
      g_autofree GstClMatrix *matrix = gst_cl_matrix_parse (text, NULL);
      g_autofree gchar *ambiguity = gst_cl_matrix_describe_ambiguity (matrix);

      if (ambiguity)
        gst_cl_warn (warnings, name, "%s: %s", name, ambiguity);
    }
  }
}

static GstClOp *
gst_cl_convolve_create_op (const GstStructure *values, GError **error)
{
  const Effect effect = gst_cl_settings_get_enum (values, "effect");
  GstClConvolveSettings settings = {
    .rests_at_half = effect == EFFECT_EMBOSS,
    .border = gst_cl_settings_get_enum (values, "border"),
  };

  gst_structure_get (values, "divisor", G_TYPE_DOUBLE, &settings.divisor,
      "bias", G_TYPE_DOUBLE, &settings.bias, "strength", G_TYPE_DOUBLE,
      &settings.strength, "absolute", G_TYPE_BOOLEAN, &settings.absolute,
      "threshold", G_TYPE_DOUBLE, &settings.threshold, "alpha-weighted",
      G_TYPE_BOOLEAN, &settings.alpha_weighted, NULL);
  if (effect == EFFECT_PIXELATE) {
    gst_structure_get_uint (values, "cells", &settings.cells);
    /* Left over from another effect, these would let a face through. */
    settings.divisor = settings.threshold = 0;
    settings.strength = 1;
  }

  GstClOp *op = find_taps (values, effect, &settings, error)
      ? gst_cl_convolve_op_new (&settings, error)
      : NULL;
  if (op)
    add_warnings (values, effect, op->warnings);
  return op;
}

static void
gst_cl_convolve_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cl_properties_set (object, pspec, pspec->name, value);

  /* Empty text too, which may come from a file that should have held taps. */
  if (g_str_has_prefix (pspec->name, "matrix") && g_value_get_string (value))
    g_object_set (object, "effect", EFFECT_CUSTOM, NULL);
}

static void
gst_cl_convolve_class_init (GstClConvolveClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);
  GParamSpec *properties[] = {
    /**
     * GstClConvolve:effect:
     *
     * `effect=sharpen` applies that built-in matrix.
     */
    g_param_spec_enum ("effect", "Effect", "The matrix to apply",
        g_enum_register_static ("GstClConvolveEffect", effects), EFFECT_BLUR,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvolve:sigma:
     *
     * `effect=gaussian sigma=3` is a blur of that standard deviation.
     */
    g_param_spec_double ("sigma", "Sigma",
        "Standard deviation of gaussian and unsharp, in pixels", 0, 40, 1,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvolve:radius:
     *
     * `effect=box radius=2` takes the mean of 5x5 pixels.
     */
    g_param_spec_uint ("radius", "Radius",
        "Radius of box, in pixels; its side is twice that plus one", 0, 127, 1,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvolve:cells:
     *
     * `effect=pixelate cells=12` makes a box 12 squares across.
     */
    g_param_spec_uint ("cells", "Cells",
        "Squares of pixelate along the longer side of each box", 1,
        GST_CL_MAX_SIDE, 8, GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvolve:matrix:
     *
     * `matrix="0 1 0; 1 -4 1; 0 1 0"` is a Laplacian.
     */
    g_param_spec_string ("matrix", "Matrix",
        "Taps as in \"1 2 1; 2 4 2; 1 2 1\", or pasted from MATLAB, NumPy, a "
        "spreadsheet or FFmpeg; up to 255 a side and 4096 in all. Setting it "
        "selects effect=custom",
        NULL, GST_CL_PARAM_LIVE),
    /**
     * GstClConvolve:matrix-imag:
     *
     * `matrix="-1 0 1;" matrix-imag="-1; 0; 1"` is a complex gradient.
     */
    g_param_spec_string ("matrix-imag", "Imaginary matrix",
        "Imaginary taps, written like matrix, which make the output complex. "
        "Setting it selects effect=custom",
        NULL, GST_CL_PARAM_LIVE),
    /**
     * GstClConvolve:divisor:
     *
     * `matrix="1 1 1;" divisor=1` gives sums in place of means.
     */
    g_param_spec_double ("divisor", "Divisor",
        "Divides the sum (0 = the taps' sum, or 1 if that is zero or the taps "
        "are complex)",
        -G_MAXFLOAT, G_MAXFLOAT, 0, GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvolve:bias:
     *
     * `effect=sobel-x bias=128` shows flat areas as mid-grey.
     */
    g_param_spec_double ("bias", "Bias",
        "Added to the quotient, except in chroma; in the format's own codes",
        -G_MAXFLOAT, G_MAXFLOAT, 0, GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvolve:absolute:
     *
     * `effect=sobel-x absolute=true` shows falling edges too.
     */
    g_param_spec_boolean ("absolute", "Absolute",
        "Take the quotient's absolute value, so that falling edges show too",
        FALSE, GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvolve:strength:
     *
     * `effect=sharpen strength=0.5` sharpens half as much.
     */
    g_param_spec_double ("strength", "Strength",
        "out = in + strength * (filtered - in)", 0, 10, 1,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvolve:threshold:
     *
     * `effect=sharpen threshold=4` leaves faint noise unsharpened.
     */
    g_param_spec_double ("threshold", "Threshold",
        "A sample that the filter would change by less than this is left "
        "alone; in the format's own codes",
        0, G_MAXFLOAT, 0, GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvolve:alpha-weighted:
     *
     * `effect=gaussian alpha-weighted=true` leaves no dark fringe.
     */
    g_param_spec_boolean ("alpha-weighted", "Alpha weighted",
        "Weigh colours by their alpha, so that a blur has no dark fringe "
        "beside transparency",
        FALSE, GST_CL_PARAM_ANIMATED),
    gst_cl_scope_new_border_property (),
  };

  G_OBJECT_CLASS (klass)->set_property = gst_cl_convolve_set_property;
  gst_cl_filter_class_install_settings (
      filter_class, properties, G_N_ELEMENTS (properties));
  filter_class->engine.create_op = gst_cl_convolve_create_op;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL convolution, blur, sharpen and pixelation", "Filter/Effect/Video",
      "Blurs (Gaussian or box), sharpens, finds edges, hides faces by "
      "pixelation (mosaic) or applies any matrix, on an OpenCL device",
      "The gst-opencl developers");
}

static void
gst_cl_convolve_init (GstClConvolve *self)
{
}
