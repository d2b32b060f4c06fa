/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes frames through the device, from an element's start to its stop. It
 * posts its own errors. Only the streaming thread uses it. */

#pragma once

#include "convert/gstclconversion.h"
#include "measure/gstclmeter.h"
#include "memory/gstcloutput.h"
#include "plan/gstclop.h"

G_BEGIN_DECLS

typedef struct _GstClStream GstClStream;
typedef struct _GstClJob GstClJob;

/* One frame's work. */
struct _GstClJob
{
  GstClOp *op;
  GArray *areas; /* the GstClAreas to work in */
  GstClMoment moment;
  GstClConversion conversion;
  GstBuffer *buffers[GST_CL_MAX_INPUTS]; /* of the inputs that are set */
  GstClockTime stream_time, running_time;
  GstPad *pad; /* whose flush ends a wait for builds, with no error */

  /* For an operation that measures: looks at the frame, and may set the
   * moment's range. */
  gboolean (*measure) (
      GstElement *element, GstClJob *job, GstClMeter *meter, GError **error);
  GstElement *element;
};

/* @loader must outlive it. */
GstClStream *gst_cl_stream_new (GstClQueues *queues, GstClLoader *loader);
void gst_cl_stream_free (GstClStream *stream);

GstClOutput *gst_cl_stream_get_output (GstClStream *stream);

/* Sets the first input and the output, and forgets the frames that were kept.
 * Unless @result is NULL, the operation writes that, which is then converted.
 */
gboolean gst_cl_stream_configure (GstClStream *stream, const GstClLayout *in,
    const GstClLayout *result, const GstClLayout *out, GError **error);
/* Sets a further input or, with no @layout, removes it. */
void gst_cl_stream_set_input (
    GstClStream *stream, guint index, const GstClLayout *layout);
/* GST_CL_MAX_INPUTS of them. */
const GstClLayout *gst_cl_stream_get_inputs (GstClStream *stream);

/* Starts the work, and gives the frame that it will fill: the first input's
 * own, without a new reference, if there is nothing to do. */
GstFlowReturn gst_cl_stream_run (
    GstClStream *stream, GstClJob *job, GstBuffer **output);

/* Waits for the frames in flight. */
void gst_cl_stream_drain (GstClStream *stream);

G_END_DECLS
