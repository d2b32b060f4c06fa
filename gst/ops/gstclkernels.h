/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One element's kernels: loads them before they are needed, and runs plans. */

#pragma once

#include "gstclop.h"
#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

typedef struct _GstClKernels GstClKernels;

GstClKernels *gst_cl_kernels_new (GstClQueues *queues);
void gst_cl_kernels_free (GstClKernels *kernels);

/* Loads all that any operation of @klass could launch between these formats,
 * so that no change of settings has to wait for a compiler. */
gboolean gst_cl_kernels_prepare (GstClKernels *kernels,
    const GstClOpClass *klass, const GstClLayout *in, const GstClLayout *out,
    GError **error);

/* @sources has a buffer for each plane of the input. */
gboolean gst_cl_kernels_run (GstClKernels *kernels, const GstClPlan *plan,
    const cl_mem *sources, cl_mem target, GstClBatch *batch, GError **error);

G_END_DECLS
