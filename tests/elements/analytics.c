/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Boxes from GstAnalyticsRelationMeta, or a warning where it cannot be read. */

#include "common.h"

#define FILTER "clconvolve effect=pixelate cells=2 roi-meta=face,plate"

static TestFrame *
new_frame (void)
{
  return test_frame_new (&(TestFrameSpec){ "NV12", 128, 64, .seed = 1 });
}

/* @buffer holds @in, and must be worked on in just these boxes. */
static void
check (GstHarness *h, TestFrame *in, GstBuffer *buffer, const RefRegion *boxes,
    guint count)
{
  assert_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);

  g_autoptr (TestFrame) out = test_harness_pull (h);

  in->picture.regions = boxes;
  in->picture.n_regions = count;
  assert_matches_reference (FILTER, in, out);
}

#ifdef HAVE_ANALYTICS

#include <gst/analytics/analytics.h>

static void
add_object (GstBuffer *buffer, const RefRegion *box, gfloat angle)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);

  fail_unless (gst_analytics_relation_meta_add_oriented_od_mtd (
      meta ? meta : gst_buffer_add_analytics_relation_meta (buffer),
      g_quark_from_string (box->label), (gint) box->x, (gint) box->y,
      (gint) box->width, (gint) box->height, angle, 1, NULL));
}

GST_START_TEST (test_detections_beside_region_metas)
{
  static const RefRegion boxes[] = { { "face", 90, 5, 20, 20 },
    { "Face", -4, 3, 20, 17 }, { "plate", 40, 50, 31, 20 },
    { "car", 30, 20, 60, 40 } };
  g_autoptr (TestFrame) in = new_frame ();
  GstHarness *h = test_harness_new (FILTER);
  GstBuffer *buffer = test_frame_to_buffer (in);

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  gst_buffer_add_video_region_of_interest_meta (
      buffer, boxes->label, boxes->x, boxes->y, boxes->width, boxes->height);
  for (guint i = 1; i < G_N_ELEMENTS (boxes); i++)
    add_object (buffer, &boxes[i], 0);
  check (h, in, buffer, boxes, 3);
  assert_equals_uint64 (test_stat (h->element, "regions"), 3);
  test_expect_warning (h->element, "\"car\"");
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_rotated_box_counts_as_its_bounds)
{
  static const RefRegion box = { "face", 40, 22, 40, 20 };
  static const struct
  {
    gfloat angle;
    RefRegion bounds;
  } turns[] = {
    { G_PI_2, { "face", 50, 12, 20, 40 } },
    { G_PI, { "face", 40, 22, 40, 20 } },
    /* Each side becomes 60 / sqrt (2), or 42.4. */
    { G_PI_4, { "face", 38, 10, 44, 44 } },
  };
  g_autoptr (TestFrame) in = new_frame ();
  GstHarness *h = test_harness_new (FILTER);
  GstBuffer *buffer = test_frame_to_buffer (in);

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  add_object (buffer, &box, turns[__i__].angle);
  check (h, in, buffer, &turns[__i__].bounds, 1);
  test_harness_free (h);
}
GST_END_TEST;

#define BOXES "ssd-mobilenet-v1-variant-1-out-boxes"
#define SCORES \
  "ultra-lightweight-face-detection-rfb-320-v1-variant-1-out-scores"

static GstTensor *
new_tensor (const gchar *id, const gfloat *values, gsize rows, gsize columns)
{
  gsize dims[] = { 1, rows, columns };

  return gst_tensor_new_simple (g_quark_from_string (id),
      GST_TENSOR_DATA_TYPE_FLOAT32,
      gst_buffer_new_memdup (values, rows * columns * sizeof (gfloat)),
      GST_TENSOR_DIM_ORDER_ROW_MAJOR, G_N_ELEMENTS (dims), dims);
}

/* The tensors stand for a network's output: corners, and the scores of
 * background and face. */
GST_START_TEST (test_behind_a_tensor_decoder)
{
  static const gfloat corners[] = { 0.25f, 0.25f, 0.5f, 0.75f, 0.75f, 0.25f,
    0.875f, 0.5f };
  static const gfloat scores[] = { 0.1f, 0.9f, 0.9f, 0.1f };
  static const RefRegion face = { "face", 32, 16, 32, 32 };
  g_autoptr (TestFrame) in = new_frame ();
  GstHarness *h =
      test_harness_new ("ultralightfacedetectortensordec ! " FILTER);
  g_autoptr (GstCaps) decoded = gst_pad_peer_query_caps (h->srcpad, in->caps);
  GstBuffer *buffer = test_frame_to_buffer (in);
  GstTensor **tensors = g_new (GstTensor *, 2);

  tensors[0] = new_tensor (BOXES, corners, 2, 4);
  tensors[1] = new_tensor (SCORES, scores, 2, 2);
  gst_tensor_meta_set (gst_buffer_add_tensor_meta (buffer), 2, tensors);
  gst_harness_set_src_caps (h, gst_caps_fixate (g_steal_pointer (&decoded)));
  check (h, in, buffer, &face, 1);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

#else

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

GST_START_TEST (test_unreadable_detections_warn_once)
{
  static const gchar *tags[] = { NULL };
  const GstMetaInfo *stand_in = gst_meta_register (
      gst_meta_api_type_register ("GstAnalyticsRelationMetaAPI", tags),
      "GstAnalyticsRelationMeta", sizeof (GstMeta), init_meta, NULL, NULL);
  g_autoptr (TestFrame) in = new_frame ();
  GstHarness *h = test_harness_new (FILTER);

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  for (guint i = 0; i < 3; i++) {
    GstBuffer *buffer = test_frame_to_buffer (in);

    gst_buffer_add_meta (buffer, stand_in, NULL);
    check (h, in, buffer, NULL, 0);
  }
  test_expect_warning (h->element, "without GStreamer's analytics library");
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

#endif

static Suite *
analytics_suite (void)
{
  Suite *suite = suite_create ("analytics");
  TCase *tcase = test_add_device_case (suite);

#ifdef HAVE_ANALYTICS
  tcase_add_test (tcase, test_detections_beside_region_metas);
  tcase_add_loop_test (tcase, test_rotated_box_counts_as_its_bounds, 0, 3);
  tcase_add_test (tcase, test_behind_a_tensor_decoder);
#else
  tcase_add_test (tcase, test_unreadable_detections_warn_once);
#endif
  return suite;
}

GST_CHECK_MAIN (analytics)
