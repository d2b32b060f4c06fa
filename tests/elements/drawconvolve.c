/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Draws clconvolve's taps and settings. */

#include "draw.h"

#define MAX_SIDE 255
#define MAX_TAPS 4096

typedef enum
{
  TAPS_SMALL_WHOLE,
  TAPS_POSITIVE,
  TAPS_RANK_ONE,
  TAPS_UNIFORM,
  TAPS_SPARSE,
  TAPS_ZERO_SUM,
  TAPS_LARGE_WHOLE,
  /* Large taps that nearly cancel. */
  TAPS_HIGH_GAIN,
} TapKind;

/* The taps are whole numbers, written with `suffix` after each. */
static void
set_matrix (Draw *draw, const gchar *property, TapKind kind, gint width,
    gint height, const gchar *suffix)
{
  gint across[MAX_SIDE] = { 0 }, down = 0, sum = 0;
  gint uniform = draw_between (draw, 1, 5) * (draw_chance (draw, 15) ? -1 : 1);
  gint lowest = draw_chance (draw, 50) ? 0 : -6;

  DRAW_SET (draw, "%s=\"", property);
  for (gint i = 0; i < width * height; i++) {
    gint x = i % width, tap = draw_between (draw, -9, 9);

    if (i < width)
      across[x] = draw_between (draw, lowest, 6);
    if (x == 0)
      down = draw_between (draw, lowest, 6);

    if (kind == TAPS_POSITIVE)
      tap = ABS (tap);
    else if (kind == TAPS_RANK_ONE)
      tap = across[x] * down;
    else if (kind == TAPS_UNIFORM)
      tap = uniform;
    else if (kind == TAPS_SPARSE && draw_chance (draw, 80))
      tap = 0;
    else if (kind == TAPS_LARGE_WHOLE)
      tap = draw_between (draw, lowest ? -1000000 : 0, 1000000);
    else if (kind == TAPS_HIGH_GAIN)
      tap = draw_between (draw, -999, 999);

    if (kind == TAPS_ZERO_SUM || kind == TAPS_HIGH_GAIN) {
      if (i == width * height - 1)
        tap = (kind == TAPS_HIGH_GAIN ? draw_between (draw, 1, 9) : 0) - sum;
      sum += tap;
    }
    g_string_append_printf (
        draw->filter, "%d%s%s", tap, suffix, x == width - 1 ? ";" : " ");
  }
  g_string_append_c (draw->filter, '"');
  draw->cost += width * height;
}

static void
set_any_matrix (Draw *draw, const gchar *property)
{
  gint longest = 7;

  if (!draw->small && draw_chance (draw, 20))
    longest = draw_chance (draw, 25) ? MAX_SIDE : 21;

  gint width = draw_between (draw, 1, longest);
  gint height = draw_between (draw, 1, MIN (longest, MAX_TAPS / width));
  gboolean turn = draw_chance (draw, 50);
  TapKind kind = draw_between (draw, TAPS_SMALL_WHOLE, TAPS_LARGE_WHOLE);
  const gchar *suffix =
      draw_chance (draw, 55) ? "" : DRAW_WORD (draw, "/9", "/16", "e-1", "e-3");

  set_matrix (draw, property, kind, turn ? height : width,
      turn ? width : height, suffix);
}

static void
set_border (Draw *draw)
{
  if (draw_chance (draw, 65))
    DRAW_SET (draw, "border=%s",
        DRAW_WORD (draw, "replicate", "mirror", "wrap", "constant", "reflect"));
}

static void
set_arithmetic (Draw *draw, gint percent)
{
  gint top = draw_top (draw);

  if (draw_chance (draw, percent))
    DRAW_SET (draw, "divisor=%s",
        DRAW_WORD (draw, "1", "2", "6", "16", "49", "255", "1000", "3000001",
            "-2", "-7", "0.5", "2.7", "-11.3"));
  if (draw_chance (draw, percent)) {
    const gchar *fraction = DRAW_WORD (draw, "", "", "", ".5", ".37");

    DRAW_SET (
        draw, "bias=%d%s", draw_between (draw, -top / 4, top / 2), fraction);
  }
  if (draw_chance (draw, percent))
    DRAW_SET (draw, "absolute=true");
  if (draw_chance (draw, percent))
    DRAW_SET (draw, "strength=%s",
        DRAW_WORD (draw, "0", "0.5", "0.5", "0.13", "1.5", "2", "10"));
  if (draw_chance (draw, percent / 3))
    DRAW_SET (draw, "threshold=%d", draw_between (draw, 1, top / 4));
  if (strchr (draw->format->components, 'A') && draw_chance (draw, 40) &&
      !strstr (draw->filter->str, "complex") &&
      !strstr (draw->filter->str, "imag") &&
      !strstr (draw->filter->str, "unsharp"))
    DRAW_SET (draw, "alpha-weighted=true");
  set_border (draw);
}

static void
set_fixed_effect (Draw *draw)
{
  DRAW_SET (draw, "effect=%s",
      DRAW_WORD (draw, "blur", "detect-edges", "emboss", "gradient-horizontal",
          "gradient-vertical", "sharpen", "sobel-x", "sobel-y"));
  draw->cost += 13;
}

static void
set_blur (Draw *draw, gint least_radius, gint most_radius)
{
  gint radius = draw_between (draw, least_radius, most_radius);

  if (draw_chance (draw, 40)) {
    DRAW_SET (draw, "effect=box radius=%d", radius);
  } else {
    DRAW_SET (draw, "effect=%s sigma=%.2f",
        DRAW_WORD (draw, "gaussian", "gaussian", "unsharp"),
        MIN (radius / 3.1, 40));
  }
  draw->cost += 8 * radius;
}

void
draw_any_convolution (Draw *draw)
{
  if (draw->format->type != REF_COMPLEX && draw_chance (draw, 15)) {
    if (draw_chance (draw, 30)) {
      DRAW_SET (draw, "effect=sobel-complex");
    } else {
      set_any_matrix (draw, "matrix");
      set_any_matrix (draw, "matrix-imag");
    }
  } else if (draw_chance (draw, 60)) {
    set_any_matrix (draw, "matrix");
  } else if (draw_chance (draw, 50)) {
    set_fixed_effect (draw);
  } else {
    set_blur (draw, 0, draw->small ? 4 : 9);
  }
  set_arithmetic (draw, 30);
}

void
draw_small_whole_convolution (Draw *draw)
{
  gint width = draw_between (draw, 1, 5), height = draw_between (draw, 1, 5);

  if (draw_chance (draw, 30))
    set_fixed_effect (draw);
  else
    set_matrix (draw, "matrix",
        draw_between (draw, TAPS_SMALL_WHOLE, TAPS_HIGH_GAIN), width, height,
        "");
  set_arithmetic (draw, 20);
}

void
draw_pixelate (Draw *draw)
{
  const gint cells = draw_between (draw, 1, draw_chance (draw, 70) ? 9 : 200);

  DRAW_SET (draw, "effect=pixelate cells=%d", cells);
  if (draw_chance (draw, 20))
    DRAW_SET (
        draw, "%s", DRAW_WORD (draw, "strength=0.6", "bias=7", "threshold=20"));
  draw->cost += 4 *
      MIN (MAX (draw->spec.width, draw->spec.height) / cells + 1,
          draw->spec.height);
}

void
draw_large_blur (Draw *draw)
{
  if (draw->small)
    set_blur (draw, 5, 20);
  else
    set_blur (draw, draw_chance (draw, 25) ? 124 : 10, 127);
  set_arithmetic (draw, 15);
}

void
draw_large_gain (Draw *draw)
{
  gint width = draw_between (draw, 2, 7), height = draw_between (draw, 1, 7);

  draw->low_contrast = TRUE;
  if (draw_chance (draw, 25)) {
    set_blur (draw, 1, draw->small ? 4 : 30);
    DRAW_SET (draw, "strength=10");
  } else if (draw_chance (draw, 30)) {
    set_matrix (draw, "matrix", TAPS_ZERO_SUM, width, height, "/7");
    DRAW_SET (draw, "divisor=0.003 bias=%d", draw_top (draw) / 2);
  } else {
    set_matrix (draw, "matrix", TAPS_HIGH_GAIN, width, height,
        DRAW_WORD (draw, "", "e-1", "/3"));
    DRAW_SET (draw, "strength=%s", DRAW_WORD (draw, "1", "1", "0.7", "9"));
  }
  set_border (draw);
}
