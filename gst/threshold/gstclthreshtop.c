/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clthreshtop
 *
 * Bounds samples from above and, if asked, from below, and can stretch what is
 * between the bounds over the whole range.
 *
 * |[
 * gst-launch-1.0 v4l2src ! video/x-raw,format=GRAY16_LE ! \
 *     clthreshtop bottom=17000 value=21000 stretch=true ! videoconvert ! \
 *     autovideosink
 * ]|
 */

#include "gstclthreshtop.h"

#include "gstclthresholdplanner.h"

#include <math.h>

struct _GstClThreshTop
{
  GstClFilter parent;
};

G_DEFINE_TYPE (GstClThreshTop, gst_cl_thresh_top, GST_TYPE_CL_FILTER);
GST_ELEMENT_REGISTER_DEFINE (
    clthreshtop, "clthreshtop", GST_RANK_NONE, GST_TYPE_CL_THRESH_TOP);

static GstClOp *
gst_cl_thresh_top_create_op (const GstStructure *values, GError **error)
{
  GstClThresholdSettings settings;

  gst_structure_get (values, "value", G_TYPE_DOUBLE, &settings.value, "bottom",
      G_TYPE_DOUBLE, &settings.bottom, "stretch", G_TYPE_BOOLEAN,
      &settings.stretch, "index", G_TYPE_INT64, &settings.index, "length",
      G_TYPE_INT64, &settings.length, "src-index", G_TYPE_INT64,
      &settings.src_index, NULL);
  return gst_cl_threshold_op_new (&settings, error);
}

static void
gst_cl_thresh_top_class_init (GstClThreshTopClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);
  GParamSpec *properties[] = {
    g_param_spec_double ("value", "Upper bound",
        "Greater samples become this, and greater complex ones get this "
        "magnitude; in the format's own codes (inf = no bound)",
        -INFINITY, INFINITY, INFINITY, GST_CL_PARAM_ANIMATED),
    g_param_spec_double ("bottom", "Lower bound",
        "Smaller samples become this; in the format's own codes, and not for "
        "complex frames (-inf = no bound)",
        -INFINITY, INFINITY, -INFINITY, GST_CL_PARAM_ANIMATED),
    g_param_spec_boolean ("stretch", "Stretch",
        "Map the range from bottom (else black) to value onto black to white, "
        "or onto 0 to 1 for floats",
        FALSE, GST_CL_PARAM_ANIMATED),
    g_param_spec_int64 ("index", "Index",
        "First pixel of the run to work on, counted row by row; the rest of "
        "the frame is copied",
        0, G_MAXINT64, 0, GST_CL_PARAM_ANIMATED),
    g_param_spec_int64 ("length", "Length",
        "Pixels in the run (-1 = to the end of the frame)", -1, G_MAXINT64, -1,
        GST_CL_PARAM_ANIMATED),
    g_param_spec_int64 ("src-index", "Source index",
        "The pixel to read the run from (-1 = index)", -1, G_MAXINT64, -1,
        GST_CL_PARAM_ANIMATED),
  };

  gst_cl_filter_class_install_settings (
      filter_class, properties, G_N_ELEMENTS (properties));
  filter_class->create_op = gst_cl_thresh_top_create_op;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL upper threshold", "Filter/Effect/Video",
      "Bounds samples and stretches a range of levels, on an OpenCL device",
      "The gst-opencl developers");
}

static void
gst_cl_thresh_top_init (GstClThreshTop *self)
{
}
