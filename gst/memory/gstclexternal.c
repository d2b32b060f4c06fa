/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclexternal.h"

#include "gstclcuda.h"

#include <gst/allocators/allocators.h>

/* A memory and an element each hold it, and whichever goes first ends it. */
typedef struct
{
  GstClExternal *owner; /* NULL once it has ended */
  cl_mem buffer;        /* NULL if the driver has refused */
} Import;

/* A memory in the frame in hand. */
typedef struct
{
  GstMemory *memory;
  GstClCudaUse cuda;
  cl_mem acquired;
} Use;

struct _GstClExternal
{
  GstClQueues *queues;
  gboolean writes;
  GPtrArray *imports;
  GArray *uses;
  GstBufferPool *bounce; /* for CUDA memory that cannot be exported */
};

/* For all imports, and their lists. */
G_LOCK_DEFINE_STATIC (imports);
static G_DEFINE_QUARK (GstClImports, imports);

GstClExternal *
gst_cl_external_new (GstClQueues *queues, gboolean writes)
{
  GstClExternal *self = g_new0 (GstClExternal, 1);

  self->queues = gst_object_ref (queues);
  self->writes = writes;
  self->imports = g_ptr_array_new_with_free_func (g_atomic_rc_box_release);
  self->uses = g_array_new (FALSE, FALSE, sizeof (Use));
  return self;
}

static void
end_imports (gpointer list)
{
  GPtrArray *imports = list;

  G_LOCK (imports);
  for (guint i = 0; i < imports->len; i++) {
    Import *import = imports->pdata[i];

    import->owner = NULL;
    g_clear_pointer (&import->buffer, clReleaseMemObject);
  }
  G_UNLOCK (imports);
  g_ptr_array_unref (imports);
}

void
gst_cl_external_free (GstClExternal *self)
{
  end_imports (self->imports);
  g_array_unref (self->uses);
  if (self->bounce)
    gst_buffer_pool_set_active (self->bounce, FALSE);
  gst_clear_object (&self->bounce);
  gst_object_unref (self->queues);
  g_free (self);
}

static void
add_import (GPtrArray *imports, Import *import)
{
  for (guint i = imports->len; i-- > 0;) {
    if (!((Import *) imports->pdata[i])->owner)
      g_ptr_array_remove_index_fast (imports, i);
  }
  g_ptr_array_add (imports, g_atomic_rc_box_acquire (import));
}

/* Elements do not share an import, as one would release it while another still
 * worked on it. */
static cl_mem
import_once (
    GstClExternal *self, GstMemory *memory, GstClHandleType type, gint fd)
{
  GstClContext *context = self->queues->context;
  GstMiniObject *holder =
      GST_MINI_OBJECT (memory->parent ? memory->parent : memory);
  Import *import = NULL;

  G_LOCK (imports);
  GPtrArray *imports = gst_mini_object_get_qdata (holder, imports_quark ());
  if (!imports) {
    imports = g_ptr_array_new_with_free_func (g_atomic_rc_box_release);
    gst_mini_object_set_qdata (holder, imports_quark (), imports, end_imports);
  }
  for (guint i = 0; !import && i < imports->len; i++) {
    if (((Import *) imports->pdata[i])->owner == self)
      import = imports->pdata[i];
  }
  if (!import) {
    import = g_atomic_rc_box_new (Import);
    *import = (Import){ self,
      gst_cl_import_buffer (&context->device.import, context->handle, type, fd,
          self->writes ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY,
          memory->maxsize) };
    add_import (imports, import);
    add_import (self->imports, import);
    g_atomic_rc_box_release (import);
  }

  cl_mem buffer = import->buffer;
  G_UNLOCK (imports);
  return buffer;
}

static cl_mem
find_buffer (GstClExternal *self, Use *use)
{
  const GstClDevice *device = &self->queues->context->device;
  GstMemory *memory = use->memory;

  if (memory->maxsize > device->max_allocation)
    return NULL;
  if (device->import.takes_dma_buf && gst_is_dmabuf_memory (memory))
    return import_once (
        self, memory, GST_CL_HANDLE_DMA_BUF, gst_dmabuf_memory_get_fd (memory));
  if (gst_cl_cuda_begin (
          &use->cuda, device, memory, self->writes ? NULL : &self->bounce))
    return import_once (
        self, use->cuda.exported, GST_CL_HANDLE_OPAQUE_FD, use->cuda.fd);
  return NULL;
}

cl_mem
gst_cl_external_begin (
    GstClExternal *self, GstMemory *memory, GstClBatch *batch, GError **error)
{
  Use use = { .memory = memory };

  for (guint i = 0; i < self->uses->len; i++) {
    if (g_array_index (self->uses, Use, i).memory == memory)
      return g_array_index (self->uses, Use, i).acquired;
  }

  use.acquired = find_buffer (self, &use);
  for (guint i = 0; use.acquired && i < self->uses->len; i++) {
    /* Two planes may be shares of one memory. */
    if (g_array_index (self->uses, Use, i).acquired == use.acquired)
      return use.acquired;
  }
  if (!use.acquired ||
      !gst_cl_batch_hand_over (batch, use.acquired, TRUE, error)) {
    gst_cl_cuda_end (&use.cuda);
    return NULL;
  }
  g_array_append_val (self->uses, use);
  return use.acquired;
}

gboolean
gst_cl_external_end (GstClExternal *self, GstClBatch *batch, GError **error)
{
  if (self->uses->len == 0)
    return TRUE;

  g_autoptr (GstClBatch) releases =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);
  gboolean released = TRUE;

  for (guint i = 0; i < self->uses->len; i++)
    released &= gst_cl_batch_hand_over (releases,
        g_array_index (self->uses, Use, i).acquired, FALSE,
        released ? error : NULL);
  released &= gst_cl_batch_wait (releases, released ? error : NULL);
  released &= !batch || gst_cl_batch_wait (batch, released ? error : NULL);

  for (guint i = 0; i < self->uses->len; i++)
    gst_cl_cuda_end (&g_array_index (self->uses, Use, i).cuda);
  g_array_set_size (self->uses, 0);
  return released;
}
