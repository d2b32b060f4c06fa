/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the input or the device makes impossible gets an error at once. */
#include "rig.h"

#include <sys/resource.h>
#include <unistd.h>

#define MIB ((gsize) 1024 * 1024)

static GstCaps *
sized_caps (const gchar *format, gint width, gint height)
{
  GstCaps *caps = test_format_caps (format);

  gst_caps_set_simple (caps, "width", G_TYPE_INT, width, "height", G_TYPE_INT,
      height, "framerate", GST_TYPE_FRACTION, 30, 1, NULL);
  return caps;
}

/* Afterwards the element must start again and work. Frees the harness. */
static void
expect_refusal (
    GstHarness *h, const gchar *filter, GstBuffer *buffer, const gchar *cause)
{
  g_autoptr (TestFrame) good = rig_frame ("GRAY8", 1);
  g_autoptr (GstElement) element = gst_object_ref (h->element);

  fail_if (gst_harness_push (h, buffer) == GST_FLOW_OK);
  fail_unless_equals_int (gst_harness_buffers_received (h), 0);
  test_expect_error (element, cause);
  test_harness_free (h);

  gst_bus_set_flushing (GST_ELEMENT_BUS (element), FALSE);
  h = gst_harness_new_with_element (element, "sink", "src");
  test_harness_check (h, filter, good);
  test_harness_free (h);
}

static GstHarness *
harness_for (const gchar *filter, const gchar *format, gint width, gint height)
{
  GstHarness *h = test_harness_new (filter);

  gst_harness_set_src_caps (h, sized_caps (format, width, height));
  return h;
}

GST_START_TEST (test_short_buffer)
{
  static const struct
  {
    const gchar *filter, *format;
    gsize size;
  } cases[] = {
    { SHARPEN, "NV12", 64 * 48 * 3 / 2 - 1 },
    { SHARPEN, "RGBA", 1 },
    { "clthreshtop value=99", "GRAY8", 0 },
    { "clthreshtop value=99", "GRAY_F32LE", 64 * 48 * 4 - 1 },
    { "clmagnitude", "GRAY_CF32LE", 64 * 48 * 8 - 4 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    expect_refusal (harness_for (cases[i].filter, cases[i].format, 64, 48),
        cases[i].filter, gst_buffer_new_allocate (NULL, cases[i].size, NULL),
        "bytes");
  }
}
GST_END_TEST

GST_START_TEST (test_video_meta_outside_its_memory)
{
  static const struct
  {
    guint height, n_planes;
    gsize offsets[GST_VIDEO_MAX_PLANES];
    gint strides[GST_VIDEO_MAX_PLANES];
  } metas[] = {
    { 48, 2, { 0, 3073 }, { 64, 64 } },
    { 48, 2, { 0, 3072 }, { 64, 65 } },
    { 48, 2, { 0, 3072 }, { -64, 64 } },
    { 48, 2, { 0, 3072 }, { G_MAXINT, 64 } },
    { 48, 2, { 0, 3072 }, { G_MININT, 64 } },
    { 48, 2, { 0, G_MAXSIZE - 63 }, { 64, 64 } },
    { 48, 2, { 0, (gsize) G_MAXUINT32 + 1 }, { 64, 64 } },
    { 48, 1, { 0 }, { 64 } },
    { 24, 2, { 0, 3072 }, { 64, 64 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (metas); i++) {
    GstBuffer *buffer = gst_buffer_new_allocate (NULL, 64 * 48 * 3 / 2, NULL);

    GST_INFO ("Meta %u", i);
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_FORMAT_NV12, 64, metas[i].height, metas[i].n_planes,
        (gsize *) metas[i].offsets, (gint *) metas[i].strides);
    expect_refusal (
        harness_for (SHARPEN, "NV12", 64, 48), SHARPEN, buffer, "GstVideoMeta");
  }
}
GST_END_TEST

/* Nothing is allocated on the word of the caps. */
GST_START_TEST (test_huge_caps_with_a_tiny_buffer)
{
  layer ()->set_device ((LayerDevice){ .memory = MIB });
  expect_refusal (harness_for (SHARPEN, "GRAY8", 8192, 8192), SHARPEN,
      gst_buffer_new_allocate (NULL, 16, NULL), "bytes");
}
GST_END_TEST

GST_START_TEST (test_frame_larger_than_the_largest_allocation)
{
  layer ()->set_device ((LayerDevice){ .largest_allocation = MIB });
  expect_refusal (harness_for (SHARPEN, "RGBA", 1024, 257), SHARPEN,
      gst_buffer_new_allocate (NULL, 2 * MIB, NULL), "too large");
  expect_refusal (harness_for (SHARPEN, "RGBA", 32768, 32768), SHARPEN,
      gst_buffer_new_allocate (NULL, 16, NULL), "too large");
}
GST_END_TEST

GST_START_TEST (test_device_out_of_memory)
{
  layer ()->set_device ((LayerDevice){ .memory = MIB });
  expect_refusal (harness_for (SHARPEN, "RGBA", 1024, 512), SHARPEN,
      gst_buffer_new_allocate (NULL, 2 * MIB, NULL),
      "CL_MEM_OBJECT_ALLOCATION_FAILURE");
}
GST_END_TEST

/* AddressSanitizer would abort where malloc () returns NULL. */
const char *__asan_default_options (void);

const char *
__asan_default_options (void)
{
  return "allocator_may_return_null=1";
}

static void
cap_address_space (gsize headroom)
{
  g_autofree gchar *statm = NULL;
  struct rlimit limit;

  fail_unless (g_file_get_contents ("/proc/self/statm", &statm, NULL, NULL));
  getrlimit (RLIMIT_AS, &limit);
  limit.rlim_cur = headroom
      ? g_ascii_strtoull (statm, NULL, 10) * getpagesize () + headroom
      : limit.rlim_max;
  fail_unless (setrlimit (RLIMIT_AS, &limit) == 0);
}

/* A CPU device's memory is the process's own, as under `ulimit -v`. */
GST_START_TEST (test_process_out_of_memory)
{
  g_setenv ("GST_CL_DEVICE", "cpu", TRUE);
  GstHarness *h = harness_for (SHARPEN, "RGBA", 8192, 8192);
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, 256 * MIB, NULL);

  cap_address_space (128 * MIB);
  GstFlowReturn flow = gst_harness_push (h, buffer);
  cap_address_space (0);

  fail_unless_equals_int (flow, GST_FLOW_ERROR);
  test_expect_error (h->element, "Could not");
  test_harness_free (h);
}
GST_END_TEST

static void
expect_no_start (GstElement *element, const gchar *cause)
{
  fail_unless_equals_int (gst_element_set_state (element, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  test_expect_error (element, cause);
  gst_element_set_state (element, GST_STATE_NULL);
}

GST_START_TEST (test_double_precision_without_fp64)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);

  layer ()->set_device ((LayerDevice){ .no_fp64 = TRUE });
  GstHarness *h = test_harness_new ("clmagnitude");
  GstElement *precise = test_element_new ("clmagnitude precision=double");

  expect_no_start (precise, "precision");
  test_element_free (precise);

  test_harness_check (h, "clmagnitude", in);
  gst_util_set_object_arg (G_OBJECT (h->element), "precision", "double");
  test_expect_warning (h->element, "precision");
  test_harness_check (h, "clmagnitude", in);
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_failed_build_at_the_start)
{
  GstElement *element = test_element_new ("clthreshtop preload=true");

  rig_empty_cache ();
  layer ()->set_device ((LayerDevice){ .broken_compiler = TRUE });
  expect_no_start (element, "CL_BUILD_PROGRAM_FAILURE");
  expect_no_start (element, LAYER_BUILD_COMPLAINT);

  /* The log is asked for twice: its size, then its text. */
  for (guint nth = 1; nth <= 2; nth++) {
    layer ()->fail_call ("clGetProgramBuildInfo", nth, CL_OUT_OF_HOST_MEMORY);
    expect_no_start (element, "CL_BUILD_PROGRAM_FAILURE");
    fail_unless (layer ()->has_failed ("clGetProgramBuildInfo"));
  }

  /* The failure is not cached. */
  layer ()->set_device (REAL_DEVICE);
  fail_unless_equals_int (gst_element_set_state (element, GST_STATE_PAUSED),
      GST_STATE_CHANGE_SUCCESS);
  test_element_free (element);
  fail_unless_equals_int (layer ()->ledger ().references, 0);
}
GST_END_TEST

GST_START_TEST (test_failed_build_at_the_first_frame)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);

  rig_empty_cache ();
  layer ()->set_device ((LayerDevice){ .broken_compiler = TRUE });
  GstHarness *h = test_harness_new (SHARPEN);

  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_ERROR);
  fail_unless_equals_int (gst_harness_buffers_received (h), 0);
  test_expect_error (h->element, LAYER_BUILD_COMPLAINT);
  test_harness_free (h);
}
GST_END_TEST

static Suite *
refusals_suite (void)
{
  Suite *suite = suite_create ("refusals");
  TCase *warm = rig_add_case (suite, RIG_WARM);
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_test (warm, test_short_buffer);
  tcase_add_test (warm, test_video_meta_outside_its_memory);
  tcase_add_test (warm, test_huge_caps_with_a_tiny_buffer);
  tcase_add_test (warm, test_device_out_of_memory);
  tcase_add_test (cold, test_frame_larger_than_the_largest_allocation);
  tcase_add_test (cold, test_process_out_of_memory);
  tcase_add_test (cold, test_double_precision_without_fp64);
  tcase_add_test (cold, test_failed_build_at_the_start);
  tcase_add_test (cold, test_failed_build_at_the_first_frame);

  return suite;
}

GST_CHECK_MAIN (refusals)
