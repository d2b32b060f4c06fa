/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clmixer's negotiation, queries and events. */

#include "gstclmixerprivate.h"

#include "engine/gstclnegotiation.h"
#include "gstclmixerpads.h"
#include "memory/gstclpool.h"
#include "runtime/gstclsharing.h"

#define PARENT_CLASS \
  ((GstAggregatorClass *) g_type_class_peek (GST_TYPE_AGGREGATOR))

/* NULL if @pad has been released. */
static GstClMixerInput *
find_input (GstClMixer *self, GstAggregatorPad *pad)
{
  GstClMixerInput *input = &self->inputs[gst_cl_mixer_pad_get_index (pad)];

  gst_cl_mixer_follow_pads (self);
  return input->pad == pad ? input : NULL;
}

/* Negotiation */

static gboolean
set_caps (GstClMixer *self, GstCaps *in, GstCaps *out)
{
  GstAggregator *aggregator = GST_AGGREGATOR (self);
  g_autoptr (GstCaps) plain_in = gst_cl_feature_remove (in);
  g_autoptr (GstCaps) plain_out = gst_cl_feature_remove (out);
  gint rate_n, rate_d;

  if (!gst_cl_engine_set_caps (&self->engine, aggregator->srcpad, in,
          gst_caps_is_equal (plain_in, plain_out) ? NULL : in, out))
    return FALSE;
  gst_caps_replace (&self->inputs->caps, in);
  for (guint i = 1; i < GST_CL_MAX_INPUTS; i++)
    gst_cl_mixer_input_reconfigure (&self->inputs[i]);
  gst_aggregator_set_src_caps (aggregator, out);

  /* The other inputs have the time of one frame to deliver theirs. */
  if (gst_structure_get_fraction (
          gst_caps_get_structure (in, 0), "framerate", &rate_n, &rate_d) &&
      rate_n > 0) {
    const GstClockTime latency =
        gst_util_uint64_scale_int_ceil (GST_SECOND, rate_d, rate_n);

    gst_aggregator_set_latency (aggregator, latency, latency);
  }
  return TRUE;
}

static gboolean
gst_cl_mixer_negotiate (GstAggregator *aggregator)
{
  GstClMixer *self = GST_CL_MIXER (aggregator);
  GstClEngine *engine = &self->engine;
  GstCaps *in = self->inputs->next_caps;

  if (!in)
    return TRUE;
  if (!engine->op)
    gst_cl_engine_take_op (engine);

  g_autoptr (GstCaps) old = gst_pad_get_current_caps (aggregator->srcpad);
  g_autoptr (GstCaps) out = gst_cl_negotiation_fixate (
      engine->op, aggregator->srcpad, in, &engine->context->device);
  const gboolean stays =
      in == self->inputs->caps && old && gst_caps_is_equal (old, out);

  if (gst_caps_is_empty (out) || (!stays && !set_caps (self, in, out)))
    return FALSE;

  g_autoptr (GstQuery) query = gst_query_new_allocation (out, TRUE);
  gst_pad_peer_query (aggregator->srcpad, query);
  gst_cl_engine_decide_allocation (engine, query);
  return TRUE;
}

/* @pad and @other are sink_0 and the source pad, in either order. A further
 * input has no @other, as it is converted. */
static gboolean
answer_caps_query (
    GstClMixer *self, GstPad *pad, GstPad *other, GstQuery *query)
{
  g_autoptr (GstClOp) op = gst_cl_engine_ref_op (&self->engine);
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (pad);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps = gst_cl_engine_suit_caps (&self->engine,
      other ? gst_cl_negotiation_query_caps (op, pad, other, filter)
            : gst_caps_intersect_full (
                  all, filter ? filter : all, GST_CAPS_INTERSECT_FIRST),
      filter);
  gst_query_set_caps_result (query, caps);
  return TRUE;
}

static gboolean
gst_cl_mixer_sink_query (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstClMixer *self = GST_CL_MIXER (aggregator);
  const gboolean is_first = gst_cl_mixer_pad_get_index (pad) == 0;
  GstClMixerInput *input =
      GST_QUERY_IS_SERIALIZED (query) ? find_input (self, pad) : NULL;

  if (input)
    gst_cl_mixer_input_copy_frame (input);
  /* One buffer is queued, and a further input keeps another. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cl_pool_propose (self->engine.queues, query,
        1 + (is_first ? self->engine.downstream_holds : 1));
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return answer_caps_query (
        self, GST_PAD (pad), is_first ? aggregator->srcpad : NULL, query);
  return gst_cl_sharing_answer (GST_ELEMENT (self), query) ||
      PARENT_CLASS->sink_query (aggregator, pad, query);
}

static gboolean
gst_cl_mixer_src_query (GstAggregator *aggregator, GstQuery *query)
{
  g_autoptr (GstPad) first = GST_PAD (gst_cl_mixer_get_pad (aggregator, 0));

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      return answer_caps_query (
          GST_CL_MIXER (aggregator), aggregator->srcpad, first, query);
    case GST_QUERY_DURATION:
    case GST_QUERY_POSITION:
    case GST_QUERY_SEEKING:
      return first && gst_pad_peer_query (first, query);
    default:
      return gst_cl_sharing_answer (GST_ELEMENT (aggregator), query) ||
          PARENT_CLASS->src_query (aggregator, query);
  }
}

/* Events */

void
gst_cl_mixer_push_timed_event (GstAggregator *aggregator, GstEvent *event)
{
  const GstSegment *segment = &GST_AGGREGATOR_PAD (aggregator->srcpad)->segment;
  g_autoptr (GstEvent) sent =
      gst_pad_get_sticky_event (aggregator->srcpad, GST_EVENT_SEGMENT, 0);
  const GstSegment *known = NULL;

  if (sent)
    gst_event_parse_segment (sent, &known);
  if (!known || !gst_segment_is_equal (known, segment))
    gst_pad_push_event (aggregator->srcpad, gst_event_new_segment (segment));
  gst_pad_push_event (aggregator->srcpad, event);
}

/* The output is the first input's stream. */
static void
follow_first_event (GstClMixer *self, GstEvent *event)
{
  GstAggregator *aggregator = GST_AGGREGATOR (self);
  const GstSegment *segment;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_cl_engine_take_op (&self->engine);
      gst_aggregator_negotiate (aggregator);
      break;
    case GST_EVENT_SEGMENT:
      gst_event_parse_segment (event, &segment);
      gst_aggregator_update_segment (aggregator, segment);
      break;
    case GST_EVENT_TAG:
      gst_pad_store_sticky_event (aggregator->srcpad, event);
      break;
    case GST_EVENT_SEGMENT_DONE:
      gst_cl_mixer_push_timed_event (aggregator, gst_event_ref (event));
      break;
    case GST_EVENT_EOS:
      /* Or the parent class would wait for them. */
      for (guint i = 1; i < GST_CL_MAX_INPUTS; i++) {
        if (self->inputs[i].pad)
          PARENT_CLASS->sink_event (
              aggregator, self->inputs[i].pad, gst_event_ref (event));
      }
      break;
    default:
      break;
  }
}

static gboolean
gst_cl_mixer_sink_event (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstClMixer *self = GST_CL_MIXER (aggregator);
  const gboolean ends_flush = GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP;
  GstClMixerInput *input = GST_EVENT_IS_SERIALIZED (event) && !ends_flush
      ? find_input (self, pad)
      : NULL;
  GstCaps *caps;

  if (ends_flush)
    g_atomic_int_or (&self->flushed, 1U << gst_cl_mixer_pad_get_index (pad));
  if (input && GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (!input->next_caps || !gst_caps_is_equal (input->next_caps, caps))
      gst_caps_replace (&input->next_caps, caps);
  }
  if (input == self->inputs)
    follow_first_event (self, event);
  return PARENT_CLASS->sink_event (aggregator, pad, event);
}

static gboolean
gst_cl_mixer_src_event (GstAggregator *aggregator, GstEvent *event)
{
  GstAggregatorClass *parent = PARENT_CLASS;
  g_autoptr (GstAggregatorPad) first = gst_cl_mixer_get_pad (aggregator, 0);
  const guint32 seqnum = gst_event_get_seqnum (event);

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK)
    return parent->src_event (aggregator, event);
  if (!first || gst_cl_mixer_pad_is_unseekable (first)) {
    gst_event_unref (event);
    return FALSE;
  }
  if (!parent->src_event (aggregator, event))
    return FALSE;
  gst_cl_mixer_excuse_unseekable_pads (aggregator, parent, seqnum);
  return TRUE;
}

void
gst_cl_mixer_class_init_events (GstAggregatorClass *klass)
{
  klass->negotiate = gst_cl_mixer_negotiate;
  klass->sink_query = gst_cl_mixer_sink_query;
  klass->src_query = gst_cl_mixer_src_query;
  klass->sink_event = gst_cl_mixer_sink_event;
  klass->src_event = gst_cl_mixer_src_event;
}
