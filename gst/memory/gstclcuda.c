/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcuda.h"

#ifdef HAVE_CUDA

#include <gst/cuda/gstcuda.h>

/* A copy is kept as rows of RGBA, whatever the frame. CUDA memory has no grey
 * formats. */
#define BOUNCE_PITCH 4096

static gboolean
is_device (gint ordinal, const GstClDevice *device)
{
  CUdevice handle;
  CUuuid uuid;

  return device->import.takes_opaque_fd &&
      CuDeviceGet (&handle, ordinal) == 0 &&
      CuDeviceGetUuid (&uuid, handle) == 0 &&
      memcmp (&uuid, device->import.uuid, sizeof (uuid)) == 0;
}

/* The number that CUDA gives @device, or -1. */
static gint
find_ordinal (const GstClDevice *device)
{
  gint count = 0;

  if (!gst_cuda_load_library () || CuInit (0) != 0 ||
      CuDeviceGetCount (&count) != 0)
    return -1;
  while (count > 0 && !is_device (count - 1, device))
    count--;
  return count - 1;
}

gboolean
gst_cl_cuda_has_device (const GstClDevice *device)
{
  return device->import.takes_opaque_fd && find_ordinal (device) >= 0;
}

static gboolean
can_export_to (GstCudaContext *context, const GstClDevice *device)
{
  gboolean is_virtual = FALSE, has_handles = FALSE;
  guint ordinal = 0;

  g_object_get (context, "cuda-device-id", &ordinal, "virtual-memory",
      &is_virtual, "os-handle", &has_handles, NULL);
  return is_virtual && has_handles && is_device ((gint) ordinal, device);
}

static GstBufferPool *
new_pool (GstCudaContext *context, GstCaps *caps, gboolean exports)
{
  GstBufferPool *pool = gst_cuda_buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (exports)
    gst_buffer_pool_config_set_cuda_alloc_method (
        config, GST_CUDA_MEMORY_ALLOC_MMAP);
  if (!gst_buffer_pool_set_config (pool, config))
    gst_clear_object (&pool);
  return pool;
}

static gboolean
suits (GstBufferPool *bounce, GstCudaMemory *memory)
{
  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (bounce);
  guint size = 0;

  gst_buffer_pool_config_get_params (config, NULL, &size, NULL, NULL);
  return GST_CUDA_BUFFER_POOL (bounce)->context == memory->context &&
      size >= memory->mem.maxsize;
}

static GstBuffer *
acquire_bounce (GstCudaMemory *memory, GstBufferPool **bounce)
{
  GstBuffer *buffer = NULL;

  if (*bounce && !suits (*bounce, memory)) {
    gst_buffer_pool_set_active (*bounce, FALSE);
    gst_clear_object (bounce);
  }
  if (!*bounce) {
    g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format",
        G_TYPE_STRING, "RGBA", "width", G_TYPE_INT, BOUNCE_PITCH / 4, "height",
        G_TYPE_INT, (gint) (memory->mem.maxsize / BOUNCE_PITCH + 1), NULL);

    *bounce = new_pool (memory->context, caps, TRUE);
  }
  if (*bounce && gst_buffer_pool_set_active (*bounce, TRUE))
    gst_buffer_pool_acquire_buffer (*bounce, &buffer, NULL);
  return buffer;
}

static gboolean
copy_on_device (GstCudaMemory *from, const GstMapInfo *source, GstMemory *to)
{
  CUstream stream =
      gst_cuda_stream_get_handle (gst_cuda_memory_get_stream (from));
  GstMapInfo target;
  gboolean copied = FALSE;

  if (!gst_memory_map (to, &target, GST_MAP_WRITE | GST_MAP_CUDA))
    return FALSE;
  if (gst_cuda_context_push (from->context)) {
    copied =
        CuMemcpyDtoDAsync (
            (CUdeviceptr) (guintptr) target.data + from->mem.offset,
            (CUdeviceptr) (guintptr) source->data, source->size, stream) == 0 &&
        CuStreamSynchronize (stream) == 0;
    gst_cuda_context_pop (NULL);
  }
  gst_memory_unmap (to, &target);
  return copied;
}

/* CUDA's elements give a frame back while their own streams still read it. The
 * default stream waits for all of those. */
static gboolean
wait_for_readers (GstCudaContext *context)
{
  if (!gst_cuda_context_push (context))
    return FALSE;

  const gboolean waited = CuStreamSynchronize (NULL) == 0;
  gst_cuda_context_pop (NULL);
  return waited;
}

gboolean
gst_cl_cuda_begin (GstClCudaUse *use, const GstClDevice *device,
    GstMemory *memory, GstBufferPool **bounce)
{
  GstCudaMemory *cuda = GST_CUDA_MEMORY_CAST (memory);

  if (!gst_memory_is_type (memory, GST_CUDA_MEMORY_TYPE_NAME) ||
      !can_export_to (cuda->context, device) ||
      (!bounce && !wait_for_readers (cuda->context)) ||
      !gst_memory_map (memory, &use->map,
          (bounce ? GST_MAP_READ : GST_MAP_WRITE) | GST_MAP_CUDA))
    return FALSE;

  gst_cuda_memory_sync (cuda);
  use->exported = memory;
  if (bounce &&
      gst_cuda_memory_get_alloc_method (cuda) != GST_CUDA_MEMORY_ALLOC_MMAP) {
    use->copy = acquire_bounce (cuda, bounce);
    if (!use->copy ||
        !copy_on_device (
            cuda, &use->map, gst_buffer_peek_memory (use->copy, 0)))
      return FALSE;
    use->exported = gst_buffer_peek_memory (use->copy, 0);
  }
  return gst_cuda_memory_export (
      GST_CUDA_MEMORY_CAST (use->exported), &use->fd);
}

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer query)
{
  return !gst_pad_peer_query (pad, query);
}

static GstContext *
ask_neighbours (GstElement *element, GstPadDirection direction)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  GstContext *context = NULL;

  (direction == GST_PAD_SRC
          ? gst_element_foreach_src_pad
          : gst_element_foreach_sink_pad) (element, ask_peer, query);
  gst_query_parse_context (query, &context);
  return context ? gst_context_ref (context) : NULL;
}

static GstContext *
make_context (GstElement *element, const GstClDevice *device)
{
  const gint ordinal = find_ordinal (device);
  GstCudaContext *cuda =
      gst_cuda_load_library () ? gst_cuda_context_new (MAX (ordinal, 0)) : NULL;

  if (!cuda)
    return NULL;

  GstContext *context = gst_context_new_cuda_context (cuda);
  gst_object_unref (cuda);
  gst_element_set_context (element, context);
  gst_element_post_message (element,
      gst_message_new_have_context (
          GST_OBJECT (element), gst_context_ref (context)));
  return context;
}

GstBufferPool *
gst_cl_cuda_new_pool (GstElement *element, GstPadDirection direction,
    const GstClDevice *device, GstCaps *caps)
{
  g_autoptr (GstContext) shared = ask_neighbours (element, direction);
  GstCudaContext *context = NULL;

  if (!shared)
    shared = ask_neighbours (
        element, direction == GST_PAD_SRC ? GST_PAD_SINK : GST_PAD_SRC);
  if (!shared) {
    gst_element_post_message (element,
        gst_message_new_need_context (
            GST_OBJECT (element), GST_CUDA_CONTEXT_TYPE));
    shared = gst_element_get_context (element, GST_CUDA_CONTEXT_TYPE);
  }
  if (!shared)
    shared = make_context (element, device);
  if (!shared || !gst_cuda_handle_set_context (element, shared, -1, &context))
    return NULL;

  GstBufferPool *pool =
      new_pool (context, caps, can_export_to (context, device));
  gst_object_unref (context);
  return pool;
}

#else

gboolean
gst_cl_cuda_has_device (const GstClDevice *device)
{
  return FALSE;
}

gboolean
gst_cl_cuda_begin (GstClCudaUse *use, const GstClDevice *device,
    GstMemory *memory, GstBufferPool **bounce)
{
  return FALSE;
}

GstBufferPool *
gst_cl_cuda_new_pool (GstElement *element, GstPadDirection direction,
    const GstClDevice *device, GstCaps *caps)
{
  return NULL;
}

#endif

void
gst_cl_cuda_end (GstClCudaUse *use)
{
  if (use->map.memory)
    gst_memory_unmap (use->map.memory, &use->map);
  gst_clear_buffer (&use->copy);
  *use = (GstClCudaUse){ 0 };
}
