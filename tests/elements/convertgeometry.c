/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvertscale's sizes, methods, crops, turns, fields and borders. Few pairs
 * of formats appear, as each costs a build. */

#include "convertcommon.h"

#define METHODS \
  "method={nearest-neighbour|bilinear|catrom|lanczos|area|two-tap}"
#define DIRECTIONS \
  "video-direction={identity|90r|180|90l|horiz|vert|ul-lr|ur-ll}"
#define CROP "crop-left=3 crop-right=2 crop-top=1 crop-bottom=4"
#define STRETCH "add-borders=false "

GST_START_TEST (test_worked_examples)
{
  static const struct
  {
    const gchar *in, *out, *settings, *expected;
  } cases[] = {
    { "0 80", "GRAY8 4x1", STRETCH, "0 20 60 80" },
    { "0 0 80 80", "GRAY8 2x1", STRETCH, "10 70" },
    { "0 0 80 80", "GRAY8 2x1", STRETCH "method=two-tap", "0 80" },
    { "0 30 90", "GRAY8 2x1", STRETCH "method=area", "10 70" },
    { "1 2 3 4", "GRAY8 2x1", STRETCH "method=nearest-neighbour", "2 4" },
    { "1 2 3; 4 5 6", "GRAY8", "video-direction=90r", "4 1; 5 2; 6 3" },
    { "1 2 3; 4 5 6", "GRAY8", "video-direction=90l crop-left=1", "3 6; 2 5" },
    { "7 8", "GRAY8 2x4", "background-color=0xff404040",
        "64 64; 7 8; 64 64; 64 64" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFrame) in = frame_from_text ("GRAY8", cases[i].in);
    g_autoptr (TestFrame) out =
        convert_run (in, cases[i].out, cases[i].settings);

    assert_samples (out, cases[i].expected, cases[i].settings);
  }
}
GST_END_TEST;

GST_START_TEST (test_methods_at_odd_sizes)
{
  convert_check_all (
      "NV12 {37x23|48x24} > {NV12|RGBA} "
      "{37x23|37x9|12x23|24x12|16x8|75x47|96x11} > " STRETCH METHODS);
  convert_check_all ("RGBA 37x23 > NV12 {37x23|13x9|75x47} > " STRETCH METHODS);
}
GST_END_TEST;

GST_START_TEST (test_single_pixels)
{
  convert_check_all (
      "{NV12|RGBA} {1x1|2x1|1x3|9x7} > {NV12|RGBA} "
      "{1x1|1x2|3x1|7x9} > " STRETCH "method={bilinear|lanczos}");
}
GST_END_TEST;

GST_START_TEST (test_large_ratios)
{
  convert_check_all ("NV12 300x200 > {NV12|RGBA} 3x2 > " METHODS);
  convert_check_all ("NV12 3x2 > {NV12|RGBA} 300x200 > " METHODS);
  convert_check_all ("NV12 400x3 > RGBA 4x300 > " STRETCH METHODS);
  convert_check_all ("NV12 3x400 > RGBA 300x4 > " STRETCH METHODS);
  convert_check_all ("NV12 {20000x2|2x20000} > RGBA 1x1 > " METHODS);
  convert_check_all ("NV12 1x1 > RGBA {20000x2|2x20000} > " STRETCH METHODS);
}
GST_END_TEST;

/* A float32 place this far out is too coarse for the tolerance. */
GST_START_TEST (test_longest_sides)
{
  convert_check_all ("GRAY8 32768x2 > GRAY8 {32767x2|20011x1} > " STRETCH
                     "method={nearest-neighbour|catrom}");
  convert_check_all ("GRAY8 2x20011 > GRAY8 2x32768 > " STRETCH
                     "method={nearest-neighbour|catrom}");
}
GST_END_TEST;

GST_START_TEST (test_crops_and_directions)
{
  convert_check_all ("NV12 {22x16|21x15} chroma-site=mpeg2 > {NV12|RGBA} > "
                     "{|" CROP "|crop-left=2 crop-top=4} " DIRECTIONS);
  convert_check_all (
      "{NV12|RGBA} 40x24 > NV12 {10x6|51x33} > " STRETCH "{|" CROP
      "} method={nearest-neighbour|catrom} " DIRECTIONS);
  convert_check_all ("NV12 6x6 > RGBA {1x1|5x5} > method=lanczos "
                     "{crop-left=5|crop-right=5} {crop-top=5|crop-bottom=5}");
}
GST_END_TEST;

GST_START_TEST (test_fields)
{
  convert_check_all (
      "{NV12|RGBA} 18x24 " FIELDS " > {NV12|RGBA} > "
      "{|crop-top=4|" CROP "} video-direction={identity|vert|180}");
  convert_check_all ("NV12 18x{24|22|21} " FIELDS " > {NV12|RGBA} "
                     "{18x12|9x50|30x7} > " STRETCH METHODS);
  convert_check_all ("NV12 32x12 " FIELDS " > {NV12|RGBA} 20x{22|30}");
}
GST_END_TEST;

GST_START_TEST (test_fields_do_not_mix)
{
  g_autoptr (TestFrame) in = convert_frame ("GRAY8 1x6 " FIELDS);

  set_samples (in, "10; 200; 10; 200; 10; 200");

  g_autoptr (TestFrame) out =
      convert_run (in, "GRAY8 1x4", STRETCH "method=lanczos crop-top=1");

  assert_samples (out, "10; 200; 10; 200", "fields");
}
GST_END_TEST;

GST_START_TEST (test_mixed_interlacing_follows_the_buffer_flag)
{
  g_autoptr (TestFrame) in = convert_frame ("NV12 36x20 interlace-mode=mixed");
  GstHarness *h = convert_harness ("", "RGBA 30x30");

  for (guint i = 0; i < 2; i++) {
    GstBuffer *flagged = test_frame_to_buffer (in);

    convert_check (h, "", in);

    RefConversion conversion = convert_negotiated (h, "");

    conversion.interlaced = TRUE;
    GST_BUFFER_FLAG_SET (flagged, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    assert_equals_int (gst_harness_push (h, flagged), GST_FLOW_OK);
    convert_expect (h, &conversion, in);
  }
  convert_finish (h);
}
GST_END_TEST;

GST_START_TEST (test_borders)
{
  convert_check_all ("NV12 {64x36|36x64|200x2|1x90} > {NV12|RGBA} "
                     "{40x40|33x27|1x1|3x50} > background-color=0x80c04020 "
                     "video-direction={identity|90r}");
  convert_check_all (
      "NV12 36x24 pixel-aspect-ratio={1/1|16/11|1/2} > RGBA 40x30 "
      "pixel-aspect-ratio={1/1|4/3} > "
      "video-direction={identity|90l} {|" CROP "}");
  /* The same shape needs no border, whatever the chroma's grid. */
  convert_check_all ("NV12 14x10 {|" FIELDS "} > NV12 {7x5|21x15}");
}
GST_END_TEST;

GST_START_TEST (test_memory_layouts)
{
  static const TestFrameSpec layouts[] = {
    { .stride = 173 },
    { .stride = 256, .plane_gap = 3 },
    { .bottom_up = TRUE },
    { .misalignment = 1 },
    { .misalignment = 36, .split = TEST_SPLIT_PLANES },
    { .split = TEST_SPLIT_ANYWHERE },
  };
  static const gchar *const outputs[] = { "NV12 37x11", "RGBA 20x20" };

  for (guint i = 0; i < 4 * G_N_ELEMENTS (layouts); i++) {
    TestFrameSpec spec = layouts[i / 4];

    spec.format = i % 2 ? "RGBA" : "NV12";
    spec.width = 37;
    spec.height = 11;

    g_autoptr (TestFrame) in = test_frame_new (&spec);
    g_autofree gchar *difference = convert_try (in, outputs[i / 2 % 2], "");

    fail_if (difference, "%s", difference);
  }
}
GST_END_TEST;

static void
push_cropped (GstHarness *h, TestFrame *in, RefRectangle part)
{
  GstBuffer *buffer = test_frame_to_buffer (in);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  *crop = (GstVideoCropMeta){ crop->meta, part.start[REF_ACROSS],
    part.start[REF_DOWN], part.size[REF_ACROSS], part.size[REF_DOWN] };
  assert_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
}

GST_START_TEST (test_crop_meta_comes_before_the_crop)
{
  static const RefRectangle parts[] = { { { 6, 4 }, { 22, 10 } },
    { { 7, 3 }, { 9, 17 } }, { { 0, 0 }, { 40, 20 } },
    { { 0, 0 }, { 39, 20 } } };
  static const gchar *const settings[] = { "", CROP " video-direction=90r" };
  /* The last would pass through without the meta. */
  static const gchar *const outputs[] = { "RGBA 30x30", "NV12 40x20" };
  g_autoptr (TestFrame) in = convert_frame ("NV12 40x20");

  for (guint i = 0; i < 4; i++) {
    GstHarness *h = convert_harness (settings[i % 2], outputs[i / 2]);

    convert_check (h, settings[i % 2], in);
    for (guint p = 0; p < G_N_ELEMENTS (parts); p++) {
      RefConversion conversion = convert_negotiated (h, settings[i % 2]);

      conversion.crop_meta = parts[p];
      push_cropped (h, in, parts[p]);
      convert_expect (h, &conversion, in);
    }
    convert_check (h, settings[i % 2], in);

    push_cropped (h, in, parts[0]);

    g_autoptr (GstBuffer) out = gst_harness_pull (h);

    fail_if (gst_buffer_get_video_crop_meta (out));
    convert_finish (h);
  }
}
GST_END_TEST;

GST_START_TEST (test_crop_meta_of_the_caps_size_places_the_frame)
{
  g_autoptr (TestFrame) whole =
      test_frame_new (&(TestFrameSpec){ "NV12", 40, 20, .plane_gap = 4 });
  g_autoptr (TestFrame) part =
      pipeline_run ("videocrop left=6 top=4 right=12 bottom=6", whole);
  GstHarness *h = convert_harness (CROP, "RGBA 30x30");

  gst_harness_set_src_caps (h, gst_caps_ref (part->caps));
  push_cropped (h, whole, (RefRectangle){ { 6, 4 }, { 22, 10 } });

  RefConversion conversion = convert_negotiated (h, CROP);

  convert_expect (h, &conversion, part);
  convert_finish (h);
}
GST_END_TEST;

static Suite *
convertgeometry_suite (void)
{
  Suite *suite = suite_create ("convertgeometry");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_worked_examples);
  tcase_add_test (tcase, test_methods_at_odd_sizes);
  tcase_add_test (tcase, test_single_pixels);
  tcase_add_test (tcase, test_large_ratios);
  tcase_add_test (tcase, test_longest_sides);
  tcase_add_test (tcase, test_crops_and_directions);
  tcase_add_test (tcase, test_fields);
  tcase_add_test (tcase, test_fields_do_not_mix);
  tcase_add_test (tcase, test_mixed_interlacing_follows_the_buffer_flag);
  tcase_add_test (tcase, test_borders);
  tcase_add_test (tcase, test_memory_layouts);
  tcase_add_test (tcase, test_crop_meta_comes_before_the_crop);
  tcase_add_test (tcase, test_crop_meta_of_the_caps_size_places_the_frame);
  return suite;
}

GST_CHECK_MAIN (convertgeometry)
