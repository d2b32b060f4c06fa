/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What it costs clrawparse to pass a huge header. */

#include "player.h"

#include <gst/base/base.h>
#include <gst/check/gstharness.h>
#include <unistd.h>

#define MEBIBYTE ((gsize) 1 << 20)
#define HUGE_HEADER G_GUINT64_CONSTANT (100000000003)
#define HUGE_PROPERTIES "format=gray-f32le header=100000000003 "

/* Fails at once, as a parser that reads on would take minutes. */
static GstPadProbeReturn
spend_budget (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  gsize *budget = user_data;
  gsize size = gst_buffer_get_size (GST_PAD_PROBE_INFO_BUFFER (info));

  fail_unless (size <= *budget, "too much of the file was read");
  *budget -= size;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
hide_length (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  return GST_QUERY_TYPE (GST_PAD_PROBE_INFO_QUERY (info)) == GST_QUERY_DURATION
      ? GST_PAD_PROBE_DROP
      : GST_PAD_PROBE_OK;
}

/* Plays a sparse file of @hole zeros and then @numbers floats, of which no more
 * than @budget bytes may reach the parser. */
static Player *
play_sparse (guint64 hole, guint numbers, Mode mode, const gchar *properties,
    gboolean has_length, gsize *budget)
{
  g_autoptr (GString) samples = append_count (g_string_new (NULL), numbers);
  g_autofree gchar *path = NULL;
  gint fd = g_file_open_tmp (NULL, &path, NULL);
  g_autoptr (GstElement) parse = NULL;
  Player *player;

  assert_equals_int (ftruncate (fd, hole), 0);
  assert_equals_int (
      pwrite (fd, samples->str, samples->len, hole), samples->len);
  close (fd);

  player = player_new (path, mode, 4096, properties);
  parse = gst_bin_get_by_name (GST_BIN (player->pipeline), "parse");
  gst_pad_add_probe (GST_BASE_PARSE_SINK_PAD (parse), GST_PAD_PROBE_TYPE_BUFFER,
      spend_budget, budget, NULL);
  if (!has_length)
    gst_pad_add_probe (GST_BASE_PARSE_SINK_PAD (parse),
        GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, hide_length, NULL, NULL);
  gst_element_set_state (player->pipeline, GST_STATE_PLAYING);
  return player;
}

GST_START_TEST (test_pulled_header_is_not_read)
{
  /* A frame is more than GstBaseParse skips at once. */
  const guint numbers = 1000 * 600;
  gsize budget = 32 * MEBIBYTE;
  Player *player = play_sparse (HUGE_HEADER, 2 * numbers, MODE_PULL,
      HUGE_PROPERTIES "width=1000 height=600", __i__, &budget);

  expect_frames (player, 0, 2, numbers);
  seek (player, GST_SEEK_FLAG_NONE, GST_SECOND / 25, -1);
  expect_frames (player, 1, 2, numbers);
  seek (player, GST_SEEK_FLAG_ACCURATE, 0, -1);
  expect_frames (player, 0, 2, numbers);
  expect_outcome (player, GST_MESSAGE_EOS, "");
}
GST_END_TEST

GST_START_TEST (test_pushed_header_is_not_read_again_after_a_seek)
{
  gsize budget = 5 * MEBIBYTE;
  Player *player = play_sparse (4 * MEBIBYTE, 2 * 20, MODE_PUSH,
      "format=gray-f32le header=4194304 width=5 height=4", TRUE, &budget);

  expect_frames (player, 0, 2, 20);
  seek (player, GST_SEEK_FLAG_ACCURATE, 0, -1);
  expect_frames (player, 0, 2, 20);
  expect_outcome (player, GST_MESSAGE_EOS, "");
}
GST_END_TEST

GST_START_TEST (test_header_past_the_end_is_an_error_at_once)
{
  static const struct
  {
    Mode mode;
    gboolean has_length;
  } sources[] = { { MODE_PULL, TRUE }, { MODE_PULL, FALSE },
    { MODE_PUSH, TRUE } };

  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++) {
    gsize budget = MEBIBYTE;

    expect_outcome (
        play_sparse (HUGE_HEADER / 2, 20, sources[i].mode,
            HUGE_PROPERTIES "width=5 height=4", sources[i].has_length, &budget),
        GST_MESSAGE_ERROR, "*found 0 bytes after a header of 100000000003,*");
  }
}
GST_END_TEST

GST_START_TEST (test_pipe_that_ends_inside_the_header_is_an_error)
{
  expect_outcome (play (append_filler (g_string_new (NULL), 1000), MODE_PIPE,
                      HUGE_PROPERTIES "width=5 height=4"),
      GST_MESSAGE_ERROR, "*found 0 bytes after a header of 100000000003,*");
}
GST_END_TEST

GST_START_TEST (test_pushed_header_is_not_kept)
{
  /* Less, and then more, than GstBaseParse skips at once. */
  gsize piece_size = (__i__ ? 3 : 1) * MEBIBYTE;
  GstHarness *harness =
      gst_harness_new_parse ("clrawparse " HUGE_PROPERTIES "width=5 height=4");
  g_autoptr (GstBuffer) piece =
      gst_buffer_new_wrapped (g_malloc0 (piece_size), piece_size);
  g_autoptr (GString) end = append_count (
      append_filler (g_string_new (NULL), HUGE_HEADER % piece_size), 20);
  g_autoptr (GstBuffer) frame = NULL;
  GstSegment segment;
  guint64 released = 0;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  for (guint64 n = 0; n < HUGE_HEADER / piece_size; n++)
    released +=
        gst_harness_push (harness, gst_buffer_ref (piece)) == GST_FLOW_OK &&
        gst_buffer_is_writable (piece) &&
        gst_buffer_is_all_memory_writable (piece);
  assert_equals_uint64 (released, HUGE_HEADER / piece_size);

  frame = gst_harness_push_and_pull (
      harness, gst_buffer_new_memdup (end->str, end->len));
  gst_check_buffer_data (
      frame, end->str + HUGE_HEADER % piece_size, 20 * sizeof (gfloat));
  gst_harness_teardown (harness);
}
GST_END_TEST

static Suite *
rawheader_suite (void)
{
  Suite *suite = suite_create ("rawheader");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_pulled_header_is_not_read, 0, 2);
  tcase_add_test (tests, test_pushed_header_is_not_read_again_after_a_seek);
  tcase_add_test (tests, test_header_past_the_end_is_an_error_at_once);
  tcase_add_test (tests, test_pipe_that_ends_inside_the_header_is_an_error);
  tcase_add_loop_test (tests, test_pushed_header_is_not_kept, 0, 2);
  return suite;
}

GST_CHECK_MAIN (rawheader)
