/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The second step of a box: sums along the rows. */

#include "box.clh"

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

#define LINE_VECTORS (LINES / 2 / N + 1)
#define ITEM_VECTORS ((LINES / 2 / N + GROUP - 1) / GROUP)

/* GROUP_LOOP with a fixed count, so that a GPU can index registers by @v. */
#define FOR_EACH_ITEM_VECTOR(v, i, length) \
  GPU_UNROLL \
  for (int v = 0, i = (int) get_local_id (0) * N; \
       v < ITEM_VECTORS && (!CPU_VARIANT || i < (length)); \
       v++, i += GROUP * N) \
    if (i < (length))

/* The line holds sums of 1 pixel, then of 4, 16 and 64. Of each, a box takes as
 * many as that digit of its width in base four. */
KERNEL (box_rows, KernelConvolve)
{
  LINE_SPACE vsum lines[2 * LINE_VECTORS];
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings;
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
