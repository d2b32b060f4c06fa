/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The driver exports two OpenCL functions, so the plugin's calls pass here on
 * their way to the ICD loader. */
#include "usage.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>

#define NEXT(function) ((__typeof__ (&(function))) dlsym (RTLD_NEXT, #function))

static gint contexts, allocations;
static gssize buffer_bytes;

typedef struct
{
  guintptr start, end;
} Range;

static GArray *inputs;

void
usage_exclude (const guint8 *data, gsize size)
{
  Range range = { (guintptr) data, (guintptr) data + size };

  if (!inputs)
    inputs = g_array_new (FALSE, FALSE, sizeof (Range));
  g_array_append_val (inputs, range);
}

static gboolean
wraps_input (guintptr start, gsize size)
{
  for (guint i = 0; inputs && i < inputs->len; i++) {
    const Range *input = &g_array_index (inputs, Range, i);

    if (start < input->end && input->start < start + size)
      return TRUE;
  }
  return FALSE;
}

static void CL_CALLBACK
on_buffer_destroyed (cl_mem buffer, void *size)
{
  g_atomic_pointer_add (&buffer_bytes, -(gssize) GPOINTER_TO_SIZE (size));
}

cl_mem CL_API_CALL
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size,
    void *host_ptr, cl_int *errcode_ret)
{
  cl_mem buffer =
      NEXT (clCreateBuffer) (context, flags, size, host_ptr, errcode_ret);

  if (buffer &&
      !((flags & CL_MEM_USE_HOST_PTR) &&
          wraps_input ((guintptr) host_ptr, size))) {
    g_atomic_int_inc (&allocations);
    g_atomic_pointer_add (&buffer_bytes, (gssize) size);
    clSetMemObjectDestructorCallback (
        buffer, on_buffer_destroyed, GSIZE_TO_POINTER (size));
  }
  return buffer;
}

cl_context CL_API_CALL
clCreateContext (const cl_context_properties *properties, cl_uint num_devices,
    const cl_device_id *devices,
    void (CL_CALLBACK *pfn_notify) (const char *, const void *, size_t, void *),
    void *user_data, cl_int *errcode_ret)
{
  g_atomic_int_inc (&contexts);
  return NEXT (clCreateContext) (
      properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
}

static gsize
resident_bytes (void)
{
  g_autofree gchar *status = NULL;
  const gchar *line;

  if (!g_file_get_contents ("/proc/self/status", &status, NULL, NULL))
    return 0;
  line = strstr (status, "VmRSS:");
  return line ? g_ascii_strtoull (line + strlen ("VmRSS:"), NULL, 10) << 10 : 0;
}

Usage
usage_now (void)
{
  return (Usage){
    .contexts = g_atomic_int_get (&contexts),
    .allocations = g_atomic_int_get (&allocations),
    .buffer_bytes = g_atomic_pointer_add (&buffer_bytes, 0),
    .resident_bytes = resident_bytes (),
  };
}
