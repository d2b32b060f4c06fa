/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The storage behind a GstClMemory: a device buffer and its host side.
 *
 * With direct transfer the two are the same memory, and the driver has nothing
 * to do for an upload or a download. With staged transfer the host side is
 * pinned, and each side is only made when it is first wanted. With mapped
 * transfer the host side is a mapping of the buffer: a download maps it, and it
 * stays mapped until OpenCL forbids that, which is when kernels write the
 * buffer, or read what the host has written. */

#pragma once

#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

#define GST_CL_STORAGE_ALIGNMENT 128

typedef struct _GstClStorage GstClStorage;

GstClStorage *gst_cl_storage_new (
    GstClContext *context, gsize size, GError **error);
GstClStorage *gst_cl_storage_ref (GstClStorage *storage);
void gst_cl_storage_unref (GstClStorage *storage);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClStorage, gst_cl_storage_unref)

/* Forgets the contents, for the next owner. */
void gst_cl_storage_reset (GstClStorage *storage);

gsize gst_cl_storage_get_size (GstClStorage *storage);
cl_mem gst_cl_storage_get_buffer (GstClStorage *storage, GError **error);

/* If @storage has no device buffer, it gets that of @donor, once the host has
 * @donor's contents. A donor that kernels have ever read keeps its buffer. */
void gst_cl_storage_take_buffer (GstClStorage *storage, GstClStorage *donor);

/* Waits until the host may use the contents. NULL if they failed to come,
 * which the element that made them is told, or with no error if the storage is
 * lent for writing. */
gpointer gst_cl_storage_map (
    GstClStorage *storage, gboolean write, GError **error);
void gst_cl_storage_unmap (GstClStorage *storage, gboolean write);

/* GST_MAP_CL: waits until an application's own queue may use the buffer. NULL
 * with no error if it is for writing, and the host has the storage mapped. */
cl_mem gst_cl_storage_lend (GstClStorage *storage, GstClQueues *queues,
    GstMapFlags flags, GError **error);
void gst_cl_storage_take_back (
    GstClStorage *storage, cl_mem buffer, gboolean write);

/* Whether the buffer itself is mapped for writing, as decoders keep their
 * reference frames. Kernels may not read it then, and would get a copy. */
gboolean gst_cl_storage_is_held_by_host (GstClStorage *storage);

/* Returns a new reference to a buffer with the contents, for the commands that
 * @batch gets next. Sets @unguarded if the host has them mapped, and so will
 * not wait. */
cl_mem gst_cl_storage_begin_read (GstClStorage *storage, GstClBatch *batch,
    gboolean *unguarded, GError **error);
/* Keeps writers waiting for the submitted @batch. */
void gst_cl_storage_end_read (GstClStorage *storage, GstClBatch *batch);

/* Returns the buffer, once the commands that @batch gets next may write it. */
cl_mem gst_cl_storage_begin_write (
    GstClStorage *storage, GstClBatch *batch, GError **error);
/* Makes the submitted @batch the source of the contents. */
void gst_cl_storage_end_write (GstClStorage *storage, GstClBatch *batch);

/* Starts bringing written contents to the host; returns that work. */
GstClBatch *gst_cl_storage_download (GstClStorage *storage, GError **error);

G_END_DECLS
