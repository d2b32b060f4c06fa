/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames on an OpenCL device, for applications of GStreamer's opencl plugin.
 * There is nothing to link. The pkg-config name is gstreamer-opencl-1.0. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* The GstContext that the filters share. Its pointer fields are `context`, a
 * cl_context, and `device`, a cl_device_id. They are valid for as long as you
 * hold the GstContext. */
#define GST_CL_CONTEXT_TYPE "gst.opencl.context"

#define GST_CL_MEMORY_TYPE "OpenCLMemory"

/* With this in its caps, as in "video/x-raw(memory:OpenCLMemory)", a sink gets
 * each frame as one memory that GST_MAP_CL can map, and nothing is downloaded
 * unless the host maps it. Planes lie as the buffer's GstVideoMeta says or, if
 * it has none, as the caps do. The filters take such caps as input too. */
#define GST_CAPS_FEATURE_MEMORY_OPENCL "memory:" GST_CL_MEMORY_TYPE

/* Add this to the flags of gst_memory_map(), and GstMapInfo.data is a cl_mem in
 * the context of the filter that made the memory. Other kinds of memory ignore
 * the flag and give a host address, so ask gst_is_cl_memory() first. Do not use
 * gst_buffer_map(), which may map a copy.
 *
 * Who waits: the map returns once the plugin's work on the frame is complete,
 * so a queue of yours needs no event. You finish your own commands, with
 * clFinish() for instance, before you unmap.
 *
 * How long it lives: the cl_mem is yours to use until you unmap, even if the
 * pipeline has gone. Do not release it. Retaining it is of no use, as it then
 * goes on to hold other frames, and the next map may give another.
 *
 * With GST_MAP_READ it holds the frame, which is uploaded first if only the
 * host has it. With GST_MAP_WRITE, what you leave in it becomes the frame; it
 * starts with undefined contents unless you also give GST_MAP_READ. Writable
 * memory comes from the pool that a filter offers in an allocation query.
 *
 * The map fails if the work that made the frame has failed, and the filter then
 * posts an error. It also fails if the memory has an offset, and if it is for
 * writing while the host has the memory mapped. While you have it mapped for
 * writing, the host cannot map it. */
#define GST_MAP_CL ((GstMapFlags) (GST_MAP_FLAG_LAST << 8))

static inline gboolean
gst_is_cl_memory (GstMemory *memory)
{
  return memory != NULL && gst_memory_is_type (memory, GST_CL_MEMORY_TYPE);
}

G_END_DECLS
