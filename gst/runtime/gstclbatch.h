/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Commands on one queue that succeed or fail together: an upload, a frame's
 * kernels, or a download. One thread fills and submits a batch; after that,
 * any thread may wait for it. */

#pragma once

#include "gstclqueues.h"

G_BEGIN_DECLS

typedef struct _GstClBatch GstClBatch;

GstClBatch *gst_cl_batch_new (GstClQueues *queues, GstClQueueRole role);
GstClBatch *gst_cl_batch_ref (GstClBatch *batch);
/* Dropping the last reference waits for the commands. */
void gst_cl_batch_unref (GstClBatch *batch);

GstClQueues *gst_cl_batch_get_queues (GstClBatch *batch);

/* Its kernels' time goes to a frame that is counted elsewhere. */
void gst_cl_batch_mark_as_part (GstClBatch *batch);

/* Later commands wait for the submitted @source, and fail if it fails. */
void gst_cl_batch_depend (GstClBatch *batch, GstClBatch *source);

/* Host memory must stay valid until the batch has finished. */
gboolean gst_cl_batch_write (GstClBatch *batch, cl_mem buffer, gsize offset,
    gconstpointer data, gsize size, GError **error);
gboolean gst_cl_batch_read (GstClBatch *batch, cl_mem buffer, gpointer data,
    gsize size, GError **error);
/* The host may read at the result once the batch has finished. */
gpointer gst_cl_batch_map (
    GstClBatch *batch, cl_mem buffer, gsize size, GError **error);
gboolean gst_cl_batch_unmap (
    GstClBatch *batch, cl_mem buffer, gpointer data, GError **error);
gboolean gst_cl_batch_copy_within (GstClBatch *batch, cl_mem buffer, gsize from,
    gsize to, gsize size, GError **error);
gboolean gst_cl_batch_clear (
    GstClBatch *batch, cl_mem buffer, gsize size, GError **error);
/* Takes an imported @buffer over from its other users or, unless @acquires,
 * hands it back. */
gboolean gst_cl_batch_hand_over (
    GstClBatch *batch, cl_mem buffer, gboolean acquires, GError **error);
gboolean gst_cl_batch_launch (GstClBatch *batch, cl_kernel kernel,
    gsize group_size, const gsize groups[2], GError **error);

gboolean gst_cl_batch_submit (GstClBatch *batch, GError **error);

/* Whether gst_cl_batch_wait() would return at once. */
gboolean gst_cl_batch_is_finished (GstClBatch *batch);
/* Even after a failure, no command is running any more. */
gboolean gst_cl_batch_wait (GstClBatch *batch, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClBatch, gst_cl_batch_unref)

G_END_DECLS
