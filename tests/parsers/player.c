/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "player.h"

#include <glib/gstdio.h>
#include <gst/check/gstharness.h>

void
append_number (GString *file, gdouble number, gsize size, gboolean big_endian)
{
  _Alignas(gdouble) guint8 bytes[sizeof (gdouble)];

  if (size == sizeof (gdouble))
    (big_endian ? GST_WRITE_DOUBLE_BE : GST_WRITE_DOUBLE_LE) (bytes, number);
  else
    (big_endian ? GST_WRITE_FLOAT_BE : GST_WRITE_FLOAT_LE) (bytes, number);
  g_string_append_len (file, (const gchar *) bytes, size);
}

GString *
append_count (GString *file, guint count)
{
  for (guint i = 0; i < count; i++)
    append_number (file, i, sizeof (gfloat), FALSE);
  return file;
}

GString *
append_filler (GString *file, gsize size)
{
  while (size-- > 0)
    g_string_append_c (file, 'x');
  return file;
}

static void
feed_pipe (GstElement *pipeline, const GString *file, gsize block_size)
{
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "in");

  for (gsize at = 0; at < file->len; at += block_size)
    gst_app_src_push_buffer (GST_APP_SRC (source),
        gst_buffer_new_memdup (
            file->str + at, MIN (block_size, file->len - at)));
  gst_app_src_end_of_stream (GST_APP_SRC (source));
}

Player *
player_new (
    const gchar *path, Mode mode, gsize block_size, const gchar *properties)
{
  Player *player = g_new0 (Player, 1);
  g_autofree gchar *source = mode == MODE_PIPE
      ? g_strdup ("appsrc name=in")
      : g_strdup_printf ("filesrc location=\"%s\" blocksize=%u %s", path,
            (guint) block_size, mode == MODE_PUSH ? "! queue" : "");
  g_autofree gchar *launch =
      g_strdup_printf ("%s ! clrawparse name=parse %s ! appsink name=out "
                       "sync=false max-buffers=1",
          source, properties);

  player->path = g_strdup (path);
  player->pipeline = gst_parse_launch (launch, NULL);
  player->sink =
      GST_APP_SINK (gst_bin_get_by_name (GST_BIN (player->pipeline), "out"));
  return player;
}

Player *
play (GString *file, Mode mode, const gchar *properties)
{
  /* Pieces that split headers and numbers. */
  gsize block_size = 5 + file->len / 400 * 2;
  g_autofree gchar *path = NULL;
  Player *player;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  fail_unless (g_file_set_contents_full (
      path, file->str, file->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  player = player_new (path, mode, block_size, properties);
  gst_element_set_state (player->pipeline, GST_STATE_PLAYING);
  if (mode == MODE_PIPE)
    feed_pipe (player->pipeline, file, block_size);
  g_string_free (file, TRUE);
  return player;
}

void
stop (Player *player)
{
  gst_element_set_state (player->pipeline, GST_STATE_NULL);
  gst_object_unref (player->sink);
  gst_object_unref (player->pipeline);
  g_unlink (player->path);
  g_free (player->path);
  g_free (player);
}

void
expect_frames (Player *player, guint begin, guint end, guint numbers)
{
  for (guint index = begin; index < end; index++) {
    g_autoptr (GstSample) sample = gst_app_sink_pull_sample (player->sink);
    GstBuffer *buffer;
    GstMapInfo map;
    gint fps_n, fps_d;
    guint right = 0;

    fail_unless (sample != NULL, "frame %u is missing", index);
    buffer = gst_sample_get_buffer (sample);
    fail_unless (gst_structure_get_fraction (
        gst_caps_get_structure (gst_sample_get_caps (sample), 0), "framerate",
        &fps_n, &fps_d));
    assert_equals_uint64 (
        GST_BUFFER_PTS (buffer), index * GST_SECOND * fps_d / fps_n);
    assert_equals_uint64 (
        GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer),
        (index + 1) * GST_SECOND * fps_d / fps_n);
    assert_equals_int (GST_BUFFER_IS_DISCONT (buffer), index == begin);

    fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
    assert_equals_uint64 (map.size, numbers * sizeof (gfloat));
    for (guint i = 0; i < numbers; i++)
      right += GFLOAT_FROM_LE (((gfloat *) map.data)[i]) == index * numbers + i;
    gst_buffer_unmap (buffer, &map);
    assert_equals_int (right, numbers);
  }
  fail_unless (gst_app_sink_pull_sample (player->sink) == NULL);
}

/* Empty unless @message is an error or a warning. */
static gchar *
complaint_text (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning (message, &error, NULL);
  return g_strdup (error ? error->message : "");
}

void
expect_outcome (Player *player, GstMessageType type, const gchar *pattern)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (player->pipeline), GST_CLOCK_TIME_NONE,
      GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_EOS);
  g_autofree gchar *text = complaint_text (message);

  fail_unless (GST_MESSAGE_TYPE (message) == type &&
          g_pattern_match_simple (pattern, text),
      "%s \"%s\" is not like \"%s\"", GST_MESSAGE_TYPE_NAME (message), text,
      pattern);
  stop (player);
}

void
seek (Player *player, GstSeekFlags flags, gint64 start, gint64 end)
{
  fail_unless (gst_element_seek (player->pipeline, 1, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | flags, GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET,
      end));
}

gchar *
stop_short (const GString *file, const gchar *launch, GstFlowReturn flow)
{
  GstHarness *harness = gst_harness_new_parse (launch);
  g_autoptr (GstBus) bus = gst_bus_new ();
  GString *complaints = g_string_new (NULL);
  GstMessage *message;
  GstSegment segment;

  gst_element_set_bus (harness->element, bus);
  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  assert_equals_int (gst_harness_push (harness,
                         gst_buffer_new_memdup (file->str, file->len - 4)),
      flow);
  gst_harness_push_event (harness, gst_event_new_eos ());

  while ((message = gst_bus_pop_filtered (
              bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING))) {
    g_autofree gchar *text = complaint_text (message);

    g_string_append_printf (complaints, "%s\n", text);
    gst_message_unref (message);
  }
  gst_bus_set_flushing (bus, TRUE);
  gst_harness_teardown (harness);
  return g_string_free (complaints, FALSE);
}
