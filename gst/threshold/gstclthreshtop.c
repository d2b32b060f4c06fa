/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clthreshtop
 *
 * Bounds samples from above and, if asked, from below, and can stretch what is
 * between the bounds over the whole range, or over a palette. The bounds are
 * given, or are percentiles of the frames.
 *
 * |[
 * gst-launch-1.0 v4l2src ! video/x-raw,format=GRAY16_LE ! \
 *     clthreshtop bottom-percentile=1 value-percentile=99 palette=inferno ! \
 *     autovideosink
 * ]|
 */

#include "gstclthreshtop.h"

#include "gstclbounds.h"

#include <math.h>

struct _GstClThreshTop
{
  GstClFilter parent;

  /* The streaming thread's. */
  GstClBounds bounds;
  gboolean warned;

  GstClRange in_force; /* under the object's lock */
};

G_DEFINE_TYPE (GstClThreshTop, gst_cl_thresh_top, GST_TYPE_CL_FILTER);
GST_ELEMENT_REGISTER_DEFINE (
    clthreshtop, "clthreshtop", GST_RANK_NONE, GST_TYPE_CL_THRESH_TOP);

static const GEnumValue palettes[] = {
  { GST_CL_PALETTE_NONE, "Keep the format", "none" },
  { GST_CL_PALETTE_INFERNO, "Black through red to yellow", "inferno" },
  { GST_CL_PALETTE_VIRIDIS, "Purple through green to yellow", "viridis" },
  { GST_CL_PALETTE_TURBO, "A rainbow from blue to red", "turbo" },
  { GST_CL_PALETTE_TWILIGHT, "Ends where it starts, for phases", "twilight" },
  { 0, NULL, NULL },
};

static GstClOp *
gst_cl_thresh_top_create_op (const GstStructure *values, GError **error)
{
  GstClThresholdSettings settings = {
    .palette = gst_cl_settings_get_enum (values, "palette"),
  };

  gst_structure_get (values, "value", G_TYPE_DOUBLE, &settings.value, "bottom",
      G_TYPE_DOUBLE, &settings.bottom, "stretch", G_TYPE_BOOLEAN,
      &settings.stretch, "index", G_TYPE_INT64, &settings.index, "length",
      G_TYPE_INT64, &settings.length, "src-index", G_TYPE_INT64,
      &settings.src_index, "value-percentile", G_TYPE_DOUBLE,
      &settings.value_percentile, "bottom-percentile", G_TYPE_DOUBLE,
      &settings.bottom_percentile, "adaptation", G_TYPE_DOUBLE,
      &settings.adaptation, NULL);
  return gst_cl_threshold_op_new (&settings, error);
}

static void
publish (GstClThreshTop *self, GstClRange range)
{
  GST_OBJECT_LOCK (self);
  self->in_force = range;
  GST_OBJECT_UNLOCK (self);
}

/* As when decibels, which are negative, are stretched from black. */
static void
warn_of_open_end (GstClThreshTop *self, const GstClRange *range)
{
  const gboolean below = range->low == -INFINITY && range->high < 0;

  if (self->warned || !(below || (range->high == INFINITY && range->low > 1)))
    return;
  self->warned = TRUE;
  GST_CL_MESSAGE (self, WARNING, LIBRARY, SETTINGS,
      "The stretch has no window, as the measured bound (%g) is %s",
      below ? range->high : range->low,
      below ? "below black (0). Set bottom or bottom-percentile"
            : "above white (1). Set value or value-percentile");
}

static gboolean
gst_cl_thresh_top_measure (
    GstElement *element, GstClJob *job, GstClMeter *meter, GError **error)
{
  GstClThreshTop *self = GST_CL_THRESH_TOP (element);
  GstClRange *range = &job->moment.range;

  if (!gst_cl_bounds_follow (&self->bounds, job->op, meter, job->areas,
          job->stream_time, range, error))
    return FALSE;
  publish (self, *range);
  if (job->op->stretches && GST_CL_LAYOUT_IS_FLOAT (meter->layout))
    warn_of_open_end (self, range);
  return TRUE;
}

static void
gst_cl_thresh_top_add_stats (
    GstElement *filter, const GstClOp *op, GstStructure *stats)
{
  const GstClThresholdSettings *settings = gst_cl_threshold_get_settings (op);
  GstClRange range = { settings->bottom, settings->value };

  GST_OBJECT_LOCK (filter);
  if (settings->bottom_percentile >= 0)
    range.low = GST_CL_THRESH_TOP (filter)->in_force.low;
  if (settings->value_percentile >= 0)
    range.high = GST_CL_THRESH_TOP (filter)->in_force.high;
  GST_OBJECT_UNLOCK (filter);
  gst_structure_set (stats, "bottom", G_TYPE_DOUBLE, range.low, "value",
      G_TYPE_DOUBLE, range.high, NULL);
}

static void
reset (GstClThreshTop *self)
{
  gst_cl_bounds_reset (&self->bounds);
  self->warned = FALSE;
  publish (self, (GstClRange){ -INFINITY, INFINITY });
}

static gboolean
gst_cl_thresh_top_start (GstBaseTransform *trans)
{
  reset (GST_CL_THRESH_TOP (trans));
  return TRUE;
}

static gboolean
gst_cl_thresh_top_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    gst_cl_bounds_reset (&GST_CL_THRESH_TOP (trans)->bounds);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_thresh_top_parent_class)
      ->sink_event (trans, event);
}

static void
gst_cl_thresh_top_class_init (GstClThreshTopClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);
  GParamSpec *properties[] = {
    /**
     * GstClThreshTop:value:
     *
     * `value=200` turns every greater sample into 200.
     */
    g_param_spec_double ("value", "Upper bound",
        "Greater samples become this, and greater complex ones get this "
        "magnitude; in the format's own codes (inf = no bound)",
        -INFINITY, INFINITY, INFINITY, GST_CL_PARAM_ANIMATED),
    /**
     * GstClThreshTop:bottom:
     *
     * `bottom=16` turns every smaller sample into 16.
     */
    g_param_spec_double ("bottom", "Lower bound",
        "Smaller samples become this; in the format's own codes, and not for "
        "complex frames (-inf = no bound)",
        -INFINITY, INFINITY, -INFINITY, GST_CL_PARAM_ANIMATED),
    /**
     * GstClThreshTop:value-percentile:
     *
     * `value-percentile=99` clips the brightest 1% of the samples.
     */
    g_param_spec_double ("value-percentile", "Upper percentile",
        "Take the upper bound from the frames: this percentile of the finite "
        "samples that are worked on (-1 = use value)",
        -1, 100, -1, GST_CL_PARAM_ANIMATED),
    /**
     * GstClThreshTop:bottom-percentile:
     *
     * `bottom-percentile=1` clips the darkest 1% of the samples.
     */
    g_param_spec_double ("bottom-percentile", "Lower percentile",
        "The same for the lower bound (-1 = use bottom)", -1, 100, -1,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClThreshTop:adaptation:
     *
     * `value-percentile=99 adaptation=0` judges each frame alone.
     */
    g_param_spec_double ("adaptation", "Adaptation",
        "The time constant with which measured bounds follow the scene, in "
        "seconds of stream time (0 = each frame uses its own)",
        0, INFINITY, GST_CL_DEFAULT_ADAPTATION, GST_CL_PARAM_ANIMATED),
    /**
     * GstClThreshTop:palette:
     *
     * `palette=inferno` shows the levels in false colour.
     */
    g_param_spec_enum ("palette", "Palette",
        "Stretch grey, luma or floats over these colours, into 8-bit RGB",
        g_enum_register_static ("GstClPalette", palettes), GST_CL_PALETTE_NONE,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClThreshTop:stretch:
     *
     * `bottom=40 value=160 stretch=true` maps those to black and white.
     */
    g_param_spec_boolean ("stretch", "Stretch",
        "Map the range from bottom (else black) to value onto black to white, "
        "or onto 0 to 1 for floats",
        FALSE, GST_CL_PARAM_ANIMATED),
    /**
     * GstClThreshTop:index:
     *
     * `value=100 index=640` leaves the first 640 pixels as they are.
     */
    g_param_spec_int64 ("index", "Index",
        "First pixel of the run to work on, counted row by row; the rest of "
        "the frame is copied",
        0, G_MAXINT64, 0, GST_CL_PARAM_ANIMATED),
    /**
     * GstClThreshTop:length:
     *
     * `value=100 length=640` bounds only the first 640 pixels.
     */
    g_param_spec_int64 ("length", "Length",
        "Pixels in the run (-1 = to the end of the frame)", -1, G_MAXINT64, -1,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClThreshTop:src-index:
     *
     * `length=640 src-index=640` reads those from the next 640.
     */
    g_param_spec_int64 ("src-index", "Source index",
        "The pixel to read the run from (-1 = index)", -1, G_MAXINT64, -1,
        GST_CL_PARAM_ANIMATED),
  };

  gst_cl_filter_class_install_settings (
      filter_class, properties, G_N_ELEMENTS (properties));
  filter_class->engine.create_op = gst_cl_thresh_top_create_op;
  filter_class->engine.measure = gst_cl_thresh_top_measure;
  filter_class->engine.add_stats = gst_cl_thresh_top_add_stats;
  transform_class->start = gst_cl_thresh_top_start;
  transform_class->sink_event = gst_cl_thresh_top_sink_event;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL threshold, auto-contrast and false colour", "Filter/Effect/Video",
      "Clamps samples, stretches levels by hand or by auto-contrast, and shows "
      "them in false colour (false color, heat map), on an OpenCL device",
      "The gst-opencl developers");
}

static void
gst_cl_thresh_top_init (GstClThreshTop *self)
{
  reset (self);
}
