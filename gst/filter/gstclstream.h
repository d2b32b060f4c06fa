/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes frames through the device, from an element's start to its stop. It
 * posts its own errors. Only the streaming thread uses it. */

#pragma once

#include "memory/gstclimporter.h"
#include "plan/gstclrunner.h"

G_BEGIN_DECLS

typedef struct _GstClStream GstClStream;

/* Builds what operations of @klass need; see gst_cl_runner_new(). */
GstClStream *gst_cl_stream_new (GstClQueues *queues, const GstClOpClass *klass,
    const GstCaps *likely, GError **error);
void gst_cl_stream_free (GstClStream *stream);

gboolean gst_cl_stream_configure (GstClStream *stream, const GstClLayout *in,
    const GstClLayout *out, GError **error);

/* Offers upstream memory that needs no copy. */
gboolean gst_cl_stream_propose_allocation (
    GstClStream *stream, GstQuery *query);
/* Notes what downstream can take. */
void gst_cl_stream_decide_allocation (GstClStream *stream, GstQuery *query);

/* Starts the work, and returns the frame that it will fill: @input itself,
 * without a new reference, if there is nothing to do, or NULL on failure. */
GstBuffer *gst_cl_stream_filter (
    GstClStream *stream, const GstClOp *op, GstBuffer *input);

/* Waits for the frames in flight. */
void gst_cl_stream_drain (GstClStream *stream);

G_END_DECLS
