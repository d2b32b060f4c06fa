/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GstMemory that any element can map and that filters read on the device,
 * with its allocator. */

#pragma once

#include "format/gstcllayout.h"
#include "gstclstorage.h"
#include "gstclfeature.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_ALLOCATOR (gst_cl_allocator_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClAllocator, gst_cl_allocator, GST, CL_ALLOCATOR, GstAllocator)

/* It recycles the storage of freed memories of the size last asked for.
 * Failures to give upstream a frame are posted through @queues. */
GstClAllocator *gst_cl_allocator_new (GstClQueues *queues);

GstMemory *gst_cl_allocator_alloc (
    GstClAllocator *allocator, gsize size, GError **error);

/* Before kernels write @storage for the host. Frames that wait there need no
 * device memory, so however many they are, they pass a few buffers round. Only
 * the thread that retires the allocator may call this. */
void gst_cl_allocator_pass_on_buffer (
    GstClAllocator *allocator, GstClStorage *storage);

/* Frees the spare storage and keeps no more, for a stream that has ended. */
void gst_cl_allocator_retire (GstClAllocator *allocator);

/* NULL unless @memory is OpenCL memory of @context. */
GstClStorage *gst_cl_memory_get_storage (
    GstMemory *memory, GstClContext *context);

/* Whether @buffer is one memory of @context that GST_MAP_CL can map. */
gboolean gst_cl_buffer_is_on_device (GstBuffer *buffer, GstClContext *context);

/* In an allocation query: the frames will be read on the device, so a download
 * would be wasted. It is only a hint. */
GType gst_cl_consumer_meta_api_get_type (void);
#define GST_CL_CONSUMER_META_API_TYPE (gst_cl_consumer_meta_api_get_type ())

G_END_DECLS
