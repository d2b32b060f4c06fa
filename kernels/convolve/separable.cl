/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A column times a row, at a cost of their lengths. The column sums stay in
 * lines that fit a cache, so there is no frame between the two passes. */

#include "sums.clh"

#define LINES LINE_ENTRIES (CPU_VARIANT, LOCAL_BYTES)
#define ROWS SEPARABLE_ROWS (CPU_VARIANT, SUM, SRC_BITS, LINES)
#define LINE_LENGTH (LINES / ROWS)

#if SUM == SUM_LONGS
#define Entry int
#define TO_ENTRY(s, sum) \
  (((sum) + (1L << (s)->line_shift >> 1)) >> (long) (s)->line_shift)
#else
#define Entry float
#define TO_ENTRY(s, sum) (sum)
#endif

#include "line.clh"

#define FOR_EACH_SUM(row, p) \
  UNROLL \
  for (int k = 0, row = 0, p = 0; k < ROWS * PARTS; \
       k++, row = k / PARTS, p = k % PARTS)

/* @line is at the block's own position. With @inside a constant, the loop has
 * no tests of the borders. */
INLINE void
sum_down (const Frame *f, const KernelSeparable *s, int x, int y, bool inside,
    LINE_SPACE Entry *line)
{
  const __global Weight *weights =
      LIST (Weight, f, s->down) + SEPARABLE_PADDING;
  const int taps = f->pass.above + 1 + f->pass.below, count = taps + ROWS - 1;
  const int top = y - f->pass.above;
  Sum totals[ROWS][PARTS] = { 0 };

  NO_UNROLL
  for (int first = 0; first < count; first += SHORT_RUN) {
    Sum sums[ROWS][PARTS] = { 0 };

    for (int t = first; t < AT_MOST (first + SHORT_RUN, count); t++) {
      const Block block =
          inside ? read_aligned (f, x, top + t) : read_anywhere (f, x, top + t);

      if (inside)
        PREFETCH (src_row (f, top + t) + x + CACHE_LINE / sizeof (SRC));

#define ADD_ROW(counts) \
  FOR_EACH_SUM (row, p) { \
    if (counts) \
      sums[row][p] = ADD_PART (weights[t - row], block, p, sums[row][p]); \
  }
      /* A padding zero would spread a float's NaN. */
      if (!SRC_IS_FLOAT ||
          USUALLY ((uint) (t - (ROWS - 1)) < AT_LEAST (taps - (ROWS - 1), 0)))
        ADD_ROW (true)
      else
        ADD_ROW ((uint) (t - row) < taps)
    }
    FOR_EACH_SUM (row, p)
      totals[row][p] += sums[row][p];
  }

  FOR_EACH_SUM (row, p)
    store_part (line + row * LINE_LENGTH, p,
        CONVERT (Entry, TO_ENTRY (s, totals[row][p])));
}

/* The same for one position in a border, whose column the lines lack. */
INLINE Entry
sum_one_down (const Frame *f, const KernelSeparable *s, int x, int y)
{
  const __global Weight *weights =
      LIST (Weight, f, s->down) + SEPARABLE_PADDING + f->pass.above;
  Weight total = 0, sum = 0;

  NO_UNROLL
  for (int dy = -f->pass.above; dy <= f->pass.below; dy++) {
    const int row = border_row (f, y + dy);
    const SRC stored = bordered_sample (f, x, row);

#if SRC_IS_FLOAT
    sum += weights[dy] * stored;
#elif defined(ALPHA)
    const int alpha = (x & -PARTS) + ALPHA;

    sum += weights[dy] *
        ((x == alpha ? 1 : stored) * bordered_sample (f, alpha, row));
#else
    sum += weights[dy] * decode (f, stored).x;
#endif
    if (dy % SHORT_RUN == 0) {
      total += sum;
      sum = 0;
    }
  }
  return TO_ENTRY (s, total + sum);
}

/* Fills the positions @start to @end of the lines, which begin at @origin and
 * hold the picture's columns from @first to @last. */
INLINE void
extend_lines (const Frame *f, const KernelSeparable *s, int y, int origin,
    int first, int last, int start, int end, LINE_SPACE Entry *lines)
{
  NO_UNROLL
  FOR_EACH_RUN (x, start, end, 1) {
    const int column = border_column (f, x);

    NO_UNROLL
    for (int row = 0; row < ROWS; row++) {
      LINE_SPACE Entry *line = lines + row * LINE_LENGTH;

      line[line_index (x - origin)] = column >= first && column < last
          ? line[line_index (column - origin)]
          : sum_one_down (f, s, x, y + row);
    }
  }
}

INLINE void
sum_across (const Frame *f, const KernelSeparable *s, int x, int y,
    const LINE_SPACE Entry *line)
{
  const __global Weight *weights = LIST (Weight, f, s->across);
  Sum totals[ROWS][PARTS] = { 0 };

  NO_UNROLL
  for (int first = 0; first < s->across.count; first += SHORT_RUN) {
    Sum sums[ROWS][PARTS] = { 0 };

    for (int t = first; t < AT_MOST (first + SHORT_RUN, s->across.count); t++) {
      const int dx = s->first_across + t;

      FOR_EACH_SUM (row, p)
        sums[row][p] = ADD_PRODUCT (weights[t],
            CONVERT (Weight,
                load_part (line + row * LINE_LENGTH, p + dx * step_at (f, p))),
            sums[row][p]);
    }
    FOR_EACH_SUM (row, p)
      totals[row][p] += sums[row][p];
  }

  NO_UNROLL
  for (int row = 0; row < ROWS && y + row < strip_end (f); row++) {
    const Block in = read_own (f, x, y + row);

    write_block (
        f, x, y + row, FINISH_SUMS (f, &s->finish, totals[row], in), in);
  }
}

KERNEL (separable, KernelSeparable)
{
  LINE_SPACE Entry lines[LINES] __attribute__ ((aligned (BLOCK)));
  DECLARE_WRITING_FRAME (frame);
  const int start = tile_start (&frame), end = tile_end (&frame);
  const int origin = start - pass.left, first = AT_LEAST (origin, 0);
  const int last = AT_MOST (end + pass.right, pass.inner);

  for (int y = strip_start (&frame); y < strip_end (&frame); y += ROWS) {
    const bool inside = has_aligned_source (&frame) && y >= pass.above &&
        y + ROWS + pass.below <= pass.rows;

    NO_UNROLL
    FOR_EACH_RUN (x, first, last, BLOCK_SAMPLES) {
      LINE_SPACE Entry *line = LINE_FROM (lines, x - origin);

      if (inside && x + BLOCK_SAMPLES <= pass.inner)
        sum_down (&frame, &settings, x, y, true, line);
      else
        sum_down (&frame, &settings, x, y, false, line);
    }
    SYNC_LINES ();
    NO_UNROLL
    for (int side = 0; side < 2; side++)
      extend_lines (&frame, &settings, y, origin, first, last,
          side ? last : origin, side ? end + pass.right : first, lines);
    SYNC_LINES ();
    NO_UNROLL
    FOR_EACH_RUN (x, start, end, BLOCK_SAMPLES)
      sum_across (&frame, &settings, x, y, LINE_FROM (lines, x - origin));
    SYNC_LINES ();
  }
}
