/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The filters behind vivid, the kernel's V4L2 test driver. tests/camera/run
 * boots a machine that has it. Each frame is copied on both sides of the
 * filter, by probes, since a tee would change the allocation. */

#include "robustness/rig.h"

#define SINGLE_PLANAR "/dev/video0"
#define MULTI_PLANAR "/dev/video1"

#define WEBCAM "--set-input 0"
#define NTSC "--set-input 2 --set-standard ntsc"
#define HDMI_1080I \
  "--set-input 3 --set-dv-bt-timings width=1920,height=1080,interlaced=1," \
  "polarities=3,pixelclock=74250000,hfp=88,hs=44,hbp=148,vfp=2,vs=5,vbp=15," \
  "il_vfp=2,il_vs=5,il_vbp=16"

#define SHARPEN "clconvolve effect=sharpen"
#define IDLE "clconvolve effect=sharpen roi-meta=face"
#define SMALL(format) "video/x-raw,format=" format ",width=320,height=180"
#define FIELDS(format) \
  "video/x-raw,format=" format ",width=720,height=486," \
  "interlace-mode=interleaved"

#define FRAMES 3
#define ROW_STEP 7
#define PATIENCE (60 * GST_SECOND)

typedef struct
{
  const gchar *device, *input, *io_mode;
  const gchar *chain; /* launch text between the source and the filter */
} Camera;

static const Camera cameras[] = {
  { SINGLE_PLANAR, WEBCAM, "mmap", SMALL ("YUY2") },
  { SINGLE_PLANAR, WEBCAM, "mmap", SMALL ("UYVY") },
  { SINGLE_PLANAR, WEBCAM, "mmap", SMALL ("I420") },
  { SINGLE_PLANAR, WEBCAM, "mmap", SMALL ("NV12") },
  { SINGLE_PLANAR, WEBCAM, "mmap", SMALL ("RGB") },
  { SINGLE_PLANAR, WEBCAM, "mmap", SMALL ("BGRx") },
  { SINGLE_PLANAR, WEBCAM, "mmap", SMALL ("GRAY8") },
  { SINGLE_PLANAR, WEBCAM, "mmap", SMALL ("GRAY16_LE") },
  { SINGLE_PLANAR, WEBCAM, "dmabuf", SMALL ("NV12") },
  { SINGLE_PLANAR, WEBCAM, "userptr", SMALL ("YUY2") },
  { MULTI_PLANAR, WEBCAM, "mmap", SMALL ("NV12") },
  { MULTI_PLANAR, WEBCAM, "mmap", SMALL ("I420") },
  { MULTI_PLANAR, WEBCAM, "dmabuf", SMALL ("NV12") },
  { SINGLE_PLANAR, NTSC, "mmap", FIELDS ("YUY2") },
  { SINGLE_PLANAR, NTSC, "mmap", FIELDS ("I420") },
  { SINGLE_PLANAR, NTSC, "mmap", FIELDS ("NV12") },
  { MULTI_PLANAR, NTSC, "mmap", FIELDS ("NV12") },
};

/* Without the driver, the same formats only make the device build its kernels,
 * which takes far longer under emulation. */
static gboolean
is_rehearsal (void)
{
  return g_getenv ("TEST_REHEARSAL") != NULL;
}

static void
control (const gchar *device, const gchar *arguments)
{
  g_autofree gchar *command =
      g_strdup_printf ("v4l2-ctl --device %s %s", device, arguments);
  g_autofree gchar *said = NULL;
  gint status = 0;

  fail_unless (is_rehearsal () ||
          (g_spawn_command_line_sync (command, &said, NULL, &status, NULL) &&
              status == 0),
      "%s failed: %s", command, GST_STR_NULL (said));
}

typedef struct
{
  GstElement *pipeline;
  const gchar *filter;
  TestFrame *in;
  GAsyncQueue *pairs; /* a frame that went in, then the one that came out */
} Capture;

static TestFrame *
copy_frame (GstPad *pad, GstPadProbeInfo *info, gboolean progressive)
{
  g_autoptr (GstCaps) caps =
      gst_caps_make_writable (gst_pad_get_current_caps (pad));

  if (progressive)
    gst_structure_remove_field (
        gst_caps_get_structure (caps, 0), "interlace-mode");

  /* Mapping a writable buffer would replace its planes by a merged copy. */
  g_autoptr (GstBuffer) buffer = gst_buffer_ref (info->data);
  TestFrame *frame = test_frame_new_from_buffer (buffer, caps);
  g_assert_nonnull (frame);
  return frame;
}

/* The driver has no extra chroma row for the bottom field of 4:2:0, so frames
 * are read as progressive ones. Repeating that field's last row then changes
 * nothing, as the border does the same. */
static TestFrame *
restore_fields (const TestFrame *woven)
{
  TestFrameSpec spec = woven->spec;

  spec.interlaced = TRUE;

  TestFrame *frame = test_frame_new (&spec);
  const RefPicture *from = &woven->picture;

  for (guint c = 0; c < ref_format_n_components (from->format); c++) {
    const guint rows = ref_picture_rows (from, c);

    for (guint y = 0; y < ref_picture_rows (&frame->picture, c); y++) {
      for (guint x = 0; x < ref_picture_columns (from, c); x++)
        ref_picture_set (&frame->picture, c, x, y,
            ref_picture_get (from, c, x, y < rows ? y : y - 2));
    }
  }
  return frame;
}

static GstPadProbeReturn
copy_input (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Capture *capture = data;

  g_clear_pointer (&capture->in, test_frame_free);
  capture->in = copy_frame (pad, info, TRUE);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
copy_output (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Capture *capture = data;

  g_async_queue_push (capture->pairs, g_steal_pointer (&capture->in));
  g_async_queue_push (capture->pairs, copy_frame (pad, info, FALSE));
  return GST_PAD_PROBE_OK;
}

/* `frames` is -1 for no end. */
static Capture *
capture_start (
    const Camera *camera, gint frames, const gchar *filter, const gchar *after)
{
  Capture *capture = g_new0 (Capture, 1);
  g_autofree gchar *source = is_rehearsal ()
      ? g_strdup ("videotestsrc")
      : g_strdup_printf (
            "v4l2src device=%s io-mode=%s", camera->device, camera->io_mode);

  control (camera->device, camera->input);
  /* Noise, in which any misplaced sample shows. */
  control (camera->device, "--set-ctrl test_pattern=21");
  capture->filter = filter;
  capture->pairs = g_async_queue_new_full ((GDestroyNotify) test_frame_free);
  capture->pipeline = test_pipeline_new (
      "%s num-buffers=%d ! %s ! %s name=filter qos=false ! %s ! fakesink",
      source, frames, camera->chain, filter, after);

  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (capture->pipeline), "filter");
  gst_pad_add_probe (element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      copy_input, capture, NULL);
  gst_pad_add_probe (element->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      copy_output, capture, NULL);
  gst_element_set_state (capture->pipeline, GST_STATE_PLAYING);
  return capture;
}

static void
capture_free (Capture *capture)
{
  test_element_free (capture->pipeline);
  g_clear_pointer (&capture->in, test_frame_free);
  g_async_queue_unref (capture->pairs);
  g_free (capture);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Capture, capture_free)

/* Compares the next frame with the reference, and returns its width. */
static guint
check_next_frame (Capture *capture)
{
  g_autoptr (TestFrame) in = g_async_queue_timeout_pop (
      capture->pairs, GST_TIME_AS_USECONDS (PATIENCE));

  if (!in)
    test_expect_no_complaint (capture->pipeline);
  fail_unless (in, "The stream has stalled");

  g_autoptr (TestFrame) out = g_async_queue_pop (capture->pairs);
  g_autoptr (TestFrame) fields =
      out->spec.interlaced ? restore_fields (in) : NULL;
  g_autofree gchar *difference =
      test_compare (capture->filter, fields ? fields : in, out, ROW_STEP);

  fail_if (difference && !is_rehearsal (), "%s", difference);
  return out->spec.width;
}

static void
check_camera (
    const Camera *camera, gint frames, const gchar *filter, const gchar *after)
{
  g_autoptr (Capture) capture = capture_start (camera, frames, filter, after);
  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (capture->pipeline), PATIENCE,
          GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  fail_unless (end, "The stream has stalled");
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    gst_message_parse_error (end, &error, NULL);
  fail_if (error, "%s: %s", camera->chain, error ? error->message : "");
  fail_unless_equals_int (g_async_queue_length (capture->pairs), 2 * frames);
  for (gint i = 0; i < MIN (frames, FRAMES); i++)
    check_next_frame (capture);
}

GST_START_TEST (test_formats_and_io_modes)
{
  check_camera (&cameras[__i__], FRAMES, SHARPEN, "identity");
}
GST_END_TEST

/* No driver here imports DMABufs, so the test layer does. */
GST_START_TEST (test_dmabufs_are_imported_once)
{
  const Camera camera = { __i__ ? MULTI_PLANAR : SINGLE_PLANAR, WEBCAM,
    "dmabuf", SMALL ("NV12") };
  const LayerImports before = layer ()->imports ();
  const gint frames = 30;

  layer ()->set_device (
      (LayerDevice){ .handle_type = CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR });
  check_camera (&camera, frames, SHARPEN, "identity");
  layer ()->set_device (REAL_DEVICE);

  const LayerImports after = layer ()->imports ();
  const guint uses = after.acquires - before.acquires,
              made = after.made - before.made;
  fail_unless (is_rehearsal () || (uses >= (guint) frames && made <= uses / 2),
      "%u imports, %u uses", made, uses);
  fail_unless_equals_int (after.descriptors, 0);
}
GST_END_TEST

/* The encoder looks further ahead than the driver has buffers. */
GST_START_TEST (test_idle_filter_before_an_encoder)
{
  static const Camera camera = { SINGLE_PLANAR, WEBCAM, "mmap",
    SMALL ("I420") ",framerate=60/1" };

  check_camera (&camera, 80, IDLE,
      "x264enc speed-preset=ultrafast option-string=rc-lookahead=70:mbtree=1");
}
GST_END_TEST

GST_START_TEST (test_format_change)
{
  static const Camera camera = { SINGLE_PLANAR, WEBCAM, "mmap",
    "capsfilter name=format caps=" SMALL ("YUY2") };
  g_autoptr (Capture) capture =
      capture_start (&camera, -1, SHARPEN, "identity");
  g_autoptr (GstElement) format =
      gst_bin_get_by_name (GST_BIN (capture->pipeline), "format");

  fail_unless_equals_int (check_next_frame (capture), 320);
  gst_util_set_object_arg (G_OBJECT (format), "caps",
      "video/x-raw,format=NV12,width=640,height=360");
  for (guint old = 0; check_next_frame (capture) != 640; old++)
    fail_unless (old < 1000, "The format did not change");
  fail_unless_equals_int (check_next_frame (capture), 640);
}
GST_END_TEST

GST_START_TEST (test_alternate_fields)
{
  static const Camera deinterlaced = { SINGLE_PLANAR, HDMI_1080I, "mmap",
    "video/x-raw(format:Interlaced),format=YUY2 ! deinterlace method=linear" };

  control (SINGLE_PLANAR, HDMI_1080I);

  GstElement *refused = test_pipeline_new (
      "v4l2src device=" SINGLE_PLANAR " ! " SHARPEN " ! fakesink");
  gst_element_set_state (refused, GST_STATE_PLAYING);
  test_expect_error (refused, "video/x-raw(format:Interlaced) ! deinterlace");
  test_element_free (refused);

  g_autoptr (Capture) capture =
      capture_start (&deinterlaced, 4, SHARPEN, "identity");
  fail_unless_equals_int (check_next_frame (capture), 1920);
}
GST_END_TEST

GST_START_TEST (test_read_io_mode)
{
  static const Camera camera = { SINGLE_PLANAR, WEBCAM, "rw", SMALL ("YUY2") };

  check_camera (&camera, FRAMES, SHARPEN, "identity");
}
GST_END_TEST

GST_START_TEST (test_disconnect)
{
  static const Camera camera = { MULTI_PLANAR, WEBCAM, "mmap", SMALL ("NV12") };
  g_autoptr (Capture) capture =
      capture_start (&camera, -1, SHARPEN, "identity");

  check_next_frame (capture);
  control (camera.device, "--set-ctrl disconnect=1");

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (capture->pipeline), PATIENCE, GST_MESSAGE_ERROR);

  fail_unless (message, "Nothing told of the disconnect");
  fail_unless (g_str_has_prefix (GST_MESSAGE_SRC_NAME (message), "v4l2src"));
  gst_element_set_state (capture->pipeline, GST_STATE_NULL);
  while (g_async_queue_length (capture->pairs) > 0)
    check_next_frame (capture);
}
GST_END_TEST

static Suite *
camera_suite (void)
{
  Suite *suite = suite_create ("camera");
  TCase *imports = tcase_create ("imports");

  /* The device must be opened anew. */
  suite_add_tcase (suite, imports);
  tcase_add_loop_test (imports, test_dmabufs_are_imported_once, 0, 2);

  TCase *tcase = test_add_device_case (suite);

  tcase_add_loop_test (
      tcase, test_formats_and_io_modes, 0, G_N_ELEMENTS (cameras));
  tcase_add_test (tcase, test_idle_filter_before_an_encoder);
  if (is_rehearsal ())
    return suite;

  tcase_add_test (tcase, test_format_change);
  tcase_add_test (tcase, test_alternate_fields);
  /* Each of these leaves its device unusable. */
  tcase_add_test (tcase, test_read_io_mode);
  tcase_add_test (tcase, test_disconnect);
  return suite;
}

GST_CHECK_MAIN (camera)
