/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first step of a box: sums down the columns. */

#include "box.clh"

/* Rows that are loaded together, so that a GPU has them in flight at once.
 * Tall boxes leave it few work-items for floats. */
#define BATCH (SRC_IS_FLOAT && !CPU_VARIANT ? 16 : 8)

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
KERNEL (box_columns, KernelConvolve)
{
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings;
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

KERNEL (box_columns, KernelConvolve)
{
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings;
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
