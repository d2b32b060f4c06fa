/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "rig.h"

#include <glib/gstdio.h>
#include <gmodule.h>

const LayerControl *
layer (void)
{
  static gpointer control;

  if (!control) {
    const gchar *path = g_getenv ("OPENCL_LAYERS");
    GModule *module = path ? g_module_open (path, G_MODULE_BIND_LOCAL) : NULL;

    fail_unless (module && g_module_symbol (module, "layer_control", &control),
        "OPENCL_LAYERS must be the path of libtestlayer.so");
  }
  return control;
}

static gchar *cache_folder;

static void
remove_cache (void)
{
  g_autoptr (GDir) dir =
      cache_folder ? g_dir_open (cache_folder, 0, NULL) : NULL;

  for (const gchar *name; dir && (name = g_dir_read_name (dir));) {
    g_autofree gchar *path = g_build_filename (cache_folder, name, NULL);

    g_unlink (path);
  }
  if (dir)
    g_rmdir (cache_folder);
  g_clear_pointer (&cache_folder, g_free);
}

const gchar *
rig_empty_cache (void)
{
  remove_cache ();
  cache_folder = g_dir_make_tmp ("gst-opencl-XXXXXX", NULL);
  fail_unless (cache_folder);
  g_setenv ("GST_CL_CACHE_DIR", cache_folder, TRUE);
  return cache_folder;
}

LayerDevice
rig_storing_device (void)
{
  static const gchar version[] = "OpenCL 1.2 of the test layer";

  return (LayerDevice){ .claim = { NULL, CL_DEVICE_VERSION, version,
                            sizeof (version) } };
}

LayerDevice
rig_importing_device (cl_uint handle_type)
{
  static const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
  static const cl_bool unified = CL_FALSE;

  return (LayerDevice){ .claim = { NULL, CL_DEVICE_TYPE, &gpu, sizeof (gpu) },
    .unified_memory = &unified,
    .handle_type = handle_type };
}

guint
rig_count_descriptors (void)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir))
    count++;
  return count;
}

TCase *
rig_add_case (Suite *suite, RigStart start)
{
  TCase *tests = tcase_create (start == RIG_WARM ? "warm" : "cold");

  tcase_set_timeout (tests, 600);
  tcase_add_checked_fixture (tests, NULL, remove_cache);
  if (start == RIG_WARM)
    tcase_add_checked_fixture (tests, test_device_hold, test_device_release);
  suite_add_tcase (suite, tests);
  return tests;
}

TestFrame *
rig_frame (const gchar *format, guint32 seed)
{
  return test_frame_new (&(TestFrameSpec){
      .format = format, .width = 38, .height = 10, .seed = seed });
}

gchar *
rig_compare (const gchar *filters, const TestFrame *in, const TestFrame *out)
{
  g_auto (GStrv) stages = g_strsplit (filters, " ! ", -1);
  g_autoptr (TestFrame) between = NULL;
  gchar **stage = stages;

  for (; stage[1]; stage++) {
    TestFrame *next = test_reference_output (*stage, in, NULL);

    g_clear_pointer (&between, test_frame_free);
    in = between = next;
  }
  return test_compare (*stage, in, out, 1);
}

void
rig_check (const gchar *filters, const TestFrame *in, const TestFrame *out)
{
  g_autofree gchar *difference = rig_compare (filters, in, out);

  fail_if (difference, "%s", difference);
}

void
rig_check_buffer (const gchar *filters, const TestFrame *in, GstBuffer *buffer)
{
  g_autoptr (TestFrame) out = test_frame_new_from_buffer (buffer, in->caps);

  rig_check (filters, in, out);
}

void
rig_process (GstHarness *h, const gchar *filters, TestFrame *in)
{
  g_autoptr (TestFrame) out = test_harness_process (h, in);

  rig_check (filters, in, out);
}

GstBufferPool *
rig_offered_pool (GstHarness *h, GstCaps *caps, guint max_buffers)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = 0;

  gst_harness_set_src_caps (h, gst_caps_ref (caps));
  if (gst_pad_peer_query (h->srcpad, query) &&
      gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
  if (!pool)
    return NULL;

  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, size, 0, max_buffers);
  if (!gst_buffer_pool_set_config (pool, config) ||
      !gst_buffer_pool_set_active (pool, TRUE))
    return NULL;
  return g_steal_pointer (&pool);
}

void
rig_pool_free (GstBufferPool *pool)
{
  gst_buffer_pool_set_active (pool, FALSE);
  gst_object_unref (pool);
}

GstBuffer *
rig_pool_buffer (GstBufferPool *pool, const TestFrame *frame)
{
  GstBufferPoolAcquireParams at_once = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT,
  };
  g_autoptr (GstBuffer) buffer = NULL;
  GstMapInfo map;

  if (gst_buffer_pool_acquire_buffer (pool, &buffer, &at_once) != GST_FLOW_OK)
    return NULL;

  /* Unlike gst_buffer_map (), this cannot swap the memory for a copy. */
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);

  if (!gst_memory_map (memory, &map, GST_MAP_WRITE))
    return NULL;
  fail_unless_equals_uint64 (map.size, frame->size);
  memcpy (map.data, frame->bytes, frame->size);
  gst_memory_unmap (memory, &map);
  return g_steal_pointer (&buffer);
}

gpointer
rig_context_field (const GstContext *context, const gchar *name)
{
  gpointer value = NULL;

  fail_unless (context, "There is no " CONTEXT_TYPE);
  gst_structure_get (
      gst_context_get_structure (context), name, G_TYPE_POINTER, &value, NULL);
  fail_unless (value, CONTEXT_TYPE " has no pointer %s", name);
  return value;
}

gpointer
rig_query_context (GstHarness *h, const gchar *name)
{
  g_autoptr (GstQuery) query = gst_query_new_context (CONTEXT_TYPE);
  GstContext *context = NULL;

  fail_unless (gst_pad_peer_query (h->sinkpad, query));
  gst_query_parse_context (query, &context);
  return rig_context_field (context, name);
}

static void
free_recorded (gpointer frame)
{
  if (frame)
    test_frame_free (frame);
}

static GstPadProbeReturn
record_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer frames)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  g_ptr_array_add (frames,
      test_frame_new_from_buffer (GST_PAD_PROBE_INFO_BUFFER (info), caps));
  return GST_PAD_PROBE_OK;
}

GPtrArray *
rig_record (GstElement *pipeline, const gchar *name)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");
  GPtrArray *frames = g_ptr_array_new_with_free_func (free_recorded);

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, record_buffer, frames, NULL);
  return frames;
}

void
rig_wait_for_eos (GstElement *pipeline)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
          GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  fail_if (error, "%s", error ? error->message : "");
}

void
rig_play_to_eos (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  rig_wait_for_eos (pipeline);
}

GPtrArray *
rig_frames_of (const gchar *launch)
{
  GstElement *pipeline = test_pipeline_new ("%s ! fakesink name=sink", launch);
  GPtrArray *frames = rig_record (pipeline, "sink");

  rig_play_to_eos (pipeline);
  test_element_free (pipeline);
  fail_unless (frames->len > 0, "%s gave no frame", launch);
  return frames;
}

void
rig_check_frames (
    const gchar *filters, const GPtrArray *in, const GPtrArray *out)
{
  fail_unless_equals_int (out->len, in->len);
  for (guint i = 0; i < in->len; i++) {
    g_autofree gchar *difference =
        rig_compare (filters, in->pdata[i], out->pdata[i]);

    fail_if (difference, "Frame %u: %s", i, difference);
  }
}
