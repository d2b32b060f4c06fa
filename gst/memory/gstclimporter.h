/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes any input buffer readable by kernels, by the cheapest way it allows:
 * on the device already, imported, in place on the host, or through a copy. */

#pragma once

#include "format/gstclplacement.h"
#include "gstclmemory.h"

G_BEGIN_DECLS

typedef struct _GstClImporter GstClImporter;

/* The frame as kernels see it. */
typedef struct
{
  cl_mem buffers[GST_CL_MAX_PLANES];
  GstClPlacement placement;
} GstClInput;

GstClImporter *gst_cl_importer_new (
    GstClQueues *queues, const GstClLayout *layout);
void gst_cl_importer_free (GstClImporter *importer);

/* Readies @buffer, whose planes are at @placement, for the commands that
 * @batch gets next. */
gboolean gst_cl_importer_begin (GstClImporter *importer, GstBuffer *buffer,
    const GstClPlacement *placement, GstClBatch *batch, GstClInput *input,
    GError **error);

/* Follows every gst_cl_importer_begin(), and does nothing without one. @batch
 * is the last to read the frame, and has all its commands. Afterwards the
 * buffer may go back upstream. */
void gst_cl_importer_end (GstClImporter *importer, GstClBatch *batch);

G_END_DECLS
