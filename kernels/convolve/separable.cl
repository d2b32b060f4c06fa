/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A column times a row, at a cost of their lengths. The column sums stay in
 * lines that fit a cache, so there is no frame between the two passes. */

#include "epilogue.clh"

#define ROWS SEPARABLE_ROWS (SRC_BITS, LINES)
#define ROW_LINE (LINES / ROWS)

/* Float output shows the rounding errors of a long run of equal terms, so
 * float input is summed in short runs. */
INLINE void
close_run (int tap, vfloat sums[ROWS], vfloat *closed)
{
  if (SRC_IS_FLOAT && tap % 16 == 15) {
    *closed += sums[0];
    sums[0] = 0.0f;
  }
}

INLINE void
add_row (vfloat sums[ROWS], float4 weight, vsrc in)
{
  const float weights[] = { weight.x, weight.y, weight.z, weight.w };

  UNROLL
  for (int row = 0; row < ROWS; row++)
    sums[row] = multiply_add (weights[row], TO_FLOAT (in), sums[row]);
}

INLINE void
sum_columns (const Frame *f, const KernelConvolve *s, int x, int y,
    LINE_SPACE vfloat *line)
{
  const __global KernelRowTap *taps = LIST (KernelRowTap, f, s->row_taps);
  vfloat sums[ROWS], closed = 0.0f;

  UNROLL
  for (int row = 0; row < ROWS; row++)
    sums[row] = 0.0f;

  if (x >= 0 && x + N <= f->pass.inner && y >= f->pass.above &&
      y + ROWS + f->pass.below <= f->pass.rows) {
    for (int t = 0; t < s->row_taps.count; t++) {
      add_row (
          sums, taps[t].weight, load_at (f, src_row (f, y + taps[t].dy) + x));
      close_run (t, sums, &closed);
    }
  } else {
    for (int t = 0; t < s->row_taps.count; t++) {
      add_row (sums, taps[t].weight, load_bordered (f, x, y + taps[t].dy));
      close_run (t, sums, &closed);
    }
  }

  if (SRC_IS_FLOAT)
    sums[0] += closed;
  UNROLL
  for (int row = 0; row < ROWS; row++)
    line[row * (ROW_LINE / N)] = sums[row];
}

INLINE void
sum_rows (const Frame *f, const KernelConvolve *s, int x, int y,
    const LINE_SPACE float *line)
{
  const __global KernelTap *taps = LIST (KernelTap, f, s->taps);
  vfloat sums[ROWS], closed = 0.0f;

  UNROLL
  for (int row = 0; row < ROWS; row++)
    sums[row] = 0.0f;

  for (int t = 0; t < s->taps.count; t++) {
    const KernelTap tap = taps[t];

    UNROLL
    for (int row = 0; row < ROWS; row++)
      sums[row] = multiply_add (REPEAT2 (tap.weight),
          LOAD (LINE_SPACE, float, N, line + row * ROW_LINE + tap.dx),
          sums[row]);
    close_run (t, sums, &closed);
  }

  if (SRC_IS_FLOAT)
    sums[0] += closed;
  UNROLL
  for (int row = 0; row < ROWS; row++) {
    if (y + row < strip_end (f))
      store_float_sum (f, s, x, y + row, sums[row]);
  }
}

KERNEL (convolve_separable, KernelConvolve)
{
  LINE_SPACE vfloat lines[ROWS * ROW_LINE / N];
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings;
  const Tile tile = this_tile (&frame);
  const int origin = tile.start - pass.left;

  for (int y = strip_start (&frame); y < strip_end (&frame); y += ROWS) {
    GROUP_LOOP (i, 0, tile.line_length)
      sum_columns (&frame, &s, origin + i, y, lines + i / N);
    SYNC_LINES ();
    GROUP_LOOP (x, tile.start, tile.end)
      sum_rows (&frame, &s, x, y, (LINE_SPACE float *) lines + x - origin);
    SYNC_LINES ();
  }
}
