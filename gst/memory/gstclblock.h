/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The storage behind a GstClMemory: a device buffer and its host side.
 *
 * With direct transfer the two are the same memory, and the driver has nothing
 * to do for an upload or a download. With staged transfer the host side is
 * pinned, and is only made if the host ever wants the frame. */

#pragma once

#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

#define GST_CL_BLOCK_ALIGNMENT 128

typedef struct _GstClBlock GstClBlock;

/* The caller keeps @context alive for as long as the block. */
GstClBlock *gst_cl_block_new (
    GstClContext *context, gsize size, GError **error);
void gst_cl_block_free (GstClBlock *block);

/* Forgets the contents, for the next owner. */
void gst_cl_block_reset (GstClBlock *block);

gsize gst_cl_block_get_size (GstClBlock *block);
cl_mem gst_cl_block_get_buffer (GstClBlock *block);

/* Waits until the host may use the contents. NULL if they failed to come,
 * which the element that made them is told. */
gpointer gst_cl_block_map (GstClBlock *block, gboolean write, GError **error);
void gst_cl_block_unmap (GstClBlock *block, gboolean write);

/* Makes the contents available to the commands that @batch gets next. Sets
 * @unguarded if a writer has them mapped, and so will not wait for @batch. */
gboolean gst_cl_block_begin_read (
    GstClBlock *block, GstClBatch *batch, gboolean *unguarded, GError **error);
/* Keeps writers waiting for the submitted @batch. */
void gst_cl_block_end_read (GstClBlock *block, GstClBatch *batch);

/* Waits until the commands that @batch gets next may write the block. */
gboolean gst_cl_block_begin_write (
    GstClBlock *block, GstClBatch *batch, GError **error);
/* Makes the submitted @batch the source of the contents. */
void gst_cl_block_end_write (GstClBlock *block, GstClBatch *batch);

/* Starts bringing written contents to the host; returns that work. */
GstClBatch *gst_cl_block_download (GstClBlock *block, GError **error);

G_END_DECLS
