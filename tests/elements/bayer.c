/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each of a mosaic's four sites is filtered as a picture of its own. */

#include "common.h"

#include "reference/reference.h"

#include <math.h>

/* Kernels take several tiles for this width. */
#define WIDE 2503
#define SQUARE 37

typedef struct
{
  const gchar *format;
  RefSampleType type;
  guint depth, width, height;
  /* If not 0, it goes in a GstVideoMeta. */
  guint stride;
} Mosaic;

typedef void (*CheckSite) (const gchar *filter, const RefPicture *in,
    const RefPicture *out, guint site, guint corner);

static guint
sample_bytes (const Mosaic *mosaic)
{
  return mosaic->type == REF_U8 ? 1 : 2;
}

static guint
default_stride (const Mosaic *mosaic)
{
  return GST_ROUND_UP_4 (mosaic->width) * sample_bytes (mosaic);
}

/* Describes @site, from 0 to 3, in @format. */
static RefPicture
view_site (const Mosaic *mosaic, guint8 *bytes, gsize stride, guint site,
    RefFormat *format)
{
  const gchar colour = mosaic->format[site];

  *format = (RefFormat){ mosaic->format, "G", mosaic->type, mosaic->depth, 0, 1,
    1, { { 0, site % 2 * sample_bytes (mosaic), 2 * sample_bytes (mosaic) } } };
  if (colour != 'g')
    format->components = colour == 'r' ? "R" : "B";
  return (RefPicture){ format, (mosaic->width + 1 - site % 2) / 2,
    (mosaic->height + 1 - site / 2) / 2,
    .planes = { bytes + site / 2 * stride },
    .strides = { 2 * (gssize) stride } };
}

static GstBuffer *
random_buffer (const Mosaic *mosaic, guint stride)
{
  const gsize size = (gsize) stride * mosaic->height;
  g_autoptr (GRand) rand = g_rand_new_with_seed (mosaic->width);
  guint8 *bytes = g_malloc (size);
  GstBuffer *buffer = gst_buffer_new_wrapped (bytes, size);

  for (gsize i = 0; i < size; i++) {
    bytes[i] = g_rand_int (rand);
    if (mosaic->type != REF_U8 && i % 2 == (mosaic->type == REF_U16_LE))
      bytes[i] >>= 16 - mosaic->depth;
  }
  if (mosaic->stride)
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_FORMAT_GRAY8, mosaic->width, mosaic->height, 1,
        (gsize[GST_VIDEO_MAX_PLANES]){ 0 },
        (gint[GST_VIDEO_MAX_PLANES]){ (gint) stride });
  return buffer;
}

/* Pixels left of and above @corner are outside the region. */
static void
check_site (const gchar *filter, const RefPicture *in, const RefPicture *out,
    guint site, guint corner)
{
  g_autoptr (RefFilter) reference = ref_filter_new (filter);
  g_autofree RefResult *row = g_new (RefResult, in->width);

  for (guint y = 0; y < in->height && in->width > 0; y++) {
    ref_filter_row (reference, in, in->format, 0, y, row);
    for (guint x = 0; x < in->width; x++) {
      const RefSample actual = ref_picture_get (out, 0, x, y);

      if (2 * x + site % 2 < corner || 2 * y + site / 2 < corner)
        row[x] = (RefResult){ ref_picture_get (in, 0, x, y), 0 };
      if (!ref_result_allows (&row[x], in->format, actual))
        fail ("%s through %s: site %u at %u,%u is %g, not %g", in->format->name,
            filter, site, x, y, actual.re, row[x].value.re);
    }
  }
}

/* The mean of @site in the square whose top left pixel is @left, @top. */
static gdouble
square_mean (const RefPicture *in, guint site, guint left, guint top)
{
  gdouble sum = 0, count = 0;

  for (guint y = top + (top + site / 2) % 2;
       y < top + SQUARE && y / 2 < in->height; y += 2) {
    for (guint x = left + (left + site) % 2;
         x < left + SQUARE && x / 2 < in->width; x += 2) {
      sum += ref_picture_get (in, 0, x / 2, y / 2).re;
      count++;
    }
  }
  return floor (sum / count + 0.5);
}

/* Squares are cut from the mosaic, so their edges may split its pairs. */
static void
check_squares (const gchar *filter, const RefPicture *in, const RefPicture *out,
    guint site, guint corner)
{
  for (guint i = 0; i < in->width * in->height; i++) {
    const guint x = i % in->width * 2 + site % 2;
    const guint y = i / in->width * 2 + site / 2;
    const gdouble expected = x < corner || y < corner
        ? ref_picture_get (in, 0, x / 2, y / 2).re
        : square_mean (
              in, site, x - (x - corner) % SQUARE, y - (y - corner) % SQUARE);

    if (ref_picture_get (out, 0, x / 2, y / 2).re != expected)
      fail ("%s: pixel %u,%u is not %g", filter, x, y, expected);
  }
}

static void
check_mosaic (
    const gchar *filter, const Mosaic *mosaic, guint corner, CheckSite check)
{
  const guint stride =
      mosaic->stride ? mosaic->stride : default_stride (mosaic);
  g_autofree gchar *launch =
      g_strdup_printf ("%s roi-x=%u roi-y=%u", filter, corner, corner);
  g_autoptr (GstBuffer) in = random_buffer (mosaic, stride);
  GstHarness *h = test_harness_new (launch);
  GstMapInfo before, after;

  gst_harness_set_src_caps (h,
      gst_caps_new_simple ("video/x-bayer", "format", G_TYPE_STRING,
          mosaic->format, "width", G_TYPE_INT, mosaic->width, "height",
          G_TYPE_INT, mosaic->height, "framerate", GST_TYPE_FRACTION, 30, 1,
          NULL));
  assert_equals_int (gst_harness_push (h, gst_buffer_ref (in)), GST_FLOW_OK);

  g_autoptr (GstBuffer) out = gst_harness_pull (h);

  fail_unless (gst_buffer_map (in, &before, GST_MAP_READ));
  fail_unless (gst_buffer_map (out, &after, GST_MAP_READ));
  assert_equals_uint64 (
      after.size, (gsize) default_stride (mosaic) * mosaic->height);
  for (guint site = 0; site < 4; site++) {
    RefFormat format;
    RefPicture from = view_site (mosaic, before.data, stride, site, &format);
    RefPicture to =
        view_site (mosaic, after.data, default_stride (mosaic), site, &format);

    check (filter, &from, &to, site, corner);
  }
  gst_buffer_unmap (in, &before);
  gst_buffer_unmap (out, &after);
  test_harness_free (h);
}

GST_START_TEST (test_sites_are_filtered_apart)
{
  static const gchar *const filters[] = { "clconvolve",
    "clconvolve effect=sharpen border=mirror components=red",
    "clconvolve effect=box radius=5 border=wrap",
    "clconvolve effect=gaussian sigma=2 components=green+blue", "clmagnitude",
    "clthreshtop value=200 stretch=true components=blue" };
  static const Mosaic mosaics[] = {
    { "rggb", REF_U8, 8, 64, 12, 0 },
    { "bggr", REF_U8, 8, 301, 9, 0 },
    { "bggr", REF_U8, 8, WIDE, 7, 0 },
    { "grbg", REF_U8, 8, 1, 1, 0 },
    { "gbrg", REF_U8, 8, 30, 7, 48 },
    { "rggb10le", REF_U16_LE, 10, 37, 9, 0 },
    { "gbrg12be", REF_U16_BE, 12, 38, 6, 0 },
    { "bggr14le", REF_U16_LE, 14, 3, 2, 0 },
    { "grbg16be", REF_U16_BE, 16, 64, 5, 140 },
  };

  for (guint f = 0; f < G_N_ELEMENTS (filters); f++) {
    for (guint m = 0; m < G_N_ELEMENTS (mosaics); m++) {
      check_mosaic (filters[f], &mosaics[m], 0, check_site);
      check_mosaic (filters[f], &mosaics[m], 3, check_site);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_sites_are_pixelated_apart)
{
  static const Mosaic mosaics[] = {
    { "rggb", REF_U8, 8, WIDE, 61, 0 },
    { "gbrg12be", REF_U16_BE, 12, WIDE, 30, 0 },
  };
  /* With either corner, their side is SQUARE. */
  const gchar *filter = "clconvolve effect=pixelate cells=68";

  for (guint m = 0; m < G_N_ELEMENTS (mosaics); m++) {
    check_mosaic (filter, &mosaics[m], 0, check_squares);
    check_mosaic (filter, &mosaics[m], 3, check_squares);
  }
}
GST_END_TEST;

/* The source fills the filter's own pool. */
GST_START_TEST (test_blur_leaves_a_flat_colour_alone)
{
  static const guint8 red[] = { 255, 0, 255, 0, 0, 0, 0, 0 };
  GstHarness *h = gst_harness_new_parse (
      "videotestsrc pattern=red num-buffers=1 ! "
      "video/x-bayer,format=rggb,width=4,height=2 ! clconvolve");

  gst_harness_play (h);

  g_autoptr (GstBuffer) out = gst_harness_pull (h);

  gst_check_buffer_data (out, red, sizeof red);
  gst_harness_teardown (h);
}
GST_END_TEST;

static Suite *
bayer_suite (void)
{
  Suite *suite = suite_create ("bayer");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_sites_are_filtered_apart);
  tcase_add_test (tcase, test_sites_are_pixelated_apart);
  tcase_add_test (tcase, test_blur_leaves_a_flat_colour_alone);
  return suite;
}

GST_CHECK_MAIN (bayer)
