/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The gradient of bytes, in 16-bit sums, for plain settings. The host defines
 * SIDE_TAP and MIDDLE_TAP. */

#include "../stages/finish.clh"
#include "arguments.h"

#define RADIUS 1
#define ROWS SPAN_ROWS
#define RUN 1

#include "../stages/span.clh"

/* NVIDIA's quick root is within an ulp, and needs no branch. */
INLINE vfloat
take_root (vfloat v)
{
#if IS_NVIDIA
  UNROLL
  for (int i = 0; i < N; i++)
    __asm__("sqrt.approx.ftz.f32 %0, %0;" : "+f"(((float *) &v)[i]));
  return v;
#else
  return sqrt (v);
#endif
}

/* On x86, one instruction squares and adds a pair of words. That leaves the
 * even samples in the first two vectors, and the odd ones in the others. */
INLINE void
find_sizes (
    const KernelMagnitude *s, Half gx[2], Half gy[2], vfloat sizes[PARTS])
{
  separate_halves (gx);
  separate_halves (gy);

#ifdef X86
#define POWERS(pairs) \
  CONVERT (float, \
      CAST (vint, X86 (pmaddwd) (RAW (short, pairs), RAW (short, pairs))))
  UNROLL
  for (int odd = 0; odd < 2; odd++) {
    sizes[2 * odd] = POWERS (ZIP_WORDS (gx[odd], gy[odd], 0));
    sizes[2 * odd + 1] = POWERS (ZIP_WORDS (gx[odd], gy[odd], 4));
  }
#else
  /* More than any slope, so that the sums are positive. */
  const int bias = 0x1000;
  const Half lift = half_lanes (bias, 0);
  const Half x[] = { gx[0] + lift, gx[1] + lift },
             y[] = { gy[0] + lift, gy[1] + lift };

  FOR_EACH_PART (p) {
    const vfloat re = widen_words (x, p) - (float) bias;
    const vfloat im = widen_words (y, p) - (float) bias;

    sizes[p] = multiply_add (re, re, im * im);
  }
#endif

  if (!CPU_VARIANT || USUALLY (s->mapping != MAPPING_POWER)) {
    FOR_EACH_PART (p)
      sizes[p] = s->mapping != MAPPING_POWER ? take_root (sizes[p]) : sizes[p];
  }
}

INLINE Block
scale_sizes (const Frame *f, const KernelMagnitude *s, vfloat sizes[PARTS])
{
  const int4 neutral = neutral_lanes (f);
  const float4 scale = neutral ? (float4) 0.0f : (float4) s->scale;
  const float4 offset =
      f->pass.zero + (neutral ? (float4) 0.0f : (float4) s->offset);

#ifdef X86
  /* The host keeps results within an int. */
#define CODES(i, lanes) \
  TRUNCATE (multiply_add (sizes[i], REPEAT4 (scale.lanes), \
      REPEAT4 (offset.lanes) + JUST_UNDER_HALF))
#define PACK(i, lanes) \
  CAST (Shorts, X86 (packssdw) (CODES (i, lanes), CODES (i + 1, lanes)))
  return join_words (PACK (0, xzxz), PACK (2, ywyw));
#else
  FOR_EACH_PART (p)
    sizes[p] = multiply_add (sizes[p], BY_LANE (scale, p), BY_LANE (offset, p));
  return join_parts (f, sizes);
#endif
}

INLINE void
finish_row (const Frame *f, const KernelMagnitude *s, Span *span, int i,
    int row, vfloat sizes[ROWS][PARTS], Block results[ROWS])
{
  span_put (f, span, i, row, scale_sizes (f, s, sizes[row]),
      span_read (f, span, i, row + 1, 0), results);
}

INLINE void
filter_span (const Frame *f, const KernelMagnitude *s, Span *span)
{
  const HALF side = SIDE_TAP, middle = MIDDLE_TAP;

  FOR_EACH_SPAN_RUN (span, i) {
    /* Of each row: its differences across, and its smoothed samples. */
    Half slopes[ROWS + 2][2], levels[ROWS + 2][2];
    vfloat sizes[ROWS][PARTS];
    Block results[ROWS];

    UNROLL
    for (int row = 0; row < ROWS + 2; row++) {
      Block blocks[3];
      Half gx[2], gy[2];

      span_read_across (f, span, i, row, blocks);

      const Block left = blocks[0], own = blocks[1], right = blocks[2];
      UNROLL
      for (int odd = 0; odd < 2; odd++) {
        slopes[row][odd] = half_terms (right, odd) - half_terms (left, odd);
        levels[row][odd] =
            (half_terms (right, odd) + half_terms (left, odd)) * side +
            half_terms (own, odd) * middle;
        KEEP_WHOLE (slopes[row][odd]);
        KEEP_WHOLE (levels[row][odd]);
        if (row >= 2) {
          gx[odd] = (slopes[row - 2][odd] + slopes[row][odd]) * side +
              slopes[row - 1][odd] * middle;
          gy[odd] = levels[row][odd] - levels[row - 2][odd];
        }
      }
      if (row >= 2) {
        span_prefetch (span, i, row);
        find_sizes (s, gx, gy, sizes[row - 2]);
      }
      /* A row late, as its square roots take that long. */
      if (row >= 3)
        finish_row (f, s, span, i, row - 3, sizes, results);
    }
    finish_row (f, s, span, i, ROWS - 1, sizes, results);
    span_write (f, span, i, results);
  }
}

KERNEL (gradient, KernelMagnitude)
{
  DECLARE_WRITING_FRAME (frame);

  FOR_EACH_SPAN (&frame, span)
    filter_span (&frame, &settings, &span);
}
