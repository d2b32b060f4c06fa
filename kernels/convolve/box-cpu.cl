/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A box of integer samples on a CPU, at the same cost for any size and in one
 * launch: running sums down the columns, then differences of prefix sums along
 * the row. The sums may wrap, because their differences fit 32 bits. */

#include "../include/bytes-cpu.clh"
#include "epilogue.clh"

/* Zeros before each line, for the shifted reads of prefix_sums(). */
#define BOX_ZEROS (3 * N)
#define BOX_STRIDE (BOX_ZEROS + CPU_SLIDING_LINE)

/* Sums every @step-th entry of @from up to each place. Uses both lines, and
 * returns the one with the result. */
INLINE uint *
prefix_sums (uint *from, uint *to, int length, int step)
{
  for (int span = step; span < length; span *= 4) {
    /* One sweep finishes them once their span is a integer of vectors. */
    const bool last = 4 * span % N == 0;
    vuint previous = 0;

    GROUP_LOOP (i, 0, length) {
      vuint sum = LOAD (__private, uint, N, from + i);

      UNROLL
      for (int k = 1; k < 4; k++)
        sum += LOAD (__private, uint, N, from + i - k * span);
      /* Reading back what was just stored would stall. */
      if (last && 4 * span == N)
        sum += previous;
      else if (last)
        sum += LOAD (__private, uint, N, to + i - 4 * span);
      previous = sum;
      STORE (__private, uint, N, to + i, sum);
    }

    uint *const done = to;
    to = from;
    from = done;
    if (last)
      break;
  }
  return from;
}

/* The prefix sums follow the sparser grid, so a denser one takes two. */
INLINE vuint
sum_across (const KernelConvolve *s, const uint *prefix, int step)
{
  const uint *last = prefix + s->box_right * step;
  const uint *before = prefix - (s->box_left + 1) * step;
  vuint sum =
      LOAD (__private, uint, N, last) - LOAD (__private, uint, N, before);

  if (step < AT_LEAST (s->step.x, s->step.y))
    sum += LOAD (__private, uint, N, last - step) -
        LOAD (__private, uint, N, before - step);
  return sum;
}

INLINE void
store_box (
    const Frame *f, const KernelConvolve *s, int x, int y, const uint *prefix)
{
  vuint sum = sum_across (s, prefix, s->step.x);

  if (s->step.x != s->step.y)
    sum = (LANE_NUMBERS & 1) == 0 ? sum : sum_across (s, prefix, s->step.y);
  store_box_sum (f, s, x, y, sum);
}

#ifdef HAS_AVX2

/* The mean of the box at each of N places. */
INLINE int16
box_codes (const KernelConvolve *s, const uint *prefix, uint16 flat)
{
  const uint16 sum = sum_across (s, prefix, s->step.x) - flat;
  const float16 about_zero = CONVERT (float, as_int16 (sum));
  const float16 offset = REPEAT4 (s->offset);

  return CONVERT (int,
      s->exact
          ? exact_quotient (s, about_zero, sum) + offset
          : multiply_add (about_zero, s->reciprocal, offset + JUST_UNDER_HALF));
}

/* Stores whole blocks of a plain box from the start of @tile on, and returns
 * where it stopped. */
INLINE int
store_box_blocks (const Frame *f, const KernelConvolve *s, const Block *masks,
    Tile tile, int y, const uint *prefix)
{
  const KernelPass *pass = &f->pass;
  const uint16 flat = flat_box (f, s);
  int x = tile.start;

  if (s->absolute || s->strength != 1.0f || s->step.x != s->step.y ||
      pass->neutral || pass->scatter || !keeps_integers (f) || x < pass->x0)
    return x;

  for (; x + BLOCK <= tile.end; x += BLOCK)
    store_block (dst_row (f, y) + x,
        blend (load_block (src_row (f, y) + x),
            narrow_in_order (box_codes (s, prefix + x, flat),
                box_codes (s, prefix + x + N, flat)),
            block_mask (masks, x, 0)));
  return x;
}

#endif

INLINE void
slide_vector (vsrc entering, vsrc leaving, vuint *column, uint *line)
{
  const vuint sum = *column + CONVERT (uint, entering);

  STORE (__private, uint, N, line, sum);
  *column = sum - CONVERT (uint, leaving);
}

/* Vectors that a work-item takes after one test: a cache line's. */
#define SLIDE_RUN 4

/* Moves the column sums down a row, and leaves this row's in @line. */
INLINE void
slide_columns (
    const Frame *f, int origin, int length, int y, vuint *columns, uint *line)
{
  const int bottom = y + f->pass.below, top = y - f->pass.above;
  const int bottom_row = border_row (f, bottom), top_row = border_row (f, top);
  const int end = bottom_row < 0 || top_row < 0
      ? -1
      : AT_MOST (f->pass.inner - origin, length);

  GROUP_LOOP (i, 0, length) {
    const int x = origin + i;

    if (x < 0 || i + SLIDE_RUN * N > end) {
      slide_vector (load_bordered (f, x, bottom), load_bordered (f, x, top),
          columns++, line + i);
      continue;
    }
    PREFETCH (src_row (f, bottom_row + 1) + x);
    PREFETCH (src_row (f, top_row + 1) + x);
    UNROLL
    for (int k = 0; k < SLIDE_RUN * N; k += N)
      slide_vector (load_at (f, src_row (f, bottom_row) + x + k),
          load_at (f, src_row (f, top_row) + x + k), columns++, line + i + k);
    i += (SLIDE_RUN - 1) * N;
  }
}

/* Whole vectors, and a multiple of every period. */
#define PATTERN (3 * N)

/* The entries of a line that need sums of their own. Beyond the picture, a flat
 * border only repeats its first PATTERN. */
INLINE int2
distinct_entries (const KernelPass *pass, int origin, int length)
{
  const int start = (-origin - PATTERN) & -N;
  const int end = (pass->inner - origin + PATTERN + N - 1) & -N;

  if (pass->border != BORDER_REPLICATE && pass->border != BORDER_CONSTANT)
    return (int2) (0, length);
  return (int2) (AT_LEAST (start, 0), AT_MOST (end, length));
}

INLINE void
repeat_borders (vuint *line, int2 distinct, int length)
{
  for (int v = distinct.x / N; v-- > 0;)
    line[v] = line[v + PATTERN / N];
  for (int v = distinct.y / N; v < length / N; v++)
    line[v] = line[v - PATTERN / N];
}

KERNEL (box_sliding, KernelConvolve)
{
  vuint storage[2 * BOX_STRIDE / N];
  uint *const line = (uint *) storage + BOX_ZEROS;
  vuint columns[CPU_SLIDING_LINE / N];
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings;
  const Tile tile = this_tile (&frame);
  const int origin = tile.start - pass.left;
  const int2 distinct =
      distinct_entries (&frame.pass, origin, tile.line_length);
  const int start = origin + distinct.x, length = distinct.y - distinct.x;
  const int first = strip_start (&frame);

#ifdef HAS_AVX2
  Block masks[N_BLOCK_MASKS];

  make_block_masks (pass.selected, masks);
#endif
  GROUP_LOOP (i, 0, BOX_ZEROS)
    storage[i / N] = storage[(BOX_STRIDE + i) / N] = 0;

  GROUP_LOOP (i, 0, length)
    columns[i / N] = 0;
  for (int y = first - pass.above; y < first + pass.below; y++) {
    GROUP_LOOP (i, 0, length)
      columns[i / N] += CONVERT (uint, load_bordered (&frame, start + i, y));
  }

  FOR_EACH_ROW (&frame, y) {
    slide_columns (&frame, start, length, y, columns, line + distinct.x);
    repeat_borders ((vuint *) line, distinct, tile.line_length);

    const uint *prefix = prefix_sums (line, line + BOX_STRIDE, tile.line_length,
        AT_LEAST (s.step.x, s.step.y));
#ifdef HAS_AVX2
    const int rest =
        store_box_blocks (&frame, &s, masks, tile, y, prefix - origin);
#else
    const int rest = tile.start;
#endif
    GROUP_LOOP (x, rest, tile.end)
      store_box (&frame, &s, x, y, prefix + x - origin);
  }
}
