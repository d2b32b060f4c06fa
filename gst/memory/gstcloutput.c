/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcloutput.h"

#include "gstclexporter.h"
#include "runtime/gstcldebug.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_output_debug);
#define GST_CAT_DEFAULT gst_cl_output_debug

struct _GstClOutput
{
  GstClQueues *queues;
  GstClLayout layout;
  /* Recycled memory of another format would have picture in its padding, so
   * each has its own allocator. */
  GstClAllocator *allocator;
  GstClExporter *exporter; /* or NULL */
  gboolean is_read_on_device, needs_device, takes_strides;

  /* Between begin and end, unless kernels write downstream's. */
  GstMemory *memory;
};

GstClOutput *
gst_cl_output_new (GstClQueues *queues)
{
  GstClOutput *self = g_new0 (GstClOutput, 1);

  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_output_debug, "cloutput", "How frames leave the OpenCL device");
  self->queues = gst_object_ref (queues);
  return self;
}

static void
forget_format (GstClOutput *self)
{
  g_clear_pointer (&self->exporter, gst_cl_exporter_free);
  if (self->allocator)
    gst_cl_allocator_retire (self->allocator);
  gst_clear_object (&self->allocator);
}

void
gst_cl_output_free (GstClOutput *self)
{
  forget_format (self);
  gst_object_unref (self->queues);
  g_free (self);
}

void
gst_cl_output_configure (GstClOutput *self, const GstClLayout *layout)
{
  forget_format (self);
  self->layout = *layout;
  self->allocator = gst_cl_allocator_new (self->queues);
}

guint
gst_cl_output_decide_allocation (GstClOutput *self, GstQuery *query)
{
  g_autoptr (GError) error = NULL;
  guint held = 0;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  const GstClFeature feature = gst_cl_feature_of (caps);

  self->needs_device = feature == GST_CL_FEATURE_OPENCL;
  self->is_read_on_device = self->needs_device ||
      (!feature &&
          gst_query_find_allocation_meta (
              query, GST_CL_CONSUMER_META_API_TYPE, NULL));
  self->takes_strides = feature == GST_CL_FEATURE_CUDA ||
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);

  g_clear_pointer (&self->exporter, gst_cl_exporter_free);
  if (self->allocator && !self->is_read_on_device)
    self->exporter =
        gst_cl_exporter_new (self->queues, &self->layout, query, &error);
  if (error)
    gst_cl_queues_fail (self->queues, error);
  GST_INFO_OBJECT (self->queues, "output %s%s",
      self->is_read_on_device ? "stays on the device" : "goes to the host",
      self->exporter ? ", in downstream's memory" : "");

  /* The element's parent class would configure and fill a pool that is left
   * here. */
  while (gst_query_get_n_allocation_pools (query) > 0) {
    guint min_buffers;

    gst_query_parse_nth_allocation_pool (
        query, 0, NULL, NULL, &min_buffers, NULL);
    held = MAX (held, min_buffers);
    gst_query_remove_nth_allocation_pool (query, 0);
  }
  return held;
}

void
gst_cl_output_keep_on_device (GstClOutput *self, gboolean needs_device)
{
  self->is_read_on_device = self->takes_strides = TRUE;
  self->needs_device = needs_device;
}

gboolean
gst_cl_output_accepts (
    GstClOutput *self, GstBuffer *buffer, const GstClPlacement *placement)
{
  if ((self->exporter && !gst_cl_exporter_accepts (self->exporter, buffer)) ||
      (self->needs_device &&
          !gst_cl_buffer_is_on_device (buffer, self->queues->context)))
    return FALSE;
  return (self->takes_strides &&
             self->layout.format != GST_VIDEO_FORMAT_UNKNOWN) ||
      (placement &&
          memcmp (placement, &self->layout.placement, sizeof (*placement)) ==
              0);
}

static GstClStorage *
get_storage (GstClOutput *self)
{
  return gst_cl_memory_get_storage (self->memory, self->queues->context);
}

cl_mem
gst_cl_output_begin (GstClOutput *self, GstClBatch *kernels,
    GstClPlacement *placement, GError **error)
{
  const GstClExportRoute route = self->exporter
      ? gst_cl_exporter_begin (self->exporter, kernels, error)
      : GST_CL_EXPORT_BY_COPY;

  if (route == GST_CL_EXPORT_FAILED)
    return NULL;
  if (route == GST_CL_EXPORT_IN_PLACE)
    return gst_cl_exporter_get_target (self->exporter, placement);
  if (route == GST_CL_EXPORT_USELESS) {
    GST_INFO_OBJECT (self->queues, "downstream's pool is of no use");
    gst_cl_output_end (self);
    g_clear_pointer (&self->exporter, gst_cl_exporter_free);
  }

  *placement = self->layout.placement;
  self->memory =
      gst_cl_allocator_alloc (self->allocator, self->layout.size, error);
  if (!self->memory)
    return NULL;
  if (!self->is_read_on_device)
    gst_cl_allocator_pass_on_buffer (self->allocator, get_storage (self));
  return gst_cl_storage_begin_write (get_storage (self), kernels, error);
}

GstBuffer *
gst_cl_output_finish (
    GstClOutput *self, GstClBatch *kernels, GQueue *in_flight, GError **error)
{
  if (!self->memory)
    return gst_cl_exporter_collect (self->exporter, kernels, error)
        ? gst_cl_exporter_end (self->exporter)
        : NULL;

  gst_cl_storage_end_write (get_storage (self), kernels);
  GstClBatch *last = self->is_read_on_device
      ? gst_cl_batch_ref (kernels)
      : gst_cl_storage_download (get_storage (self), error);
  if (!last)
    return NULL;

  g_queue_push_tail (in_flight, last);
  if (self->exporter)
    return gst_cl_exporter_copy (self->exporter, get_storage (self), error)
        ? gst_cl_exporter_end (self->exporter)
        : NULL;

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, g_steal_pointer (&self->memory));
  return buffer;
}

void
gst_cl_output_end (GstClOutput *self)
{
  g_autoptr (GstBuffer) unused =
      self->exporter ? gst_cl_exporter_end (self->exporter) : NULL;

  g_clear_pointer (&self->memory, gst_memory_unref);
}
