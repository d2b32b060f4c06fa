/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Integer frames in 64-bit sums, for the matrices whose sums are too large for
 * a float to keep within the promised error. Separable when there are row
 * taps. */

#include "epilogue.clh"

INLINE vlong
weigh_samples (const Frame *f, KernelList list, int x, int y)
{
  const __global KernelIntegerTap *taps = LIST (KernelIntegerTap, f, list);
  vlong sum = 0;

  for (int t = 0; t < list.count; t++)
    sum += REPEAT2 (taps[t].weight) *
        CONVERT (long, load_bordered (f, x + taps[t].dx, y + taps[t].dy));
  return sum;
}

INLINE vlong
weigh_line (const Frame *f, KernelList list, const LINE_SPACE int *line)
{
  const __global KernelIntegerTap *taps = LIST (KernelIntegerTap, f, list);
  vlong sum = 0;

  for (int t = 0; t < list.count; t++)
    sum += REPEAT2 (taps[t].weight) *
        CONVERT (long, LOAD (LINE_SPACE, int, N, line + taps[t].dx));
  return sum;
}

INLINE void
store_wide (const Frame *f, const KernelConvolve *s, int x, int y, vlong sum)
{
  const vsrc in = load_own (f, x, y);
  const vfloat offset = REPEAT4 (s->offset);
  vfloat filtered;

  sum += CONVERT (long, in) * s->integer_centre -
      CONVERT (long, CONVERT (int, REPEAT4 (f->pass.zero))) * s->integer_total;
  if (s->absolute)
    sum = sum < 0 ? -sum : sum;

  const vfloat unrounded = CONVERT (float, sum) / s->divisor + offset;

  if (s->exact) {
    /* Negative sums saturate to 0 anyway, so the division may truncate. */
    sum += CONVERT (long, CONVERT (int, offset)) * s->integer_divisor;
    filtered =
        CONVERT (float, (sum + s->integer_divisor / 2) / s->integer_divisor);
  } else {
    filtered = multiply_add (CONVERT (float, sum), s->reciprocal, offset);
  }
  store_filtered (
      f, s, x, y, spare_small_changes (s, filtered, unrounded, in), in);
}

KERNEL (convolve_wide, KernelConvolve)
{
  LINE_SPACE vint line[LINES / N];
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings;
  const Tile tile = this_tile (&frame);
  const int origin = tile.start - pass.left;
  const bool separable = s.row_taps.count > 0;
  const long half_unit = 1L << s.line_shift >> 1;

  FOR_EACH_ROW (&frame, y) {
    GROUP_LOOP (i, 0, separable ? tile.line_length : 0)
      line[i / N] = CONVERT (int,
          (weigh_samples (&frame, s.row_taps, origin + i, y) + half_unit) >>
              (long) s.line_shift);
    SYNC_LINES ();
    GROUP_LOOP (x, tile.start, tile.end)
      store_wide (&frame, &s, x, y,
          separable ? weigh_line (
                          &frame, s.taps, (LINE_SPACE int *) line + x - origin)
                    : weigh_samples (&frame, s.taps, x, y));
    SYNC_LINES ();
  }
}
