/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every element through the changes of state, seeks and rates that a player
 * makes. Each frame must be the one that plain playback gives for its time. */

#include "support/harness.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>

#define FRAMES 30
#define PERIOD (GST_SECOND / 10)
#define PATIENCE (120 * GST_SECOND)
#define SOURCE \
  "videotestsrc pattern=zone-plate kx2=20 ky2=20 kt=9 ! " \
  "video/x-raw,format=I420,width=64,height=48,framerate=10/1 ! "

/* A %s is a file of raw floats. */
static const gchar *const chains[] = {
  SOURCE "clconvertscale ! video/x-raw,format=RGBA,width=32,height=32",
  SOURCE "clconvolve effect=sharpen",
  SOURCE "clkernel expression=v+10*t",
  SOURCE "clmagnitude",
  SOURCE "clmixer name=m expression=\"v / 2 + input (1) / 3\" " SOURCE "m. m.",
  "filesrc location=%s ! clrawparse format=GRAY_F32LE width=8 height=4 "
  "framerate=10/1",
  SOURCE "clstats",
  SOURCE "clthreshtop value-percentile=90 adaptation=0",
};

typedef struct
{
  GstElement *pipeline;
  GstAppSink *sink;
  gchar *path;
  GstBuffer *frames[FRAMES];
} Player;

static void
change_state (Player *player, GstState state)
{
  gst_element_set_state (player->pipeline, state);
  if (gst_element_get_state (player->pipeline, NULL, NULL, PATIENCE) !=
      GST_STATE_CHANGE_SUCCESS) {
    test_expect_no_complaint (player->pipeline);
    fail ("%s is not reached", gst_element_state_get_name (state));
  }
  /* Short of NULL, it would keep its frames and its end. */
  if (state == GST_STATE_READY)
    gst_element_set_state (GST_ELEMENT (player->sink), GST_STATE_NULL);
}

static void
seek (Player *player, gdouble rate, guint first, guint end)
{
  fail_unless (gst_element_seek (player->pipeline, rate, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, GST_SEEK_TYPE_SET,
      (gint64) first * PERIOD, GST_SEEK_TYPE_SET, (gint64) end * PERIOD));
}

/* Takes @sample, and returns its number. The first of each number is kept. */
static guint
check_sample (Player *player, GstSample *sample)
{
  if (!sample)
    test_expect_no_complaint (player->pipeline);
  fail_unless (sample, "No frame came");

  GstBuffer *buffer = gst_sample_get_buffer (sample);
  const guint number = GST_BUFFER_PTS (buffer) / PERIOD;
  GstMapInfo map;

  fail_unless (number < FRAMES, "A frame at %" GST_TIME_FORMAT,
      GST_TIME_ARGS (GST_BUFFER_PTS (buffer)));
  if (!player->frames[number])
    player->frames[number] = gst_buffer_copy_deep (buffer);
  fail_unless (gst_buffer_map (player->frames[number], &map, GST_MAP_READ));
  fail_unless (gst_buffer_memcmp (buffer, 0, map.data, map.size) == 0,
      "Frame %u differs", number);
  gst_buffer_unmap (player->frames[number], &map);
  gst_sample_unref (sample);
  return number;
}

static guint
pull (Player *player)
{
  return check_sample (
      player, gst_app_sink_try_pull_sample (player->sink, PATIENCE));
}

static void
expect_frames (Player *player, guint from, guint end)
{
  for (guint i = from; i < end; i++)
    fail_unless_equals_int (pull (player), i);
}

static void
expect_message (Player *player, GstMessageType type)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (player->pipeline), PATIENCE,
          type | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

  fail_unless (message && GST_MESSAGE_TYPE (message) == type, "No %s",
      gst_message_type_get_name (type));
}

/* It has played all its frames once, and is paused at the start. */
static Player
player_new (const gchar *chain)
{
  Player player = { 0 };
  gfloat numbers[FRAMES * 32];

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    numbers[i] = (gfloat) i;
  g_close (g_file_open_tmp (NULL, &player.path, NULL), NULL);
  fail_unless (g_file_set_contents (
      player.path, (gchar *) numbers, sizeof (numbers), NULL));

  g_autoptr (GString) launch = g_string_new (chain);
  g_string_replace (launch, "%s", player.path, 1);
  player.pipeline = test_pipeline_new (
      "%s ! appsink name=sink sync=false max-buffers=1", launch->str);
  player.sink =
      GST_APP_SINK (gst_bin_get_by_name (GST_BIN (player.pipeline), "sink"));
  change_state (&player, GST_STATE_PLAYING);
  expect_frames (&player, 0, FRAMES);
  change_state (&player, GST_STATE_READY);
  change_state (&player, GST_STATE_PAUSED);
  return player;
}

static void
player_clear (Player *player)
{
  test_expect_no_complaint (player->pipeline);
  gst_object_unref (player->sink);
  test_element_free (player->pipeline);
  for (guint i = 0; i < FRAMES; i++)
    gst_clear_buffer (&player->frames[i]);
  fail_if (g_remove (player->path));
  g_free (player->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Player, player_clear)

GST_START_TEST (test_states)
{
  g_auto (Player) player = player_new (chains[__i__]);
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);

  for (guint i = 0; i < 6; i++) {
    change_state (&player, GST_STATE_PLAYING);
    expect_frames (&player, 0, 3);
    change_state (&player, GST_STATE_PAUSED);
    change_state (&player, GST_STATE_PLAYING);
    expect_frames (&player, 3, 5);
    /* These do not wait for one another. */
    for (guint k = 0; k < 8; k++)
      gst_element_set_state (player.pipeline,
          g_rand_int_range (random, GST_STATE_READY, GST_STATE_PLAYING + 1));
    change_state (&player, i % 2 ? GST_STATE_READY : GST_STATE_NULL);
  }
}
GST_END_TEST

GST_START_TEST (test_seeks)
{
  static const guint places[] = { 20, 3, 27, 0, 11 };
  g_auto (Player) player = player_new (chains[__i__]);

  for (guint i = 0; i < G_N_ELEMENTS (places); i++) {
    seek (&player, 1, places[i], FRAMES);
    change_state (&player, GST_STATE_PAUSED);
    fail_unless_equals_int (
        check_sample (&player, gst_app_sink_pull_preroll (player.sink)),
        places[i]);
  }

  /* From the second on, these come after the end of the stream. */
  change_state (&player, GST_STATE_PLAYING);
  for (guint i = 0; i < G_N_ELEMENTS (places); i++) {
    seek (&player, 1, places[i], places[i] + 3);
    expect_frames (&player, places[i], places[i] + 3);
    expect_message (&player, GST_MESSAGE_EOS);
  }
}
GST_END_TEST

GST_START_TEST (test_rates)
{
  g_auto (Player) player = player_new (chains[__i__]);

  change_state (&player, GST_STATE_PLAYING);
  for (guint i = 0; i < 3; i++) {
    seek (&player, 0.5 + 3.5 * i, 5 * i, FRAMES);
    expect_frames (&player, 5 * i, 5 * i + 4);
  }

  /* GstBaseParse does not play files backwards. */
  if (strstr (chains[__i__], "clrawparse"))
    return;
  seek (&player, -1, 5, 15);
  for (guint i = pull (&player); i > 6; i--)
    fail_unless_equals_int (pull (&player), i - 1);
}
GST_END_TEST

GST_START_TEST (test_no_element_is_left_out)
{
  GList *elements =
      gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl");

  for (GList *link = elements; link; link = link->next) {
    gboolean is_listed = FALSE;

    for (guint i = 0; i < G_N_ELEMENTS (chains); i++)
      is_listed |= strstr (chains[i], GST_OBJECT_NAME (link->data)) != NULL;
    fail_unless (is_listed, "%s has no chain", GST_OBJECT_NAME (link->data));
  }
  gst_plugin_feature_list_free (elements);
}
GST_END_TEST

static Suite *
scenarios_suite (void)
{
  Suite *suite = suite_create ("scenarios");
  TCase *tcase = tcase_create ("player");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (tcase, test_states, 0, G_N_ELEMENTS (chains));
  tcase_add_loop_test (tcase, test_seeks, 0, G_N_ELEMENTS (chains));
  tcase_add_loop_test (tcase, test_rates, 0, G_N_ELEMENTS (chains));
  tcase_add_test (tcase, test_no_element_is_left_out);
  return suite;
}

GST_CHECK_MAIN (scenarios)
