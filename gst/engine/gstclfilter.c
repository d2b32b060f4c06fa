/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclfilter.h"

#include "gstclnegotiation.h"
#include "gstclpreset.h"
#include "gstclscope.h"
#include "runtime/gstclsharing.h"

/* Bounds the walk upstream, as a pipeline may have a loop. */
#define MAX_UPSTREAM_LINKS 32
#define DEPTH_QUERY "GstClComplexDepth"

typedef GstClEngine GstClFilterPrivate;

#define gst_cl_filter_parent_class parent_class
G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstClFilter, gst_cl_filter,
    GST_TYPE_VIDEO_FILTER,
    G_ADD_PRIVATE (GstClFilter)
        G_IMPLEMENT_INTERFACE (GST_TYPE_PRESET, gst_cl_preset_interface_init));

#define ENGINE(self) \
  ((GstClEngine *) gst_cl_filter_get_instance_private (GST_CL_FILTER (self)))

/* States */

/* Whether a running element is linked to @sink_pad, or to one before it. */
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

/* The stream opens here and not in start(), because the parent class lets data
 * in before it calls that. It also resets itself afterwards, so data waits for
 * the stream lock. */
static GstStateChangeReturn
gst_cl_filter_change_state (GstElement *element, GstStateChange transition)
{
  GstPad *sink_pad = GST_BASE_TRANSFORM_SINK_PAD (element);
  const gboolean starts = transition == GST_STATE_CHANGE_READY_TO_PAUSED;
  GstStateChangeReturn result = GST_STATE_CHANGE_FAILURE;

  if (gst_cl_engine_enter_state (
          ENGINE (element), transition, is_fed (sink_pad, 0))) {
    if (starts)
      GST_PAD_STREAM_LOCK (sink_pad);
    result =
        GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
    if (starts)
      GST_PAD_STREAM_UNLOCK (sink_pad);
  }
  gst_cl_engine_leave_state (ENGINE (element), transition, result);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    GST_VIDEO_FILTER (element)->negotiated = FALSE;
  return result;
}

/* Negotiation */

static gboolean
gst_cl_filter_can_give (GstElement *element, const GstClOp *op)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (element);
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (trans->sinkpad);

  if (!in)
    in = gst_cl_caps_new_all ();

  g_autoptr (GstCaps) out =
      gst_cl_negotiation_transform (op, GST_PAD_SINK, in, NULL);
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (trans->srcpad, out);
  return !gst_caps_is_empty (taken);
}

static GstCaps *
gst_cl_filter_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstClOp) op = gst_cl_engine_ref_op (ENGINE (trans));

  return gst_cl_negotiation_transform (op, direction, caps, filter);
}

/* New caps will meet the newest settings, which no frame may have met yet. */
static gboolean
gst_cl_filter_accept_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps)
{
  GstClEngine *engine = ENGINE (trans);

  if (GST_BASE_TRANSFORM_CLASS (parent_class)
          ->accept_caps (trans, direction, caps))
    return TRUE;

  g_rec_mutex_lock (&engine->lock);
  g_autoptr (GstClOp) op = gst_cl_op_ref (engine->newest_op);
  g_rec_mutex_unlock (&engine->lock);
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (trans->sinkpad);
  g_autoptr (GstCaps) out =
      gst_cl_negotiation_transform (op, direction, caps, NULL);
  return direction == GST_PAD_SINK && gst_caps_is_subset (caps, all) &&
      !gst_caps_is_empty (out);
}

/* The parent class only ever fixates the output. */
static GstCaps *
gst_cl_filter_fixate_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *allowed)
{
  g_autoptr (GstClOp) op = gst_cl_engine_ref_op (ENGINE (trans));
  GstCaps *fixed = gst_cl_negotiation_fixate (
      op, trans->srcpad, caps, &ENGINE (trans)->context->device);

  gst_caps_unref (allowed);
  return fixed;
}

/* The depth of the video that the complex samples before @pad were made from,
 * unless a filter has set their levels since; otherwise 0. */
static gint
ask_for_depth (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_custom (
      GST_QUERY_CUSTOM, gst_structure_new_empty (DEPTH_QUERY));
  gint depth = 0;

  if (gst_pad_peer_query (pad, query))
    gst_structure_get_int (gst_query_get_structure (query), "depth", &depth);
  return depth;
}

static gint
find_complex_depth (GstBaseTransform *trans)
{
  GstClEngine *engine = ENGINE (trans);
  g_autoptr (GstClOp) op = gst_cl_engine_ref_op (engine);

  g_rec_mutex_lock (&engine->lock);
  const gboolean from_floats = GST_CL_LAYOUT_IS_FLOAT (&engine->in);
  const gint depth = engine->result.is_complex ? engine->in.depth : 0;
  g_rec_mutex_unlock (&engine->lock);

  if (op->stretches || op->sets_levels)
    return 0;
  return from_floats ? ask_for_depth (trans->sinkpad) : depth;
}

static gboolean
gst_cl_filter_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GstClEngine *engine = ENGINE (trans);
  GstVideoFilter *filter = GST_VIDEO_FILTER (trans);
  g_autoptr (GstCaps) result = engine->op->klass->converts
      ? gst_caps_ref (in)
      : gst_cl_negotiation_find_result (engine->op, in, out);

  filter->negotiated =
      gst_cl_engine_set_caps (engine, trans->sinkpad, in, result, out);
  if (filter->negotiated && engine->result.depth == 8 &&
      find_complex_depth (trans) > 8)
    GST_CL_MESSAGE (trans, WARNING, STREAM, FORMAT,
        "These results count in the codes of deep video, so 8 bits may clip "
        "them. Bring them down with clmagnitude's scale, or end with "
        "clthreshtop stretch=true");
  return filter->negotiated;
}

static gboolean
gst_cl_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decided, GstQuery *query)
{
  return gst_cl_engine_ensure_stream (ENGINE (trans), trans->sinkpad) &&
      gst_cl_engine_propose_allocation (ENGINE (trans), query);
}

static gboolean
gst_cl_filter_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  gst_cl_engine_decide_allocation (ENGINE (trans), query);
  return TRUE;
}

static void
answer_caps_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  g_autoptr (GstClOp) op = gst_cl_engine_ref_op (ENGINE (trans));
  const gboolean is_sink = direction == GST_PAD_SINK;
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps = gst_cl_engine_suit_caps (ENGINE (trans),
      GST_CL_FILTER_GET_CLASS (trans)->query_caps (op,
          is_sink ? trans->sinkpad : trans->srcpad,
          is_sink ? trans->srcpad : trans->sinkpad, filter),
      filter);
  gst_query_set_caps_result (query, caps);
}

static gboolean
gst_cl_filter_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (gst_cl_sharing_answer (GST_ELEMENT (trans), query))
    return TRUE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM &&
      gst_structure_has_name (gst_query_get_structure (query), DEPTH_QUERY)) {
    gst_structure_set (gst_query_writable_structure (query), "depth",
        G_TYPE_INT, find_complex_depth (trans), NULL);
    return TRUE;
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
  GstClEngine *engine = ENGINE (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_cl_engine_drain (engine);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    gst_cl_engine_flush (engine);

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    if (!gst_cl_engine_ensure_stream (engine, trans->sinkpad)) {
      gst_event_unref (event);
      return FALSE;
    }
    gst_cl_engine_take_op (engine);
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static gboolean
op_suits_caps (const GstClEngine *engine)
{
  const GstClOutputKind kind = engine->op->output;

  if (engine->op->klass->converts)
    return TRUE;
  return gst_cl_layout_colours (&engine->in, &engine->result) ==
      (kind == GST_CL_OUTPUT_COLOUR) &&
      engine->result.is_complex ==
      (kind == GST_CL_OUTPUT_COMPLEX ||
          (kind == GST_CL_OUTPUT_LIKE_INPUT && engine->in.is_complex));
}

/* Here rather than in before_transform(), because new settings may need new
 * caps, and the parent class negotiates in this function. */
static GstFlowReturn
gst_cl_filter_submit_input_buffer (
    GstBaseTransform *trans, gboolean discont, GstBuffer *input)
{
  GstClFilterClass *klass = GST_CL_FILTER_GET_CLASS (trans);
  GstClEngine *engine = ENGINE (trans);
  const gboolean stretched = engine->op && engine->op->stretches;

  gst_cl_engine_begin_frame (engine, trans->sinkpad, &trans->segment, input);
  if (!op_suits_caps (engine) || engine->op->stretches != stretched ||
      (klass->wants_caps && klass->wants_caps (GST_CL_FILTER (trans))))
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
  GstClFilterClass *klass = GST_CL_FILTER_GET_CLASS (trans);
  GstClJob job = { .buffers = { input },
    .conversion = gst_cl_plain_conversion,
    .pad = trans->sinkpad };

  if (!GST_VIDEO_FILTER (trans)->negotiated || !op_suits_caps (ENGINE (trans)))
    return GST_FLOW_NOT_NEGOTIATED;

  if (klass->get_conversion)
    job.conversion = klass->get_conversion (GST_CL_FILTER (trans), input);

  const GstFlowReturn flow =
      gst_cl_engine_run (ENGINE (trans), &job, &trans->segment, output);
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
  return meta->info->api != GST_VIDEO_CROP_META_API_TYPE ||
      !gst_cl_layout_applies_crop (
          &ENGINE (trans)->in, (GstVideoCropMeta *) meta);
}

/* The type */

static void
gst_cl_filter_constructed (GObject *object)
{
  gst_cl_engine_init (ENGINE (object), GST_ELEMENT (object),
      &GST_CL_FILTER_GET_CLASS (object)->engine, GST_TYPE_CL_FILTER);
  G_OBJECT_CLASS (parent_class)->constructed (object);
}

static void
gst_cl_filter_finalize (GObject *object)
{
  gst_cl_engine_clear (ENGINE (object));
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

void
gst_cl_filter_class_install_settings (
    GstClFilterClass *klass, GParamSpec **properties, guint count)
{
  gst_cl_properties_install (G_OBJECT_CLASS (klass), properties, count);
  gst_cl_scope_install_properties (G_OBJECT_CLASS (klass));
}

void
gst_cl_filter_class_set_caps (
    GstClFilterClass *klass, GstCaps *in, GstCaps *out)
{
  g_autoptr (GstCaps) sink = gst_cl_feature_offer (in);
  g_autoptr (GstCaps) src = gst_cl_feature_offer (out);

  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink));
  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, src));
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
  gst_cl_properties_class_init (object_class);
  klass->engine.can_give = gst_cl_filter_can_give;

  element_class->change_state = gst_cl_filter_change_state;
  gst_cl_filter_class_set_caps (klass, gst_caps_ref (caps),
      gst_caps_merge (gst_caps_ref (caps),
          gst_cl_caps_convert (caps, GST_PAD_SINK, FALSE)));
  klass->query_caps = gst_cl_negotiation_query_caps;

  transform_class->transform_caps = gst_cl_filter_transform_caps;
  transform_class->accept_caps = gst_cl_filter_accept_caps;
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
}
