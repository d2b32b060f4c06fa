/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clrawparse, reading files that the tests write. Their numbers count up from
 * 0 in the order in which they must come out. */

#include "npyfile.h"
#include "player.h"

#include <gst/check/gstharness.h>

/* @sizes is frames, height, width and channels. */
static GString *
npy_file (const gchar *descr, gboolean fortran_order, const gchar *shape,
    const guint sizes[4])
{
  GString *file = npy_header (descr, fortran_order, shape);
  guint parts = descr[1] == 'c' ? 2 : 1;
  gsize number_size = g_ascii_strtoull (descr + 2, NULL, 10) / parts;

  for (guint i = 0; i < sizes[0] * sizes[1] * sizes[2] * sizes[3]; i++) {
    guint rank = fortran_order ? 0 : i;

    for (guint axis = 0, rest = i; fortran_order && axis < 4; axis++) {
      rank = rank * sizes[axis] + rest % sizes[axis];
      rest /= sizes[axis];
    }
    for (guint part = 0; part < parts; part++)
      append_number (file, rank * parts + part, number_size, descr[0] == '>');
  }
  return file;
}

static void
expect_caps (Player *player, const gchar *format, guint width, guint height)
{
  g_autofree gchar *text =
      g_strdup_printf ("video/x-%s, format=%s, width=%u, height=%u",
          strstr (format, "_CF") ? "complex" : "float", format, width, height);
  g_autoptr (GstCaps) expected = gst_caps_from_string (text);
  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (GST_BASE_SINK_PAD (player->sink));

  fail_unless (gst_caps_is_subset (caps, expected), "caps are not %s", text);
}

GST_START_TEST (test_npy_dtypes_shapes_and_orders)
{
  static const gchar *const dtypes[] = { "<f4", ">f4", "<f8", ">f8", "<c8",
    ">c8", "<c16", ">c16" };
  static const gchar *const formats[2][2] = { { "GRAY_F32LE", "GRAY_CF32LE" },
    { "RGB_F32LE", "RGB_CF32LE" } };
  static const struct
  {
    const gchar *text;
    guint sizes[4];
  } shapes[] = {
    { "(1, 1)", { 1, 1, 1, 1 } },
    { "(5, 3)", { 1, 5, 3, 1 } },
    { "(3, 5, 7)", { 3, 5, 7, 1 } },
    { "(5, 7, 3)", { 1, 5, 7, 3 } },
    { "(2, 5, 7, 3)", { 2, 5, 7, 3 } },
  };

  for (gsize d = 0; d < G_N_ELEMENTS (dtypes); d++) {
    for (gsize s = 0; s < G_N_ELEMENTS (shapes); s++) {
      for (gint fortran_order = 0; fortran_order < 2; fortran_order++) {
        const guint *sizes = shapes[s].sizes;
        gboolean is_complex = dtypes[d][1] == 'c';
        Player *player =
            play (npy_file (dtypes[d], fortran_order, shapes[s].text, sizes),
                __i__, "width=9 header=3");

        expect_frames (player, 0, sizes[0],
            sizes[1] * sizes[2] * sizes[3] * (1 + is_complex));
        expect_caps (
            player, formats[sizes[3] == 3][is_complex], sizes[2], sizes[1]);
        expect_outcome (player, GST_MESSAGE_EOS, "");
      }
    }
  }
}
GST_END_TEST

GST_START_TEST (test_raw_formats)
{
  static const struct
  {
    const gchar *properties, *format;
    guint numbers, header;
  } files[] = {
    { "", "GRAY_CF32LE", 2, 0 },
    { "format=gray-f32le header=3", "GRAY_F32LE", 1, 3 },
    { "format=rgb-f32le header=3000000", "RGB_F32LE", 3, 3000000 },
    { "format=rgb-cf32le framerate=30000/1001", "RGB_CF32LE", 6, 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    guint numbers = 160 * 120 * files[i].numbers;
    g_autofree gchar *properties =
        g_strconcat ("width=160 height=120 ", files[i].properties, NULL);
    GString *file = append_filler (g_string_new (NULL), files[i].header);
    Player *player = play (append_count (file, 3 * numbers), __i__, properties);

    expect_frames (player, 0, 3, numbers);
    expect_caps (player, files[i].format, 160, 120);
    expect_outcome (player, GST_MESSAGE_EOS, "");
  }
}
GST_END_TEST

GST_START_TEST (test_raw_stride_and_byte_order)
{
  GString *file = g_string_new (NULL);
  Player *player;

  for (guint i = 0; i < 2 * 4 * 6; i++) {
    append_number (file, i, sizeof (gfloat), TRUE);
    append_filler (file, i % 6 == 5 ? 7 : 0);
  }
  player = play (file, __i__, "width=3 height=4 stride=31 big-endian=true");
  expect_frames (player, 0, 2, 4 * 6);
  expect_outcome (player, GST_MESSAGE_EOS, "");
}
GST_END_TEST

GST_START_TEST (test_npy_axes)
{
  static const struct
  {
    const gchar *properties, *axes;
    guint sizes[5], n_frames;
    const gchar *format;
  } arrays[] = {
    { "", "hwc", { 5, 7, 1 }, 1, "GRAY_F32LE" },
    { "", "hwnn", { 5, 7, 1, 1 }, 1, "GRAY_F32LE" },
    { "", "hwz", { 5, 7, 2 }, 1, "GRAY_CF32LE" },
    { "", "hwcz", { 5, 7, 3, 2 }, 1, "RGB_CF32LE" },
    { "", "nnhwc", { 2, 3, 5, 7, 3 }, 6, "RGB_F32LE" },
    { "axes=hwc", "hwc", { 5, 7, 4 }, 1, "RGB_F32LE" },
    { "axes=NCHW", "nchw", { 2, 3, 5, 7 }, 2, "RGB_F32LE" },
    { "axes=hwn", "hwn", { 5, 7, 3 }, 3, "GRAY_F32LE" },
    { "axes=znwh", "znwh", { 2, 4, 7, 5 }, 4, "GRAY_CF32LE" },
  };

  for (gsize i = 0; i < 4 * G_N_ELEMENTS (arrays); i++) {
    guint n_frames = arrays[i / 4].n_frames, count;
    Player *player = play (npy_counting_array ((i & 2) ? "<f4" : "<i2", i & 1,
                               arrays[i / 4].axes, arrays[i / 4].sizes, &count),
        __i__, arrays[i / 4].properties);

    expect_frames (player, 0, n_frames, count / n_frames);
    expect_caps (player, arrays[i / 4].format, 7, 5);
    expect_outcome (player, GST_MESSAGE_EOS, "");
  }
}
GST_END_TEST

GST_START_TEST (test_raw_samples)
{
  static const gchar *const samples[][2] = { { "float64", "<f8" },
    { "float16", "<f2" }, { "int8", "|i1" }, { "uint8", "|u1" },
    { "int16", "<i2" }, { "uint16 big-endian=true", ">u2" },
    { "int32", "<i4" } };

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autofree gchar *properties =
        g_strconcat ("width=5 height=4 sample=", samples[i][0], NULL);
    GString *file = g_string_new (NULL);
    Player *player;

    for (guint rank = 0; rank < 2 * 40; rank++)
      npy_append_counted (file, samples[i][1], rank);
    player = play (file, __i__, properties);
    expect_frames (player, 0, 2, 40);
    expect_outcome (player, GST_MESSAGE_EOS, "");
  }
}
GST_END_TEST

GST_START_TEST (test_raw_column_major)
{
  GString *file = g_string_new (NULL);
  Player *player;

  for (guint plane = 0; plane < 2 * 3; plane++) {
    for (guint x = 0; x < 5; x++) {
      for (guint y = 0; y < 4; y++)
        for (guint part = 0; part < 2; part++)
          npy_append_counted (file, "<f4",
              (((plane / 3 * 4 + y) * 5 + x) * 3 + plane % 3) * 2 + part);
      append_filler (file, 1);
    }
  }
  player = play (file, __i__,
      "format=rgb-cf32le width=5 height=4 column-major=true stride=33");
  expect_frames (player, 0, 2, 120);
  expect_caps (player, "RGB_CF32LE", 5, 4);
  expect_outcome (player, GST_MESSAGE_EOS, "");
}
GST_END_TEST

GST_START_TEST (test_containers_are_refused_unless_skipped)
{
  static const struct
  {
    gchar start[20];
    const gchar *error;
  } files[] = {
    { "PK\3\4", "*.npz*unzip*" },
    { "II*\0", "*TIFF*numpy.save*" },
    { "MM\0+", "*TIFF*numpy.save*" },
    { "\x89HDF\r\n\x1a\n", "*HDF5*h5py*" },
    { "MATLAB 5.0 MAT-file", "*MAT file*loadmat*" },
  };
  Player *player;

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    GString *file = append_count (g_string_new_len (files[i].start, 20), 40);

    expect_outcome (play (g_string_new_len (file->str, file->len), __i__,
                        i % 2 ? "" : "width=5 height=4"),
        GST_MESSAGE_ERROR, files[i].error);
    player = play (file, __i__, "width=5 height=4 header=20");
    expect_frames (player, 0, 1, 40);
    expect_outcome (player, GST_MESSAGE_EOS, "");
  }

  /* A file that ends before a signature would is raw. */
  player =
      play (g_string_new ("MATL"), __i__, "format=gray-f32le width=1 height=1");
  gst_sample_unref (gst_app_sink_pull_sample (player->sink));
  expect_outcome (player, GST_MESSAGE_EOS, "");
}
GST_END_TEST

GST_START_TEST (test_wrong_length_warns)
{
  static const struct
  {
    const gchar *shape;
    guint numbers;
    const gchar *warning;
  } files[] = {
    { NULL, 45, "*partial last frame*20 of 80 bytes" },
    { "(3, 4, 5)", 45, "*partial last frame*20 of 80 bytes" },
    { "(3, 4, 5)", 40, "*describes 240 bytes*but 160 follow*" },
    { "(1000000000000, 4, 5)", 40, "*but 160 follow*" },
    { "(2, 4, 5)", 70, "*describes 160 bytes*but 280 follow*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    GString *file = files[i].shape ? npy_header ("<f4", FALSE, files[i].shape)
                                   : g_string_new (NULL);
    Player *player = play (append_count (file, files[i].numbers), __i__,
        "format=gray-f32le width=5 height=4");

    expect_frames (player, 0, 2, 20);
    expect_outcome (player, GST_MESSAGE_WARNING, files[i].warning);
  }
}
GST_END_TEST

GST_START_TEST (test_errors)
{
  const struct
  {
    GString *file;
    const gchar *properties, *error;
  } files[] = {
    { g_string_new (NULL), "width=5 height=4", "No *frame*" },
    { g_string_new ("text"), "", "width and height must be set*" },
    { g_string_new ("text"), "width=5 height=4", "*found 4 bytes*needs 160" },
    { g_string_new ("text"), "width=5 height=4 header=9", "*found 0 bytes*" },
    { g_string_new ("text"), "width=5 height=4 stride=39", "stride 39*40*" },
    { g_string_new ("text"), "width=32768 height=32768", "*8589934592*limit*" },
    { g_string_truncate (npy_header ("<f4", FALSE, "(4, 5)"), 30), "",
        "*ends after 30 bytes*header" },
    { npy_header ("<f4", FALSE, "(4, 5)"), "", "*found 0 bytes*needs 80" },
    { append_count (npy_header ("<f4", TRUE, "(2, 4, 5)"), 30), "",
        "*found 120 bytes*Fortran order needs 160" },
    { npy_header ("<U2", FALSE, "(4, 5)"), "", "*dtype '<U2'*" },
    { npy_header ("|u1", FALSE, "(6, 5, 4)"), "", "*axes=hwc*" },
    { npy_header ("|u1", FALSE, "(32768, 32768)"), "", "*4294967296*limit*" },
    { npy_header ("|u1", FALSE, "(4, 5, 6)"), "axes=hwn",
        "*interleaved*needs 120" },
    { npy_header ("|u1", FALSE, "(4, 5)"), "axes=xy", "axes=xy is not valid*" },
    { npy_header ("|u1", FALSE, "(4, 5)"), "axes=hww", "axes=hww is not*" },
    { npy_header ("|u1", FALSE, "(4, 5)"), "axes=nw", "axes=nw is not*" },
    { g_string_new ("text"), "width=1 height=1 axes=hw", "axes is set*" },
    { g_string_new ("text"), "width=5 height=4 stride=31 column-major=true",
        "stride 31*column of 32*" },
    { npy_header ("<f4", FALSE, "(20,)"), "", "*shape (20,)*" },
    { npy_header_from_text (1, "{'descr"), "", "*header is damaged*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    expect_outcome (play (files[i].file, __i__, files[i].properties),
        GST_MESSAGE_ERROR, files[i].error);
}
GST_END_TEST

GST_START_TEST (test_duration_and_seeking)
{
  static const guint sizes[] = { 100, 30, 20, 1 };

  for (gint fortran_order = 0; fortran_order < 2; fortran_order++) {
    Player *player =
        play (npy_file ("<f4", fortran_order, "(100, 30, 20)", sizes), __i__,
            "framerate=3/1");
    gint64 duration;

    gst_element_get_state (player->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
    fail_unless (gst_element_query_duration (
        player->pipeline, GST_FORMAT_TIME, &duration));
    assert_equals_int64 (duration, 100 * GST_SECOND / 3);

    seek (player, GST_SEEK_FLAG_NONE, 91 * GST_SECOND / 3, -1);
    expect_frames (player, 91, 100, 600);
    seek (
        player, GST_SEEK_FLAG_ACCURATE, 1100 * GST_MSECOND, 2100 * GST_MSECOND);
    expect_frames (player, 3, 7, 600);
    seek (player, GST_SEEK_FLAG_KEY_UNIT, 0, -1);
    expect_frames (player, 0, 100, 600);
    expect_outcome (player, GST_MESSAGE_EOS, "");
  }
}
GST_END_TEST

GST_START_TEST (test_seek_to_the_next_frame_is_a_discont)
{
  /* Frames so large that each takes a read of its own. */
  Player *player = play (append_count (g_string_new (NULL), 3 * 160 * 120),
      __i__, "format=gray-f32le width=160 height=120");

  expect_frames (player, 0, 3, 160 * 120);
  gst_element_set_state (player->pipeline, GST_STATE_PAUSED);
  for (guint index = 0; index < 2; index++) {
    g_autoptr (GstSample) sample = NULL;

    seek (player, GST_SEEK_FLAG_NONE, index * GST_SECOND / 25, -1);
    sample = gst_app_sink_pull_preroll (player->sink);
    assert_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)),
        index * GST_SECOND / 25);
    fail_unless (GST_BUFFER_IS_DISCONT (gst_sample_get_buffer (sample)));
  }
  stop (player);
}
GST_END_TEST

GST_START_TEST (test_file_is_not_blamed_when_downstream_has_enough)
{
  g_autoptr (GString) file =
      append_count (npy_header ("<f4", FALSE, "(3, 4, 5)"), 60);
  g_autofree gchar *complaints =
      stop_short (file, "clrawparse ! identity eos-after=2", GST_FLOW_EOS);

  assert_equals_string (complaints, "");
}
GST_END_TEST

GST_START_TEST (test_refusal_is_given_once)
{
  g_autoptr (GString) file =
      append_count (npy_header ("<U1", FALSE, "(3, 4, 5)"), 60);
  g_autofree gchar *complaints =
      stop_short (file, "clrawparse", GST_FLOW_ERROR);

  fail_unless (g_pattern_match_simple ("*dtype '<U1'*", complaints) &&
          !g_pattern_match_simple ("*.npy*.npy*", complaints),
      "%s", complaints);
}
GST_END_TEST

GST_START_TEST (test_timed_input_keeps_its_timestamps)
{
  GstHarness *harness =
      gst_harness_new_parse ("clrawparse format=gray-f32le width=2 height=2");

  gst_harness_set_src_caps_str (harness, "application/octet-stream");
  for (guint time = 5; time < 8; time++) {
    GstBuffer *input = gst_buffer_new_wrapped (g_malloc0 (16), 16);
    g_autoptr (GstBuffer) output = NULL;

    GST_BUFFER_PTS (input) = time * GST_SECOND;
    output = gst_harness_push_and_pull (harness, input);
    assert_equals_uint64 (GST_BUFFER_PTS (output), time * GST_SECOND);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (test_gap_in_the_input_marks_one_frame)
{
  GstHarness *harness =
      gst_harness_new_parse ("clrawparse format=gray-f32le width=2 height=2");

  gst_harness_set_src_caps_str (harness, "application/octet-stream");
  /* Each piece is half a frame, and the third frame follows a gap. */
  for (guint piece = 0; piece < 8; piece++) {
    GstBuffer *input = gst_buffer_new_wrapped (g_malloc0 (8), 8);

    if (piece == 4)
      GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_DISCONT);
    assert_equals_int (gst_harness_push (harness, input), GST_FLOW_OK);
  }
  for (guint index = 0; index < 4; index++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (harness);

    assert_equals_int (
        GST_BUFFER_IS_DISCONT (output), index == 0 || index == 2);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST

typedef struct
{
  GString *file;
  guint64 offset;
  guint largest_request;
} RandomAccess;

static gboolean
on_seek_data (GstAppSrc *source, guint64 offset, RandomAccess *access)
{
  access->offset = offset;
  return TRUE;
}

static void
on_need_data (GstAppSrc *source, guint size, RandomAccess *access)
{
  access->largest_request = MAX (access->largest_request, size);
  if (access->offset >= access->file->len) {
    gst_app_src_end_of_stream (source);
    return;
  }
  size = MIN (size, access->file->len - access->offset);
  gst_app_src_push_buffer (
      source, gst_buffer_new_memdup (access->file->str + access->offset, size));
  access->offset += size;
}

GST_START_TEST (test_reads_no_more_than_the_file_bears_out)
{
  g_autoptr (GString) file =
      append_count (npy_header ("<f4", FALSE, "(20000, 20000)"), 100000);
  g_autoptr (GstElement) pipeline =
      gst_parse_launch ("appsrc name=in stream-type=random-access ! clrawparse "
                        "name=parse ! fakesink",
          NULL);
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_autoptr (GstMessage) message = NULL;
  RandomAccess access = { .file = file };

  g_signal_connect (source, "seek-data", G_CALLBACK (on_seek_data), &access);
  g_signal_connect (source, "need-data", G_CALLBACK (on_need_data), &access);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  assert_equals_string (GST_MESSAGE_SRC_NAME (message), "parse");
  fail_unless (access.largest_request > file->len / 2);
  fail_unless (access.largest_request <= 2 * file->len);
}
GST_END_TEST

static Suite *
clrawparse_suite (void)
{
  Suite *suite = suite_create ("clrawparse");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_npy_dtypes_shapes_and_orders, 0, N_MODES);
  tcase_add_loop_test (tests, test_raw_formats, 0, N_MODES);
  tcase_add_loop_test (tests, test_raw_stride_and_byte_order, 0, N_MODES);
  tcase_add_loop_test (tests, test_npy_axes, 0, N_MODES);
  tcase_add_loop_test (tests, test_raw_samples, 0, N_MODES);
  tcase_add_loop_test (tests, test_raw_column_major, 0, N_MODES);
  tcase_add_loop_test (
      tests, test_containers_are_refused_unless_skipped, 0, N_MODES);
  tcase_add_loop_test (tests, test_wrong_length_warns, 0, N_MODES);
  tcase_add_loop_test (tests, test_errors, 0, N_MODES);
  tcase_add_loop_test (tests, test_duration_and_seeking, 0, MODE_PIPE);
  tcase_add_loop_test (
      tests, test_seek_to_the_next_frame_is_a_discont, 0, MODE_PIPE);
  tcase_add_test (tests, test_file_is_not_blamed_when_downstream_has_enough);
  tcase_add_test (tests, test_refusal_is_given_once);
  tcase_add_test (tests, test_timed_input_keeps_its_timestamps);
  tcase_add_test (tests, test_gap_in_the_input_marks_one_frame);
  tcase_add_test (tests, test_reads_no_more_than_the_file_bears_out);
  return suite;
}

GST_CHECK_MAIN (clrawparse)
