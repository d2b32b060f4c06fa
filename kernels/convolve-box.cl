/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A box of integer samples, at the same cost for any size: running sums down
 * the columns, then differences of prefix sums along the row. The sums may
 * wrap, because their differences fit 32 bits. */

#if !SRC_IS_FLOAT

/* Zeros before each line, for the shifted reads of prefix_sums(). */
#define BOX_STRIDE (N + BOX_LINE)

/* On a CPU, one sweep finishes the prefix sums once their span is a whole
 * number of vectors. */
#define CAN_SWEEP(span) (CPU_SHAPE && (span) % N == 0)

/* Sums every @step-th entry of @from up to each place. Uses both lines, and
 * returns the one with the result. */
INLINE LINE_SPACE uint *
prefix_sums (LINE_SPACE uint *from, LINE_SPACE uint *to, int length, int step)
{
  for (int span = step; span < length; span *= 4) {
    const bool last = CAN_SWEEP (4 * span);

    GROUP_LOOP (i, 0, length) {
      vuint sum = LOAD (LINE_SPACE, uint, N, from + i);

      UNROLL
      for (int k = 1; k < 4; k++)
        sum += LOAD (LINE_SPACE, uint, N, from + AT_LEAST (i - k * span, -N));
      if (last)
        sum += LOAD (LINE_SPACE, uint, N, to + AT_LEAST (i - 4 * span, -N));
      STORE (LINE_SPACE, uint, N, to + i, sum);
    }
    SYNC_LINES ();

    LINE_SPACE uint *const done = to;
    to = from;
    from = done;
    if (last)
      break;
  }
  return from;
}

INLINE void
store_box (const Frame *f, const KernelConvolve *s, int x, int y,
    const LINE_SPACE uint *prefix)
{
  const __global KernelWholeTap *taps = LIST (KernelWholeTap, f, s->taps);
  vuint sum = 0;

  for (int t = 0; t < s->taps.count; t++) {
    const uint2 weight = (uint2) (taps[t].weight.x, taps[t].weight.y);
    sum += REPEAT2 (weight) * LOAD (LINE_SPACE, uint, N, prefix + taps[t].dx);
  }

  const vuint flat =
      CONVERT (uint, REPEAT4 (f->pass.zero)) * (uint) s->whole_total;
#if SRC_BITS == 8
  const vfloat about_zero = CONVERT (float, AS (int, sum - flat));
#else
  const vfloat size = CONVERT (float, sum < flat ? flat - sum : sum - flat);
  const vfloat about_zero = sum < flat ? -size : size;
#endif
  store_sum (f, s, x, y, about_zero, sum - flat, load_own (f, x, y));
}

KERNEL (convolve_box)
{
  LINE_SPACE vuint storage[2 * BOX_STRIDE / N];
  LINE_SPACE uint *const line = (LINE_SPACE uint *) storage + N;
  vuint columns[BOX_LINE / N / GROUP];
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings.convolve;
  const Tile tile = this_tile (&frame);
  const int origin = tile.start - pass.left;
  const int first = strip_start (&frame);

  if (get_local_id (0) == 0)
    storage[0] = storage[BOX_STRIDE / N] = 0;

  GROUP_LOOP (i, 0, tile.line_length)
    columns[i / (N * GROUP)] = 0;
  for (int y = first - pass.above; y < first + pass.below; y++) {
    GROUP_LOOP (i, 0, tile.line_length)
      columns[i / (N * GROUP)] +=
          CONVERT (uint, load_bordered (&frame, origin + i, y));
  }

  FOR_EACH_ROW (&frame, y) {
    GROUP_LOOP (i, 0, tile.line_length) {
      const vuint sum = columns[i / (N * GROUP)] +
          CONVERT (uint, load_bordered (&frame, origin + i, y + pass.below));

      STORE (LINE_SPACE, uint, N, line + i, sum);
      columns[i / (N * GROUP)] = sum -
          CONVERT (uint, load_bordered (&frame, origin + i, y - pass.above));
    }
    SYNC_LINES ();

    const LINE_SPACE uint *prefix =
        prefix_sums (line, line + BOX_STRIDE, tile.line_length, s.step);
    GROUP_LOOP (x, tile.start, tile.end)
      store_box (&frame, &s, x, y, prefix + x - origin);
    SYNC_LINES ();
  }
}

#endif
