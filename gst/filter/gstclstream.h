/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes frames through the device, from an element's start to its stop. It
 * posts its own errors. Only the streaming thread uses it. */

#pragma once

#include "measure/gstclmeter.h"
#include "memory/gstclimporter.h"
#include "plan/gstclloader.h"
#include "plan/gstclop.h"

G_BEGIN_DECLS

typedef struct _GstClStream GstClStream;

/* For operations of @klass. */
GstClStream *gst_cl_stream_new (GstClQueues *queues, const GstClOpClass *klass);
void gst_cl_stream_free (GstClStream *stream);

GstClLoader *gst_cl_stream_get_loader (GstClStream *stream);

/* As GstClFilterClass.measure. */
typedef gboolean (*GstClMeasureFunc) (gpointer user_data, const GstClOp *op,
    GstClMeter *meter, GstBuffer *buffer, const GArray *areas,
    GstClRange *range, GError **error);
void gst_cl_stream_set_measure_func (
    GstClStream *stream, GstClMeasureFunc func, gpointer user_data);

/* Builds all that any setting or format could need. Here and below, a flush of
 * @pad, which may be NULL, ends a wait for builds with no error. */
gboolean gst_cl_stream_preload (
    GstClStream *stream, GstPad *pad, GError **error);

gboolean gst_cl_stream_configure (GstClStream *stream, const GstClLayout *in,
    const GstClLayout *out, GError **error);

/* Offers upstream memory that needs no copy. */
gboolean gst_cl_stream_propose_allocation (
    GstClStream *stream, GstQuery *query);
/* Notes what downstream can take, and takes over the memory that it offers. */
void gst_cl_stream_decide_allocation (GstClStream *stream, GstQuery *query);

/* Starts the work in the GstClAreas @areas, and gives the frame that it will
 * fill: @input itself, without a new reference, if there is nothing to do. */
GstFlowReturn gst_cl_stream_filter (GstClStream *stream, GstClOp *op,
    GArray *areas, GstPad *pad, GstBuffer *input, GstBuffer **output);

/* Waits for the frames in flight. */
void gst_cl_stream_drain (GstClStream *stream);

G_END_DECLS
