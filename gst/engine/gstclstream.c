/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclstream.h"

#include "memory/gstclhostframe.h"
#include "plan/gstclcover.h"
#include "plan/gstclrunner.h"

/* A sink that never maps would otherwise let the queues grow without end. An
 * upload, a kernel and a download at once keep a GPU busy. */
#define MAX_FRAMES_IN_FLIGHT 3

#define FOR_EACH_INPUT(self, input) \
  for (Input * (input) = (self)->inputs; \
       (input) < (self)->inputs + GST_CL_MAX_INPUTS; (input)++) \
    if ((input)->importer)

typedef struct
{
  GstClImporter *importer; /* NULL if there is no such input */
  gint index;

  /* The frame in hand. */
  GstBuffer *planes; /* its buffer, or what shows the planes that this hides */
  GstClPlacement placement;
  GstClInput imported;
} Input;

struct _GstClStream
{
  GstClQueues *queues;
  GstClLoader *loader;
  GstClRunner *runner;
  GstClMeter meter;
  GQueue in_flight; /* each frame's last GstClBatch */

  GstClLayout in[GST_CL_MAX_INPUTS], result, out;
  gboolean converts; /* @result to @out; otherwise those are the same */
  Input inputs[GST_CL_MAX_INPUTS];
  GstClOutput *output;

  /* The last plan, and what it was made from; no @planned_op means none. */
  GstClPlan plan;
  GstClOp *planned_op;
  GArray *planned_areas;
  GstClConversion planned_conversion;
  GstClImage planned_in[GST_CL_MAX_INPUTS], planned_out;
};

GstClStream *
gst_cl_stream_new (GstClQueues *queues, GstClLoader *loader)
{
  GstClStream *self = g_new0 (GstClStream, 1);

  self->queues = gst_object_ref (queues);
  self->loader = loader;
  self->meter = (GstClMeter){ self->in, &self->inputs[0].imported,
    .queues = queues, .loader = loader };
  self->output = gst_cl_output_new (queues);
  return self;
}

GstClOutput *
gst_cl_stream_get_output (GstClStream *self)
{
  return self->output;
}

const GstClLayout *
gst_cl_stream_get_inputs (GstClStream *self)
{
  return self->in;
}

/* Drops the finished frames, and waits until at most @limit are left. */
static gboolean
retire_frames (GstClStream *self, guint limit)
{
  while (self->in_flight.length > limit ||
      (self->in_flight.length > 0 &&
          gst_cl_batch_is_finished (g_queue_peek_head (&self->in_flight)))) {
    g_autoptr (GstClBatch) oldest = g_queue_pop_head (&self->in_flight);
    g_autoptr (GError) error = NULL;

    if (!gst_cl_batch_wait (oldest, &error))
      gst_cl_queues_fail (self->queues, error);
  }
  return !gst_cl_queues_have_failed (self->queues);
}

void
gst_cl_stream_drain (GstClStream *self)
{
  retire_frames (self, 0);
}

static void
forget_plan (GstClStream *self)
{
  gst_cl_plan_clear (&self->plan);
  g_clear_pointer (&self->planned_op, gst_cl_op_unref);
  g_clear_pointer (&self->planned_areas, g_array_unref);
}

void
gst_cl_stream_set_input (
    GstClStream *self, guint index, const GstClLayout *layout)
{
  Input *input = &self->inputs[index];

  forget_plan (self);
  g_clear_pointer (&input->importer, gst_cl_importer_free);
  self->in[index] = layout ? *layout : (GstClLayout){ 0 };
  self->planned_in[index].layout = self->in[index];
  for (gint i = 0; i < GST_CL_MAX_PLANES; i++)
    self->planned_in[index].buffers[i] = GST_CL_BUFFER_INPUT ((gint) index, i);
  input->index = (gint) index;
  input->importer = layout ? gst_cl_importer_new (self->queues, layout) : NULL;
}

static void
forget_format (GstClStream *self)
{
  gst_cl_stream_set_input (self, 0, NULL);
  gst_cl_meter_clear (&self->meter);
  g_clear_pointer (&self->runner, gst_cl_runner_free);
}

void
gst_cl_stream_free (GstClStream *self)
{
  gst_cl_stream_drain (self);
  forget_format (self);
  for (guint i = 1; i < GST_CL_MAX_INPUTS; i++)
    gst_cl_stream_set_input (self, i, NULL);
  gst_cl_output_free (self->output);
  gst_object_unref (self->queues);
  g_free (self);
}

static gboolean
fits_device (
    const GstClDevice *device, const GstClLayout *layout, GError **error)
{
  if (layout->size <= device->max_allocation)
    return TRUE;

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "A %dx%d %s frame of %" G_GUINT64_FORMAT " bytes is too large for the "
      "device %s, whose largest buffer is %" G_GUINT64_FORMAT " bytes",
      layout->width, layout->height, layout->name, layout->size, device->name,
      device->max_allocation);
  return FALSE;
}

gboolean
gst_cl_stream_configure (GstClStream *self, const GstClLayout *in,
    const GstClLayout *result, const GstClLayout *out, GError **error)
{
  const GstClDevice *device = &self->queues->context->device;

  forget_format (self);
  if (!fits_device (device, in, error) || !fits_device (device, out, error))
    return FALSE;

  gst_cl_stream_set_input (self, 0, in);
  self->converts = result != NULL;
  self->result = result ? *result : *out;
  self->planned_out.layout = self->out = *out;
  for (gint i = 0; i < GST_CL_MAX_PLANES; i++)
    self->planned_out.buffers[i] = GST_CL_BUFFER_OUTPUT;
  gst_cl_output_configure (self->output, out);
  self->runner = gst_cl_runner_new (self->queues, self->loader);
  return TRUE;
}

static gboolean
is_interlaced (const GstClLayout *layout, GstBuffer *buffer)
{
  return layout->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (layout->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

static gboolean
needs_filter (GstClStream *self, const GstClJob *job)
{
  const GstClOp *op = job->op;
  const gboolean idle = (job->areas->len == 0 && !op->scope.inverted) ||
      (op->klass->is_idle && op->klass->is_idle (op, self->in));

  return op->klass->launch &&
      (!idle || op->history || op->has_state ||
          self->in->name != self->result.name);
}

static gboolean
needs_conversion (GstClStream *self, const GstClJob *job)
{
  return self->converts &&
      !gst_cl_conversion_is_idle (&job->conversion, &self->result, &self->out);
}

static gboolean
can_pass_through (GstClStream *self, const GstClJob *job)
{
  GstBuffer *buffer = job->buffers[0];
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  return !needs_filter (self, job) && !needs_conversion (self, job) &&
      !(gst_cl_layout_applies_crop (self->in, crop) && (crop->x || crop->y)) &&
      gst_cl_output_accepts (self->output, buffer,
          self->inputs->planes == buffer ? &self->inputs->placement : NULL);
}

static void
plan_frame (GstClStream *self, const GstClJob *job)
{
  GstClPlan *plan = &self->plan;
  GstClImage result = self->planned_in[0];
  g_autoptr (GArray) none = gst_cl_areas_new ();

  /* With no areas, a filter copies. */
  if (!needs_conversion (self, job) && !self->out.group_samples) {
    gst_cl_plan_filter (plan, job->op, self->planned_in, &self->planned_out,
        job->op->klass->launch ? job->areas : none);
    return;
  }

  if (needs_filter (self, job)) {
    result = gst_cl_plan_add_image (plan, "filtered", &self->result);
    memcpy (result.layout.placement.missing_rows,
        self->planned_in->layout.placement.missing_rows,
        sizeof (result.layout.placement.missing_rows));
    gst_cl_plan_filter (plan, job->op, self->planned_in, &result, job->areas);
  }
  gst_cl_plan_conversion (plan, &job->conversion, &result, &self->planned_out);
}

/* Says whether it was there already. */
static gboolean
place_image (GstClImage *image, const GstClPlacement *placement)
{
  const gboolean stays =
      memcmp (&image->layout.placement, placement, sizeof (*placement)) == 0;

  image->layout.placement = *placement;
  return stays;
}

static gboolean
has_plan_for (GstClStream *self, const GstClJob *job)
{
  const GstClMoment *planned = &self->plan.moment, *moment = &job->moment;
  const GArray *areas = job->areas;

  return self->planned_op == job->op && !job->op->code &&
      planned->range.low == moment->range.low &&
      planned->range.high == moment->range.high &&
      planned->interlaced == moment->interlaced &&
      gst_cl_conversion_equal (&self->planned_conversion, &job->conversion) &&
      self->planned_areas->len == areas->len &&
      (areas->len == 0 ||
          memcmp (self->planned_areas->data, areas->data,
              areas->len * sizeof (GstClArea)) == 0);
}

static gboolean
ensure_plan (GstClStream *self, const GstClJob *job,
    const GstClPlacement *target, GError **error)
{
  GstClPlan *plan = &self->plan;
  gboolean stays = place_image (&self->planned_out, target);

  FOR_EACH_INPUT (self, input)
    stays &= place_image (
        &self->planned_in[input->index], &input->imported.placement);
  if (stays && has_plan_for (self, job))
    return TRUE;

  forget_plan (self);
  gst_cl_plan_init (
      plan, &self->queues->context->device, &job->moment, self->planned_in);
  plan_frame (self, job);
  if (!gst_cl_loader_load (self->loader, plan->variants, job->pad, error) ||
      !gst_cl_runner_prepare (self->runner, plan, error))
    return FALSE;

  self->planned_op = gst_cl_op_ref (job->op);
  self->planned_areas = g_array_ref (job->areas);
  self->planned_conversion = job->conversion;
  return TRUE;
}

/* Downstream reads the chroma row that the input lacked, so it gets the one
 * above it in the bottom field. */
static gboolean
fill_missing_rows (
    GstClStream *self, cl_mem target, GstClBatch *batch, GError **error)
{
  const GstClLayout *out = &self->planned_out.layout;

  for (gint i = 0; i < out->n_planes; i++) {
    const gint64 offset = out->placement.offset[i];
    const gint64 stride = out->placement.stride[i];
    const gint rows = out->planes[i].rows;

    if (self->planned_in->layout.placement.missing_rows[i] &&
        out->planes[i].field_rows > rows &&
        !gst_cl_batch_copy_within (batch, target,
            offset + MAX (rows - 2, 0) * stride, offset + rows * stride,
            gst_cl_layout_row_bytes (out, i), error))
      return FALSE;
  }
  return TRUE;
}

static GstBuffer *
write_frame (
    GstClStream *self, const GstClJob *job, GstClBatch *kernels, GError **error)
{
  GstClPlacement placement;
  cl_mem target =
      gst_cl_output_begin (self->output, kernels, &placement, error);
  cl_mem frames[GST_CL_BUFFER_FIRST_NAMED] = { [GST_CL_BUFFER_OUTPUT] =
                                                   target };

  FOR_EACH_INPUT (self, input)
    memcpy (frames + GST_CL_BUFFER_INPUT (input->index, 0),
        input->imported.buffers, sizeof (input->imported.buffers));
  return target && ensure_plan (self, job, &placement, error) &&
          gst_cl_runner_run (
              self->runner, &self->plan, frames, kernels, error) &&
          (needs_conversion (self, job) ||
              fill_missing_rows (self, target, kernels, error)) &&
          gst_cl_batch_submit (kernels, error)
      ? gst_cl_output_finish (self->output, kernels, &self->in_flight, error)
      : NULL;
}

/* Measuring waits for @batch, and so replaces it. */
static gboolean
import_frames (
    GstClStream *self, GstClJob *job, GstClBatch **batch, GError **error)
{
  FOR_EACH_INPUT (self, input) {
    if (!gst_cl_importer_begin (input->importer, input->planes,
            &input->placement, *batch, &input->imported, error))
      return FALSE;
  }
  if (!job->op->measures)
    return TRUE;

  g_autoptr (GstClBatch) arrival = *batch;
  *batch = gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);
  self->meter.pad = job->pad;
  return gst_cl_batch_wait (arrival, error) &&
      job->measure (job->element, job, &self->meter, error);
}

static GstBuffer *
work (GstClStream *self, GstClJob *job, GError **error)
{
  g_autoptr (GstClBatch) kernels =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);
  const gboolean writes = job->op->klass->launch || self->converts;
  GstBuffer *frame = NULL;

  if (import_frames (self, job, &kernels, error))
    frame = writes ? write_frame (self, job, kernels, error) : job->buffers[0];
  if (!frame || !writes)
    gst_cl_batch_wait (kernels, NULL);
  gst_cl_queues_count (
      self->queues, GST_CL_COUNT_TIMED_FRAMES, frame && !writes);

  gst_cl_output_end (self->output);
  FOR_EACH_INPUT (self, input)
    gst_cl_importer_end (input->importer, kernels);
  return frame;
}

static gboolean
find_planes (
    Input *input, const GstClLayout *layout, GstBuffer *buffer, GError **error)
{
  input->planes = gst_cl_buffer_hides_planes (buffer, layout)
      ? gst_cl_buffer_expose_planes (buffer, layout, GST_MAP_READ, error)
      : gst_buffer_ref (buffer);
  return input->planes &&
      gst_cl_layout_place (layout, input->planes, &input->placement, error);
}

static GstBuffer *
make_frame (GstClStream *self, GstClJob *job, GError **error)
{
  GstBuffer *buffer = job->buffers[0];

  /* It only marks a time without a picture. */
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0)
    return buffer;

  FOR_EACH_INPUT (self, input) {
    if (!find_planes (
            input, &self->in[input->index], job->buffers[input->index], error))
      return NULL;
  }
  job->moment.interlaced = is_interlaced (self->in, buffer);
  if (self->converts &&
      !gst_cl_conversion_check (&job->conversion, &self->result, &self->out,
          job->moment.interlaced, error))
    return NULL;
  if (job->op->klass->launch || self->converts
          ? can_pass_through (self, job)
          : job->areas->len == 0 && !job->op->scope.inverted)
    return buffer;
  return work (self, job, error);
}

GstFlowReturn
gst_cl_stream_run (GstClStream *self, GstClJob *job, GstBuffer **output)
{
  g_autoptr (GError) error = NULL;

  if (!self->runner || !retire_frames (self, MAX_FRAMES_IN_FLIGHT - 1))
    return GST_FLOW_ERROR;

  GstBuffer *frame = make_frame (self, job, &error);
  FOR_EACH_INPUT (self, input)
    gst_clear_buffer (&input->planes);
  if (error)
    gst_cl_queues_fail (self->queues, error);
  if (!frame)
    return error ? GST_FLOW_ERROR : GST_FLOW_FLUSHING;

  /* A frame that is already known to have failed goes no further. */
  if (!retire_frames (self, MAX_FRAMES_IN_FLIGHT)) {
    if (frame != job->buffers[0])
      gst_buffer_unref (frame);
    return GST_FLOW_ERROR;
  }
  *output = frame;
  return GST_FLOW_OK;
}
