/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GstClFilter: its type, its states and its frames. */

#include "gstclfilter-private.h"

#include "runtime/gstclsharing.h"

GST_DEBUG_CATEGORY (gst_cl_filter_debug);

#define gst_cl_filter_parent_class parent_class
G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstClFilter, gst_cl_filter,
    GST_TYPE_VIDEO_FILTER,
    G_ADD_PRIVATE (GstClFilter) GST_DEBUG_CATEGORY_INIT (
        gst_cl_filter_debug, "clfilter", 0, "OpenCL video filters"));

GstClFilterPrivate *
gst_cl_filter_get_private (gpointer self)
{
  return gst_cl_filter_get_instance_private (GST_CL_FILTER (self));
}

gboolean
gst_cl_filter_report (gpointer self, const GError *error)
{
  if (error)
    GST_CL_POST (self, GST_MESSAGE_ERROR, error);
  return error == NULL;
}

/* Frames */

static gboolean
gst_cl_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  /* A failure of the last frames must reach the bus before EOS does. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_cl_stream_drain (gst_cl_filter_get_private (trans)->stream);
  else if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_cl_filter_take_newest_op (gst_cl_filter_get_private (trans));

  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static gboolean
op_suits_caps (GstClFilterPrivate *priv)
{
  const GstClOutputKind kind = priv->op->output;

  return priv->out.is_complex ==
      (kind == GST_CL_OUTPUT_COMPLEX ||
          (kind == GST_CL_OUTPUT_LIKE_INPUT && priv->in.is_complex));
}

/* Here rather than in before_transform(), because new settings may need new
 * caps, and the parent class negotiates in this function. */
static GstFlowReturn
gst_cl_filter_submit_input_buffer (
    GstBaseTransform *trans, gboolean discont, GstBuffer *input)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (trans);
  const GstClockTime time = trans->segment.format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (
            &trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (input))
      : GST_CLOCK_TIME_NONE;

  if (GST_CLOCK_TIME_IS_VALID (time) &&
      gst_object_has_active_control_bindings (GST_OBJECT (trans)))
    gst_object_sync_values (GST_OBJECT (trans), time);

  gst_cl_filter_take_newest_op (priv);
  if (!op_suits_caps (priv))
    gst_base_transform_reconfigure_src (trans);

  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->submit_input_buffer (trans, discont, input);
}

/* Whether a frame needs a new buffer depends on the frame, so the work starts
 * here, and transform() has none left. */
static GstFlowReturn
gst_cl_filter_prepare_output_buffer (
    GstBaseTransform *trans, GstBuffer *input, GstBuffer **output)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (trans);

  if (!GST_VIDEO_FILTER (trans)->negotiated || !op_suits_caps (priv))
    return GST_FLOW_NOT_NEGOTIATED;

  *output = gst_cl_stream_filter (priv->stream, priv->op, input);
  if (!*output)
    return GST_FLOW_ERROR;
  if (*output != input)
    GST_BASE_TRANSFORM_GET_CLASS (trans)->copy_metadata (trans, input, *output);
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_cl_filter_transform (
    GstBaseTransform *trans, GstBuffer *input, GstBuffer *output)
{
  return GST_FLOW_OK;
}

/* Nothing moves in the picture, so all metas but those about memory, which
 * the parent class drops, still hold. */
static gboolean
gst_cl_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  return TRUE;
}

/* States */

static gboolean
open_device (GstClFilter *self, GError **error)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (self);
  g_autofree gchar *device = NULL;

  g_object_get (self, "device", &device, NULL);
  if (priv->context && g_strcmp0 (device, priv->opened_device) == 0)
    return TRUE;

  GstClContext *context =
      gst_cl_sharing_find_context (GST_ELEMENT (self), device, error);
  if (!context)
    return FALSE;

  GST_INFO_OBJECT (self, "device %s, %s kernel shape, %s transfer",
      context->device.name, context->device.cpu_variants ? "CPU" : "GPU",
      context->device.staged ? "staged" : "direct");
  GST_CL_FILTER_LOCK_SCOPE (priv);
  gst_clear_object (&priv->context);
  priv->context = context;
  g_free (priv->opened_device);
  priv->opened_device = g_steal_pointer (&device);
  return TRUE;
}

static gboolean
start_queues (GstClFilter *self, GError **error)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (self);

  GST_CL_FILTER_LOCK_SCOPE (priv);
  if (gst_cl_filter_update_op_locked (self, priv->settings.accepted, error))
    priv->queues = gst_cl_queues_new (priv->context, GST_ELEMENT (self), error);
  return priv->queues != NULL;
}

static gboolean
gst_cl_filter_stop (GstBaseTransform *trans)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (trans);

  g_clear_pointer (&priv->stream, gst_cl_stream_free);
  g_clear_pointer (&priv->op, gst_cl_op_unref);
  GST_VIDEO_FILTER (trans)->negotiated = FALSE;

  GST_CL_FILTER_LOCK_SCOPE (priv);
  if (priv->queues) {
    gst_structure_free (priv->last_stats);
    priv->last_stats = gst_cl_queues_get_stats (priv->queues);
  }
  gst_clear_object (&priv->queues);
  priv->has_caps = FALSE;
  return TRUE;
}

static gboolean
gst_cl_filter_start (GstBaseTransform *trans)
{
  GstClFilter *self = GST_CL_FILTER (trans);
  GstClFilterPrivate *priv = gst_cl_filter_get_private (self);
  g_autoptr (GError) error = NULL;

  if (open_device (self, &error) && start_queues (self, &error)) {
    g_autoptr (GstCaps) offered =
        gst_pad_peer_query_caps (trans->sinkpad, NULL);

    gst_cl_filter_take_newest_op (priv);
    priv->stream =
        gst_cl_stream_new (priv->queues, priv->op->klass, offered, &error);
    if (!priv->stream)
      gst_cl_filter_stop (trans);
  }
  return gst_cl_filter_report (self, error);
}

static GstStateChangeReturn
gst_cl_filter_change_state (GstElement *element, GstStateChange transition)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (element);
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    open_device (GST_CL_FILTER (element), &error);
  if (!gst_cl_filter_report (element, error))
    return GST_STATE_CHANGE_FAILURE;

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_NULL) {
    GST_CL_FILTER_LOCK_SCOPE (priv);
    gst_clear_object (&priv->context);
  }
  return result;
}

/* The type */

static void
gst_cl_filter_constructed (GObject *object)
{
  gst_cl_settings_init (&gst_cl_filter_get_private (object)->settings, object,
      GST_TYPE_CL_FILTER);
  gst_cl_filter_update_op_locked (GST_CL_FILTER (object),
      gst_cl_filter_get_private (object)->settings.accepted, NULL);

  G_OBJECT_CLASS (parent_class)->constructed (object);
}

static void
gst_cl_filter_finalize (GObject *object)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (object);

  gst_cl_settings_clear (&priv->settings);
  g_clear_pointer (&priv->newest_op, gst_cl_op_unref);
  gst_clear_object (&priv->context);
  g_free (priv->opened_device);
  gst_structure_free (priv->last_stats);
  g_rec_mutex_clear (&priv->lock);

  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cl_filter_class_init (GstClFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->constructed = gst_cl_filter_constructed;
  object_class->finalize = gst_cl_filter_finalize;
  gst_cl_filter_class_init_properties (object_class);
  gst_cl_filter_class_init_negotiation (transform_class);

  element_class->change_state = gst_cl_filter_change_state;
  transform_class->start = gst_cl_filter_start;
  transform_class->stop = gst_cl_filter_stop;
  transform_class->sink_event = gst_cl_filter_sink_event;
  transform_class->submit_input_buffer = gst_cl_filter_submit_input_buffer;
  transform_class->prepare_output_buffer = gst_cl_filter_prepare_output_buffer;
  transform_class->transform = gst_cl_filter_transform;
  transform_class->transform_meta = gst_cl_filter_transform_meta;
  /* GstVideoFilter's would make the element work in place, and do nothing. */
  transform_class->transform_ip = NULL;

  gst_type_mark_as_plugin_api (GST_TYPE_CL_FILTER, 0);
}

static void
gst_cl_filter_init (GstClFilter *self)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (self);

  g_rec_mutex_init (&priv->lock);
  priv->last_stats = gst_cl_queues_get_stats (NULL);
  /* Otherwise the parent class would clear the GAP flag. */
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}
