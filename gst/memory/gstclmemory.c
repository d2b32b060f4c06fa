/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmemory.h"

/* Kernels fill one while the other is downloaded. */
#define DEVICE_BUFFERS 2

typedef struct
{
  GstMemory parent;
  GstClStorage *storage;
} GstClMemory;

struct _GstClAllocator
{
  GstAllocator parent;

  GstClQueues *queues;

  /* Pools discard buffers whose memory is still shared, and pinning is slow,
   * so storage is recycled here, below any pool. */
  GQueue spare;
  gsize spare_size;
  gboolean retired;

  GQueue donors; /* the storages last written for the host, the oldest first */
};

G_DEFINE_TYPE (GstClAllocator, gst_cl_allocator, GST_TYPE_ALLOCATOR);

static GstClStorage *
memory_storage (GstMemory *memory)
{
  return ((GstClMemory *) memory)->storage;
}

static gpointer
memory_map (GstMemory *memory, GstMapInfo *info, gsize maxsize)
{
  GstClQueues *queues = GST_CL_ALLOCATOR (memory->allocator)->queues;
  GstClStorage *storage = memory_storage (memory);
  g_autoptr (GError) error = NULL;
  gpointer data = NULL;

  /* GStreamer adds the offset to the result, which would spoil a cl_mem. */
  if (!(info->flags & GST_MAP_CL))
    data = gst_cl_storage_map (
        storage, (info->flags & GST_MAP_WRITE) != 0, &error);
  else if (memory->offset == 0)
    data = gst_cl_storage_lend (storage, queues, info->flags, &error);

  if (error)
    gst_cl_queues_fail (queues, error);
  return data;
}

static void
memory_unmap (GstMemory *memory, GstMapInfo *info)
{
  const gboolean write = (info->flags & GST_MAP_WRITE) != 0;

  if (info->flags & GST_MAP_CL)
    gst_cl_storage_take_back (
        memory_storage (memory), (cl_mem) info->data, write);
  else
    gst_cl_storage_unmap (memory_storage (memory), write);
}

/* GStreamer then copies a part of a memory, and references a whole one. The
 * NO_SHARE flag would make it copy, and so download, the whole one too. */
static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  return NULL;
}

/* Copies are ordinary memory: they come in any size, and are made for the
 * host's use. */
static GstMemory *
memory_copy (GstMemory *memory, gssize offset, gssize size)
{
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_READ))
    return NULL;

  const gsize length =
      size < 0 ? map.size - MIN (map.size, (gsize) offset) : (gsize) size;
  gpointer data = g_memdup2 (map.data + offset, length);
  gst_memory_unmap (memory, &map);
  return data
      ? gst_memory_new_wrapped (0, data, length, 0, length, data, g_free)
      : gst_allocator_alloc (NULL, 0, NULL);
}

/* Frees the spare storage unless it has @size. */
static void
keep_spares_of (GstClAllocator *self, gsize size)
{
  GQueue unwanted = G_QUEUE_INIT;

  GST_OBJECT_LOCK (self);
  if (size != self->spare_size) {
    unwanted = self->spare;
    g_queue_init (&self->spare);
    self->spare_size = size;
  }
  GST_OBJECT_UNLOCK (self);
  g_queue_clear_full (&unwanted, (GDestroyNotify) gst_cl_storage_unref);
}

static GstMemory *
memory_new (GstClAllocator *self, gsize size, const GstAllocationParams *params,
    GError **error)
{
  const gsize maxsize = params->prefix + size + params->padding;

  keep_spares_of (self, maxsize);
  GST_OBJECT_LOCK (self);
  GstClStorage *storage =
      self->spare_size == maxsize ? g_queue_pop_head (&self->spare) : NULL;
  GST_OBJECT_UNLOCK (self);

  if (!storage)
    storage = gst_cl_storage_new (self->queues->context, maxsize, error);
  if (!storage)
    return NULL;

  GstClMemory *memory = g_new0 (GstClMemory, 1);
  memory->storage = storage;
  gst_memory_init (&memory->parent, params->flags, GST_ALLOCATOR (self), NULL,
      maxsize, params->align, params->prefix, size);
  return &memory->parent;
}

GstMemory *
gst_cl_allocator_alloc (GstClAllocator *self, gsize size, GError **error)
{
  const GstAllocationParams params = { 0 };

  return memory_new (self, size, &params, error);
}

static GstMemory *
allocator_alloc (
    GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  GstClAllocator *self = GST_CL_ALLOCATOR (allocator);
  g_autoptr (GError) error = NULL;

  /* The filters take ordinary memory too, which can meet any wish. */
  if (size == 0 || params->align >= GST_CL_STORAGE_ALIGNMENT ||
      params->flags &
          (GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED))
    return gst_allocator_alloc (NULL, size, params);

  GstMemory *memory = memory_new (self, size, params, &error);
  if (!memory)
    gst_cl_queues_fail (self->queues, error);
  return memory;
}

static void
allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  GstClAllocator *self = GST_CL_ALLOCATOR (allocator);
  GstClStorage *storage = memory_storage (memory);

  g_free (memory);
  gst_cl_storage_reset (storage);

  GST_OBJECT_LOCK (self);
  if (!self->retired && gst_cl_storage_get_size (storage) == self->spare_size)
    g_queue_push_tail (&self->spare, g_steal_pointer (&storage));
  GST_OBJECT_UNLOCK (self);
  g_clear_pointer (&storage, gst_cl_storage_unref);
}

static void
gst_cl_allocator_finalize (GObject *object)
{
  GstClAllocator *self = GST_CL_ALLOCATOR (object);

  keep_spares_of (self, 0);
  gst_object_unref (self->queues);

  G_OBJECT_CLASS (gst_cl_allocator_parent_class)->finalize (object);
}

static void
gst_cl_allocator_class_init (GstClAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = allocator_alloc;
  GST_ALLOCATOR_CLASS (klass)->free = allocator_free;
}

static void
gst_cl_allocator_init (GstClAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = GST_CL_MEMORY_TYPE;
  allocator->mem_map_full = memory_map;
  allocator->mem_unmap_full = memory_unmap;
  allocator->mem_share = memory_share;
  allocator->mem_copy = memory_copy;
}

GstClAllocator *
gst_cl_allocator_new (GstClQueues *queues)
{
  GstClAllocator *self = g_object_new (GST_TYPE_CL_ALLOCATOR, NULL);

  self->queues = gst_object_ref (queues);
  return gst_object_ref_sink (self);
}

void
gst_cl_allocator_pass_on_buffer (GstClAllocator *self, GstClStorage *storage)
{
  if (!g_queue_remove (&self->donors, storage))
    gst_cl_storage_ref (storage);
  g_queue_push_tail (&self->donors, storage);

  if (self->donors.length > DEVICE_BUFFERS) {
    g_autoptr (GstClStorage) oldest = g_queue_pop_head (&self->donors);

    gst_cl_storage_take_buffer (storage, oldest);
  }
}

void
gst_cl_allocator_retire (GstClAllocator *self)
{
  g_queue_clear_full (&self->donors, (GDestroyNotify) gst_cl_storage_unref);

  GST_OBJECT_LOCK (self);
  self->retired = TRUE;
  GST_OBJECT_UNLOCK (self);
  keep_spares_of (self, 0);
}

GstClStorage *
gst_cl_memory_get_storage (GstMemory *memory, GstClContext *context)
{
  return GST_IS_CL_ALLOCATOR (memory->allocator) &&
          GST_CL_ALLOCATOR (memory->allocator)->queues->context == context
      ? memory_storage (memory)
      : NULL;
}

gboolean
gst_cl_buffer_is_on_device (GstBuffer *buffer, GstClContext *context)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) == 1
      ? gst_buffer_peek_memory (buffer, 0)
      : NULL;

  return memory && memory->offset == 0 &&
      gst_cl_memory_get_storage (memory, context);
}

GType
gst_cl_consumer_meta_api_get_type (void)
{
  static GType type;
  /* An element that makes new buffers then keeps the hint to itself. */
  static const gchar *tags[] = { GST_META_TAG_MEMORY_STR, NULL };

  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, gst_meta_api_type_register ("GstClConsumerMetaAPI", tags));
  return type;
}
