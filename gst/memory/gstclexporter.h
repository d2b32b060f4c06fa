/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Puts output into the memory that downstream offers.
 *
 * An element whose caps name CUDA memory or DMABufs takes nothing else, nor may
 * one that offers an allocator of file descriptors, as unixfdsink does. So it
 * always gets those, through a copy if need be. A pool of its own only spares
 * it a copy, so that is used if kernels can write there. */

#pragma once

#include "gstclhostframe.h"
#include "gstclmemory.h"

G_BEGIN_DECLS

typedef struct _GstClExporter GstClExporter;

/* NULL if the answered allocation @query offers nothing worth using, with an
 * error if downstream takes nothing else. */
GstClExporter *gst_cl_exporter_new (GstClQueues *queues,
    const GstClLayout *layout, GstQuery *query, GError **error);
void gst_cl_exporter_free (GstClExporter *exporter);

/* Whether downstream can be given @buffer as it is. */
gboolean gst_cl_exporter_accepts (GstClExporter *exporter, GstBuffer *buffer);

typedef enum
{
  GST_CL_EXPORT_IN_PLACE,
  GST_CL_EXPORT_BY_COPY,
  GST_CL_EXPORT_USELESS, /* for this frame and all later ones */
  GST_CL_EXPORT_FAILED,  /* with no error if the pool is flushing */
} GstClExportRoute;

/* Takes a buffer of downstream's, and says how to fill it. */
GstClExportRoute gst_cl_exporter_begin (
    GstClExporter *exporter, GstClBatch *kernels, GError **error);

/* In place: what kernels write, and then the wait until the host has it. */
cl_mem gst_cl_exporter_get_target (
    GstClExporter *exporter, GstClPlacement *placement);
gboolean gst_cl_exporter_collect (
    GstClExporter *exporter, GstClBatch *kernels, GError **error);

/* By copy: waits for the contents of @storage. */
gboolean gst_cl_exporter_copy (
    GstClExporter *exporter, GstClStorage *storage, GError **error);

/* Follows every gst_cl_exporter_begin(). Returns the buffer, if it took one. */
GstBuffer *gst_cl_exporter_end (GstClExporter *exporter);

G_END_DECLS
