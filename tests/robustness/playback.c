/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "playback.h"

#include <gst/app/app.h>
#include <sys/wait.h>

#define POLL_INTERVAL (100 * GST_MSECOND)

GstElement *
playback_new (const gchar *launch)
{
  GstElement *pipeline = test_pipeline_new ("%s ! " SINK ("sink"), launch);
  g_autoptr (GstElement) file =
      gst_bin_get_by_name (GST_BIN (pipeline), "file");

  if (file)
    g_object_set (file, "location", g_getenv ("TEST_H264"), NULL);
  return pipeline;
}

GstElement *
playback_start (const gchar *launch)
{
  GstElement *pipeline = playback_new (launch);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

GstElement *
playback_find (GstElement *pipeline, const gchar *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (pipeline), name);

  fail_unless (element, "There is no element called %s", name);
  gst_object_unref (element);
  return element;
}

static void
check_no_error (GstElement *pipeline)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;
  g_autofree gchar *details = NULL;

  if (message)
    gst_message_parse_error (message, &error, &details);
  fail_if (
      error, "%s (%s)", error ? error->message : "", GST_STR_NULL (details));
}

GstSample *
playback_pull (GstElement *pipeline, const gchar *sink)
{
  GstAppSink *appsink = GST_APP_SINK (playback_find (pipeline, sink));
  GstSample *sample;

  do {
    sample = gst_app_sink_try_pull_sample (appsink, POLL_INTERVAL);
    if (!sample)
      check_no_error (pipeline);
  } while (!sample && !gst_app_sink_is_eos (appsink));
  return sample;
}

gchar *
playback_digest (GstSample *sample)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_MD5);
  GstVideoFrame frame;
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  fail_unless (gst_video_frame_map (
      &frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ));
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (&info); plane++) {
    const guint8 *rows = GST_VIDEO_FRAME_PLANE_DATA (&frame, plane);
    const gssize stride = GST_VIDEO_FRAME_PLANE_STRIDE (&frame, plane);
    const guint bytes = test_row_bytes (info.finfo->name, plane, info.width);

    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&info, plane); y++)
      g_checksum_update (sum, rows + y * stride, bytes);
  }
  gst_video_frame_unmap (&frame);
  gst_sample_unref (sample);
  return g_strdup_printf ("%dx%d %s %s", info.width, info.height,
      info.finfo->name, g_checksum_get_string (sum));
}

GPtrArray *
playback_record (const gchar *launch)
{
  GstElement *pipeline = playback_start (launch);
  GPtrArray *digests = g_ptr_array_new_with_free_func (g_free);

  for (GstSample *sample; (sample = playback_pull (pipeline, "sink"));)
    g_ptr_array_add (digests, playback_digest (sample));
  test_element_free (pipeline);
  fail_unless (digests->len > 0, "%s gave no frame", launch);
  return digests;
}

void
playback_check (GstSample *sample, const GPtrArray *right, guint index)
{
  fail_unless (sample, "The stream has ended before frame %u", index);

  g_autofree gchar *digest = playback_digest (sample);
  guint other = 0;

  if (g_str_equal (digest, right->pdata[index]))
    return;
  fail_if (g_ptr_array_find_with_equal_func (
               (GPtrArray *) right, digest, g_str_equal, &other),
      "Frame %u has the picture of frame %u", index, other);
  fail ("Frame %u is %s, not %s", index, digest, (gchar *) right->pdata[index]);
}

void
playback_check_rest (GstElement *pipeline, const GPtrArray *right, guint first)
{
  for (guint i = first; i < right->len; i++)
    playback_check (playback_pull (pipeline, "sink"), right, i);
  fail_if (playback_pull (pipeline, "sink"), "There are too many frames");
}

guint64
playback_count (GstElement *pipeline, const gchar *stat)
{
  guint64 sum = 0;

  for (GList *link = GST_BIN_CHILDREN (pipeline); link; link = link->next) {
    if (g_str_has_prefix (G_OBJECT_TYPE_NAME (link->data), "GstCl"))
      sum += test_stat (link->data, stat);
  }
  return sum;
}

void
playback_check_no_transfer (GstElement *pipeline)
{
  fail_unless (playback_count (pipeline, "frames") > 0);
  fail_unless_equals_uint64 (playback_count (pipeline, "uploads"), 0);
  fail_unless_equals_uint64 (playback_count (pipeline, "downloads"), 0);
}

static GstPadProbeReturn
note_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstMemory *memory =
      gst_buffer_peek_memory (GST_PAD_PROBE_INFO_BUFFER (info), 0);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  Traffic *traffic = data;

  traffic->frames++;
  if (gst_is_cuda_memory (memory) &&
      gst_caps_features_contains (gst_caps_get_features (caps, 0),
          GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY)) {
    GstCudaMemory *cuda = GST_CUDA_MEMORY_CAST (memory);

    traffic->in_cuda++;
    traffic->exportable +=
        gst_cuda_memory_get_alloc_method (cuda) == GST_CUDA_MEMORY_ALLOC_MMAP;
    traffic->context = cuda->context;
  }
  return GST_PAD_PROBE_OK;
}

const Traffic *
playback_watch (GstElement *pipeline, const gchar *element, const gchar *pad)
{
  g_autoptr (GstPad) watched =
      gst_element_get_static_pad (playback_find (pipeline, element), pad);
  Traffic *traffic = g_new0 (Traffic, 1);

  gst_pad_add_probe (
      watched, GST_PAD_PROBE_TYPE_BUFFER, note_buffer, traffic, g_free);
  return traffic;
}

gconstpointer
playback_cuda_context (GstElement *pipeline, const gchar *name)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  g_autoptr (GstObject) cuda = NULL;
  GstContext *context = NULL;

  fail_unless (
      gst_pad_query (playback_find (pipeline, name)->sinkpads->data, query));
  gst_query_parse_context (query, &context);
  fail_unless (gst_structure_get (gst_context_get_structure (context),
      GST_CUDA_CONTEXT_TYPE, GST_TYPE_CUDA_CONTEXT, &cuda, NULL));
  return cuda;
}

gint
playback_main (Suite *(*make_suite) (void), const gchar *name)
{
  const pid_t scanner = fork ();

  if (scanner == 0) {
    gst_init (NULL, NULL);
    _exit (0);
  }
  waitpid (scanner, NULL, 0);
  g_setenv ("GST_REGISTRY_UPDATE", "no", TRUE);
  gst_check_init (NULL, NULL);
  return gst_check_run_suite (make_suite (), name, name);
}
