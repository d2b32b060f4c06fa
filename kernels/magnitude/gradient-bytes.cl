/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The gradient of bytes, in 16-bit sums, for plain settings. */

#include "../stages/finish.clh"
#include "arguments.h"

#define Settings KernelMagnitude
#define RADIUS 1
#define ROWS SPAN_ROWS
#define RUN 1

#include "../stages/span.clh"

/* Of each eight words of @a and of @b, the four from @at on, in turn. */
#define PAIR_WORDS(a, b, at) \
  RAW (short, __builtin_shufflevector (a, b, PAIRS_OF_BLOCK (at)))
#define PAIR(i) (i), (i) + 2 * N
#define PAIRS(i) PAIR (i), PAIR (i + 1), PAIR (i + 2), PAIR (i + 3)
#if N == 16
#define PAIRS_OF_BLOCK(i) \
  PAIRS (i), PAIRS (i + 8), PAIRS (i + 16), PAIRS (i + 24)
#else
#define PAIRS_OF_BLOCK(i) PAIRS (i), PAIRS (i + 8)
#endif

INLINE vfloat
measure (const KernelMagnitude *s, vfloat power, vfloat scale, vfloat offset)
{
  return multiply_add (
      USUALLY (s->mapping != MAPPING_POWER) ? sqrt (power) : power, scale,
      offset);
}

INLINE Block
measure_slopes (
    const Frame *f, const KernelMagnitude *s, Half gx[2], Half gy[2])
{
  const int4 neutral = ((int4) f->pass.neutral & (int4) (1, 2, 4, 8)) != 0;
  const float4 scale = neutral ? (float4) 0.0f : (float4) s->scale;
  const float4 offset =
      f->pass.zero + (neutral ? (float4) 0.0f : (float4) s->offset);

  separate_halves (gx);
  separate_halves (gy);

#ifdef X86
  /* One instruction squares and adds a pair, and packing undoes the pairing.
   * The host keeps results within an int. */
  Shorts halves[2];

#define MEASURE(side) \
  TRUNCATE ( \
      measure (s, CONVERT (float, CAST (vint, X86 (pmaddwd) (side, side))), \
          REPEAT4 (odd ? scale.ywyw : scale.xzxz), \
          REPEAT4 (odd ? offset.ywyw : offset.xzxz) + JUST_UNDER_HALF))
  UNROLL
  for (int odd = 0; odd < 2; odd++)
    halves[odd] = CAST (Shorts,
        X86 (packssdw) (MEASURE (PAIR_WORDS (gx[odd], gy[odd], 0)),
            MEASURE (PAIR_WORDS (gx[odd], gy[odd], 4))));
  return join_words (halves[0], halves[1]);
#else
  /* More than any slope, so that the sums are positive. */
  const int bias = 0x1000;
  const Half lift = half_lanes (bias, 0);
  const Half x[] = { gx[0] + lift, gx[1] + lift },
             y[] = { gy[0] + lift, gy[1] + lift };
  vfloat values[PARTS];

  FOR_EACH_PART (p) {
    const vfloat re = widen_words (x, p) - (bias + WORD_EXCESS);
    const vfloat im = widen_words (y, p) - (bias + WORD_EXCESS);

    values[p] = measure (s, multiply_add (re, re, im * im), BY_LANE (scale, p),
        BY_LANE (offset, p));
  }
  return join_parts (f, values);
#endif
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
