/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclstream.h"

#include "memory/gstclexporter.h"
#include "memory/gstclpool.h"
#include "plan/gstclcover.h"
#include "plan/gstclrunner.h"
#include "runtime/gstcldebug.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_stream_debug);
#define GST_CAT_DEFAULT gst_cl_stream_debug

/* A sink that never maps would otherwise let the queues grow without end. An
 * upload, a kernel and a download at once keep a GPU busy. */
#define MAX_FRAMES_IN_FLIGHT 3

struct _GstClStream
{
  GstClQueues *queues;
  const GstClOpClass *klass;
  GstClLoader *loader;
  GQueue in_flight; /* each frame's last GstClBatch */

  GstClLayout in, out;
  /* NULL until it is configured. Recycled memory of another format would have
   * picture in its padding, so each has its own allocator. */
  GstClImporter *importer;
  GstClRunner *runner;
  GstClAllocator *allocator;
  GstClExporter *exporter; /* or NULL */
  guint downstream_holds;  /* buffers */
  gboolean downstream_reads_on_device, downstream_needs_device;
  gboolean downstream_takes_strides;
  gboolean asked_helper;

  GstClMeter meter;
  GstClMeasureFunc measure;
  gpointer measure_data;
  GstClRange range; /* of the last frame that was measured */

  /* The last plan, and what it was made from; no @planned_op means none. */
  GstClPlan plan;
  GstClOp *planned_op;
  GArray *planned_areas;
  GstClImage planned_in, planned_out;
};

GstClStream *
gst_cl_stream_new (GstClQueues *queues, const GstClOpClass *klass)
{
  GstClStream *self = g_new0 (GstClStream, 1);
  GST_CL_DEBUG_CATEGORY_INIT_ONCE (gst_cl_stream_debug, "clstream",
      "Frames on their way through an OpenCL device");
  self->queues = gst_object_ref (queues);
  self->klass = klass;
  self->loader = gst_cl_loader_new (queues);
  return self;
}

GstClLoader *
gst_cl_stream_get_loader (GstClStream *self)
{
  return self->loader;
}

void
gst_cl_stream_set_measure_func (
    GstClStream *self, GstClMeasureFunc func, gpointer user_data)
{
  self->meter = (GstClMeter){
    .layout = &self->in, .queues = self->queues, .loader = self->loader
  };
  self->measure = func;
  self->measure_data = user_data;
}

gboolean
gst_cl_stream_preload (GstClStream *self, GstPad *pad, GError **error)
{
  g_autoptr (GPtrArray) variants = gst_cl_op_list_variants (
      self->klass, &self->queues->context->device, NULL, NULL);

  return gst_cl_loader_load (self->loader, variants, pad, error);
}

/* For later settings. */
static void
ask_helper (GstClStream *self)
{
  GstClContext *context = self->queues->context;
  g_autoptr (GPtrArray) variants = gst_cl_op_list_variants (
      self->klass, &context->device, &self->in, &self->out);

  for (guint i = 0; i < variants->len; i++)
    gst_cl_helper_request (context->idle_helper, variants->pdata[i]);
  self->asked_helper = TRUE;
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

static void
forget_format (GstClStream *self)
{
  forget_plan (self);
  self->asked_helper = FALSE;
  gst_cl_meter_clear (&self->meter);
  g_clear_pointer (&self->runner, gst_cl_runner_free);
  g_clear_pointer (&self->importer, gst_cl_importer_free);
  g_clear_pointer (&self->exporter, gst_cl_exporter_free);
  if (self->allocator)
    gst_cl_allocator_retire (self->allocator);
  gst_clear_object (&self->allocator);
}

void
gst_cl_stream_free (GstClStream *self)
{
  gst_cl_stream_drain (self);
  forget_format (self);
  gst_cl_loader_free (self->loader);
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
    const GstClLayout *out, GError **error)
{
  const GstClDevice *device = &self->queues->context->device;

  forget_format (self);
  if (!fits_device (device, in, error) || !fits_device (device, out, error))
    return FALSE;

  self->in = *in;
  self->out = *out;
  self->runner = gst_cl_runner_new (self->queues, self->loader);
  self->importer = gst_cl_importer_new (self->queues, in);
  self->allocator = gst_cl_allocator_new (self->queues);
  return TRUE;
}

gboolean
gst_cl_stream_propose_allocation (GstClStream *self, GstQuery *query)
{
  GstClLayout layout;
  GstCaps *caps;
  gboolean need_pool;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!caps || !gst_caps_is_fixed (caps) ||
      !gst_cl_layout_from_caps (&layout, caps, NULL))
    return FALSE;

  gst_query_add_allocation_meta (query, GST_CL_CONSUMER_META_API_TYPE, NULL);
  if (layout.format != GST_VIDEO_FORMAT_UNKNOWN)
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (layout.size > G_MAXUINT)
    return TRUE;

  g_autoptr (GstClAllocator) allocator = gst_cl_allocator_new (self->queues);
  g_autoptr (GstBufferPool) pool = need_pool
      ? gst_cl_pool_new (GST_ALLOCATOR (allocator), caps, &layout)
      : NULL;
  /* An idle filter pushes upstream's own buffers, and may fall idle any time.
   */
  const guint held =
      self->in.name == self->out.name ? self->downstream_holds : 0;
  gst_query_add_allocation_pool (
      query, pool, layout.size, GST_CL_POOL_MIN_BUFFERS + held, 0);
  gst_query_add_allocation_param (query, GST_ALLOCATOR (allocator), NULL);
  return TRUE;
}

void
gst_cl_stream_decide_allocation (GstClStream *self, GstQuery *query)
{
  self->downstream_needs_device = gst_cl_feature_is_negotiated (query);
  self->downstream_reads_on_device = self->downstream_needs_device ||
      gst_query_find_allocation_meta (
          query, GST_CL_CONSUMER_META_API_TYPE, NULL);
  self->downstream_takes_strides =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);

  g_clear_pointer (&self->exporter, gst_cl_exporter_free);
  if (self->importer && !self->downstream_reads_on_device)
    self->exporter = gst_cl_exporter_new (self->queues, &self->out, query);
  GST_INFO_OBJECT (self->queues, "output %s%s",
      self->downstream_reads_on_device ? "stays on the device"
                                       : "goes to the host",
      self->exporter ? ", in downstream's memory" : "");

  /* The parent class would configure and fill a pool that is left here. */
  self->downstream_holds = 0;
  while (gst_query_get_n_allocation_pools (query) > 0) {
    guint min_buffers;

    gst_query_parse_nth_allocation_pool (
        query, 0, NULL, NULL, &min_buffers, NULL);
    self->downstream_holds = MAX (self->downstream_holds, min_buffers);
    gst_query_remove_nth_allocation_pool (query, 0);
  }
}

static gboolean
is_interlaced (const GstClLayout *layout, GstBuffer *buffer)
{
  return layout->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (layout->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

/* One frame's work. */
typedef struct
{
  GstClOp *op;
  GstPad *pad;
  GstBuffer *buffer;
  GstBuffer *exposed; /* its planes, if it hides them */
  GstClPlacement placement;
  GArray *areas;
} Job;

static GstBuffer *
job_planes (const Job *job)
{
  return job->exposed ? job->exposed : job->buffer;
}

/* Whether downstream would find the picture in the input buffer. */
static gboolean
downstream_can_read (GstClStream *self, const Job *job)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (job->buffer);

  if ((self->exporter &&
          !gst_cl_exporter_accepts (self->exporter, job->buffer)) ||
      (self->downstream_needs_device &&
          !gst_cl_buffer_is_on_device (job->buffer, self->queues->context)) ||
      (gst_cl_layout_applies_crop (&self->in, crop) && (crop->x || crop->y)))
    return FALSE;
  if (self->downstream_takes_strides &&
      self->in.format != GST_VIDEO_FORMAT_UNKNOWN)
    return TRUE;
  return !job->exposed &&
      memcmp (&job->placement, &self->out.placement, sizeof (job->placement)) ==
      0;
}

static gboolean
can_pass_through (GstClStream *self, const Job *job)
{
  const GstClOp *op = job->op;
  const gboolean idle = (job->areas->len == 0 && !op->scope.inverted) ||
      (op->klass->is_idle && op->klass->is_idle (op, &self->in));

  return idle && !op->needs_every_frame && self->in.name == self->out.name &&
      downstream_can_read (self, job);
}

static gboolean
has_plan_for (GstClStream *self, const Job *job, const GstClPlacement *source,
    const GstClPlacement *target)
{
  const GArray *areas = job->areas;

  return self->planned_op == job->op &&
      self->plan.range.low == self->range.low &&
      self->plan.range.high == self->range.high &&
      self->plan.interlaced == is_interlaced (&self->in, job->buffer) &&
      memcmp (&self->planned_in.layout.placement, source, sizeof (*source)) ==
      0 &&
      memcmp (&self->planned_out.layout.placement, target, sizeof (*target)) ==
      0 &&
      self->planned_areas->len == areas->len &&
      (areas->len == 0 ||
          memcmp (self->planned_areas->data, areas->data,
              areas->len * sizeof (GstClArea)) == 0);
}

static gboolean
ensure_plan (GstClStream *self, const Job *job, const GstClPlacement *source,
    const GstClPlacement *target, GError **error)
{
  GstClPlan *plan = &self->plan;

  if (has_plan_for (self, job, source, target))
    return TRUE;

  forget_plan (self);
  self->planned_in.layout = self->in;
  self->planned_in.layout.placement = *source;
  self->planned_out.layout = self->out;
  self->planned_out.layout.placement = *target;
  for (gint i = 0; i < GST_CL_MAX_PLANES; i++) {
    self->planned_in.buffers[i] = GST_CL_BUFFER_INPUT (0, i);
    self->planned_out.buffers[i] = GST_CL_BUFFER_OUTPUT;
  }
  gst_cl_plan_init (plan, &self->queues->context->device,
      is_interlaced (&self->in, job->buffer));
  plan->range = self->range;
  gst_cl_plan_filter (
      plan, job->op, &self->planned_in, &self->planned_out, job->areas);
  if (!gst_cl_loader_load (self->loader, plan->variants, job->pad, error) ||
      !gst_cl_runner_prepare (self->runner, plan, error))
    return FALSE;

  self->planned_op = gst_cl_op_ref (job->op);
  self->planned_areas = g_array_ref (job->areas);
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

    if (self->planned_in.layout.placement.missing_rows[i] &&
        out->planes[i].field_rows > rows &&
        !gst_cl_batch_copy_within (batch, target,
            offset + MAX (rows - 2, 0) * stride, offset + rows * stride,
            gst_cl_layout_row_bytes (out, i), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
start_kernels (GstClStream *self, const GstClInput *input, cl_mem target,
    GstClBatch *batch, GError **error)
{
  cl_mem frames[GST_CL_BUFFER_FIRST_NAMED] = { [GST_CL_BUFFER_OUTPUT] =
                                                   target };

  memcpy (frames + GST_CL_BUFFER_INPUT (0, 0), input->buffers,
      sizeof (input->buffers));
  return gst_cl_runner_run (self->runner, &self->plan, frames, batch, error) &&
      fill_missing_rows (self, target, batch, error) &&
      gst_cl_batch_submit (batch, error);
}

static gboolean
start_into_block (GstClStream *self, const GstClInput *input,
    GstClBlock *output, GstClBatch *kernels, GError **error)
{
  if (!self->downstream_reads_on_device)
    gst_cl_allocator_pass_on_buffer (self->allocator, output);

  cl_mem target = gst_cl_block_begin_write (output, kernels, error);
  if (!target || !start_kernels (self, input, target, kernels, error))
    return FALSE;

  gst_cl_block_end_write (output, kernels);
  GstClBatch *last = self->downstream_reads_on_device
      ? gst_cl_batch_ref (kernels)
      : gst_cl_block_download (output, error);
  if (last)
    g_queue_push_tail (&self->in_flight, last);
  return last != NULL;
}

/* Follow it with gst_cl_importer_end(). Measuring waits for @batch, and so
 * replaces it. */
static gboolean
import_frame (GstClStream *self, const Job *job, GstClBatch **batch,
    GstClInput *input, GError **error)
{
  if (!gst_cl_importer_begin (self->importer, job_planes (job), &job->placement,
          *batch, input, error))
    return FALSE;
  if (!job->op->measures)
    return TRUE;

  g_autoptr (GstClBatch) arrival = *batch;
  *batch = gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);
  self->meter.input = input;
  self->meter.pad = job->pad;
  return gst_cl_batch_wait (arrival, error) &&
      self->measure (self->measure_data, job->op, &self->meter, job->buffer,
          job->areas, &self->range, error);
}

static gboolean
only_measure (GstClStream *self, const Job *job, GError **error)
{
  if (job->areas->len == 0 && !job->op->scope.inverted)
    return TRUE;

  g_autoptr (GstClBatch) batch =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);
  GstClInput input;
  const gboolean measured = import_frame (self, job, &batch, &input, error);

  gst_cl_batch_wait (batch, NULL);
  gst_cl_importer_end (self->importer, batch);
  gst_cl_queues_count (self->queues, GST_CL_COUNT_TIMED_FRAMES, measured);
  return measured;
}

/* With no @output, kernels write the exporter's frame, and it waits for them.
 */
static gboolean
start_frame (
    GstClStream *self, const Job *job, GstClBlock *output, GError **error)
{
  g_autoptr (GstClBatch) kernels =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);
  GstClPlacement placement = self->out.placement;
  cl_mem exported =
      output ? NULL : gst_cl_exporter_get_target (self->exporter, &placement);
  GstClInput input;

  const gboolean started = import_frame (self, job, &kernels, &input, error) &&
      ensure_plan (self, job, &input.placement, &placement, error) &&
      (output ? start_into_block (self, &input, output, kernels, error)
              : start_kernels (self, &input, exported, kernels, error) &&
                  gst_cl_exporter_collect (self->exporter, kernels, error));

  if (!started)
    gst_cl_batch_wait (kernels, NULL);
  gst_cl_importer_end (self->importer, kernels);
  return started;
}

static GstBuffer *
filter_into_own_memory (GstClStream *self, const Job *job, GError **error)
{
  g_autoptr (GstMemory) memory =
      gst_cl_allocator_alloc (self->allocator, self->out.size, error);

  if (!memory ||
      !start_frame (self, job,
          gst_cl_memory_get_block (memory, self->queues->context), error))
    return NULL;

  GstBuffer *output = gst_buffer_new ();
  gst_buffer_append_memory (output, g_steal_pointer (&memory));
  return output;
}

static gboolean
export_by_copy (GstClStream *self, const Job *job, GError **error)
{
  g_autoptr (GstBuffer) own = filter_into_own_memory (self, job, error);

  return own &&
      gst_cl_exporter_copy (self->exporter,
          gst_cl_memory_get_block (
              gst_buffer_peek_memory (own, 0), self->queues->context),
          error);
}

static GstBuffer *
filter_into_offered_memory (GstClStream *self, const Job *job, GError **error)
{
  const GstClExportRoute route = gst_cl_exporter_begin (self->exporter, error);
  const gboolean filled = route == GST_CL_EXPORT_IN_PLACE
      ? start_frame (self, job, NULL, error)
      : route == GST_CL_EXPORT_BY_COPY && export_by_copy (self, job, error);
  GstBuffer *output = gst_cl_exporter_end (self->exporter);

  if (filled)
    return output;

  gst_clear_buffer (&output);
  if (route != GST_CL_EXPORT_USELESS)
    return NULL;

  GST_INFO_OBJECT (self->queues, "downstream's pool is of no use");
  g_clear_pointer (&self->exporter, gst_cl_exporter_free);
  return filter_into_own_memory (self, job, error);
}

static GstBuffer *
filter_frame (GstClStream *self, Job *job, GError **error)
{
  g_autoptr (GstBuffer) exposed = NULL;

  /* It only marks a time without a picture. */
  if (GST_BUFFER_FLAG_IS_SET (job->buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (job->buffer) == 0)
    return job->buffer;

  if (gst_cl_buffer_hides_planes (job->buffer, &self->in)) {
    job->exposed = exposed = gst_cl_buffer_expose_planes (
        job->buffer, &self->in, GST_MAP_READ, error);
    if (!exposed)
      return NULL;
  }
  if (!gst_cl_layout_place (
          &self->in, job_planes (job), &job->placement, error))
    return NULL;
  if (!self->klass->launch)
    return only_measure (self, job, error) ? job->buffer : NULL;
  if (can_pass_through (self, job))
    return job->buffer;
  return self->exporter ? filter_into_offered_memory (self, job, error)
                        : filter_into_own_memory (self, job, error);
}

GstFlowReturn
gst_cl_stream_filter (GstClStream *self, GstClOp *op, GArray *areas,
    GstPad *pad, GstBuffer *input, GstBuffer **output)
{
  g_autoptr (GError) error = NULL;

  if (!self->importer || !retire_frames (self, MAX_FRAMES_IN_FLIGHT - 1))
    return GST_FLOW_ERROR;

  Job job = { .op = op, .pad = pad, .buffer = input, .areas = areas };
  GstBuffer *frame = filter_frame (self, &job, &error);
  if (error)
    gst_cl_queues_fail (self->queues, error);
  if (!frame)
    return error ? GST_FLOW_ERROR : GST_FLOW_FLUSHING;

  /* A frame that is already known to have failed goes no further. */
  if (!retire_frames (self, MAX_FRAMES_IN_FLIGHT)) {
    if (frame != input)
      gst_buffer_unref (frame);
    return GST_FLOW_ERROR;
  }
  if (!self->asked_helper)
    ask_helper (self);
  gst_cl_queues_count (self->queues, GST_CL_COUNT_FRAMES, 1);
  *output = frame;
  return GST_FLOW_OK;
}
