/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mix.h"

Mix *
mix_new (const gchar *settings, guint inputs)
{
  Mix *mix = g_new0 (Mix, 1);

  mix->pipeline = test_pipeline_new (
      "clmixer name=m %s ! appsink name=sink sync=false", settings);
  mix->mixer = gst_bin_get_by_name (GST_BIN (mix->pipeline), "m");
  mix->sink =
      GST_APP_SINK (gst_bin_get_by_name (GST_BIN (mix->pipeline), "sink"));
  for (guint i = 0; i < inputs; i++)
    mix_add_input (mix, i);
  gst_element_set_state (mix->pipeline, GST_STATE_PLAYING);
  return mix;
}

void
mix_free (Mix *mix)
{
  gst_object_unref (mix->mixer);
  gst_object_unref (mix->sink);
  test_element_free (mix->pipeline);
  g_free (mix);
}

void
mix_add_input (Mix *mix, guint index)
{
  GstElement *source = gst_element_factory_make ("appsrc", NULL);
  g_autofree gchar *name = g_strdup_printf ("sink_%u", index);

  g_object_set (source, "format", GST_FORMAT_TIME, NULL);
  gst_bin_add (GST_BIN (mix->pipeline), source);
  fail_unless (gst_element_link_pads (source, "src", mix->mixer, name));
  gst_element_sync_state_with_parent (source);
  mix->sources[index] = GST_APP_SRC (source);
}

void
mix_remove_input (Mix *mix, guint index)
{
  GstElement *source = GST_ELEMENT (g_steal_pointer (&mix->sources[index]));
  g_autoptr (GstPad) pad = gst_pad_get_peer (GST_BASE_SRC_PAD (source));

  gst_element_release_request_pad (mix->mixer, pad);
  gst_element_set_state (source, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (mix->pipeline), source);
}

void
mix_push (Mix *mix, guint index, TestFrame *frame, gint start, gint duration)
{
  GstBuffer *buffer = test_frame_to_buffer (frame);

  GST_BUFFER_PTS (buffer) =
      start < 0 ? GST_CLOCK_TIME_NONE : (GstClockTime) start * GST_MSECOND;
  GST_BUFFER_DURATION (buffer) = duration < 0
      ? GST_CLOCK_TIME_NONE
      : (GstClockTime) duration * GST_MSECOND;
  gst_app_src_set_caps (mix->sources[index], frame->caps);
  gst_app_src_push_buffer (mix->sources[index], buffer);
}

void
mix_push_still (Mix *mix, guint index, TestFrame *frame)
{
  mix_push (mix, index, frame, 0, -1);
  gst_app_src_end_of_stream (mix->sources[index]);
}

GstSample *
mix_pull_sample (GstElement *pipeline)
{
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  GstSample *sample =
      gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 120 * GST_SECOND);

  if (!sample)
    test_expect_no_complaint (pipeline);
  fail_unless (sample, "No frame came");
  return sample;
}

TestFrame *
mix_pull (Mix *mix)
{
  g_autoptr (GstSample) sample = mix_pull_sample (mix->pipeline);
  TestFrame *frame = test_frame_new_from_buffer (
      gst_sample_get_buffer (sample), gst_sample_get_caps (sample));

  fail_unless (frame, "No readable output");
  return frame;
}
