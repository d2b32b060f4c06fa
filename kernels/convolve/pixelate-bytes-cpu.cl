/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies a strip of rows and, while that is in the cache, paints the cells of
 * each box over it in turn. The step is 1, 2 or 4, and a row has at least a
 * run. */

#include "../include/block.clh"
#include "arguments.h"

#define RUN PIXELATE_RUN
/* The samples of the cells that are done together. No cell has more. */
#define SPAN 1024

/* Where a run with the samples from @x on begins, to stay in the row. */
INLINE int
run_for (const Frame *f, int x)
{
  return AT_MOST (x, f->pass.x1 - RUN);
}

INLINE void
copy_strip (const Frame *f)
{
  FOR_EACH_ROW (f, y) {
    for (int next = 0; next < f->pass.x1; next += BLOCK) {
      const int x = AT_MOST (next, f->pass.x1 - BLOCK);

      PREFETCH (src_row (f, y) + x + 2048);
      STORE_BLOCK (__global, dst_row (f, y) + x,
          LOAD_BLOCK (__global, src_row (f, y) + x));
    }
  }
}

/* The sums down from @top to @bottom, of the samples from @left to @right. */
INLINE void
sum_columns (
    const Frame *f, int left, int right, int top, int bottom, ushort *sums)
{
  NO_UNROLL
  for (int next = left; next < right; next += RUN) {
    const int x = run_for (f, next);
    ushort16 columns[RUN / N] = { 0 };

    NO_UNROLL
    for (int y = top; y < bottom; y++) {
      UNROLL
      for (int i = 0; i < RUN / N; i++)
        columns[i] += CONVERT (
            ushort, LOAD (__global, uchar, N, src_row (f, y) + x + i * N));
    }
    UNROLL
    for (int i = 0; i < RUN / N; i++)
      STORE (__private, ushort, N, sums + x - left + i * N, columns[i]);
  }
}

/* The rounded means of @width sums of @height samples each, repeated. */
INLINE uchar16
find_means (const ushort *sums, int width, int height, int step)
{
  const int count = (width >> step / 2) * height;
  int16 lanes = 0;

  NO_UNROLL
  for (int x = 0; x < width; x += N)
    lanes += CONVERT (int, LOAD (__private, ushort, N, sums + x)) &
        (LANE_NUMBERS < width - x);

  const int8 halves = lanes.lo + lanes.hi;
  int4 totals = halves.lo + halves.hi;

  if (step < 4)
    totals += totals.zwxy;
  if (step < 2)
    totals += totals.yxwz;
  totals += count / 2;

  /* This is the quotient, or one more. */
  int4 means =
      CONVERT_TO (int4, CONVERT_TO (float4, totals) * (1.0f / count) + 0.5f);
  means += means * count > totals;
  return as_uchar16 ((uint4) as_uint (CONVERT_TO (uchar4, means)));
}

/* Gives the selected samples from @left to @right those of @line. */
INLINE void
paint (
    const Frame *f, int left, int right, int top, int bottom, const uchar *line)
{
  const char16 lanes = CONVERT (char, LANE_NUMBERS);
  const uchar16 selected = as_uchar16 (byte_mask (f->pass.selected, 0));

  NO_UNROLL
  for (int next = left; next < right; next += RUN) {
    const int x = run_for (f, next), end = AT_MOST (right - x, RUN);
    uchar16 masks[RUN / N], means[RUN / N];

    UNROLL
    for (int i = 0; i < RUN / N; i++) {
      masks[i] = selected &
          as_uchar16 (lanes >= (char) (next - x - i * N) &
              lanes < (char) (end - i * N));
      means[i] = LOAD (__private, uchar, N, line + x - left + i * N) & masks[i];
    }
    NO_UNROLL
    for (int y = top; y < bottom; y++) {
      UNROLL
      for (int i = 0; i < RUN / N; i++) {
        __global uchar *at = dst_row (f, y) + x + i * N;

        STORE (__global, uchar, N, at,
            (LOAD (__global, uchar, N, at) & ~masks[i]) | means[i]);
      }
    }
  }
}

/* Does the @count cells whose edges across are @x, as far as the strip goes. */
INLINE void
paint_cells (const Frame *f, const __global int *x, int count, int top,
    int bottom, int step)
{
  ushort sum_room[RUN + SPAN + RUN];
  uchar line_room[RUN + SPAN + RUN];
  ushort *const sums = sum_room + RUN;
  uchar *const line = line_room + RUN;

  for (int first = 0, end = 1; first < count; first = end++) {
    while (end < count && x[end + 1] - x[first] <= SPAN)
      end++;

    sum_columns (f, x[first], x[end], top, bottom, sums);
    NO_UNROLL
    for (int cell = first; cell < end; cell++) {
      const int start = x[cell] - x[first], width = x[cell + 1] - x[cell];
      const uchar16 means =
          find_means (sums + start, width, bottom - top, step);

      NO_UNROLL
      for (int at = start; at < start + width; at += N)
        STORE (__private, uchar, N, line + at, means);
    }
    paint (f, x[first], x[end], AT_LEAST (top, strip_start (f)),
        AT_MOST (bottom, strip_end (f)), line);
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

    if (edges[box.end - 1] <= top)
      continue;
    for (int row = box.rows; row + 1 < box.end && edges[row] < bottom; row++) {
      if (edges[row + 1] > top)
        paint_cells (&frame, edges + box.columns, box.rows - box.columns - 1,
            edges[row], edges[row + 1], settings.step);
    }
  }
}
