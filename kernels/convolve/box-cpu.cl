/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A box of integer samples on a CPU, at the same cost for any size. The row
 * that enters the box less the one that leaves it is summed across, as
 * differences of prefix sums, and added to the sums of the row above. */

#include "../stages/finish.clh"
#include "arguments.h"

#define HALF_LANES (BLOCK_SAMPLES / 2)
#define LOAD_HALF(at) CAST (Half, LOAD_BLOCK (__private, at))
#define STORE_HALF(at, v) STORE_BLOCK (__private, at, CAST (Block, v))

/* Zeros before each half of a line, for the shifted reads of sum_prefixes(). */
#define ZEROS (3 * HALF_LANES)
#define PITCH (ZEROS + BOX_CPU_LINE / 2)

/* Rows above @top count as zero. */
INLINE void
read_change (const Frame *f, int origin, int length, int top, int y, HALF *line)
{
  const int leaves = y - f->pass.above - 1;
  const int entering = border_row (f, y + f->pass.below);
  const int leaving = border_row (f, leaves);
  const Block present = leaves >= top ? UINT_MAX : 0;
  const int plain = (entering | leaving) < 0 ? 0 : f->pass.inner;

#define CHANGE(i, read) \
  do { \
    const Block in = read (entering), out = read (leaving) & present; \
    Half change[] = { half_terms (in, 0) - half_terms (out, 0), \
      half_terms (in, 1) - half_terms (out, 1) }; \
\
    separate_halves (change); \
    STORE_HALF (line + (i) / 2, change[0]); \
    STORE_HALF (line + PITCH + (i) / 2, change[1]); \
  } while (0)
#define INSIDE(row) read_inside (f, src_row (f, row) + origin + i)
#define ANYWHERE(row) read_from_row (f, origin + i, row)

  NO_UNROLL
  for (ulong i = 0; i < length; i += BLOCK_SAMPLES) {
    if (origin + (int) i >= 0) {
      const long end = AT_MOST (length, plain - origin) - BLOCK_SAMPLES;

      NO_UNROLL
      for (; (long) i < end; i += BLOCK_SAMPLES) {
        PREFETCH (src_row (f, entering + 1) + origin + i);
        PREFETCH (src_row (f, leaving + 1) + origin + i);
        CHANGE (i, INSIDE);
      }
    }
    CHANGE (i, ANYWHERE);
  }
}

INLINE Half
sum_terms (const HALF *last, int terms, int span)
{
  const Half two = LOAD_HALF (last) + LOAD_HALF (last - span);

  return terms == 2
      ? two
      : two + LOAD_HALF (last - 2 * span) + LOAD_HALF (last - 3 * span);
}

INLINE void
finish_prefixes (const HALF *from, HALF *to, int length, int terms, int span)
{
  Half sum = 0;

  UNROLL_TWICE
  for (long i = 0; i < length; i += HALF_LANES) {
    Half latest = sum_terms (from + i, terms, span);

    KEEP_WHOLE (latest);
    /* Reading back what was just stored would stall. */
    sum = latest +
        (terms * span == HALF_LANES ? sum : LOAD_HALF (to + i - terms * span));
    STORE_HALF (to + i, sum);
  }
}

/* Sums every @span-th entry of @from up to each place; the sums may wrap. Uses
 * both lines, and returns the one with the result. */
INLINE HALF *
sum_prefixes (HALF *from, HALF *to, int length, int span)
{
  /* One sweep finishes them once their span is whole vectors. */
  for (; 4 * span % HALF_LANES != 0; span *= 4) {
    HALF *const done = to;

    UNROLL_TWICE
    for (long i = 0; i < length; i += HALF_LANES)
      STORE_HALF (to + i, sum_terms (from + i, 4, span));
    to = from;
    from = done;
  }

  if (2 * span == HALF_LANES)
    finish_prefixes (from, to, length, 2, HALF_LANES / 2);
  else if (4 * span == HALF_LANES)
    finish_prefixes (from, to, length, 4, HALF_LANES / 4);
  else
    finish_prefixes (from, to, length, 2 * span % HALF_LANES ? 4 : 2, span);
  return to;
}

/* Adds the differences of prefix sums from @before to @last, for one half. */
INLINE void
add_changes (const HALF *before, const HALF *last, int odd, vuint *totals)
{
  const Block change = CAST (Block, LOAD_HALF (last) - LOAD_HALF (before));

#if SRC_IS_BYTES
  totals[odd] += AS (uint, AS (int, change << 16) >> 16);
  totals[2 + odd] += AS (uint, AS (int, change) >> 16);
#else
  totals[odd] += change;
#endif
}

/* Those of the block at sample @i of the tile, which @sums gets too. */
INLINE void
update_totals (const HALF *bounds[2][4], ulong i, bool has_two_runs,
    uint *totals, vuint sums[PARTS])
{
  vuint *const own = (vuint *) (totals + i);

  FOR_EACH_PART (p)
    sums[p] = own[p];
  UNROLL
  for (int k = 0; k < 4; k++) {
    if (k < 2 || has_two_runs)
      add_changes (bounds[k % 2][k / 2 * 2] + i / 2,
          bounds[k % 2][k / 2 * 2 + 1] + i / 2, k % 2, sums);
  }
  FOR_EACH_PART (p)
    own[p] = sums[p];
}

/* A box is one run of samples in a half of the line, or two: with an odd step
 * its samples lie in both halves in turn, and a wide box of bytes would
 * overflow a short. This gives the positions that bound each. */
INLINE int4
find_runs (const KernelBox *s, int step, int odd)
{
  const int before = odd - (s->left + 1) * step, last = odd + s->right * step;
  const int width = s->left + 1 + s->right;

  if (step % 2)
    return (int4) (before - (width % 2 ? step : 0), last,
        before - (width % 2 ? 0 : step), last - step);

  const int middle = last - width / 2 * step;
  return SRC_IS_BYTES && width > SHRT_MAX / UCHAR_MAX
      ? (int4) (before, middle, middle, last)
      : (int4) (before, last, last, last);
}

KERNEL (box, KernelBox)
{
  DECLARE_WRITING_FRAME (frame);
  const int start = tile_start (&frame), end = tile_end (&frame);
  const int origin = start - pass.left, top = strip_start (&frame);
  const int blocks = (end - start + BLOCK_SAMPLES - 1) / BLOCK_SAMPLES;
  const int length = pass.left + blocks * BLOCK_SAMPLES + pass.right;
  const int4 runs[] = { find_runs (&settings, pass.step.x, 0) + pass.left,
    find_runs (&settings, pass.step.y, 1) + pass.left };
  const bool has_two_runs = runs[0].z != runs[0].w || runs[1].z != runs[1].w;
  HALF storage[2][2 * PITCH] __attribute__ ((aligned (BLOCK)));
  uint totals[BOX_CPU_LINE] __attribute__ ((aligned (BLOCK)));

  NO_UNROLL
  for (int i = 0; i < 4 * ZEROS; i++)
    storage[i / ZEROS % 2][i / ZEROS / 2 * PITCH + i % ZEROS] = 0;
  NO_UNROLL
  for (int i = 0; i < blocks * PARTS; i++)
    ((vuint *) totals)[i] = 0;

  for (int y = top - pass.above - pass.below; y < strip_end (&frame); y++) {
    const HALF *prefixes[2], *bounds[2][4];

    read_change (
        &frame, origin, length, top - pass.above, y, storage[0] + ZEROS);
    NO_UNROLL
    for (int odd = 0; odd < 2; odd++) {
      const int step = odd ? pass.step.y : pass.step.x;

      prefixes[odd] = sum_prefixes (storage[0] + odd * PITCH + ZEROS,
          storage[1] + odd * PITCH + ZEROS, length / 2,
          step % 2 ? step : step / 2);
    }
    UNROLL
    for (int k = 0; k < 8; k++) {
      const int position = LANE (runs[k / 4], k % 4);

      bounds[k / 4][k % 4] = prefixes[position & 1] + (position >> 1);
    }

    NO_UNROLL
    for (int x = start; x < end; x += BLOCK_SAMPLES) {
      vuint sums[PARTS];

      FOR_EACH_PLAIN_BLOCK (&frame, x, y >= top && !has_two_runs ? end : 0) {
        update_totals (bounds, (uint) (x - start), false, totals, sums);
        write_plain_block (&frame, x, y,
            finish_ints (&frame, &settings.finish, sums,
                read_inside (&frame, src_row (&frame, y) + x)));
      }

      update_totals (bounds, (uint) (x - start), has_two_runs, totals, sums);
      if (USUALLY (y >= top)) {
        const Block in = read_own (&frame, x, y);

        write_block (
            &frame, x, y, finish_ints (&frame, &settings.finish, sums, in), in);
      }
    }
  }
}
