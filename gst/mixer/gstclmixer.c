/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clmixer
 *
 * Runs the user's own OpenCL C on several streams. Each frame of `sink_0` makes
 * one output frame, and `input (i)` is the same place in `sink_i`.
 *
 * |[
 * gst-launch-1.0 clmixer name=m expression="v - input (1)" ! autovideosink \
 *     v4l2src ! video/x-raw,format=GRAY8 ! m.sink_0 \
 *     filesrc location=dark.png ! pngdec ! m.sink_1
 * ]|
 */

#include "gstclmixerprivate.h"

#include "engine/gstclpreset.h"
#include "gstclmixerpads.h"
#include "gstclmixertime.h"
#include "language/gstclparamproxy.h"
#include "language/gstclusersettings.h"
#include "memory/gstclpool.h"

/* gst-launch requests a pad only when a decodebin is ready to link to it. */
#define LINK_PATIENCE (3 * G_TIME_SPAN_SECOND)
#define LINK_POLL (10 * G_TIME_SPAN_MILLISECOND)

static GstClEngineClass engine_class;

#define gst_cl_mixer_parent_class parent_class
G_DEFINE_TYPE_WITH_CODE (GstClMixer, gst_cl_mixer, GST_TYPE_AGGREGATOR,
    G_IMPLEMENT_INTERFACE (GST_TYPE_PRESET, gst_cl_preset_interface_init)
        G_IMPLEMENT_INTERFACE (
            GST_TYPE_CHILD_PROXY, gst_cl_param_proxy_interface_init));
GST_ELEMENT_REGISTER_DEFINE (
    clmixer, "clmixer", GST_RANK_NONE, GST_TYPE_CL_MIXER);

/* Inputs */

static guint64
find_named_inputs (const GstClOp *op)
{
  return ((const GstClUserOp *) op)->code->named_inputs;
}

static guint64
find_missing_pads (gpointer self, const GstClOp *op)
{
  return find_named_inputs (op) &
      ~(guint64) (gst_cl_mixer_list_pads (self) | 1);
}

static gboolean
gst_cl_mixer_check_op (GstElement *element, const GstClOp *op, GError **error)
{
  const gchar *origin = ((const GstClUserOp *) op)->code->origin;
  const guint64 missing = find_missing_pads (element, op);
  const gint index = g_bit_nth_lsf ((guint32) missing, -1);

  if (missing >> GST_CL_MAX_INPUTS)
    return GST_CL_BAD_SETTING (error, "%s: the last input is number %d", origin,
        GST_CL_MAX_INPUTS - 1);
  return !missing ||
      GST_CL_BAD_SETTING (error,
          "%s reads input (%d), but there is no pad sink_%d", origin, index,
          index);
}

void
gst_cl_mixer_follow_pads (GstClMixer *self)
{
  const guint flushed = g_atomic_int_and (&self->flushed, 0);

  for (guint i = 0; i < GST_CL_MAX_INPUTS; i++) {
    g_autoptr (GstAggregatorPad) pad = gst_cl_mixer_get_pad (self, i);
    GstClMixerInput *input = &self->inputs[i];

    input->is_stale |= flushed >> i & 1;
    if (pad == input->pad)
      continue;
    gst_cl_mixer_input_clear (input, &self->engine, i);
    input->pad = g_steal_pointer (&pad);
    self->settled &= ~(1U << i);
  }
  self->settled &= flushed & 1 ? 0 : ~flushed;
  if (flushed & 1)
    gst_cl_engine_flush (&self->engine);
}

/* Frames */

/* In a live pipeline, nothing is waited for beyond this time and the latency.
 */
static GstClockTime
gst_cl_mixer_get_next_time (GstAggregator *aggregator)
{
  g_autoptr (GstAggregatorPad) first = gst_cl_mixer_get_pad (aggregator, 0);
  g_autoptr (GstBuffer) frame =
      first ? gst_aggregator_pad_peek_buffer (first) : NULL;

  return frame ? (GstClockTime) MAX (gst_cl_interval_of (first, frame).start, 0)
               : GST_CLOCK_TIME_NONE;
}

static gboolean
awaits_links (GstClMixer *self)
{
  g_autoptr (GstClOp) op = gst_cl_engine_ref_op (&self->engine);
  const guint64 missing = find_missing_pads (self, op);

  if (!self->link_deadline)
    self->link_deadline = g_get_monotonic_time () + LINK_PATIENCE;
  return !self->inputs->pad ||
      (missing && !(missing >> GST_CL_MAX_INPUTS) && !self->has_begun &&
          g_get_monotonic_time () < self->link_deadline);
}

/* Says whether all have their frame for @now. */
static gboolean
advance_inputs (GstClMixer *self, GstClInterval now)
{
  gboolean are_ready = TRUE;

  for (guint i = 1; i < GST_CL_MAX_INPUTS; i++) {
    GstClMixerInput *input = &self->inputs[i];

    while (input->pad && !(self->settled >> i & 1)) {
      if (gst_cl_mixer_input_advance (input, now))
        self->settled |= 1U << i;
      else if (!gst_aggregator_pad_has_buffer (input->pad))
        break;
    }
    if (input->frame)
      gst_cl_mixer_pad_mark_begun (input->pad, TRUE);
    are_ready &= !input->pad || self->settled >> i & 1;
  }
  return are_ready;
}

/* GST_AGGREGATOR_FLOW_NEED_DATA if one has given no frame yet. A pad that is
 * added later holds nothing up until the code names it. */
static GstFlowReturn
prepare_inputs (GstClMixer *self, GstClJob *job)
{
  const GstClUserOp *op = (const GstClUserOp *) self->engine.op;
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint i = 1; flow == GST_FLOW_OK && i < GST_CL_MAX_INPUTS; i++) {
    GstClMixerInput *input = &self->inputs[i];

    if (input->frame) {
      flow = input->caps
          ? gst_cl_mixer_input_prepare (input, &self->engine, i, job)
          : GST_FLOW_NOT_NEGOTIATED;
    } else if (input->pad &&
        (!self->has_begun || op->code->named_inputs >> i & 1)) {
      if (!gst_aggregator_pad_is_eos (input->pad))
        return GST_AGGREGATOR_FLOW_NEED_DATA;
      GST_CL_MESSAGE (
          self, ERROR, STREAM, FAILED, "sink_%u has ended without a frame", i);
      flow = GST_FLOW_ERROR;
    }
  }
  return flow;
}

static GstFlowReturn
mix (GstClMixer *self, GstBuffer *frame)
{
  GstAggregator *aggregator = GST_AGGREGATOR (self);
  const GstSegment *segment = &GST_AGGREGATOR_PAD (aggregator->srcpad)->segment;
  GstClEngine *engine = &self->engine;
  GstClJob job = { .buffers = { frame },
    .conversion = gst_cl_plain_conversion,
    .pad = aggregator->srcpad };
  GstBuffer *output = NULL;

  if (!self->inputs->caps || self->inputs->caps != self->inputs->next_caps)
    return GST_FLOW_NOT_NEGOTIATED;
  gst_aggregator_selected_samples (aggregator, GST_BUFFER_PTS (frame),
      GST_BUFFER_DTS (frame), GST_BUFFER_DURATION (frame), NULL);
  gst_cl_engine_begin_frame (engine, job.pad, segment, frame);

  GstFlowReturn flow = prepare_inputs (self, &job);
  if (flow == GST_FLOW_OK)
    flow = gst_cl_engine_run (engine, &job, segment, &output);
  if (flow != GST_FLOW_OK)
    return flow;

  self->has_begun = TRUE;
  if (output == frame)
    return gst_aggregator_finish_buffer (aggregator, gst_buffer_ref (frame));

  gst_buffer_copy_into (output, frame, GST_BUFFER_COPY_METADATA, 0, -1);
  GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (output);
  if (gst_cl_layout_applies_crop (&engine->in, crop))
    gst_buffer_remove_meta (output, &crop->meta);
  return gst_aggregator_finish_buffer (aggregator, output);
}

static GstFlowReturn
gst_cl_mixer_aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstClMixer *self = GST_CL_MIXER (aggregator);

  gst_cl_mixer_follow_pads (self);
  if (awaits_links (self)) {
    g_usleep (LINK_POLL);
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  }

  GstAggregatorPad *first = self->inputs->pad;
  g_autoptr (GstBuffer) frame = gst_aggregator_pad_peek_buffer (first);
  if (!frame && gst_aggregator_pad_is_eos (first)) {
    gst_cl_engine_drain (&self->engine);
    return GST_FLOW_EOS;
  }
  if (!frame ||
      (!advance_inputs (self, gst_cl_interval_of (first, frame)) && !timeout))
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  self->settled = 0;
  gst_cl_mixer_pad_mark_begun (first, TRUE);
  gst_aggregator_pad_drop_buffer (first);
  if (!gst_cl_buffer_is_gap (frame))
    return mix (self, frame);
  gst_cl_mixer_push_timed_event (aggregator,
      gst_event_new_gap (GST_BUFFER_PTS (frame), GST_BUFFER_DURATION (frame)));
  return GST_FLOW_OK;
}

/* States */

static gboolean
gst_cl_mixer_start (GstAggregator *aggregator)
{
  GstClMixer *self = GST_CL_MIXER (aggregator);

  self->watch = gst_cl_mixer_watch_pads (aggregator);
  return TRUE;
}

static gboolean
gst_cl_mixer_stop (GstAggregator *aggregator)
{
  GstClMixer *self = GST_CL_MIXER (aggregator);

  if (self->watch)
    gst_clock_id_unschedule (self->watch);
  g_clear_pointer (&self->watch, gst_clock_id_unref);
  for (guint i = 0; i < GST_CL_MAX_INPUTS; i++) {
    if (self->inputs[i].pad)
      gst_cl_mixer_pad_mark_begun (self->inputs[i].pad, FALSE);
    gst_cl_mixer_input_clear (&self->inputs[i], &self->engine, i);
  }
  self->settled = self->has_begun = 0;
  self->link_deadline = 0;
  return TRUE;
}

static GstStateChangeReturn
gst_cl_mixer_change_state (GstElement *element, GstStateChange transition)
{
  GstClEngine *engine = &GST_CL_MIXER (element)->engine;
  const GstStateChangeReturn result =
      gst_cl_engine_enter_state (engine, transition, FALSE)
      ? GST_ELEMENT_CLASS (parent_class)->change_state (element, transition)
      : GST_STATE_CHANGE_FAILURE;

  gst_cl_engine_leave_state (engine, transition, result);
  return result;
}

/* The type */

static void
gst_cl_mixer_constructed (GObject *object)
{
  gst_cl_engine_init (&GST_CL_MIXER (object)->engine, GST_ELEMENT (object),
      &engine_class, GST_TYPE_CL_MIXER);
  G_OBJECT_CLASS (parent_class)->constructed (object);
  gst_cl_user_settings_init (object);
}

static void
gst_cl_mixer_finalize (GObject *object)
{
  gst_cl_engine_clear (&GST_CL_MIXER (object)->engine);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
add_template (
    GstElementClass *klass, const gchar *name, GstPadDirection direction)
{
  const gboolean is_sink = direction == GST_PAD_SINK;
  g_autoptr (GstCaps) real = gst_cl_caps_new_real ();
  g_autoptr (
      GstCaps) caps = gst_cl_feature_offer (gst_caps_merge (gst_caps_ref (real),
      gst_cl_caps_convert (real, is_sink ? GST_PAD_SRC : GST_PAD_SINK, FALSE)));

  gst_element_class_add_pad_template (klass,
      gst_pad_template_new_with_gtype (name, direction,
          is_sink ? GST_PAD_REQUEST : GST_PAD_ALWAYS, caps,
          GST_TYPE_AGGREGATOR_PAD));
}

static void
gst_cl_mixer_class_init (GstClMixerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  object_class->constructed = gst_cl_mixer_constructed;
  object_class->finalize = gst_cl_mixer_finalize;
  gst_cl_user_settings_class_init (object_class, &engine_class);
  gst_cl_properties_class_init (object_class);
  engine_class.check_op = gst_cl_mixer_check_op;

  element_class->change_state = gst_cl_mixer_change_state;
  add_template (element_class, "sink_%u", GST_PAD_SINK);
  add_template (element_class, "src", GST_PAD_SRC);
  gst_element_class_set_static_metadata (element_class, "OpenCL mixer",
      "Filter/Editor/Video/Compositor",
      "Runs your own shader on several streams on an OpenCL device: for masks, "
      "differences, and dark-frame or flat-field correction",
      "The gst-opencl developers");

  aggregator_class->start = gst_cl_mixer_start;
  aggregator_class->stop = gst_cl_mixer_stop;
  aggregator_class->create_new_pad = gst_cl_mixer_create_pad;
  aggregator_class->get_next_time = gst_cl_mixer_get_next_time;
  aggregator_class->aggregate = gst_cl_mixer_aggregate;
  gst_cl_mixer_class_init_events (aggregator_class);

  g_type_ensure (GST_CL_CONSUMER_META_API_TYPE);
}

static void
gst_cl_mixer_init (GstClMixer *self)
{
}
