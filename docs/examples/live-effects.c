/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cycles through effects on a live source, in the application's own OpenCL
 * context, which both filters share:
 *
 *   live-effects [SOURCE [SINK]]
 *   live-effects "v4l2src ! decodebin ! videoconvert"
 */

#include <CL/cl.h>
#include <gst/gst.h>
#include <stdlib.h>

#define DEFAULT_SOURCE \
  "videotestsrc is-live=true horizontal-speed=2 ! video/x-raw,format=I420"
#define FRAMES_PER_EFFECT 30
#define MAX_PLATFORMS 16

static const gchar *const effects[] = { "sharpen", "blur", "emboss",
  "detect-edges" };

static cl_device_id
find_device (cl_device_type type)
{
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_device_id device;
  cl_uint count;

  if (clGetPlatformIDs (MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
    return NULL;
  for (guint i = 0; i < MIN (count, MAX_PLATFORMS); i++)
    if (clGetDeviceIDs (platforms[i], type, 1, &device, NULL) == CL_SUCCESS)
      return device;
  return NULL;
}

/* The caller keeps the result alive until the pipeline is gone. */
static cl_context
supply_context (GstElement *pipeline)
{
  cl_device_id gpu = find_device (CL_DEVICE_TYPE_GPU);
  cl_device_id device = gpu ? gpu : find_device (CL_DEVICE_TYPE_ALL);
  cl_context context =
      device ? clCreateContext (NULL, 1, &device, NULL, NULL, NULL) : NULL;

  if (!context)
    return NULL;

  g_autoptr (GstContext) shared = gst_context_new ("gst.opencl.context", TRUE);
  gst_structure_set (gst_context_writable_structure (shared), "context",
      G_TYPE_POINTER, context, "device", G_TYPE_POINTER, device, NULL);
  gst_element_set_context (pipeline, shared);
  return context;
}

/* Any thread may set a property. Doing it here picks the exact frame. */
static GstPadProbeReturn
before_frame (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  guint *frames = user_data;
  const guint frame = (*frames)++;

  if (frame % FRAMES_PER_EFFECT == 0) {
    const gchar *effect =
        effects[frame / FRAMES_PER_EFFECT % G_N_ELEMENTS (effects)];

    gst_util_set_object_arg (G_OBJECT (GST_PAD_PARENT (pad)), "effect", effect);
    g_print ("Frame %u: %s\n", frame, effect);
  }
  return GST_PAD_PROBE_OK;
}

static void
play (GstElement *pipeline, GError **error)
{
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (pipeline), "filter");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (filter, "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, before_frame, g_new0 (guint, 1), g_free);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  cl_context context = NULL;

  gst_init (&argc, &argv);

  g_autofree gchar *description = g_strdup_printf (
      "%s ! clconvolve name=filter ! clthreshtop value=200 stretch=true ! "
      "videoconvert ! %s",
      argc > 1 ? argv[1] : DEFAULT_SOURCE,
      argc > 2 ? argv[2] : "autovideosink");
  GstElement *pipeline = gst_parse_launch (description, &error);

  if (!error && !(context = supply_context (pipeline)))
    g_set_error_literal (&error, GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_NOT_FOUND, "Could not open an OpenCL device");
  if (!error)
    play (pipeline, &error);

  gst_clear_object (&pipeline);
  g_clear_pointer (&context, clReleaseContext);
  if (error)
    g_printerr ("%s\n", error->message);
  return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
