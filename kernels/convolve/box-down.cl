/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first step of a box: sums down the columns. */

#include "box.clh"

/* Rows that are loaded together, so that a GPU has them in flight at once.
 * Tall boxes leave it few work-items for floats. */
#define BATCH (SRC_IS_FLOAT && !CPU_VARIANT ? 16 : 8)

#if SRC_IS_FLOAT

/* @count rows from @y on, going in @direction; then zeros. */
INLINE void
read_batch (const Frame *f, const KernelBox *s, int x, int y, int direction,
    int count, vfloat *rows)
{
  Block blocks[BATCH];

  read_column (f, x, y, direction, BATCH, blocks);
  UNROLL
  for (int k = 0; k < BATCH; k++)
    rows[k] =
        k < count ? part_values (blocks[k], 0) * s->weight : (vfloat) 0.0f;
}

/* Running sums, for each block that a work-item has of its tile. */
typedef vfloat Totals[CPU_VARIANT ? BOX_CPU_TILE / N : 1];

#define FOR_EACH_TOTAL(f, x, total) \
  for (int x = tile_start (f) + WORK_ITEM * N, total = 0; \
       x < tile_end (f) && total < (int) (sizeof (Totals) / sizeof (vfloat)); \
       x += N, total++)

/* A strip is no taller than the box, so all its boxes hold the row @pivot. One
 * sweep sums from there up to each box's top, and another down to its bottom.
 * Each batch is summed apart, which keeps the rounding errors small. */
KERNEL (box_down, KernelBox)
{
  DECLARE_FRAME (frame);
  const int first = strip_start (&frame), end = strip_end (&frame);
  const int pivot = first + pass.below;
  Totals totals;
  vfloat rows[BATCH];

#define SUMS_AT(y) (*column_sums (dst, &frame, &settings, x - pass.x0, y, 0))

  FOR_EACH_TOTAL (&frame, x, i)
    totals[i] = 0;
  for (int y = pivot + pass.above; y >= first; y -= BATCH) {
    FOR_EACH_TOTAL (&frame, x, i) {
      vfloat sum = 0;

      read_batch (
          &frame, &settings, x, y - pass.above, -1, y - first + 1, rows);
      UNROLL
      for (int k = 0; k < BATCH; k++) {
        sum += rows[k];
        if (y - k >= first && y - k < end)
          SUMS_AT (y - k) = totals[i] + sum;
      }
      totals[i] += sum;
    }
  }

  FOR_EACH_TOTAL (&frame, x, i)
    totals[i] = 0;
  for (int y = first + 1; y < end; y += BATCH) {
    FOR_EACH_TOTAL (&frame, x, i) {
      vfloat upper[BATCH], sum = 0;

      UNROLL
      for (int k = 0; k < BATCH; k++)
        upper[k] = SUMS_AT (AT_MOST (y + k, end - 1));
      read_batch (&frame, &settings, x, y + pass.below, 1, end - y, rows);
      UNROLL
      for (int k = 0; k < BATCH; k++) {
        sum += rows[k];
        if (y + k < end)
          SUMS_AT (y + k) = upper[k] + (totals[i] + sum);
      }
      totals[i] += sum;
    }
  }
}

#else

KERNEL (box_down, KernelBox)
{
  DECLARE_FRAME (frame);
  const int x = tile_start (&frame) + WORK_ITEM * BLOCK_SAMPLES;
  const int first = strip_start (&frame), end = strip_end (&frame);
  const int height = pass.above + 1 + pass.below;
  vuint totals[PARTS] = { 0 };

  if (x >= pass.x1)
    return;

  NO_UNROLL
  for (int y = first - (height - 1 + BATCH - 1) / BATCH * BATCH; y < end;
       y += BATCH) {
    Block entering[BATCH], leaving[BATCH];

    read_column (&frame, x, y + pass.below, 1, BATCH, entering);
    if (y >= first)
      read_column (&frame, x, y - pass.above, 1, BATCH, leaving);
    UNROLL
    for (int k = 0; k < BATCH; k++) {
      FOR_EACH_PART (p) {
        if (y + k > first - height)
          totals[p] += part_codes (entering[k], p);
        if (y >= first && y + k < end) {
          *column_sums (dst, &frame, &settings, x - pass.x0, y + k, p) =
              totals[p];
          totals[p] -= part_codes (leaving[k], p);
        }
      }
    }
  }
}

#endif
