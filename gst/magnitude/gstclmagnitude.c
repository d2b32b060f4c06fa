/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clmagnitude
 *
 * Gives the magnitude or the phase of samples, or of a picture's gradient.
 *
 * |[
 * gst-launch-1.0 filesrc location=radar.npy ! clrawparse ! \
 *     clmagnitude mapping=db scale=5 offset=200 ! pngenc ! \
 *     filesink location=radar.png
 * ]|
 */

#include "gstclmagnitude.h"

#include "gstclmagnitudeplanner.h"

struct _GstClMagnitude
{
  GstClFilter parent;
};

G_DEFINE_TYPE (GstClMagnitude, gst_cl_magnitude, GST_TYPE_CL_FILTER);
GST_ELEMENT_REGISTER_DEFINE (
    clmagnitude, "clmagnitude", GST_RANK_NONE, GST_TYPE_CL_MAGNITUDE);

static const GEnumValue sources[] = {
  { GST_CL_SOURCE_AUTO, "Complex samples, or the gradient of real ones",
      "auto" },
  { GST_CL_SOURCE_SAMPLE, "The sample, also if it is real", "sample" },
  { GST_CL_SOURCE_GRADIENT, "The gradient; not for complex frames",
      "gradient" },
  { 0, NULL, NULL },
};

static const GEnumValue precisions[] = {
  { GST_CL_PRECISION_FLOAT, "Within 4 ulp", "float" },
  { GST_CL_PRECISION_DOUBLE, "Within 1 ulp; not on every device", "double" },
  { 0, NULL, NULL },
};

static const GEnumValue gradients[] = {
  { GST_CL_GRADIENT_SOBEL, "Weights 1 2 1", "sobel" },
  { GST_CL_GRADIENT_SCHARR, "Weights 3 10 3", "scharr" },
  { GST_CL_GRADIENT_PREWITT, "Weights 1 1 1", "prewitt" },
  { 0, NULL, NULL },
};

static const GEnumValue mappings[] = {
  { MAPPING_LINEAR, "The magnitude", "linear" },
  { MAPPING_POWER, "Its square", "power" },
  { MAPPING_DB, "Decibels: 20 log10 of it", "db" },
  { MAPPING_PHASE, "The angle instead, in radians from -pi to pi", "phase" },
  { 0, NULL, NULL },
};

static GstClOp *
gst_cl_magnitude_create_op (const GstStructure *values, GError **error)
{
  GstClMagnitudeSettings settings = {
    .source = gst_cl_settings_get_enum (values, "source"),
    .precision = gst_cl_settings_get_enum (values, "precision"),
    .gradient = gst_cl_settings_get_enum (values, "gradient"),
    .mapping = gst_cl_settings_get_enum (values, "mapping"),
  };

  gst_structure_get (values, "scale", G_TYPE_DOUBLE, &settings.scale, "offset",
      G_TYPE_DOUBLE, &settings.offset, NULL);
  return gst_cl_magnitude_op_new (&settings);
}

static void
gst_cl_magnitude_class_init (GstClMagnitudeClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);
  GParamSpec *properties[] = {
    /**
     * GstClMagnitude:source:
     *
     * `source=gradient` measures edges in place of samples.
     */
    g_param_spec_enum ("source", "Source", "What to take the magnitude of",
        g_enum_register_static ("GstClMagnitudeSource", sources),
        GST_CL_SOURCE_AUTO, GST_CL_PARAM_ANIMATED),
    /**
     * GstClMagnitude:precision:
     *
     * `precision=double` works in 64-bit floats, if the device has them.
     */
    g_param_spec_enum ("precision", "Precision", "The arithmetic to work in",
        g_enum_register_static ("GstClMagnitudePrecision", precisions),
        GST_CL_PRECISION_FLOAT, GST_CL_PARAM_LIVE),
    /**
     * GstClMagnitude:gradient:
     *
     * `gradient=scharr` depends less on an edge's direction than Sobel's.
     */
    g_param_spec_enum ("gradient", "Gradient",
        "The gradient of frames that are not complex; it is not normalised",
        g_enum_register_static ("GstClMagnitudeGradient", gradients),
        GST_CL_GRADIENT_SOBEL, GST_CL_PARAM_ANIMATED),
    /**
     * GstClMagnitude:mapping:
     *
     * `mapping=db` gives decibels.
     */
    g_param_spec_enum ("mapping", "Mapping",
        "out = black + scale * mapping (magnitude) + offset",
        g_enum_register_static ("GstClMagnitudeMapping", mappings),
        MAPPING_LINEAR, GST_CL_PARAM_ANIMATED),
    /**
     * GstClMagnitude:scale:
     *
     * `scale=0.25` brings a Sobel gradient into the input's range.
     */
    g_param_spec_double ("scale", "Scale", "Multiplies the mapped magnitude",
        -G_MAXFLOAT, G_MAXFLOAT, 1, GST_CL_PARAM_ANIMATED),
    /**
     * GstClMagnitude:offset:
     *
     * `mapping=db scale=5 offset=200` shows -40 dB as 0.
     */
    g_param_spec_double ("offset", "Offset",
        "Added after scaling, in the output format's own codes", -G_MAXFLOAT,
        G_MAXFLOAT, 0, GST_CL_PARAM_ANIMATED),
  };

  gst_cl_filter_class_install_settings (
      filter_class, properties, G_N_ELEMENTS (properties));
  filter_class->engine.create_op = gst_cl_magnitude_create_op;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL magnitude", "Filter/Effect/Video",
      "Gives the magnitude of complex frames, or of a picture's gradient, on "
      "an OpenCL device",
      "The gst-opencl developers");
}

static void
gst_cl_magnitude_init (GstClMagnitude *self)
{
}
