/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Draws a filter, its settings and a frame from a seed. */

#pragma once

#include "support/frame.h"

#define DRAW_MAX_REGIONS 12

typedef struct
{
  GRand *rand;
  /* Keeps frames and matrices small enough for a simulated device. */
  gboolean small;

  TestFrameSpec spec;
  RefRegion regions[DRAW_MAX_REGIONS];
  const RefFormat *format;
  GString *filter;
  /* About how many taps the reference adds up for a sample. */
  guint cost;
  /* With a large gain, only a nearly flat picture stays unsaturated. */
  gboolean low_contrast;

  TestFrame *in;
  const RefFormat *output;
  /* Whether downstream has to ask for `output`. */
  gboolean converts;
} Draw;

Draw *draw_new (guint32 seed, gboolean small);
void draw_free (Draw *draw);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Draw, draw_free)

/* Both ends are included. */
static inline gint
draw_between (Draw *draw, gint low, gint high)
{
  return g_rand_int_range (draw->rand, low, high + 1);
}

static inline gboolean
draw_chance (Draw *draw, gint percent)
{
  return draw_between (draw, 0, 99) < percent;
}

static inline const gchar *
draw_from (Draw *draw, const gchar *const *words, gsize count)
{
  return words[draw_between (draw, 0, (gint) count - 1)];
}

#define DRAW_WORD(draw, ...) \
  draw_from (draw, (const gchar *[]){ __VA_ARGS__ }, \
      G_N_ELEMENTS (((const gchar *[]){ __VA_ARGS__ })))

/* Appends `name=value` to the filter. */
#define DRAW_SET(draw, ...) \
  g_string_append_printf ((draw)->filter, " " __VA_ARGS__)

/* The format's top code, or the like for the random float frames. */
static inline gint
draw_top (const Draw *draw)
{
  return ref_format_is_integer (draw->format)
      ? (gint) ref_format_top_code (draw->format)
      : 255;
}

/* clconvolve's settings: any, and three kinds that have paths of their own. */
void draw_any_convolution (Draw *draw);
void draw_small_whole_convolution (Draw *draw);
void draw_pixelate (Draw *draw);
void draw_large_blur (Draw *draw);
void draw_large_gain (Draw *draw);
