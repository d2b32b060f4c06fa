/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A box of integer samples on a CPU, at the same cost for any size and in one
 * launch: running sums down the columns, then differences of prefix sums along
 * the row. The sums may wrap, because their differences fit 32 bits. */

#define PREFIX uint

#include "prefix-cpu.clh"

#define BOX_STRIDE (BOX_ZEROS + CPU_SLIDING_LINE)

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

INLINE vuint
sum_box (const KernelConvolve *s, const uint *prefix)
{
  const vuint even = sum_across (s, prefix, s->step.x);
  const vuint is_odd = -CONVERT (uint, LANE_NUMBERS & 1);

  if (s->step.x == s->step.y)
    return even;
  return (even & ~is_odd) | (sum_across (s, prefix, s->step.y) & is_odd);
}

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
    GROUP_LOOP (x, tile.start, tile.end)
      store_box_sum (&frame, &s, x, y, sum_box (&s, prefix + x - origin));
  }
}
