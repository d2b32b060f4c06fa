/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclfilter.h"

#include "gstcldoubts.h"
#include "gstclnegotiation.h"
#include "gstclpreset.h"
#include "gstclregions.h"
#include "gstclscope.h"
#include "gstclstream.h"
#include "plan/gstclcover.h"
#include "runtime/gstclsharing.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_filter_debug);
#define GST_CAT_DEFAULT gst_cl_filter_debug

/* Bounds the walk upstream, as a pipeline may have a loop. */
#define MAX_UPSTREAM_LINKS 32
/* How long live frames go on with the old kernel while an edit is built. */
#define EDIT_PATIENCE (3 * G_TIME_SPAN_SECOND)

enum
{
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
  PROP_PRELOAD,
  PROP_STATS,
  PROP_SCOPE,
};

typedef struct
{
  /* Never held while a frame is processed, or a peer is asked. */
  GRecMutex lock;
  GstClSettings settings;
  gboolean probing;      /* see is_being_set() */
  GstClOp *newest_op;    /* of the last good settings */
  GstClOp *interim_op;   /* of those in force, while an edit waits */
  gint64 edit_deadline;  /* of the oldest edit whose build has not begun */
  gboolean has_kernel;   /* for frames to go on with during an edit */
  GstClContext *context; /* from READY on */
  gchar *opened_device;  /* the `device` that found it */
  gboolean started;      /* from PAUSED on */
  GstClQueues *queues;
  GstStructure *last_stats;
  gboolean has_caps;
  GstClLayout in, out;

  /* The streaming thread's, which holds the lock to change @op. */
  GstClStream *stream;
  GstClOp *op;
  GstClOp *building; /* an edit */
  gint64 building_deadline;
  gboolean failed;
  gchar *caps_error; /* the last one posted */
  GstClRegions regions;
  GstClDoubts doubts;
} GstClFilterPrivate;

/* Belongs to no class, and reaches no application. */
static GParamSpec *probe_property;

#define gst_cl_filter_parent_class parent_class
G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstClFilter, gst_cl_filter,
    GST_TYPE_VIDEO_FILTER,
    G_ADD_PRIVATE (GstClFilter)
        G_IMPLEMENT_INTERFACE (GST_TYPE_PRESET, gst_cl_preset_interface_init)
            GST_DEBUG_CATEGORY_INIT (
                gst_cl_filter_debug, "clfilter", 0, "OpenCL video filters"));

#define PRIVATE(self) gst_cl_filter_get_instance_private (GST_CL_FILTER (self))
#define LOCK_SCOPE(priv) \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = \
      g_rec_mutex_locker_new (&(priv)->lock)

/* Posts @error if there is one, and says whether there was none. */
static gboolean
report (gpointer self, const GError *error)
{
  if (error)
    GST_CL_POST (self, GST_MESSAGE_ERROR, error);
  return error == NULL;
}

/* Properties */

static GstClOp *
create_op_locked (GstClFilter *self, const GstStructure *values, GError **error)
{
  GstClFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GstClOp) op =
      GST_CL_FILTER_GET_CLASS (self)->create_op (values, error);

  if (!op)
    return NULL;
  op->values = gst_structure_copy (values);
  if (!gst_cl_scope_read (op, error) ||
      (priv->context &&
          !gst_cl_op_check_device (op, &priv->context->device, error)) ||
      (priv->has_caps && !gst_cl_op_check (op, &priv->in, &priv->out, error)))
    return NULL;
  return g_steal_pointer (&op);
}

static void
set_newest_op_locked (GstClFilterPrivate *priv, GstClOp *op)
{
  g_clear_pointer (&priv->newest_op, gst_cl_op_unref);
  priv->newest_op = gst_cl_op_ref (op);
}

/* Once before each negotiation or frame, so that all of it sees the same. */
static void
take_newest_op (GstClFilterPrivate *priv)
{
  LOCK_SCOPE (priv);
  g_clear_pointer (&priv->op, gst_cl_op_unref);
  priv->op =
      gst_cl_op_ref (priv->interim_op ? priv->interim_op : priv->newest_op);
}

static void
update_interim_op_locked (GstClFilter *self)
{
  GstClFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GstStructure) in_force = priv->settings.held
      ? gst_cl_settings_get_in_force (&priv->settings)
      : NULL;

  g_clear_pointer (&priv->interim_op, gst_cl_op_unref);
  priv->interim_op = in_force ? create_op_locked (self, in_force, NULL) : NULL;
}

/* The subclass's own settings, such as parameters, may be meant for an edit
 * that is waiting, and would mean something else to the old kernel. */
static gboolean
joins_edit (GstClFilter *self)
{
  GstClFilterPrivate *priv = PRIVATE (self);
  const GstStructure *change = gst_cl_settings_peek (&priv->settings);
  gboolean joins = FALSE;

  for (gint i = 0; i < gst_structure_n_fields (change); i++)
    joins |=
        !g_object_class_find_property (g_type_class_peek (GST_TYPE_CL_FILTER),
            gst_structure_nth_field_name (change, i));
  return joins && priv->settings.held;
}

/* Before the oldest change, which makes @op, is accepted. */
static void
hold_edit_locked (GstClFilter *self, const GstClOp *op)
{
  GstClFilterClass *klass = GST_CL_FILTER_GET_CLASS (self);
  GstClFilterPrivate *priv = PRIVATE (self);
  const gboolean is_edit = priv->has_kernel && klass->is_edit &&
      klass->is_edit (priv->newest_op, op);

  if (is_edit && !priv->edit_deadline)
    priv->edit_deadline = g_get_monotonic_time () + EDIT_PATIENCE;
  gst_cl_settings_hold (&priv->settings, is_edit || joins_edit (self));
}

/* Returns the settings that have gone back to their last good values, if any.
 */
static GstStructure *
end_edit (GstClFilter *self, gboolean built)
{
  GstClFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GstClOp) edit = g_steal_pointer (&priv->building);
  g_autoptr (GstStructure) held = NULL;

  LOCK_SCOPE (priv);
  if (!GST_CL_FILTER_GET_CLASS (self)->is_edit (edit, priv->newest_op)) {
    if (!built) {
      gst_structure_free (priv->settings.accepted);
      priv->settings.accepted = gst_structure_copy (priv->interim_op->values);
      set_newest_op_locked (priv, priv->interim_op);
    }
    held = g_steal_pointer (&priv->settings.held);
    priv->edit_deadline = 0;
  } else if (built) {
    gst_cl_settings_advance (&priv->settings, edit->values);
  }
  update_interim_op_locked (self);
  return built ? NULL : g_steal_pointer (&held);
}

/* A build is seen through even if newer edits come, or a stream of them would
 * keep the old kernel running for good. */
static void
follow_edits (GstClFilter *self)
{
  GstClFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GError) error = NULL;

  g_rec_mutex_lock (&priv->lock);
  priv->has_kernel = TRUE;
  if (priv->interim_op && !priv->building) {
    priv->building = gst_cl_op_ref (priv->newest_op);
    priv->building_deadline = priv->edit_deadline;
    priv->edit_deadline = 0;
  }
  g_rec_mutex_unlock (&priv->lock);

  if (!priv->building ||
      (!GST_CL_FILTER_GET_CLASS (self)->build_edit (self, priv->building,
           gst_cl_stream_get_loader (priv->stream),
           gst_cl_filter_get_working_bits (&priv->in, &priv->out),
           priv->building_deadline, &error) &&
          !error))
    return;

  g_autoptr (GstStructure) reverted = end_edit (self, !error);
  gst_cl_error_append (&error, "The last good kernel stays");
  if (error)
    GST_CL_POST (self, GST_MESSAGE_WARNING, error);
  for (gint i = 0; reverted && i < gst_structure_n_fields (reverted); i++) {
    GParamSpec *property = g_object_class_find_property (
        G_OBJECT_GET_CLASS (self), gst_structure_nth_field_name (reverted, i));

    if (property)
      g_object_notify_by_pspec (G_OBJECT (self), property);
  }
}

static gboolean
downstream_takes (GstBaseTransform *trans, GstClOutputKind kind)
{
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (trans->sinkpad);

  if (!in)
    in = gst_cl_caps_new_all ();

  g_autoptr (GstCaps) plain = gst_cl_feature_remove (in);
  g_autoptr (GstCaps) out = gst_cl_feature_offer (gst_cl_caps_transform (
      plain, GST_PAD_SINK, kind, GST_CL_ROUTES_TO_FLOAT));
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (trans->srcpad, out);
  return !gst_caps_is_empty (taken);
}

/* Whether a thread is inside g_object_set(). All threads share one queue of
 * notifications, which is then frozen, and is dispatched when the last leaves.
 */
static gboolean
is_being_set (GstClFilter *self)
{
  GstClFilterPrivate *priv = PRIVATE (self);

  priv->probing = TRUE;
  g_object_notify_by_pspec (G_OBJECT (self), probe_property);
  const gboolean frozen = priv->probing;
  priv->probing = FALSE;
  return frozen;
}

/* Takes or refuses each thread's change, and lists the reasons for refusals. */
static void
judge_changes (GstClFilter *self, GQueue *refusals)
{
  GstClFilterPrivate *priv = PRIVATE (self);
  guint asked = 0, taken = 0; /* a bit for each GstClOutputKind */

  LOCK_SCOPE (priv);
  while (priv->settings.changes.length > 0 && !is_being_set (self)) {
    g_autoptr (GstStructure) values = gst_cl_settings_propose (&priv->settings);
    GError *error = NULL;
    /* Before the start, a bad value is kept for the start to report. */
    g_autoptr (GstClOp) op =
        create_op_locked (self, values, priv->started ? &error : NULL);
    const guint new_kind =
        op && priv->started && op->output != priv->newest_op->output
        ? 1 << op->output
        : 0;

    if (new_kind & ~asked) {
      g_rec_mutex_unlock (&priv->lock);
      asked |= new_kind;
      if (downstream_takes (GST_BASE_TRANSFORM (self), op->output))
        taken |= new_kind;
      g_rec_mutex_lock (&priv->lock);
      continue;
    }

    if (new_kind & ~taken &&
        (op->output == GST_CL_OUTPUT_COLOUR ||
            priv->newest_op->output == GST_CL_OUTPUT_COLOUR))
      (void) GST_CL_BAD_SETTING (&error,
          "This palette changes the output's format to one that downstream "
          "does not accept");
    else if (new_kind & ~taken)
      (void) GST_CL_BAD_SETTING (&error,
          "This effect or matrix-imag makes the output %s, which downstream "
          "does not accept",
          op->output == GST_CL_OUTPUT_COMPLEX ? "complex" : "real");
    if (error) {
      g_queue_push_tail (refusals, error);
    } else if (op) {
      hold_edit_locked (self, op);
      set_newest_op_locked (priv, op);
    }
    gst_cl_settings_decide (
        &priv->settings, error ? NULL : g_steal_pointer (&values));
    update_interim_op_locked (self);
  }
}

/* GObject calls this once after all the properties of a g_object_set() or of a
 * controller's update, so they are judged and take effect together. */
static void
gst_cl_filter_dispatch_properties_changed (
    GObject *object, guint count, GParamSpec **properties)
{
  GstClFilterPrivate *priv = PRIVATE (object);
  GQueue refusals = G_QUEUE_INIT;

  g_rec_mutex_lock (&priv->lock);
  const gboolean is_probe = priv->probing;
  priv->probing = FALSE;
  g_rec_mutex_unlock (&priv->lock);
  if (is_probe)
    return;

  judge_changes (GST_CL_FILTER (object), &refusals);
  while (refusals.length > 0) {
    g_autoptr (GError) error = g_queue_pop_head (&refusals);

    gst_cl_error_append (&error, "The last good setting stays");
    GST_CL_POST (object, GST_MESSAGE_WARNING, error);
  }
  for (guint i = 0; i < count; i++) {
    if (properties[i] != probe_property)
      G_OBJECT_CLASS (parent_class)
          ->dispatch_properties_changed (object, 1, &properties[i]);
  }
}

void
gst_cl_filter_set_setting (
    GstClFilter *self, const gchar *name, const GValue *value)
{
  GstClFilterPrivate *priv = PRIVATE (self);

  LOCK_SCOPE (priv);
  gst_cl_settings_set (&priv->settings, name, value);
}

static void
set_setting (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cl_filter_set_setting (GST_CL_FILTER (object), pspec->name, value);
}

static void
get_setting (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClFilterPrivate *priv = PRIVATE (object);

  LOCK_SCOPE (priv);
  g_value_copy (gst_cl_settings_get (&priv->settings, pspec->name), value);
}

static GstStructure *
get_stats_locked (GstClFilter *self)
{
  GstClFilterPrivate *priv = PRIVATE (self);
  GstClFilterClass *klass = GST_CL_FILTER_GET_CLASS (self);
  GstStructure *stats = priv->queues ? gst_cl_queues_get_stats (priv->queues)
                                     : gst_structure_copy (priv->last_stats);

  if (klass->add_stats)
    klass->add_stats (self, priv->newest_op, stats);
  return stats;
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
    g_value_take_boxed (value, get_stats_locked (GST_CL_FILTER (object)));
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

  GST_INFO_OBJECT (self, "device %s, %s variants, %s transfer",
      context->device.name, context->device.cpu_variants ? "CPU" : "GPU",
      gst_cl_transfer_get_name (context->device.transfer));
  LOCK_SCOPE (priv);
  gst_clear_object (&priv->context);
  priv->context = context;
  g_free (priv->opened_device);
  priv->opened_device = g_steal_pointer (&device);
  return TRUE;
}

/* From here on, a bad change is refused at once. */
static gboolean
check_settings (GstClFilter *self, GError **error)
{
  GstClFilterPrivate *priv = PRIVATE (self);

  LOCK_SCOPE (priv);
  g_autoptr (GstClOp) op =
      create_op_locked (self, priv->settings.accepted, error);
  if (op)
    set_newest_op_locked (priv, op);
  priv->started = op != NULL;
  return priv->started;
}

/* @pad is the sink pad if this is the streaming thread, and otherwise NULL. */
static gboolean
open_stream (GstClFilter *self, GstPad *pad, GError **error)
{
  GstClFilterClass *klass = GST_CL_FILTER_GET_CLASS (self);
  GstClFilterPrivate *priv = PRIVATE (self);
  gboolean preload = FALSE;

  if (!open_device (self, error) || !check_settings (self, error))
    return FALSE;

  GstClQueues *queues =
      gst_cl_queues_new (priv->context, GST_ELEMENT (self), error);
  if (!queues)
    return FALSE;

  g_rec_mutex_lock (&priv->lock);
  priv->queues = queues;
  priv->stream = gst_cl_stream_new (queues, priv->newest_op->klass);
  g_autoptr (GstClOp) op = gst_cl_op_ref (priv->newest_op);
  gst_structure_get_boolean (op->values, "preload", &preload);
  priv->has_kernel = preload;
  gst_cl_stream_set_measure_func (priv->stream,
      (GstClMeasureFunc) GST_CL_FILTER_GET_CLASS (self)->measure, self);
  g_rec_mutex_unlock (&priv->lock);

  return !preload ||
      (gst_cl_stream_preload (priv->stream, pad, error) &&
          (!klass->preload ||
              klass->preload (self, op, gst_cl_stream_get_loader (priv->stream),
                  pad, error)));
}

/* For a filter that has joined a running pipeline; see is_fed(). */
static gboolean
ensure_stream (GstBaseTransform *trans)
{
  GstClFilterPrivate *priv = PRIVATE (trans);
  g_autoptr (GError) error = NULL;

  if (!priv->stream && !priv->failed) {
    open_stream (GST_CL_FILTER (trans), trans->sinkpad, &error);
    priv->failed = !report (trans, error);
  }
  return !priv->failed;
}

static void
close_stream (GstClFilter *self)
{
  GstClFilterPrivate *priv = PRIVATE (self);

  g_clear_pointer (&priv->stream, gst_cl_stream_free);
  g_clear_pointer (&priv->caps_error, g_free);
  gst_cl_regions_clear (&priv->regions);
  gst_cl_doubts_clear (&priv->doubts);
  GST_VIDEO_FILTER (self)->negotiated = FALSE;

  LOCK_SCOPE (priv);
  if (priv->queues) {
    gst_structure_free (priv->last_stats);
    priv->last_stats = gst_cl_queues_get_stats (priv->queues);
  }
  gst_clear_object (&priv->queues);
  g_clear_pointer (&priv->op, gst_cl_op_unref);
  g_clear_pointer (&priv->building, gst_cl_op_unref);
  g_clear_pointer (&priv->interim_op, gst_cl_op_unref);
  gst_clear_structure (&priv->settings.held);
  priv->edit_deadline = 0;
  priv->started = priv->has_caps = priv->has_kernel = priv->failed = FALSE;
}

/* Whether a running element is linked to @sink_pad, or to one before it. Its
 * next buffer would meet a flushing pad, which stops a whole pipeline. So the
 * state then changes at once, and the streaming thread does the slow part. */
static gboolean
is_fed (GstPad *sink_pad, gint links)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sink_pad);
  g_auto (GValue) item = G_VALUE_INIT;
  gboolean fed = FALSE;

  if (!peer || links == MAX_UPSTREAM_LINKS)
    return FALSE;

  g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
  if (element && gst_pad_is_active (peer))
    return TRUE;

  g_autoptr (GstIterator) inputs = gst_pad_iterate_internal_links (peer);
  while (!fed && inputs && gst_iterator_next (inputs, &item) == GST_ITERATOR_OK)
    fed = is_fed (g_value_get_object (&item), links + 1);
  return fed;
}

/* Not in start(), because the parent class lets data in before it calls that.
 * It also resets itself afterwards, so data waits for the stream lock. */
static GstStateChangeReturn
start (GstClFilter *self)
{
  GstPad *sink_pad = GST_BASE_TRANSFORM_SINK_PAD (self);
  GstStateChangeReturn result = GST_STATE_CHANGE_FAILURE;
  g_autoptr (GError) error = NULL;

  if (check_settings (self, &error) && !is_fed (sink_pad, 0))
    open_stream (self, NULL, &error);
  if (report (self, error)) {
    GST_PAD_STREAM_LOCK (sink_pad);
    result = GST_ELEMENT_CLASS (parent_class)
                 ->change_state (
                     GST_ELEMENT (self), GST_STATE_CHANGE_READY_TO_PAUSED);
    GST_PAD_STREAM_UNLOCK (sink_pad);
  }
  if (result == GST_STATE_CHANGE_FAILURE)
    close_stream (self);
  return result;
}

static GstStateChangeReturn
gst_cl_filter_change_state (GstElement *element, GstStateChange transition)
{
  GstClFilter *self = GST_CL_FILTER (element);
  GstClFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    return start (self);
  if (transition == GST_STATE_CHANGE_NULL_TO_READY &&
      !is_fed (GST_BASE_TRANSFORM_SINK_PAD (self), 0))
    open_device (self, &error);
  if (!report (self, error))
    return GST_STATE_CHANGE_FAILURE;

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    close_stream (self);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL) {
    LOCK_SCOPE (priv);
    gst_clear_object (&priv->context);
  }
  return result;
}

/* Negotiation */

/* The operation that caps are negotiated for. */
static GstClOp *
ref_current_op (GstBaseTransform *trans)
{
  GstClFilterPrivate *priv = PRIVATE (trans);

  LOCK_SCOPE (priv);
  return gst_cl_op_ref (priv->op ? priv->op : priv->newest_op);
}

static GstCaps *
gst_cl_filter_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstClOp) op = ref_current_op (trans);

  return gst_cl_negotiation_transform (op, direction, caps, filter);
}

/* The parent class only ever fixates the output. */
static GstCaps *
gst_cl_filter_fixate_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *allowed)
{
  g_autoptr (GstClOp) op = ref_current_op (trans);
  GstCaps *fixed = gst_cl_negotiation_fixate (op, trans->srcpad, caps, allowed);

  gst_caps_unref (allowed);
  return fixed;
}

static gboolean
accept_layouts (GstClFilterPrivate *priv, const GstClLayout *in,
    const GstClLayout *out, GError **error)
{
  if (priv->op->klass->launch && GST_CL_LAYOUT_IS_FLOAT (out) &&
      out->placement.stride[0] != gst_cl_layout_row_bytes (out, 0))
    return GST_CL_BAD_SETTING (error,
        "Downstream asks for a stride, but output rows are tightly packed");

  LOCK_SCOPE (priv);
  priv->in = *in;
  priv->out = *out;
  priv->has_caps = gst_cl_op_check (priv->op, in, out, error) &&
      gst_cl_op_check (priv->newest_op, in, out, error);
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
      gst_cl_stream_configure (priv->stream, &in, &out, &error);

  /* Upstream sends refused caps again with every later event and buffer. */
  if (error && g_strcmp0 (error->message, priv->caps_error) != 0)
    report (trans, error);
  g_free (priv->caps_error);
  priv->caps_error = error ? g_strdup (error->message) : NULL;
  if (!filter->negotiated)
    return FALSE;

  GST_INFO_OBJECT (
      trans, "%dx%d %s to %s", in.width, in.height, in.name, out.name);
  if (!gst_cl_negotiation_check (priv->op, trans->srcpad, &in, &out, &error))
    GST_CL_POST (trans, GST_MESSAGE_WARNING, error);
  return TRUE;
}

static gboolean
gst_cl_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decided, GstQuery *query)
{
  GstClFilterPrivate *priv = PRIVATE (trans);

  return ensure_stream (trans) &&
      gst_cl_stream_propose_allocation (priv->stream, query);
}

static gboolean
gst_cl_filter_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  GstClFilterPrivate *priv = PRIVATE (trans);

  gst_cl_stream_decide_allocation (priv->stream, query);
  return TRUE;
}

static void
answer_caps_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  g_autoptr (GstClOp) op = ref_current_op (trans);
  const gboolean is_sink = direction == GST_PAD_SINK;
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps = gst_cl_negotiation_query_caps (op,
      is_sink ? trans->sinkpad : trans->srcpad,
      is_sink ? trans->srcpad : trans->sinkpad, filter);
  gst_query_set_caps_result (query, caps);
}

static gboolean
gst_cl_filter_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (gst_cl_sharing_answer (GST_ELEMENT (trans), query))
    return TRUE;
  if (gst_cl_negotiation_is_query (query)) {
    g_autoptr (GstClOp) op = ref_current_op (trans);

    gst_cl_negotiation_answer (op, trans->srcpad, query);
    return FALSE;
  }
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    answer_caps_query (trans, direction, query);
    return TRUE;
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->query (trans, direction, query);
}

/* Frames */

static gboolean
gst_cl_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClFilterPrivate *priv = PRIVATE (trans);

  /* A failure of the last frames must reach the bus before EOS does. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && priv->stream)
    gst_cl_stream_drain (priv->stream);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    gst_cl_regions_clear (&priv->regions);

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    if (!ensure_stream (trans)) {
      gst_event_unref (event);
      return FALSE;
    }
    take_newest_op (priv);
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static gboolean
op_suits_caps (GstClFilterPrivate *priv)
{
  const GstClOutputKind kind = priv->op->output;

  return gst_cl_layout_colours (&priv->in, &priv->out) ==
      (kind == GST_CL_OUTPUT_COLOUR) &&
      priv->out.is_complex ==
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

  const gboolean stretched = priv->op && priv->op->stretches;
  if (priv->has_caps)
    follow_edits (GST_CL_FILTER (trans));
  take_newest_op (priv);
  if (!op_suits_caps (priv) || priv->op->stretches != stretched)
    gst_base_transform_reconfigure_src (trans);
  if (priv->has_caps) {
    g_autoptr (GHashTable) passed_over = g_hash_table_new (NULL, NULL);

    gst_cl_regions_observe (
        &priv->regions, &priv->op->scope, &priv->in, input, passed_over);
    gst_cl_doubts_post_labels (&priv->doubts, GST_ELEMENT (trans), passed_over);
  }

  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->submit_input_buffer (trans, discont, input);
}

static GstClOp *
ref_op_for_frame (GstClFilter *self, GstBuffer *frame, GError **error)
{
  GstClFilterClass *klass = GST_CL_FILTER_GET_CLASS (self);
  GstClFilterPrivate *priv = PRIVATE (self);

  return klass->adapt_op
      ? klass->adapt_op (self, priv->op,
            gst_cl_stream_get_loader (priv->stream),
            gst_cl_filter_get_working_bits (&priv->in, &priv->out), frame,
            error)
      : gst_cl_op_ref (priv->op);
}

/* Whether a frame needs a new buffer depends on the frame, so the work starts
 * here, and transform() has none left. */
static GstFlowReturn
gst_cl_filter_prepare_output_buffer (
    GstBaseTransform *trans, GstBuffer *input, GstBuffer **output)
{
  GstClFilterClass *klass = GST_CL_FILTER_GET_CLASS (trans);
  GstClFilterPrivate *priv = PRIVATE (trans);
  guint boxes;

  if (!GST_VIDEO_FILTER (trans)->negotiated || !op_suits_caps (priv))
    return GST_FLOW_NOT_NEGOTIATED;

  g_autoptr (GArray) areas =
      gst_cl_regions_list_areas (&priv->regions, priv->op, &priv->in, &boxes);
  gst_cl_queues_count (priv->queues, GST_CL_COUNT_REGIONS, boxes);
  gst_cl_queues_count (priv->queues, GST_CL_COUNT_FRAMES_WITHOUT_REGION,
      priv->op->scope.labels && boxes == 0);
  gst_cl_doubts_post (&priv->doubts, GST_ELEMENT (trans), priv->op, &priv->in,
      &priv->out, input);

  if (klass->skips_frame &&
      klass->skips_frame (GST_CL_FILTER (trans), priv->op, input)) {
    gst_cl_queues_count (priv->queues, GST_CL_COUNT_FRAMES, 1);
    *output = input;
    return GST_FLOW_OK;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (GstClOp) op =
      ref_op_for_frame (GST_CL_FILTER (trans), input, &error);
  if (!op)
    return report (trans, error) ? GST_FLOW_FLUSHING : GST_FLOW_ERROR;

  const GstFlowReturn flow = gst_cl_stream_filter (
      priv->stream, op, areas, trans->sinkpad, input, output);
  if (flow == GST_FLOW_OK && *output != input)
    GST_BASE_TRANSFORM_GET_CLASS (trans)->copy_metadata (trans, input, *output);
  return flow;
}

static GstFlowReturn
gst_cl_filter_transform (
    GstBaseTransform *trans, GstBuffer *input, GstBuffer *output)
{
  return GST_FLOW_OK;
}

/* Nothing moves in the picture, so all metas but those about memory, which
 * the parent class drops, still hold. A crop that was applied is used up. */
static gboolean
gst_cl_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  GstClFilterPrivate *priv = PRIVATE (trans);

  return meta->info->api != GST_VIDEO_CROP_META_API_TYPE ||
      !gst_cl_layout_applies_crop (&priv->in, (GstVideoCropMeta *) meta);
}

/* The type */

static void
gst_cl_filter_constructed (GObject *object)
{
  GstClFilterPrivate *priv = PRIVATE (object);

  gst_cl_settings_init (&priv->settings, object, GST_TYPE_CL_FILTER);
  g_autoptr (GstClOp) op =
      create_op_locked (GST_CL_FILTER (object), priv->settings.accepted, NULL);
  set_newest_op_locked (priv, op);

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
install_properties (GObjectClass *object_class)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags until_ready =
      readable | G_PARAM_WRITABLE | GST_PARAM_MUTABLE_READY;

  g_object_class_install_property (object_class, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "auto ($GST_CL_DEVICE, else a shared context, else a GPU, else a "
          "CPU), gpu, cpu, an index over all OpenCL devices, or part of a "
          "device's name",
          "auto", until_ready));
  g_object_class_install_property (object_class, PROP_DEVICE_NAME,
      g_param_spec_string ("device-name", "Device name",
          "The OpenCL device in use, from the READY state on", NULL, readable));
  g_object_class_install_property (object_class, PROP_PRELOAD,
      g_param_spec_boolean ("preload", "Preload",
          "Build, before PAUSED, every kernel that a later setting or format "
          "could need, so that no frame ever waits for the compiler",
          FALSE, until_ready));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Counts since the start: frames, uploads of input to the device, "
          "downloads of output to the host, builds of kernels, and regions",
          GST_TYPE_STRUCTURE, readable));
  gst_cl_scope_install_properties (object_class, PROP_SCOPE);
  probe_property = g_param_spec_boolean ("probe", NULL, NULL, FALSE, readable);
}

static void
gst_cl_filter_class_init (GstClFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_cl_feature_offer (gst_cl_caps_new_all ());

  object_class->constructed = gst_cl_filter_constructed;
  object_class->finalize = gst_cl_filter_finalize;
  object_class->set_property = set_setting;
  object_class->get_property = gst_cl_filter_get_property;
  object_class->dispatch_properties_changed =
      gst_cl_filter_dispatch_properties_changed;
  install_properties (object_class);

  element_class->change_state = gst_cl_filter_change_state;
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

  transform_class->transform_caps = gst_cl_filter_transform_caps;
  transform_class->fixate_caps = gst_cl_filter_fixate_caps;
  transform_class->set_caps = gst_cl_filter_set_caps;
  transform_class->propose_allocation = gst_cl_filter_propose_allocation;
  transform_class->decide_allocation = gst_cl_filter_decide_allocation;
  transform_class->query = gst_cl_filter_query;
  transform_class->sink_event = gst_cl_filter_sink_event;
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
}
