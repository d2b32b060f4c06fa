/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Boxes move with clconvertscale's picture. */

#include "convertcommon.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define INPUT "NV12 64x36"

static const RefRegion boxes[] = { { "face", 10, 8, 20, 12 },
  { "whole", 0, 0, 64, 36 }, { "dot", 33, 17, 1, 1 }, { "corner", 0, 0, 5, 3 },
  { "past", 55, 30, 40, 40 }, { "outside", 64, 2, 4, 4 },
  { "huge", 20, 20, G_MAXINT, G_MAXINT } };

static const struct
{
  const gchar *out, *settings;
} cases[] = {
  { "RGBA 32x18", "" },
  { "RGBA 40x40", "" },
  { "NV12 151x47", "" },
  { "RGBA 7x100", "add-borders=false" },
  { "RGBA", "crop-left=5 crop-top=3 crop-right=7" },
  { "RGBA", "video-direction=90r" },
  { "RGBA 50x50", "video-direction=90l crop-left=12" },
  { "RGBA 50x50", "video-direction=180 crop-bottom=7" },
  { "RGBA 50x50", "video-direction=horiz crop-right=30" },
  { "RGBA 50x50", "video-direction=vert crop-top=1" },
  { "NV12 50x50", "video-direction=ul-lr crop-left=1" },
  { "NV12 50x50", "video-direction=ur-ll crop-top=9" },
  { "RGBP_F32LE 21x21", "" },
};

static RefRectangle
rectangle (gint64 x, gint64 y, gint64 width, gint64 height)
{
  return (RefRectangle){ { x, y }, { width, height } };
}

static void
append_box (GString *text, const gchar *label, RefRectangle box)
{
  g_string_append_printf (text, "%s %dx%d at %d,%d; ", label,
      (gint) box.size[REF_ACROSS], (gint) box.size[REF_DOWN],
      (gint) box.start[REF_ACROSS], (gint) box.start[REF_DOWN]);
}

static gchar *
list_expected (const RefConversion *conversion)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
    RefRectangle box =
        rectangle (boxes[i].x, boxes[i].y, boxes[i].width, boxes[i].height);

    if (ref_conversion_move_box (conversion, &box))
      append_box (text, boxes[i].label, box);
  }
  return g_string_free (text, FALSE);
}

static gchar *
list_regions (GstBuffer *buffer)
{
  GString *text = g_string_new (NULL);

  for (gint id = 0; id < (gint) G_N_ELEMENTS (boxes); id++) {
    const GstVideoRegionOfInterestMeta *meta =
        gst_buffer_get_video_region_of_interest_meta_id (buffer, id);

    if (meta)
      append_box (text, g_quark_to_string (meta->roi_type),
          rectangle (meta->x, meta->y, meta->w, meta->h));
  }
  return g_string_free (text, FALSE);
}

static GstVideoRegionOfInterestMeta *
add_region (GstBuffer *buffer, gint id)
{
  GstVideoRegionOfInterestMeta *meta =
      gst_buffer_add_video_region_of_interest_meta (buffer, boxes[id].label,
          boxes[id].x, boxes[id].y, boxes[id].width, boxes[id].height);

  meta->id = id;
  return meta;
}

static void
add_regions (GstBuffer *buffer)
{
  for (gint id = 0; id < (gint) G_N_ELEMENTS (boxes); id++)
    add_region (buffer, id);
}

static void
check_cases (void (*add) (GstBuffer *), gchar *(*list) (GstBuffer *) )
{
  g_autoptr (TestFrame) in = convert_frame (INPUT);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *h = convert_harness (cases[i].settings, cases[i].out);

    gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
    for (guint cropped = 0; cropped < 2; cropped++) {
      RefConversion conversion = convert_negotiated (h, cases[i].settings);
      g_autoptr (GstBuffer) buffer = test_frame_to_buffer (in);

      if (cropped) {
        GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

        *crop = (GstVideoCropMeta){ crop->meta, 8, 3, 50, 30 };
        conversion.crop_meta = rectangle (8, 3, 50, 30);
      }
      add (buffer);

      g_autofree gchar *before = list (buffer);
      g_autoptr (GstBuffer) out =
          gst_harness_push_and_pull (h, gst_buffer_ref (buffer));
      g_autofree gchar *after = list (buffer);
      g_autofree gchar *actual = list (out);
      g_autofree gchar *expected = list_expected (&conversion);

      fail_unless (g_str_equal (actual, expected),
          "To %s with %s%s: %s, not %s", cases[i].out, cases[i].settings,
          cropped ? " and a crop meta" : "", actual, expected);
      assert_equals_string (after, before);
    }
    convert_finish (h);
  }
}

GST_START_TEST (test_regions_move)
{
  check_cases (add_regions, list_regions);
}
GST_END_TEST;

GST_START_TEST (test_letterboxed_region_keeps_its_details)
{
  g_autoptr (TestFrame) in = convert_frame (INPUT);
  GstHarness *h = convert_harness ("", "RGBA 32x32");
  GstBuffer *buffer = test_frame_to_buffer (in);
  GstVideoRegionOfInterestMeta *meta = add_region (buffer, 2);

  meta->parent_id = 7;
  gst_video_region_of_interest_meta_add_param (
      meta, gst_structure_new_empty ("detection"));
  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));

  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, buffer);
  g_autofree gchar *actual = list_regions (out);

  assert_equals_string (actual, "dot 1x1 at 16,15; ");
  assert_equals_int (
      gst_buffer_get_n_meta (out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
      1);
  meta = gst_buffer_get_video_region_of_interest_meta_id (out, 2);
  assert_equals_int (meta->parent_id, 7);
  fail_unless (gst_video_region_of_interest_meta_get_param (meta, "detection"));
  convert_finish (h);
}
GST_END_TEST;

#ifdef HAVE_ANALYTICS

static void
add_objects (GstBuffer *buffer)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_add_analytics_relation_meta (buffer);

  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++)
    fail_unless (gst_analytics_relation_meta_add_od_mtd (meta,
        g_quark_from_string (boxes[i].label), (gint) boxes[i].x,
        (gint) boxes[i].y, (gint) boxes[i].width, (gint) boxes[i].height, 0.75f,
        NULL));
}

/* An object cannot leave its meta, so an empty one counts as dropped. */
static gchar *
list_objects (GstBuffer *buffer)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);
  GString *text = g_string_new (NULL);
  gpointer state = NULL;
  GstAnalyticsODMtd object;

  while (meta &&
      gst_analytics_relation_meta_iterate (
          meta, &state, gst_analytics_od_mtd_get_mtd_type (), &object)) {
    gint x, y, width, height;
    gfloat confidence;

    fail_unless (gst_analytics_od_mtd_get_location (
        &object, &x, &y, &width, &height, &confidence));
    assert_equals_float (confidence, 0.75);
    if (width > 0 && height > 0)
      append_box (text,
          g_quark_to_string (gst_analytics_od_mtd_get_obj_type (&object)),
          rectangle (x, y, width, height));
  }
  return g_string_free (text, FALSE);
}

GST_START_TEST (test_detections_move)
{
  check_cases (add_objects, list_objects);
}
GST_END_TEST;

#endif

static Suite *
convertboxes_suite (void)
{
  Suite *suite = suite_create ("convertboxes");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_regions_move);
  tcase_add_test (tcase, test_letterboxed_region_keeps_its_details);
#ifdef HAVE_ANALYTICS
  tcase_add_test (tcase, test_detections_move);
#endif
  return suite;
}

GST_CHECK_MAIN (convertboxes)
