/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pipeline.h"

#include "figures.h"

#define SPREAD_BYTES 1021

static void
on_need_data (GstAppSrc *source, guint length, gpointer data)
{
  Pipeline *pipeline = data;

  pipeline->feed (pipeline->user_data);
}

static void
on_handoff (GstElement *sink, GstBuffer *buffer, GstPad *pad, gpointer data)
{
  Pipeline *pipeline = data;

  pipeline->take (buffer, pipeline->user_data);
}

static GstElement *
downstream_of (GstElement *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");
  g_autoptr (GstPad) peer = pad ? gst_pad_get_peer (pad) : NULL;

  if (!peer)
    fail ("--filters must be a plain chain of elements");
  return GST_PAD_PARENT (peer);
}

Pipeline *
pipeline_new (const Options *options, const Clip *clip, PipelineFeedFunc feed,
    PipelineTakeFunc take, gpointer user_data)
{
  GstAppSrcCallbacks callbacks = { .need_data = on_need_data };
  Pipeline *pipeline = g_new0 (Pipeline, 1);
  g_autoptr (GError) error = NULL;
  g_autofree gchar *launch = g_strdup_printf (
      "appsrc name=source format=time ! %s ! %s "
      "fakesink name=sink "
      "signal-handoffs=true enable-last-sample=false async=false %s",
      options->filters, options->queue ? "queue !" : "",
      options->two_inputs ? "appsrc name=second format=time ! mixer." : "");

  pipeline->bin = gst_parse_launch (launch, &error);
  if (error)
    fail ("%s", error->message);
  pipeline->source = gst_bin_get_by_name (GST_BIN (pipeline->bin), "source");
  pipeline->sink = gst_bin_get_by_name (GST_BIN (pipeline->bin), "sink");
  pipeline->second_source =
      gst_bin_get_by_name (GST_BIN (pipeline->bin), "second");
  pipeline->feed = feed;
  pipeline->take = take;
  pipeline->user_data = user_data;

  pipeline->filters = g_ptr_array_new ();
  for (GstElement *element = downstream_of (pipeline->source);
       element != pipeline->sink; element = downstream_of (element))
    g_ptr_array_add (pipeline->filters, element);
  if (options->queue)
    g_ptr_array_remove_index (pipeline->filters, pipeline->filters->len - 1);

  gst_app_src_set_caps (GST_APP_SRC (pipeline->source), clip->caps);
  if (pipeline->second_source)
    gst_app_src_set_caps (GST_APP_SRC (pipeline->second_source), clip->caps);
  gst_app_src_set_callbacks (
      GST_APP_SRC (pipeline->source), &callbacks, pipeline, NULL);
  g_signal_connect (
      pipeline->sink, "handoff", G_CALLBACK (on_handoff), pipeline);
  return pipeline;
}

void
pipeline_free (Pipeline *pipeline)
{
  gst_element_set_state (pipeline->bin, GST_STATE_NULL);
  g_ptr_array_unref (pipeline->filters);
  gst_object_unref (pipeline->source);
  gst_clear_object (&pipeline->second_source);
  gst_object_unref (pipeline->sink);
  gst_object_unref (pipeline->bin);
  g_free (pipeline);
}

void
pipeline_end (Pipeline *pipeline)
{
  gst_app_src_end_of_stream (GST_APP_SRC (pipeline->source));
  if (pipeline->second_source)
    gst_app_src_end_of_stream (GST_APP_SRC (pipeline->second_source));
}

void
pipeline_start (GstElement *bin)
{
  if (gst_element_set_state (bin, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE)
    return;
  pipeline_wait (bin, 0);
  fail ("the pipeline did not start");
}

gboolean
pipeline_wait (GstElement *bin, GstClockTime timeout)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (bin);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      bus, timeout, GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  GError *error = NULL;
  gchar *details = NULL;

  if (!message || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return message != NULL;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, &details);
  else if (g_str_equal (GST_MESSAGE_SRC_NAME (message), "sink"))
    return FALSE; /* It warns of dropped frames, which are counted. */
  else
    gst_message_parse_warning (message, &error, &details);
  fail ("%s: %s\n%s", GST_MESSAGE_SRC_NAME (message), error->message,
      details ? details : "");
}

guint64
filter_stat (GstElement *filter, const gchar *field)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;

  if (!g_object_class_find_property (G_OBJECT_GET_CLASS (filter), "stats"))
    return 0;
  g_object_get (filter, "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, field, &value);
  return value;
}

guint64
pipeline_stat (const Pipeline *pipeline, const gchar *field)
{
  guint64 sum = 0;

  for (guint i = 0; i < pipeline->filters->len; i++)
    sum += filter_stat (pipeline->filters->pdata[i], field);
  return sum;
}

guint64
read_spread (GstBuffer *buffer)
{
  GstMapInfo map;
  guint64 hash = 0;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ) || map.size == 0)
    fail ("an output frame could not be mapped");
  for (guint64 i = 0; i < SPREAD_BYTES; i++)
    hash = hash * 257 + map.data[i * (map.size - 1) / (SPREAD_BYTES - 1)];
  gst_buffer_unmap (buffer, &map);
  return hash;
}
