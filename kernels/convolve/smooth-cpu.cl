/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Separable, symmetric smoothing of bytes on a CPU, in 16-bit fixed point:
 * twice the lanes of floats, and one multiplication for two taps. A tile's rows
 * are filtered across into a ring that stays in the first-level cache, and then
 * down from there. */

#include "../stages/finish.clh"
#include "arguments.h"

/* Vectors of sums in registers at once. */
#define SUMS 8
#define ROWS_AHEAD 8
#define RUN (SUMS * BLOCK / 2)
#define TILE_BLOCKS (SMOOTH_TILE / BLOCK)
#define MARGIN (4 * (SMOOTH_RADIUS + 1))
#define LINE_BLOCKS ((SMOOTH_TILE + 2 * MARGIN) / BLOCK)

/* The even samples, then the odd ones, in steps of 1 / SMOOTH_UNIT. */
typedef Words Line[2][LINE_BLOCKS];
/* For each block its even sums, then its odd ones. */
typedef Words RingRow[2 * TILE_BLOCKS];

INLINE void
load_line (const Frame *f, int start, int end, int y, Line line)
{
  const int row = border_row (f, y);

  NO_UNROLL
  for (int x = start + (-f->pass.left & -BLOCK); x < end + f->pass.right;
       x += BLOCK) {
    const Block block = read_from_row (f, x, row);
    const uint i = (uint) (x - start + MARGIN) / BLOCK;

    if (x % CACHE_LINE < BLOCK)
      PREFETCH (src_row (f, row + ROWS_AHEAD) + x);
    line[0][i] = half_codes (block, 0) * (ushort) SMOOTH_UNIT;
    line[1][i] = half_codes (block, 1) * (ushort) SMOOTH_UNIT;
  }
}

/* Where a line has the sample @x from the tile's start. */
#define INDEX(x) line_index (2, LINE_BLOCKS *BLOCK / 2, MARGIN + (x))

/* Each product is rounded down, by half a step on average. */
#define FIRST_SUM(radius) (Words) (ushort) (((radius) + 1) / 2)

INLINE void
smooth_across (const KernelSmooth *s, const int4 *places, const ushort *line,
    int length, Words *out)
{
  NO_UNROLL
  for (int x = 0; x < length; x += RUN, line += RUN / 2, out += SUMS) {
    Words sums[SUMS];

    UNROLL
    for (int i = 0; i < SUMS; i++)
      sums[i] = FIRST_SUM (s->across.radius);

    NO_UNROLL
    for (int t = 0; t <= s->across.radius; t++) {
      const Words weight = CAST (Words, (Block) s->across.weights[t]);
      const int *at = (const int *) (places + t);

      UNROLL
      for (int i = 0; i < SUMS; i++) {
#define SIDE(side) \
  CAST (Words, \
      LOAD_BLOCK ( \
          __private, line + at[i % 2 * 2 + side] + i / 2 * (BLOCK / 2)))
        sums[i] += multiply_high (SIDE (0) + SIDE (1), weight);
      }
    }

    UNROLL
    for (int i = 0; i < SUMS; i++)
      out[i] = sums[i];
  }
}

/* @rows is at the middle of a list of the ring's rows. */
INLINE void
smooth_down (const KernelSmooth *s, Words *const *rows, int first, Words *sums)
{
  UNROLL
  for (int i = 0; i < SUMS; i++)
    sums[i] = FIRST_SUM (s->down.radius);

  NO_UNROLL
  for (int t = 0; t <= s->down.radius; t++) {
    const Words weight = CAST (Words, (Block) s->down.weights[t]);
    const Words *above = rows[-t] + first, *below = rows[t] + first;

    UNROLL
    for (int i = 0; i < SUMS; i++)
      sums[i] += multiply_high (above[i] + below[i], weight);
  }
}

/* From a run's even and odd @sums. */
INLINE void
write_run (
    const Frame *f, const KernelFinish *s, int x, int y, const Words *sums)
{
  Words indexed[SUMS];

  /* A plain blur has a loop of its own. */
  if ((s->steps & ~FINISH_MULTIPLY) == FINISH_IN_WORDS &&
      is_full_run (f, x, RUN) && !f->pass.merges) {
    UNROLL
    for (int b = 0; b < SUMS / 2; b++, x += BLOCK) {
      const Block in = read_inside (f, src_row (f, y) + x);

      store_block (dst_row (f, y) + x,
          select_result (f, x, finish_halves (f, s, sums + 2 * b, in), in),
          should_stream (f));
    }
    return;
  }

  UNROLL
  for (int i = 0; i < SUMS; i++)
    indexed[i] = sums[i];
  NO_UNROLL
  for (int b = 0; b < SUMS / 2; b++, x += BLOCK) {
    const Block in = read_own (f, x, y);

    write_block (f, x, y, finish_halves (f, s, indexed + 2 * b, in), in);
  }
}

KERNEL (smooth, KernelSmooth)
{
  DECLARE_WRITING_FRAME (frame);
  const int start = tile_start (&frame), end = tile_end (&frame);
  const int radius = settings.down.radius, side = 2 * radius + 1;
  const int top = strip_start (&frame);
  Line line;
  RingRow ring[2 * SMOOTH_RADIUS + 1];
  /* Twice round, so that any turn of the ring is a run of this. */
  Words *rows[2 * (2 * SMOOTH_RADIUS + 1)];
  int4 places[SMOOTH_RADIUS + 1];

  NO_UNROLL
  for (int r = 0; r < side; r++)
    rows[r] = rows[side + r] = ring[r];
  NO_UNROLL
  for (int t = 0; t <= settings.across.radius; t++) {
    const int2 far = t * pass.step;

    places[t] = (int4) (INDEX (-far.x), INDEX (far.x), INDEX (1 - far.y),
        INDEX (1 + far.y));
  }

  for (int y = top - 2 * radius, newest = 0; y < strip_end (&frame); y++) {
    load_line (&frame, start, end, y + radius, line);
    smooth_across (
        &settings, places, (ushort *) line, end - start, rows[newest]);
    newest = newest + 1 == side ? 0 : newest + 1;

    NO_UNROLL
    for (int x = start; y >= top && x < end; x += RUN) {
      Words sums[SUMS];

      smooth_down (&settings, rows + newest + radius,
          (uint) (x - start) / RUN * SUMS, sums);
      write_run (&frame, &settings.finish, x, y, sums);
    }
  }
}
