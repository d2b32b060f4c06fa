/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Any matrix, at a cost of its non-zero taps. */

#include "sums.clh"

/* A CPU takes eight vectors of sums at once, or more with AVX-512's registers,
 * as each addition waits for the one before. */
#if SUM == SUM_HALVES
#define SUMS 2
#else
#define SUMS PARTS
#endif
#define RUN \
  (CPU_VARIANT && SUM != SUM_LONGS ? AT_MOST (AT_LEAST (N, 8) / SUMS, 4) : 1)
#define ROWS 1

#include "../stages/span.clh"

#define FOR_EACH_SUM(b, p) \
  UNROLL \
  for (int k = 0, b = 0, p = 0; k < RUN * SUMS; k++, b = k / SUMS, p = k % SUMS)

#define READ_TAP(tap, b) \
  span_read (f, span, i + (b) *BLOCK_SAMPLES, (tap)->row, (tap)->dx)

#if SUM == SUM_HALVES

#undef Sum
#undef FINISH_SUMS
#define Sum Half
#define FINISH_SUMS finish_halves

INLINE void
sum_taps (const Frame *f, const KernelTaps *s, const Span *span, int i,
    Half sums[RUN][SUMS])
{
  const __global KernelTap *tap = LIST (KernelTap, f, s->taps);

  NO_UNROLL
  for (const __global KernelTap *end = tap + s->taps.count; tap < end;) {
    Half equals[RUN][SUMS] = { 0 };

    do {
      FOR_EACH_SUM (b, odd)
        equals[b][odd] += half_terms (READ_TAP (tap, b), odd);
    } while (!tap++->ends_group);

    FOR_EACH_SUM (b, odd)
      sums[b][odd] += equals[b][odd] * (HALF) tap[-1].whole;
  }
  UNROLL
  for (int b = 0; b < RUN; b++)
    separate_halves (sums[b]);
}

#else

INLINE void
add_taps (const Frame *f, const KernelTaps *s, const Span *span, int i,
    int first, int end, Sum sums[RUN][SUMS])
{
  NO_UNROLL
  for (int t = first; t < end; t++) {
    const __global KernelTap *tap = LIST (KernelTap, f, s->taps) + t;
    const Weight weight =
        SUM == SUM_LONGS ? (Weight) tap->whole : (Weight) tap->weight;

    UNROLL
    for (int b = 0; b < RUN; b++) {
      const Block block = READ_TAP (tap, b);

      FOR_EACH_PART (p)
        sums[b][p] = ADD_PART (weight, block, p, sums[b][p]);
    }
  }
}

/* Integer samples need no short runs: the host has allowed for their errors. */
INLINE void
sum_taps (const Frame *f, const KernelTaps *s, const Span *span, int i,
    Sum totals[RUN][SUMS])
{
#if SRC_IS_FLOAT
  NO_UNROLL
  for (int first = 0; first < s->taps.count; first += SHORT_RUN) {
    Sum sums[RUN][SUMS] = { 0 };

    add_taps (
        f, s, span, i, first, AT_MOST (first + SHORT_RUN, s->taps.count), sums);
    FOR_EACH_SUM (b, p)
      totals[b][p] += sums[b][p];
  }
#else
  add_taps (f, s, span, i, 0, s->taps.count, totals);
#endif
}

#endif

INLINE void
filter_span (const Frame *f, const KernelTaps *s, Span *span)
{
  FOR_EACH_SPAN_RUN (span, i) {
    Sum sums[RUN][SUMS] = { 0 }, indexed[RUN][SUMS];

    sum_taps (f, s, span, i, sums);
    /* A copy, so that the sums can stay in registers. */
    FOR_EACH_SUM (b, p)
      indexed[b][p] = sums[b][p];

    NO_UNROLL
    for (int b = 0, at = i; b < RUN; b++, at += BLOCK_SAMPLES) {
      const Block in = span_read (f, span, at, f->pass.above, 0);
      Block result;

      span_prefetch (span, at, f->pass.above + f->pass.below);
      span_put (f, span, at, 0, FINISH_SUMS (f, &s->finish, indexed[b], in), in,
          &result);
      span_write (f, span, at, &result);
    }
  }
}

KERNEL (taps, KernelTaps)
{
  DECLARE_WRITING_FRAME (frame);

  FOR_EACH_SPAN (&frame, span)
    filter_span (&frame, &settings, &span);
}
