/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A few cases of each element, for a processor that is emulated. There, each
 * kernel takes many seconds to build, so each case tries several things. */

#include "elements/common.h"
#include "parsers/npyfile.h"

#include <glib/gstdio.h>
#include <math.h>

/* Several vectors wide, and no multiple of one. */
#define WIDTH 75
#define HEIGHT 19

typedef struct
{
  const gchar *format, *launch;
  /* Noise goes in, and must come out as the reference gives it for this filter;
   * NULL is `launch` itself. */
  const gchar *reference;
  /* Or these samples go in and those come out, as set_samples() writes them. */
  const gchar *in, *out;
} Case;

static const Case cases[] = {
  { "RGBA", .launch = "clconvolve effect=sharpen border=mirror" },
  { "NV12", .launch = "clconvolve effect=gaussian sigma=2" },
  { "GRAY8", .launch = "clmagnitude" },
  { "GRAY_CF32LE", .launch = "clmagnitude mapping=db" },
  { "P010_10LE", .launch = "clthreshtop bottom=90 value=800 stretch=true" },
  { "GRAY16_LE",
      "clthreshtop bottom-percentile=20 value-percentile=80 palette=inferno ! "
      "video/x-raw,format=RGB",
      .in = "7 1000 1128 1255 60000",
      .out = "0 0 188 252 252 | 0 0 55 255 255 | 4 4 84 164 164" },
  { "GRAY8", "clkernel expression=\"2 * v - at (1, 0)\"",
      .reference = "clconvolve matrix=\"0 2 -1;\"" },
  { "GRAY8",
      "clconvertscale method=area add-borders=false ! "
      "video/x-raw,format=GRAY16_LE,width=2,height=1",
      .in = "0 10 20 40", .out = "1285 7710" },
  { "GRAY8",
      "tee name=t ! queue ! clmixer name=m expression=\"2 * v - input_at (1, "
      "1, 0)\" t. ! queue ! m. m.",
      .reference = "clconvolve matrix=\"0 2 -1;\"" },
};

static void
check_case (const Case *c)
{
  g_autoptr (TestFrame) in = c->in
      ? frame_from_text (c->format, c->in)
      : test_frame_new (&(TestFrameSpec){ c->format, WIDTH, .height = HEIGHT });

  g_print ("%s through %s\n", c->format, c->launch);

  g_autoptr (TestFrame) out = pipeline_run (c->launch, in);

  if (c->out)
    assert_samples (out, c->out, c->launch);
  else
    assert_matches_reference (c->reference ? c->reference : c->launch, in, out);
}

GST_START_TEST (test_picture)
{
  check_case (&cases[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_picture_as_on_a_discrete_gpu)
{
  g_setenv ("GST_CL_SHAPE", "gpu", TRUE);
  g_setenv ("GST_CL_TRANSFER", "staged", TRUE);
  check_case (&(Case){ "BGRx", .launch = "clconvolve effect=emboss roi-x=5" });
}
GST_END_TEST;

static void
assert_statistic (GstMessage *message, const gchar *name, gdouble expected)
{
  gdouble found = NAN;

  gst_structure_get_double (gst_message_get_structure (message), name, &found);
  fail_unless (fabs (found - expected) <= 1e-6 * expected,
      "%s is %.9g, not %.9g", name, found, expected);
}

/* The file is big-endian and stored by columns. Its samples count from 0. */
GST_START_TEST (test_statistics_of_a_file)
{
  const guint sizes[] = { HEIGHT, WIDTH };
  guint count;
  g_autoptr (GString) file =
      npy_counting_array (">f8", TRUE, "hw", sizes, &count);
  g_autofree gchar *path = NULL;

  g_print ("A .npy file through clrawparse ! clstats\n");
  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  fail_unless (g_file_set_contents (path, file->str, file->len, NULL));

  GstElement *pipeline = test_pipeline_new (
      "filesrc location=%s ! clrawparse ! clstats ! appsink name=out", path);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE,
      GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);

  g_unlink (path);
  fail_unless (gst_message_has_name (message, "clstats"), "Got %s",
      GST_MESSAGE_TYPE_NAME (message));
  assert_statistic (message, "min", 0);
  assert_statistic (message, "max", count - 1);
  assert_statistic (message, "mean", (count - 1) / 2.0);
  assert_statistic (message, "variance", (count * count - 1) / 12.0);

  g_autoptr (TestFrame) out = pipeline_pull (pipeline, "out");

  for (guint i = 0; i < count; i++)
    assert_equals_float (sample_at (out, 0, i % WIDTH, i / WIDTH), i);
  test_element_free (pipeline);
}
GST_END_TEST;

static Suite *
arm_suite (void)
{
  Suite *suite = suite_create ("arm");
  TCase *tcase = test_add_device_case (suite);
  TCase *gpu_like = tcase_create ("gpu-like");

  tcase_add_loop_test (tcase, test_picture, 0, G_N_ELEMENTS (cases));
  tcase_add_test (tcase, test_statistics_of_a_file);
  suite_add_tcase (suite, gpu_like);
  tcase_add_test (gpu_like, test_picture_as_on_a_discrete_gpu);
  return suite;
}

GST_CHECK_MAIN (arm);
