/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A plain box of bytes on a CPU. The row that enters the box
 * less the one that leaves it is summed across, in halves that fit 16 bits, and
 * added to the sums of the row above. */

#define BLOCK 32
#define PREFIX ushort

#include "../include/block.clh"
#include "prefix-cpu.clh"

#define LINE_STRIDE (BOX_ZEROS + CPU_BOX_BYTES_LINE)

INLINE ushort16
load_words (const __global uchar *at)
{
  return CONVERT (ushort, LOAD (__global, uchar, N, at));
}

/* @line is at sample 0. Rows above @top count as zero. */
INLINE void
load_change (const Frame *f, int start, int end, int top, int y, ushort *line)
{
  const KernelPass *pass = &f->pass;
  const int last = AT_MOST (end, pass->inner);
  const int first = AT_MOST (AT_LEAST (start, 0), last - N);
  const int leaves = y - pass->above - 1;
  const __global uchar *entering = src_row (f, border_row (f, y + pass->below));
  const __global uchar *leaving = src_row (f, border_row (f, leaves));
  const ushort16 present = (ushort) (leaves >= top ? USHRT_MAX : 0);

#define CHANGE(x) \
  STORE (__private, ushort, N, line + (x), \
      load_words (entering + (x)) - (load_words (leaving + (x)) & present))
  long x = first;

  NO_UNROLL
  for (; x + CACHE_LINE <= last; x += CACHE_LINE) {
    PREFETCH (entering + pass->src_stride + x);
    PREFETCH (leaving + pass->src_stride + x);
    UNROLL
    for (int i = 0; i < CACHE_LINE; i += N)
      CHANGE (x + i);
  }
  NO_UNROLL
  for (; x < last; x += N)
    CHANGE (AT_MOST (x, last - N));

  NO_UNROLL
  for (x = start < 0 ? start : last; x < end; x = x == -1 ? last : x + 1)
    line[x] = line[*border_columns (f, x)];
}

/* Adds the changes from @before to @last, to totals for the even and the odd
 * samples of each half of a block. */
INLINE void
add_changes (const ushort *before, const ushort *last, Ints totals[4])
{
  UNROLL
  for (int i = 0; i < 2; i++) {
    const Block change = CAST (Block,
        LOAD (__private, ushort, N, last + i * N) -
            LOAD (__private, ushort, N, before + i * N));

    totals[2 * i] += CAST (Ints, change << 16) >> 16;
    totals[2 * i + 1] += CAST (Ints, change) >> 16;
  }
}

#define LANES(Type, v, odd) FILL (Type, (odd) ? (v).ywyw : (v).xzxz)

INLINE Block
end_boxes (const KernelConvolve *s, const Ints totals[4])
{
#pragma OPENCL FP_CONTRACT ON
  Ints codes[4];

  if (s->exact) {
    UNROLL
    for (int i = 0; i < 4; i += 2) {
      const int16 both = (int16) (totals[i], totals[i + 1]);
      const float16 means =
          exact_quotient (s, CONVERT (float, both), as_uint16 (both));

      codes[i] = CONVERT_TO (Ints, means.lo + LANES (Floats, s->offset, 0));
      codes[i + 1] = CONVERT_TO (Ints, means.hi + LANES (Floats, s->offset, 1));
    }
  } else {
    UNROLL
    for (int i = 0; i < 4; i++)
      codes[i] = CONVERT_TO (Ints,
          CONVERT_TO (Floats, totals[i]) * s->reciprocal +
              LANES (Floats, s->offset + JUST_UNDER_HALF, i % 2));
  }

  const Words pairs =
      CAST (Words, join_ints (codes[0], codes[1], codes[2], codes[3]));
  return CAST (Block, (Words) (pairs.even, pairs.odd));
}

KERNEL (box_bytes, KernelConvolve)
{
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings;
  const int start = first_vector (&frame) + get_group_id (0) * pass.tile;
  const int end = AT_MOST (start + pass.tile, pass.x1);
  const int origin = start - pass.left;
  const int length =
      pass.left + (end - start + BLOCK - 1) / BLOCK * BLOCK + pass.right;
  const int top = strip_start (&frame), step = s.step.x;
  const int before = -(s.box_left + 1) * step, last = s.box_right * step;
  const bool in_halves = s.box_left + 1 + s.box_right > SHRT_MAX / UCHAR_MAX;
  const bool stream = should_stream (&frame, start);
  ushort16 storage[2 * LINE_STRIDE / N];
  ushort *const line = (ushort *) storage + BOX_ZEROS;
  Ints totals[CPU_BOX_BYTES_LINE / 8]; /* about the zero level */
  Selection selection;

  make_selection (pass.selected, &selection);
  GROUP_LOOP (i, 0, BOX_ZEROS)
    storage[i / N] = storage[(LINE_STRIDE + i) / N] = 0;

  NO_UNROLL
  for (int i = 0; i < length / 8; i++)
    totals[i] =
        -LANES (Ints, convert_int4 (pass.zero), i % 2) * (int) s.integer_total;

  for (int y = top - pass.above - pass.below; y < strip_end (&frame); y++) {
    load_change (
        &frame, origin, end + pass.right, top - pass.above, y, line - origin);

    const ushort *prefix =
        prefix_sums (line, line + LINE_STRIDE, length, step) - origin;
    Ints *total = totals;

    NO_UNROLL
    for (int x = start; x < end; x += BLOCK, total += 4) {
      Ints sums[] = { total[0], total[1], total[2], total[3] };

      if (in_halves)
        add_changes (prefix + x + before, prefix + x, sums);
      add_changes (
          prefix + x + (in_halves ? 0 : before), prefix + x + last, sums);
      UNROLL
      for (int i = 0; i < 4; i++)
        total[i] = sums[i];
      if (y >= top)
        store_selected (&frame, &selection, x, y, end_boxes (&s, sums), stream);
    }
  }
}
