/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts where each channel keeps its width, or has it halved or doubled. Its
 * few taps repeat along a row, so they need neither a table nor a line of sums.
 */

#include "finish.clh"

/* Two vectors: where the width is doubled, its even and its odd pixels. */
#define RUN (2 * N)

/* Of an input to each output. */
#define HALVES(c) (GRID (c) ? HALVES_1 : HALVES_0)

typedef struct
{
  const __global SRC *rows[CHANNELS][DIRECT_TAPS];
  float weights[2][DIRECT_TAPS]; /* by grid */
} Rows;

INLINE vfloat
sum_down (const Frame *f, const KernelConvert *s, const Rows *rows, int c,
    int x, int spacing, int ahead, bool inside)
{
  const KernelSource *source = &s->sources[c];
  const KernelWeights *across = &s->across[GRID (c)];
  const int taps = s->down[GRID (c)].taps;
  vfloat sum;

  UNROLL
  for (int t = 0; t < DIRECT_TAPS; t++) {
    if (t >= taps)
      continue;

    const float weight = taps == 1 ? 1 : rows->weights[GRID (c)][t];
    const vfloat in = inside
        ? read_channel (f, source, rows->rows[c][t], x, spacing, ahead)
        : read_clamped (f, source, rows->rows[c][t], x + ahead * N, spacing,
              across->first, across->last);
    sum = t ? multiply_add (weight, in, sum) : weight * in;
  }
  return sum;
}

#if CPU_VARIANT

INLINE vfloat
zip_low (vfloat a, vfloat b)
{
  return (vfloat) (a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3);
}

INLINE void
read_run (const Frame *f, const KernelConvert *s, const Rows *rows, int c,
    int x, bool inside, vfloat in[2][CHANNELS])
{
  const KernelPhases *phases = &s->phases[GRID (c)];
  const int halves = HALVES (c), spacing = AT_LEAST (halves / 2, 1);
  vfloat sums[2];

  UNROLL
  for (int k = 0; k < 2 * DIRECT_TAPS; k++) {
    const int t = k / 2, second = k % 2;

    if (t >= phases->taps)
      continue;

    const float weight =
        phases->taps == 1 ? 1 : phases->weights[halves == 1 && second][t];
    const vfloat column = sum_down (f, s, rows, c,
        phases->origin + x / 2 * halves + halves / 2 * second * N + t, spacing,
        0, inside);
    sums[second] =
        t ? multiply_add (weight, column, sums[second]) : weight * column;
  }

  in[0][c] = halves == 1 ? zip_low (sums[0], sums[1]) : sums[0];
  in[1][c] = halves == 1 ? zip_low ((vfloat) (sums[0].hi, sums[0].hi),
                               (vfloat) (sums[1].hi, sums[1].hi))
                         : sums[1];
}

/* The inputs that a run may touch. */
INLINE int
count_inputs (const KernelSource *source, const KernelPhases *phases, int c)
{
  return HALVES (c) / 2 * N + phases->taps - 1 +
      read_extent (source, AT_LEAST (HALVES (c) / 2, 1));
}

#else

INLINE int
count_vectors (const KernelPhases *phases, int c)
{
  return HALVES (c) + (phases->taps > 1);
}

/* A GPU picks lanes for free, so it sums each column once. */
INLINE void
read_run (const Frame *f, const KernelConvert *s, const Rows *rows, int c,
    int x, bool inside, vfloat in[2][CHANNELS])
{
  const KernelPhases *phases = &s->phases[GRID (c)];
  const int halves = HALVES (c);
  vfloat columns[5];

  UNROLL
  for (int v = 0; v < 5; v++) {
    if (v < count_vectors (phases, c))
      columns[v] = sum_down (
          f, s, rows, c, phases->origin + x / 2 * halves, 1, v, inside);
  }

  UNROLL
  for (int i = 0; i < RUN; i++) {
    float sum = 0;

    UNROLL
    for (int t = 0; t < DIRECT_TAPS; t++) {
      const int at = i * halves / 2 + t;
      const float weight =
          phases->taps == 1 ? 1 : phases->weights[halves == 1 && i % 2][t];

      if (t < phases->taps)
        sum = t ? mad (weight, LANE (columns[at / N], at % N), sum)
                : weight * LANE (columns[at / N], at % N);
    }
    ((float *) &in[i / N][c])[i % N] = sum;
  }
}

INLINE int
count_inputs (const KernelSource *source, const KernelPhases *phases, int c)
{
  return (count_vectors (phases, c) - 1) * N + read_extent (source, 1);
}

#endif

/* The runs that start from x to y read only what there is. */
INLINE int2
find_inside (const KernelConvert *s, int c)
{
  const KernelSource *source = &s->sources[c];
  const KernelPhases *phases = &s->phases[GRID (c)];
  const KernelWeights *across = &s->across[GRID (c)];
  const int halves = HALVES (c);
  const int extent = count_inputs (source, phases, c);

  return (int2) (2 * (across->first - phases->origin) + halves - 1,
             2 * (across->last + 1 - extent - phases->origin)) >>
      halves / 2;
}

KERNEL (direct, KernelConvert)
{
  DECLARE_FRAME (frame);
  DECLARE_SOURCES (buffers);
  const KernelConvert *s = &settings;
  int2 inside = (int2) (0, INT_MAX);

  FOR_EACH_CHANNEL (c) {
    if (IS_USED (c))
      inside = (int2) (AT_LEAST (inside.x, find_inside (s, c).x),
          AT_MOST (inside.y, find_inside (s, c).y));
  }

  NO_UNROLL
  FOR_EACH_ROW (&frame, y) {
    Rows rows;

    UNROLL
    for (int k = 0; k < CHANNELS * DIRECT_TAPS; k++) {
      const int c = k / DIRECT_TAPS, t = k % DIRECT_TAPS, grid = GRID (c);

      if (IS_USED (c) && t < s->down[grid].taps) {
        rows.rows[c][t] = channel_row (buffers, s->sources, c,
            *find_firsts (&frame, &s->down[grid], y) + t);
        rows.weights[grid][t] = find_weights (&frame, &s->down[grid], y)[t * N];
      }
    }

    NO_UNROLL
    FOR_EACH_RUN (start, tile_start (&frame), tile_end (&frame), RUN) {
      vfloat in[2][CHANNELS];
      int x = start;

      if (USUALLY (x >= inside.x && x <= inside.y)) {
        FOR_EACH_CHANNEL (c) {
          if (IS_USED (c))
            read_run (&frame, s, &rows, c, x, true, in);
        }
      } else {
        KEEP_IN_BRANCH (x);
        FOR_EACH_CHANNEL (c) {
          if (IS_USED (c))
            read_run (&frame, s, &rows, c, x, false, in);
        }
      }

      UNROLL
      for (int i = 0; i < 2; i++)
        finish_pixels (&frame, s, in[i], start + i * N, y,
            pass.x1 - start - i * N, pass.overflows_cache);
    }
  }
}
