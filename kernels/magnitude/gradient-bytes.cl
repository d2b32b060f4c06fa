/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The gradient of bytes, in 16-bit sums, for plain settings. */

#include "../stages/finish.clh"
#include "arguments.h"

#define Settings KernelMagnitude
#define RADIUS 1
#define ROWS SPAN_ROWS
#define RUN 1

#include "../stages/span.clh"

/* gx^2 + gy^2 of one part. */
INLINE vfloat
add_squares (const Half gx[2], const Half gy[2], int part)
{
#ifdef X86
  const Block x = CAST (Block, gx[part % 2]), y = CAST (Block, gy[part % 2]);
  const Block both =
      part / 2 ? x >> 16 | (y & 0xffff0000) : (x & 0xffff) | y << 16;

  return CONVERT (
      float, CAST (vint, X86 (pmaddwd) (RAW (short, both), RAW (short, both))));
#else
  /* More than any slope, so that the sums are positive. */
  const int bias = 0x1000;
  const Half lift = half_lanes (bias, 0);
  const Half x[] = { gx[0] + lift, gx[1] + lift },
             y[] = { gy[0] + lift, gy[1] + lift };
  const vfloat re = widen_words (x, part) - (bias + WORD_EXCESS);
  const vfloat im = widen_words (y, part) - (bias + WORD_EXCESS);

  return multiply_add (re, re, im * im);
#endif
}

INLINE Block
measure_slopes (
    const Frame *f, const KernelMagnitude *s, Half gx[2], Half gy[2])
{
  const int4 neutral = ((int4) f->pass.neutral & (int4) (1, 2, 4, 8)) != 0;
  const float4 scale = neutral ? (float4) 0.0f : (float4) s->scale;
  const float4 offset =
      f->pass.zero + (neutral ? (float4) 0.0f : (float4) s->offset);
  vfloat values[PARTS];

  separate_halves (gx);
  separate_halves (gy);
  FOR_EACH_PART (p)
    values[p] = add_squares (gx, gy, p);
  if (s->mapping != MAPPING_POWER) {
    FOR_EACH_PART (p)
      values[p] = sqrt (values[p]);
  }
  FOR_EACH_PART (p)
    values[p] =
        multiply_add (values[p], BY_LANE (scale, p), BY_LANE (offset, p));
  return join_parts (f, values);
}

INLINE void
filter_span (const Frame *f, const KernelMagnitude *s, const Span *span)
{
  const HALF side = s->side, middle = s->middle;

  NO_UNROLL
  for (int i = 0; i < span->length; i += BLOCK_SAMPLES) {
    /* Of each row: its differences across, and its smoothed samples. */
    Half slopes[ROWS + 2][2], levels[ROWS + 2][2];

    UNROLL
    for (int row = 0; row < ROWS + 2; row++) {
      const Block left = span_read (f, span, i, row, -1);
      const Block own = span_read (f, span, i, row, 0);
      const Block right = span_read (f, span, i, row, 1);
      Half gx[2], gy[2];

      UNROLL
      for (int odd = 0; odd < 2; odd++) {
        slopes[row][odd] = half_terms (right, odd) - half_terms (left, odd);
        levels[row][odd] =
            (half_terms (right, odd) + half_terms (left, odd)) * side +
            half_terms (own, odd) * middle;
        if (row >= 2) {
          gx[odd] = (slopes[row - 2][odd] + slopes[row][odd]) * side +
              slopes[row - 1][odd] * middle;
          gy[odd] = levels[row][odd] - levels[row - 2][odd];
        }
      }
      if (row >= 2) {
        span_prefetch (span, i, row);
        span_write (f, span, i, row - 2, measure_slopes (f, s, gx, gy),
            span_read (f, span, i, row - 1, 0));
      }
    }
  }
}

KERNEL (gradient, KernelMagnitude)
{
  DECLARE_WRITING_FRAME (frame);

  walk_spans (&frame, &settings);
}
