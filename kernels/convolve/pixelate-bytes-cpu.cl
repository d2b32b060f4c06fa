/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies a strip of rows and, while that is in the cache, paints the cells of
 * each box over it in turn. The step is 1, 2 or 4, and rows have N bytes or
 * more. */

#include "../include/block.clh"
#include "arguments.h"

/* Where to load a vector for the samples from @x on, and stay in the row. */
INLINE int
vector_for (const Frame *f, int x)
{
  return AT_MOST (x, f->pass.x1 - N);
}

/* All ones in the lanes from @first to @end, of which @first is below N. */
INLINE uchar16
lanes_between (int first, int end)
{
  const char16 lanes = CONVERT (char, LANE_NUMBERS);

  return as_uchar16 (lanes >= (char) first & lanes < (char) AT_MOST (end, N));
}

INLINE void
copy_strip (const Frame *f)
{
  const int width = f->pass.x1, blocks = width & -BLOCK;

  FOR_EACH_ROW (f, y) {
    const __global uchar *in = src_row (f, y);
    __global uchar *out = dst_row (f, y);

    for (int x = 0; x < blocks; x += BLOCK) {
      PREFETCH (in + x + 2048);
      STORE_BLOCK (__global, out + x, LOAD_BLOCK (__global, in + x));
    }
    NO_UNROLL
    for (int x = blocks; x < width; x += N)
      STORE (__global, uchar, N, out + vector_for (f, x),
          LOAD (__global, uchar, N, in + vector_for (f, x)));
  }
}

/* By position % 4. */
INLINE int4
sum_cell (const Frame *f, int4 cell, int step)
{
  int16 total = 0;

  NO_UNROLL
  for (int next = cell.x; next < cell.z; next += N) {
    const int x = vector_for (f, next);
    ushort16 columns = 0;

    for (int y = cell.y; y < cell.w; y++)
      columns +=
          CONVERT (ushort, LOAD (__global, uchar, N, src_row (f, y) + x));
    total += CONVERT (int, columns) &
        (LANE_NUMBERS >= next - x & LANE_NUMBERS < cell.z - x);
  }

  const int8 halves = total.lo + total.hi;
  int4 sums = halves.lo + halves.hi;

  if (step < 4)
    sums += sums.zwxy;
  if (step < 2)
    sums += sums.yxwz;
  return sums;
}

/* The rounded means, repeated. A float quotient is at most 1 out. */
INLINE uchar16
find_means (const Frame *f, int4 cell, int step)
{
  const int count = ((cell.z - cell.x) >> step / 2) * (cell.w - cell.y);
  const int4 sums = sum_cell (f, cell, step) + count / 2;
  int4 means =
      CONVERT_TO (int4, CONVERT_TO (float4, sums) * (1.0f / count) + 0.5f);

  means += means * count > sums;
  return as_uchar16 ((uint4) as_uint (CONVERT_TO (uchar4, means)));
}

/* Up to @box_right, it may run over into cells that are still to be painted. */
INLINE void
paint_cell (const Frame *f, int4 cell, int box_right, uchar16 means)
{
  const uchar16 selected = as_uchar16 (byte_mask (f->pass.selected, 0));

  NO_UNROLL
  for (int next = cell.x; next < cell.z; next += N) {
    const int x = vector_for (f, next);

    if (next + N <= box_right && f->pass.selected == UINT_MAX) {
      for (int y = cell.y; y < cell.w; y++)
        STORE (__global, uchar, N, dst_row (f, y) + x, means);
    } else {
      const uchar16 mask = selected & lanes_between (next - x, cell.z - x);

      for (int y = cell.y; y < cell.w; y++)
        STORE (__global, uchar, N, dst_row (f, y) + x,
            (LOAD (__global, uchar, N, dst_row (f, y) + x) & ~mask) |
                (means & mask));
    }
  }
}

KERNEL (pixelate_bytes, KernelPixelateBytes)
{
  const Frame frame = THIS_FRAME;
  const int top = strip_start (&frame), bottom = strip_end (&frame);
  const __global int *edges = LIST (int, &frame, settings.edges);

  copy_strip (&frame);
  for (int i = 0; i < settings.boxes.count; i++) {
    const KernelCells box = LIST (KernelCells, &frame, settings.boxes)[i];
    const int box_right = edges[box.rows - 1];

    if (edges[box.end - 1] <= top)
      continue;
    for (int row = box.rows; row + 1 < box.end && edges[row] < bottom; row++) {
      for (int column = box.columns;
           edges[row + 1] > top && column + 1 < box.rows; column++) {
        int4 cell = { edges[column], edges[row], edges[column + 1],
          edges[row + 1] };
        const uchar16 means = find_means (&frame, cell, settings.step);

        cell.y = AT_LEAST (cell.y, top);
        cell.w = AT_MOST (cell.w, bottom);
        paint_cell (&frame, cell, box_right, means);
      }
    }
  }
}
