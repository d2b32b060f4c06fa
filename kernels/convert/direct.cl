/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts where each channel keeps its width, or has it halved or doubled. Its
 * few taps repeat along a row, so they need neither a table nor a line of sums.
 */

#include "finish.clh"

/* Two vectors: where the width is doubled, its even and its odd pixels. */
#define RUN (2 * N)

/* The host's define for each grid has four hex digits: whether it is summed in
 * words, the halves of an input to each output, and the taps down and across.
 */
#define PHASES(c) (GRID (c) ? PHASES_1 : PHASES_0)
#define IN_WORDS(c) \
  (HAS_EXTENSIONS && PHASES (c) >> 12 && \
      (PERIOD (c) <= 2 || PERIOD (c) * HALVES (c) == 16))
#define HALVES(c) (PHASES (c) >> 8 & 15)
#define TAPS_DOWN(c) (PHASES (c) >> 4 & 15)
#define TAPS_ACROSS(c) (PHASES (c) & 15)

typedef struct
{
  const __global SRC *rows[CHANNELS][DIRECT_TAPS];
  float weights[2][DIRECT_TAPS]; /* by grid */
} Rows;

INLINE vfloat
sum_down (const Frame *f, const KernelConvert *s, const Rows *rows, int c,
    int x, int spacing, int ahead, bool inside)
{
  const KernelWeights *across = &s->across[GRID (c)];
  const int taps = TAPS_DOWN (c);
  vfloat sum;

  UNROLL
  for (int t = 0; t < DIRECT_TAPS; t++) {
    if (t >= taps)
      continue;

    const float weight = taps == 1 ? 1 : rows->weights[GRID (c)][t];
    const vfloat in = inside
        ? read_channel (f, s->sources, c, rows->rows[c][t], x, spacing, ahead)
        : read_clamped (f, s->sources, c, rows->rows[c][t], x + ahead * N,
              spacing, across->first, across->last);
    sum = t ? multiply_add (weight, in, sum) : weight * in;
  }
  return sum;
}

#if CPU_VARIANT

INLINE vfloat
zip (float4 a, float4 b)
{
  return (vfloat) (a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3);
}

#define PARTS_DOWN(t) \
  (ushort) (int) (rows->weights[GRID (c)][t] * DIRECT_UNIT_DOWN)
#define PARTS_ACROSS(odd, k) \
  (ushort) (int) (phases->weights[odd][k] * DIRECT_UNIT_ACROSS)
#define TO_CODES(sums) \
  (CONVERT (float, CONVERT (int, sums)) * \
      (1.0f / (DIRECT_UNIT_ACROSS * DIRECT_UNIT_DOWN)))

INLINE vfloat
lane_codes (const KernelConvert *s, int c, vuint pixels)
{
  return TO_CODES (PERIOD (c) == 1
          ? pixels
          : pixels >> (uint) (s->sources[c].lane % 2 * 16) & 0xffff);
}

/* Each two neighbouring pixels of @bytes, times the two bytes of @weights. */
INLINE ushort16
weigh_pairs (Block bytes, int period, ushort weights)
{
#define SHUFFLE(order) \
  (Block) (as_uint4 (as_uchar16 (bytes.lo).order), \
      as_uint4 (as_uchar16 (bytes.hi).order))
  if (period > 1)
    bytes =
        period == 2 ? SHUFFLE (s021346578a9bcedf) : SHUFFLE (s041526378c9daebf);
#ifdef X86
  return CAST (Words,
      X86 (pmaddubsw) (RAW (char, bytes), RAW (char, (ushort16) weights)));
#else
  return (CAST (Words, bytes) & (ushort) 255) * (ushort) (weights & 255) +
      (CAST (Words, bytes) >> (ushort) 8) * (ushort) (weights >> 8);
#endif
}

/* Halves the width of bytes whose weights are whole numbers of their units. */
INLINE void
halve_in_words (const KernelConvert *s, const Rows *rows, int c, int x,
    vfloat in[2][CHANNELS])
{
  const KernelPhases *phases = &s->phases[GRID (c)];

  ushort16 sums[4];

  UNROLL
  for (int i = 0; i < PERIOD (c); i++) {
    sums[i] = 0;

    UNROLL
    for (int t = 0; t < TAPS_DOWN (c); t++) {
      ushort16 across = 0;

      UNROLL
      for (int k = 0; k < TAPS_ACROSS (c); k += 2)
        across += weigh_pairs (
            LOAD_BLOCK (__global,
                rows->rows[c][t] + (phases->origin + 2 * x + k) * PERIOD (c) +
                    i * BLOCK),
            PERIOD (c), PARTS_ACROSS (0, k) | PARTS_ACROSS (0, k + 1) << 8);
      sums[i] += across * PARTS_DOWN (t);
    }
  }

  UNROLL
  for (int i = 0; i < 2; i++) {
    if (PERIOD (c) == 1) {
      in[i][c] = TO_CODES (i ? sums[0].hi : sums[0].lo);
    } else if (PERIOD (c) == 2) {
      in[i][c] = lane_codes (s, c, as_uint8 (sums[i]));
    } else {
      const uint16 pixels =
          (uint16) (as_uint8 (sums[2 * i]), as_uint8 (sums[2 * i + 1]));

      in[i][c] =
          lane_codes (s, c, s->sources[c].lane < 2 ? pixels.even : pixels.odd);
    }
  }
}

/* The same for doubling it. Each 32 bits hold the words of a pixel. */
INLINE void
double_in_words (const KernelConvert *s, const Rows *rows, int c, int x,
    vfloat in[2][CHANNELS])
{
  const KernelPhases *phases = &s->phases[GRID (c)];
  ushort16 sums[2] = { 0, 0 };

  UNROLL
  for (int k = 0; k < TAPS_ACROSS (c); k++) {
    ushort16 column = 0;

    UNROLL
    for (int t = 0; t < TAPS_DOWN (c); t++) {
      const __global SRC *at = rows->rows[c][t] +
          (phases->origin + (x >> 1)) * (ptrdiff_t) PERIOD (c) + k * PERIOD (c);

      column += PARTS_DOWN (t) *
          (PERIOD (c) == 2
                  ? CONVERT_TO (ushort16, LOAD (__global, uchar, 16, at))
                  : as_ushort16 (
                        CONVERT (uint, LOAD (__global, uchar, N, at))));
    }
    sums[0] += column * PARTS_ACROSS (0, k);
    sums[1] += column * PARTS_ACROSS (1, k);
  }

  const vfloat even = as_float8 (sums[0]), odd = as_float8 (sums[1]);
  in[0][c] = lane_codes (s, c, as_uint8 (zip (even.lo, odd.lo)));
  in[1][c] = lane_codes (s, c, as_uint8 (zip (even.hi, odd.hi)));
}

INLINE void
read_run (const Frame *f, const KernelConvert *s, const Rows *rows, int c,
    int x, bool inside, vfloat in[2][CHANNELS])
{
  const KernelPhases *phases = &s->phases[GRID (c)];
  const int halves = HALVES (c), spacing = AT_LEAST (halves / 2, 1);
  vfloat sums[2];

  if (IN_WORDS (c) && inside) {
    if (halves == 1)
      double_in_words (s, rows, c, x, in);
    else
      halve_in_words (s, rows, c, x, in);
    return;
  }

  UNROLL
  for (int k = 0; k < 2 * DIRECT_TAPS; k++) {
    const int t = k / 2, second = k % 2;

    if (t >= TAPS_ACROSS (c))
      continue;

    const float weight =
        TAPS_ACROSS (c) == 1 ? 1 : phases->weights[halves == 1 && second][t];
    const vfloat column = sum_down (f, s, rows, c,
        phases->origin + (x >> 1) * halves + halves / 2 * second * N + t,
        spacing, 0, inside);
    sums[second] =
        t ? multiply_add (weight, column, sums[second]) : weight * column;
  }

  in[0][c] = halves == 1 ? zip (sums[0].lo, sums[1].lo) : sums[0];
  in[1][c] = halves == 1 ? zip (sums[0].hi, sums[1].hi) : sums[1];
}

/* The inputs that a run may touch. */
INLINE int
count_inputs (int c)
{
  return HALVES (c) / 2 * N + TAPS_ACROSS (c) - 1 +
      read_extent (c, AT_LEAST (HALVES (c) / 2, 1));
}

#else

INLINE int
count_vectors (int c)
{
  return HALVES (c) + (TAPS_ACROSS (c) > 1);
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
    if (v < count_vectors (c))
      columns[v] = sum_down (
          f, s, rows, c, phases->origin + (x >> 1) * halves, 1, v, inside);
  }

  UNROLL
  for (int i = 0; i < RUN; i++) {
    float sum = 0;

    UNROLL
    for (int t = 0; t < DIRECT_TAPS; t++) {
      const int at = i * halves / 2 + t;
      const float weight =
          TAPS_ACROSS (c) == 1 ? 1 : phases->weights[halves == 1 && i % 2][t];

      if (t < TAPS_ACROSS (c))
        sum = t ? mad (weight, LANE (columns[at / N], at % N), sum)
                : weight * LANE (columns[at / N], at % N);
    }
    ((float *) &in[i / N][c])[i % N] = sum;
  }
}

INLINE int
count_inputs (int c)
{
  return (count_vectors (c) - 1) * N + read_extent (c, 1);
}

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
  for (int t = AT_LEAST (TAPS_DOWN (c) - 2, 0); t < TAPS_DOWN (c); t++)
    PREFETCH (rows->rows[c][t] + (ptrdiff_t) x * HALVES (c) * PERIOD (c) / 2 +
        1024 / sizeof (SRC));
}

INLINE void
convert_run (const Frame *f, const KernelConvert *s, const Rows *rows, int x,
    int y, bool inside, int count)
{
  vfloat in[2][CHANNELS];

  if (inside) {
    FOR_EACH_CHANNEL (c) {
      if (IS_USED (c))
        read_run (f, s, rows, c, x, true, in);
      if (IS_USED (c) && LEAD (c) == c)
        prefetch_run (rows, c, x);
    }
  } else {
    FOR_EACH_CHANNEL (c) {
      if (IS_USED (c))
        read_run (f, s, rows, c, x, false, in);
    }
  }

  UNROLL
  for (int i = 0; i < 2; i++)
    finish_pixels (
        f, s, in[i], x + i * N, y, count - i * N, f->pass.overflows_cache);
}

#define HAS_INNER_LOOP (CPU_VARIANT && !LIGHT_TERMS)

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

      if (IS_USED (c) && t < TAPS_DOWN (c)) {
        rows.rows[c][t] = channel_row (buffers, s->sources, c,
            *find_firsts (&frame, &s->down[grid], y) + t);
        rows.weights[grid][t] = find_weights (&frame, &s->down[grid], y)[t * N];
      }
    }

    NO_UNROLL
    FOR_EACH_RUN (x, tile_start (&frame), tile_end (&frame), RUN) {
      /* A CPU stays in a loop with no tests for as long as it can. */
      NO_UNROLL
      for (; HAS_INNER_LOOP && x >= inside.x &&
           x < AT_MOST (inside.y, tile_end (&frame) - RUN);
           x += RUN)
        convert_run (&frame, s, &rows, x, y, true, RUN);
      convert_run (&frame, s, &rows, x, y,
          !HAS_INNER_LOOP && x >= inside.x && x <= inside.y, pass.x1 - x);
    }
  }
}
