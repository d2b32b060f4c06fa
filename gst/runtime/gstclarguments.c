/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclarguments.h"

/* A kernel may read this much of an empty rectangle. */
#define IDLE_BYTES 256

gboolean
gst_cl_arguments_set (
    const GstClArguments *self, cl_kernel kernel, GError **error)
{
  const struct
  {
    gsize size;
    gconstpointer value;
  } list[] = {
    { sizeof (cl_mem), &self->source },
    { sizeof (cl_mem), &self->target },
    { sizeof (cl_mem), &self->table },
    { sizeof (cl_mem), &self->scratch },
    { sizeof (KernelPass), self->pass },
    { self->settings_size, self->settings },
  };

  for (guint i = 0; i < G_N_ELEMENTS (list); i++) {
    if (!gst_cl_check (clSetKernelArg (kernel, i, list[i].size, list[i].value),
            "set a kernel's argument", error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_arguments_run_idle (cl_context context, cl_command_queue queue,
    cl_kernel kernel, gsize group_size, gsize settings_size, GError **error)
{
  static const KernelPass empty = { .period = 1 };
  const gsize size[] = { group_size, 1 };
  g_autofree gpointer settings = g_malloc0 (settings_size);
  cl_event event;
  cl_int status, state = CL_COMPLETE;
  g_autoptr (GstClBuffer) buffer =
      clCreateBuffer (context, CL_MEM_READ_WRITE, IDLE_BYTES, NULL, &status);
  const GstClArguments arguments = { buffer, buffer, buffer, buffer, &empty,
    settings, settings_size };

  if (!gst_cl_check (status, "allocate a trial frame", error) ||
      !gst_cl_arguments_set (&arguments, kernel, error) ||
      !gst_cl_check (clEnqueueNDRangeKernel (
                         queue, kernel, 2, NULL, size, size, 0, NULL, &event),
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
