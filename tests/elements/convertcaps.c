/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clconvertscale negotiates. No frame is pushed, so nothing is built. */

#include "convertcommon.h"

#define RAW "video/x-raw,"
#define SQUARE ",pixel-aspect-ratio=1/1"

static GstCaps *
negotiate (const gchar *launch, const gchar *video, const gchar *downstream)
{
  g_autoptr (TestFrame) in = convert_frame (video);
  GstHarness *h = test_harness_new (launch);

  gst_harness_set_sink_caps_str (h, downstream);
  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));

  GstCaps *caps = gst_pad_get_current_caps (h->sinkpad);

  fail_unless (caps, "%s made nothing of %s for %s", launch, video, downstream);
  convert_finish (h);
  return caps;
}

static gchar *
negotiate_shape (
    const gchar *launch, const gchar *video, const gchar *downstream)
{
  g_autoptr (GstCaps) caps = negotiate (launch, video, downstream);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  return g_strdup_printf ("%s %dx%d %d/%d",
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"),
      info.width, info.height, info.par_n, info.par_d);
}

static void
compare_with_stock (
    const gchar *const *inputs, const gchar *const *outputs, const gchar *more)
{
  guint failures = 0;

  for (; *inputs; inputs++) {
    for (const gchar *const *out = outputs; *out; out++) {
      g_autofree gchar *caps = g_strconcat (*out, more, NULL);
      g_autofree gchar *ours =
          negotiate_shape ("clconvertscale", *inputs, caps);
      g_autofree gchar *stock =
          negotiate_shape ("videoconvertscale", *inputs, caps);

      if (!g_str_equal (ours, stock)) {
        g_printerr ("%s for %s gives %s, not %s\n", *inputs, *out, ours, stock);
        failures++;
      }
    }
  }
  fail_unless (failures == 0, "%u cases differ", failures);
}

GST_START_TEST (test_sizes_are_videoconvertscales)
{
  static const gchar *const inputs[] = { "I420 320x180", "I420 101x77",
    "I420 180x144 pixel-aspect-ratio=16/11", NULL };
  static const gchar *const outputs[] = { "video/x-raw", RAW "width=160",
    RAW "height=100", RAW "width=64,height=64", RAW "width=150" SQUARE,
    RAW "height=100" SQUARE, RAW "width=64,height=64" SQUARE,
    "video/x-raw" SQUARE, RAW "width=[1,90],height=[1,90]",
    RAW "width=[1,90],height=[1,90]" SQUARE, RAW "width=[400,900]" SQUARE,
    RAW "width=100,height=[200,300]",
    RAW "width={64,640},height={48,360}" SQUARE,
    RAW "width=90,pixel-aspect-ratio=[1/2,2/1]",
    RAW "width=64,height=64,pixel-aspect-ratio=[1/1,5/4]",
    RAW "width=64,height=48;" RAW "width=320,height=180", NULL };

  /* GStreamer 1.22 changes an open format for some of these. */
  compare_with_stock (inputs, outputs, ",format=I420");
}
GST_END_TEST;

GST_START_TEST (test_formats_are_videoconvertscales)
{
  static const gchar *const inputs[] = { "I420 16x8", "NV12 16x8", "YUY2 16x8",
    "P010_10LE 16x8", "v210 16x8", "AYUV 16x8", "RGB 16x8", "RGBA 16x8",
    "RGBA64_LE 16x8", "GRAY8 16x8", "GRAY16_LE 16x8", NULL };
  static const gchar *const outputs[] = { "video/x-raw",
    RAW "format={GRAY8,RGB,NV12}", RAW "format={BGRx,BGRA}",
    RAW "format={BGRA,BGRx}", RAW "format={I420,Y42B,Y444}",
    RAW "format={Y444,Y42B,I420}", RAW "format={NV12,P010_10LE}",
    RAW "format={RGBA,RGB,GRAY8,GRAY16_BE}", RAW "format={UYVY,v210,ARGB}",
    RAW "format=BGR;" RAW "format=YV12", NULL };

  compare_with_stock (inputs, outputs, "");
}
GST_END_TEST;

GST_START_TEST (test_size_follows_crop_and_turn)
{
  static const struct
  {
    const gchar *settings, *in, *out, *expected;
  } cases[] = {
    { "crop-left=10 crop-bottom=6", "I420 64x36", "video/x-raw",
        "I420 54x30 1/1" },
    /* videoconvertscale inverts this aspect in GStreamer 1.22. */
    { "", "I420 64x36", RAW "pixel-aspect-ratio=4/3", "I420 48x36 4/3" },
    { "video-direction=90r", "I420 64x36", "video/x-raw", "I420 36x64 1/1" },
    { "video-direction=180", "I420 64x36", "video/x-raw", "I420 64x36 1/1" },
    { "video-direction=ul-lr crop-right=4", "I420 64x36 pixel-aspect-ratio=4/3",
        "video/x-raw", "I420 36x60 3/4" },
    { "video-direction=90l crop-top=4", "I420 64x36", RAW "width=16" SQUARE,
        "I420 16x32 1/1" },
    { "", "I420 64x36 pixel-aspect-ratio=2/1",
        "video/x-float,format=RGB_F32LE,height=18", "RGB_F32LE 64x18 1/1" },
    { "", "RGB 64x36", "video/x-float", "RGB_F32LE 64x36 1/1" },
    { "", "GRAY8 64x36", "video/x-float", "GRAY_F32LE 64x36 1/1" },
    { "", "GRAY_F32LE 64x36", RAW "format={RGB,GRAY16_LE}",
        "GRAY16_LE 64x36 1/1" },
    { "", "rggb 64x36", RAW "format={GRAY8,I420,RGB}", "RGB 64x36 1/1" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *launch =
        g_strconcat ("clconvertscale ", cases[i].settings, NULL);
    g_autofree gchar *shape =
        negotiate_shape (launch, cases[i].in, cases[i].out);

    assert_equals_string (shape, cases[i].expected);
  }
}
GST_END_TEST;

#define HDR10 \
  "P010_10LE 16x8 colorimetry=bt2100-pq content-light-level=(string)600:200"

GST_START_TEST (test_open_colorimetry)
{
  static const struct
  {
    const gchar *in, *out;
    RefTransfer transfer;
    gdouble peak;
  } cases[] = {
    { HDR10, RAW "format=NV12", REF_SDR, 0 },
    { HDR10, RAW "format=RGBA", REF_SDR, 0 },
    { HDR10, RAW "format=I420_10LE", REF_PQ, 600 },
    { HDR10, RAW "format=RGBA64_LE", REF_PQ, 600 },
    { HDR10, RAW "width=8", REF_PQ, 600 },
    { HDR10, RAW "format=P010_10LE,colorimetry=bt709", REF_SDR, 0 },
    { "v210 16x8 colorimetry=bt2100-hlg", RAW "format=UYVY", REF_SDR, 0 },
    { "v210 16x8 colorimetry=bt2100-hlg", RAW "format=Y210", REF_HLG, 0 },
    { "NV12 16x8", RAW "format=P010_10LE", REF_SDR, 0 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstCaps) caps =
        negotiate ("clconvertscale", cases[i].in, cases[i].out);
    RefLight light = test_conversion ("", caps, caps).out.light;

    fail_unless (
        light.transfer == cases[i].transfer && light.peak == cases[i].peak,
        "%s for %s gives %s", cases[i].in, cases[i].out,
        gst_caps_to_string (caps));
  }
}
GST_END_TEST;

GST_START_TEST (test_other_fields_go_on)
{
  g_autoptr (GstCaps) caps = negotiate ("clconvertscale",
      "I420 16x8 colorimetry=1:3:5:1 chroma-site=mpeg2 " FIELDS
      " field-order=bottom-field-first",
      RAW "format=NV12,width=32");
  g_autoptr (GstCaps) expected = gst_caps_from_string (
      RAW "framerate=30/1,colorimetry=(string)1:3:5:1,chroma-site=mpeg2," FIELDS
          ",field-order=bottom-field-first");

  fail_unless (
      gst_caps_is_subset (caps, expected), "%s", gst_caps_to_string (caps));
}
GST_END_TEST;

GST_START_TEST (test_upstream_is_asked_for_what_needs_no_work)
{
  GstElement *pipeline = pipeline_play (
      "videotestsrc num-buffers=1 ! clconvertscale name=it ! " RAW
      "format=YUY2,width=48,height=20 ! appsink name=out",
      NULL, 0);
  g_autoptr (TestFrame) out = pipeline_pull (pipeline, "out");
  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (pipeline), "it");
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (it->sinkpads->data);

  fail_unless (
      gst_caps_is_subset (caps, out->caps), "%s", gst_caps_to_string (caps));
  test_element_free (pipeline);
}
GST_END_TEST;

static Suite *
convertcaps_suite (void)
{
  Suite *suite = suite_create ("convertcaps");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_sizes_are_videoconvertscales);
  tcase_add_test (tcase, test_formats_are_videoconvertscales);
  tcase_add_test (tcase, test_size_follows_crop_and_turn);
  tcase_add_test (tcase, test_open_colorimetry);
  tcase_add_test (tcase, test_other_fields_go_on);
  tcase_add_test (tcase, test_upstream_is_asked_for_what_needs_no_work);
  return suite;
}

GST_CHECK_MAIN (convertcaps)
