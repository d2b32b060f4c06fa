/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* CUDA memory in the cases that only the test layer and the stand-in driver of
 * nvidia/ can bring about, or see into. */
#include "playback.h"

#define FRAMES 12
#define SOURCE MOVING_SOURCE (FRAMES)
#define FILTER SHARPEN " name=filter"
#define THROUGH_CUDA SOURCE " ! cudaupload ! " FILTER " ! " IN_CUDA
#define GPU rig_importing_device (CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR)

static GstElement *
play_sharpened (const gchar *launch)
{
  g_autoptr (GPtrArray) right = playback_record (SOURCE " ! " FILTER);
  GstElement *pipeline = playback_start (launch);

  playback_check_rest (pipeline, right, 0);
  return pipeline;
}

static GstHarness *
harness_into (const gchar *filters, const gchar *caps)
{
  GstHarness *h = test_harness_new (filters);

  gst_harness_set_sink_caps_str (h, caps);
  return h;
}

static GstBuffer *
process (GstHarness *h, guint seed)
{
  g_autoptr (TestFrame) in = rig_frame ("NV12", seed);

  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_OK);

  GstBuffer *out = gst_harness_pull (h);

  rig_check_buffer (SHARPEN, in, out);
  return out;
}

static GstCudaMemory *
cuda_memory_of (GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);

  return gst_is_cuda_memory (memory) ? GST_CUDA_MEMORY_CAST (memory) : NULL;
}

GST_START_TEST (test_each_memory_is_imported_once)
{
  static const gchar *const uploads[] = { "cudaupload ! " SHARPEN,
    "cudaupload ! identity drop-allocation=true ! " SHARPEN };
  LayerDevice device = GPU;

  device.longest_delay = 1000;
  layer ()->set_device (device);

  GstHarness *h = harness_into (uploads[__i__], IN_CUDA);

  for (guint i = 0; i < FRAMES; i++)
    gst_buffer_unref (process (h, i));
  fail_unless_equals_int (layer ()->imports ().made, 2);
  fail_unless_equals_int (layer ()->imports ().acquires, 2 * FRAMES);
  fail_unless_equals_int (layer ()->imports ().releases, 2 * FRAMES);

  g_autoptr (GstBuffer) kept = process (h, 0);

  test_harness_free (h);
  fail_unless_equals_int (layer ()->imports ().descriptors, 0);
}
GST_END_TEST

GST_START_TEST (test_what_cannot_be_imported_goes_through_the_host)
{
  LayerDevice devices[] = { GPU, GPU, GPU, rig_importing_device (0) };

  devices[0].uuid = 1;
  devices[1].refuses_imports = TRUE;
  if (__i__ == 2)
    g_setenv ("GST_CL_TRANSFER", "staged", TRUE);
  layer ()->set_device (devices[__i__]);

  GstElement *pipeline = play_sharpened (THROUGH_CUDA);

  fail_unless_equals_uint64 (playback_count (pipeline, "uploads"), FRAMES);
  fail_unless_equals_uint64 (playback_count (pipeline, "downloads"), FRAMES);
  fail_unless_equals_int (layer ()->imports ().made, 0);
  test_element_free (pipeline);
}
GST_END_TEST

GST_START_TEST (test_measuring_and_chains_stay_on_the_device)
{
  layer ()->set_device (GPU);

  GstElement *pipeline = play_sharpened (
      SOURCE " ! cudaupload ! clstats ! " FILTER " ! clthreshtop name=last "
             "bottom-percentile=0 value-percentile=100 adaptation=0 ! " IN_CUDA
             " ! clstats ! cudadownload");

  playback_check_no_transfer (pipeline);
  test_element_free (pipeline);
}
GST_END_TEST

GST_START_TEST (test_cuda_memory_is_chosen_only_where_it_saves_a_copy)
{
  static const struct
  {
    const gchar *taken;
    gboolean imports, is_cuda;
  } cases[] = {
    { ON_HOST "; " IN_CUDA, TRUE, TRUE },
    { "ANY", TRUE, FALSE },
    { "video/x-raw(ANY)", TRUE, FALSE },
    { IN_CUDA ",format=RGBA; " ON_HOST ",format=NV12", TRUE, FALSE },
    { IN_CUDA "; " ON_HOST, FALSE, FALSE },
    { IN_CUDA, FALSE, TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    layer ()->set_device (cases[i].imports ? GPU : rig_importing_device (0));

    GstHarness *h = harness_into (SHARPEN " ! clconvertscale", cases[i].taken);
    g_autoptr (GstBuffer) out = process (h, i);

    fail_unless (!cuda_memory_of (out) == !cases[i].is_cuda,
        "Case %u has the wrong memory", i);
    test_harness_free (h);
  }
}
GST_END_TEST

/* No element of NVIDIA's has been loaded. */
GST_START_TEST (test_own_context_is_on_the_filters_gpu)
{
  LayerDevice device = GPU;
  guint ordinal = 0;

  device.uuid = 1;
  layer ()->set_device (device);

  GstHarness *h = harness_into (SHARPEN, IN_CUDA);
  g_autoptr (GstBuffer) out = process (h, 0);

  g_object_get (
      cuda_memory_of (out)->context, "cuda-device-id", &ordinal, NULL);
  fail_unless_equals_int (ordinal, 1);
  fail_unless_equals_uint64 (test_stat (h->element, "downloads"), 0);
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_applications_context_is_used)
{
  layer ()->set_device (GPU);
  fail_unless (gst_cuda_load_library ());

  GstCudaContext *cuda = gst_cuda_context_new (0);
  g_autoptr (GstContext) context = gst_context_new_cuda_context (cuda);
  GstElement *pipeline = playback_new (SOURCE " ! " FILTER " ! " IN_CUDA);

  gst_element_set_context (pipeline, context);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstSample) sample = playback_pull (pipeline, "sink");

  fail_unless (
      cuda_memory_of (gst_sample_get_buffer (sample))->context == cuda);
  test_element_free (pipeline);
  gst_object_unref (cuda);
}
GST_END_TEST

/* As CUDA's elements do, it gives the frame back once its work is enqueued. */
static GstBuffer *
copy_later (GstBuffer *frame, GstCudaStream *stream)
{
  GstBuffer *copy = gst_buffer_copy_deep (frame);
  GstMapInfo from, to;

  fail_unless (gst_buffer_map (frame, &from, GST_MAP_READ | GST_MAP_CUDA));
  fail_unless (gst_buffer_map (copy, &to, GST_MAP_WRITE | GST_MAP_CUDA));
  fail_unless (gst_cuda_context_push (stream->context));
  fail_unless_equals_int (
      CuMemcpyDtoDAsync ((guintptr) to.data, (guintptr) from.data, from.size,
          gst_cuda_stream_get_handle (stream)),
      0);
  gst_cuda_context_pop (NULL);
  gst_buffer_unmap (copy, &to);
  gst_buffer_unmap (frame, &from);
  gst_buffer_unref (frame);
  return copy;
}

GST_START_TEST (test_frame_that_cuda_still_reads_is_not_overwritten)
{
  layer ()->set_device (GPU);

  g_autoptr (TestFrame) in = rig_frame ("NV12", 0);
  GstHarness *h = harness_into (SHARPEN, IN_CUDA);
  GstBuffer *out = process (h, 0);
  GstCudaStream *stream = gst_cuda_stream_new (cuda_memory_of (out)->context);
  g_autoptr (GstBuffer) copy = copy_later (out, stream);

  gst_buffer_unref (process (h, 1));
  fail_unless_equals_int (layer ()->imports ().made, 1);
  rig_check_buffer (SHARPEN, in, copy);
  gst_cuda_stream_unref (stream);
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_format_that_cuda_lacks_is_an_error)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY16_BE", 0);

  layer ()->set_device (GPU);

  GstHarness *h = harness_into (SHARPEN, IN_CUDA ",format=GRAY16_BE");

  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_ERROR);
  test_expect_error (h->element, "CUDA cannot allocate such frames");
  test_harness_free (h);
}
GST_END_TEST

/* It also runs without the stand-in, where there may be no library at all. */
GST_START_TEST (test_no_cuda)
{
  g_autoptr (TestFrame) in = rig_frame ("NV12", 0);

  g_setenv ("CUDA_VISIBLE_DEVICES", "", TRUE);
  layer ()->set_device (__i__ ? GPU : REAL_DEVICE);

  GstHarness *h = harness_into (SHARPEN, IN_CUDA "; " ON_HOST);
  g_autoptr (GstBuffer) out = process (h, 0);

  fail_if (cuda_memory_of (out));
  test_expect_no_complaint (h->element);
  test_harness_free (h);

  h = harness_into (SHARPEN, IN_CUDA);
  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_ERROR);
  test_expect_error (h->element, "CUDA cannot allocate such frames");
  test_harness_free (h);
}
GST_END_TEST

static Suite *
cuda_suite (void)
{
  Suite *suite = suite_create ("cuda");
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_loop_test (cold, test_each_memory_is_imported_once, 0, 2);
  tcase_add_loop_test (
      cold, test_what_cannot_be_imported_goes_through_the_host, 0, 4);
  tcase_add_test (cold, test_measuring_and_chains_stay_on_the_device);
  tcase_add_test (cold, test_cuda_memory_is_chosen_only_where_it_saves_a_copy);
  tcase_add_test (cold, test_own_context_is_on_the_filters_gpu);
  tcase_add_test (cold, test_applications_context_is_used);
  tcase_add_test (cold, test_frame_that_cuda_still_reads_is_not_overwritten);
  tcase_add_test (cold, test_format_that_cuda_lacks_is_an_error);
  tcase_add_loop_test (cold, test_no_cuda, 0, 2);
  return suite;
}

int
main (void)
{
  return playback_main (cuda_suite, "cuda");
}
