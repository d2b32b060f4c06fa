/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Registers the plugin from its static library and filters a frame. */

#include <gst/opencl/opencl.h>

GST_PLUGIN_STATIC_DECLARE (opencl);

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstSample) sample = NULL;

  gst_init (&argc, &argv);
  GST_PLUGIN_STATIC_REGISTER (opencl);

  g_autoptr (GstPlugin) plugin =
      gst_registry_find_plugin (gst_registry_get (), "opencl");
  g_assert_null (gst_plugin_get_filename (plugin));

  g_autoptr (GstElement) pipeline =
      gst_parse_launch ("videotestsrc pattern=white num-buffers=1 ! "
                        "video/x-raw,format=GRAY8,width=4,height=1 ! "
                        "clthreshtop value=66 ! "
                        "video/x-raw(" GST_CAPS_FEATURE_MEMORY_OPENCL ") ! "
                        "appsink name=sink",
          &error);
  g_assert_no_error (error);

  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_signal_emit_by_name (sink, "try-pull-sample", 120 * GST_SECOND, &sample);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  g_assert_nonnull (sample);

  GstMemory *memory =
      gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0);
  GstMapInfo map;
  g_assert_true (gst_is_cl_memory (memory));
  g_assert_true (gst_memory_map (memory, &map, GST_MAP_READ | GST_MAP_CL));
  gst_memory_unmap (memory, &map);
  return gst_buffer_memcmp (gst_sample_get_buffer (sample), 0, "BBBB", 4) != 0;
}
