/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclimporter.h"

#include "gstclexternal.h"
#include "gstclstager.h"
#include "runtime/gstcldebug.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_importer_debug);
#define GST_CAT_DEFAULT gst_cl_importer_debug

typedef struct
{
  GstClStorage *storage; /* if it is read on the device */
  guint8 *data;          /* or else its lowest byte, in the mapped frame */
  cl_mem buffer;         /* a reference to what kernels read, or NULL */
  gint64 start, size;
} Plane;

struct _GstClImporter
{
  GstClQueues *queues;
  GstClLayout layout;
  GstClStager *stager;
  GstClExternal *external;
  const gchar *route;
  gboolean wrap_failed;

  /* The frame between begin and end. */
  GstBuffer *buffer;
  Plane planes[GST_CL_MAX_PLANES];
  GstClHostFrame frame;
  gboolean unguarded, staged;
};

GstClImporter *
gst_cl_importer_new (GstClQueues *queues, const GstClLayout *layout)
{
  GstClImporter *self = g_new0 (GstClImporter, 1);

  GST_CL_DEBUG_CATEGORY_INIT_ONCE (gst_cl_importer_debug, "climporter",
      "How input frames reach the OpenCL device");
  self->queues = gst_object_ref (queues);
  self->layout = *layout;
  self->external = gst_cl_external_new (queues, FALSE);
  return self;
}

void
gst_cl_importer_free (GstClImporter *self)
{
  g_clear_pointer (&self->stager, gst_cl_stager_free);
  gst_cl_external_free (self->external);
  gst_object_unref (self->queues);
  g_free (self);
}

static void
log_route (GstClImporter *self, const gchar *route)
{
  if (route != self->route)
    GST_INFO_OBJECT (self->queues, "input %s", route);
  self->route = route;
}

/* Kernels need each number at a multiple of its size. */
static gboolean
is_aligned (GstClImporter *self, guint64 address, gint64 stride)
{
  return (address | (guint64) stride) % (self->layout.bits / 8) == 0;
}

/* FALSE unless each plane lies in one memory. @placement then counts from
 * before their offsets. */
static gboolean
find_memories (
    GstClImporter *self, GstMemory **memories, GstClPlacement *placement)
{
  for (gint i = 0; i < self->layout.n_planes; i++) {
    const Plane *plane = &self->planes[i];
    guint index, count;
    gsize skip;

    if (!gst_buffer_find_memory (
            self->buffer, plane->start, plane->size, &index, &count, &skip) ||
        count != 1)
      return FALSE;

    memories[i] = gst_buffer_peek_memory (self->buffer, index);
    placement->offset[i] +=
        (gint64) (memories[i]->offset + skip) - plane->start;
    if (!is_aligned (self, placement->offset[i], placement->stride[i]))
      return FALSE;
  }
  return TRUE;
}

static gboolean
find_storage (GstClImporter *self, GstMemory **memories)
{
  GstClStorage *storages[GST_CL_MAX_PLANES] = { NULL };

  for (gint i = 0; i < self->layout.n_planes; i++) {
    storages[i] =
        gst_cl_memory_get_storage (memories[i], self->queues->context);
    if (!storages[i] || gst_cl_storage_is_held_by_host (storages[i]))
      return FALSE;
  }
  for (gint i = 0; i < self->layout.n_planes; i++)
    self->planes[i].storage = storages[i];
  return TRUE;
}

/* FALSE with no error if a plane cannot be imported. */
static gboolean
import_planes (GstClImporter *self, GstMemory **memories, GstClBatch *batch,
    GstClInput *input, GError **error)
{
  for (gint i = 0; i < self->layout.n_planes; i++) {
    input->buffers[i] =
        gst_cl_external_begin (self->external, memories[i], batch, error);
    /* The host may not map what has been acquired. */
    if (!input->buffers[i]) {
      if (i > 0 && !*error)
        gst_cl_external_end (self->external, NULL, error);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
read_storage (
    GstClImporter *self, GstClBatch *batch, GstClInput *input, GError **error)
{
  for (gint i = 0; i < self->layout.n_planes; i++) {
    Plane *plane = &self->planes[i];

    if (i > 0 && plane->storage == self->planes[i - 1].storage) {
      input->buffers[i] = input->buffers[i - 1];
      continue;
    }
    input->buffers[i] = plane->buffer = gst_cl_storage_begin_read (
        plane->storage, batch, &self->unguarded, error);
    if (!plane->buffer)
      return FALSE;
  }
  return TRUE;
}

static gboolean
map_planes (
    GstClImporter *self, const GstClPlacement *placement, GError **error)
{
  if (!gst_cl_host_frame_map (&self->frame, &self->layout, self->buffer,
          placement, GST_MAP_READ, error))
    return FALSE;

  for (gint i = 0; i < self->layout.n_planes; i++)
    self->planes[i].data = self->frame.rows.first[i] -
        (placement->offset[i] - self->planes[i].start);
  return TRUE;
}

static gboolean
can_read_in_place (GstClImporter *self, const GstClInput *input)
{
  const GstClDevice *device = &self->queues->context->device;

  for (gint i = 0; i < self->layout.n_planes; i++) {
    const Plane *plane = &self->planes[i];

    if ((guint64) plane->size > device->max_allocation ||
        !is_aligned (self, (guintptr) plane->data, input->placement.stride[i]))
      return FALSE;
    /* GPU variants take the start of a buffer to be aligned for vectors. */
    if (!device->cpu_variants && (guintptr) plane->data % 16 != 0)
      return FALSE;
  }
  return device->transfer != GST_CL_TRANSFER_STAGED && !self->wrap_failed;
}

static void
release_planes (GstClImporter *self)
{
  for (gint i = 0; i < self->layout.n_planes; i++)
    g_clear_pointer (&self->planes[i].buffer, clReleaseMemObject);
}

static gboolean
wrap_planes (GstClImporter *self, GstClInput *input)
{
  for (gint i = 0; i < self->layout.n_planes; i++) {
    Plane *plane = &self->planes[i];

    input->buffers[i] = plane->buffer = gst_cl_context_wrap (
        self->queues->context, CL_MEM_READ_ONLY, plane->size, plane->data);
    input->placement.offset[i] -= plane->start;
    if (!plane->buffer) {
      self->wrap_failed = TRUE;
      release_planes (self);
      return FALSE;
    }
  }
  self->unguarded = TRUE;
  return TRUE;
}

static gboolean
copy_planes (
    GstClImporter *self, GstClBatch *batch, GstClInput *input, GError **error)
{
  if (!self->stager)
    self->stager = gst_cl_stager_new (self->queues, self->layout.size, error);
  if (!self->stager)
    return FALSE;

  cl_mem buffer = self->planes[0].buffer = gst_cl_stager_stage (
      self->stager, &self->layout, &self->frame.rows, batch, error);
  for (gint i = 0; i < self->layout.n_planes; i++) {
    input->buffers[i] = buffer;
    input->placement.offset[i] = self->layout.placement.offset[i];
    input->placement.stride[i] = self->layout.placement.stride[i];
  }
  self->staged = buffer != NULL;
  return self->staged;
}

gboolean
gst_cl_importer_begin (GstClImporter *self, GstBuffer *buffer,
    const GstClPlacement *placement, GstClBatch *batch, GstClInput *input,
    GError **error)
{
  /* The reference also stops a map from merging the buffer's own memories. */
  self->buffer = gst_buffer_ref (buffer);
  *input = (GstClInput){ .placement = *placement };
  for (gint i = 0; i < self->layout.n_planes; i++)
    gst_cl_layout_get_extent (&self->layout, placement, i,
        &self->planes[i].start, &self->planes[i].size);

  GstMemory *memories[GST_CL_MAX_PLANES] = { NULL };
  GstClPlacement inside = *placement;
  const gboolean is_whole = find_memories (self, memories, &inside);

  if (is_whole && find_storage (self, memories)) {
    log_route (self, "is in OpenCL memory, and is read on the device");
    input->placement = inside;
    return read_storage (self, batch, input, error);
  }
  if (is_whole && import_planes (self, memories, batch, input, error)) {
    log_route (self, "is in another device's memory, and is imported");
    input->placement = inside;
    return TRUE;
  }
  if (*error || !map_planes (self, placement, error))
    return FALSE;
  if (can_read_in_place (self, input) && wrap_planes (self, input)) {
    log_route (self, "is in ordinary memory, and is read in place");
    return TRUE;
  }
  log_route (self, "is in ordinary memory, and is copied to the device");
  return copy_planes (self, batch, input, error);
}

void
gst_cl_importer_end (GstClImporter *self, GstClBatch *batch)
{
  g_autoptr (GError) error = NULL;

  if (!gst_cl_external_end (self->external, batch, &error))
    gst_cl_queues_fail (self->queues, error);
  /* Holding the buffer instead would starve a camera of its few. */
  if (self->unguarded)
    gst_cl_batch_wait (batch, NULL);

  if (self->staged)
    gst_cl_stager_end_read (self->stager, batch);
  for (gint i = 0; i < self->layout.n_planes; i++) {
    if (self->planes[i].storage)
      gst_cl_storage_end_read (self->planes[i].storage, batch);
  }
  release_planes (self);
  gst_cl_host_frame_unmap (&self->frame);
  memset (self->planes, 0, sizeof (self->planes));
  self->unguarded = self->staged = FALSE;
  gst_clear_buffer (&self->buffer);
}
