/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A plain box of bytes on a CPU, up to 127 wide. The row that enters the box
 * less the one that leaves it is summed across, which fits 16 bits, and added
 * to the sums of the row above. */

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

  NO_UNROLL
  for (int next = first; next < last; next += 2 * N) {
    PREFETCH (entering + pass->src_stride + next);
    PREFETCH (leaving + pass->src_stride + next);
    UNROLL
    for (int i = 0; i < 2; i++) {
      const int x = AT_MOST (next + i * N, last - N);

      STORE (__private, ushort, N, line + x,
          load_words (entering + x) - (load_words (leaving + x) & present));
    }
  }

  NO_UNROLL
  for (int x = start < 0 ? start : last; x < end; x = x == -1 ? last : x + 1)
    line[x] = line[*border_columns (f, x)];
}

INLINE uint4
end_box (const KernelConvolve *s, int16 about_zero)
{
  const float16 sum = CONVERT (float, about_zero), offset = REPEAT4 (s->offset);

  return as_uint4 (encode_8 (CONVERT (int,
      s->exact ? exact_quotient (s, sum, as_uint16 (about_zero)) + offset
               : multiply_add (sum, s->reciprocal, offset + JUST_UNDER_HALF))));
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
  const int top = strip_start (&frame), step = AT_LEAST (s.step.x, s.step.y);
  const bool stream = should_stream (&frame, start);
  ushort16 storage[2 * LINE_STRIDE / N];
  ushort *const line = (ushort *) storage + BOX_ZEROS;
  int16 totals[CPU_BOX_BYTES_LINE / N]; /* about the zero level */
  Selection selection;

  make_selection (pass.selected, &selection);
  GROUP_LOOP (i, 0, BOX_ZEROS)
    storage[i / N] = storage[(LINE_STRIDE + i) / N] = 0;

  GROUP_LOOP (i, 0, length)
    totals[i / N] = -AS (int, flat_box (&frame, &s));

  for (int y = top - pass.above - pass.below; y < strip_end (&frame); y++) {
    load_change (
        &frame, origin, end + pass.right, top - pass.above, y, line - origin);

    const ushort *prefix =
        prefix_sums (line, line + LINE_STRIDE, length, step) - origin;
    int16 *total = totals;

    NO_UNROLL
    for (int x = start; x < end; x += BLOCK, total += 2) {
      UNROLL
      for (int i = 0; i < 2; i++)
        total[i] +=
            CONVERT (int, as_short16 (sum_box (&s, prefix + x + i * N)));
      if (y >= top)
        store_selected (&frame, &selection, x, y,
            (Block) (end_box (&s, total[0]), end_box (&s, total[1])), stream);
    }
  }
}
