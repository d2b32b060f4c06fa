/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The mean of colours that count by their alpha, which is in the scratch
 * buffer. Separable when there are row taps. */

#include "epilogue.clh"

/* Of the alphas, times the colours if there are any. */
INLINE vfloat
weigh_samples (const Frame *alphas, const Frame *colours, bool with_colours,
    KernelList list, int x, int y)
{
  const __global KernelTap *taps = LIST (KernelTap, alphas, list);
  vfloat sum = 0.0f;

  for (int t = 0; t < list.count; t++) {
    const KernelTap tap = taps[t];
    vfloat term = TO_FLOAT (load_bordered (alphas, x + tap.dx, y + tap.dy));

    if (with_colours)
      term *= TO_FLOAT (load_bordered (colours, x + tap.dx, y + tap.dy));
    sum = multiply_add (REPEAT2 (tap.weight), term, sum);
  }
  return sum;
}

INLINE vfloat
weigh_line (const Frame *f, KernelList list, const LINE_SPACE float *line)
{
  const __global KernelTap *taps = LIST (KernelTap, f, list);
  vfloat sum = 0.0f;

  for (int t = 0; t < list.count; t++)
    sum = multiply_add (REPEAT2 (taps[t].weight),
        LOAD (LINE_SPACE, float, N, line + taps[t].dx), sum);
  return sum;
}

/* Where all is transparent there is no mean, and the sample stays. */
INLINE void
store_mean (const Frame *f, const KernelConvolve *s, int x, int y,
    vfloat products, vfloat alphas)
{
  const vsrc in = load_own (f, x, y);
  const vfloat mean = alphas != 0.0f ? products / alphas : TO_FLOAT (in);

  store_sum (f, s, x, y, (mean - REPEAT4 (f->pass.zero)) * s->total, 0, in);
}

KERNEL (alpha_weigh, KernelConvolve)
{
  LINE_SPACE vfloat line[LINES / N];
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings;
  const Tile tile = this_tile (&frame);
  const int origin = tile.start - pass.left;
  const bool separable = s.row_taps.count > 0;
  Frame alphas = frame;
  /* A work-item's own, from the first turn to the second. */
  vfloat products[(LINES / N + GROUP - 1) / GROUP];

  alphas.src = scratch;
  alphas.pass.src_offset = 0;
  alphas.pass.src_stride = s.scratch_row * sizeof (SRC);
  alphas.pass.zero = (int4) (0, 1, 2, 3) == s.alpha_lane ? (float4) pass.src_top
                                                         : (float4) 0.0f;

  for (int turn = 2 * strip_start (&frame); turn < 2 * strip_end (&frame);
       turn++) {
    const int y = turn / 2;
    const bool first = turn % 2 == 0;

    GROUP_LOOP (i, 0, tile.line_length)
      line[i / N] = separable || (i >= pass.left && origin + i < tile.end)
          ? weigh_samples (&alphas, &frame, first,
                separable ? s.row_taps : s.taps, origin + i, y)
          : (vfloat) 0.0f;
    SYNC_LINES ();
    GROUP_LOOP (x, tile.start, tile.end) {
      const int own = (x - tile.start) / (GROUP * N);
      const vfloat sum = separable
          ? weigh_line (&frame, s.taps, (LINE_SPACE float *) line + x - origin)
          : line[(x - origin) / N];

      if (first)
        products[own] = sum;
      else
        store_mean (&frame, &s, x, y, products[own], sum);
    }
    SYNC_LINES ();
  }
}
