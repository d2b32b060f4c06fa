/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclstager.h"

#include "gstclblock.h"

#include <string.h>

#define MAX_THREADS 12
#define SLICES_A_FRAME 32
/* Less is not worth waking a thread for, or starting an upload for. */
#define MIN_SLICE_BYTES ((gsize) 512 * 1024)
#define MIN_UPLOAD_BYTES (2 * MIN_SLICE_BYTES)

/* Some rows of a plane, for one thread to copy. */
typedef struct
{
  const guint8 *from;
  guint8 *to;
  gint64 from_stride, to_stride;
  gsize row_bytes;
  gint rows;
  gpointer task;
} Slice;

struct _GstClStager
{
  GstClQueues *queues;
  GstClLayout layout;
  GstTaskPool *copiers;
  GstClBlock *block;
  guint8 *host;
  GstClBatch *upload, *reader; /* the last frame's */
};

GstClStager *
gst_cl_stager_new (
    GstClQueues *queues, const GstClLayout *layout, GError **error)
{
  g_autoptr (GstClBlock) block =
      gst_cl_block_new (queues->context, layout->size, error);
  guint8 *host = block ? gst_cl_block_map (block, FALSE, error) : NULL;

  if (!host)
    return NULL;

  GstClStager *self = g_new0 (GstClStager, 1);
  self->queues = gst_object_ref (queues);
  self->layout = *layout;
  self->block = g_steal_pointer (&block);
  self->host = host;
  self->copiers = gst_shared_task_pool_new ();
  gst_shared_task_pool_set_max_threads (GST_SHARED_TASK_POOL (self->copiers),
      MIN (g_get_num_processors (), MAX_THREADS));
  gst_task_pool_prepare (self->copiers, NULL);
  return self;
}

/* Its failure is the stream's to report. */
static void
finish (GstClBatch **batch)
{
  if (*batch)
    gst_cl_batch_wait (*batch, NULL);
  g_clear_pointer (batch, gst_cl_batch_unref);
}

void
gst_cl_stager_free (GstClStager *self)
{
  finish (&self->upload);
  finish (&self->reader);
  gst_cl_block_unref (self->block);
  gst_task_pool_cleanup (self->copiers);
  gst_object_unref (self->copiers);
  gst_object_unref (self->queues);
  g_free (self);
}

static void
copy_slice (gpointer data)
{
  const Slice *slice = data;

  if (slice->from_stride == slice->to_stride &&
      slice->to_stride == (gint64) slice->row_bytes) {
    memcpy (slice->to, slice->from, slice->row_bytes * slice->rows);
    return;
  }
  for (gint row = 0; row < slice->rows; row++)
    memcpy (slice->to + row * slice->to_stride,
        slice->from + row * slice->from_stride, slice->row_bytes);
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

static gboolean
upload_piece (
    GstClStager *self, cl_mem buffer, gsize start, gsize end, GError **error)
{
  return gst_cl_batch_write (self->upload, buffer, start, self->host + start,
             end - start, error) &&
      gst_cl_batch_submit (self->upload, error);
}

static gboolean
copy_and_upload (GstClStager *self, GArray *list, cl_mem buffer, GError **error)
{
  Slice *slices = (Slice *) list->data;
  gboolean uploading = TRUE;
  gsize uploaded = 0;

  for (guint i = 0; self->layout.size > MIN_SLICE_BYTES && i < list->len; i++)
    slices[i].task =
        gst_task_pool_push (self->copiers, copy_slice, &slices[i], NULL);

  for (guint i = 0; i < list->len; i++) {
    const gboolean last = i + 1 == list->len;
    const gsize copied =
        last ? self->layout.size : (gsize) (slices[i + 1].to - self->host);

    if (slices[i].task)
      gst_task_pool_join (self->copiers, slices[i].task);
    else
      copy_slice (&slices[i]);

    if (uploading && (last || copied - uploaded >= MIN_UPLOAD_BYTES)) {
      uploading = upload_piece (self, buffer, uploaded, copied, error);
      uploaded = copied;
    }
  }
  return uploading;
}

cl_mem
gst_cl_stager_stage (GstClStager *self, const guint8 *const *first_rows,
    const gint64 *strides, GstClBatch *reader, GError **error)
{
  g_autoptr (GArray) slices = cut_slices (self, first_rows, strides);
  cl_mem buffer = gst_cl_block_get_buffer (self->block, error);

  /* Unless the device works in host memory, only the upload has to wait for
   * the last frame's kernels. */
  finish (&self->upload);
  if (!self->queues->context->device.staged)
    finish (&self->reader);
  self->upload = gst_cl_batch_new (self->queues, GST_CL_QUEUE_UPLOAD);
  if (self->reader)
    gst_cl_batch_depend (self->upload, self->reader);

  if (!buffer || !copy_and_upload (self, slices, buffer, error))
    return NULL;

  g_clear_pointer (&self->reader, gst_cl_batch_unref);
  self->reader = gst_cl_batch_ref (reader);
  gst_cl_batch_depend (reader, self->upload);
  gst_cl_queues_count (self->queues, GST_CL_COUNT_UPLOADS, 1);
  return buffer;
}
