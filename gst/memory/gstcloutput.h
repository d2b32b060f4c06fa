/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The frames that kernels write: in the plugin's own memory, or in that which
 * downstream offers. */

#pragma once

#include "gstclmemory.h"

G_BEGIN_DECLS

typedef struct _GstClOutput GstClOutput;

GstClOutput *gst_cl_output_new (GstClQueues *queues);
void gst_cl_output_free (GstClOutput *output);

void gst_cl_output_configure (GstClOutput *output, const GstClLayout *layout);

/* Notes what downstream can take, and takes over the memory that it offers.
 * Returns how many buffers downstream may hold. */
guint gst_cl_output_decide_allocation (GstClOutput *output, GstQuery *query);
/* In place of that, for frames that only kernels read. With @needs_device, no
 * other memory will do. */
void gst_cl_output_keep_on_device (GstClOutput *output, gboolean needs_device);

/* Whether downstream can be given @buffer, whose planes are at @placement, or
 * are hidden if that is NULL. */
gboolean gst_cl_output_accepts (
    GstClOutput *output, GstBuffer *buffer, const GstClPlacement *placement);

/* What the commands that @kernels gets next are to write. NULL with no error if
 * downstream is flushing. */
cl_mem gst_cl_output_begin (GstClOutput *output, GstClBatch *kernels,
    GstClPlacement *placement, GError **error);
/* Gives the frame that the submitted @kernels fill. Unless that is complete,
 * its last batch is added to @in_flight. */
GstBuffer *gst_cl_output_finish (GstClOutput *output, GstClBatch *kernels,
    GQueue *in_flight, GError **error);
/* Follows every gst_cl_output_begin(). After a failure, the kernels must have
 * been waited for. */
void gst_cl_output_end (GstClOutput *output);

G_END_DECLS
