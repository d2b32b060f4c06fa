/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclfilter.h"

#include "gstclscope.h"
#include "gstclsharing.h"
#include "gstclstream.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_filter_debug);
#define GST_CAT_DEFAULT gst_cl_filter_debug

enum
{
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
  PROP_STATS,
  PROP_SCOPE,
};

typedef struct
{
  /* Never held while a frame is processed. */
  GRecMutex lock;
  GstClSettings settings;
  GstClOp *newest_op;    /* of the last good settings */
  GstClContext *context; /* from READY on */
  gchar *opened_device;  /* the `device` that found it */
  GstClQueues *queues;   /* from PAUSED on */
  GstStructure *last_stats;
  gboolean has_caps;
  GstClLayout in, out;

  /* The streaming thread's. */
  GstClStream *stream;
  GstClOp *op;

  gint output_kind; /* atomic; what caps are negotiated for */
} GstClFilterPrivate;

#define gst_cl_filter_parent_class parent_class
G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstClFilter, gst_cl_filter,
    GST_TYPE_VIDEO_FILTER,
    G_ADD_PRIVATE (GstClFilter) GST_DEBUG_CATEGORY_INIT (
        gst_cl_filter_debug, "clfilter", 0, "OpenCL video filters"));

#define PRIVATE(object) \
  ((GstClFilterPrivate *) gst_cl_filter_get_instance_private ( \
      GST_CL_FILTER (object)))

#define LOCK_SCOPE(priv) \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = \
      g_rec_mutex_locker_new (&(priv)->lock)

/* Posts @error if there is one, and says whether there was none. */
static gboolean
succeeded (gpointer self, const GError *error)
{
  if (error)
    GST_CL_POST (self, GST_MESSAGE_ERROR, error);
  return error == NULL;
}

/* Settings */

static gboolean
downstream_takes (GstClFilter *self, GstClOutputKind kind, GError **error)
{
  g_autoptr (GstCaps) in =
      gst_pad_get_current_caps (GST_BASE_TRANSFORM_SINK_PAD (self));

  if (!in)
    return TRUE;

  g_autoptr (GstCaps) out = gst_cl_caps_transform (in, GST_PAD_SINK, kind);
  g_autoptr (GstCaps) taken =
      gst_pad_peer_query_caps (GST_BASE_TRANSFORM_SRC_PAD (self), out);
  if (gst_caps_is_empty (taken))
    return GST_CL_BAD_SETTING (error,
        "This effect or matrix-imag makes the output %s, which downstream does "
        "not accept",
        kind == GST_CL_OUTPUT_COMPLEX ? "complex" : "real");
  return TRUE;
}

/* Makes the requested settings the newest operation, if they are good. */
static gboolean
update_op_locked (GstClFilter *self, GError **error)
{
  GstClFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GstClOp) op = GST_CL_FILTER_GET_CLASS (self)->create_op (
      priv->settings.requested, error);

  if (!op)
    return FALSE;

  gst_cl_scope_read (&op->scope, priv->settings.requested);
  if (!priv->has_caps)
    g_atomic_int_set (&priv->output_kind, op->output);
  else if (!gst_cl_op_check (
               op, &priv->context->device, &priv->in, &priv->out, error) ||
      (op->output != priv->newest_op->output &&
          !downstream_takes (self, op->output, error)))
    return FALSE;

  g_clear_pointer (&priv->newest_op, gst_cl_op_unref);
  priv->newest_op = g_steal_pointer (&op);
  return TRUE;
}

/* GObject calls this once after all the properties of a g_object_set() or of a
 * controller's update, so they are judged and take effect together. */
static void
gst_cl_filter_dispatch_properties_changed (
    GObject *object, guint count, GParamSpec **properties)
{
  GstClFilterPrivate *priv = PRIVATE (object);
  g_autoptr (GError) error = NULL;

  g_rec_mutex_lock (&priv->lock);
  if (priv->settings.changed) {
    /* Before the start, a bad value is kept for start() to report. */
    update_op_locked (GST_CL_FILTER (object), priv->queues ? &error : NULL);
    gst_cl_settings_settle (&priv->settings, error == NULL);
  }
  g_rec_mutex_unlock (&priv->lock);

  if (error) {
    gst_cl_error_append (&error, "The last good setting stays");
    GST_CL_POST (object, GST_MESSAGE_WARNING, error);
  }
  G_OBJECT_CLASS (parent_class)
      ->dispatch_properties_changed (object, count, properties);
}

void
gst_cl_filter_set_setting (
    GstClFilter *self, const gchar *name, const GValue *value)
{
  LOCK_SCOPE (PRIVATE (self));
  gst_cl_settings_set (&PRIVATE (self)->settings, name, value);
}

static void
set_setting (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cl_filter_set_setting (GST_CL_FILTER (object), pspec->name, value);
}

static void
get_setting (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  LOCK_SCOPE (PRIVATE (object));
  g_value_copy (gst_structure_get_value (
                    PRIVATE (object)->settings.requested, pspec->name),
      value);
}

static void
gst_cl_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClFilterPrivate *priv = PRIVATE (object);

  LOCK_SCOPE (priv);
  if (id == PROP_DEVICE_NAME)
    g_value_set_string (
        value, priv->context ? priv->context->device.name : NULL);
  else if (id == PROP_STATS)
    g_value_take_boxed (value,
        priv->queues ? gst_cl_queues_get_stats (priv->queues)
                     : gst_structure_copy (priv->last_stats));
  else
    get_setting (object, id, value, pspec);
}

void
gst_cl_filter_class_install_settings (
    GstClFilterClass *klass, GParamSpec **properties, guint count)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  if (!object_class->set_property)
    object_class->set_property = set_setting;
  object_class->get_property = get_setting;
  for (guint i = 0; i < count; i++) {
    g_object_class_install_property (object_class, i + 1, properties[i]);
    if (G_IS_PARAM_SPEC_ENUM (properties[i]))
      gst_type_mark_as_plugin_api (properties[i]->value_type, 0);
  }
}

static void
take_newest_op (GstClFilterPrivate *priv)
{
  LOCK_SCOPE (priv);
  g_clear_pointer (&priv->op, gst_cl_op_unref);
  priv->op = gst_cl_op_ref (priv->newest_op);
  g_atomic_int_set (&priv->output_kind, priv->op->output);
}

/* Negotiation */

static GstCaps *
gst_cl_filter_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) other = gst_cl_caps_transform (
      caps, direction, g_atomic_int_get (&PRIVATE (trans)->output_kind));

  return filter
      ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (other);
}

/* By this element's preference, which is to keep the format. */
static GstCaps *
gst_cl_filter_fixate_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *allowed)
{
  g_autoptr (GstCaps) preferred =
      gst_cl_filter_transform_caps (trans, direction, caps, NULL);
  GstCaps *result =
      gst_caps_intersect_full (preferred, allowed, GST_CAPS_INTERSECT_FIRST);

  gst_caps_unref (allowed);
  return gst_caps_is_empty (result) ? result : gst_caps_fixate (result);
}

static gboolean
accept_layouts (GstClFilterPrivate *priv, const GstClLayout *in,
    const GstClLayout *out, GError **error)
{
  if (GST_CL_LAYOUT_IS_FLOAT (out) &&
      out->placement.stride[0] != gst_cl_layout_row_bytes (out, 0))
    return GST_CL_BAD_SETTING (error,
        "Downstream asks for a stride, but output rows are tightly packed");

  LOCK_SCOPE (priv);
  take_newest_op (priv);
  priv->in = *in;
  priv->out = *out;
  priv->has_caps =
      gst_cl_op_check (priv->op, &priv->context->device, in, out, error);
  return priv->has_caps;
}

static gboolean
gst_cl_filter_set_caps (
    GstBaseTransform *trans, GstCaps *in_caps, GstCaps *out_caps)
{
  GstClFilterPrivate *priv = PRIVATE (trans);
  GstVideoFilter *filter = GST_VIDEO_FILTER (trans);
  g_autoptr (GError) error = NULL;
  GstClLayout in, out;

  filter->negotiated = gst_cl_layout_from_caps (&in, in_caps, &error) &&
      gst_cl_layout_from_caps (&out, out_caps, &error) &&
      accept_layouts (priv, &in, &out, &error) &&
      gst_cl_stream_configure (priv->stream, priv->op, &in, &out, &error);
  if (filter->negotiated)
    GST_INFO_OBJECT (
        trans, "%dx%d %s to %s", in.width, in.height, in.name, out.name);
  return succeeded (trans, error);
}

static gboolean
gst_cl_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decided, GstQuery *query)
{
  return gst_cl_stream_propose_allocation (PRIVATE (trans)->stream, query);
}

static gboolean
gst_cl_filter_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  gst_cl_stream_decide_allocation (PRIVATE (trans)->stream, query);
  return TRUE;
}

/* A source that offers a list of formats takes the first in the answer, and
 * videotestsrc's own list begins with 16 bits. */
static void
prefer_8_bits (GstQuery *query)
{
  g_autoptr (GstCaps) all = gst_cl_caps_new_all ();
  GstCaps *answer;

  gst_query_parse_caps_result (query, &answer);
  g_autoptr (GstCaps) sorted =
      gst_caps_intersect_full (all, answer, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, sorted);
}

static gboolean
gst_cl_filter_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (gst_cl_sharing_answer (GST_ELEMENT (trans), query))
    return TRUE;
  if (!GST_BASE_TRANSFORM_CLASS (parent_class)->query (trans, direction, query))
    return FALSE;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && direction == GST_PAD_SINK)
    prefer_8_bits (query);
  return TRUE;
}

/* Frames */

static gboolean
gst_cl_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  /* A failure of the last frames must reach the bus before EOS does. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_cl_stream_drain (PRIVATE (trans)->stream);
  else if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    take_newest_op (PRIVATE (trans));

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
  GstClFilterPrivate *priv = PRIVATE (trans);
  const GstClockTime time = trans->segment.format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (
            &trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (input))
      : GST_CLOCK_TIME_NONE;

  if (GST_CLOCK_TIME_IS_VALID (time) &&
      gst_object_has_active_control_bindings (GST_OBJECT (trans)))
    gst_object_sync_values (GST_OBJECT (trans), time);

  take_newest_op (priv);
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
  GstClFilterPrivate *priv = PRIVATE (trans);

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
  GstClFilterPrivate *priv = PRIVATE (self);
  g_autofree gchar *device = NULL;

  g_object_get (self, "device", &device, NULL);
  if (priv->context && g_strcmp0 (device, priv->opened_device) == 0)
    return TRUE;

  GstClContext *context =
      gst_cl_sharing_find_context (GST_ELEMENT (self), device, error);
  if (!context)
    return FALSE;

  GST_INFO_OBJECT (self, "device %s, %s kernel shape, %s transfer",
      context->device.name, context->device.cpu_shape ? "CPU" : "GPU",
      context->device.staged ? "staged" : "direct");
  LOCK_SCOPE (priv);
  gst_clear_object (&priv->context);
  priv->context = context;
  g_free (priv->opened_device);
  priv->opened_device = g_steal_pointer (&device);
  return TRUE;
}

/* A live source does not wait for a compiler, so the kernels for the likeliest
 * caps are built before it starts. */
static gboolean
prepare_likely_caps (GstBaseTransform *trans, GError **error)
{
  GstClFilterPrivate *priv = PRIVATE (trans);
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (trans->sinkpad, NULL);
  g_autoptr (GstCaps) in_caps = gst_pad_query_caps (trans->sinkpad, offered);
  GstClLayout in, out;

  if (gst_caps_is_empty (in_caps))
    return TRUE;

  in_caps = gst_caps_truncate (gst_caps_make_writable (in_caps));
  gst_structure_fixate_field_nearest_int (
      gst_caps_get_structure (in_caps, 0), "width", 640);
  in_caps = gst_caps_fixate (in_caps);

  g_autoptr (GstCaps) out_caps = gst_cl_filter_fixate_caps (trans, GST_PAD_SINK,
      in_caps, gst_pad_peer_query_caps (trans->srcpad, NULL));
  if (gst_caps_is_empty (out_caps) ||
      !gst_cl_layout_from_caps (&in, in_caps, NULL) ||
      !gst_cl_layout_from_caps (&out, out_caps, NULL))
    return TRUE;
  return gst_cl_stream_configure (priv->stream, priv->op, &in, &out, error);
}

static gboolean
start_queues (GstClFilter *self, GError **error)
{
  GstClFilterPrivate *priv = PRIVATE (self);

  LOCK_SCOPE (priv);
  if (update_op_locked (self, error))
    priv->queues = gst_cl_queues_new (priv->context, GST_ELEMENT (self), error);
  return priv->queues != NULL;
}

static gboolean
gst_cl_filter_stop (GstBaseTransform *trans)
{
  GstClFilterPrivate *priv = PRIVATE (trans);

  g_clear_pointer (&priv->stream, gst_cl_stream_free);
  g_clear_pointer (&priv->op, gst_cl_op_unref);
  GST_VIDEO_FILTER (trans)->negotiated = FALSE;

  LOCK_SCOPE (priv);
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
  GstClFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GError) error = NULL;

  if (open_device (self, &error) && start_queues (self, &error)) {
    priv->stream = gst_cl_stream_new (priv->queues);
    take_newest_op (priv);
    if (!prepare_likely_caps (trans, &error))
      gst_cl_filter_stop (trans);
  }
  return succeeded (self, error);
}

static GstStateChangeReturn
gst_cl_filter_change_state (GstElement *element, GstStateChange transition)
{
  GstClFilterPrivate *priv = PRIVATE (element);
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    open_device (GST_CL_FILTER (element), &error);
  if (!succeeded (element, error))
    return GST_STATE_CHANGE_FAILURE;

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_NULL) {
    LOCK_SCOPE (priv);
    gst_clear_object (&priv->context);
  }
  return result;
}

/* The type */

static void
gst_cl_filter_constructed (GObject *object)
{
  gst_cl_settings_init (
      &PRIVATE (object)->settings, object, GST_TYPE_CL_FILTER);
  update_op_locked (GST_CL_FILTER (object), NULL);

  G_OBJECT_CLASS (parent_class)->constructed (object);
}

static void
gst_cl_filter_finalize (GObject *object)
{
  GstClFilterPrivate *priv = PRIVATE (object);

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
  g_autoptr (GstCaps) caps = gst_cl_caps_new_all ();

  object_class->constructed = gst_cl_filter_constructed;
  object_class->finalize = gst_cl_filter_finalize;
  object_class->set_property = set_setting;
  object_class->get_property = gst_cl_filter_get_property;
  object_class->dispatch_properties_changed =
      gst_cl_filter_dispatch_properties_changed;

  g_object_class_install_property (object_class, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "auto ($GST_CL_DEVICE, else a shared context, else a GPU, else a "
          "CPU), gpu, cpu, an index over all OpenCL devices, or part of a "
          "device's name",
          "auto",
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (object_class, PROP_DEVICE_NAME,
      g_param_spec_string ("device-name", "Device name",
          "The OpenCL device in use, from the READY state on", NULL,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Counts since the start: frames, uploads of input to the device, "
          "downloads of output to the host, and builds of programs",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  gst_cl_scope_install_properties (object_class, PROP_SCOPE);

  element_class->change_state = gst_cl_filter_change_state;
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

  transform_class->start = gst_cl_filter_start;
  transform_class->stop = gst_cl_filter_stop;
  transform_class->query = gst_cl_filter_query;
  transform_class->sink_event = gst_cl_filter_sink_event;
  transform_class->transform_caps = gst_cl_filter_transform_caps;
  transform_class->fixate_caps = gst_cl_filter_fixate_caps;
  transform_class->set_caps = gst_cl_filter_set_caps;
  transform_class->propose_allocation = gst_cl_filter_propose_allocation;
  transform_class->decide_allocation = gst_cl_filter_decide_allocation;
  transform_class->submit_input_buffer = gst_cl_filter_submit_input_buffer;
  transform_class->prepare_output_buffer = gst_cl_filter_prepare_output_buffer;
  transform_class->transform = gst_cl_filter_transform;
  transform_class->transform_meta = gst_cl_filter_transform_meta;
  /* GstVideoFilter's would make the element work in place, and do nothing. */
  transform_class->transform_ip = NULL;

  /* Applications find the marker by its name, before any negotiation. */
  g_type_ensure (GST_CL_CONSUMER_META_API_TYPE);
  gst_type_mark_as_plugin_api (GST_TYPE_CL_FILTER, 0);
}

static void
gst_cl_filter_init (GstClFilter *self)
{
  GstClFilterPrivate *priv = PRIVATE (self);

  g_rec_mutex_init (&priv->lock);
  priv->last_stats = gst_cl_queues_get_stats (NULL);
  /* Otherwise the parent class would write to passed-through buffers. */
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}
