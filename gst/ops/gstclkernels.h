/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One element's kernels for its present format, and running plans on them. */

#pragma once

#include "gstclop.h"
#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

typedef struct _GstClKernels GstClKernels;

GstClKernels *gst_cl_kernels_new (
    GstClQueues *queues, const GstClOpClass *klass, GError **error);
void gst_cl_kernels_free (GstClKernels *kernels);

/* Loads all that any settings could launch on frames of @in. Unless it
 * @may_wait for a compiler, the fastest kernels may come later. */
gboolean gst_cl_kernels_prepare (GstClKernels *kernels, const GstClLayout *in,
    gboolean may_wait, GError **error);

/* Tells an empty @plan which kernels it can choose from by now. */
gboolean gst_cl_kernels_offer (
    GstClKernels *kernels, GstClPlan *plan, GError **error);

/* @sources has a buffer for each plane of the input. */
gboolean gst_cl_kernels_run (GstClKernels *kernels, const GstClPlan *plan,
    const cl_mem *sources, cl_mem target, GstClBatch *batch, GError **error);

G_END_DECLS
