/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets kernels use another device's memory, CUDA's or a DMABuf, in place. Each
 * memory is imported once, and is the kernels' only for a frame. */

#pragma once

#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

typedef struct _GstClExternal GstClExternal;

/* For reading or, with @writes, for writing. */
GstClExternal *gst_cl_external_new (GstClQueues *queues, gboolean writes);
void gst_cl_external_free (GstClExternal *external);

/* A buffer that has all of @memory, from before its offset, for the commands
 * that @batch gets next. NULL with no error if it cannot be imported. */
cl_mem gst_cl_external_begin (GstClExternal *external, GstMemory *memory,
    GstClBatch *batch, GError **error);

/* Hands back the memory that has been begun, if there is any, and waits for
 * that and for @batch, which may be NULL. */
gboolean gst_cl_external_end (
    GstClExternal *external, GstClBatch *batch, GError **error);

G_END_DECLS
