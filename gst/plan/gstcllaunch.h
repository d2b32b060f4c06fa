/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Launching kernels, which all take the same arguments. */

#pragma once

#include "gstclplan.h"
#include "runtime/gstclbatch.h"

G_BEGIN_DECLS

typedef struct
{
  cl_mem source, target, table, scratch;
} GstClLaunchBuffers;

/* By their interned names. */
GHashTable *gst_cl_launch_new_kernel_table (void);
gboolean gst_cl_launch_add_kernels (
    GHashTable *kernels, cl_program program, GError **error);

gboolean gst_cl_launch_enqueue (const GstClLaunch *launch, cl_kernel kernel,
    const GstClLaunchBuffers *buffers, GstClBatch *batch, GError **error);

/* Launches every kernel of @program with nothing to do, and waits. */
gboolean gst_cl_launch_all_idle (
    cl_program program, GstClQueues *queues, GError **error);

G_END_DECLS
