/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An integer matrix of up to 5x5, on integers. Where taps are defines, zeros
 * and ones cost nothing, and equal rows of the matrix share their sums. */

#if NEXT_STEP
#define MORE_BUFFERS(each) each (SOURCE, src1) each (SOURCE, src2)
#endif

/* It needs many registers, and a GPU fits more small groups side by side. */
#define GROUP (LARGEST_GROUP < 64 ? LARGEST_GROUP : 64)

#include "../stages/finish.clh"
#include "arguments.h"

#define ROWS SPAN_ROWS
#define RUN 1

#include "../stages/span.clh"
#if NEXT_STEP
#include "../stages/planes.clh"
#endif

#define MIDDLE (WINDOW_SIDE / 2)
#define SIDE (2 * RADIUS + 1)

/* The host defines masks of the taps, in reading order: the FREE ones come from
 * the settings, and the others are ONES, MINUS_ONES or zeros. */
#define IS_IN(mask, dx, dy) \
  ((mask) >> (RADIUS + (dy)) * SIDE + RADIUS + (dx) &1)

INLINE int
get_tap (const KernelWindow *s, int dx, int dy)
{
  return FREE && IS_IN (FREE, dx, dy)
      ? s->taps[MIDDLE + dy][MIDDLE + dx]
      : IS_IN (ONES, dx, dy) - IS_IN (MINUS_ONES, dx, dy);
}

/* The host sets PAIRED if the taps let x86 multiply two bytes at once. */
#if PAIRED && defined(X86)
#define HAS_MIXED_HALVES 0

INLINE Half
add_row (
    const KernelWindow *s, const Block *blocks, int dy, int odd, Half total)
{
  const int *taps = s->taps[MIDDLE + dy] + MIDDLE;
  Half sum = half_codes (blocks[0], odd) * (HALF) taps[0];

  UNROLL
  for (int dx = 1; dx <= RADIUS; dx++) {
    const Block left = blocks[-dx], right = blocks[dx];
    const Block pairs =
        blend (odd ? left >> 8 : left, odd ? right : right << 8, ODD_SAMPLES);
    const Words weights = (ushort) (taps[-dx] & 255 | taps[dx] * 256);

    sum +=
        CAST (Words, X86 (pmaddubsw) (RAW (char, pairs), RAW (char, weights)));
  }
  return total + sum;
}

#elif !CPU_VARIANT && !ONES && !MINUS_ONES
/* Free rows share nothing, and a GPU adds as it multiplies. Its multipliers are
 * the bound, so the halves are kept apart by masks. */
#define HAS_MIXED_HALVES 0

INLINE Half
add_row (
    const KernelWindow *s, const Block *blocks, int dy, int odd, Half total)
{
  UNROLL
  for (int dx = -RADIUS; dx <= RADIUS; dx++)
    total += half_codes (blocks[dx], odd) * (HALF) get_tap (s, dx, dy);
  return total;
}

#else
#define HAS_MIXED_HALVES 1

INLINE Half
add_row (
    const KernelWindow *s, const Block *blocks, int dy, int odd, Half total)
{
#define TERM(dx) \
  (half_terms (blocks[dx], odd) * (HALF) (sign * get_tap (s, dx, dy)))
  /* Taken out, a minus merges into the sum of the rows. */
  const int sign =
      IS_IN (MINUS_ONES, -1, dy) & IS_IN (MINUS_ONES, 1, dy) ? -1 : 1;

  /* From the middle outwards, so that a shorter row is a part of a longer. */
  Half sum = TERM (0);
  UNROLL
  for (int dx = 1; dx <= RADIUS; dx++)
    sum += TERM (-dx) + TERM (dx);
#if SRC_IS_BYTES
  KEEP_WHOLE (sum);
#endif
  return total + sum * (HALF) sign;
}

#endif

INLINE void
filter_span (const Frame *f, const KernelWindow *s, Span *span)
{
  FOR_EACH_SPAN_RUN (span, i) {
    Half sums[ROWS][2];
    Block results[ROWS];

    UNROLL
    for (int row = 0; row < ROWS + SIDE - 1; row++) {
      const int done = row - (SIDE - 1);
      Block blocks[SIDE];

      span_read_across (f, span, i, row, blocks);

      UNROLL
      for (int k = 0; k < 2 * SIDE; k++) {
        const int dy = k % SIDE - RADIUS, odd = k / SIDE, out = row - k % SIDE;

        if (out < 0 || out >= ROWS)
          continue;

        sums[out][odd] = add_row (s, blocks + RADIUS, dy, odd,
            dy == -RADIUS ? (Half) 0 : sums[out][odd]);
        if (FREE_CENTRE && dy == 0)
          sums[out][odd] += half_terms (blocks[RADIUS], odd) * (HALF) s->centre;
#if SRC_IS_BYTES
        KEEP_WHOLE (sums[out][odd]);
#endif
      }

      if (done >= 0) {
        const Block in = span_read (f, span, i, done + RADIUS, 0);

        span_prefetch (span, i, row);
        if (HAS_MIXED_HALVES)
          separate_halves (sums[done]);
        span_put (f, span, i, done,
            finish_halves (f, &s->finish, sums[done], in), in, results);
      }
    }
    span_write (f, span, i, results);
  }
}

KERNEL (window, KernelWindow)
{
  DECLARE_WRITING_FRAME (frame);

#if NEXT_STEP
  if (turn_to_next_plane (&frame, &settings.next, src1, src2)) {
    frame.pass.step = NEXT_STEP;
    settings.finish = settings.next_finish;
    if (frame.pass.selected == frame.pass.neutral) {
      copy_span (&frame);
      return;
    }
  }
#endif
  FOR_EACH_SPAN (&frame, span)
    filter_span (&frame, &settings, &span);
}
