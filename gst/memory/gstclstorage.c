/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclstorage.h"

#ifdef G_OS_UNIX
#include <sys/mman.h>
#endif

#define PAGE_BYTES 4096

struct _GstClStorage
{
  GstClContext *context;
  gsize size;
  gpointer allocation; /* direct transfer */

  GMutex lock;
  cl_mem buffer;
  cl_mem pinned; /* staged transfer */
  guint8 *host;
  gboolean host_is_writable; /* mapped transfer */
  gboolean cleared;
  gboolean read_by_device; /* ever */
  guint maps, write_maps;
  guint write_loans;

  /* Whether the contents come from kernels rather than from the host. */
  gboolean written_by_device;
  /* What brings the contents to each side; NULL if nothing has been asked to,
   * or they started there. */
  GstClBatch *to_device, *to_host;
  /* Other work that may still use the storage. */
  GPtrArray *users;
};

#define LOCK_SCOPE(self) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = \
      g_mutex_locker_new (&(self)->lock)

static gboolean
transfer_is (const GstClStorage *self, GstClTransfer transfer)
{
  return self->context->device.transfer == transfer;
}

static gboolean
share_host_memory (GstClStorage *self, GError **error)
{
  self->allocation = g_try_malloc0 (self->size + PAGE_BYTES);
  if (!self->allocation)
    return gst_cl_check (CL_OUT_OF_HOST_MEMORY, "allocate a frame", error);

  self->host = self->allocation;
  self->host += -(guintptr) self->host % PAGE_BYTES;
#ifdef MADV_HUGEPAGE
  /* Kernels walk many rows at once, each on pages of its own. */
  madvise (self->host, self->size, MADV_HUGEPAGE);
#endif
  /* If the driver refuses, the storage gets a buffer as a staged one does. */
  self->buffer = gst_cl_context_wrap (
      self->context, CL_MEM_READ_WRITE, self->size, self->host);
  self->cleared = self->buffer != NULL;
  return TRUE;
}

/* Some drivers copy host memory that they did not allocate themselves. */
static gboolean
share_driver_memory (GstClStorage *self, GError **error)
{
  self->buffer = gst_cl_context_new_buffer (self->context,
      CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, self->size, NULL,
      "allocate a frame", error);
  return self->buffer != NULL;
}

GstClStorage *
gst_cl_storage_new (GstClContext *context, gsize size, GError **error)
{
  GstClStorage *self = g_atomic_rc_box_new0 (GstClStorage);

  self->context = gst_object_ref (context);
  self->size = size;
  self->users =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_batch_unref);
  g_mutex_init (&self->lock);

  if ((transfer_is (self, GST_CL_TRANSFER_DIRECT) &&
          !share_host_memory (self, error)) ||
      (transfer_is (self, GST_CL_TRANSFER_MAPPED) &&
          !share_driver_memory (self, error)))
    g_clear_pointer (&self, gst_cl_storage_unref);
  return self;
}

static void
forget_contents (GstClStorage *self)
{
  if (self->to_device)
    g_ptr_array_add (self->users, g_steal_pointer (&self->to_device));
  if (self->to_host)
    g_ptr_array_add (self->users, g_steal_pointer (&self->to_host));
  self->written_by_device = FALSE;
}

/* The failures of that work are its element's to report. */
static void
wait_until_unused (GstClStorage *self)
{
  forget_contents (self);
  for (guint i = 0; i < self->users->len; i++)
    gst_cl_batch_wait (self->users->pdata[i], NULL);
  g_ptr_array_set_size (self->users, 0);
}

/* The buffer of which the host side is a mapping, if it is one. */
static cl_mem
mapped_buffer (GstClStorage *self)
{
  return transfer_is (self, GST_CL_TRANSFER_MAPPED) ? self->buffer
                                                    : self->pinned;
}

static cl_int
end_mapping (GstClStorage *self)
{
  cl_command_queue queue = self->context->service_queue;
  const cl_int status = clEnqueueUnmapMemObject (
      queue, mapped_buffer (self), self->host, 0, NULL, NULL);

  if (status != CL_SUCCESS)
    return status;
  self->host = NULL;
  self->host_is_writable = FALSE;
  return clFinish (queue);
}

static void
storage_clear (gpointer data)
{
  GstClStorage *self = data;

  wait_until_unused (self);
  if (self->host && mapped_buffer (self))
    end_mapping (self);
  g_clear_pointer (&self->pinned, clReleaseMemObject);
  g_clear_pointer (&self->buffer, clReleaseMemObject);
  g_free (self->allocation);
  g_ptr_array_unref (self->users);
  g_mutex_clear (&self->lock);
  gst_object_unref (self->context);
}

GstClStorage *
gst_cl_storage_ref (GstClStorage *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
gst_cl_storage_unref (GstClStorage *self)
{
  g_atomic_rc_box_release_full (self, storage_clear);
}

void
gst_cl_storage_reset (GstClStorage *self)
{
  g_mutex_lock (&self->lock);
  forget_contents (self);
  self->maps = self->write_maps = self->write_loans = 0;
  g_mutex_unlock (&self->lock);
}

gsize
gst_cl_storage_get_size (GstClStorage *self)
{
  return self->size;
}

static cl_mem
ensure_buffer (GstClStorage *self, GError **error)
{
  if (!self->buffer)
    self->buffer = gst_cl_context_new_buffer (self->context, CL_MEM_READ_WRITE,
        self->size, NULL, "allocate a frame", error);
  return self->buffer;
}

cl_mem
gst_cl_storage_get_buffer (GstClStorage *self, GError **error)
{
  LOCK_SCOPE (self);
  return ensure_buffer (self, error);
}

static cl_mem
give_up_buffer (GstClStorage *self, gboolean *cleared)
{
  LOCK_SCOPE (self);
  if (self->read_by_device ||
      (self->written_by_device &&
          !(self->to_host && gst_cl_batch_wait (self->to_host, NULL))))
    return NULL;

  wait_until_unused (self);
  *cleared = self->cleared;
  self->cleared = FALSE;
  return g_steal_pointer (&self->buffer);
}

void
gst_cl_storage_take_buffer (GstClStorage *self, GstClStorage *donor)
{
  gboolean cleared = FALSE;

  g_mutex_lock (&self->lock);
  const gboolean wanted = !self->buffer;
  g_mutex_unlock (&self->lock);
  if (!wanted)
    return;

  cl_mem buffer = give_up_buffer (donor, &cleared);
  LOCK_SCOPE (self);
  self->buffer = buffer;
  self->cleared = cleared;
}

static gboolean
begin_mapping (
    GstClStorage *self, gboolean write, const gchar *step, GError **error)
{
  cl_int status;

  self->host = clEnqueueMapBuffer (self->context->service_queue,
      mapped_buffer (self), CL_TRUE, CL_MAP_READ | (write ? CL_MAP_WRITE : 0),
      0, self->size, 0, NULL, NULL, &status);
  self->host_is_writable = self->host && write;
  return gst_cl_check (status, step, error);
}

/* OpenCL 1.2 has no call that pins memory, but drivers pin the mapping of a
 * buffer that they allocate on the host. */
static gboolean
ensure_pinned (GstClStorage *self, GError **error)
{
  if (self->host)
    return TRUE;

  if (!self->pinned)
    self->pinned = gst_cl_context_new_buffer (self->context,
        CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, self->size, NULL,
        "allocate pinned memory", error);
  return self->pinned && begin_mapping (self, TRUE, "map pinned memory", error);
}

/* Kernels may go on reading a buffer that is mapped only for reading. */
static gboolean
ensure_mapping (GstClStorage *self, gboolean write, GError **error)
{
  if (self->host && (self->host_is_writable || !write))
    return TRUE;

  if (self->host && !gst_cl_check (end_mapping (self), "unmap a frame", error))
    return FALSE;
  return (!self->to_device || gst_cl_batch_wait (self->to_device, error)) &&
      begin_mapping (self, write, "map a frame", error);
}

static gboolean
queue_unmap (GstClStorage *self, GstClBatch *batch, GError **error)
{
  if (!gst_cl_batch_unmap (batch, self->buffer, self->host, error))
    return FALSE;

  self->host = NULL;
  self->host_is_writable = FALSE;
  return TRUE;
}

static gboolean
queue_upload (GstClStorage *self, GstClBatch *batch, GError **error)
{
  if (transfer_is (self, GST_CL_TRANSFER_MAPPED))
    return !self->host_is_writable || queue_unmap (self, batch, error);

  return ensure_pinned (self, error) && ensure_buffer (self, error) &&
      gst_cl_batch_write (
          batch, self->buffer, 0, self->host, self->size, error);
}

static gboolean
queue_download (GstClStorage *self, GstClBatch *batch, GError **error)
{
  gst_cl_batch_depend (batch, self->to_device);
  if (!transfer_is (self, GST_CL_TRANSFER_MAPPED))
    return ensure_pinned (self, error) &&
        gst_cl_batch_read (batch, self->buffer, self->host, self->size, error);

  /* An earlier try may have queued its map and then failed. */
  if (self->host && !queue_unmap (self, batch, error))
    return FALSE;
  self->host = gst_cl_batch_map (batch, self->buffer, self->size, error);
  return self->host != NULL;
}

/* A transfer that fails to start is dropped, which waits for it. */
static GstClBatch *
start_transfer (GstClStorage *self, GstClQueues *queues, GstClQueueRole role,
    GError **error)
{
  g_autoptr (GstClBatch) batch = gst_cl_batch_new (queues, role);
  const gboolean upload = role == GST_CL_QUEUE_UPLOAD;

  if (!(upload ? queue_upload : queue_download) (self, batch, error) ||
      !gst_cl_batch_submit (batch, error))
    return NULL;

  if (transfer_is (self, GST_CL_TRANSFER_STAGED))
    gst_cl_queues_count (
        queues, upload ? GST_CL_COUNT_UPLOADS : GST_CL_COUNT_DOWNLOADS, 1);
  return g_steal_pointer (&batch);
}

GstClBatch *
gst_cl_storage_download (GstClStorage *self, GError **error)
{
  LOCK_SCOPE (self);

  if (self->written_by_device && !self->to_host)
    self->to_host =
        start_transfer (self, gst_cl_batch_get_queues (self->to_device),
            GST_CL_QUEUE_DOWNLOAD, error);
  return self->to_host ? gst_cl_batch_ref (self->to_host) : NULL;
}

/* Waits outside the lock, so that another branch of a tee can go on. */
static gboolean
wait_for_download (GstClStorage *self, GError **error)
{
  g_autoptr (GstClQueues) writer = NULL;
  g_autoptr (GError) failure = NULL;

  g_mutex_lock (&self->lock);
  if (self->written_by_device)
    writer = gst_object_ref (gst_cl_batch_get_queues (self->to_device));
  g_mutex_unlock (&self->lock);
  if (!writer)
    return TRUE;

  g_autoptr (GstClBatch) download = gst_cl_storage_download (self, &failure);
  if (download)
    gst_cl_batch_wait (download, &failure);
  if (!failure)
    return TRUE;

  gst_cl_queues_fail (writer, failure);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
is_lent_for_writing (GstClStorage *self)
{
  LOCK_SCOPE (self);
  return self->write_loans > 0;
}

gpointer
gst_cl_storage_map (GstClStorage *self, gboolean write, GError **error)
{
  if (is_lent_for_writing (self) || !wait_for_download (self, error))
    return NULL;

  LOCK_SCOPE (self);
  if (write)
    wait_until_unused (self);
  if (!(transfer_is (self, GST_CL_TRANSFER_MAPPED)
              ? ensure_mapping (self, write, error)
              : ensure_pinned (self, error)))
    return NULL;

  self->maps++;
  if (write) {
    self->write_maps++;
    self->cleared = FALSE;
  }
  return self->host;
}

void
gst_cl_storage_unmap (GstClStorage *self, gboolean write)
{
  LOCK_SCOPE (self);

  self->maps--;
  if (write) {
    self->write_maps--;
    forget_contents (self);
  }
}

/* A failed copy can be made again; a failed unmap has lost the contents. */
static gboolean
upload_is_stale (GstClStorage *self)
{
  return self->write_maps > 0 ||
      (!transfer_is (self, GST_CL_TRANSFER_MAPPED) && self->to_device &&
          gst_cl_batch_is_finished (self->to_device) &&
          !gst_cl_batch_wait (self->to_device, NULL));
}

static gboolean
is_held_by_host (GstClStorage *self)
{
  return transfer_is (self, GST_CL_TRANSFER_MAPPED) && self->host_is_writable &&
      self->maps > 0;
}

gboolean
gst_cl_storage_is_held_by_host (GstClStorage *self)
{
  LOCK_SCOPE (self);
  return is_held_by_host (self);
}

cl_mem
gst_cl_storage_begin_read (
    GstClStorage *self, GstClBatch *batch, gboolean *unguarded, GError **error)
{
  LOCK_SCOPE (self);

  self->read_by_device = TRUE;
  if (is_held_by_host (self))
    return gst_cl_context_new_buffer (self->context,
        CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, self->size, self->host,
        "copy a mapped frame", error);

  *unguarded |= self->write_maps > 0;
  if (!self->written_by_device && upload_is_stale (self))
    forget_contents (self);

  if (!self->to_device)
    self->to_device = start_transfer (
        self, gst_cl_batch_get_queues (batch), GST_CL_QUEUE_UPLOAD, error);
  if (!self->to_device)
    return NULL;

  gst_cl_batch_depend (batch, self->to_device);
  clRetainMemObject (self->buffer);
  return self->buffer;
}

void
gst_cl_storage_end_read (GstClStorage *self, GstClBatch *batch)
{
  g_mutex_lock (&self->lock);
  /* A still picture is read for ever and never written. */
  for (guint i = self->users->len; i-- > 0;) {
    if (gst_cl_batch_is_finished (self->users->pdata[i]))
      g_ptr_array_remove_index_fast (self->users, i);
  }
  g_ptr_array_add (self->users, gst_cl_batch_ref (batch));
  g_mutex_unlock (&self->lock);
}

cl_mem
gst_cl_storage_begin_write (
    GstClStorage *self, GstClBatch *batch, GError **error)
{
  LOCK_SCOPE (self);

  wait_until_unused (self);
  if (transfer_is (self, GST_CL_TRANSFER_MAPPED) && self->host &&
      !queue_unmap (self, batch, error))
    return NULL;

  /* Kernels leave the padding of rows alone, and it must not leak old data. */
  if (ensure_buffer (self, error) && !self->cleared)
    self->cleared = gst_cl_batch_clear (batch, self->buffer, self->size, error);
  return self->cleared ? self->buffer : NULL;
}

void
gst_cl_storage_end_write (GstClStorage *self, GstClBatch *batch)
{
  g_mutex_lock (&self->lock);
  self->to_device = gst_cl_batch_ref (batch);
  self->written_by_device = TRUE;
  g_mutex_unlock (&self->lock);
}

static cl_mem
lend_for_reading (GstClStorage *self, GstClQueues *queues, GError **error)
{
  g_autoptr (GstClBatch) batch = gst_cl_batch_new (queues, GST_CL_QUEUE_UPLOAD);
  gboolean unguarded = FALSE;
  cl_mem buffer = gst_cl_storage_begin_read (self, batch, &unguarded, error);

  if (buffer && !gst_cl_batch_wait (batch, error))
    g_clear_pointer (&buffer, clReleaseMemObject);
  return buffer;
}

static cl_mem
lend_for_writing (GstClStorage *self, GstClQueues *queues, GError **error)
{
  g_autoptr (GstClBatch) batch = gst_cl_batch_new (queues, GST_CL_QUEUE_UPLOAD);

  LOCK_SCOPE (self);
  if (self->maps > 0)
    return NULL;

  wait_until_unused (self);
  if ((transfer_is (self, GST_CL_TRANSFER_MAPPED) && self->host &&
          !queue_unmap (self, batch, error)) ||
      !ensure_buffer (self, error) || !gst_cl_batch_wait (batch, error))
    return NULL;

  self->to_device = g_steal_pointer (&batch);
  self->written_by_device = self->read_by_device = TRUE;
  self->cleared = FALSE;
  self->write_loans++;
  clRetainMemObject (self->buffer);
  return self->buffer;
}

cl_mem
gst_cl_storage_lend (
    GstClStorage *self, GstClQueues *queues, GstMapFlags flags, GError **error)
{
  g_autoptr (GstClBuffer) contents = NULL;

  if (flags & GST_MAP_READ &&
      !(contents = lend_for_reading (self, queues, error)))
    return NULL;
  return flags & GST_MAP_WRITE ? lend_for_writing (self, queues, error)
                               : g_steal_pointer (&contents);
}

void
gst_cl_storage_take_back (GstClStorage *self, cl_mem buffer, gboolean write)
{
  LOCK_SCOPE (self);
  self->write_loans -= write;
  clReleaseMemObject (buffer);
}
