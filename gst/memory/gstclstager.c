/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclstager.h"

#include "gstclstorage.h"

/* The bus idles until the first piece is copied, but each piece costs a call.
 * So they start small and double. */
#define FIRST_PIECE_BYTES ((gsize) 1024 * 1024)
#define MAX_PIECE_BYTES ((gsize) 4096 * 1024)

typedef struct
{
  gsize end;
  GstClBatch *upload;
} Piece;

struct _GstClStager
{
  GstClQueues *queues;
  GstClCopier *copier;
  GstClStorage *storage;
  guint8 *host;

  /* The last frame's, with staged transfer. */
  GArray *pieces;
  GstClBatch *reader;
};

/* A failure is the stream's to report. */
static void
finish (GstClBatch *batch)
{
  gst_cl_batch_wait (batch, NULL);
  gst_cl_batch_unref (batch);
}

static void
piece_clear (gpointer piece)
{
  finish (((Piece *) piece)->upload);
}

static GArray *
pieces_new (void)
{
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (Piece));

  g_array_set_clear_func (pieces, piece_clear);
  return pieces;
}

GstClStager *
gst_cl_stager_new (GstClQueues *queues, gsize frame_size, GError **error)
{
  GstClStorage *storage =
      gst_cl_storage_new (queues->context, frame_size, error);

  if (!storage)
    return NULL;

  GstClStager *self = g_new0 (GstClStager, 1);
  self->queues = gst_object_ref (queues);
  self->copier = gst_cl_copier_new (frame_size);
  self->storage = storage;
  self->pieces = pieces_new ();
  return self;
}

void
gst_cl_stager_free (GstClStager *self)
{
  g_clear_pointer (&self->reader, finish);
  g_array_unref (self->pieces);
  gst_cl_storage_unref (self->storage);
  gst_cl_copier_free (self->copier);
  gst_object_unref (self->queues);
  g_free (self);
}

/* A copy starts as soon as the last frame has left its place. */
static void
wait_for_room (const guint8 *end, gpointer data)
{
  const GstClStager *self = data;

  for (guint i = 0; i < self->pieces->len; i++) {
    const Piece *piece = &g_array_index (self->pieces, Piece, i);

    if (self->host + piece->end >= end || i + 1 == self->pieces->len) {
      gst_cl_batch_wait (piece->upload, NULL);
      return;
    }
  }
}

static gboolean
upload_pieces (GstClStager *self, cl_mem buffer, GArray *pieces, GError **error)
{
  const gsize size = gst_cl_storage_get_size (self->storage);

  for (gsize start = 0; start < size;) {
    const gsize bytes =
        MIN (CLAMP (start, FIRST_PIECE_BYTES, MAX_PIECE_BYTES), size - start);
    const Piece piece = { start + bytes,
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_UPLOAD) };

    g_array_append_val (pieces, piece);
    if (start == 0 && self->reader)
      gst_cl_batch_depend (piece.upload, self->reader);
    gst_cl_copier_reach (self->copier, self->host + piece.end);
    if (!gst_cl_batch_write (
            piece.upload, buffer, start, self->host + start, bytes, error) ||
        !gst_cl_batch_submit (piece.upload, error))
      return FALSE;
    start = piece.end;
  }
  return TRUE;
}

/* The storage is only storage here: it cannot track a frame piece by piece. */
static cl_mem
stage_in_pieces (GstClStager *self, const GstClLayout *layout,
    const GstClRows *from, GstClBatch *reader, GError **error)
{
  if (!self->host)
    self->host = gst_cl_storage_map (self->storage, FALSE, error);

  cl_mem buffer =
      self->host ? gst_cl_storage_get_buffer (self->storage, error) : NULL;
  if (!buffer)
    return NULL;

  const GstClRows to = gst_cl_rows_at (self->host, layout);
  GArray *pieces = pieces_new ();
  gst_cl_copier_start (self->copier, layout, from, &to, wait_for_room, self);
  const gboolean uploading = upload_pieces (self, buffer, pieces, error);
  gst_cl_copier_finish (self->copier);
  g_array_unref (self->pieces);
  self->pieces = pieces;
  if (!uploading)
    return NULL;

  for (guint i = 0; i < pieces->len; i++)
    gst_cl_batch_depend (reader, g_array_index (pieces, Piece, i).upload);
  clRetainMemObject (buffer);
  return buffer;
}

/* For a device that works in the host's memory. */
static cl_mem
stage_whole (GstClStager *self, const GstClLayout *layout,
    const GstClRows *from, GstClBatch *reader, GError **error)
{
  guint8 *host = gst_cl_storage_map (self->storage, TRUE, error);
  gboolean unguarded = FALSE;

  if (!host)
    return NULL;

  const GstClRows to = gst_cl_rows_at (host, layout);
  gst_cl_copier_start (self->copier, layout, from, &to, NULL, NULL);
  gst_cl_copier_finish (self->copier);
  gst_cl_storage_unmap (self->storage, TRUE);

  return gst_cl_storage_begin_read (self->storage, reader, &unguarded, error);
}

cl_mem
gst_cl_stager_stage (GstClStager *self, const GstClLayout *layout,
    const GstClRows *from, GstClBatch *reader, GError **error)
{
  cl_mem buffer =
      self->queues->context->device.transfer == GST_CL_TRANSFER_STAGED
      ? stage_in_pieces (self, layout, from, reader, error)
      : stage_whole (self, layout, from, reader, error);

  if (buffer)
    gst_cl_queues_count (self->queues, GST_CL_COUNT_UPLOADS, 1);
  return buffer;
}

void
gst_cl_stager_end_read (GstClStager *self, GstClBatch *reader)
{
  if (self->queues->context->device.transfer == GST_CL_TRANSFER_STAGED) {
    g_clear_pointer (&self->reader, gst_cl_batch_unref);
    self->reader = gst_cl_batch_ref (reader);
  } else {
    gst_cl_storage_end_read (self->storage, reader);
  }
}
