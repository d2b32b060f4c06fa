/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The magnitude of a picture's gradient, or of its samples. */

#include "measure.clh"

#define ROWS 1
#define RUN 1

#include "../stages/span.clh"

#if DOUBLE
#define SLOPE double
#else
#define SLOPE float
#endif

typedef VECTOR (SLOPE) vslope;

/* Divides a window by 2 ^ the result, where its gradient could overflow. */
INLINE vint
make_headroom (vslope window[9])
{
#if SRC_IS_FLOAT && !DOUBLE
  vint huge = 0;

  UNROLL
  for (int i = 0; i < 9; i++)
    huge |= i == 4 ? (vint) 0 : without_sign (window[i]) > 0x1p122f;
  UNROLL
  for (int i = 0; i < 9; i++)
    window[i] *= power_of_two (huge & -6);
  return huge & 6;
#else
  return 0;
#endif
}

/* @blocks is the 3x3 neighbourhood, row by row. */
INLINE vfloat
measure_part (
    const Frame *f, const KernelMagnitude *s, const Block blocks[9], int part)
{
  vslope w[9], re, im = 0;
  vint exponent = 0;

  UNROLL
  for (int i = 0; i < 9; i++)
    w[i] = CONVERT (SLOPE, part_values (blocks[i], part));
  re = w[4] - CONVERT (SLOPE, BY_LANE (f->pass.zero, part));
  if (!s->of_samples) {
    exponent = make_headroom (w);

    const vslope falling = w[8] - w[0], rising = w[2] - w[6];
    re = (falling + rising) * (SLOPE) s->side +
        (w[5] - w[3]) * (SLOPE) s->middle;
    im = (falling - rising) * (SLOPE) s->side +
        (w[7] - w[1]) * (SLOPE) s->middle;
  }
#if DOUBLE
  return measure_double (s, re, im);
#else
  return measure_float (s, re, im, exponent);
#endif
}

INLINE void
filter_span (const Frame *f, const KernelMagnitude *s, Span *span)
{
  FOR_EACH_SPAN_RUN (span, i) {
    Block blocks[9], result;
    vfloat values[PARTS];

    UNROLL
    for (int k = 0; k < 9; k++)
      blocks[k] = span_read (f, span, i, k / 3, k % 3 - 1);
    span_prefetch (span, i, 2);
    NO_UNROLL
    for (int p = 0; p < PARTS; p++)
      values[p] = SRC_IS_FLOAT
          ? measure_part (f, s, blocks, p)
          : neutralise (f,
                measure_part (f, s, blocks, p) + BY_LANE (f->pass.zero, p), p);
    span_put (f, span, i, 0, join_parts (f, values), blocks[4], &result);
    span_write (f, span, i, &result);
  }
}

KERNEL (gradient, KernelMagnitude)
{
  DECLARE_WRITING_FRAME (frame);

  FOR_EACH_SPAN (&frame, span)
    filter_span (&frame, &settings, &span);
}
