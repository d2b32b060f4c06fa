/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts with any separable filter. N rows of a channel are filtered down
 * into a line whose vectors each hold a column of them, so that filtering
 * across takes plain loads at any ratio. With WEIGHS, colours count by their
 * alpha. Each SHARED rows of output have their taps on the same rows of input.
 */

#define READS_IN_STEP 1

#include "outputs.clh"

#include "../stages/transpose.clh"

#define ALPHA 3
#define IS_READ(g, c) (IS_USED (g, c) || (WEIGHS && (c) == ALPHA))

#define LINE SCALE_LINE (CPU_VARIANT, LOCAL_BYTES)
/* The gaps spread a GPU's reads over the banks of its local memory. */
#define INDEX(x) (CPU_VARIANT ? (x) : (x) + ((x) >> 3))
/* Those of a work-item. */
#define BLOCKS (CPU_VARIANT ? SCALE_CPU_SPAN / N : 1)

/* Runs of taps are summed apart, which keeps rounding errors small. */
#define SHORT_RUN 128

/* A GPU needs several loads in flight, wide ones, and constant indices. */
#if CPU_VARIANT
#define TAP ptrdiff_t
#define TAP_UNROLL NO_UNROLL
#define LANE_UNROLL NO_UNROLL
#define WEIGHT(weights, i) (weights)[i]
#else
#define TAP int
#define TAP_UNROLL UNROLL_TWICE
#define LANE_UNROLL UNROLL
#define WEIGHT(weights, i) LANE (*(const __global vfloat *) (weights), i)
#endif

#define FOR_EACH_LANE(i) \
  UNROLL \
  for (int i = 0; i < N; i++)

typedef struct
{
  const Frame *frame;
  const KernelConvert *settings;
  const __global uchar *const *buffers;
  int start, end, y; /* of the outputs in hand */
} Tile;

INLINE vfloat
read_pixels (
    const Tile *tile, int c, const __global SRC *row, int x, bool inside)
{
  return inside
      ? read_channel (tile->frame, tile->settings->sources, c, row, x, 1, 0)
      : read_clamped (tile->frame, tile->settings->sources, c, row, x, 1, 0,
            tile->settings->across[GRID (c)].last);
}

/* Adds taps @start to @end, for the columns from @x on. */
INLINE void
sum_down (const Tile *tile, int c, int x, int start, int end, bool inside,
    vfloat sums[N])
{
  const KernelConvert *s = tile->settings;
  const KernelWeights *down = &s->down[GRID (c)];
  const __global int *firsts = find_firsts (tile->frame, down, tile->y);
  const __global float *weights = find_weights (tile->frame, down, tile->y);

#define ADD_TAPS(i) \
  do { \
    const TAP y = firsts[i] + t; \
    vfloat in = read_pixels ( \
        tile, c, channel_row (tile->buffers, s->sources, c, y), x, inside); \
\
    if (WEIGHS && c == ALPHA) \
      in += s->least_weight; \
    else if (WEIGHS) \
      in *= \
          read_pixels (tile, ALPHA, \
              channel_row (tile->buffers, s->sources, ALPHA, y), x, inside) + \
          s->least_weight; \
    UNROLL \
    for (int k = 0; k < SHARED; k++) \
      sums[i + k] = \
          multiply_add (WEIGHT (weights + t * N, i + k), in, sums[i + k]); \
  } while (0)

  if (inside) {
    TAP_UNROLL
    for (TAP t = start; t < end; t++) {
      UNROLL
      for (int i = 0; i < N; i += SHARED)
        ADD_TAPS (i);
    }
    return;
  }
  NO_UNROLL
  for (int t = start; t < end; t++) {
    LANE_UNROLL
    for (int i = 0; i < N; i += SHARED)
      ADD_TAPS (i);
  }
}

INLINE void
store_columns (
    const vfloat rows[N], int place, bool adds, LINE_SPACE vfloat *line)
{
  vfloat columns[N];

  transpose (rows, columns);
  if (!USUALLY (!adds)) {
    FOR_EACH_LANE (i)
      columns[i] += line[INDEX (place + i)];
  }
  FOR_EACH_LANE (i)
    line[INDEX (place + i)] = columns[i];
}

/* A CPU's own prefetcher loses track of so many rows. */
INLINE void
prefetch_rows (const Tile *tile, int c, int x)
{
  const KernelWeights *down = &tile->settings->down[GRID (c)];
  const __global int *firsts = find_firsts (tile->frame, down, tile->y);

  if (HAS_EXTENSIONS && LEAD (c) == c &&
      x * PERIOD (c) * sizeof (SRC) % CACHE_LINE <
          N * PERIOD (c) * sizeof (SRC)) {
    NO_UNROLL
    for (int y = AT_MOST (firsts[0], firsts[N - 1]);
         y < AT_LEAST (firsts[0], firsts[N - 1]) + down->taps; y++)
      PREFETCH (channel_row (tile->buffers, tile->settings->sources, c, y) +
          x * PERIOD (c) + 3 * CACHE_LINE / sizeof (SRC));
  }
}

/* With the columns from @origin to @end. */
INLINE void
fill_line (
    const Tile *tile, int c, int origin, int end, LINE_SPACE vfloat *line)
{
  const int taps = tile->settings->down[GRID (c)].taps;
  const int last =
      tile->settings->across[GRID (c)].last + 1 - read_extent (c, 1);

  NO_UNROLL
  for (int tap = 0; tap < taps; tap += SHORT_RUN) {
    const int stop = AT_MOST (tap + SHORT_RUN, taps);

    NO_UNROLL
    GROUP_LOOP (x, origin, end) {
      vfloat sums[N] = { 0 };

      if (USUALLY (x <= last)) {
        prefetch_rows (tile, c, x);
        sum_down (tile, c, x, tap, stop, true, sums);
      } else {
        /* A copy, so that the sums can stay in registers. */
        vfloat indexed[N] = { 0 };
        int edge = x;

        KEEP_IN_BRANCH (edge);
        sum_down (tile, c, edge, tap, stop, false, indexed);
        FOR_EACH_LANE (i)
          sums[i] = indexed[i];
      }
      store_columns (sums, x - origin, tap > 0, line);
    }
  }
}

/* For the block at @x, of a line that begins at column @origin. Unless the
 * output is transposed, the results are turned back into rows. */
INLINE void
sum_across (const Tile *tile, int c, int x, int start, int end, int origin,
    const LINE_SPACE vfloat *line, vfloat results[N])
{
  const KernelWeights *across = &tile->settings->across[GRID (c)];
  const __global int *firsts = find_firsts (tile->frame, across, x);
  const __global float *weights = CPU_VARIANT
      ? find_weights (tile->frame, across, x)
      : find_weights (tile->frame, across, 0) + x;
  const int block = CPU_VARIANT ? N : tile->frame->pass.x1;
  vfloat sums[N] = { 0 }, turned[N];
  const LINE_SPACE vfloat *inputs[N];

  FOR_EACH_LANE (i) {
    inputs[i] = line + firsts[i] - origin;
    KEEP_AS_BASE (inputs[i]);
  }
  TAP_UNROLL
  for (TAP t = start; t < end; t++) {
    FOR_EACH_LANE (i)
      sums[i] = multiply_add (WEIGHT (weights + t * block, i),
          CPU_VARIANT ? inputs[i][t] : line[INDEX (firsts[i] - origin + t)],
          sums[i]);
  }

  if (USUALLY (!tile->settings->transposes)) {
    transpose (sums, turned);
  } else {
    FOR_EACH_LANE (i)
      turned[i] = sums[i];
  }
  if (!USUALLY (start == 0)) {
    FOR_EACH_LANE (i)
      turned[i] += results[i];
  }
  FOR_EACH_LANE (i)
    results[i] = turned[i];
}

#define BLOCK_AT(tile, x) (CPU_VARIANT ? (uint) ((x) - (tile)->start) / N : 0)

INLINE void
resample (
    const Tile *tile, int c, LINE_SPACE vfloat *line, vfloat results[BLOCKS][N])
{
  const KernelConvert *s = tile->settings;
  const KernelWeights *across = &s->across[GRID (c)];
  const int one = *find_firsts (tile->frame, across, tile->start);
  const int other = *find_firsts (tile->frame, across, tile->end - 1);

  NO_UNROLL
  for (int tap = 0; tap < across->taps; tap += s->segment) {
    const int stop = AT_MOST (tap + s->segment, across->taps);
    const int origin = (AT_MOST (one, other) + tap) & -N;

    fill_line (tile, c, origin, AT_LEAST (one, other) + stop, line);
    SYNC_LINES ();
    NO_UNROLL
    GROUP_LOOP (x, tile->start, tile->end)
      sum_across (
          tile, c, x, tap, stop, origin, line, results[BLOCK_AT (tile, x)]);
    SYNC_LINES ();
  }
}

INLINE void
write_square (
    const Tile *tile, int g, int x, vfloat results[CHANNELS][BLOCKS][N])
{
  const KernelConvert *s = tile->settings;
  const KernelOutputs *outputs = &s->outputs[g];
  const int left = (uint) x / N * outputs->run;
  const int width = AT_MOST (outputs->run,
                (s->transposes ? outputs->size.y : outputs->size.x) - left),
            height = tile->frame->pass.y1 - tile->y;
  const int4 place = s->transposes ? (int4) (tile->y, left, height, width)
                                   : (int4) (left, tile->y, width, height);

  LANE_UNROLL
  for (int i = 0; i < N; i++) {
    vfloat in[CHANNELS];

    if (i >= place.w)
      continue;
    FOR_EACH_CHANNEL (c) {
      if (IS_READ (g, c))
        in[c] = results[c][BLOCK_AT (tile, x)][i];
    }
    FOR_EACH_CHANNEL (c) {
      if (WEIGHS && IS_READ (g, c))
        in[c] = c == ALPHA ? in[c] - s->least_weight : in[c] / in[ALPHA];
    }
    finish_pixels (tile->frame, s, g, in, place.x, place.y + i, place.z, false);
  }
}

INLINE void
scale_strip (const Frame *f, const KernelConvert *s, int g,
    const __global uchar *const *buffers, LINE_SPACE vfloat *line,
    vfloat results[CHANNELS][BLOCKS][N])
{
  const int span = AT_MOST (s->outputs[g].span, GROUP * BLOCKS * N);

  NO_UNROLL
  for (int start = get_group_id (0) * span; start < f->pass.x1;
       start += get_num_groups (0) * span) {
    const Tile tile = { f, s, buffers, start,
      AT_MOST (start + span, f->pass.x1), strip_start (f) };

    FOR_EACH_CHANNEL (c) {
      if (IS_READ (g, c))
        resample (&tile, c, line, results[c]);
    }
    NO_UNROLL
    GROUP_LOOP (x, tile.start, tile.end)
      write_square (&tile, g, x, results);
  }
}

KERNEL (scale, KernelConvert)
{
  LINE_SPACE vfloat line[INDEX (LINE)];
  DECLARE_FRAME (frame);
  DECLARE_SOURCES (buffers);
  vfloat results[CHANNELS][BLOCKS][N];

  FOR_EACH_WRITE (g)
  {
    paint_borders (&frame, &settings, g);
    if (take_strip (&frame, &settings, g))
      scale_strip (&frame, &settings, g, buffers, line, results);
  }
}
