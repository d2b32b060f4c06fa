/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclexporter.h"

#include "gstclcopier.h"
#include "gstclcuda.h"
#include "gstclexternal.h"

#include <gst/allocators/allocators.h>

/* Of the rows of GStreamer's default layouts, which kernels count on. */
#define ROW_ALIGNMENT 4

struct _GstClExporter
{
  GstClQueues *queues;
  GstClLayout layout;
  GstBufferPool *pool;
  const gchar *required; /* downstream's only type of memory, or NULL */
  GstClExternal *external;
  gboolean activated;
  GstClCopier *copier;

  /* The frame between begin and end. */
  GstBuffer *buffer, *exposed;
  GstClPlacement placement;
  GstClHostFrame frame;
  cl_mem target; /* its own reference if the frame is mapped */
};

/* Other allocators are left alone: a pool would hoard shmsink's small area, and
 * the sink would wait for ever for room in it. */
static gboolean
gives_descriptors (GstAllocator *allocator)
{
  return allocator && GST_ALLOCATOR_GET_CLASS (allocator)->alloc &&
      GST_IS_FD_ALLOCATOR (allocator);
}

static gboolean
is_ordinary (GstBufferPool *pool)
{
  return G_OBJECT_TYPE (pool) == GST_TYPE_BUFFER_POOL ||
      G_OBJECT_TYPE (pool) == GST_TYPE_VIDEO_BUFFER_POOL;
}

typedef struct
{
  GstBufferPool *pool;
  guint size, min_buffers, max_buffers;
  GstAllocator *allocator; /* of file descriptors, or NULL */
  GstAllocationParams params;
} Offer;

static Offer
read_offer (GstQuery *query)
{
  Offer offer = { 0 };

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &offer.pool, &offer.size,
        &offer.min_buffers, &offer.max_buffers);
  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (
        query, 0, &offer.allocator, &offer.params);
  if (!gives_descriptors (offer.allocator))
    gst_clear_object (&offer.allocator);

  if (offer.pool && !offer.allocator) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (offer.pool);
    GstAllocator *allocator = NULL;

    gst_buffer_pool_config_get_allocator (config, &allocator, NULL);
    if (gives_descriptors (allocator))
      offer.allocator = gst_object_ref (allocator);
  }
  return offer;
}

static gboolean
configure_pool (Offer *offer, GstQuery *query, guint frame_size)
{
  GstStructure *config = gst_buffer_pool_get_config (offer->pool);
  const guint size = MAX (offer->size, frame_size);
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  gst_buffer_pool_config_set_params (
      config, caps, size, offer->min_buffers, offer->max_buffers);
  offer->params.align |= GST_CL_STORAGE_ALIGNMENT - 1;
  gst_buffer_pool_config_set_allocator (
      config, offer->allocator, &offer->params);
  if (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config (offer->pool, config))
    return TRUE;

  /* The pool may have changed the request into one that it can meet. */
  config = gst_buffer_pool_get_config (offer->pool);
  if (gst_buffer_pool_config_validate_params (
          config, caps, size, offer->min_buffers, offer->max_buffers))
    return gst_buffer_pool_set_config (offer->pool, config);
  gst_structure_free (config);
  return FALSE;
}

static GstBufferPool *
choose_pool (GstClQueues *queues, const GstClLayout *layout, GstQuery *query,
    const gchar **required)
{
  const GstClDevice *device = &queues->context->device;
  Offer offer = read_offer (query);
  const gboolean saves_copy = offer.pool && !is_ordinary (offer.pool) &&
      (device->transfer != GST_CL_TRANSFER_STAGED ||
          device->import.takes_dma_buf);

  if (offer.allocator)
    *required = g_intern_string (offer.allocator->mem_type);
  /* A video pool takes float caps for an encoded format of no size. */
  if (offer.pool &&
      (layout->format == GST_VIDEO_FORMAT_UNKNOWN ||
          !(saves_copy || *required) ||
          !configure_pool (&offer, query, layout->size)))
    gst_clear_object (&offer.pool);
  if (!offer.pool && offer.allocator) {
    offer.pool = gst_buffer_pool_new ();
    offer.size = 0;
    configure_pool (&offer, query, layout->size);
  }
  gst_clear_object (&offer.allocator);
  return offer.pool;
}

GstClExporter *
gst_cl_exporter_new (GstClQueues *queues, const GstClLayout *layout,
    GstQuery *query, GError **error)
{
  g_autoptr (GstElement) element = gst_cl_queues_get_element (queues);
  GstBufferPool *pool = NULL;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  const GstClFeature feature = gst_cl_feature_of (caps);
  const gchar *required =
      feature == GST_CL_FEATURE_DMABUF ? GST_ALLOCATOR_DMABUF : NULL;

  if (feature == GST_CL_FEATURE_CUDA) {
    required = GST_CL_CUDA_MEMORY_TYPE;
    pool = gst_cl_cuda_new_pool (
        element, GST_PAD_SRC, &queues->context->device, caps);
  } else if (layout->size <= G_MAXUINT) {
    pool = choose_pool (queues, layout, query, &required);
  }
  if (!pool && required)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "Downstream takes only %s, but %s", required,
        feature == GST_CL_FEATURE_CUDA ? "CUDA cannot allocate such frames"
                                       : "offers no pool of that memory");
  if (!pool)
    return NULL;

  GstClExporter *self = g_new0 (GstClExporter, 1);
  self->queues = gst_object_ref (queues);
  self->layout = *layout;
  self->pool = pool;
  self->required = required;
  self->external = gst_cl_external_new (queues, TRUE);
  return self;
}

void
gst_cl_exporter_free (GstClExporter *self)
{
  gst_cl_external_free (self->external);
  if (self->activated)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_object_unref (self->pool);
  g_clear_pointer (&self->copier, gst_cl_copier_free);
  gst_object_unref (self->queues);
  g_free (self);
}

gboolean
gst_cl_exporter_accepts (GstClExporter *self, GstBuffer *buffer)
{
  for (guint i = 0; self->required && i < gst_buffer_n_memory (buffer); i++) {
    if (!gst_memory_is_type (
            gst_buffer_peek_memory (buffer, i), self->required))
      return FALSE;
  }
  return TRUE;
}

static gboolean
acquire (GstClExporter *self, GError **error)
{
  if (!self->activated)
    self->activated = gst_buffer_pool_set_active (self->pool, TRUE);

  const GstFlowReturn flow = self->activated
      ? gst_buffer_pool_acquire_buffer (self->pool, &self->buffer, NULL)
      : GST_FLOW_ERROR;
  if (flow != GST_FLOW_OK && flow != GST_FLOW_FLUSHING)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "Could not allocate a frame in the memory that downstream offers");
  return flow == GST_FLOW_OK;
}

/* Kernels leave the padding alone, so the map is for reading too. */
static gboolean
map_frame (GstClExporter *self, GError **error)
{
  GstBuffer *buffer = self->buffer;

  if (gst_cl_buffer_hides_planes (buffer, &self->layout))
    buffer = self->exposed = gst_cl_buffer_expose_planes (
        buffer, &self->layout, GST_MAP_READWRITE, error);
  if (!buffer)
    return FALSE;

  if (!gst_cl_layout_place (&self->layout, buffer, &self->placement, error)) {
    g_prefix_error (error, "Downstream's pool gave an unusable frame. ");
    return FALSE;
  }
  return gst_cl_host_frame_map (&self->frame, &self->layout, buffer,
      &self->placement, GST_MAP_READWRITE, error);
}

static gboolean
has_usable_rows (GstClExporter *self, GstBuffer *buffer)
{
  const GstClPlacement *placement = &self->placement;

  for (gint i = 0; i < self->layout.n_planes; i++) {
    if (placement->stride[i] < 0 ||
        (placement->offset[i] | placement->stride[i]) % ROW_ALIGNMENT != 0 ||
        placement->missing_rows[i])
      return FALSE;
  }
  return gst_buffer_n_memory (buffer) == 1;
}

static gboolean
can_write_in_place (GstClExporter *self)
{
  const GstClDevice *device = &self->queues->context->device;
  const GstMapInfo *map = &self->frame.maps[0];

  for (gint i = 0; i < self->layout.n_planes; i++) {
    if (self->frame.maps[i].data != map->data)
      return FALSE;
  }
  return device->transfer != GST_CL_TRANSFER_STAGED &&
      has_usable_rows (self, self->frame.buffer) &&
      (guintptr) map->data % GST_CL_STORAGE_ALIGNMENT == 0 &&
      map->size <= device->max_allocation;
}

/* NULL with no error if it cannot be imported. */
static cl_mem
import_frame (GstClExporter *self, GstClBatch *kernels, GError **error)
{
  if (gst_cl_buffer_hides_planes (self->buffer, &self->layout) ||
      !gst_cl_layout_place (
          &self->layout, self->buffer, &self->placement, NULL) ||
      gst_buffer_n_memory (self->buffer) != 1)
    return NULL;

  GstMemory *memory = gst_buffer_peek_memory (self->buffer, 0);
  for (gint i = 0; i < self->layout.n_planes; i++)
    self->placement.offset[i] += (gint64) memory->offset;
  return has_usable_rows (self, self->buffer)
      ? gst_cl_external_begin (self->external, memory, kernels, error)
      : NULL;
}

GstClExportRoute
gst_cl_exporter_begin (GstClExporter *self, GstClBatch *kernels, GError **error)
{
  g_autoptr (GError) failure = NULL;
  const gboolean acquired = acquire (self, &failure);

  if (acquired && (self->target = import_frame (self, kernels, error)))
    return GST_CL_EXPORT_IN_PLACE;
  if (*error)
    return GST_CL_EXPORT_FAILED;
  if (!acquired || !map_frame (self, &failure)) {
    if (!self->required)
      return GST_CL_EXPORT_USELESS;
    if (failure)
      g_propagate_error (error, g_steal_pointer (&failure));
    return GST_CL_EXPORT_FAILED;
  }
  if (can_write_in_place (self))
    self->target = gst_cl_context_wrap (self->queues->context,
        CL_MEM_READ_WRITE, self->frame.maps[0].size, self->frame.maps[0].data);
  if (self->target)
    return GST_CL_EXPORT_IN_PLACE;
  return self->required ? GST_CL_EXPORT_BY_COPY : GST_CL_EXPORT_USELESS;
}

cl_mem
gst_cl_exporter_get_target (GstClExporter *self, GstClPlacement *placement)
{
  *placement = self->placement;
  return self->target;
}

/* OpenCL brings wrapped memory up to date only for a map. */
gboolean
gst_cl_exporter_collect (
    GstClExporter *self, GstClBatch *kernels, GError **error)
{
  if (!self->frame.buffer)
    return gst_cl_external_end (self->external, kernels, error);

  g_autoptr (GstClBatch) batch =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_DOWNLOAD);

  gst_cl_batch_depend (batch, kernels);
  gpointer data =
      gst_cl_batch_map (batch, self->target, self->frame.maps[0].size, error);
  return data && gst_cl_batch_unmap (batch, self->target, data, error) &&
      gst_cl_batch_wait (batch, error);
}

gboolean
gst_cl_exporter_copy (
    GstClExporter *self, GstClStorage *storage, GError **error)
{
  guint8 *data = gst_cl_storage_map (storage, FALSE, error);

  if (!data)
    return FALSE;
  if (!self->copier)
    self->copier = gst_cl_copier_new (self->layout.size);

  const GstClRows from = gst_cl_rows_at (data, &self->layout);
  gst_cl_copier_start (
      self->copier, &self->layout, &from, &self->frame.rows, NULL, NULL);
  gst_cl_copier_finish (self->copier);
  gst_cl_storage_unmap (storage, FALSE);

  /* A staged frame has been counted already. */
  if (self->queues->context->device.transfer != GST_CL_TRANSFER_STAGED)
    gst_cl_queues_count (self->queues, GST_CL_COUNT_DOWNLOADS, 1);
  return TRUE;
}

GstBuffer *
gst_cl_exporter_end (GstClExporter *self)
{
  gst_cl_external_end (self->external, NULL, NULL);
  if (self->target && self->frame.buffer)
    clReleaseMemObject (self->target);
  self->target = NULL;
  gst_cl_host_frame_unmap (&self->frame);
  gst_clear_buffer (&self->exposed);
  return g_steal_pointer (&self->buffer);
}
