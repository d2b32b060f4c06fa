/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclarguments.h"

/* A kernel may read this much of an empty rectangle. */
#define IDLE_BYTES 256

gboolean
gst_cl_arguments_set (
    const GstClArguments *self, const GstClKernel *kernel, GError **error)
{
  const struct
  {
    gsize size;
    gconstpointer value;
  } first[] = {
    { sizeof (KernelPass), self->pass },
    { self->settings_size, self->settings },
    { sizeof (cl_mem), &self->table },
    { sizeof (cl_mem), &self->scratch },
    { sizeof (cl_mem), &self->target },
  };
  const guint count = G_N_ELEMENTS (first);
  cl_int status = CL_SUCCESS;

  for (guint i = 0; status == CL_SUCCESS && i < kernel->n_arguments; i++)
    status = i < count
        ? clSetKernelArg (kernel->handle, i, first[i].size, first[i].value)
        : clSetKernelArg (
              kernel->handle, i, sizeof (cl_mem), &self->sources[i - count]);
  return gst_cl_check (status, "set a kernel's argument", error);
}

gboolean
gst_cl_arguments_run_idle (cl_context context, cl_command_queue queue,
    const GstClKernel *kernel, gsize settings_size, GError **error)
{
  static const KernelPass empty;
  const gsize size[] = { kernel->group_size, 1 };
  g_autofree gpointer settings = g_malloc0 (settings_size);
  cl_event event;
  cl_int status, state = CL_COMPLETE;
  g_autoptr (GstClBuffer) buffer =
      clCreateBuffer (context, CL_MEM_READ_WRITE, IDLE_BYTES, NULL, &status);
  const GstClArguments arguments = { &empty, settings, settings_size, buffer,
    buffer, buffer, { buffer } };

  if (!gst_cl_check (status, "allocate a trial frame", error) ||
      !gst_cl_arguments_set (&arguments, kernel, error) ||
      !gst_cl_check (clEnqueueNDRangeKernel (queue, kernel->handle, 2, NULL,
                         size, size, 0, NULL, &event),
          "try a kernel", error))
    return FALSE;

  const cl_int waited = clWaitForEvents (1, &event);
  if (waited != CL_SUCCESS) {
    clFinish (queue);
    clGetEventInfo (
        event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof (state), &state, NULL);
  }
  clReleaseEvent (event);
  return gst_cl_check (state < 0 ? state : waited, "try a kernel", error);
}
