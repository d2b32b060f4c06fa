/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Once an element has preloaded, no setting and no format makes the driver
 * compile, and each setting applies whole from the next frame. */
#include "rig.h"

#include <gst/controller/controller.h>

/* Each adds to the ones before it. */
static const struct
{
  const gchar *element;
  const gchar *changes[32];
} scripts[] = {
  { "clconvolve",
      { "effect=blur", "effect=detect-edges", "effect=emboss",
          "effect=gradient-horizontal", "effect=gradient-vertical",
          "effect=sobel-x", "effect=sobel-y", "effect=sharpen",
          "effect=gaussian", "sigma=9", "effect=unsharp", "effect=box",
          "radius=60", "border=mirror", "strength=0.5", "effect=sharpen",
          "roi-x=5", "bias=7", "absolute=true", "matrix=\"1 2; 3 4\"",
          "matrix=\"0.5 0 1 0 2 0 3; 1 0 0 -2.25 0 0 1\"", "divisor=3",
          "border=wrap", "effect=pixelate", "cells=3", "effect=box",
          "threshold=3" } },
  { "clmagnitude",
      { "gradient=sobel", "gradient=scharr", "scale=0.25", "mapping=db",
          "offset=20", "mapping=power", "roi-y=3" } },
  { "clthreshtop",
      { "value=200", "bottom=30", "stretch=true", "roi-width=9" } },
};

static const gchar *const formats[] = { "NV12", "RGB", "GRAY16_LE" };

/* Builds, and launches of a kind that the driver has not seen yet. */
static guint
count_compiles (void)
{
  return layer ()->calls ("clBuildProgram") +
      layer ()->ledger ().first_launches;
}

static GstHarness *
preloaded_harness (const gchar *filter)
{
  g_autofree gchar *launch = g_strconcat (filter, " preload=true", NULL);

  return test_harness_new (launch);
}

static void
apply (GstElement *element, const gchar *change)
{
  g_auto (GStrv) sides = g_strsplit (change, "=", 2);
  g_autofree gchar *value = g_shell_unquote (sides[1], NULL);

  gst_util_set_object_arg (G_OBJECT (element), sides[0], value);
}

static void
check_script (guint script, const gchar *format)
{
  g_autoptr (GString) filter = g_string_new (scripts[script].element);
  /* A round width, which every fast path takes. */
  g_autoptr (TestFrame) in = test_frame_new (&(TestFrameSpec){
      .format = format, .width = 64, .height = 10, .seed = script });
  GstHarness *h = preloaded_harness (filter->str);

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  guint compiles = count_compiles ();
  guint64 builds = test_stat (h->element, "builds");

  fail_unless (compiles > 0);
  for (const gchar *const *change = scripts[script].changes; *change;
       change++) {
    g_string_append_printf (filter, " %s", *change);
    apply (h->element, *change);
    test_harness_check (h, filter->str, in);
    fail_unless (count_compiles () == compiles,
        "%s on %s was not built and launched beforehand", filter->str, format);
  }
  fail_unless_equals_uint64 (test_stat (h->element, "builds"), builds);
  test_allow_warnings (h->element);
  test_harness_free (h);
}

GST_START_TEST (test_changes_compile_nothing)
{
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (guint s = 0; s < G_N_ELEMENTS (scripts); s++)
      check_script (s, formats[f]);
  }
}
GST_END_TEST

/* The property takes the value 1 + t at t seconds. */
static void
check_animation (const gchar *filter, const gchar *property)
{
  const guint seconds = 8;
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();
  GstTimedValueControlSource *points = GST_TIMED_VALUE_CONTROL_SOURCE (ramp);
  g_autoptr (TestFrame) in = rig_frame ("NV12", 1);
  GstHarness *h = preloaded_harness (filter);

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (points, 0, 1);
  gst_timed_value_control_source_set (
      points, seconds * GST_SECOND, 1 + seconds);
  fail_unless (gst_object_add_control_binding (GST_OBJECT (h->element),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (h->element), property, ramp)));
  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  guint compiles = count_compiles ();

  for (guint t = 0; t <= seconds; t += 2) {
    g_autofree gchar *now =
        g_strdup_printf ("%s %s=%u", filter, property, 1 + t);
    GstBuffer *buffer = test_frame_to_buffer (in);

    GST_BUFFER_PTS (buffer) = t * GST_SECOND;
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, buffer);
    rig_check_buffer (now, in, out);
  }
  fail_unless (
      count_compiles () == compiles, "Animating %s compiled", property);
  test_harness_free (h);
}

GST_START_TEST (test_animation_compiles_nothing)
{
  check_animation (SHARPEN, "strength");
  check_animation (SHARPEN, "bias");
  check_animation (SHARPEN, "divisor");
  check_animation (SHARPEN, "roi-x");
  check_animation ("clconvolve effect=gaussian", "sigma");
  check_animation ("clconvolve effect=box", "radius");
  check_animation ("clmagnitude", "scale");
  check_animation ("clmagnitude", "offset");
  check_animation ("clthreshtop", "value");
  check_animation ("clthreshtop value=200", "bottom");
}
GST_END_TEST

static void
check_every_format (const gchar *filter)
{
  GstHarness *h = preloaded_harness (filter);
  const guint compiles = count_compiles ();

  for (guint f = 0; f < ref_n_formats; f++) {
    g_autoptr (TestFrame) in = test_frame_new (
        &(TestFrameSpec){ ref_formats[f].name, 64, 10, .seed = f });

    test_harness_check (h, filter, in);
    fail_unless (count_compiles () == compiles, "%s compiled for %s", filter,
        ref_formats[f].name);
  }
  test_harness_free (h);
}

GST_START_TEST (test_formats_compile_nothing)
{
  check_every_format (SHARPEN);
  check_every_format ("clmagnitude");
  check_every_format ("clthreshtop value=99");
}
GST_END_TEST

GST_START_TEST (test_other_output_types_compile_nothing)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  GstHarness *h = preloaded_harness (SHARPEN);

  test_harness_check (h, SHARPEN, in);
  guint compiles = count_compiles ();

  apply (h->element, "effect=sobel-complex");
  test_harness_check (h, "clconvolve effect=sobel-complex", in);
  apply (h->element, "effect=sharpen");
  test_harness_want (h, "GRAY_F32LE");
  g_autoptr (TestFrame) out = test_harness_process (h, in);

  fail_unless_equals_string (out->spec.format, "GRAY_F32LE");
  rig_check (SHARPEN, in, out);
  fail_unless_equals_int (count_compiles (), compiles);
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_program_cache_is_bounded)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);
  GstHarness *h = preloaded_harness (SHARPEN);

  test_harness_check (h, SHARPEN, in);
  guint programs = layer ()->ledger ().programs;

  for (guint i = 0; i < 200; i++) {
    g_autoptr (GString) matrix = g_string_new ("1");
    guint width = 1 + i % 9, height = 1 + i % 7;

    for (guint tap = 1; tap < width * height; tap++)
      g_string_append_printf (matrix, "%s %d", tap % width ? "" : ";",
          g_rand_int_range (rand, -3, 9));
    if (height == 1)
      g_string_append_c (matrix, ';');
    g_object_set (h->element, "matrix", matrix->str, NULL);
    test_frame_free (test_harness_process (h, in));
  }
  test_expect_no_complaint (h->element);
  fail_unless_equals_int (layer ()->ledger ().programs, programs);
  test_harness_free (h);
}
GST_END_TEST

static Suite *
compiles_suite (void)
{
  Suite *suite = suite_create ("compiles");
  TCase *warm = rig_add_case (suite, RIG_WARM);

  tcase_add_test (warm, test_changes_compile_nothing);
  tcase_add_test (warm, test_animation_compiles_nothing);
  tcase_add_test (warm, test_formats_compile_nothing);
  tcase_add_test (warm, test_other_output_types_compile_nothing);
  tcase_add_test (warm, test_program_cache_is_bounded);
  return suite;
}

GST_CHECK_MAIN (compiles)
