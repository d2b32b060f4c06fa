/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every variant that an element lists compiles, for devices whose results the
 * other tests only sample. No kernel runs. */
#include "rig.h"

#define CONVERT "clconvertscale preload=true ! capsfilter caps=video/x-raw,"

static const struct
{
  const gchar *format, *launch;
} jobs[] = {
  { "GRAY8", "clconvolve preload=true" },
  { "GRAY8", "clmagnitude preload=true" },
  { "GRAY8", "clthreshtop preload=true" },
  { "GRAY8", "clstats preload=true" },
  { "GRAY8", "clkernel preload=true expression=\"pow (v, sample (0.5, y))\"" },
  { "GRAY8", "clkernel preload=true pixel=v.zyxw" },
  { "NV12", CONVERT "format=RGB" },
  { "RGBA", CONVERT "format=v210,width=32,height=8" },
  { "rggb", CONVERT "format=RGBx" },
};

GST_START_TEST (test_every_variant_compiles)
{
  g_autoptr (TestFrame) in = test_frame_new (
      &(TestFrameSpec){ jobs[__i__].format, .width = 64, .height = 16 });

  layer ()->set_device ((LayerDevice){ .skips_kernels = TRUE });

  const guint before = layer ()->calls ("clBuildProgram");
  GstHarness *h = test_harness_new (jobs[__i__].launch);

  test_frame_free (test_harness_process (h, in));
  test_expect_no_complaint (h->element);
  fail_unless (layer ()->calls ("clBuildProgram") > before);
  test_harness_free (h);
}
GST_END_TEST

static Suite *
variants_suite (void)
{
  Suite *suite = suite_create ("variants");

  tcase_add_loop_test (rig_add_case (suite, RIG_WARM),
      test_every_variant_compiles, 0, G_N_ELEMENTS (jobs));
  return suite;
}

GST_CHECK_MAIN (variants)
