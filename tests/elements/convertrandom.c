/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Random conversions of random frames, against the reference.
 *
 * TEST_SEED is the first case's seed and TEST_COUNT the number of cases, so
 * `TEST_SEED=n TEST_COUNT=1` repeats a failure. TEST_SMALL=1 draws only small
 * cases, for a simulated device. Each pair of formats costs a build, so they
 * come from a short list, unless TEST_ANY_FORMAT=1. */

#include "convertcommon.h"
#include "draw.h"

typedef struct
{
  const RefFormat *format;
  gint width, height;
  /* As convert_spec() takes it. */
  GString *text;
} Side;

static const RefFormat *
draw_any_format (Draw *draw, const gchar *pad)
{
  g_autoptr (GPtrArray) names = convert_list_formats (pad);

  return ref_format (
      draw_from (draw, (const gchar **) names->pdata, names->len));
}

/* Gives whether the two may differ in their light, which is another build. */
static gboolean
draw_formats (Draw *draw, Side *in, Side *out)
{
  static const struct
  {
    const gchar *in, *out;
    gboolean relit;
  } pairs[] = { { "NV12", "RGBA", FALSE }, { "NV12", "NV12", FALSE },
    { "RGBA", "NV12", FALSE }, { "RGBA", "RGBA", FALSE },
    { "GRAY8", "GRAY8", FALSE }, { "NV12", "RGBP_F32LE", FALSE },
    { "rggb12le", "NV12", FALSE }, { "v210", "NV12", FALSE },
    { "NV12_10LE40", "NV12", FALSE }, { "NV12", "v210", FALSE },
    { "P010_10LE", "NV12", TRUE } };

  if (test_getenv_number ("TEST_ANY_FORMAT", 0)) {
    in->format = draw_any_format (draw, "sink");
    out->format = draw_any_format (draw, "src");
    return draw_chance (draw, 25);
  }

  gint i = draw_between (draw, 0, G_N_ELEMENTS (pairs) - 1);

  in->format = ref_format (pairs[i].in);
  out->format = ref_format (pairs[i].out);
  return pairs[i].relit;
}

static void
draw_size (Draw *draw, Side *side, gint least_height)
{
  static const struct
  {
    gint percent, most_width, most_height;
  } classes[] = { { 12, 4, 4 }, { 48, 40, 16 }, { 28, 200, 70 }, { 6, 12, 700 },
    { 6, 2400, 6 } };
  /* Small frames are the first two classes. */
  gint ticket = draw_between (draw, 0, draw->small ? 59 : 99);
  guint i = 0;

  while (ticket >= classes[i].percent)
    ticket -= classes[i++].percent;
  side->width = draw_between (draw, 1, classes[i].most_width);
  side->height = least_height + draw_between (draw, 0, classes[i].most_height);
}

/* Gives the size that is left. */
static gint
draw_crop (Draw *draw, const gchar *first, const gchar *second, gint length,
    gint least)
{
  if (!draw_chance (draw, 35))
    return length;

  gint kept = draw_between (draw, least, length);
  gint before = draw_between (draw, 0, length - kept);

  DRAW_SET (draw, "crop-%s=%d crop-%s=%d", first, before, second,
      length - kept - before);
  return kept;
}

static void
draw_geometry (Draw *draw, Side *in, Side *out, gboolean interlaced)
{
  /* Each field needs a row in the crop, and a row of chroma in the frame. */
  gint least = interlaced ? 2 : 1;

  draw_size (draw, in, interlaced ? (gint) in->format->chroma_y + 1 : 1);
  draw_size (draw, out, 1);

  gint kept[2];
  gboolean transposed = !interlaced && draw_chance (draw, 25);

  kept[REF_ACROSS] = draw_crop (draw, "left", "right", in->width, 1);
  kept[REF_DOWN] = draw_crop (draw, "top", "bottom", in->height, least);
  if (transposed)
    DRAW_SET (draw, "video-direction=%s",
        DRAW_WORD (draw, "90r", "90l", "ul-lr", "ur-ll"));
  else if (draw_chance (draw, 30))
    DRAW_SET (
        draw, "video-direction=%s", DRAW_WORD (draw, "180", "horiz", "vert"));

  /* The same size and whole ratios have ties, and may have paths of their own.
   */
  gint ticket = draw_between (draw, 0, 99);
  gint divisor = ticket < 30 ? 1 : draw_between (draw, 2, 4);

  if (ticket < 50)
    out->width = MAX (kept[transposed] / divisor, 1);
  if (ticket >= 5 && ticket < 55)
    out->height = MAX (kept[!transposed] / divisor, 1);
  if (draw_chance (draw, 50))
    DRAW_SET (draw, "add-borders=false");
  DRAW_SET (draw, "background-color=0x%08x", g_rand_int (draw->rand));
  DRAW_SET (draw, "method=%s",
      DRAW_WORD (draw, "nearest-neighbour", "bilinear", "bilinear", "catrom",
          "lanczos", "area", "two-tap"));
}

static void
draw_caps (Draw *draw, Side *side, gboolean relit)
{
  const RefFormat *format = side->format;
  GString *text = side->text;

  g_string_printf (text, "%s %dx%d", format->name, side->width, side->height);
  if (!ref_format_is_integer (format))
    return;
  if (draw_chance (draw, 10))
    g_string_append_printf (text, " pixel-aspect-ratio=%s",
        DRAW_WORD (draw, "16/11", "8/9", "2/1"));
  if (format->chroma_x > 1 && draw_chance (draw, 60))
    g_string_append_printf (text, " chroma-site=%s",
        DRAW_WORD (draw, "jpeg", "mpeg2", "cosited", "v-cosited"));
  if (ref_format_is_bayer (format) || (!relit && draw_chance (draw, 40)))
    return;

  GstVideoColorimetry colorimetry = { GST_VIDEO_COLOR_RANGE_0_255,
    GST_VIDEO_COLOR_MATRIX_RGB, GST_VIDEO_TRANSFER_BT709,
    GST_VIDEO_COLOR_PRIMARIES_BT709 };

  if (format->components[0] != 'R') {
    colorimetry.matrix = draw_between (
        draw, GST_VIDEO_COLOR_MATRIX_FCC, GST_VIDEO_COLOR_MATRIX_BT2020);
    if (draw_chance (draw, 65))
      colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;
  }
  if (relit && draw_chance (draw, 60))
    colorimetry.primaries = draw_chance (draw, 80)
        ? GST_VIDEO_COLOR_PRIMARIES_BT2020
        : GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432;
  if (relit && draw_chance (draw, 60))
    colorimetry.transfer = draw_chance (draw, 50)
        ? GST_VIDEO_TRANSFER_SMPTE2084
        : GST_VIDEO_TRANSFER_ARIB_STD_B67;

  g_autofree gchar *name = gst_video_colorimetry_to_string (&colorimetry);

  g_string_append_printf (text, " colorimetry=%s", name);
}

static void
draw_float_settings (Draw *draw, const Side *in, const Side *out)
{
  gboolean to_floats = !ref_format_is_integer (out->format);

  if ((to_floats || !ref_format_is_integer (in->format)) &&
      draw_chance (draw, 50))
    DRAW_SET (draw, "normalize=true");
  if (to_floats && draw_chance (draw, 50))
    DRAW_SET (draw, "mean=\"<%s>\" deviation=\"<0.25>\"",
        out->format->components[0] == 'R' ? "0.5,0.25,-1.0" : "0.5");
}

static void
draw_layout (Draw *draw)
{
  TestFrameSpec *spec = &draw->spec;
  gboolean video = ref_format_is_integer (ref_format (spec->format));
  guint unit = video && draw_chance (draw, 50) ? 1 : 4;

  if (draw_chance (draw, 30))
    spec->stride = test_row_bytes (spec->format, 0, spec->width) +
        unit * draw_between (draw, 0, 20);
  if (video && draw_chance (draw, 15))
    spec->plane_gap = unit * draw_between (draw, 1, 40);
  if (draw_chance (draw, 20))
    spec->misalignment = draw_between (draw, 1, 63);
  spec->bottom_up = video && draw_chance (draw, 10);
  if (draw_chance (draw, 20))
    spec->split = draw_between (draw, TEST_SPLIT_PLANES, TEST_SPLIT_ANYWHERE);
}

/* Hard edges make the most of negative lobes, and of clear pixels. */
static void
keep_extremes (Draw *draw, TestFrame *in)
{
  RefPicture *picture = &in->picture;
  guint top = ref_format_top_code (picture->format);

  for (guint c = 0; c < ref_format_n_components (picture->format); c++) {
    guint columns = ref_picture_columns (picture, c);

    for (guint i = 0; i < columns * ref_picture_rows (picture, c); i++)
      ref_picture_set (picture, c, i % columns, i / columns,
          (RefSample){ draw_chance (draw, 50) ? top : 0, 0 });
  }
}

static gboolean
passes (guint32 seed, gboolean small)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (GString) settings = g_string_new (NULL);
  g_autoptr (GString) in_text = g_string_new (NULL);
  g_autoptr (GString) out_text = g_string_new (NULL);
  Draw draw = { rand, small, .filter = settings };
  Side in = { .text = in_text }, out = { .text = out_text };
  gboolean relit = draw_formats (&draw, &in, &out);
  gboolean interlaced = draw_chance (&draw, 20);

  draw_geometry (&draw, &in, &out, interlaced);
  draw_caps (&draw, &in, relit);
  draw_caps (&draw, &out, relit);
  draw_float_settings (&draw, &in, &out);
  if (interlaced)
    g_string_append (in_text, " " FIELDS);
  if (relit && ref_format_is_integer (in.format) && draw_chance (&draw, 40))
    g_string_append_printf (in_text, " content-light-level=(string)%d:100",
        draw_between (&draw, 100, 5000));
  draw.spec = convert_spec (in_text->str);
  draw.spec.seed = seed;
  draw_layout (&draw);
  GST_INFO (
      "Seed %u: %s > %s >%s", seed, in_text->str, out_text->str, settings->str);

  g_autoptr (TestFrame) frame = test_frame_new (&draw.spec);

  if (ref_format_is_integer (in.format) && draw_chance (&draw, 15))
    keep_extremes (&draw, frame);

  g_autofree gchar *difference =
      convert_try (frame, out_text->str, settings->str);

  if (difference)
    g_printerr ("%s\n", difference);
  return difference == NULL;
}

GST_START_TEST (test_random_cases)
{
  guint seed = test_getenv_number ("TEST_SEED", 1);
  guint count = test_getenv_number ("TEST_COUNT", 1000);
  gboolean small = test_getenv_number ("TEST_SMALL", 0) != 0;
  guint failures = 0;

  for (guint i = 0; i < count; i++)
    failures += !passes (seed + i, small);
  fail_unless (failures == 0, "%u of %u cases differ", failures, count);
}
GST_END_TEST;

static Suite *
convertrandom_suite (void)
{
  Suite *suite = suite_create ("convertrandom");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_random_cases);
  return suite;
}

GST_CHECK_MAIN (convertrandom)
