/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GST_MAP_CL and the caps feature, as the installed header promises them. */
#include "rig.h"

#include <gst/opencl/opencl.h>

#define FILTER "clthreshtop value=99"
#define ON_DEVICE "video/x-raw(" GST_CAPS_FEATURE_MEMORY_OPENCL ")"

/* Copies between the frame's bytes and @buffer, as an application would. */
static void
transfer (GstBuffer *buffer, GstMapFlags flags, guint8 *bytes, gsize size)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstHarness *neighbour = test_harness_new (FILTER);
  cl_command_queue queue =
      clCreateCommandQueue (rig_query_context (neighbour, "context"),
          rig_query_context (neighbour, "device"), 0, NULL);
  GstMapInfo map;

  fail_unless (gst_is_cl_memory (memory));
  fail_unless (gst_memory_map (memory, &map, flags | GST_MAP_CL));

  cl_mem frame = (cl_mem) map.data;
  const cl_int status = flags & GST_MAP_WRITE
      ? clEnqueueWriteBuffer (
            queue, frame, CL_TRUE, 0, size, bytes, 0, NULL, NULL)
      : clEnqueueReadBuffer (
            queue, frame, CL_TRUE, 0, size, bytes, 0, NULL, NULL);

  fail_unless_equals_int (status, CL_SUCCESS);
  clFinish (queue);
  clReleaseCommandQueue (queue);
  gst_memory_unmap (memory, &map);
  test_harness_free (neighbour);
}

static void
check_on_device (const gchar *filter, const TestFrame *in, GstBuffer *buffer)
{
  g_autoptr (TestFrame) out = test_frame_new (&in->spec);

  memset (out->bytes, 0, out->size);
  transfer (buffer, GST_MAP_READ, out->bytes, out->size);
  rig_check (filter, in, out);
}

static GstHarness *
harness_on_device (const gchar *filter)
{
  GstHarness *h = test_harness_new (filter);

  gst_harness_set_sink_caps_str (h, ON_DEVICE);
  return h;
}

/* An idle filter would otherwise pass ordinary memory on. */
GST_START_TEST (test_frames_stay_on_the_device)
{
  const gchar *filter = __i__ ? "clthreshtop" : FILTER;
  g_autoptr (TestFrame) in = rig_frame ("NV12", 1);
  GstHarness *h = harness_on_device (filter);

  layer ()->set_device (SLOW_DEVICE);
  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_OK);
  g_autoptr (GstBuffer) out = gst_harness_pull (h);
  check_on_device (filter, in, out);
  fail_unless_equals_int (test_stat (h->element, "downloads"), 0);

  test_harness_free (h);
  check_on_device (filter, in, out);
  rig_check_buffer (filter, in, out);
}
GST_END_TEST;

/* By then, the oldest have passed their device buffers on. */
GST_START_TEST (test_plain_caps_come_first_and_map_too)
{
  GstHarness *h = test_harness_new (FILTER);
  TestFrame *in[5];

  for (guint i = 0; i < G_N_ELEMENTS (in); i++)
    test_harness_push (h, in[i] = rig_frame ("GRAY8", i));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  fail_if (gst_caps_features_contains (
      gst_caps_get_features (caps, 0), GST_CAPS_FEATURE_MEMORY_OPENCL));

  for (guint i = 0; i < G_N_ELEMENTS (in); i++) {
    g_autoptr (GstBuffer) out = gst_harness_pull (h);

    check_on_device (FILTER, in[i], out);
    test_frame_free (in[i]);
  }
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_application_fills_the_pool)
{
  GstHarness *h = test_harness_new (FILTER);
  g_autoptr (TestFrame) old = rig_frame ("GRAY8", 0);
  GstBufferPool *pool = rig_offered_pool (h, old->caps, 0);

  for (guint i = 0; i < 6; i++) {
    g_autoptr (TestFrame) in = rig_frame ("GRAY8", i + 1);
    GstBuffer *buffer = rig_pool_buffer (pool, old);

    transfer (buffer, GST_MAP_WRITE, in->bytes, in->size);
    if (i % 2)
      fail_if (gst_buffer_memcmp (buffer, 0, in->bytes, in->size));
    fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
    g_autoptr (TestFrame) out = test_harness_pull (h);
    rig_check (FILTER, in, out);
  }
  fail_unless_equals_int (test_stat (h->element, "uploads"), 0);

  /* Reading and writing keeps what the host wrote. */
  g_autoptr (GstBuffer) buffer = rig_pool_buffer (pool, old);
  old->bytes[0]++;
  transfer (buffer, GST_MAP_READWRITE, old->bytes, 1);
  fail_if (gst_buffer_memcmp (buffer, 0, old->bytes, old->size));
  rig_pool_free (pool);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_refused_maps_do_no_harm)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  GstHarness *h = harness_on_device (FILTER);
  GstMapInfo held, refused;

  test_harness_push (h, in);
  g_autoptr (GstBuffer) out = gst_harness_pull (h);
  GstMemory *memory = gst_buffer_peek_memory (out, 0);

  for (gint device = FALSE; device <= TRUE; device++) {
    fail_unless (gst_memory_map (
        memory, &held, GST_MAP_READWRITE | (device ? GST_MAP_CL : 0)));
    fail_if (gst_memory_map (
        memory, &refused, GST_MAP_READWRITE | (device ? 0 : GST_MAP_CL)));
    gst_memory_unmap (memory, &held);
  }
  rig_check_buffer (FILTER, in, out);

  gst_memory_resize (memory, 1, 1);
  fail_if (gst_memory_map (memory, &refused, GST_MAP_READ | GST_MAP_CL));
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_failed_frame_never_maps)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  GstHarness *h = harness_on_device (FILTER);
  GstBufferPool *pool = rig_offered_pool (h, in->caps, 0);
  GstMapInfo map;

  rig_process (h, FILTER, in);
  GstBuffer *good = rig_pool_buffer (pool, in);
  GstBuffer *bad = rig_pool_buffer (pool, in);
  layer ()->set_device ((LayerDevice){ .held = TRUE });
  /* The failure stays unknown while this frame is ahead of it. */
  g_autoptr (GstBuffer) ahead = gst_harness_push_and_pull (h, good);
  layer ()->fail_command ("clEnqueueNDRangeKernel", 1, CL_OUT_OF_RESOURCES);
  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, bad);
  layer ()->set_device (REAL_DEVICE);

  fail_if (gst_memory_map (
      gst_buffer_peek_memory (out, 0), &map, GST_MAP_READ | GST_MAP_CL));
  test_expect_error (h->element, "CL_OUT_OF_RESOURCES");
  rig_pool_free (pool);
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
devicemaps_suite (void)
{
  Suite *suite = suite_create ("devicemaps");
  TCase *tcase = rig_add_case (suite, RIG_WARM);

  tcase_add_loop_test (tcase, test_frames_stay_on_the_device, 0, 2);
  tcase_add_test (tcase, test_plain_caps_come_first_and_map_too);
  tcase_add_test (tcase, test_application_fills_the_pool);
  tcase_add_test (tcase, test_refused_maps_do_no_harm);
  tcase_add_test (tcase, test_failed_frame_never_maps);
  return suite;
}

GST_CHECK_MAIN (devicemaps)
