/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclimport.h"

#ifdef G_OS_UNIX

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#define DEVICE_UUID 0x106A
#define DEVICE_IMPORT_HANDLE_TYPES 0x204F
#define DEVICE_HANDLE_LIST 0x2051
#define MAX_HANDLE_TYPES 32

/* Intel's driver names no extension for the handle types, so only this query
 * tells. */
void
gst_cl_import_describe (
    GstClImport *self, cl_platform_id platform, cl_device_id device)
{
  cl_uint types[MAX_HANDLE_TYPES] = { 0 };

  if (clGetDeviceInfo (device, DEVICE_IMPORT_HANDLE_TYPES, sizeof (types),
          types, NULL) != CL_SUCCESS)
    return;

  self->device = device;
  self->create = dlsym (RTLD_DEFAULT, "clCreateBufferWithProperties");
  self->acquire = clGetExtensionFunctionAddressForPlatform (
      platform, "clEnqueueAcquireExternalMemObjectsKHR");
  self->release = clGetExtensionFunctionAddressForPlatform (
      platform, "clEnqueueReleaseExternalMemObjectsKHR");
  for (guint i = 0;
       self->create && self->acquire && self->release && i < MAX_HANDLE_TYPES;
       i++) {
    self->takes_dma_buf |= types[i] == GST_CL_HANDLE_DMA_BUF;
    /* Such a handle means something only to the device that made it. */
    self->takes_opaque_fd |= types[i] == GST_CL_HANDLE_OPAQUE_FD &&
        clGetDeviceInfo (device, DEVICE_UUID, sizeof (self->uuid), self->uuid,
            NULL) == CL_SUCCESS;
  }
}

cl_mem
gst_cl_import_buffer (const GstClImport *self, cl_context context,
    GstClHandleType type, gint fd, cl_mem_flags flags, gsize size)
{
  /* The driver owns it once the import has succeeded. */
  const gint copy = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  const cl_ulong properties[] = { type, copy, DEVICE_HANDLE_LIST,
    (guintptr) self->device, 0, 0 };
  cl_mem buffer = copy < 0
      ? NULL
      : self->create (context, properties, flags, size, NULL, NULL);

  if (!buffer && copy >= 0)
    close (copy);
  return buffer;
}

#else

void
gst_cl_import_describe (
    GstClImport *self, cl_platform_id platform, cl_device_id device)
{
}

cl_mem
gst_cl_import_buffer (const GstClImport *self, cl_context context,
    GstClHandleType type, gint fd, cl_mem_flags flags, gsize size)
{
  return NULL;
}

#endif
