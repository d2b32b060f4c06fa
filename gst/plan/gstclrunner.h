/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs plans for one element, which gives them their table and named buffers.
 */

#pragma once

#include "gstclloader.h"
#include "gstclplan.h"
#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

typedef struct _GstClRunner GstClRunner;

/* The arguments must outlive it. */
GstClRunner *gst_cl_runner_new (GstClQueues *queues, GstClLoader *loader);
void gst_cl_runner_free (GstClRunner *runner);

/* Readies the device for @plan, whose variants have been loaded. */
gboolean gst_cl_runner_prepare (
    GstClRunner *runner, const GstClPlan *plan, GError **error);

/* Of the plan last prepared. @frames has the output and the inputs' planes, by
 * their numbers. */
gboolean gst_cl_runner_run (GstClRunner *runner, const GstClPlan *plan,
    const cl_mem frames[GST_CL_BUFFER_FIRST_NAMED], GstClBatch *batch,
    GError **error);

G_END_DECLS
