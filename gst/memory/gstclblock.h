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

#define GST_CL_BLOCK_ALIGNMENT 128

typedef struct _GstClBlock GstClBlock;

GstClBlock *gst_cl_block_new (
    GstClContext *context, gsize size, GError **error);
GstClBlock *gst_cl_block_ref (GstClBlock *block);
void gst_cl_block_unref (GstClBlock *block);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClBlock, gst_cl_block_unref)

/* Forgets the contents, for the next owner. */
void gst_cl_block_reset (GstClBlock *block);

gsize gst_cl_block_get_size (GstClBlock *block);
cl_mem gst_cl_block_get_buffer (GstClBlock *block, GError **error);

/* If @block has no device buffer, it gets that of @donor, once the host has
 * @donor's contents. A donor that kernels have ever read keeps its buffer. */
void gst_cl_block_take_buffer (GstClBlock *block, GstClBlock *donor);

/* Waits until the host may use the contents. NULL if they failed to come,
 * which the element that made them is told, or with no error if the block is
 * lent for writing. */
gpointer gst_cl_block_map (GstClBlock *block, gboolean write, GError **error);
void gst_cl_block_unmap (GstClBlock *block, gboolean write);

/* GST_MAP_CL: waits until an application's own queue may use the buffer. NULL
 * with no error if it is for writing, and the host has the block mapped. */
cl_mem gst_cl_block_lend (
    GstClBlock *block, GstClQueues *queues, GstMapFlags flags, GError **error);
void gst_cl_block_take_back (GstClBlock *block, cl_mem buffer, gboolean write);

/* Whether the buffer itself is mapped for writing, as decoders keep their
 * reference frames. Kernels may not read it then, and would get a copy. */
gboolean gst_cl_block_is_held_by_host (GstClBlock *block);

/* Returns a new reference to a buffer with the contents, for the commands that
 * @batch gets next. Sets @unguarded if the host has them mapped, and so will
 * not wait. */
cl_mem gst_cl_block_begin_read (
    GstClBlock *block, GstClBatch *batch, gboolean *unguarded, GError **error);
/* Keeps writers waiting for the submitted @batch. */
void gst_cl_block_end_read (GstClBlock *block, GstClBatch *batch);

/* Returns the buffer, once the commands that @batch gets next may write it. */
cl_mem gst_cl_block_begin_write (
    GstClBlock *block, GstClBatch *batch, GError **error);
/* Makes the submitted @batch the source of the contents. */
void gst_cl_block_end_write (GstClBlock *block, GstClBatch *batch);

/* Starts bringing written contents to the host; returns that work. */
GstClBatch *gst_cl_block_download (GstClBlock *block, GError **error);

G_END_DECLS
