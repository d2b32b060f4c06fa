/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcllaunch.h"

#define MAX_KERNELS 16
/* A kernel may read this much of an empty rectangle. */
#define IDLE_BYTES 256

static void
release_kernel (gpointer kernel)
{
  clReleaseKernel (kernel);
}

GHashTable *
gst_cl_launch_new_kernel_table (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, release_kernel);
}

gboolean
gst_cl_launch_add_kernels (
    GHashTable *kernels, cl_program program, GError **error)
{
  cl_kernel handles[MAX_KERNELS];
  cl_uint count = 0;
  gboolean named = TRUE;

  if (!gst_cl_check (
          clCreateKernelsInProgram (program, MAX_KERNELS, handles, &count),
          "create the kernels", error))
    return FALSE;

  for (guint i = 0; i < count; i++) {
    gchar name[64];

    named = named &&
        gst_cl_check (clGetKernelInfo (handles[i], CL_KERNEL_FUNCTION_NAME,
                          sizeof (name), name, NULL),
            "get a kernel's name", error);
    if (named)
      g_hash_table_insert (
          kernels, (gpointer) g_intern_string (name), handles[i]);
    else
      clReleaseKernel (handles[i]);
  }
  return named;
}

gboolean
gst_cl_launch_enqueue (const GstClLaunch *launch, cl_kernel kernel,
    const GstClLaunchBuffers *buffers, GstClBatch *batch, GError **error)
{
  const struct
  {
    gsize size;
    gconstpointer value;
  } arguments[] = {
    { sizeof (cl_mem), &buffers->source },
    { sizeof (cl_mem), &buffers->target },
    { sizeof (cl_mem), &buffers->table },
    { sizeof (cl_mem), &buffers->scratch },
    { sizeof (launch->pass), &launch->pass },
    { sizeof (launch->settings), &launch->settings },
  };

  for (guint i = 0; i < G_N_ELEMENTS (arguments); i++) {
    if (!gst_cl_check (
            clSetKernelArg (kernel, i, arguments[i].size, arguments[i].value),
            "set a kernel's argument", error))
      return FALSE;
  }
  return gst_cl_batch_launch (batch, kernel, launch->groups, error);
}

/* Away from the compute queue, whose time counts as a frame's. */
static gboolean
run_idle (
    GHashTable *kernels, cl_mem buffer, GstClQueues *queues, GError **error)
{
  static const GstClLaunch idle = { .pass.period = 1, .groups = { 1, 1 } };
  g_autoptr (GstClBatch) batch = gst_cl_batch_new (queues, GST_CL_QUEUE_UPLOAD);
  const GstClLaunchBuffers buffers = { buffer, buffer, buffer, buffer };
  GHashTableIter iter;
  gpointer kernel;

  g_hash_table_iter_init (&iter, kernels);
  while (g_hash_table_iter_next (&iter, NULL, &kernel)) {
    if (!gst_cl_launch_enqueue (&idle, kernel, &buffers, batch, error))
      return FALSE;
  }
  return gst_cl_batch_wait (batch, error);
}

gboolean
gst_cl_launch_all_idle (cl_program program, GstClQueues *queues, GError **error)
{
  g_autoptr (GHashTable) kernels = gst_cl_launch_new_kernel_table ();
  g_autoptr (GstClBuffer) buffer = gst_cl_context_new_buffer (queues->context,
      CL_MEM_READ_WRITE, IDLE_BYTES, NULL, "allocate a trial frame", error);

  return buffer && gst_cl_launch_add_kernels (kernels, program, error) &&
      run_idle (kernels, buffer, queues, error);
}
