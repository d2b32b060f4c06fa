/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Separable, symmetric smoothing of bytes on a CPU, in 16-bit fixed point:
 * twice the lanes of floats, and one multiplication for two taps. A band of
 * rows is filtered down, then transposed so that a vector holds a column of it,
 * filtered across, and transposed back. Both filters thus slide over whole
 * vectors, which stay in registers. */

#include "../stages/finish.clh"
#include "../stages/transpose.clh"
#include "arguments.h"

#define BAND (2 * N)
/* Of a cache line. */
#define HALVES (2 * LINE_BLOCKS)
#define HEIGHT (BAND + 2 * SMOOTH_RADIUS)
/* Sums in registers at once. */
#define SUMS 4
/* Whole cache lines, and whole runs of sums at every step. */
#define TILE 192
#define MARGIN (4 * (SMOOTH_RADIUS + 1))

/* The first @count results from @in on. In both lists, neighbours are @step
 * vectors apart. */
INLINE void
smooth_line (
    const KernelAxis *axis, const Words *in, long step, int count, Words *out)
{
#define WEIGHT(t) CAST (Words, (Block) axis->weights[t])
  /* Each product is rounded down, by half a step on average. */
  const Words lost = (ushort) ((axis->radius + 1) / 2);

  NO_UNROLL
  for (int i = 0; i < count; i += SUMS, in += SUMS * step) {
    const Words *first = in, *last = in - step;
    Words sums[SUMS], before[SUMS], after[SUMS];

    UNROLL
    for (int k = 0; k < SUMS; k++) {
      KEEP_AS_BASE (last);
      before[k] = after[k] = *(last += step);
      sums[k] = lost + multiply_high (before[k] + after[k], WEIGHT (0));
    }

    /* Each tap replaces one vector in each ring. */
    NO_UNROLL
    for (long t = 0; t < axis->radius; t += SUMS) {
      UNROLL
      for (int turn = 1; turn <= SUMS; turn++) {
        KEEP_AS_BASE (first);
        KEEP_AS_BASE (last);
        before[SUMS - turn] = *(first -= step);
        after[turn - 1] = *(last += step);
        UNROLL
        for (int k = 0; k < SUMS; k++)
          sums[k] += multiply_high (
              before[(k + SUMS - turn) % SUMS] + after[(k + turn) % SUMS],
              WEIGHT (t + turn));
        if (t + turn == axis->radius)
          goto summed;
      }
    }

  summed:
    UNROLL
    for (int k = 0; k < SUMS; k++, out += step) {
      KEEP_AS_BASE (out);
      *out = sums[k];
    }
  }
}

/* The rows that a band reads. */
typedef struct
{
  int count;
  int numbers[HEIGHT]; /* by border_row() */
  const __global uchar *starts[HEIGHT];
  bool has_black;
} Band;

INLINE void
find_band (const Frame *f, const KernelSmooth *s, int y, Band *band)
{
  band->count = BAND + 2 * s->down.radius;
  band->has_black = false;
  NO_UNROLL
  for (int r = 0; r < band->count; r++) {
    band->numbers[r] = border_row (f, y - s->down.radius + r);
    band->starts[r] = src_row (f, band->numbers[r]);
    band->has_black |= band->numbers[r] < 0;
  }
}

INLINE void
widen (Block block, Words halves[2])
{
  UNROLL
  for (int odd = 0; odd < 2; odd++)
    halves[odd] = half_codes (block, odd) * (ushort) SMOOTH_UNIT;
}

/* Makes the columns of the cache line at @x. */
INLINE void
smooth_down (const Frame *f, const KernelSmooth *s, const Band *band, int x,
    Words *columns)
{
  Words rows[HEIGHT][HALVES], sums[BAND][HALVES];

  if (USUALLY (x >= 0 && x + CACHE_LINE <= f->pass.inner && !band->has_black)) {
    NO_UNROLL
    for (int r = 0; r < band->count; r++) {
      const __global uchar *at = band->starts[r] + x;

      PREFETCH (at + 2 * CACHE_LINE);
      UNROLL
      for (int b = 0; b < LINE_BLOCKS; b++)
        widen (read_inside (f, at + b * BLOCK), rows[r] + 2 * b);
    }
  } else {
    NO_UNROLL
    for (int i = 0; i < LINE_BLOCKS * band->count; i++)
      widen (read_from_row (f, x + i % LINE_BLOCKS * BLOCK,
                 band->numbers[i / LINE_BLOCKS]),
          rows[0] + 2 * i);
  }

  NO_UNROLL
  for (int i = 0; i < HALVES; i++)
    smooth_line (&s->down, rows[s->down.radius] + i, HALVES, BAND, sums[0] + i);
  NO_UNROLL
  for (int i = 0; i < HALVES; i++)
    transpose_words (sums[0] + i, HALVES, columns + i / 2 * BLOCK + i % 2, 2);
}

/* The cache line at @x of each row, from its columns of @results. */
INLINE void
write_lines (
    const Frame *f, const KernelFinish *s, int x, int y, const Words *results)
{
  const int rows = AT_MOST (BAND, strip_end (f) - y);
  Words sums[BAND][LINE_BLOCKS][2];

  NO_UNROLL
  for (int i = 0; i < HALVES; i++)
    transpose_words (
        results + i / 2 * BLOCK + i % 2, 2, sums[0][0] + i, HALVES);

  /* A plain blur has a loop of its own. */
  if (FINISH_STEPS & FINISH_IN_WORDS && is_full_run (f, x, CACHE_LINE) &&
      !f->pass.merges) {
    NO_UNROLL
    for (int r = 0; r < rows; r++) {
      PREFETCH (src_row (f, y + r) + x + CACHE_LINE);
      UNROLL
      for (int b = 0; b < LINE_BLOCKS; b++) {
        const int at = x + b * BLOCK;

        write_plain_block (f, at, y + r, finish_halves (f, s, sums[r][b], 0));
      }
    }
    return;
  }

  NO_UNROLL
  for (int i = 0; i < LINE_BLOCKS * rows; i++) {
    const int at = x + i % LINE_BLOCKS * BLOCK, row = y + i / LINE_BLOCKS;
    const Block in = read_own (f, at, row);

    PREFETCH (src_row (f, row) + at + CACHE_LINE);
    write_block (f, at, row, finish_halves (f, s, sums[0][i], in), in);
  }
}

KERNEL (smooth, KernelSmooth)
{
  DECLARE_WRITING_FRAME (frame);
  const int start = tile_start (&frame), end = tile_end (&frame);
  const int margin = pass.left ? MARGIN : 0;
  Words line[MARGIN + TILE + MARGIN], results[TILE];
  Words *const columns = line + MARGIN;
  Band band;

  NO_UNROLL
  for (int y = strip_start (&frame); y < strip_end (&frame); y += BAND) {
    find_band (&frame, &settings, y, &band);

    NO_UNROLL
    for (int x = start, next = x - margin; x < end; x += TILE) {
      const int length = AT_MOST (end - x, TILE);

      NO_UNROLL
      for (; next < x + length + margin; next += CACHE_LINE)
        smooth_down (&frame, &settings, &band, next, columns + (next - x));

      NO_UNROLL
      for (int lane = 0; lane < 4; lane++) {
        const int step = step_at (&frame, lane);

        if (lane < step && is_selected (&frame, x + lane))
          smooth_line (&settings.across, columns + lane, step,
              (length + step - 1) / step, results + lane);
      }

      NO_UNROLL
      for (int i = 0; i < length; i += CACHE_LINE)
        write_lines (&frame, &settings.finish, x + i, y, results + i);

      NO_UNROLL
      for (int i = -pass.left; i < margin; i++)
        columns[i] = columns[TILE + i];
    }
  }
}
