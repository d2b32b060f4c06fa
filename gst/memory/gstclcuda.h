/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GStreamer's CUDA memory. In a build without that library, there is none. */

#pragma once

#include "runtime/gstcldevice.h"

G_BEGIN_DECLS

#define GST_CL_CAPS_FEATURE_CUDA "memory:CUDAMemory"
#define GST_CL_CUDA_MEMORY_TYPE "gst.cuda.memory"

/* Whether @device is one of CUDA's GPUs, and can import its memory. */
gboolean gst_cl_cuda_has_device (const GstClDevice *device);

/* A CUDA memory that is in use; all zero if there is none. */
typedef struct
{
  GstMemory *exported;
  gint fd; /* which is that memory's */

  /*< private >*/
  GstBuffer *copy;
  GstMapInfo map;
} GstClCudaUse;

/* Waits for CUDA's work on @memory, unless that is not @device's. Memory that
 * cannot be exported is copied to one from the pool at @bounce, which it makes;
 * if that is NULL, the use is for writing. */
gboolean gst_cl_cuda_begin (GstClCudaUse *use, const GstClDevice *device,
    GstMemory *memory, GstBufferPool **bounce);
/* Follows that, whatever it gave. */
void gst_cl_cuda_end (GstClCudaUse *use);

/* A configured pool in the CUDA context of the neighbours of @element, those on
 * the side of @direction first. Its memory can be exported if @device is that
 * GPU. NULL if there is no CUDA. */
GstBufferPool *gst_cl_cuda_new_pool (GstElement *element,
    GstPadDirection direction, const GstClDevice *device, GstCaps *caps);

G_END_DECLS
