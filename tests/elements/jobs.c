/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What people use the elements for, each as one launch line. */

#include "common.h"

#include <math.h>

static void
check_job (const gchar *launch, TestFrame *in, const gchar *expected)
{
  g_autoptr (TestFrame) out = pipeline_run (launch, in);

  assert_samples (out, expected, launch);
}

/* The top field has an edge; the flat bottom field must not feel it. */
#define FIELDS(left, right) \
  "100 " left " " right " 140; 70 70 70 70; 100 " left " " right " 140; " \
  "70 70 70 70"
#define CAMERA FIELDS ("100", "140")
#define SHARPENED FIELDS ("40", "200")

GST_START_TEST (test_sharpen_an_interlaced_camera)
{
  static const struct
  {
    const gchar *format, *components, *samples, *expected;
  } cameras[] = {
    { "UYVY", "auto", CAMERA "| 90 | 170", SHARPENED "| 90 | 170" },
    { "P010_10LE", "luma", CAMERA "| 400 | 600", SHARPENED "| 400 | 600" },
    { "RGB", "green", CAMERA "|" CAMERA, CAMERA "|" SHARPENED },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cameras); i++) {
    g_autoptr (TestFrame) in = test_frame_new (
        &(TestFrameSpec){ cameras[i].format, 4, 4, .interlaced = TRUE });
    g_autofree gchar *sharpen =
        g_strconcat ("clconvolve effect=sharpen strength=0.5 components=",
            cameras[i].components, NULL);
    g_autofree gchar *unsharp =
        g_strconcat (sharpen, " effect=unsharp sigma=2", NULL);

    set_samples (in, cameras[i].samples);
    check_job (sharpen, in, cameras[i].expected);

    g_autoptr (TestFrame) out = pipeline_run (unsharp, in);

    assert_matches_reference (unsharp, in, out);
  }
}
GST_END_TEST;

GST_START_TEST (test_paste_a_matrix)
{
  static const gchar *const pasted[] = {
    "[1 0 -1; 2 0 -2; 1 0 -1]",
    "[[ 1.  0. -1.]\n [ 2.  0. -2.]\n [ 1.  0. -1.]]",
    "[[1, 0, -1], [2, 0, -2], [1, 0, -1]]",
    "1\t0\t\u22121\r\n2\t0\t\u22122\r\n1\t0\t\u22121\r\n",
    "1 0 -1 2 0 -2 1 0 -1",
  };
  g_autoptr (TestFrame) in = frame_from_text ("YUY2", "20 30 50 90");

  for (guint i = 0; i < G_N_ELEMENTS (pasted); i++) {
    g_autofree gchar *filter = g_strdup_printf (
        "clconvolve matrix=\"%s\" divisor=4 bias=1 border=wrap", pasted[i]);
    g_autofree gchar *to_float = g_strconcat (filter, " ! video/x-float", NULL);
    g_autofree gchar *absolute = g_strconcat (filter, " absolute=true", NULL);

    check_job (to_float, in, "61 -29 -59 31");
    check_job (absolute, in, "77 47 77 47 | 128 | 128");
  }
}
GST_END_TEST;

static void
check_hidden (const gchar *filter, TestFrame *in, const RefRegion *face)
{
  g_autoptr (TestFrame) out = run_with_idle_settings (filter, in, NULL);

  for (guint i = 0; i < in->spec.width * in->spec.height; i++) {
    guint x = i % in->spec.width, y = i / in->spec.width;
    gboolean inside = x - face->x < face->width && y - face->y < face->height;
    gdouble luma = sample_at (out, 0, x, y);

    /* A wide average of noise is close to mid-grey. */
    if (inside ? fabs (luma - 127.5) > 6 : luma != sample_at (in, 0, x, y))
      fail ("%s gave %g at %u,%u", filter, luma, x, y);
  }
  assert_matches_reference (filter, in, out);
}

GST_START_TEST (test_blur_faces)
{
  static const RefRegion found[] = { { "face", 101, 61, 70, 90 },
    { "car", 200, 10, 100, 50 } };
  g_autoptr (TestFrame) in = test_frame_new (
      &(TestFrameSpec){ "NV12", 320, 200, .regions = found, .n_regions = 2 });

  check_hidden ("clconvolve effect=box radius=40 roi-x=101 roi-y=61 "
                "roi-width=70 roi-height=90",
      in, &found[0]);
  check_hidden (
      "clconvolve effect=gaussian sigma=20 roi-meta=face", in, &found[0]);
}
GST_END_TEST;

GST_START_TEST (test_window_a_thermal_stream)
{
  const guint bottom = 17220, top = 20817, margin = 10;
  const guint width = top - bottom + 2 * margin + 1;
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "GRAY16_LE", width, 1, .seed = 0 });

  for (guint x = 0; x < width; x++)
    ref_picture_set (
        &in->picture, 0, x, 0, (RefSample){ bottom - margin + x, 0 });

  g_autoptr (TestFrame) out =
      pipeline_run ("clthreshtop bottom=17220 value=20817 stretch=true", in);
  guint levels = 1;

  for (guint x = 1; x < width; x++)
    levels += sample_at (out, 0, x, 0) > sample_at (out, 0, x - 1, 0);
  assert_equals_int (levels, top - bottom + 1);
  assert_equals_float (sample_at (out, 0, margin, 0), 0);
  assert_equals_float (sample_at (out, 0, margin + 1199, 0), 21845);
  assert_equals_float (sample_at (out, 0, width - margin - 1, 0), 65535);
}
GST_END_TEST;

GST_START_TEST (test_complex_edges_stay_on_the_device)
{
  g_autoptr (TestFrame) steps = frame_from_text ("YUY2", "20 20 30 30 130 130");
  g_autoptr (TestFrame) wave =
      frame_from_text ("GRAY8", "130 100 70 100 130 100 70 100");

  g_setenv ("GST_CL_TRANSFER", "staged", TRUE);

  g_autoptr (TestFrame) edges = pipeline_run_chain (
      "clconvolve name=first effect=sobel-complex ! clmagnitude name=second ! "
      "clthreshtop name=third value=200 ! videoconvert",
      steps, CHAIN_FRAMES);
  /* A pair in quadrature answers its frequency evenly, whatever the phase. */
  g_autoptr (TestFrame) energy = pipeline_run_chain (
      "clconvolve name=first border=wrap matrix=\"-0.5 0 1 0 -0.5\" "
      "matrix-imag=\"0 -1 0 1 0\" ! clmagnitude name=second ! "
      "clthreshtop name=third value=200",
      wave, CHAIN_FRAMES);

  assert_equals_string (edges->spec.format, "GRAY8");
  assert_samples (edges, "0 40 40 200 200 0", "sobel-complex");
  assert_equals_string (energy->spec.format, "GRAY_F32LE");
  assert_samples (energy, "~60", "a Gabor pair");
}
GST_END_TEST;

static void
check_file (const GString *contents, const gchar *properties)
{
  g_autofree gchar *folder = g_dir_make_tmp ("gst-opencl-XXXXXX", NULL);
  g_autofree gchar *path = g_build_filename (folder, "radar", NULL);
  g_autofree gchar *launch = g_strdup_printf (
      "filesrc location=\"%s\" ! clrawparse %s ! clmagnitude mapping=db "
      "scale=5 offset=20 ! videoconvert",
      path, properties);

  fail_unless (
      g_file_set_contents (path, contents->str, (gssize) contents->len, NULL));
  check_job (launch, NULL, "20 120 220; 0 255 0");
  remove_folder (folder);
}

GST_START_TEST (test_view_a_radar_file)
{
  g_autoptr (TestFrame) radar =
      frame_from_text ("GRAY_CF32LE", "0:1 6:-8 -60:80; 0:0 1e9:0 0.01:0");
  g_autoptr (GString) file =
      g_string_new_len ((gchar *) radar->picture.planes[0],
          radar->picture.strides[0] * radar->picture.height);
  /* Magic, version 1.0, and 118 bytes of text. */
  static const gchar preamble[] = "\x93NUMPY\x01\x00\x76\x00";
  g_autofree gchar *header = g_strdup_printf ("%-117s\n",
      "{'descr': '<c8', 'fortran_order': False, 'shape': (2, 3), }");

  check_file (file, "width=3 height=2");
  g_string_prepend (file, header);
  g_string_prepend_len (file, preamble, sizeof preamble - 1);
  check_file (file, "");
}
GST_END_TEST;

static Suite *
jobs_suite (void)
{
  Suite *suite = suite_create ("jobs");
  TCase *tcase = test_add_device_case (suite);
  TCase *staged = tcase_create ("staged");

  tcase_add_test (tcase, test_sharpen_an_interlaced_camera);
  tcase_add_test (tcase, test_paste_a_matrix);
  tcase_add_test (tcase, test_blur_faces);
  tcase_add_test (tcase, test_window_a_thermal_stream);
  tcase_add_test (tcase, test_view_a_radar_file);
  suite_add_tcase (suite, staged);
  tcase_add_test (staged, test_complex_edges_stay_on_the_device);
  return suite;
}

GST_CHECK_MAIN (jobs)
