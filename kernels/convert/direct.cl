/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts where each channel keeps its width, or has it halved or doubled. Its
 * few taps repeat along a row, so they need neither a table nor a line of sums.
 */

#include "finish.clh"

/* Two vectors: where the width is doubled, its even and its odd pixels. */
#define RUN (2 * N)

typedef struct
{
  const __global SRC *rows[CHANNELS][DIRECT_TAPS];
  float weights[2][DIRECT_TAPS]; /* by grid */
} Rows;

INLINE vfloat
sum_down (const Frame *f, const KernelConvert *s, const Rows *rows, int c,
    int x, int spacing, bool inside)
{
  const KernelSource *source = &s->sources[c];
  const KernelWeights *across = &s->across[source->grid];
  const int taps = s->down[source->grid].taps;
  vfloat sum;

  UNROLL
  for (int t = 0; t < DIRECT_TAPS; t++) {
    if (t >= taps)
      break;

    const float weight = taps == 1 ? 1 : rows->weights[source->grid][t];
    const vfloat in = inside
        ? read_channel (f, source, rows->rows[c][t], x, spacing)
        : read_clamped (f, source, rows->rows[c][t], x, spacing, across->first,
              across->last);
    sum = t ? multiply_add (weight, in, sum) : weight * in;
  }
  return sum;
}

INLINE vfloat
zip_low (vfloat a, vfloat b)
{
#if N == 8
  return (vfloat) (a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3);
#else
  return (vfloat) (a.s0, b.s0, a.s1, b.s1);
#endif
}

INLINE void
read_run (const Frame *f, const KernelConvert *s, const Rows *rows, int c,
    int x, bool inside, vfloat in[2][CHANNELS])
{
  const KernelPhases *phases = &s->phases[s->sources[c].grid];
  const int halves = phases->halves, spacing = AT_LEAST (halves / 2, 1);
  vfloat sums[2];

  UNROLL
  for (int k = 0; k < 2 * DIRECT_TAPS; k++) {
    const int t = k / 2, second = k % 2;

    if (t >= phases->taps)
      break;

    const float weight =
        phases->taps == 1 ? 1 : phases->weights[halves == 1 && second][t];
    const vfloat column = sum_down (f, s, rows, c,
        phases->origin + x / 2 * halves + halves / 2 * second * N + t, spacing,
        inside);
    sums[second] =
        t ? multiply_add (weight, column, sums[second]) : weight * column;
  }

  in[0][c] = halves == 1 ? zip_low (sums[0], sums[1]) : sums[0];
  in[1][c] = halves == 1 ? zip_low ((vfloat) (sums[0].hi, sums[0].hi),
                               (vfloat) (sums[1].hi, sums[1].hi))
                         : sums[1];
}

/* The runs that start from x to y read only what there is. */
INLINE int2
find_inside (const KernelConvert *s, int c)
{
  const KernelSource *source = &s->sources[c];
  const KernelPhases *phases = &s->phases[source->grid];
  const KernelWeights *across = &s->across[source->grid];
  const int halves = phases->halves;
  const int extent = halves / 2 * N + phases->taps - 1 +
      read_extent (source, AT_LEAST (halves / 2, 1));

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
      const int c = k / DIRECT_TAPS, t = k % DIRECT_TAPS,
                grid = s->sources[c].grid;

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
