/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Separable, symmetric smoothing of bytes on a CPU, in 16-bit fixed point:
 * twice the lanes of floats, and one multiplication for two taps. */

#include "byte-epilogue.clh"

/* Room at each end of the line for the farthest neighbour. */
#define SMOOTH_MARGIN (4 * CPU_BYTE_PAIRS)

INLINE ushort16
tap_weight (const __global KernelIntegerTap *tap)
{
  return as_ushort16 ((uint8) (tap->weight.x | tap->weight.y << 16));
}

/* Fills @line from @start to @end with the column sums of row @y. */
INLINE void
smooth_down (const Frame *f, const KernelBytes *s, const ushort16 *weights,
    int start, int end, int y, ushort *line)
{
  const __global KernelIntegerTap *taps = LIST (KernelIntegerTap, f, s->down);
  const __global uchar *rows[CPU_BYTE_PAIRS][2];
  char8 present[CPU_BYTE_PAIRS];
  /* Each product is rounded down, by half a step on average. */
  ushort16 first = (ushort) (s->down.count / 2);

  for (int t = 0; t < s->down.count; t++) {
    const int above = border_row (f, y - taps[t].dy),
              below = border_row (f, y + taps[t].dy);
    const char2 share =
        (char2) (above >= 0, below >= 0) * (char) (SMOOTH_UNIT / 2);

    rows[t][0] = src_row (f, AT_LEAST (above, 0));
    rows[t][1] = src_row (f, AT_LEAST (below, 0));
    present[t] = share.xyxyxyxy;
    first += multiply_high (LANE_WORDS (CONVERT_TO (int4, f->pass.zero) *
                                (SMOOTH_UNIT - share.x - share.y)),
        weights[t]);
  }

  FOR_EACH_BYTE_RUN (x, start, end) {
    Words sums[BLOCKS];

    UNROLL
    for (int b = 0; b < BLOCKS; b++)
      sums[b].low = sums[b].high = first;

    for (int t = 0; t < s->down.count; t++) {
      UNROLL
      for (int b = 0; b < BLOCKS; b++) {
        const Words both = weigh_pair (load_block (rows[t][0] + x + b * BLOCK),
            load_block (rows[t][1] + x + b * BLOCK), present[t]);

        sums[b].low += multiply_high (both.low, weights[t]);
        sums[b].high += multiply_high (both.high, weights[t]);
      }
    }

    UNROLL
    for (int b = 0; b < BLOCKS; b++) {
      const Words ordered = reorder (sums[b]);

      STORE (__private, ushort, 16, line + x + b * BLOCK, ordered.low);
      STORE (__private, ushort, 16, line + x + b * BLOCK + 16, ordered.high);
    }
  }
}

INLINE void
extend_line (const Frame *f, int start, int end, ushort *line)
{
  NO_UNROLL
  for (int x = start; x < end; x++) {
    const int column = *border_columns (f, x);

    line[x] = column < 0
        ? (f->pass.zero_bytes >> 8 * (x & 3) & 255) * SMOOTH_UNIT
        : line[column];
  }
}

INLINE void
smooth_across (const Frame *f, const KernelBytes *s, const ushort16 *weights,
    const ushort *line, ushort16 first, Words sums[BLOCKS])
{
  const __global KernelIntegerTap *taps = LIST (KernelIntegerTap, f, s->across);
  ushort16 totals[2 * BLOCKS];

  UNROLL
  for (int i = 0; i < 2 * BLOCKS; i++)
    totals[i] = first;

  for (int t = 0; t < s->across.count; t++) {
    const ushort *left = line - taps[t].dx, *right = line + taps[t].dx;

    UNROLL
    for (int i = 0; i < 2 * BLOCKS; i++)
      totals[i] += multiply_high (LOAD (__private, ushort, 16, left + 16 * i) +
              LOAD (__private, ushort, 16, right + 16 * i),
          weights[t]);
  }

  /* Not reorder ((Words){ ... }): Mesa 25 drops all but the last turn's stores
   * to that temporary. */
  UNROLL
  for (int b = 0; b < BLOCKS; b++) {
    sums[b].low = totals[2 * b];
    sums[b].high = totals[2 * b + 1];
    sums[b] = reorder (sums[b]);
  }
}

KERNEL (convolve_smooth, KernelBytes)
{
  const Frame frame = THIS_FRAME;
  const KernelBytes s = settings;
  const Levels levels = lane_levels (&s);
  const ushort16 first = (ushort) (s.across.count / 2) + levels.add;
  const int start = pass.x0 - pass.left, end = pass.x1 + pass.right;
  ushort16 storage[(SMOOTH_ROW + 2 * SMOOTH_MARGIN) / 16];
  ushort *const line = (ushort *) storage + SMOOTH_MARGIN;
  ushort16 down[CPU_BYTE_PAIRS], across[CPU_BYTE_PAIRS];
  Block masks[N_BLOCK_MASKS];

  make_block_masks (pass.selected, masks);
  for (int t = 0; t < s.down.count; t++)
    down[t] = tap_weight (LIST (KernelIntegerTap, &frame, s.down) + t);
  for (int t = 0; t < s.across.count; t++)
    across[t] = tap_weight (LIST (KernelIntegerTap, &frame, s.across) + t);

  FOR_EACH_ROW (&frame, y) {
    smooth_down (&frame, &s, down, AT_LEAST (start, 0) & ~3,
        AT_MOST ((end + 3) & ~3, pass.inner), y, line);
    extend_line (&frame, start, 0, line);
    extend_line (&frame, pass.inner, end, line);

    FOR_EACH_BYTE_RUN (x, pass.x0, pass.x1) {
      Words sums[BLOCKS];

      smooth_across (&frame, &s, across, line + x, first, sums);
      store_run (&frame, &s, s.epilogue, &levels, masks, x, y, sums);
    }
  }
}
