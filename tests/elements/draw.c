/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "draw.h"

#include "reference/reference.h"

/* A `depth` of 0 allows any format. */
static void
draw_format (Draw *draw, guint depth)
{
  /* The table has few float and complex formats, and they are its last four. */
  gint first = depth == 0 && draw_chance (draw, 20) ? ref_n_formats - 4 : 0;

  do {
    draw->format =
        &ref_formats[draw_between (draw, first, (gint) ref_n_formats - 1)];
  } while (depth != 0 && draw->format->depth != depth);

  draw->spec.format = draw->format->name;
  draw->spec.interlaced = draw_chance (draw, 20);
  draw->spec.full_range =
      draw->format->components[0] == 'Y' && draw_chance (draw, 25);
}

static void
draw_size (Draw *draw)
{
  static const struct
  {
    gint percent, least_width, most_width, least_height, most_height;
  } classes[] = {
    { 12, 1, 4, 1, 4 },
    { 40, 1, 40, 1, 12 },
    { 23, 41, 300, 5, 70 },
    { 9, 1, 70, 301, 700 },
    { 9, 2101, 2400, 1, 20 },
    { 6, 8301, 8700, 1, 6 },
    { 1, 1030, 1100, 301, 330 },
  };
  /* Small frames are the first two classes. */
  gint ticket = draw_between (draw, 0, draw->small ? 51 : 99);
  guint i = 0;

  while (ticket >= classes[i].percent)
    ticket -= classes[i++].percent;
  draw->spec.width =
      draw_between (draw, classes[i].least_width, classes[i].most_width);
  draw->spec.height =
      draw_between (draw, classes[i].least_height, classes[i].most_height);
}

static void
draw_layout (Draw *draw)
{
  TestFrameSpec *spec = &draw->spec;
  gboolean video = ref_format_is_integer (draw->format);
  guint unit = video && draw_chance (draw, 50) ? 1 : 4;

  if (draw_chance (draw, 40))
    spec->stride = test_row_bytes (spec->format, 0, spec->width) +
        unit * draw_between (draw, 0, 20);
  if (video && draw_chance (draw, 20))
    spec->plane_gap = unit * draw_between (draw, 1, 40);
  if (draw_chance (draw, 30))
    spec->misalignment = draw_between (draw, 1, 63);
  spec->bottom_up = video && draw_chance (draw, 10);
  if (draw_chance (draw, 30))
    spec->split = draw_between (draw, TEST_SPLIT_PLANES, TEST_SPLIT_ANYWHERE);
}

/* It may be empty, or reach past the frame. */
static RefRegion
draw_rectangle (Draw *draw)
{
  gint width = (gint) draw->spec.width, height = (gint) draw->spec.height;
  RefRegion region = { .label = DRAW_WORD (draw, "face", "face", "plate") };

  region.x = draw_between (draw, 0, width * 3 / 4 + (width > 4));
  region.y = draw_between (draw, 0, height * 3 / 4 + (height > 4));
  region.width = draw_chance (draw, 10) ? 0 : draw_between (draw, 1, width);
  region.height = draw_chance (draw, 10) ? 0 : draw_between (draw, 1, height);
  return region;
}

static void
draw_region (Draw *draw)
{
  if (draw_chance (draw, 25)) {
    RefRegion roi = draw_rectangle (draw);

    DRAW_SET (draw, "roi-x=%u roi-y=%u roi-width=%u roi-height=%u", roi.x,
        roi.y, roi.width, roi.height);
  }
  if (draw_chance (draw, 20)) {
    draw->spec.regions = draw->regions;
    draw->spec.n_regions =
        draw_between (draw, 0, draw_chance (draw, 50) ? 3 : DRAW_MAX_REGIONS);
    for (guint i = 0; i < draw->spec.n_regions; i++)
      draw->regions[i] = draw_rectangle (draw);
    if (draw_chance (draw, 10))
      return;
    DRAW_SET (draw, "roi-meta=%s", DRAW_WORD (draw, "face", "*", "car,Plate"));
    if (draw_chance (draw, 30))
      DRAW_SET (draw, "roi-margin=%s", DRAW_WORD (draw, "0.1", "0.25"));
    if (draw_chance (draw, 30))
      DRAW_SET (draw, "roi-missing=all");
  }
  if (strstr (draw->filter->str, "roi-") && draw_chance (draw, 25))
    DRAW_SET (draw, "roi-invert=true");
}

static void
draw_components (Draw *draw)
{
  if (!draw_chance (draw, 35))
    return;
  if (draw->format->components[0] == 'R')
    DRAW_SET (draw, "components=%s",
        DRAW_WORD (draw, "red", "green", "blue", "red+blue", "green+alpha",
            "red+alpha", "red+green+blue+alpha"));
  else if (draw->format->components[0] == 'Y')
    DRAW_SET (draw, "components=%s",
        DRAW_WORD (draw, "luma", "chroma", "luma+chroma", "luma+alpha",
            "luma+chroma+alpha"));
  else
    DRAW_SET (draw, "components=%s", DRAW_WORD (draw, "luma", "luma+red"));
}

static void
draw_magnitude (Draw *draw)
{
  DRAW_SET (
      draw, "gradient=%s", DRAW_WORD (draw, "sobel", "scharr", "prewitt"));
  if (draw_chance (draw, 30))
    DRAW_SET (draw, "precision=double");
  if (draw_chance (draw, 50))
    DRAW_SET (draw, "mapping=%s", DRAW_WORD (draw, "power", "db"));
  if (draw_chance (draw, 60))
    DRAW_SET (draw, "scale=%s",
        DRAW_WORD (draw, "0.25", "0.1", "0.001", "1e-6", "3", "-0.2"));
  if (draw_chance (draw, 40))
    DRAW_SET (draw, "offset=%s", DRAW_WORD (draw, "20", "-7.3", "200", "0.5"));
  draw->cost = 18;
}

static void
draw_bounds (Draw *draw)
{
  gint top = draw_top (draw);
  gboolean stretch = draw_chance (draw, 40);
  /* Above black, where a window without `bottom` starts. */
  gdouble value = draw_between (draw, top / 8, top + top / 8) +
      (draw_chance (draw, 50) ? 0 : 0.7);

  if (stretch)
    DRAW_SET (draw, "stretch=true");
  if (draw_chance (draw, 10)) {
    if (draw->format->type != REF_COMPLEX && draw_chance (draw, 50))
      DRAW_SET (draw, "bottom=%g", stretch ? 0.25 : value);
    return;
  }

  DRAW_SET (draw, "value=%.1f", value);
  if (draw->format->type != REF_COMPLEX && draw_chance (draw, 50)) {
    gint window = draw_chance (draw, 15) ? 0 : draw_between (draw, 1, top);

    DRAW_SET (draw, "bottom=%.1f",
        value - window - (window && draw_chance (draw, 50) ? 0 : 0.4));
  }
}

static void
draw_run (Draw *draw)
{
  gint pixels = (gint) (draw->spec.width * draw->spec.height);
  gint index = draw_between (draw, 0, pixels - 1);
  gint length = pixels - index;

  DRAW_SET (draw, "index=%d", index);
  if (draw_chance (draw, 75)) {
    length = draw_between (draw, 0, length);
    DRAW_SET (draw, "length=%d", length);
  }
  if (draw_chance (draw, 50))
    DRAW_SET (
        draw, "src-index=%d", draw_between (draw, 0, pixels - MAX (length, 1)));
}

/* Whole 8-bit frames with aligned rows, which GPUs have a tuned kernel for. */
static void
draw_tuned_case (Draw *draw)
{
  draw_format (draw, 8);
  draw_size (draw);
  draw->spec.width = GST_ROUND_UP_16 (draw->spec.width);
  if (draw->format->chroma_x == 2)
    draw->spec.width = GST_ROUND_UP_32 (draw->spec.width);
  if (draw_chance (draw, 20))
    draw->spec.stride =
        test_row_bytes (draw->spec.format, 0, draw->spec.width) + 32;
  g_string_assign (draw->filter, "clconvolve");
  draw_small_whole_convolution (draw);
}

static void
draw_general_case (Draw *draw)
{
  gint ticket = draw_between (draw, 0, 99);
  gboolean large_gain = ticket < 12;
  gboolean run = FALSE;

  draw_format (draw, large_gain ? 16 : 0);
  draw_size (draw);
  draw_layout (draw);

  g_string_assign (draw->filter, "clconvolve");
  if (large_gain) {
    draw_large_gain (draw);
  } else if (ticket < 24) {
    draw_large_blur (draw);
  } else if (ticket < 32) {
    draw_pixelate (draw);
  } else if (ticket < 66) {
    draw_any_convolution (draw);
  } else if (ticket < 83) {
    g_string_assign (draw->filter, "clmagnitude");
    draw_magnitude (draw);
  } else {
    g_string_assign (draw->filter, "clthreshtop");
    draw_bounds (draw);
    run = draw->format->chroma_x == 1 && draw_chance (draw, 40);
  }

  if (run)
    draw_run (draw);
  else
    draw_region (draw);
}

static void
draw_output (Draw *draw, gint percent)
{
  g_autoptr (RefFilter) filter = ref_filter_new (draw->filter->str);
  const RefFormat *natural = ref_filter_natural_output (filter, draw->format);
  gboolean rgb = natural->components[0] == 'R';

  draw->converts = natural->type != REF_COMPLEX && draw_chance (draw, percent);
  if (!draw->converts)
    draw->output = natural;
  else if (ref_format_is_integer (natural))
    draw->output = ref_format (rgb ? "RGB_F32LE" : "GRAY_F32LE");
  else if (rgb)
    draw->output = ref_format (DRAW_WORD (draw, "RGBx", "BGRx", "RGB", "BGR"));
  else
    draw->output = ref_format (DRAW_WORD (draw, "GRAY8", "GRAY16_LE"));
}

/* Replaces each sample by one of `levels` values, `step` apart. */
static void
posterise (Draw *draw, gint lowest, gint step, gint levels)
{
  RefPicture *picture = &draw->in->picture;

  for (guint c = 0; c < ref_format_n_components (draw->format); c++) {
    guint columns = ref_picture_columns (picture, c);
    guint count = columns * ref_picture_rows (picture, c);

    for (guint i = 0; i < count; i++) {
      gint level = lowest + step * draw_between (draw, 0, levels - 1);

      ref_picture_set (
          picture, c, i % columns, i / columns, (RefSample){ level, -level });
    }
  }
}

Draw *
draw_new (guint32 seed, gboolean small)
{
  Draw *draw = g_new0 (Draw, 1);

  draw->rand = g_rand_new_with_seed (seed);
  draw->small = small;
  draw->filter = g_string_new (NULL);
  draw->spec.seed = seed;

  gboolean tuned = draw_chance (draw, 20);

  if (tuned)
    draw_tuned_case (draw);
  else
    draw_general_case (draw);
  draw_components (draw);
  draw_output (draw, tuned || draw->low_contrast ? 5 : 25);

  gint top = draw_top (draw);

  draw->in = test_frame_new (&draw->spec);
  if (draw->low_contrast || draw_chance (draw, 15))
    posterise (draw, draw_between (draw, top / 4, top - 8), 1, 8);
  else if (draw_chance (draw, 15))
    posterise (draw, 0, top, 2);
  return draw;
}

void
draw_free (Draw *draw)
{
  test_frame_free (draw->in);
  g_string_free (draw->filter, TRUE);
  g_rand_free (draw->rand);
  g_free (draw);
}
