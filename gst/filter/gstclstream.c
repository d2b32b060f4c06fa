/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclstream.h"

#include "gstclregions.h"
#include "plan/gstclpasses.h"
#include "runtime/gstcldebug.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_stream_debug);
#define GST_CAT_DEFAULT gst_cl_stream_debug

/* A sink that never maps would otherwise let the queues grow without end. An
 * upload, a kernel and a download at once keep a GPU busy. */
#define MAX_FRAMES_IN_FLIGHT 3
/* Upstream fills one while the device reads the other. */
#define MIN_POOL_BUFFERS 2

struct _GstClStream
{
  GstClQueues *queues;
  GstClRunner *kernels;
  GQueue in_flight; /* each frame's last GstClBatch */

  GstClLayout in, out;
  /* NULL until it is configured. Recycled memory of another format would have
   * picture in its padding, so each has its own allocator. */
  GstClImporter *importer;
  GstClAllocator *allocator;
  gboolean downstream_reads_on_device;
  gboolean downstream_takes_strides;
};

GstClStream *
gst_cl_stream_new (GstClQueues *queues, const GstClOpClass *klass,
    const GstCaps *likely, GError **error)
{
  GstClRunner *kernels = gst_cl_runner_new (queues, klass, likely, error);

  if (!kernels)
    return NULL;

  GstClStream *self = g_new0 (GstClStream, 1);
  GST_CL_DEBUG_CATEGORY_INIT_ONCE (gst_cl_stream_debug, "clstream",
      "Frames on their way through an OpenCL device");
  self->queues = gst_object_ref (queues);
  self->kernels = kernels;
  return self;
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
forget_format (GstClStream *self)
{
  g_clear_pointer (&self->importer, gst_cl_importer_free);
  if (self->allocator)
    gst_cl_allocator_retire (self->allocator);
  gst_clear_object (&self->allocator);
}

void
gst_cl_stream_free (GstClStream *self)
{
  gst_cl_stream_drain (self);
  forget_format (self);
  gst_cl_runner_free (self->kernels);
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
  if (!fits_device (device, in, error) || !fits_device (device, out, error) ||
      !gst_cl_runner_prepare (self->kernels, in, error))
    return FALSE;

  self->in = *in;
  self->out = *out;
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
  if (!GST_CL_LAYOUT_IS_FLOAT (&layout))
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (layout.size > G_MAXUINT)
    return TRUE;

  g_autoptr (GstClAllocator) allocator = gst_cl_allocator_new (self->queues);
  g_autoptr (GstBufferPool) pool = need_pool
      ? gst_cl_allocator_new_pool (allocator, caps, &layout, MIN_POOL_BUFFERS)
      : NULL;
  gst_query_add_allocation_pool (query, pool, layout.size, MIN_POOL_BUFFERS, 0);
  gst_query_add_allocation_param (query, GST_ALLOCATOR (allocator), NULL);
  return TRUE;
}

void
gst_cl_stream_decide_allocation (GstClStream *self, GstQuery *query)
{
  self->downstream_reads_on_device = gst_query_find_allocation_meta (
      query, GST_CL_CONSUMER_META_API_TYPE, NULL);
  self->downstream_takes_strides =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  GST_INFO_OBJECT (self->queues, "output %s",
      self->downstream_reads_on_device ? "stays on the device"
                                       : "goes to the host");

  /* Output needs no pool, and downstream's would be filled for nothing. */
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
}

static gboolean
can_pass_through (GstClStream *self, const GstClOp *op,
    const GstClPlacement *placement, const GArray *areas)
{
  const gboolean idle = areas->len == 0 ||
      (op->klass->is_idle && op->klass->is_idle (op, &self->in));

  return idle && self->in.name == self->out.name &&
      (memcmp (placement, &self->out.placement, sizeof (*placement)) == 0 ||
          (self->downstream_takes_strides &&
              !GST_CL_LAYOUT_IS_FLOAT (&self->in)));
}

static gboolean
is_interlaced (const GstClLayout *layout, GstBuffer *buffer)
{
  return layout->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (layout->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

static gboolean
start_kernels (GstClStream *self, const GstClOp *op, GArray *areas,
    const GstClInput *input, gboolean interlaced, GstClBlock *output,
    GstClBatch *batch, GError **error)
{
  g_auto (GstClPlan) plan;

  gst_cl_plan_init (&plan, &self->queues->context->device, &self->in,
      &self->out, &input->placement, interlaced);
  plan.has_windows = gst_cl_runner_have_windows (self->kernels);
  gst_cl_passes_plan (&plan, op, areas);

  if (!self->downstream_reads_on_device)
    gst_cl_allocator_pass_on_buffer (self->allocator, output);

  cl_mem target = gst_cl_block_begin_write (output, batch, error);
  return target &&
      gst_cl_runner_run (
          self->kernels, &plan, input->buffers, target, batch, error) &&
      gst_cl_batch_submit (batch, error);
}

static gboolean
start_frame (GstClStream *self, const GstClOp *op, GArray *areas,
    GstBuffer *buffer, const GstClPlacement *placement, GstClBlock *output,
    GError **error)
{
  g_autoptr (GstClBatch) kernels =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);
  GstClBatch *last = NULL;
  GstClInput input;

  if (gst_cl_importer_begin (
          self->importer, buffer, placement, kernels, &input, error) &&
      start_kernels (self, op, areas, &input, is_interlaced (&self->in, buffer),
          output, kernels, error)) {
    gst_cl_block_end_write (output, kernels);
    last = self->downstream_reads_on_device
        ? gst_cl_batch_ref (kernels)
        : gst_cl_block_download (output, error);
  }

  if (last)
    g_queue_push_tail (&self->in_flight, last);
  else
    gst_cl_batch_wait (kernels, NULL);
  gst_cl_importer_end (self->importer, kernels);
  return last != NULL;
}

static GstBuffer *
filter_frame (
    GstClStream *self, const GstClOp *op, GstBuffer *input, GError **error)
{
  g_autoptr (GArray) areas = gst_cl_scope_list_areas (op, &self->in, input);
  GstClPlacement placement;

  if (!gst_cl_layout_place (&self->in, input, &placement, error))
    return NULL;
  if (can_pass_through (self, op, &placement, areas))
    return input;

  g_autoptr (GstMemory) memory =
      gst_cl_allocator_alloc (self->allocator, self->out.size, error);
  if (!memory ||
      !start_frame (self, op, areas, input, &placement,
          gst_cl_memory_get_block (memory, self->queues->context), error))
    return NULL;

  GstBuffer *output = gst_buffer_new ();
  gst_buffer_append_memory (output, g_steal_pointer (&memory));
  return output;
}

GstBuffer *
gst_cl_stream_filter (GstClStream *self, const GstClOp *op, GstBuffer *input)
{
  g_autoptr (GError) error = NULL;

  if (!self->importer || !retire_frames (self, MAX_FRAMES_IN_FLIGHT - 1))
    return NULL;

  GstBuffer *output = filter_frame (self, op, input, &error);
  if (!output) {
    gst_cl_queues_fail (self->queues, error);
    return NULL;
  }

  /* A frame that is already known to have failed goes no further. */
  if (!retire_frames (self, MAX_FRAMES_IN_FLIGHT)) {
    if (output != input)
      gst_buffer_unref (output);
    return NULL;
  }
  gst_cl_queues_count (self->queues, GST_CL_COUNT_FRAMES, 1);
  return output;
}
