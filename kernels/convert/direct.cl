/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts where each channel keeps its width, or has it halved or doubled. Its
 * few taps repeat along a row, so they need neither a table nor a line of sums.
 */

#include "direct.clh"
#include "outputs.clh"

#if CPU_VARIANT
#include "direct-cpu.clh"
#else
#include "direct-gpu.clh"
#endif

/* The runs that start from x to y read only what there is. */
INLINE int2
find_inside (const KernelConvert *s, int c)
{
  const KernelPhases *phases = &s->phases[GRID (c)];
  const KernelWeights *across = &s->across[GRID (c)];
  const int halves = HALVES (c);
  const int extent = count_inputs (c);

  return (int2) (2 * (across->first - phases->origin) + halves - 1,
             2 * (across->last + 1 - extent - phases->origin)) >>
      halves / 2;
}

/* The rows that the row above has not read. */
INLINE void
prefetch_run (const Rows *rows, int c, int x)
{
  UNROLL
  for (int t = 0; t < DIRECT_TAPS; t++) {
    if (t < TAPS_DOWN (c) && t >= TAPS_DOWN (c) - (HALVES (c) == 4 ? 2 : 1))
      PREFETCH (rows->rows[c][t] + (ptrdiff_t) x * HALVES (c) * PERIOD (c) / 2 +
          1024 / sizeof (SRC));
  }
}

INLINE void
convert_run (const Frame *f, const KernelConvert *s, int g, const Rows *rows,
    int x, int y, bool inside, int count)
{
  vfloat in[2][CHANNELS];

#if KEEPS_BYTES
  FOR_EACH_CHANNEL (c) {
    if (KEPT >> c & 1 && IS_USED (g, c) && inside && count == RUN) {
      prefetch_run (rows, c, x);
      halve_bytes (f, s, g, rows, c, x, y);
      return;
    }
  }
#endif
  if (inside) {
    FOR_EACH_CHANNEL (c) {
      if (IS_USED (g, c))
        read_run (f, s, rows, c, x, true, in);
      if (IS_USED (g, c) && LEAD (c) == c)
        prefetch_run (rows, c, x);
    }
  } else {
    FOR_EACH_CHANNEL (c) {
      if (IS_USED (g, c))
        read_run (f, s, rows, c, x, false, in);
    }
  }

  UNROLL
  for (int i = 0; i < 2; i++)
    finish_pixels (
        f, s, g, in[i], x + i * N, y, count - i * N, f->pass.overflows_cache);
}

#define HAS_INNER_LOOP (CPU_VARIANT && !LIGHT_TERMS)
#define RUNS AT_MOST (GROUP, DIRECT_RUNS)

INLINE void
convert_strip (const Frame *f, const KernelConvert *s, int g,
    const __global uchar *const *buffers)
{
  int2 inside = (int2) (0, INT_MAX);

  FOR_EACH_CHANNEL (c) {
    if (IS_USED (g, c))
      inside = (int2) (AT_LEAST (inside.x, find_inside (s, c).x),
          AT_MOST (inside.y, find_inside (s, c).y));
  }

  NO_UNROLL
  for (int y = strip_start (f) + (uint) WORK_ITEM / RUNS; y < strip_end (f);
       y += GROUP / RUNS) {
    Rows rows;

    UNROLL
    for (int k = 0; k < CHANNELS * DIRECT_TAPS; k++) {
      const int c = k / DIRECT_TAPS, t = k % DIRECT_TAPS, grid = GRID (c);

      if (IS_USED (g, c) && t < TAPS_DOWN (c)) {
        rows.rows[c][t] = channel_row (
            buffers, s->sources, c, *find_firsts (f, &s->down[grid], y) + t);
        rows.weights[grid][t] = find_weights (f, &s->down[grid], y)[t * N];
      }
    }

    NO_UNROLL
    for (int x = tile_start (f) + (uint) WORK_ITEM % RUNS * RUN;
         x < tile_end (f); x += RUNS * RUN) {
      /* A CPU stays in a loop with no tests for as long as it can. */
      NO_UNROLL
      for (; HAS_INNER_LOOP && x >= inside.x &&
           x < AT_MOST (inside.y, tile_end (f) - RUN);
           x += RUN)
        convert_run (f, s, g, &rows, x, y, true, RUN);
      convert_run (f, s, g, &rows, x, y,
          !HAS_INNER_LOOP && x >= inside.x && x <= inside.y, f->pass.x1 - x);
    }
  }
}

KERNEL (direct, KernelConvert)
{
  DECLARE_FRAME (frame);
  DECLARE_SOURCES (buffers);
  KernelMatrix *first = LIGHT_TERMS ? &settings.light.before : &settings.matrix;

  UNROLL
  for (int i = 0; i < CHANNELS * CHANNELS; i++)
    first->rows[i / CHANNELS][i % CHANNELS] *= 1 / UNIT (i % CHANNELS);
  if (take_strip (&frame, &settings, 0))
    convert_strip (&frame, &settings, 0, buffers);
  else if (WRITE_1 && take_strip (&frame, &settings, 1))
    convert_strip (&frame, &settings, 1, buffers);
  else
    paint_borders (&frame, &settings);
}
