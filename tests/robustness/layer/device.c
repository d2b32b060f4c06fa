/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the device smaller or poorer than it is. */
#include "private.h"

#include <string.h>

static cl_icd_dispatch below;
static LayerDevice pretence;
static GMutex lock;
static GCond changed;

void
device_set (LayerDevice device)
{
  g_mutex_lock (&lock);
  pretence = device;
  g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);
}

LayerDevice
device_get (void)
{
  g_mutex_lock (&lock);
  LayerDevice device = pretence;
  g_mutex_unlock (&lock);
  return device;
}

static cl_int CL_API_CALL
get_platforms (cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
  cl_platform_id only = device_get ().only_platform;

  if (!only)
    return below.clGetPlatformIDs (room, platforms, count);
  if (room > 0)
    platforms[0] = only;
  if (count)
    *count = 1;
  return CL_SUCCESS;
}

static cl_int CL_API_CALL
get_device_info (cl_device_id id, cl_device_info what, size_t size, void *value,
    size_t *size_out)
{
  LayerDevice device = device_get ();
  cl_ulong answer = 0;

  if (what == device.claim.what &&
      (!device.claim.device || id == device.claim.device))
    return answer_query (
        device.claim.value, device.claim.size, size, value, size_out);
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && device.unified_memory)
    return answer_query (
        device.unified_memory, sizeof (cl_bool), size, value, size_out);
  if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    answer = device.largest_allocation;
  if (answer || (what == CL_DEVICE_DOUBLE_FP_CONFIG && device.no_fp64))
    return answer_query (&answer, sizeof answer, size, value, size_out);

  cl_int error = below.clGetDeviceInfo (id, what, size, value, size_out);
  if (!error && value && what == CL_DEVICE_EXTENSIONS && device.no_fp64) {
    gchar *extension = strstr (value, "cl_khr_fp64");
    if (extension)
      memset (extension, ' ', strlen ("cl_khr_fp64"));
  }
  return error;
}

static cl_int CL_API_CALL
get_kernel_limits (cl_kernel kernel, cl_device_id id,
    cl_kernel_work_group_info what, size_t size, void *value, size_t *size_out)
{
  const gsize limit = device_get ().kernel_group_limit;

  if (limit && what == CL_KERNEL_WORK_GROUP_SIZE)
    return answer_query (&limit, sizeof limit, size, value, size_out);
  return below.clGetKernelWorkGroupInfo (
      kernel, id, what, size, value, size_out);
}

static cl_mem CL_API_CALL
create_limited_buffer (cl_context context, cl_mem_flags flags, size_t size,
    void *host, cl_int *status)
{
  LayerDevice device = device_get ();

  if (device.largest_allocation && size > device.largest_allocation)
    return refuse (CL_INVALID_BUFFER_SIZE, status);
  if (device.memory && ledger_is_allocation (flags) &&
      ledger_read ().bytes + size > device.memory)
    return refuse (CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
  return below.clCreateBuffer (context, flags, size, host, status);
}

/* The real compiler fails, so the log is a real one. */
static cl_program CL_API_CALL
create_spoilt_program (cl_context context, cl_uint count, const char **strings,
    const size_t *lengths, cl_int *status)
{
  const char *spoilt = "constant int spoilt = " LAYER_BUILD_COMPLAINT ";\n";

  g_mutex_lock (&lock);
  while (pretence.compiler_held)
    g_cond_wait (&changed, &lock);
  g_mutex_unlock (&lock);

  if (device_get ().broken_compiler)
    return below.clCreateProgramWithSource (context, 1, &spoilt, NULL, status);
  if (device_get ().preamble) {
    const char *both[] = { device_get ().preamble, strings[0] };

    return below.clCreateProgramWithSource (context, 2, both, NULL, status);
  }
  return below.clCreateProgramWithSource (
      context, count, strings, lengths, status);
}

static cl_int CL_API_CALL
launch_or_skip (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
    const size_t *offset, const size_t *size, const size_t *group, WAIT_PARAMS)
{
  return device_get ().skips_kernels
      ? below.clEnqueueMarkerWithWaitList (queue, WAIT_ARGS)
      : below.clEnqueueNDRangeKernel (
            queue, kernel, dimensions, offset, size, group, WAIT_ARGS);
}

void
device_wait_while_held (void)
{
  g_mutex_lock (&lock);
  while (pretence.held)
    g_cond_wait (&changed, &lock);
  g_mutex_unlock (&lock);
}

void
device_install (cl_icd_dispatch *table)
{
  below = *table;
  table->clGetPlatformIDs = get_platforms;
  table->clGetDeviceInfo = get_device_info;
  table->clGetKernelWorkGroupInfo = get_kernel_limits;
  table->clCreateBuffer = create_limited_buffer;
  table->clEnqueueNDRangeKernel = launch_or_skip;
  table->clCreateProgramWithSource = create_spoilt_program;
}
