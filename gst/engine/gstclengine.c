/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclengine.h"

#include "gstclproperties.h"
#include "memory/gstclpool.h"
#include "runtime/gstcldebug.h"
#include "runtime/gstclsharing.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_engine_debug);
#define GST_CAT_DEFAULT gst_cl_engine_debug

static G_DEFINE_QUARK (GstClEngine, engine);

GstClEngine *
gst_cl_engine_of (gpointer element)
{
  return g_object_get_qdata (element, engine_quark ());
}

void
gst_cl_engine_init (GstClEngine *self, GstElement *element,
    const GstClEngineClass *klass, GType base)
{
  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_engine_debug, "clfilter", "OpenCL video elements");
  self->element = element;
  self->klass = klass;
  g_object_set_qdata (G_OBJECT (element), engine_quark (), self);
  g_rec_mutex_init (&self->lock);
  self->last_stats = gst_cl_queues_get_stats (NULL);
  gst_cl_settings_init (&self->settings, G_OBJECT (element), base);
  gst_cl_properties_check (self, NULL);
}

void
gst_cl_engine_clear (GstClEngine *self)
{
  gst_cl_settings_clear (&self->settings);
  g_clear_pointer (&self->newest_op, gst_cl_op_unref);
  gst_clear_object (&self->context);
  g_free (self->opened_device);
  gst_structure_free (self->last_stats);
  g_rec_mutex_clear (&self->lock);
}

/* Posts @error if there is one, and says whether there was none. */
static gboolean
report (GstClEngine *self, const GError *error)
{
  if (error)
    GST_CL_POST (self->element, GST_MESSAGE_ERROR, error);
  return error == NULL;
}

/* States */

static gboolean
open_device (GstClEngine *self, GError **error)
{
  g_autofree gchar *device = NULL;

  g_object_get (self->element, "device", &device, NULL);
  if (self->context && g_strcmp0 (device, self->opened_device) == 0)
    return TRUE;

  GstClContext *context =
      gst_cl_sharing_find_context (self->element, device, error);
  if (!context)
    return FALSE;

  GST_INFO_OBJECT (self->element, "device %s, %s variants, %s transfer",
      context->device.name, context->device.cpu_variants ? "CPU" : "GPU",
      gst_cl_transfer_get_name (context->device.transfer));
  GST_CL_ENGINE_LOCK_SCOPE (self);
  gst_clear_object (&self->context);
  self->context = context;
  g_free (self->opened_device);
  self->opened_device = g_steal_pointer (&device);
  return TRUE;
}

/* From here on, a bad change is refused at once. */
static gboolean
check_settings (GstClEngine *self, GError **error)
{
  GST_CL_ENGINE_LOCK_SCOPE (self);
  self->started = gst_cl_properties_check (self, error);
  return self->started;
}

/* For the stream's formats or, until it has any, for all. */
static gboolean
load_code (GstClEngine *self, const GstClOp *op, GstPad *pad, GError **error)
{
  g_autoptr (GPtrArray) variants = gst_cl_variants_new ();

  gst_cl_op_list_code (op,
      self->has_caps ? gst_cl_stream_get_inputs (self->stream) : NULL,
      &self->result, variants);
  if (gst_cl_loader_load (self->loader, variants, pad, error))
    return TRUE;
  if (*error)
    op->klass->explain (op, *error);
  return FALSE;
}

/* @pad is the sink pad if this is the streaming thread, and otherwise NULL. */
static void
open_stream (GstClEngine *self, GstPad *pad, GError **error)
{
  gboolean preload = FALSE;

  if (!open_device (self, error) || !check_settings (self, error))
    return;

  GstClQueues *queues = gst_cl_queues_new (self->context, self->element, error);
  if (!queues)
    return;

  g_rec_mutex_lock (&self->lock);
  self->queues = queues;
  self->loader = gst_cl_loader_new (queues);
  self->stream = gst_cl_stream_new (queues, self->loader);
  g_autoptr (GstClOp) op = gst_cl_op_ref (self->newest_op);
  gst_structure_get_boolean (op->values, "preload", &preload);
  self->has_kernel = preload;
  g_rec_mutex_unlock (&self->lock);

  g_autoptr (GPtrArray) variants = preload
      ? gst_cl_op_list_variants (op->klass, &self->context->device, NULL, NULL)
      : NULL;
  if (variants && gst_cl_loader_load (self->loader, variants, pad, error))
    load_code (self, op, pad, error);
}

gboolean
gst_cl_engine_ensure_stream (GstClEngine *self, GstPad *pad)
{
  g_autoptr (GError) error = NULL;

  if (!self->stream && !self->failed) {
    open_stream (self, pad, &error);
    self->failed = !report (self, error);
  }
  return !self->failed;
}

static void
close_stream (GstClEngine *self)
{
  g_clear_pointer (&self->stream, gst_cl_stream_free);
  g_clear_pointer (&self->loader, gst_cl_loader_free);
  g_clear_pointer (&self->caps_error, g_free);
  g_clear_pointer (&self->last_op, gst_cl_op_unref);
  self->moment = (GstClMoment){ 0 };
  gst_cl_regions_clear (&self->regions);
  gst_cl_warnings_clear (&self->warnings);

  GST_CL_ENGINE_LOCK_SCOPE (self);
  if (self->queues) {
    gst_structure_free (self->last_stats);
    self->last_stats = gst_cl_queues_get_stats (self->queues);
  }
  gst_clear_object (&self->queues);
  g_clear_pointer (&self->op, gst_cl_op_unref);
  g_clear_pointer (&self->building, gst_cl_op_unref);
  g_clear_pointer (&self->interim_op, gst_cl_op_unref);
  gst_clear_structure (&self->settings.held);
  self->edit_deadline = 0;
  self->started = self->has_caps = self->has_kernel = self->failed = FALSE;
}

gboolean
gst_cl_engine_enter_state (
    GstClEngine *self, GstStateChange transition, gboolean is_fed)
{
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !is_fed)
    open_device (self, &error);
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      check_settings (self, &error) && !is_fed)
    open_stream (self, NULL, &error);
  return report (self, error);
}

void
gst_cl_engine_leave_state (
    GstClEngine *self, GstStateChange transition, GstStateChangeReturn result)
{
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
          result == GST_STATE_CHANGE_FAILURE))
    close_stream (self);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL) {
    GST_CL_ENGINE_LOCK_SCOPE (self);
    gst_clear_object (&self->context);
  }
}

/* Negotiation */

GstClOp *
gst_cl_engine_ref_op (GstClEngine *self)
{
  GST_CL_ENGINE_LOCK_SCOPE (self);
  return gst_cl_op_ref (self->op ? self->op : self->newest_op);
}

GstCaps *
gst_cl_engine_suit_caps (GstClEngine *self, GstCaps *caps, const GstCaps *offer)
{
  GST_CL_ENGINE_LOCK_SCOPE (self);
  return gst_cl_feature_suit (
      caps, offer, self->context ? &self->context->device : NULL);
}

void
gst_cl_engine_take_op (GstClEngine *self)
{
  GST_CL_ENGINE_LOCK_SCOPE (self);
  g_clear_pointer (&self->op, gst_cl_op_unref);
  self->op =
      gst_cl_op_ref (self->interim_op ? self->interim_op : self->newest_op);
}

static gboolean
accept_layouts (GstClEngine *self, const GstClLayout *in,
    const GstClLayout *result, const GstClLayout *out, GError **error)
{
  const GstClOpClass *klass = self->op->klass;

  if ((klass->launch || klass->converts) && GST_CL_LAYOUT_IS_FLOAT (out) &&
      out->placement.stride[0] != gst_cl_layout_row_bytes (out, 0))
    return GST_CL_BAD_SETTING (error,
        "Downstream asks for a stride, but output rows are tightly packed");

  GST_CL_ENGINE_LOCK_SCOPE (self);
  self->in = *in;
  self->out = *out;
  self->result = klass->converts ? *out : *result;
  self->has_caps = gst_cl_op_check (self->op, in, &self->result, error) &&
      gst_cl_op_check (self->newest_op, in, &self->result, error);
  return self->has_caps;
}

static GPtrArray *
list_conversions (GstClEngine *self)
{
  GPtrArray *variants = gst_cl_variants_new ();

  if (self->op->klass->converts)
    self->op->klass->list_conversions (
        self->op, &self->context->device, &self->in, &self->out, variants);
  else
    gst_cl_conversion_list_variants (&gst_cl_plain_conversion, FALSE,
        &self->context->device, &self->result, &self->out, variants);
  return variants;
}

/* There are too many pairs of formats to do this before they are known. */
static gboolean
preload_conversions (GstClEngine *self, GstPad *pad, GError **error)
{
  gboolean preload = FALSE;

  gst_structure_get_boolean (self->op->values, "preload", &preload);
  g_autoptr (GPtrArray) variants = preload ? list_conversions (self) : NULL;
  return !variants || gst_cl_loader_load (self->loader, variants, pad, error) ||
      !*error;
}

gboolean
gst_cl_engine_set_caps (GstClEngine *self, GstPad *pad, GstCaps *in_caps,
    GstCaps *unconverted, GstCaps *out_caps)
{
  g_autoptr (GError) error = NULL;
  GstClLayout in, result, out;

  if (gst_cl_feature_get_layout (&in, in_caps, &error) &&
      gst_cl_feature_get_layout (&out, out_caps, &error) &&
      gst_cl_feature_get_layout (
          &result, unconverted ? unconverted : out_caps, &error) &&
      accept_layouts (self, &in, &result, &out, &error) &&
      gst_cl_stream_configure (
          self->stream, &in, unconverted ? &result : NULL, &out, &error) &&
      (!unconverted || preload_conversions (self, pad, &error)))
    GST_INFO_OBJECT (self->element, "%dx%d %s to %dx%d %s", in.width, in.height,
        in.name, out.width, out.height, out.name);
  g_clear_pointer (&self->last_op, gst_cl_op_unref);
  self->asked_helper = FALSE;

  /* Upstream sends refused caps again with every later event and buffer. */
  if (error && g_strcmp0 (error->message, self->caps_error) != 0)
    report (self, error);
  g_free (self->caps_error);
  self->caps_error = error ? g_strdup (error->message) : NULL;
  return error == NULL;
}

gboolean
gst_cl_engine_propose_allocation (GstClEngine *self, GstQuery *query)
{
  /* An idle filter pushes upstream's own buffers, and may fall idle any time.
   */
  return gst_cl_pool_propose (self->queues, query,
      self->in.name == self->out.name ? self->downstream_holds : 0);
}

void
gst_cl_engine_decide_allocation (GstClEngine *self, GstQuery *query)
{
  self->downstream_holds = gst_cl_output_decide_allocation (
      gst_cl_stream_get_output (self->stream), query);
}

/* Frames */

static GstClockTime
get_stream_time (const GstSegment *segment, GstBuffer *buffer)
{
  return segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (
            segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
}

void
gst_cl_engine_begin_frame (GstClEngine *self, GstPad *pad,
    const GstSegment *segment, GstBuffer *buffer)
{
  const GstClockTime time = get_stream_time (segment, buffer);
  GstObject *object = GST_OBJECT (self->element);

  if (GST_CLOCK_TIME_IS_VALID (time) &&
      gst_object_has_active_control_bindings (object))
    gst_object_sync_values (object, time);
  if (GST_CLOCK_TIME_IS_VALID (time) && self->klass->sync_children)
    self->klass->sync_children (self->element, time);
  if (self->has_caps)
    gst_cl_properties_follow_edits (self, pad);
  gst_cl_engine_take_op (self);
  if (!self->has_caps)
    return;

  g_autoptr (GHashTable) passed_over = g_hash_table_new (NULL, NULL);
  gst_cl_regions_observe (
      &self->regions, &self->op->scope, &self->in, buffer, passed_over);
  gst_cl_warnings_post_labels (&self->warnings, self->element, passed_over);
}

/* Also for a frame that it leaves alone, so that a mistake shows at once. */
static gboolean
prepare_code (GstClEngine *self, GstClJob *job, GError **error)
{
  GstClMoment *moment = &self->moment;
  const GstClOp *last = self->last_op;

  if ((self->klass->check_op &&
          !self->klass->check_op (self->element, job->op, error)) ||
      !load_code (self, job->op, job->pad, error))
    return FALSE;
  if (gst_buffer_get_size (job->buffers[0]) == 0)
    return TRUE;

  moment->is_new_code =
      !last || (last != job->op && !g_str_equal (last->code, job->op->code));
  if (moment->is_new_code)
    gst_cl_loader_keep_code (self->loader, job->op->code);
  if (GST_CLOCK_TIME_IS_VALID (job->stream_time))
    moment->time = (gfloat) ((gdouble) job->stream_time / GST_SECOND);

  moment->n_kept =
      last && last->history == job->op->history ? moment->n_kept + 1 : 0;
  job->moment = *moment;
  moment->number = (gint) ((moment->number + 1U) & G_MAXINT);
  g_clear_pointer (&self->last_op, gst_cl_op_unref);
  self->last_op = gst_cl_op_ref (job->op);
  return TRUE;
}

/* For later settings. */
static void
ask_helper (GstClEngine *self)
{
  g_autoptr (GPtrArray) variants = self->op->klass->converts
      ? list_conversions (self)
      : gst_cl_op_list_variants (
            self->op->klass, &self->context->device, &self->in, &self->result);

  for (guint i = 0; i < variants->len; i++)
    gst_cl_helper_request (self->context->idle_helper, variants->pdata[i]);
  self->asked_helper = TRUE;
}

GstFlowReturn
gst_cl_engine_run (GstClEngine *self, GstClJob *job, const GstSegment *segment,
    GstBuffer **output)
{
  GstBuffer *buffer = job->buffers[0];
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_OK;
  guint boxes;
  g_autoptr (GArray) areas =
      gst_cl_regions_list_areas (&self->regions, self->op, &self->in, &boxes);

  job->op = self->op;
  job->areas = areas;
  job->stream_time = get_stream_time (segment, buffer);
  job->running_time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (
            segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
  job->measure = self->klass->measure;
  job->element = self->element;

  gst_cl_queues_count (self->queues, GST_CL_COUNT_REGIONS, boxes);
  gst_cl_queues_count (self->queues, GST_CL_COUNT_FRAMES_WITHOUT_REGION,
      job->op->scope.labels && boxes == 0);
  gst_cl_warnings_post (&self->warnings, self->element, job->op, &self->in,
      &self->result, buffer);
  if (job->op->code && !prepare_code (self, job, &error))
    return report (self, error) ? GST_FLOW_FLUSHING : GST_FLOW_ERROR;

  if (self->klass->skips_frame && self->klass->skips_frame (self->element, job))
    *output = buffer;
  else
    flow = gst_cl_stream_run (self->stream, job, output);
  if (flow == GST_FLOW_OK && !self->asked_helper)
    ask_helper (self);
  gst_cl_queues_count (self->queues, GST_CL_COUNT_FRAMES, flow == GST_FLOW_OK);
  return flow;
}

void
gst_cl_engine_flush (GstClEngine *self)
{
  gst_cl_regions_clear (&self->regions);
  g_clear_pointer (&self->last_op, gst_cl_op_unref);
}

void
gst_cl_engine_drain (GstClEngine *self)
{
  if (self->stream)
    gst_cl_stream_drain (self->stream);
}
