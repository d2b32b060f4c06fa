/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One element's kernels for its present format, and running plans on them. */

#pragma once

#include "gstclop.h"
#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

typedef struct _GstClRunner GstClRunner;

/* Builds for frames of any format, and best for those in @likely. */
GstClRunner *gst_cl_runner_new (GstClQueues *queues, const GstClOpClass *klass,
    const GstCaps *likely, GError **error);
void gst_cl_runner_free (GstClRunner *kernels);

/* Loads all that any settings could launch on frames of @in. Builds nothing. */
gboolean gst_cl_runner_prepare (
    GstClRunner *kernels, const GstClLayout *in, GError **error);

/* For GstClPlan.has_windows. */
gboolean gst_cl_runner_have_windows (GstClRunner *kernels);

/* @sources has a buffer for each plane of the input. */
gboolean gst_cl_runner_run (GstClRunner *kernels, const GstClPlan *plan,
    const cl_mem *sources, cl_mem target, GstClBatch *batch, GError **error);

G_END_DECLS
