/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Boxes over time: labels, holding, missing boxes, and their counts. */

#include "common.h"

#define PIXELATE "clconvolve effect=pixelate cells=2"
#define BLACK "clthreshtop value=0"

static TestFrame *
frame_with (const gchar *format, guint width, guint height,
    const RefRegion *boxes, guint count)
{
  return test_frame_new (&(TestFrameSpec){ format, width, height, .seed = count,
      .regions = boxes, .n_regions = count });
}

/* The frame has the first @attached boxes, and must be worked on in all. */
static void
check (GstHarness *h, const gchar *filter, guint width, const RefRegion *boxes,
    guint attached, guint in_force)
{
  g_autoptr (TestFrame) in =
      frame_with ("NV12", width, width / 2, boxes, attached);
  g_autoptr (TestFrame) out = test_harness_process (h, in);

  in->picture.n_regions = in_force;
  assert_matches_reference (filter, in, out);
}

GST_START_TEST (test_labels_in_any_spelling)
{
  static const RefRegion boxes[] = { { "Face", 2, 2, 6, 6 },
    { "licence plate", 20, 2, 9, 5 }, { "car", 12, 9, 9, 5 } };
  static const gchar *const lists[] = { "face,licenceplate",
    "face;licence_plate", "face | Licence-Plate", " FACE , Licence Plate,",
    "face,\xc2\xa0licence\tplate\r\n" };

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++) {
    GstHarness *h = test_harness_new (BLACK);

    g_object_set (h->element, "roi-meta", lists[i], NULL);
    check (h, BLACK " roi-meta=*", 32, boxes, 3, 2);
    test_expect_warning (h->element, "labelled \"car\".");
    check (h, BLACK " roi-meta=*", 32, boxes, 3, 2);
    test_expect_no_complaint (h->element);
    g_object_set (h->element, "roi-meta", " , ", NULL);
    test_expect_warning (h->element, "names no label");
    test_harness_free (h);
  }
}
GST_END_TEST;

GST_START_TEST (test_boxes_are_held_then_missed)
{
  static const RefRegion face = { "face", 5, 3, 10, 9 };
  const gchar *filter =
      PIXELATE " roi-meta=face roi-margin=0.2 roi-missing=all";
  GstHarness *h = test_harness_new (filter);

  g_object_set (h->element, "roi-hold", 2, NULL);
  check (h, filter, 32, &face, 0, 0);
  check (h, filter, 32, &face, 1, 1);
  check (h, filter, 32, &face, 0, 1);
  check (h, filter, 32, &face, 0, 1);
  check (h, filter, 32, &face, 0, 0);
  assert_equals_uint64 (test_stat (h->element, "regions"), 3);
  assert_equals_uint64 (test_stat (h->element, "frames-without-region"), 2);

  /* A flush forgets them. */
  GstSegment segment;
  gst_segment_init (&segment, GST_FORMAT_TIME);
  check (h, filter, 32, &face, 1, 1);
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  check (h, filter, 32, &face, 0, 0);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_held_boxes_follow_the_size)
{
  static const RefRegion face = { "face", 5, 3, 10, 9 };
  static const RefRegion doubled = { "face", 10, 6, 20, 18 };
  static const RefRegion halved = { "face", 2, 1, 6, 5 };
  GstHarness *h = test_harness_new (PIXELATE " roi-meta=face roi-hold=5");

  check (h, PIXELATE " roi-meta=face", 32, &face, 1, 1);
  check (h, PIXELATE " roi-meta=face", 64, &doubled, 0, 1);
  check (h, PIXELATE " roi-meta=face", 16, &halved, 0, 1);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

/* A detector may have marked only the frame that QoS then drops. */
GST_START_TEST (test_dropped_frame_still_gives_its_boxes)
{
  static const RefRegion face = { "face", 5, 3, 10, 9 };
  g_autoptr (TestFrame) late = frame_with ("NV12", 32, 16, &face, 1);
  GstHarness *h = test_harness_new (BLACK " roi-meta=face roi-hold=1");
  GstBuffer *buffer = test_frame_to_buffer (late);

  check (h, BLACK " roi-meta=face", 32, &face, 0, 0);
  gst_harness_push_upstream_event (
      h, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1, GST_SECOND, 0));
  GST_BUFFER_PTS (buffer) = 0;
  gst_harness_push (h, buffer);
  assert_equals_int (gst_harness_buffers_in_queue (h), 0);
  check (h, BLACK " roi-meta=face", 32, &face, 0, 1);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_held_boxes_are_bounded_and_stay_covered)
{
  enum
  {
    FRAMES = 30,
    BOXES = 1000,
  };
  g_autofree RefRegion *boxes = g_new (RefRegion, BOXES);
  GstHarness *h = test_harness_new (BLACK " roi-meta=* roi-hold=1000");
  g_autoptr (TestFrame) out = NULL;
  guint64 before = 0;

  for (guint y = 0; y < FRAMES; y++) {
    for (guint x = 0; x < BOXES; x++)
      boxes[x] = (RefRegion){ "dot", 2 * x, 2 * y, 1, 1 };

    g_autoptr (TestFrame) in =
        frame_with ("GRAY8", 2 * BOXES, 2 * FRAMES, boxes, BOXES);
    before = test_stat (h->element, "regions");
    g_clear_pointer (&out, test_frame_free);
    out = test_harness_process (h, in);
  }

  fail_unless (test_stat (h->element, "regions") - before < 6000);
  for (guint i = 0; i < FRAMES * BOXES; i++)
    assert_equals_float (sample_at (out, 0, i % BOXES * 2, i / BOXES * 2), 0);
  test_harness_free (h);
}
GST_END_TEST;

/* They overlap, and leave the frame on every side. */
GST_START_TEST (test_many_boxes)
{
  static const gchar *const filters[] = { PIXELATE,
    "clconvolve effect=pixelate cells=9", PIXELATE " roi-invert=true",
    "clconvolve effect=gaussian", "clmagnitude roi-invert=true" };
  static const gchar *const formats[] = { "I420", "NV12", "RGBA", "YUY2", "RGB",
    "P010_10LE", "RGB_F32LE" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  RefRegion boxes[120];

  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++)
    boxes[i] = (RefRegion){ "face", g_rand_int_range (rand, -20, 150),
      g_rand_int_range (rand, -20, 70), g_rand_int_range (rand, 1, 45),
      g_rand_int_range (rand, 1, 30) };

  for (guint i = 0; i < G_N_ELEMENTS (filters) * G_N_ELEMENTS (formats); i++) {
    g_autofree gchar *filter = g_strconcat (
        filters[i % G_N_ELEMENTS (filters)], " roi-meta=face", NULL);

    /* Less than a frame of boxes, and more. */
    for (guint count = 40; count <= G_N_ELEMENTS (boxes); count *= 3) {
      g_autoptr (TestFrame) in = frame_with (
          formats[i / G_N_ELEMENTS (filters)], 151, 71, boxes, count);
      g_autoptr (TestFrame) out = run_filter (filter, in, NULL);

      assert_matches_reference (filter, in, out);
    }
  }
}
GST_END_TEST;

/* A CPU does these in several strips, bands and spans. */
GST_START_TEST (test_large_boxes)
{
  static const gchar *const formats[] = { "I420", "NV12", "RGBA", "RGB",
    "P010_10LE", "RGB_F32LE" };
  static const guint cells[] = { 1, 19, 64, 255 };
  static const RefRegion boxes[] = { { "face", 3, 5, 1190, 130 },
    { "face", 1101, 31, 150, 150 }, { "face", 7, 60, 33, 90 } };

  for (guint i = 0; i < G_N_ELEMENTS (cells) * G_N_ELEMENTS (formats); i++) {
    g_autofree gchar *filter =
        g_strdup_printf ("clconvolve effect=pixelate cells=%u roi-meta=face",
            cells[i % G_N_ELEMENTS (cells)]);
    g_autoptr (TestFrame) in = frame_with (formats[i / G_N_ELEMENTS (cells)],
        1203, 141, boxes, G_N_ELEMENTS (boxes));
    g_autoptr (TestFrame) out = run_filter (filter, in, NULL);

    assert_matches_reference (filter, in, out);
  }
}
GST_END_TEST;

GST_START_TEST (test_pixelate_by_hand)
{
  g_autoptr (TestFrame) in =
      frame_from_text ("GRAY8", "1 3 10 20 7; 5 8 30 40 9; 2 4 6 9 100");
  g_autoptr (TestFrame) out =
      run_filter ("clconvolve effect=pixelate cells=3", in, NULL);

  assert_samples (
      out, "12 12 12 12 39; 12 12 12 12 39; 12 12 12 12 39", "pixelate");
}
GST_END_TEST;

/* The mean is a half, or less by far too little for a float to tell. */
GST_START_TEST (test_large_cell_rounds_exactly)
{
  const guint side = 300, level = 65000;

  for (guint less = 0; less <= 1; less++) {
    g_autoptr (TestFrame) in = frame_with ("GRAY16_LE", side, side, NULL, 0);

    for (guint i = 0; i < side * side; i++)
      ref_picture_set (&in->picture, 0, i % side, i / side,
          (RefSample){ .re = level + (i < side * side / 2 - less) });

    g_autoptr (TestFrame) out =
        run_filter ("clconvolve effect=pixelate cells=1", in, NULL);
    assert_equals_int (sample_at (out, 0, 7, 7), level + 1 - less);
  }
}
GST_END_TEST;

GST_START_TEST (test_new_size_under_a_rectangle_warns)
{
  const gchar *filter = PIXELATE " roi-x=4 roi-width=8";
  GstHarness *h = test_harness_new (filter);

  check (h, filter, 32, NULL, 0, 0);
  test_expect_no_complaint (h->element);
  check (h, filter, 64, NULL, 0, 0);
  test_expect_warning (h->element, "from 32x16 to 64x32");
  check (h, filter, 64, NULL, 0, 0);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

/* Whether all of the frame's top left 4x4 pixels have one colour. */
static gboolean
hides_corner (const TestFrame *out)
{
  gboolean flat = TRUE;

  for (guint i = 0; i < 16; i++) {
    flat &= sample_at (out, 0, i % 4, i / 4) == sample_at (out, 0, 0, 0) &&
        sample_at (out, 1, i % 2, i / 8) == sample_at (out, 1, 0, 0);
  }
  return flat;
}

GST_START_TEST (test_pixelate_hides_by_default)
{
  static const RefRegion small = { "face", 0, 0, 8, 8 };
  static const RefRegion medium = { "face", 0, 0, 16, 16 };
  static const struct
  {
    const gchar *before, *settings;
    const RefRegion *box;
  } cases[] = {
    { "identity", "roi-meta=face", NULL },
    { "identity", "roi-meta=fcae", &small },
    { "identity", "roi-meta=face", &small },
    { "identity", "roi-meta=face", &medium },
    { "identity", "strength=0", NULL },
    { "identity", "strength=0.5 threshold=200", NULL },
    { "identity", "roi-invert=true", NULL },
    { "videocrop right=2", "roi-meta=face", &medium },
    { "videobox right=2", "roi-meta=face", &medium },
    { "videoflip method=upper-left-diagonal", "roi-meta=face", &medium },
    { "deinterlace mode=interlaced method=linear", "roi-meta=face", &medium },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *launch =
        g_strdup_printf ("%s ! clconvolve effect=pixelate %s", cases[i].before,
            cases[i].settings);
    g_autoptr (TestFrame) in =
        frame_with ("I420", 32, 16, cases[i].box, cases[i].box != NULL);
    g_autoptr (TestFrame) out = run_with_idle_settings (launch, in, NULL);

    fail_unless (!hides_corner (in) && hides_corner (out), "%s", launch);
  }
}
GST_END_TEST;

GST_START_TEST (test_held_boxes_never_uncover_the_background)
{
  enum
  {
    FRAMES = 8,
    BOXES = 1000,
  };
  g_autofree RefRegion *boxes = g_new (RefRegion, BOXES);
  GstHarness *h =
      test_harness_new (BLACK " roi-meta=* roi-hold=1000 roi-invert=true");

  for (guint y = 0; y < FRAMES; y++) {
    for (guint x = 0; x < BOXES; x++)
      boxes[x] = (RefRegion){ "dot", 2 * x, y, 1, 1 };

    g_autoptr (TestFrame) in =
        frame_with ("GRAY8", 2 * BOXES, FRAMES, boxes, BOXES);
    g_autoptr (TestFrame) out = test_harness_process (h, in);
    for (guint i = 0; i < FRAMES * BOXES; i++)
      assert_equals_float (sample_at (out, 0, i % BOXES * 2 + 1, i / BOXES), 0);
    assert_equals_float (sample_at (out, 0, 2, y), sample_at (in, 0, 2, y));
  }
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_clearing_an_inverted_rectangle_warns_each_time)
{
  GstHarness *h = test_harness_new (BLACK " roi-invert=true");

  for (guint i = 0; i < 2; i++) {
    g_object_set (h->element, "roi-width", 8, NULL);
    check (h, BLACK " roi-invert=true roi-width=8", 32, NULL, 0, 0);
    test_expect_no_complaint (h->element);
    g_object_set (h->element, "roi-width", 0, NULL);
    check (h, BLACK " roi-invert=true", 32, NULL, 0, 0);
    test_expect_warning (h->element, "leaves nothing to work on");
  }
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
regions_suite (void)
{
  Suite *suite = suite_create ("regions");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_labels_in_any_spelling);
  tcase_add_test (tcase, test_boxes_are_held_then_missed);
  tcase_add_test (tcase, test_held_boxes_follow_the_size);
  tcase_add_test (tcase, test_dropped_frame_still_gives_its_boxes);
  tcase_add_test (tcase, test_held_boxes_are_bounded_and_stay_covered);
  tcase_add_test (tcase, test_many_boxes);
  tcase_add_test (tcase, test_large_boxes);
  tcase_add_test (tcase, test_pixelate_by_hand);
  tcase_add_test (tcase, test_large_cell_rounds_exactly);
  tcase_add_test (tcase, test_new_size_under_a_rectangle_warns);
  tcase_add_test (tcase, test_pixelate_hides_by_default);
  tcase_add_test (tcase, test_held_boxes_never_uncover_the_background);
  tcase_add_test (tcase, test_clearing_an_inverted_rectangle_warns_each_time);
  return suite;
}

GST_CHECK_MAIN (regions)
