/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclexporter.h"

#include "gstclcopier.h"

/* Of the rows of GStreamer's default layouts, which kernels count on. */
#define ROW_ALIGNMENT 4

struct _GstClExporter
{
  GstClQueues *queues;
  GstClLayout layout;
  GstBufferPool *pool;
  GstAllocator *required; /* or NULL */
  gboolean activated;
  GstClCopier *copier;

  /* The frame between begin and end. */
  GstBuffer *buffer, *exposed;
  GstClPlacement placement;
  GstClHostFrame frame;
  cl_mem target;
};

/* Other allocators are left alone: a pool would hoard shmsink's small area, and
 * the sink would wait for ever for room in it. */
static gboolean
gives_descriptors (GstAllocator *allocator)
{
  /* By name, as the type's library is loaded only where it is used. */
  return allocator && GST_ALLOCATOR_GET_CLASS (allocator)->alloc &&
      g_type_is_a (
          G_OBJECT_TYPE (allocator), g_type_from_name ("GstFdAllocator"));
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

GstClExporter *
gst_cl_exporter_new (
    GstClQueues *queues, const GstClLayout *layout, GstQuery *query)
{
  if (layout->size > G_MAXUINT)
    return NULL;

  Offer offer = read_offer (query);
  const gboolean saves_copy = offer.pool && !is_ordinary (offer.pool) &&
      queues->context->device.transfer != GST_CL_TRANSFER_STAGED;

  /* A video pool takes float caps for an encoded format of no size. */
  if (offer.pool &&
      (layout->format == GST_VIDEO_FORMAT_UNKNOWN ||
          !(saves_copy || offer.allocator) ||
          !configure_pool (&offer, query, layout->size)))
    gst_clear_object (&offer.pool);
  if (!offer.pool && offer.allocator) {
    offer.pool = gst_buffer_pool_new ();
    offer.size = 0;
    configure_pool (&offer, query, layout->size);
  }
  if (!offer.pool)
    return NULL;

  GstClExporter *self = g_new0 (GstClExporter, 1);
  self->queues = gst_object_ref (queues);
  self->layout = *layout;
  self->pool = offer.pool;
  self->required = offer.allocator;
  return self;
}

void
gst_cl_exporter_free (GstClExporter *self)
{
  if (self->activated)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_object_unref (self->pool);
  gst_clear_object (&self->required);
  g_clear_pointer (&self->copier, gst_cl_copier_free);
  gst_object_unref (self->queues);
  g_free (self);
}

gboolean
gst_cl_exporter_accepts (GstClExporter *self, GstBuffer *buffer)
{
  for (guint i = 0; self->required && i < gst_buffer_n_memory (buffer); i++) {
    if (!gst_memory_is_type (
            gst_buffer_peek_memory (buffer, i), self->required->mem_type))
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

/* Kernels read back what they blend with, so the map is for reading too. */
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
can_write_in_place (GstClExporter *self)
{
  const GstClDevice *device = &self->queues->context->device;
  const GstClPlacement *placement = &self->placement;
  const GstMapInfo *map = &self->frame.maps[0];

  for (gint i = 0; i < self->layout.n_planes; i++) {
    if (self->frame.maps[i].data != map->data || placement->stride[i] < 0 ||
        (placement->offset[i] | placement->stride[i]) % ROW_ALIGNMENT != 0 ||
        placement->missing_rows[i])
      return FALSE;
  }
  return device->transfer != GST_CL_TRANSFER_STAGED &&
      gst_buffer_n_memory (self->frame.buffer) == 1 &&
      (guintptr) map->data % GST_CL_STORAGE_ALIGNMENT == 0 &&
      map->size <= device->max_allocation;
}

GstClExportRoute
gst_cl_exporter_begin (GstClExporter *self, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!acquire (self, &failure) || !map_frame (self, &failure)) {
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
  g_clear_pointer (&self->target, clReleaseMemObject);
  gst_cl_host_frame_unmap (&self->frame);
  gst_clear_buffer (&self->exposed);
  return g_steal_pointer (&self->buffer);
}
