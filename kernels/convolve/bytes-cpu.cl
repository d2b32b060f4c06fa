/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Small integer matrices on bytes, on a CPU, two taps at a time. */

#include "byte-epilogue.clh"

/* Samples at the start of a block that keep their order in Words.low. */
#define EDGE_RUN 8

/* One row's taps, with the rows outside the picture resolved. */
typedef struct
{
  const __global uchar *at[CPU_BYTE_PAIRS][2];
  char8 weights[CPU_BYTE_PAIRS];
  ushort16 start;
} RowTaps;

INLINE void
find_row_taps (const Frame *f, const KernelBytes *s, int y, RowTaps *found)
{
  const __global KernelTapPair *pairs = LIST (KernelTapPair, f, s->pairs);
  int4 start = s->bias + (s->epilogue == EPILOGUE_SIGNED ? s->add : (int4) 0);

  for (int p = 0; p < s->pairs.count; p++) {
    char8 weights = pairs[p].weights;

    UNROLL
    for (int i = 0; i < 2; i++) {
      const int row = border_row (f, y + pairs[p].dy[i]);

      found->at[p][i] = src_row (f, AT_LEAST (row, 0)) + pairs[p].dx[i];
      if (row < 0) {
        start += CONVERT_TO (int4, i ? weights.odd : weights.even) *
            CONVERT_TO (int4, f->pass.zero);
        weights &= as_char8 ((ushort4) (i ? 0x00ff : 0xff00));
      }
    }
    found->weights[p] = weights;
  }
  found->start = LANE_WORDS (start);
}

/* A block that starts with the @count bytes at @x of @row, by the border rule.
 */
INLINE Block
load_edge (const Frame *f, const __global uchar *row, int x, int count)
{
  ulong bytes = 0;

  if (x >= 0 && x + EDGE_RUN <= f->pass.inner) {
    bytes = as_ulong (LOAD_UNALIGNED (__global, uchar, 8, row + x));
  } else {
    const __global int *columns = border_columns (f, x);

    NO_UNROLL
    for (int i = count; i-- > 0;)
      bytes = bytes << 8 |
          (columns[i] < 0 ? f->pass.zero_bytes >> i % 4 * 8 & 255
                          : row[columns[i]]);
  }
  return as_ushort16 ((ulong4) bytes);
}

/* Samples @x0 to @x1, which are within EDGE_RUN of a multiple of four. */
INLINE void
filter_edge (const Frame *f, const KernelBytes *s, const Levels *levels,
    const RowTaps *taps, int x0, int x1, int y)
{
  const __global KernelTapPair *pairs = LIST (KernelTapPair, f, s->pairs);
  const int start = x0 & ~3, count = x1 - start;
  const Block in = load_edge (f, src_row (f, y), start, count);
  Words sums = { taps->start, taps->start };

  NO_UNROLL
  for (int p = 0; p < s->pairs.count; p++) {
    const int first = pairs[p].dx[0], second = pairs[p].dx[1];

    sums.low +=
        weigh_pair (load_edge (f, taps->at[p][0] - first, start + first, count),
            load_edge (f, taps->at[p][1] - second, start + second, count),
            taps->weights[p])
            .low;
  }

  const ulong out = as_ulong4 (end_block (s, s->epilogue, levels, sums, in)).x;
  NO_UNROLL
  for (int x = x0; x < x1; x++)
    dst_row (f, y)[x] =
        (f->pass.selected >> (uint) x % 12 & 1 ? out : as_ulong4 (in).x) >>
        8 * (x - start);
}

INLINE void
filter_interior (const Frame *f, const KernelBytes *s, int epilogue,
    const Levels *levels, const RowTaps *taps, const Block *masks, int start,
    int end, int y)
{
  FOR_EACH_BYTE_RUN (x, start, end) {
    Words sums[BLOCKS];

    UNROLL
    for (int b = 0; b < BLOCKS; b++)
      sums[b].low = sums[b].high = taps->start;

    for (int p = 0; p < s->pairs.count; p++) {
      UNROLL
      for (int b = 0; b < BLOCKS; b++) {
        const Words terms =
            weigh_pair (load_block (taps->at[p][0] + x + b * BLOCK),
                load_block (taps->at[p][1] + x + b * BLOCK), taps->weights[p]);

        sums[b].low += terms.low;
        sums[b].high += terms.high;
      }
    }

    store_run (f, s, epilogue, levels, masks, x, y, sums);
  }
}

KERNEL (convolve_bytes, KernelBytes)
{
  const Frame frame = THIS_FRAME;
  const KernelBytes s = settings;
  const Levels levels = lane_levels (&s);
  Block masks[N_BLOCK_MASKS];
  RowTaps taps;

  const int2 interior = interior_runs (&frame.pass);
  const int start = interior.x, end = interior.y;

  make_block_masks (pass.selected, masks);
  FOR_EACH_ROW (&frame, y) {
    find_row_taps (&frame, &s, y, &taps);
    /* The commonest epilogue gets a loop of its own. */
    if (s.epilogue == EPILOGUE_SIGNED)
      filter_interior (
          &frame, &s, EPILOGUE_SIGNED, &levels, &taps, masks, start, end, y);
    else
      filter_interior (
          &frame, &s, s.epilogue, &levels, &taps, masks, start, end, y);

    for (int x = pass.x0 == start ? end : pass.x0; x < pass.x1;) {
      const int stop =
          AT_MOST ((x & ~3) + EDGE_RUN, x < start ? start : pass.x1);

      filter_edge (&frame, &s, &levels, &taps, x, stop, y);
      x = stop == start ? end : stop;
    }
  }
}
