/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs the application's own kernel between two filters, on frames that never
 * leave the device. It takes them from an appsink, and feeds an appsrc:
 *
 *   device-frames [SOURCE [SINK]]
 *   device-frames "v4l2src ! decodebin ! videoconvert"
 */

#include <CL/cl.h>
#include <gst/opencl/opencl.h>
#include <stdlib.h>

#define DEFAULT_SOURCE "videotestsrc is-live=true num-buffers=300"
#define CAPS "video/x-raw(" GST_CAPS_FEATURE_MEMORY_OPENCL "),format=GRAY8"

static const gchar *invert_source =
    "kernel void invert (global const uchar *in, global uchar *out) {"
    "  out[get_global_id (0)] = 255 - in[get_global_id (0)];"
    "}";

typedef struct
{
  GstElement *producer, *consumer, *sink, *source;
  GstBufferPool *pool;
  cl_command_queue queue;
  cl_kernel kernel;
} App;

static void
require (gboolean done, const gchar *step)
{
  if (!done) {
    g_printerr ("Could not %s\n", step);
    exit (EXIT_FAILURE);
  }
}

static GstBusSyncReply
exit_on_error (GstBus *bus, GstMessage *message, gpointer unused)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("%s\n", error->message);
    _Exit (EXIT_FAILURE);
  }
  return GST_BUS_PASS;
}

static GstElement *
launch (const gchar *format, const gchar *part)
{
  g_autofree gchar *description = g_strdup_printf (format, part);
  g_autoptr (GError) error = NULL;
  GstElement *pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  if (error)
    g_printerr ("%s\n", error->message);
  require (pipeline != NULL, "make the pipeline");
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), exit_on_error, NULL, NULL);
  return pipeline;
}

/* A filter has its context from READY on. */
static void
build_kernel (App *app)
{
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (app->producer), "filter");
  g_autoptr (GstContext) shared =
      gst_element_get_context (filter, GST_CL_CONTEXT_TYPE);
  cl_context context;
  cl_device_id device;

  gst_element_set_context (app->consumer, shared);
  gst_structure_get (gst_context_get_structure (shared), "context",
      G_TYPE_POINTER, &context, "device", G_TYPE_POINTER, &device, NULL);

  cl_program program =
      clCreateProgramWithSource (context, 1, &invert_source, NULL, NULL);
  clBuildProgram (program, 1, &device, NULL, NULL, NULL);
  app->kernel = clCreateKernel (program, "invert", NULL);
  app->queue = clCreateCommandQueue (context, device, 0, NULL);
  require (app->kernel && app->queue, "build the kernel");
  clReleaseProgram (program);
}

/* The filter answers once it has had the caps. */
static void
ask_for_pool (App *app, GstCaps *caps)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (app->source, "src");
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_nth_allocation_pool (
        query, 0, &app->pool, NULL, NULL, NULL);
  require (app->pool && gst_buffer_pool_set_active (app->pool, TRUE),
      "get the filter's pool");
}

static void
invert (App *app, GstMemory *in, GstMemory *out)
{
  GstMapInfo from, to;

  require (gst_is_cl_memory (in) && gst_is_cl_memory (out) &&
          gst_memory_map (in, &from, GST_MAP_READ | GST_MAP_CL) &&
          gst_memory_map (out, &to, GST_MAP_WRITE | GST_MAP_CL),
      "map the frames");

  const gsize bytes = MIN (from.size, to.size);
  clSetKernelArg (app->kernel, 0, sizeof (cl_mem), &from.data);
  clSetKernelArg (app->kernel, 1, sizeof (cl_mem), &to.data);
  require (clEnqueueNDRangeKernel (app->queue, app->kernel, 1, NULL, &bytes,
               NULL, 0, NULL, NULL) == CL_SUCCESS &&
          clFinish (app->queue) == CL_SUCCESS,
      "run the kernel");

  gst_memory_unmap (out, &to);
  gst_memory_unmap (in, &from);
}

/* In the appsrc's streaming thread, after it has sent its caps. */
static void
on_need_data (GstElement *source, guint length, App *app)
{
  g_autoptr (GstSample) sample = NULL;
  g_autoptr (GstBuffer) out = NULL;
  GstFlowReturn flow;

  g_signal_emit_by_name (app->sink, "pull-sample", &sample);
  if (!sample) {
    g_signal_emit_by_name (source, "end-of-stream", &flow);
    return;
  }
  if (!app->pool)
    ask_for_pool (app, gst_sample_get_caps (sample));

  GstBuffer *in = gst_sample_get_buffer (sample);
  require (
      gst_buffer_pool_acquire_buffer (app->pool, &out, NULL) == GST_FLOW_OK,
      "get a frame from the pool");
  invert (app, gst_buffer_peek_memory (in, 0), gst_buffer_peek_memory (out, 0));
  gst_buffer_copy_into (out, in, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  g_signal_emit_by_name (source, "push-buffer", out, &flow);
}

static void
play (App *app)
{
  g_autoptr (GstSample) first = NULL;

  gst_element_set_state (app->producer, GST_STATE_PLAYING);
  g_signal_emit_by_name (app->sink, "pull-preroll", &first);
  require (first != NULL, "get a frame from the source");

  g_object_set (app->source, "caps", gst_sample_get_caps (first), NULL);
  g_signal_connect (app->source, "need-data", G_CALLBACK (on_need_data), app);
  gst_element_set_state (app->consumer, GST_STATE_PLAYING);
  gst_message_unref (gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (app->consumer), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS));
}

static void
stop (GstElement *pipeline, const gchar *count)
{
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (pipeline), "filter");
  g_autoptr (GstStructure) stats = NULL;
  guint64 copies;

  g_object_get (filter, "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, count, &copies);
  g_print ("%s: %" G_GUINT64_FORMAT "\n", count, copies);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

int
main (int argc, char **argv)
{
  App app = { NULL };

  gst_init (&argc, &argv);
  app.producer = launch ("%s ! videoconvert ! "
                         "clthreshtop name=filter value=200 ! " CAPS " ! "
                         "appsink name=sink max-buffers=2 sync=false",
      argc > 1 ? argv[1] : DEFAULT_SOURCE);
  app.consumer =
      launch ("appsrc name=source format=time ! "
              "clthreshtop name=filter value=220 ! videoconvert ! %s",
          argc > 2 ? argv[2] : "autovideosink sync=false");
  app.sink = gst_bin_get_by_name (GST_BIN (app.producer), "sink");
  app.source = gst_bin_get_by_name (GST_BIN (app.consumer), "source");

  gst_element_set_state (app.producer, GST_STATE_READY);
  build_kernel (&app);
  play (&app);
  stop (app.producer, "downloads");
  stop (app.consumer, "uploads");

  gst_buffer_pool_set_active (app.pool, FALSE);
  gst_object_unref (app.pool);
  gst_object_unref (app.source);
  gst_object_unref (app.sink);
  clReleaseKernel (app.kernel);
  clReleaseCommandQueue (app.queue);
  return EXIT_SUCCESS;
}
