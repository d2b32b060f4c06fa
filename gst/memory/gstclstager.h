/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes frames that kernels cannot read in place to the device. A frame is
 * copied to pinned memory, and each finished piece is uploaded while the next
 * is copied. */

#pragma once

#include "gstclcopier.h"
#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

typedef struct _GstClStager GstClStager;

GstClStager *gst_cl_stager_new (
    GstClQueues *queues, gsize frame_size, GError **error);
void gst_cl_stager_free (GstClStager *stager);

/* Copies a frame, for the commands that @reader gets next. Returns a new
 * reference to the buffer, where it has the layout's own placement. */
cl_mem gst_cl_stager_stage (GstClStager *stager, const GstClLayout *layout,
    const GstClRows *from, GstClBatch *reader, GError **error);

/* Keeps the next frame waiting for @reader, the last batch that reads this one.
 */
void gst_cl_stager_end_read (GstClStager *stager, GstClBatch *reader);

G_END_DECLS
