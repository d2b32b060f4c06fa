/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The choice of device, and what `stats` counts. */

#include "common.h"

#include <CL/cl.h>

#define MAX_DEVICES 64
#define CHAIN \
  "clconvolve name=first effect=sharpen ! clconvolve name=second ! queue ! " \
  "clthreshtop name=third value=200"

typedef struct
{
  gchar name[256];
  cl_device_type type;
} Device;

static Device devices[MAX_DEVICES];
static guint n_devices;

static void
list_devices (void)
{
  cl_platform_id platforms[MAX_DEVICES];
  cl_uint n_platforms = 0;

  g_unsetenv ("GST_CL_DEVICE");

  n_devices = 0;
  clGetPlatformIDs (MAX_DEVICES, platforms, &n_platforms);
  for (guint p = 0; p < MIN (n_platforms, MAX_DEVICES); p++) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;

    clGetDeviceIDs (platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
    for (guint i = 0; i < count && n_devices < MAX_DEVICES; i++) {
      Device *device = &devices[n_devices++];

      clGetDeviceInfo (
          ids[i], CL_DEVICE_NAME, sizeof device->name, device->name, NULL);
      clGetDeviceInfo (
          ids[i], CL_DEVICE_TYPE, sizeof device->type, &device->type, NULL);
      g_strstrip (device->name);
    }
  }
  fail_unless (n_devices > 0, "No OpenCL device");
}

static const gchar *
first_of_type (cl_device_type type)
{
  for (guint i = 0; i < n_devices; i++) {
    if (devices[i].type & type)
      return devices[i].name;
  }
  return NULL;
}

static GstElement *
open_filter (const gchar *device, GstStateChangeReturn expected)
{
  GstElement *filter = test_element_new ("clconvolve");

  g_object_set (filter, "device", device, NULL);
  fail_unless (gst_element_set_state (filter, GST_STATE_READY) == expected,
      "device=%s did not give %s", device,
      gst_element_state_change_return_get_name (expected));
  return filter;
}

/* Without `name`, there must be no match, and the error must list all devices.
 */
static void
check_choice (const gchar *device, const gchar *name)
{
  for (guint i = 0; !name && i < n_devices; i++) {
    GstElement *filter = open_filter (device, GST_STATE_CHANGE_FAILURE);

    test_expect_error (filter, devices[i].name);
    test_element_free (filter);
  }
  if (name) {
    GstElement *filter = open_filter (device, GST_STATE_CHANGE_SUCCESS);
    g_autofree gchar *chosen = NULL;

    g_object_get (filter, "device-name", &chosen, NULL);
    assert_equals_string (chosen, name);
    test_element_free (filter);
  }
}

GST_START_TEST (test_choice_of_device)
{
  /* So that there is a choice even on a machine with only PoCL. */
  g_setenv ("POCL_DEVICES", "pthread basic", FALSE);
  list_devices ();

  const gchar *gpu = first_of_type (CL_DEVICE_TYPE_GPU);
  const gchar *cpu = first_of_type (CL_DEVICE_TYPE_CPU);
  const gchar *last = devices[n_devices - 1].name;
  g_autofree gchar *upper = g_ascii_strup (last + 1, -1);
  g_autofree gchar *lower = g_ascii_strdown (last + 1, -1);

  check_choice ("auto", gpu ? gpu : cpu);
  check_choice ("gpu", gpu);
  check_choice ("cpu", cpu);
  check_choice (upper, last);
  check_choice (lower, last);
  check_choice ("no such device", NULL);
  for (guint i = 0; i <= n_devices; i++) {
    g_autofree gchar *index = g_strdup_printf ("%u", i);

    check_choice (index, i < n_devices ? devices[i].name : NULL);
  }

  g_setenv ("GST_CL_DEVICE", lower, TRUE);
  check_choice ("auto", last);
  g_setenv ("GST_CL_DEVICE", "no such device", TRUE);
  check_choice ("auto", NULL);
  check_choice ("0", devices[0].name);
}
GST_END_TEST;

GST_START_TEST (test_no_driver)
{
  g_autofree gchar *empty = g_dir_make_tmp ("gst-opencl-XXXXXX", NULL);

  g_setenv ("OCL_ICD_VENDORS", empty, TRUE);
  g_unsetenv ("OCL_ICD_FILENAMES");

  GstElement *filter = open_filter ("auto", GST_STATE_CHANGE_FAILURE);

  remove_folder (empty);
  test_expect_error (filter, "driver");
  test_element_free (filter);
}
GST_END_TEST;

static void
check_chain (guint copies)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "NV12", 70, 34, .seed = 1 });
  g_autoptr (TestFrame) sharp =
      test_reference_output ("clconvolve effect=sharpen", in, NULL);
  g_autoptr (TestFrame) blurred =
      test_reference_output ("clconvolve", sharp, NULL);
  g_autoptr (TestFrame) out = pipeline_run_chain (CHAIN, in, copies);

  assert_matches_reference ("clthreshtop value=200", blurred, out);
}

GST_START_TEST (test_staged_chain_copies_once_each_way)
{
  g_setenv ("GST_CL_TRANSFER", "staged", TRUE);
  check_chain (CHAIN_FRAMES);
}
GST_END_TEST;

GST_START_TEST (test_mapped_chain_makes_no_copy)
{
  g_setenv ("GST_CL_TRANSFER", "mapped", TRUE);
  g_setenv ("GST_CL_SHAPE", "cpu", TRUE);
  check_chain (0);
}
GST_END_TEST;

/* PoCL passes for that compiler here. */
GST_START_TEST (test_cpu_kernels_have_no_code_for_nvidia)
{
  g_setenv ("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable -D__NV_CL_C_VERSION=120",
      TRUE);
  g_setenv ("GST_CL_TRANSFER", "staged", TRUE);
  g_setenv ("GST_CL_SHAPE", "cpu", TRUE);
  check_chain (CHAIN_FRAMES);
}
GST_END_TEST;

GST_START_TEST (test_only_a_discrete_device_needs_copies)
{
  g_unsetenv ("GST_CL_TRANSFER");
  list_devices ();

  gboolean has_cpu = first_of_type (CL_DEVICE_TYPE_CPU) != NULL;

  g_setenv ("GST_CL_DEVICE", has_cpu ? "cpu" : "gpu", TRUE);
  check_chain (has_cpu ? 0 : CHAIN_FRAMES);
}
GST_END_TEST;

GST_START_TEST (test_stats_count_builds_and_start_afresh)
{
  g_autoptr (TestFrame) in = frame_from_text ("GRAY8", "1 2 3");
  GstHarness *builder = test_harness_new ("clconvolve");

  test_harness_check (builder, "clconvolve", in);
  fail_unless (test_stat (builder->element, "builds") > 0);

  GstHarness *follower = test_harness_new ("clconvolve");

  test_harness_check (follower, "clconvolve", in);
  assert_equals_uint64 (test_stat (follower->element, "builds"), 0);
  assert_equals_uint64 (test_stat (follower->element, "frames"), 1);
  gst_element_set_state (follower->element, GST_STATE_READY);
  gst_element_set_state (follower->element, GST_STATE_PAUSED);
  assert_equals_uint64 (test_stat (follower->element, "frames"), 0);
  test_harness_free (follower);
  test_harness_free (builder);
}
GST_END_TEST;

static Suite *
device_suite (void)
{
  Suite *suite = suite_create ("device");
  TCase *tcase = tcase_create ("device");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_choice_of_device);
  tcase_add_test (tcase, test_no_driver);
  tcase_add_test (tcase, test_staged_chain_copies_once_each_way);
  tcase_add_test (tcase, test_mapped_chain_makes_no_copy);
  tcase_add_test (tcase, test_cpu_kernels_have_no_code_for_nvidia);
  tcase_add_test (tcase, test_only_a_discrete_device_needs_copies);
  tcase_add_test (tcase, test_stats_count_builds_and_start_afresh);
  return suite;
}

GST_CHECK_MAIN (device)
