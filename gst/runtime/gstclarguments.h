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

#define GST_CL_MAX_SOURCES 12

typedef struct
{
  const KernelPass *pass;
  gconstpointer settings;
  gsize settings_size;
  cl_mem table, scratch, target, sources[GST_CL_MAX_SOURCES];
} GstClArguments;

/* A cl_kernel, and how it is launched. */
typedef struct
{
  cl_kernel handle;
  guint group_size; /* less than the device's, if the kernel needs that */
  guint n_arguments;
} GstClKernel;

gboolean gst_cl_arguments_set (
    const GstClArguments *arguments, const GstClKernel *kernel, GError **error);

/* Launches one group with nothing to do, and waits for it. */
gboolean gst_cl_arguments_run_idle (cl_context context, cl_command_queue queue,
    const GstClKernel *kernel, gsize settings_size, GError **error);

G_END_DECLS
