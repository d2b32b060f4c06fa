/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes frames from ordinary memory to the device. Several threads copy a frame
 * to pinned memory, as one is slower than the bus, and each finished piece is
 * uploaded while they copy the next. */

#pragma once

#include "format/gstcllayout.h"
#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

typedef struct _GstClStager GstClStager;

GstClStager *gst_cl_stager_new (
    GstClQueues *queues, const GstClLayout *layout, GError **error);
void gst_cl_stager_free (GstClStager *stager);

/* Copies the planes that start at @first_rows, for the commands that @reader
 * gets next. Returns the buffer, where they have the layout's own placement. */
cl_mem gst_cl_stager_stage (GstClStager *stager,
    const guint8 *const *first_rows, const gint64 *strides, GstClBatch *reader,
    GError **error);

G_END_DECLS
