/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arguments that every kernel takes; see KERNEL in frame.clh. */

#pragma once

#include "gstclerror.h"

#include "kernels/include/pass.h"

G_BEGIN_DECLS

/* What a cl_mem and a cl_kernel point to, for g_autoptr(). */
typedef struct _cl_mem GstClBuffer;
typedef struct _cl_kernel GstClKernelHandle;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClBuffer, clReleaseMemObject)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClKernelHandle, clReleaseKernel)

typedef struct
{
  cl_mem source, target, table, scratch;
  const KernelPass *pass;
  gconstpointer settings;
  gsize settings_size;
} GstClArguments;

gboolean gst_cl_arguments_set (
    const GstClArguments *arguments, cl_kernel kernel, GError **error);

/* Launches one group with nothing to do, and waits for it. */
gboolean gst_cl_arguments_run_idle (cl_context context, cl_command_queue queue,
    cl_kernel kernel, gsize group_size, gsize settings_size, GError **error);

G_END_DECLS
