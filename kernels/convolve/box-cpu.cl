/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A box of integer samples on a CPU, at the same cost for any size. The row
 * that enters the box less the one that leaves it is summed across, as
 * differences of prefix sums, and added to the sums of the row above. */

#include "../stages/alpha.clh"
#include "arguments.h"

/* A row is dealt into lines: its halves, or its parts if alpha weighs them. */
#ifdef ALPHA
#define LINES PARTS
#define TERM uint
#define Terms Block
#define FINISH_TOTALS finish_weighted_ints
#else
#define LINES 2
#define TERM HALF
#define Terms Half
#define FINISH_TOTALS finish_ints
#endif

#define LANES (BLOCK_SAMPLES / LINES)
#define LOAD_TERMS(at) CAST (Terms, LOAD_BLOCK (__private, at))
#define STORE_TERMS(at, v) STORE_BLOCK (__private, at, CAST (Block, v))

/* Zeros before each line, for the shifted reads of sum_prefixes(). */
#define ZEROS (3 * LANES)
#define PITCH (ZEROS + BOX_CPU_LINE / LINES)

INLINE void
store_change (Block in, Block out, TERM *at)
{
  Terms change[LINES];

#ifdef ALPHA
  FOR_EACH_PART (p)
    change[p] = weighted_codes (in, p) - weighted_codes (out, p);
#else
  change[0] = half_terms (in, 0) - half_terms (out, 0);
  change[1] = half_terms (in, 1) - half_terms (out, 1);
  separate_halves (change);
#endif
  UNROLL
  for (int k = 0; k < LINES; k++)
    STORE_TERMS (at + k * PITCH, change[k]);
}

/* Rows above @top count as zero. */
INLINE void
read_change (const Frame *f, int origin, int length, int top, int y, TERM *line)
{
  const int leaves = y - f->pass.above - 1;
  const int entering = border_row (f, y + f->pass.below);
  const int leaving = border_row (f, leaves);
  const Block present = leaves >= top ? UINT_MAX : 0;
  const int plain = (entering | leaving) < 0 ? 0 : f->pass.inner;

#define CHANGE(i, read) \
  store_change (read (entering), read (leaving) & present, line + (i) / LINES)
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

INLINE Terms
sum_terms (const TERM *last, int terms, int span)
{
  const Terms two = LOAD_TERMS (last) + LOAD_TERMS (last - span);

  return terms == 2
      ? two
      : two + LOAD_TERMS (last - 2 * span) + LOAD_TERMS (last - 3 * span);
}

INLINE void
finish_prefixes (const TERM *from, TERM *to, int length, int terms, int span)
{
  Terms sum = 0;

  UNROLL_TWICE
  for (long i = 0; i < length; i += LANES) {
    Terms latest = sum_terms (from + i, terms, span);

    KEEP_WHOLE (latest);
    /* Reading back what was just stored would stall. */
    sum = latest +
        (terms * span == LANES ? sum : LOAD_TERMS (to + i - terms * span));
    STORE_TERMS (to + i, sum);
  }
}

/* Sums every @span-th entry of @from up to each place; the sums may wrap. Uses
 * both lines, and returns the one with the result. */
INLINE TERM *
sum_prefixes (TERM *from, TERM *to, int length, int span)
{
  /* One sweep finishes them once their span is whole vectors. */
  for (; 4 * span % LANES != 0; span *= 4) {
    TERM *const done = to;

    UNROLL_TWICE
    for (long i = 0; i < length; i += LANES)
      STORE_TERMS (to + i, sum_terms (from + i, 4, span));
    to = from;
    from = done;
  }

  if (2 * span == LANES)
    finish_prefixes (from, to, length, 2, LANES / 2);
  else if (4 * span == LANES)
    finish_prefixes (from, to, length, 4, LANES / 4);
  else
    finish_prefixes (from, to, length, 2 * span % LANES ? 4 : 2, span);
  return to;
}

/* Adds the differences of prefix sums from @before to @last, for one line. */
INLINE void
add_changes (const TERM *before, const TERM *last, int line, vuint *totals)
{
  const Block change = CAST (Block, LOAD_TERMS (last) - LOAD_TERMS (before));

#if LINES < PARTS
  totals[line] += AS (uint, AS (int, change << 16) >> 16);
  totals[2 + line] += AS (uint, AS (int, change) >> 16);
#else
  totals[line] += change;
#endif
}

/* Those of the block at sample @i of the tile, which @sums gets too. */
INLINE void
update_totals (const TERM *bounds[LINES][4], ulong i, bool has_two_runs,
    uint *totals, vuint sums[PARTS])
{
  vuint *const own = (vuint *) (totals + i);

  FOR_EACH_PART (p)
    sums[p] = own[p];
  UNROLL
  for (int k = 0; k < 2 * LINES; k++) {
    const int line = k % LINES, run = k / LINES;

    if (run == 0 || has_two_runs)
      add_changes (bounds[line][2 * run] + i / LINES,
          bounds[line][2 * run + 1] + i / LINES, line, sums);
  }
  FOR_EACH_PART (p)
    own[p] = sums[p];
}

/* A box is one run of samples in a line, or two: with an odd step
 * its samples lie in both halves in turn, and a wide box of bytes would
 * overflow a short. This gives the positions that bound each. */
INLINE int4
find_runs (const KernelBox *s, int step, int line)
{
  const int before = line - (s->left + 1) * step, last = line + s->right * step;
  const int width = s->left + 1 + s->right;

  if (step % 2)
    return (int4) (before - (width % 2 ? step : 0), last,
        before - (width % 2 ? 0 : step), last - step);

  const int middle = last - width / 2 * step;
  return LINES < PARTS && width > SHRT_MAX / UCHAR_MAX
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
  TERM storage[2][LINES * PITCH] __attribute__ ((aligned (BLOCK)));
  uint totals[BOX_CPU_LINE] __attribute__ ((aligned (BLOCK)));
  int4 runs[LINES];

  UNROLL
  for (int k = 0; k < LINES; k++)
    runs[k] = find_runs (&settings, step_at (&frame, k), k) + pass.left;

  const bool has_two_runs = runs[0].z != runs[0].w || runs[1].z != runs[1].w;
  NO_UNROLL
  for (int i = 0; i < 2 * LINES * ZEROS; i++)
    storage[i / ZEROS % 2][i / ZEROS / 2 * PITCH + i % ZEROS] = 0;
  NO_UNROLL
  for (int i = 0; i < blocks * PARTS; i++)
    ((vuint *) totals)[i] = 0;

  for (int y = top - pass.above - pass.below; y < strip_end (&frame); y++) {
    const TERM *prefixes[LINES], *bounds[LINES][4];

    read_change (
        &frame, origin, length, top - pass.above, y, storage[0] + ZEROS);
    NO_UNROLL
    for (int k = 0; k < LINES; k++) {
      const int step = step_at (&frame, k);

      prefixes[k] = sum_prefixes (storage[0] + k * PITCH + ZEROS,
          storage[1] + k * PITCH + ZEROS, length / LINES,
          step % 2 ? step : step / LINES);
    }
    UNROLL
    for (int k = 0; k < 4 * LINES; k++) {
      const int position = LANE (runs[k / 4], k % 4);

      bounds[k / 4][k % 4] =
          prefixes[position & (LINES - 1)] + (position >> LINES / 2);
    }

    NO_UNROLL
    for (int x = start; x < end; x += BLOCK_SAMPLES) {
      vuint sums[PARTS];

      FOR_EACH_PLAIN_BLOCK (&frame, x, y >= top && !has_two_runs ? end : 0) {
        update_totals (bounds, (uint) (x - start), false, totals, sums);
        write_plain_block (&frame, x, y,
            FINISH_TOTALS (&frame, &settings.finish, sums,
                read_inside (&frame, src_row (&frame, y) + x)));
      }

      update_totals (bounds, (uint) (x - start), has_two_runs, totals, sums);
      if (USUALLY (y >= top)) {
        const Block in = read_own (&frame, x, y);

        write_block (&frame, x, y,
            FINISH_TOTALS (&frame, &settings.finish, sums, in), in);
      }
    }
  }
}
