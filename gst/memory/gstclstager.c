/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclstager.h"

#include "gstclblock.h"

#include <string.h>

#define MAX_THREADS 12
#define SLICES_A_FRAME 32
#define SLICES_A_PIECE 4
/* Less is not worth waking a thread for. */
#define MIN_SLICE_BYTES ((gsize) 256 * 1024)

/* Some rows of a plane, for one thread to copy. */
typedef struct
{
  GstClStager *stager;
  const guint8 *from;
  guint8 *to;
  gint64 from_stride, to_stride;
  gsize row_bytes;
  gint rows;
  gboolean copied;
} Slice;

struct _GstClStager
{
  GstClQueues *queues;
  GstClLayout layout;
  GThreadPool *copiers; /* or NULL */
  GMutex lock;
  GCond progress;

  GstClBlock *block;
  guint8 *host;
  /* The last frame's: a GstClBatch for each piece, and the one that reads. */
  GPtrArray *uploads;
  GstClBatch *reader;
};

/* A failure is the stream's to report. */
static void
finish (gpointer batch)
{
  gst_cl_batch_wait (batch, NULL);
  gst_cl_batch_unref (batch);
}

static void
copy_rows (const Slice *slice)
{
  if (slice->from_stride == slice->to_stride &&
      slice->to_stride == (gint64) slice->row_bytes) {
    memcpy (slice->to, slice->from, slice->row_bytes * slice->rows);
    return;
  }
  for (gint row = 0; row < slice->rows; row++)
    memcpy (slice->to + row * slice->to_stride,
        slice->from + row * slice->from_stride, slice->row_bytes);
}

static void
copy_slice (gpointer data, gpointer unused)
{
  Slice *slice = data;
  GstClStager *self = slice->stager;

  copy_rows (slice);
  g_mutex_lock (&self->lock);
  slice->copied = TRUE;
  g_cond_signal (&self->progress);
  g_mutex_unlock (&self->lock);
}

/* One pool for the process, for as long as any stager uses it. */
static GThreadPool *copiers;
static guint copiers_users;
G_LOCK_DEFINE_STATIC (copiers);

/* The threads start now, so that no slice can be left waiting for one that the
 * system refuses. Without them, the caller copies. */
static GThreadPool *
copiers_ref (void)
{
  g_autoptr (GError) error = NULL;

  G_LOCK (copiers);
  if (!copiers)
    copiers = g_thread_pool_new (copy_slice, NULL,
        MIN ((gint) g_get_num_processors (), MAX_THREADS), TRUE, &error);
  if (error && copiers)
    g_thread_pool_free (g_steal_pointer (&copiers), TRUE, TRUE);
  GThreadPool *pool = copiers;
  copiers_users += pool != NULL;
  G_UNLOCK (copiers);
  return pool;
}

static void
copiers_unref (void)
{
  G_LOCK (copiers);
  if (--copiers_users == 0)
    g_thread_pool_free (g_steal_pointer (&copiers), TRUE, TRUE);
  G_UNLOCK (copiers);
}

GstClStager *
gst_cl_stager_new (
    GstClQueues *queues, const GstClLayout *layout, GError **error)
{
  g_autoptr (GstClBlock) block =
      gst_cl_block_new (queues->context, layout->size, error);
  /* Only for its storage: the block cannot track a frame piece by piece. */
  guint8 *host = block ? gst_cl_block_map (block, FALSE, error) : NULL;

  if (!host)
    return NULL;
  gst_cl_block_unmap (block, FALSE);

  GstClStager *self = g_new0 (GstClStager, 1);
  self->queues = gst_object_ref (queues);
  self->layout = *layout;
  self->block = g_steal_pointer (&block);
  self->host = host;
  self->uploads = g_ptr_array_new_with_free_func (finish);
  g_mutex_init (&self->lock);
  g_cond_init (&self->progress);
  if (layout->size > SLICES_A_PIECE * MIN_SLICE_BYTES)
    self->copiers = copiers_ref ();
  return self;
}

void
gst_cl_stager_free (GstClStager *self)
{
  g_clear_pointer (&self->reader, finish);
  g_ptr_array_unref (self->uploads);
  gst_cl_block_unref (self->block);
  if (self->copiers)
    copiers_unref ();
  g_cond_clear (&self->progress);
  g_mutex_clear (&self->lock);
  gst_object_unref (self->queues);
  g_free (self);
}

/* In the order of their places in the buffer. */
static GArray *
cut_slices (
    GstClStager *self, const guint8 *const *first_rows, const gint64 *strides)
{
  const GstClLayout *layout = &self->layout;
  const gsize bytes = MAX (layout->size / SLICES_A_FRAME, MIN_SLICE_BYTES);
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (Slice));

  for (gint i = 0; i < layout->n_planes; i++) {
    const gint64 stride = layout->placement.stride[i];
    const gint rows = layout->planes[i].field_rows;
    const gint step = (gint) (bytes / stride) + 1;

    for (gint row = 0; row < rows; row += step) {
      const Slice slice = {
        .stager = self,
        .from = first_rows[i] + row * strides[i],
        .to = self->host + layout->placement.offset[i] + row * stride,
        .from_stride = strides[i],
        .to_stride = stride,
        .row_bytes = gst_cl_layout_row_bytes (layout, i),
        .rows = MIN (step, rows - row),
      };

      g_array_append_val (slices, slice);
    }
  }
  return slices;
}

/* Each piece starts as soon as the last frame's has left its place. */
static void
start_copies (GstClStager *self, Slice *slices, guint count)
{
  for (guint i = 0; i < count; i++) {
    if (i % SLICES_A_PIECE == 0 && self->uploads->len > 0)
      g_ptr_array_remove_index (self->uploads, 0);
    if (self->copiers)
      g_thread_pool_push (self->copiers, &slices[i], NULL);
  }
}

static void
finish_copy (GstClStager *self, Slice *slice)
{
  if (!self->copiers)
    copy_slice (slice, NULL);

  g_mutex_lock (&self->lock);
  while (!slice->copied)
    g_cond_wait (&self->progress, &self->lock);
  g_mutex_unlock (&self->lock);
}

static gboolean
upload_piece (
    GstClStager *self, cl_mem buffer, gsize start, gsize end, GError **error)
{
  GstClBatch *upload = gst_cl_batch_new (self->queues, GST_CL_QUEUE_UPLOAD);

  g_ptr_array_add (self->uploads, upload);
  if (start == 0 && self->reader)
    gst_cl_batch_depend (upload, self->reader);
  return gst_cl_batch_write (
             upload, buffer, start, self->host + start, end - start, error) &&
      gst_cl_batch_submit (upload, error);
}

/* Waits for every copy, even after a failure. */
static gboolean
upload_copies (GstClStager *self, Slice *slices, guint count, cl_mem buffer,
    GError **error)
{
  gboolean uploading = TRUE;
  gsize uploaded = 0;

  for (guint i = 0; i < count; i++) {
    const gboolean last = i + 1 == count;
    const gsize copied =
        last ? self->layout.size : (gsize) (slices[i + 1].to - self->host);

    finish_copy (self, &slices[i]);
    if (uploading && (last || (i + 1) % SLICES_A_PIECE == 0)) {
      uploading = upload_piece (self, buffer, uploaded, copied, error);
      uploaded = copied;
    }
  }
  return uploading;
}

/* For a device that works in the host's memory. */
static cl_mem
stage_in_place (GstClStager *self, const guint8 *const *first_rows,
    const gint64 *strides, GstClBatch *reader, GError **error)
{
  gboolean unguarded = FALSE;

  self->host = gst_cl_block_map (self->block, TRUE, error);
  if (!self->host)
    return NULL;

  g_autoptr (GArray) list = cut_slices (self, first_rows, strides);
  Slice *slices = (Slice *) list->data;
  start_copies (self, slices, list->len);
  for (guint i = 0; i < list->len; i++)
    finish_copy (self, &slices[i]);
  gst_cl_block_unmap (self->block, TRUE);

  cl_mem buffer =
      gst_cl_block_begin_read (self->block, reader, &unguarded, error);
  if (!buffer)
    return NULL;
  /* The block keeps it alive. */
  clReleaseMemObject (buffer);
  gst_cl_block_end_read (self->block, reader);
  gst_cl_queues_count (self->queues, GST_CL_COUNT_UPLOADS, 1);
  return buffer;
}

cl_mem
gst_cl_stager_stage (GstClStager *self, const guint8 *const *first_rows,
    const gint64 *strides, GstClBatch *reader, GError **error)
{
  if (self->queues->context->device.transfer != GST_CL_TRANSFER_STAGED)
    return stage_in_place (self, first_rows, strides, reader, error);

  g_autoptr (GArray) list = cut_slices (self, first_rows, strides);
  Slice *slices = (Slice *) list->data;
  cl_mem buffer = gst_cl_block_get_buffer (self->block, error);

  if (!buffer)
    return NULL;

  start_copies (self, slices, list->len);
  if (!upload_copies (self, slices, list->len, buffer, error))
    return NULL;

  g_clear_pointer (&self->reader, gst_cl_batch_unref);
  self->reader = gst_cl_batch_ref (reader);
  for (guint i = 0; i < self->uploads->len; i++)
    gst_cl_batch_depend (reader, self->uploads->pdata[i]);
  gst_cl_queues_count (self->queues, GST_CL_COUNT_UPLOADS, 1);
  return buffer;
}
