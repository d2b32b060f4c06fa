/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clrawparse, given float64 numbers that float32 cannot hold. */

#include "npyfile.h"
#include "player.h"

#include <float.h>
#include <math.h>

#define SIDE 100
#define AREA (SIDE * SIDE)
#define RAW_PROPERTIES "sample=float64 width=100 height=100 "

typedef enum
{
  /* From 1 up to 2, with no two numbers alike. */
  SHAPE_RAMP,
  SHAPE_FLAT,
  /* A peak of 1, with tails that underflow in 85% of the frame. */
  SHAPE_GAUSSIAN,
} Shape;

typedef struct
{
  gdouble scale;
  Shape shape;
  /* This many in each hundred numbers, scattered, are @other instead. */
  guint percent;
  gdouble other;
} Picture;

static gdouble
number_at (const Picture *picture, guint i)
{
  gint x = i % SIDE - SIDE / 2, y = i / SIDE - SIDE / 2;

  if (i * 37 % 100 < picture->percent)
    return picture->other;
  switch (picture->shape) {
    case SHAPE_RAMP:
      return picture->scale * (1 + (gdouble) i / AREA);
    case SHAPE_GAUSSIAN:
      return picture->scale * exp (-0.3 * (x * x + y * y));
    default:
      return picture->scale;
  }
}

static GString *
append_picture (GString *file, const Picture *picture, gboolean big_endian)
{
  for (guint i = 0; i < AREA; i++)
    append_number (file, number_at (picture, i), sizeof (gdouble), big_endian);
  return file;
}

static GString *
npy_stack (const Picture *pictures, guint count)
{
  g_autofree gchar *shape = g_strdup_printf ("(%u, %u, %u)", count, SIDE, SIDE);
  GString *file = npy_header ("<f8", FALSE, shape);

  for (guint n = 0; n < count; n++)
    append_picture (file, &pictures[n], FALSE);
  return file;
}

static void
expect_picture (Player *player, const Picture *picture)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (player->sink);
  g_autofree gfloat *expected = g_new (gfloat, AREA);

  fail_unless (sample != NULL, "a frame of %g with %u%% of %g was refused",
      picture->scale, picture->percent, picture->other);
  for (guint i = 0; i < AREA; i++)
    expected[i] = GFLOAT_TO_LE ((gfloat) number_at (picture, i));
  gst_check_buffer_data (
      gst_sample_get_buffer (sample), expected, sizeof (gfloat) * SIDE * SIDE);
}

/* Expects an error like @error, or with NULL the end of the stream. */
static void
expect_end (Player *player, const gchar *error)
{
  /* Frames that nobody takes must not hold up the end. */
  g_object_set (player->sink, "drop", TRUE, "wait-on-eos", FALSE, NULL);
  expect_outcome (
      player, error ? GST_MESSAGE_ERROR : GST_MESSAGE_EOS, error ? error : "");
}

GST_START_TEST (test_lost_pictures_are_refused)
{
  static const struct
  {
    Picture picture;
    const gchar *example;
  } frames[] = {
    { { 1e45, SHAPE_RAMP, 0, 0 }, "1e+45" },
    { { -1e45, SHAPE_RAMP, 0, 0 }, "-1e+45" },
    { { 3.5e38, SHAPE_RAMP, 0, 0 }, "3.5e+38" },
    { { 1e305, SHAPE_RAMP, 0, 0 }, "*e+305" },
    { { 1e-50, SHAPE_RAMP, 0, 0 }, "1e-50" },
    { { 1e-44, SHAPE_RAMP, 0, 0 }, "1e-44" },
    { { 1e-310, SHAPE_RAMP, 0, 0 }, "1e-310" },
    { { 1e45, SHAPE_FLAT, 0, 0 }, "1e+45" },
    { { 1e-50, SHAPE_FLAT, 0, 0 }, "1e-50" },
    { { 1e-50, SHAPE_GAUSSIAN, 0, 0 }, "*e-*" },
    { { 1e45, SHAPE_RAMP, 5, 0 }, "1e+45" },
    { { 1e45, SHAPE_RAMP, 5, NAN }, "1e+45" },
    { { 1e45, SHAPE_RAMP, 5, INFINITY }, "1e+45" },
    { { 1e45, SHAPE_RAMP, 30, -9999 }, "1e+45" },
    { { 1e-50, SHAPE_RAMP, 99, 0 }, "1e-50" },
    { { 1e-50, SHAPE_RAMP, 70, -DBL_MAX }, "1e-50" },
    { { 1e-50, SHAPE_RAMP, 30, -9999 }, "1e-50" },
    { { 1e-50, SHAPE_RAMP, 30, -FLT_MAX }, "1e-50" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (frames); i++) {
    g_autofree gchar *error = g_strdup_printf (
        "Frame 0 *outside float32's range*such as %s; rescale*",
        frames[i].example);

    expect_end (play (npy_stack (&frames[i].picture, 1), __i__, ""), error);
  }
}
GST_END_TEST

GST_START_TEST (test_pictures_that_survive_are_read)
{
  static const Picture pictures[] = {
    { 1, SHAPE_RAMP, 0, 0 },
    { 1e38, SHAPE_RAMP, 0, 0 },
    { 1e-39, SHAPE_RAMP, 0, 0 },
    { 1e-42, SHAPE_RAMP, 0, 0 },
    { 1, SHAPE_RAMP, 5, 1e45 },
    { 1, SHAPE_RAMP, 99, -DBL_MAX },
    { 1, SHAPE_FLAT, 99, -DBL_MAX },
    { 1, SHAPE_FLAT, 99, 1e-100 },
    { 1e-50, SHAPE_RAMP, 60, 1 },
    { 1, SHAPE_GAUSSIAN, 0, 0 },
    { 1e-30, SHAPE_GAUSSIAN, 0, 0 },
    { 1, SHAPE_GAUSSIAN, 50, -DBL_MAX },
    { -DBL_MAX, SHAPE_FLAT, 0, 0 },
    { -1.797e308, SHAPE_FLAT, 50, NAN },
    { 1e99, SHAPE_FLAT, 50, 0 },
    /* FLT_MAX as it is printed, which is a little more. */
    { -3.4028235e38, SHAPE_FLAT, 0, 0 },
    { 0, SHAPE_FLAT, 0, 0 },
    { NAN, SHAPE_FLAT, 0, 0 },
    { INFINITY, SHAPE_FLAT, 0, 0 },
    { 1, SHAPE_RAMP, 0, 0 },
  };
  Player *player =
      play (npy_stack (pictures, G_N_ELEMENTS (pictures)), __i__, "");

  for (gsize i = 0; i < G_N_ELEMENTS (pictures); i++)
    expect_picture (player, &pictures[i]);
  expect_end (player, NULL);
}
GST_END_TEST

GST_START_TEST (test_one_value_in_a_hundred_must_survive)
{
  for (guint kept = AREA / 100 - 1; kept <= AREA / 100; kept++) {
    GString *file = g_string_new (NULL);

    for (guint i = 1; i <= AREA; i++)
      append_number (
          file, i * (i > AREA - kept ? 1 : 1e45), sizeof (gdouble), FALSE);
    expect_end (play (file, MODE_PULL, RAW_PROPERTIES "format=gray-f32le"),
        kept < AREA / 100 ? "Frame 0 *" : NULL);
  }
}
GST_END_TEST

GST_START_TEST (test_every_layout_is_judged)
{
  static const Picture lost = { 1e45, SHAPE_RAMP, 0, 0 };
  static const struct
  {
    const gchar *descr, *shape, *properties;
    gboolean fortran_order;
    guint planes;
  } files[] = {
    { ">f8", "(100, 100)", "", TRUE, 1 },
    { "<c16", "(100, 100)", "", FALSE, 2 },
    { ">c16", "(100, 100, 3)", "", TRUE, 6 },
    { "<f8", NULL, RAW_PROPERTIES, FALSE, 2 },
    { ">f8", NULL, RAW_PROPERTIES "format=gray-f32le big-endian=true", FALSE,
        1 },
    { "<f8", NULL, RAW_PROPERTIES "format=rgb-f32le column-major=true", FALSE,
        3 },
    { "<f8", NULL, RAW_PROPERTIES "format=gray-f32le stride=1600", FALSE, 2 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    GString *file = files[i].shape
        ? npy_header (files[i].descr, files[i].fortran_order, files[i].shape)
        : g_string_new (NULL);

    for (guint plane = 0; plane < files[i].planes; plane++)
      append_picture (file, &lost, files[i].descr[0] == '>');
    expect_end (
        play (file, __i__, files[i].properties), "Frame 0 *such as 1e+45;*");
  }
}
GST_END_TEST

GST_START_TEST (test_complex_samples_are_judged_by_their_larger_part)
{
  static const struct
  {
    gdouble real, imaginary;
    gboolean is_lost;
  } scales[] = { { 1, 1e-50, FALSE }, { 1e-50, 1, FALSE }, { 1, 1e45, TRUE },
    { -1e45, 1, TRUE }, { 0, 1e-50, TRUE } };

  for (gsize i = 0; i < G_N_ELEMENTS (scales); i++) {
    GString *file = g_string_new (NULL);

    for (guint n = 1; n <= AREA; n++) {
      append_number (file, n * scales[i].real, sizeof (gdouble), FALSE);
      append_number (file, n * scales[i].imaginary, sizeof (gdouble), FALSE);
    }
    expect_end (play (file, MODE_PULL, RAW_PROPERTIES),
        scales[i].is_lost ? "Frame 0 *" : NULL);
  }
}
GST_END_TEST

static const Picture good_then_lost[] = { { 1, SHAPE_RAMP, 0, 0 },
  { 2, SHAPE_RAMP, 0, 0 }, { 1e-50, SHAPE_RAMP, 0, 0 },
  { 3, SHAPE_RAMP, 0, 0 } };

GST_START_TEST (test_frames_before_a_lost_one_are_read)
{
  GString *interleaved = npy_header ("<f8", FALSE, "(100, 100, 4)");

  for (guint i = 0; i < 4 * AREA; i++)
    append_number (interleaved, number_at (&good_then_lost[i % 4], i / 4),
        sizeof (gdouble), FALSE);

  for (gint is_interleaved = 0; is_interleaved < 2; is_interleaved++) {
    Player *player = is_interleaved
        ? play (interleaved, __i__, "axes=hwn")
        : play (npy_stack (good_then_lost, 4), __i__, "");

    expect_picture (player, &good_then_lost[0]);
    expect_picture (player, &good_then_lost[1]);
    expect_end (player, "Frame 2 *such as 1e-50;*");
  }
}
GST_END_TEST

GST_START_TEST (test_lost_frame_after_the_segment_is_no_error)
{
  /* The sink holds up the parser well before the lost frame. */
  Picture pictures[8];
  Player *player;

  for (guint n = 0; n < G_N_ELEMENTS (pictures); n++)
    pictures[n] =
        (Picture){ .shape = SHAPE_RAMP, .scale = n < 7 ? n + 1 : 1e45 };
  player = play (npy_stack (pictures, G_N_ELEMENTS (pictures)), MODE_PULL,
      "framerate=1/1");
  gst_element_get_state (player->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  seek (player, GST_SEEK_FLAG_ACCURATE, 6 * GST_SECOND, 7 * GST_SECOND);
  expect_picture (player, &pictures[6]);
  expect_end (player, NULL);
}
GST_END_TEST

GST_START_TEST (test_error_is_given_once)
{
  g_autoptr (GString) file = npy_stack (good_then_lost, 4);
  g_autofree gchar *complaints =
      stop_short (file, "clrawparse", GST_FLOW_ERROR);

  fail_unless (g_pattern_match_simple ("Frame 2 *", complaints) &&
          !g_pattern_match_simple ("*\n*\n", complaints),
      "%s", complaints);
}
GST_END_TEST

static Suite *
rawrange_suite (void)
{
  Suite *suite = suite_create ("rawrange");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_lost_pictures_are_refused, 0, N_MODES);
  tcase_add_loop_test (tests, test_pictures_that_survive_are_read, 0, N_MODES);
  tcase_add_test (tests, test_one_value_in_a_hundred_must_survive);
  tcase_add_loop_test (tests, test_every_layout_is_judged, 0, N_MODES);
  tcase_add_test (tests, test_complex_samples_are_judged_by_their_larger_part);
  tcase_add_loop_test (
      tests, test_frames_before_a_lost_one_are_read, 0, N_MODES);
  tcase_add_test (tests, test_lost_frame_after_the_segment_is_no_error);
  tcase_add_test (tests, test_error_is_given_once);
  return suite;
}

GST_CHECK_MAIN (rawrange)
