/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "feed.h"

#include "figures.h"

#include <gst/video/video.h>

struct Feeder
{
  Feed feed;
  const Pipeline *pipeline;
  GstBufferPool *pool;
  GPtrArray *buffers;
};

static GstBufferPool *
take_offered_pool (GstElement *source, const Clip *clip)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (source, "src");
  g_autoptr (GstQuery) query = gst_query_new_allocation (clip->caps, TRUE);
  GstBufferPool *pool = NULL;
  GstStructure *config;
  guint size = 0;

  if (gst_pad_peer_query (pad, query) &&
      gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
  if (!pool)
    fail ("the first filter offers no pool");

  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, clip->caps, size, 0, 0);
  if (!gst_buffer_pool_set_config (pool, config) ||
      !gst_buffer_pool_set_active (pool, TRUE))
    fail ("the offered pool could not be activated");
  return pool;
}

static GstBuffer *
copy_into_pool (GstBufferPool *pool, guint8 *data, gsize size)
{
  GstBuffer *buffer = NULL;

  if (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) != GST_FLOW_OK ||
      gst_buffer_fill (buffer, 0, data, size) != size)
    fail ("a buffer of the offered pool could not be filled");
  return buffer;
}

/* Gives each frame boxes in places of its own, as a detector would. */
static void
scatter_regions (Feeder *feeder, const Options *options)
{
  g_autoptr (GRand) places = g_rand_new_with_seed (0);
  const gint side = options->region_side;

  for (guint i = 0; i < feeder->buffers->len; i++) {
    for (gint n = 0; n < options->regions; n++) {
      gint x = g_rand_int_range (places, 0, options->width - side + 1);
      gint y = g_rand_int_range (places, 0, options->height - side + 1);

      gst_buffer_add_video_region_of_interest_meta (
          feeder->buffers->pdata[i], "box", x, y, side, side);
    }
  }
}

Feeder *
feeder_new (const Options *options, const Clip *clip, Pipeline *pipeline)
{
  Feeder *feeder = g_new0 (Feeder, 1);

  feeder->feed = options->feed;
  feeder->pipeline = pipeline;
  feeder->buffers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
  if (options->feed != FEED_ORDINARY)
    feeder->pool = take_offered_pool (pipeline->source, clip);

  for (guint i = 0; i < clip->count; i++) {
    guint8 *data = clip->frames[i];

    g_ptr_array_add (feeder->buffers,
        feeder->pool ? copy_into_pool (feeder->pool, data, clip->size)
                     : gst_buffer_new_wrapped_full (
                           0, data, clip->size, 0, clip->size, NULL, NULL));
  }
  scatter_regions (feeder, options);
  return feeder;
}

void
feeder_free (Feeder *feeder)
{
  g_ptr_array_unref (feeder->buffers);
  if (feeder->pool)
    gst_buffer_pool_set_active (feeder->pool, FALSE);
  gst_clear_object (&feeder->pool);
  g_free (feeder);
}

/* What the plugin sees of an upstream that has just written a new picture. */
static void
map_for_writing (GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_WRITE))
    fail ("a buffer of the offered pool could not be mapped for writing");
  gst_memory_unmap (memory, &map);
}

static void
push_frame (Feeder *feeder, GstElement *source, guint number, guint offset)
{
  GstBuffer *buffer =
      feeder->buffers->pdata[(number + offset) % feeder->buffers->len];

  if (feeder->feed == FEED_POOL)
    map_for_writing (buffer);
  GST_BUFFER_PTS (buffer) = frame_time (number);
  GST_BUFFER_DURATION (buffer) = frame_time (1);
  gst_app_src_push_buffer (GST_APP_SRC (source), gst_buffer_ref (buffer));
}

void
feeder_push (Feeder *feeder, guint number)
{
  const Pipeline *pipeline = feeder->pipeline;

  /* Half a clip apart, neither input finds the other's frame in a cache. */
  if (pipeline->second_source)
    push_frame (
        feeder, pipeline->second_source, number, feeder->buffers->len / 2);
  push_frame (feeder, pipeline->source, number, 0);
}

static GstPadProbeReturn
offer_consumer_marker (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  GType marker = g_type_from_name ("GstClConsumerMetaAPI");

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION || !marker)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta (query, marker, NULL);
  return GST_PAD_PROBE_HANDLED;
}

void
keep_output_on_device (Pipeline *pipeline)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (pipeline->sink, "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      offer_consumer_marker, NULL, NULL);
}
