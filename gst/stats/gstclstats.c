/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clstats
 *
 * Passes buffers on untouched, and posts the extremes, mean and variance of
 * each frame, region and component as an element message named `clstats`.
 *
 * |[
 * gst-launch-1.0 -m v4l2src ! clconvolve matrix="0 1 0; 1 -4 1; 0 1 0" ! \
 *     video/x-float ! clstats ! fakesink
 * ]|
 */

#include "gstclstats.h"

#include "gstclsummary.h"

struct _GstClStats
{
  GstClFilter parent;

  GstClockTime last_time; /* the running time of the last frame measured */
};

G_DEFINE_TYPE (GstClStats, gst_cl_stats, GST_TYPE_CL_FILTER);
GST_ELEMENT_REGISTER_DEFINE (
    clstats, "clstats", GST_RANK_NONE, GST_TYPE_CL_STATS);

static void
list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  gst_cl_variants_add (variants, gst_cl_summary_variant (kind->bits));
}

static const GstClOpClass stats_class = { .list_variants = list_variants };

static GstClOp *
gst_cl_stats_create_op (const GstStructure *values, GError **error)
{
  GstClOp *op = gst_cl_op_alloc (&stats_class, sizeof (GstClOp));

  op->measures = TRUE;
  return op;
}

static const gchar *
name_component (const GstClLayout *layout, gint number)
{
  static const gchar *const rgb[] = { "red", "green", "blue", "alpha" };
  static const gchar *const yuv[] = { "luma", "cb", "cr", "alpha" };

  return gst_cl_layout_components (layout) & GST_CL_COMPONENT_RED ? rgb[number]
                                                                  : yuv[number];
}

static void
post (const GstClJob *job, const gchar *component, const GstClArea *region,
    const GstClSummary *summary)
{
  /* clang-format off */
  GstStructure *fields = gst_structure_new ("clstats",
      "timestamp", G_TYPE_UINT64, GST_BUFFER_PTS (job->buffers[0]),
      "running-time", G_TYPE_UINT64, job->running_time,
      "component", G_TYPE_STRING, component,
      "label", G_TYPE_STRING,
          region->label ? g_quark_to_string (region->label) : "",
      "x", G_TYPE_INT, region->x,
      "y", G_TYPE_INT, region->y,
      "width", G_TYPE_INT, region->width,
      "height", G_TYPE_INT, region->height,
      "count", G_TYPE_UINT64, summary->count,
      "min", G_TYPE_DOUBLE, summary->min.value,
      "max", G_TYPE_DOUBLE, summary->max.value,
      "mean", G_TYPE_DOUBLE, summary->mean,
      "variance", G_TYPE_DOUBLE, summary->variance,
      "min-x", G_TYPE_INT, summary->min.x,
      "min-y", G_TYPE_INT, summary->min.y,
      "max-x", G_TYPE_INT, summary->max.x,
      "max-y", G_TYPE_INT, summary->max.y,
      NULL);
  /* clang-format on */

  gst_element_post_message (job->element,
      gst_message_new_element (GST_OBJECT (job->element), fields));
}

/* Frames between those that are measured do not reach the device. */
static gboolean
gst_cl_stats_skips_frame (GstElement *element, const GstClJob *job)
{
  GstClStats *self = GST_CL_STATS (element);
  const GstClockTime time = job->running_time;
  guint64 interval = 0;

  gst_structure_get_uint64 (job->op->values, "interval", &interval);
  if (interval > 0 && GST_CLOCK_TIME_IS_VALID (time) &&
      GST_CLOCK_TIME_IS_VALID (self->last_time) &&
      time / interval == self->last_time / interval)
    return TRUE;

  self->last_time = time;
  return FALSE;
}

static gboolean
gst_cl_stats_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START ||
      GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    GST_CL_STATS (trans)->last_time = GST_CLOCK_TIME_NONE;
  return GST_BASE_TRANSFORM_CLASS (gst_cl_stats_parent_class)
      ->sink_event (trans, event);
}

/* Each area is a region of its own, but all that lies round them is one. */
static gboolean
gst_cl_stats_measure (
    GstElement *element, GstClJob *job, GstClMeter *meter, GError **error)
{
  const GstClOp *op = job->op;
  const GArray *areas = job->areas;
  const GstClLayout *layout = meter->layout;
  const GstClArea frame = { .width = layout->width, .height = layout->height };
  const gboolean inverted = op->scope.inverted;
  const GstClArea *regions = inverted ? &frame : GST_CL_AREA (areas, 0);
  const guint n_regions = inverted ? 1 : areas->len;
  g_autoptr (GArray) outside = inverted
      ? gst_cl_areas_cut (GST_CL_AREA (areas, 0), areas->len, &frame, TRUE)
      : NULL;
  g_autoptr (GArray) patches = g_array_new (FALSE, FALSE, sizeof (GstClPatch));
  gint numbers[GST_VIDEO_MAX_COMPONENTS];
  const guint n_components =
      gst_cl_components_list (layout, op->scope.components, numbers);
  const guint count = n_components * n_regions;
  g_autofree GstClSummary *summaries = g_new (GstClSummary, count);

  for (guint c = 0; c < n_components; c++) {
    for (guint r = 0; r < n_regions; r++)
      gst_cl_meter_add_patches (meter, patches, numbers[c],
          outside ? GST_CL_AREA (outside, 0) : &regions[r],
          outside ? outside->len : 1, c * n_regions + r);
  }
  if (!gst_cl_summarise (meter, patches, summaries, count, error))
    return FALSE;

  for (guint r = 0; r < n_regions; r++) {
    for (guint c = 0; c < n_components; c++)
      post (job, name_component (layout, numbers[c]), &regions[r],
          &summaries[c * n_regions + r]);
  }
  return TRUE;
}

/* Downstream gets upstream's own buffers, so its wishes come first. */
static gboolean
gst_cl_stats_propose_allocation (
    GstBaseTransform *trans, GstQuery *decided, GstQuery *query)
{
  guint index;

  gst_pad_peer_query (trans->srcpad, query);
  if (gst_query_get_n_allocation_pools (query) > 0 ||
      gst_query_get_n_allocation_params (query) > 0)
    return TRUE;

  const gboolean takes_strides =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, &index);
  if (takes_strides)
    gst_query_remove_nth_allocation_meta (query, index);
  if (!GST_BASE_TRANSFORM_CLASS (gst_cl_stats_parent_class)
           ->propose_allocation (trans, decided, query))
    return FALSE;
  if (!takes_strides &&
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, &index))
    gst_query_remove_nth_allocation_meta (query, index);
  return TRUE;
}

static void
gst_cl_stats_class_init (GstClStatsClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);
  /**
   * GstClStats:interval:
   *
   * `interval=1000000000` posts one message a second.
   */
  GParamSpec *interval = g_param_spec_uint64 ("interval", "Interval",
      "Measure one frame in each such span of running time, in nanoseconds "
      "(0 = every frame)",
      0, G_MAXUINT64, 0, GST_CL_PARAM_LIVE);

  gst_cl_filter_class_install_settings (filter_class, &interval, 1);
  transform_class->sink_event = gst_cl_stats_sink_event;
  transform_class->passthrough_on_same_caps = TRUE;
  gst_cl_filter_class_set_caps (
      filter_class, gst_cl_caps_new_all (), gst_cl_caps_new_all ());
  transform_class->propose_allocation = gst_cl_stats_propose_allocation;
  filter_class->engine.create_op = gst_cl_stats_create_op;
  filter_class->engine.skips_frame = gst_cl_stats_skips_frame;
  filter_class->engine.measure = gst_cl_stats_measure;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL statistics", "Filter/Analyzer/Video",
      "Posts the extremes, mean and variance of each frame or region, measured "
      "on an OpenCL device",
      "The gst-opencl developers");
}

static void
gst_cl_stats_init (GstClStats *self)
{
  self->last_time = GST_CLOCK_TIME_NONE;
  /* A late frame is still measured, and is for the sink to drop. */
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), FALSE);
}
