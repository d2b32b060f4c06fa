/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvertscale while it plays: changes, tags, pass-through and resources. */

#include "convertcommon.h"

#include <malloc.h>

/* Sets "name=value", and adds it to the settings so far. */
static void
change (GstHarness *h, GString *settings, const gchar *assignment)
{
  g_auto (GStrv) sides = g_strsplit (assignment, "=", 2);

  gst_util_set_object_arg (G_OBJECT (h->element), sides[0], sides[1]);
  g_string_append_printf (settings, " %s", assignment);
}

static void
assert_size (GstHarness *h, guint width, guint height)
{
  RefConversion conversion = convert_negotiated (h, "");

  assert_equals_int (conversion.out.size[REF_ACROSS], width);
  assert_equals_int (conversion.out.size[REF_DOWN], height);
}

static gboolean
passes_through (GstHarness *h, TestFrame *in)
{
  g_autoptr (GstBuffer) buffer = test_frame_to_buffer (in);

  assert_equals_int (
      gst_harness_push (h, gst_buffer_ref (buffer)), GST_FLOW_OK);

  g_autoptr (GstBuffer) out = gst_harness_pull (h);

  return out == buffer;
}

GST_START_TEST (test_same_buffer_when_nothing_changes)
{
  static const struct
  {
    const gchar *in, *out, *settings;
  } cases[] = {
    { "NV12 21x9", NULL, "" },
    { "NV12 21x9 " FIELDS, "NV12 21x9", "method=lanczos" },
    { "NV12 21x9", "NV12 colorimetry=bt601 chroma-site=jpeg", "" },
    { "RGBA 21x9", NULL, "video-direction=auto background-color=0" },
    { "v210 21x9 colorimetry=bt2100-pq", NULL, "" },
    { "RGB_F32LE 21x9", NULL, "normalize=true" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = convert_frame (cases[i].in);
    GstHarness *h = convert_harness (cases[i].settings, cases[i].out);

    gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
    fail_unless (passes_through (h, in), "%s was converted", cases[i].in);
    assert_equals_uint64 (test_stat (h->element, "frames"), 1);
    assert_equals_uint64 (test_stat (h->element, "builds"), 0);
    convert_finish (h);
  }
}
GST_END_TEST;

GST_START_TEST (test_pass_through_comes_and_goes)
{
  static const gchar *const changes[][2] = {
    { "video-direction=180", "video-direction=identity" },
    { "video-direction=90r", "video-direction=identity" },
    { "crop-left=2", "crop-left=0" },
  };
  g_autoptr (TestFrame) in = convert_frame ("NV12 20x20");
  g_autoptr (GString) settings = g_string_new (NULL);
  GstHarness *h = convert_harness ("", NULL);

  convert_check (h, "", in);
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    change (h, settings, changes[i][0]);
    convert_check (h, settings->str, in);
    change (h, settings, changes[i][1]);
    fail_unless (passes_through (h, in), "after %s", settings->str);
  }
  convert_finish (h);
}
GST_END_TEST;

static const struct
{
  const gchar *change;
  /* What a 40x24 frame then becomes, if downstream takes any size. */
  guint width, height;
} script[] = {
  { "crop-left=5", 35, 24 },
  { "method=lanczos", 35, 24 },
  { "video-direction=90r", 24, 35 },
  { "crop-bottom=21", 3, 35 },
  { "background-color=0x80ff8000", 3, 35 },
  { "method=nearest-neighbour", 3, 35 },
  { "video-direction=horiz", 35, 3 },
  { "add-borders=false", 35, 3 },
  { "crop-bottom=0", 35, 24 },
  { "method=area", 35, 24 },
  { "crop-top=12", 35, 12 },
  /* From here on the crop has the fixed output's size. */
  { "crop-right=23", 12, 12 },
  { "video-direction=identity", 12, 12 },
  { "video-direction=ur-ll", 12, 12 },
};

GST_START_TEST (test_open_size_follows_the_settings)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 40x24");
  g_autoptr (GString) settings = g_string_new (NULL);
  GstHarness *h = convert_harness ("", "RGBA");

  convert_check (h, "", in);
  for (guint i = 0; i < G_N_ELEMENTS (script); i++) {
    change (h, settings, script[i].change);
    convert_check (h, settings->str, in);
    assert_size (h, script[i].width, script[i].height);
  }
  convert_finish (h);
}
GST_END_TEST;

GST_START_TEST (test_preload_covers_every_setting)
{
  static const gchar *const outputs[] = { "RGBA 12x12", "NV12 40x24" };
  g_autoptr (TestFrame) in = convert_frame ("NV12 40x24");

  for (guint o = 0; o < G_N_ELEMENTS (outputs); o++) {
    g_autoptr (GString) settings = g_string_new ("preload=true");
    GstHarness *h = convert_harness (settings->str, outputs[o]);

    gst_harness_set_src_caps (h, gst_caps_ref (in->caps));

    guint64 builds = test_stat (h->element, "builds");

    fail_unless (builds > 0, "Nothing was built for %s", outputs[o]);
    convert_check (h, settings->str, in);
    for (guint i = 0; i < G_N_ELEMENTS (script); i++) {
      change (h, settings, script[i].change);
      convert_check (h, settings->str, in);
      fail_unless (test_stat (h->element, "builds") == builds,
          "%s needed a build", settings->str);
    }
    convert_finish (h);
  }
}
GST_END_TEST;

GST_START_TEST (test_caps_change_on_both_sides)
{
  static const struct
  {
    const gchar *in, *out;
  } steps[] = {
    { "NV12 40x24", "RGBA 20x20" },
    { "NV12 40x24 colorimetry=bt709", NULL },
    { "NV12 40x24 colorimetry=bt709 chroma-site=cosited", NULL },
    { "NV12 40x24 pixel-aspect-ratio=1/2", NULL },
    { "NV12 40x24 " FIELDS, NULL },
    { "NV12 200x301", NULL },
    { "NV12 200x301", "NV12 64x48" },
    { "NV12 200x301", "NV12 64x48 colorimetry=1:3:5:1" },
    { "RGBA 7x5", NULL },
    { "RGBA 7x5", "RGBA" },
    { "NV12 40x24", NULL },
  };
  GstHarness *h = convert_harness ("", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_autoptr (TestFrame) in = convert_frame (steps[i].in);

    if (steps[i].out)
      convert_want (h, steps[i].out);
    convert_check (h, "", in);

    g_autoptr (GstCaps) wanted = gst_pad_query_caps (h->sinkpad, NULL);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);

    fail_unless (gst_caps_is_subset (caps, wanted), "step %u", i);
  }
  convert_finish (h);
}
GST_END_TEST;

GST_START_TEST (test_tensor_settings_change)
{
  static const gchar *const changes[] = { "normalize=true", "mean=<0.5>",
    "deviation=<0.5,0.25,2.0>", "normalize=false" };
  g_autoptr (TestFrame) in = convert_frame ("NV12 40x24");
  g_autoptr (GString) settings = g_string_new (NULL);
  GstHarness *h = convert_harness ("", "RGBP_F32LE 21x21");

  convert_check (h, "", in);
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    change (h, settings, changes[i]);
    convert_check (h, settings->str, in);
  }
  convert_finish (h);
}
GST_END_TEST;

static void
push_orientation (GstHarness *h, const gchar *orientation)
{
  fail_unless (gst_harness_push_event (h,
      gst_event_new_tag (gst_tag_list_new (
          GST_TAG_IMAGE_ORIENTATION, orientation, GST_TAG_TITLE, "Up", NULL))));
}

static void
assert_orientation (GstHarness *h, const gchar *expected)
{
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (h->sinkpad, GST_EVENT_TAG, 0);
  g_autofree gchar *orientation = NULL;
  GstTagList *tags;

  fail_unless (event);
  gst_event_parse_tag (event, &tags);
  gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation);
  assert_equals_string (orientation, expected);
  assert_equals_int (gst_tag_list_get_tag_size (tags, GST_TAG_TITLE), 1);
}

GST_START_TEST (test_auto_direction_follows_the_tag)
{
  static const gchar *const turns[][2] = { { "rotate-90", "90r" },
    { "rotate-180", "180" }, { "rotate-270", "90l" },
    { "flip-rotate-0", "horiz" }, { "flip-rotate-90", "ur-ll" },
    { "flip-rotate-180", "vert" }, { "flip-rotate-270", "ul-lr" },
    { "rotate-0", "identity" } };
  g_autoptr (TestFrame) in = convert_frame ("NV12 40x24");
  GstHarness *h = convert_harness ("video-direction=auto", "RGBA");

  convert_check (h, "", in);
  for (guint i = 0; i < G_N_ELEMENTS (turns); i++) {
    g_autofree gchar *settings =
        g_strconcat ("video-direction=", turns[i][1], NULL);

    push_orientation (h, turns[i][0]);
    convert_check (h, settings, in);
    assert_size (h, i % 2 ? 40 : 24, i % 2 ? 24 : 40);
    assert_orientation (h, "rotate-0");
  }
  convert_finish (h);
}
GST_END_TEST;

GST_START_TEST (test_other_directions_leave_the_tag_alone)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 40x24");
  GstHarness *h = convert_harness ("", "RGBA");

  convert_check (h, "", in);
  push_orientation (h, "rotate-90");
  convert_check (h, "", in);
  assert_orientation (h, "rotate-90");

  /* Downstream would otherwise turn the picture a second time. */
  g_object_set (
      h->element, "video-direction", GST_VIDEO_ORIENTATION_AUTO, NULL);
  convert_check (h, "video-direction=90r", in);
  assert_orientation (h, "rotate-0");
  convert_finish (h);
}
GST_END_TEST;

GST_START_TEST (test_a_new_stream_starts_upright)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 40x24");
  GstHarness *h = convert_harness ("video-direction=auto", "RGBA");

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  push_orientation (h, "rotate-90");
  convert_check (h, "video-direction=90r", in);
  fail_unless (gst_harness_push_event (h, gst_event_new_stream_start ("next")));
  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  convert_check (h, "", in);
  assert_size (h, 40, 24);
  convert_finish (h);
}
GST_END_TEST;

GST_START_TEST (test_times_and_flags_go_on)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 40x24 " FIELDS);
  GstHarness *h = convert_harness ("", "RGBA 20x12");
  GstBuffer *buffer = test_frame_to_buffer (in);

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  GST_BUFFER_PTS (buffer) = 3 * GST_SECOND;
  GST_BUFFER_DURATION (buffer) = GST_MSECOND;
  GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);

  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, buffer);

  assert_equals_uint64 (GST_BUFFER_PTS (out), 3 * GST_SECOND);
  assert_equals_uint64 (GST_BUFFER_DURATION (out), GST_MSECOND);
  fail_unless (GST_BUFFER_FLAG_IS_SET (out, GST_VIDEO_BUFFER_FLAG_TFF));
  convert_finish (h);
}
GST_END_TEST;

static gssize
heap_bytes (void)
{
  struct mallinfo2 heap = mallinfo2 ();

  return (gssize) (heap.uordblks + heap.hblkhd);
}

/* What an element holds after a frame. A CPU device's memory is in the heap. */
static gssize
bytes_held (const gchar *video, const gchar *out)
{
  static const gchar settings[] = "method=lanczos add-borders=false";
  g_autoptr (TestFrame) in = convert_frame (video);

  /* The compiler's memory must not count. */
  test_frame_free (convert_run (in, out, settings));

  gssize before = heap_bytes ();
  GstHarness *h = convert_harness (settings, out);

  test_frame_free (test_harness_process (h, in));

  gssize held = heap_bytes () - before;

  convert_finish (h);
  return held;
}

GST_START_TEST (test_memory_does_not_grow_with_the_ratio)
{
  /* All have the same number of pixels, or fewer. With the wrong axis first,
   * the last two would pass through 67 million. */
  static const gchar *const cases[][2] = { { "NV12 1024x1024", "RGBA 10x10" },
    { "NV12 1024x1024", "RGBA 1x1" }, { "NV12 1x1", "RGBA 512x512" },
    { "NV12 8192x2", "RGBA 2x8192" }, { "NV12 2x8192", "RGBA 8192x2" } };
  gssize limit = bytes_held ("NV12 1024x1024", "RGBA 512x512") + (2 << 20);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gssize held = bytes_held (cases[i][0], cases[i][1]);

    fail_unless (held <= limit, "%s to %s holds %zd bytes, not %zd or fewer",
        cases[i][0], cases[i][1], held, limit);
  }
}
GST_END_TEST;

static Suite *
convertlive_suite (void)
{
  Suite *suite = suite_create ("convertlive");
  TCase *tcase = test_add_device_case (suite);
  TCase *unbuilt = tcase_create ("no-programs");

  tcase_add_test (tcase, test_same_buffer_when_nothing_changes);
  tcase_add_test (tcase, test_pass_through_comes_and_goes);
  tcase_add_test (tcase, test_open_size_follows_the_settings);
  tcase_add_test (tcase, test_caps_change_on_both_sides);
  tcase_add_test (tcase, test_tensor_settings_change);
  tcase_add_test (tcase, test_auto_direction_follows_the_tag);
  tcase_add_test (tcase, test_other_directions_leave_the_tag_alone);
  tcase_add_test (tcase, test_a_new_stream_starts_upright);
  tcase_add_test (tcase, test_times_and_flags_go_on);
  tcase_add_test (tcase, test_memory_does_not_grow_with_the_ratio);
  suite_add_tcase (suite, unbuilt);
  tcase_add_test (unbuilt, test_preload_covers_every_setting);
  return suite;
}

GST_CHECK_MAIN (convertlive)
