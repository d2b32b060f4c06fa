/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Devices that cannot run the plugin, or only within tighter limits. */
#include "rig.h"

static const cl_bool no = CL_FALSE;
static const cl_ulong little_memory = 4096;
static const gsize few_arguments = 256;
static const gchar clover[] = "OpenCL C 1.1 ";
static const gchar embedded[] = "EMBEDDED_PROFILE";
static const gchar llvmpipe[] = "llvmpipe (LLVM 19.1.7, 256 bits)";

#define CLAIM(what, value) \
  { \
    NULL, what, &(value), sizeof (value) \
  }

static const struct
{
  LayerClaim claim;
  const gchar *reason;
} flaws[] = {
  { CLAIM (CL_DEVICE_OPENCL_C_VERSION, clover), "OpenCL C 1.2" },
  { CLAIM (CL_DEVICE_COMPILER_AVAILABLE, no), "no compiler" },
  { CLAIM (CL_DEVICE_AVAILABLE, no), "not available" },
  { CLAIM (CL_DEVICE_ENDIAN_LITTLE, no), "big-endian" },
  { CLAIM (CL_DEVICE_LOCAL_MEM_SIZE, little_memory), "local memory" },
  { CLAIM (CL_DEVICE_MAX_PARAMETER_SIZE, few_arguments), "arguments" },
  { CLAIM (CL_DEVICE_PROFILE, embedded), "64-bit integers" },
};

/* The device that the filter takes, where it also has to work. */
static cl_device_id
working_device (const gchar *filter, gchar **name)
{
  g_autoptr (TestFrame) in = rig_frame ("RGBA", 1);
  GstHarness *h = test_harness_new (filter);
  cl_device_id device = rig_query_context (h, "device");

  test_harness_check (h, filter, in);
  if (name)
    g_object_get (h->element, "device-name", name, NULL);
  test_harness_free (h);
  return device;
}

static void
offer_two_devices (void)
{
  g_setenv ("POCL_DEVICES", "pthread basic", TRUE);
  g_unsetenv ("GST_CL_DEVICE");
}

static void
expect_refusal (const gchar *device, const gchar *reason)
{
  GstElement *filter = test_element_new (SHARPEN);

  g_object_set (filter, "device", device, NULL);
  fail_unless_equals_int (gst_element_set_state (filter, GST_STATE_READY),
      GST_STATE_CHANGE_FAILURE);
  test_expect_error (filter, reason);
  test_element_free (filter);
}

GST_START_TEST (test_flawed_device_is_passed_over_or_explained)
{
  g_autofree gchar *name = NULL;

  offer_two_devices ();
  cl_device_id first = working_device ("clthreshtop value=9", &name);

  for (guint i = 0; i < G_N_ELEMENTS (flaws); i++) {
    LayerDevice device = { .claim = flaws[i].claim };

    layer ()->set_device (device);
    expect_refusal ("auto", flaws[i].reason);

    device.claim.device = first;
    layer ()->set_device (device);
    fail_if (working_device ("clthreshtop value=9", NULL) == first);
    expect_refusal (name, flaws[i].reason);
  }
}
GST_END_TEST

GST_START_TEST (test_llvmpipe_is_the_last_choice_and_gets_gpu_variants)
{
  LayerDevice device = { .claim = CLAIM (CL_DEVICE_NAME, llvmpipe) };

  offer_two_devices ();
  device.claim.device = working_device ("clthreshtop value=9", NULL);
  layer ()->set_device (device);
  fail_if (working_device ("clthreshtop value=9", NULL) == device.claim.device);

  g_setenv ("GST_CL_DEVICE", "llvmpipe", TRUE);
  fail_unless (
      working_device ("clthreshtop value=9", NULL) == device.claim.device);
  fail_unless (layer ()->ledger ().last_group_size > 1);
}
GST_END_TEST

GST_START_TEST (test_groups_fit_the_device_and_the_kernel)
{
  static const gsize group = 100, items[] = { 64, 64, 64 };
  const LayerDevice devices[] = {
    { .claim = CLAIM (CL_DEVICE_MAX_WORK_GROUP_SIZE, group) },
    { .claim = CLAIM (CL_DEVICE_MAX_WORK_ITEM_SIZES, items) },
    { .kernel_group_limit = 80 },
  };
  static const gchar *const filters[] = { "clthreshtop value=9",
    "clconvolve effect=box radius=9" };
  /* Wider than a group's share of a row. */
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "RGBA", 800, 9, .seed = 1 });

  g_setenv ("GST_CL_SHAPE", "gpu", TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (devices) * G_N_ELEMENTS (filters); i++) {
    const gchar *filter = filters[i % G_N_ELEMENTS (filters)];

    layer ()->set_device (devices[i / G_N_ELEMENTS (filters)]);
    GstHarness *h = test_harness_new (filter);

    test_harness_check (h, filter, in);
    fail_unless_equals_int (layer ()->ledger ().last_group_size, 64);
    test_harness_free (h);
  }
}
GST_END_TEST

/* The transfer shows in what is copied and what is mapped. */
GST_START_TEST (test_gpu_copies_unless_it_shares_host_memory)
{
  static const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
  const cl_bool unified = __i__;
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);

  g_unsetenv ("GST_CL_TRANSFER");
  layer ()->set_device ((LayerDevice){
      .claim = CLAIM (CL_DEVICE_TYPE, gpu), .unified_memory = &unified });

  GstHarness *h = test_harness_new ("clthreshtop value=99");

  test_harness_check (h, "clthreshtop value=99", in);
  fail_unless_equals_int (test_stat (h->element, "uploads"), !unified);
  fail_unless_equals_int (layer ()->calls ("clEnqueueReadBuffer"), !unified);
  fail_unless (layer ()->calls ("clEnqueueMapBuffer") > 0);
  test_harness_free (h);
}
GST_END_TEST

static Suite *
devices_suite (void)
{
  Suite *suite = suite_create ("devices");
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_test (cold, test_flawed_device_is_passed_over_or_explained);
  tcase_add_test (cold, test_llvmpipe_is_the_last_choice_and_gets_gpu_variants);
  tcase_add_test (cold, test_groups_fit_the_device_and_the_kernel);
  tcase_add_loop_test (
      cold, test_gpu_copies_unless_it_shares_host_memory, 0, 2);
  return suite;
}

GST_CHECK_MAIN (devices)
