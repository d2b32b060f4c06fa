/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpool.h"

#include "gstclcuda.h"

/* Upstream fills one while the device reads the other. */
#define MIN_BUFFERS 2

#define GST_TYPE_CL_VIDEO_POOL (gst_cl_video_pool_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClVideoPool, gst_cl_video_pool, GST, CL_VIDEO_POOL, GstVideoBufferPool)

struct _GstClVideoPool
{
  GstVideoBufferPool parent;
};

G_DEFINE_TYPE (GstClVideoPool, gst_cl_video_pool, GST_TYPE_VIDEO_BUFFER_POOL);

/* A source asks for all the frames that an encoder may hold, but they reach it
 * only while the filter is idle. So they are made when they are needed. */
static gboolean
gst_cl_video_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstCaps *borrowed;
  guint size, min, max;

  if (gst_buffer_pool_config_get_params (
          config, &borrowed, &size, &min, &max) &&
      borrowed && max == 0) {
    g_autoptr (GstCaps) caps = gst_caps_ref (borrowed);

    gst_buffer_pool_config_set_params (
        config, caps, size, MIN (min, MIN_BUFFERS), max);
  }
  return GST_BUFFER_POOL_CLASS (gst_cl_video_pool_parent_class)
      ->set_config (pool, config);
}

static void
gst_cl_video_pool_class_init (GstClVideoPoolClass *klass)
{
  GST_BUFFER_POOL_CLASS (klass)->set_config = gst_cl_video_pool_set_config;
}

static void
gst_cl_video_pool_init (GstClVideoPool *self)
{
}

static GstBufferPool *
new_pool (GstAllocator *allocator, GstCaps *caps, const GstClLayout *layout)
{
  /* A video pool takes float caps for an encoded format of no size. */
  GstBufferPool *pool = layout->format == GST_VIDEO_FORMAT_UNKNOWN
      ? gst_buffer_pool_new ()
      : gst_object_ref_sink (g_object_new (GST_TYPE_CL_VIDEO_POOL, NULL));
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (
      config, caps, layout->size, MIN_BUFFERS, 0);
  gst_buffer_pool_config_set_allocator (config, allocator, NULL);
  if (!gst_buffer_pool_set_config (pool, config))
    gst_clear_object (&pool);
  return pool;
}

gboolean
gst_cl_pool_propose (GstClQueues *queues, GstQuery *query, guint held)
{
  GstClLayout layout;
  GstCaps *caps;
  gboolean need_pool;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!caps || !gst_caps_is_fixed (caps) ||
      !gst_cl_feature_get_layout (&layout, caps, NULL))
    return FALSE;

  gst_query_add_allocation_meta (query, GST_CL_CONSUMER_META_API_TYPE, NULL);
  if (layout.format != GST_VIDEO_FORMAT_UNKNOWN)
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (layout.size > G_MAXUINT)
    return TRUE;
  if (gst_cl_feature_of (caps) == GST_CL_FEATURE_CUDA ||
      gst_cl_feature_of (caps) == GST_CL_FEATURE_DMABUF) {
    g_autoptr (GstElement) element = gst_cl_queues_get_element (queues);
    g_autoptr (GstBufferPool) cuda =
        need_pool && gst_cl_feature_of (caps) == GST_CL_FEATURE_CUDA
        ? gst_cl_cuda_new_pool (
              element, GST_PAD_SINK, &queues->context->device, caps)
        : NULL;

    gst_query_add_allocation_pool (query, cuda, layout.size, held, 0);
    return TRUE;
  }

  g_autoptr (GstClAllocator) allocator = gst_cl_allocator_new (queues);
  g_autoptr (GstBufferPool) pool =
      need_pool ? new_pool (GST_ALLOCATOR (allocator), caps, &layout) : NULL;
  gst_query_add_allocation_pool (
      query, pool, layout.size, MIN_BUFFERS + held, 0);
  gst_query_add_allocation_param (query, GST_ALLOCATOR (allocator), NULL);
  return TRUE;
}
