/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cl_khr_external_memory: buffers in memory that a file descriptor stands for.
 * It is all looked up at run time, as an OpenCL 1.2 loader has none of it. */

#pragma once

#include "gstclerror.h"

G_BEGIN_DECLS

/* The extension's own numbers. */
typedef enum
{
  GST_CL_HANDLE_OPAQUE_FD = 0x2060,
  GST_CL_HANDLE_DMA_BUF = 0x2067,
} GstClHandleType;

typedef cl_int (CL_API_CALL *GstClHandOverFunc) (cl_command_queue queue,
    cl_uint count, const cl_mem *buffers, cl_uint n_awaited,
    const cl_event *awaited, cl_event *event);

/* What a device can import. A zeroed one imports nothing. */
typedef struct
{
  gboolean takes_opaque_fd, takes_dma_buf;
  guint8 uuid[16];
  GstClHandOverFunc acquire, release;

  /*< private >*/
  cl_device_id device;
  cl_mem (CL_API_CALL *create) (cl_context context, const cl_ulong *properties,
      cl_mem_flags flags, size_t size, void *host, cl_int *status);
} GstClImport;

void gst_cl_import_describe (
    GstClImport *import, cl_platform_id platform, cl_device_id device);

/* @fd stays the caller's. NULL if the driver refuses. */
cl_mem gst_cl_import_buffer (const GstClImport *import, cl_context context,
    GstClHandleType type, gint fd, cl_mem_flags flags, gsize size);

G_END_DECLS
