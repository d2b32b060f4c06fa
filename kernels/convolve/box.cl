/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A box at much the same cost for any size, in two launches: column sums into
 * the scratch frame, then sums along its rows. Floats are only ever added: a
 * difference would carry a NaN, or the rounding error of a huge value, beyond
 * the box that holds it. */

#if SRC_IS_FLOAT || !CPU_VARIANT

#if SRC_IS_FLOAT
#define SUM float
#define COLUMN_SUM float
#elif COLUMN_SUM_BITS(SRC_BITS) == 16
#define SUM uint
#define COLUMN_SUM ushort
#else
#define SUM uint
#define COLUMN_SUM uint
#endif

typedef VECTOR (SUM) vsum;
typedef VECTOR (COLUMN_SUM) vcolumn;

/* Rows that are loaded together, so that a GPU has them in flight at once.
 * Tall boxes leave it few work-items for floats. */
#define BATCH (SRC_IS_FLOAT && !CPU_VARIANT ? 16 : 8)

/* Entry 0 of a scratch row is the first column that the box reaches. */
INLINE __global vcolumn *
column_sums (const Frame *f, const KernelConvolve *s, int entry, int y)
{
  return (__global vcolumn *) f->scratch +
      ((size_t) (y - f->pass.y0) * s->scratch_row + entry) / N;
}

/* Row numbers by the border rule; those past @count repeat the last. */
INLINE void
find_batch (
    const Frame *f, int y, int direction, int count, __private int *rows)
{
  const int last = y + (count - 1) * direction;

  UNROLL
  for (int k = 0; k < BATCH; k++)
    rows[k] = y + AT_MOST (k, count - 1) * direction;
  if ((uint) y >= f->pass.rows || (uint) last >= f->pass.rows) {
    GPU_UNROLL
    for (int k = 0; k < BATCH; k++)
      rows[k] = border_row (f, rows[k]);
  }
}

/* @count rows from @y on, going in @direction; then zeros. No branch comes
 * between the loads, not even in the borders, which would hold up a launch. */
INLINE void
load_batch (const Frame *f, const KernelConvolve *s, int x, int y,
    int direction, int count, __private vsum *sums)
{
  const vsum black = CONVERT (SUM, REPEAT4 (f->pass.zero));
  const bool inside = x >= 0 && x + N <= f->pass.inner;
  const long places = f->pass.src_offset | f->pass.src_stride;
  int rows[BATCH];
  vint columns = x + LANE_NUMBERS;
  vsrc in[BATCH];

  find_batch (f, y, direction, AT_MOST (count, BATCH), rows);
  if (inside && (CPU_VARIANT || places % sizeof (vsrc) == 0)) {
    UNROLL
    for (int k = 0; k < BATCH; k++) {
      const __global SRC *at = src_row (f, AT_LEAST (rows[k], 0)) + x;

      in[k] = CPU_VARIANT ? load_at (f, at)
                          : decode (f, *(const __global vsrc *) at);
    }
  } else {
    int at[N];

    if (!inside)
      columns = LOAD_UNALIGNED (__global, int, N, border_columns (f, x));
    STORE_UNALIGNED (__private, int, N, at, AT_LEAST (columns, (vint) 0));
    GPU_UNROLL
    for (int k = 0; k < BATCH; k++) {
      SRC lanes[N];

      for (int i = 0; i < N; i++)
        lanes[i] = src_row (f, AT_LEAST (rows[k], 0))[at[i]];
      in[k] = decode (f, LOAD_UNALIGNED (__private, SRC, N, lanes));
    }
  }

  UNROLL
  for (int k = 0; k < BATCH; k++) {
    sums[k] = CONVERT (SUM, in[k]);
    if (f->pass.border == BORDER_CONSTANT)
      sums[k] = (columns | rows[k]) < 0 ? black : sums[k];
    if (SRC_IS_FLOAT)
      sums[k] *= (SUM) s->box_weight;
    if (k >= count)
      sums[k] = 0;
  }
}

#if SRC_IS_FLOAT

/* Running sums, for each vector that a work-item has of its tile. */
typedef vsum Totals[CPU_VARIANT ? CPU_TILE / N : 1];

#define FOR_EACH_TOTAL(tile, x, total) \
  for (int x = (tile).start + (int) get_local_id (0) * N, total = 0; \
       x < (tile).end && total < (int) (sizeof (Totals) / sizeof (vsum)); \
       x += N, total++)

/* A strip is no taller than the box, so all its boxes hold the row @pivot. One
 * sweep sums from there up to each box's top, and another down to its bottom.
 * Each batch is summed apart, which keeps the rounding errors small. */
KERNEL (box_columns)
{
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings.convolve;
  const Tile tile = this_tile (&frame);
  const int first = strip_start (&frame), end = strip_end (&frame);
  const int pivot = first + pass.below;
  Totals totals;
  vsum rows[BATCH];

  FOR_EACH_TOTAL (tile, x, i)
    totals[i] = 0;
  for (int y = pivot + pass.above; y >= first; y -= BATCH) {
    FOR_EACH_TOTAL (tile, x, i) {
      vsum sum = 0;

      load_batch (&frame, &s, x, y - pass.above, -1, y - first + 1, rows);
      UNROLL
      for (int k = 0; k < BATCH; k++) {
        sum += rows[k];
        if (y - k >= first && y - k < end)
          *column_sums (&frame, &s, x - pass.x0, y - k) = totals[i] + sum;
      }
      totals[i] += sum;
    }
  }

  FOR_EACH_TOTAL (tile, x, i)
    totals[i] = 0;
  for (int y = first + 1; y < end; y += BATCH) {
    FOR_EACH_TOTAL (tile, x, i) {
      vsum upper[BATCH], sum = 0;

      UNROLL
      for (int k = 0; k < BATCH; k++)
        upper[k] =
            *column_sums (&frame, &s, x - pass.x0, AT_MOST (y + k, end - 1));
      load_batch (&frame, &s, x, y + pass.below, 1, end - y, rows);
      UNROLL
      for (int k = 0; k < BATCH; k++) {
        sum += rows[k];
        if (y + k < end)
          *column_sums (&frame, &s, x - pass.x0, y + k) =
              upper[k] + (totals[i] + sum);
      }
      totals[i] += sum;
    }
  }
}

#else

KERNEL (box_columns)
{
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings.convolve;
  const int x = pass.x0 + (int) get_global_id (0) * N;
  const int first = strip_start (&frame), end = strip_end (&frame);
  vsum total = 0, entering[BATCH], leaving[BATCH];

  if (x >= pass.x1)
    return;

  for (int y = first - pass.above; y < first + pass.below; y += BATCH) {
    load_batch (&frame, &s, x, y, 1, first + pass.below - y, entering);
    UNROLL
    for (int k = 0; k < BATCH; k++)
      total += entering[k];
  }

  for (int y = first; y < end; y += BATCH) {
    load_batch (&frame, &s, x, y + pass.below, 1, end - y, entering);
    load_batch (&frame, &s, x, y - pass.above, 1, end - y, leaving);
    UNROLL
    for (int k = 0; k < BATCH; k++) {
      total += entering[k];
      if (y + k < end)
        *column_sums (&frame, &s, x - pass.x0, y + k) =
            CONVERT (COLUMN_SUM, total);
      total -= leaving[k];
    }
  }
}

#endif

/* The vector @pixels on from entry @i. Entries from @length on are of no use to
 * any box, so reads stop there. */
INLINE vsum
load_line (const KernelConvolve *s, const LINE_SPACE SUM *line, int length,
    int i, int pixels)
{
  const int even = AT_MOST (i + pixels * s->step.x, length);
  const int odd = AT_MOST (i + pixels * s->step.y, length);
  const vsum sums = LOAD (LINE_SPACE, SUM, N, line + even);

  if (SRC_IS_FLOAT || s->step.x == s->step.y)
    return sums;
  return (LANE_NUMBERS & 1) == 0 ? sums : LOAD (LINE_SPACE, SUM, N, line + odd);
}

#define LINE_VECTORS (BOX_LINE / N + 1)
#define ITEM_VECTORS (BOX_LINE / N / GROUP)

/* GROUP_LOOP with a fixed count, so that a GPU can index registers by @v. */
#define FOR_EACH_ITEM_VECTOR(v, i, length) \
  GPU_UNROLL \
  for (int v = 0, i = (int) get_local_id (0) * N; \
       v < ITEM_VECTORS && (!CPU_VARIANT || i < (length)); \
       v++, i += GROUP * N) \
    if (i < (length))

/* The line holds sums of 1 pixel, then of 4, 16 and 64. Of each, a box takes as
 * many as that digit of its width in base four. */
KERNEL (box_rows)
{
  LINE_SPACE vsum lines[2 * LINE_VECTORS];
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings.convolve;
  const Tile tile = this_tile (&frame);
  const int length = tile.line_length, count = tile.end - tile.start;
  const int entry = tile.start - first_vector (&frame);
  const int width = s.box_left + 1 + s.box_right;
  const int y = strip_start (&frame);
  LINE_SPACE vsum *line = lines, *next = lines + LINE_VECTORS;
  vsum totals[ITEM_VECTORS];

  FOR_EACH_ITEM_VECTOR (v, i, length) {
    line[i / N] = CONVERT (SUM, *column_sums (&frame, &s, entry + i, y));
    totals[v] = 0;
    PREFETCH (column_sums (&frame, &s, entry + i, y + 1));
    PREFETCH (src_row (&frame, y) + tile.start + i);
  }

#define SUMS(i, pixels) \
  load_line (&s, (LINE_SPACE SUM *) line, length, i, pixels)

  for (int span = 1, pixel = -s.box_left; span <= width; span *= 4) {
    const int digit = width / span % 4;

    SYNC_LINES ();
    FOR_EACH_ITEM_VECTOR (v, i, digit ? count : 0) {
      vsum sum = SUMS (pass.left + i, pixel);

      if (digit > 1)
        sum += SUMS (pass.left + i, pixel + span);
      if (digit > 2)
        sum += SUMS (pass.left + i, pixel + 2 * span);
      totals[v] += sum;
    }
    GROUP_LOOP (i, 0, 4 * span <= width ? length : 0)
      next[i / N] = (line[i / N] + SUMS (i, span)) +
          (SUMS (i, 2 * span) + SUMS (i, 3 * span));

    LINE_SPACE vsum *const used = line;
    line = next;
    next = used;
    pixel += digit * span;
  }

  /* Through the line, so that the long code of a store is not unrolled. */
  SYNC_LINES ();
  FOR_EACH_ITEM_VECTOR (v, i, count)
    line[i / N] = totals[v];
  GROUP_LOOP (i, 0, count) {
#if SRC_IS_FLOAT
    store_float_sum (&frame, &s, tile.start + i, y, line[i / N]);
#else
    store_box_sum (&frame, &s, tile.start + i, y, line[i / N]);
#endif
  }
}

#endif
