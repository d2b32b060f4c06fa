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
/* A GPU filters two channels of a grid together, as they share their weights
 * and may share their loads. The second of a pair has none to do. */
#define MOST_AT_ONCE (CPU_VARIANT ? 1 : 2)
#define STARTS_PAIR(c) \
  (!CPU_VARIANT && (c) < ALPHA && (c) % 2 == GRID (1) && \
      IS_READ (GRID (c), c) && IS_READ (GRID (c), (c) + 1))
#define AT_ONCE(c) \
  (STARTS_PAIR (c) ? 2 : (c) == 0 || !STARTS_PAIR (AT_LEAST ((c) -1, 0)))
#define FOR_EACH_AT_ONCE(k, c) \
  UNROLL \
  for (int k = 0; k < MOST_AT_ONCE; k++) \
    if (k == 0 || STARTS_PAIR (c))
/* Those of a work-item. */
#define BLOCKS (CPU_VARIANT ? SCALE_SPAN (true) / N : 1)

/* With IS_LONG, there may be several segments. Without those loops, a GPU's
 * kernel needs far fewer registers. */
#define FOR_EACH_SEGMENT(tap, taps) \
  NO_UNROLL \
  for (int tap = 0; tap < (IS_LONG ? (taps) : 1); tap += SCALE_SEGMENT)

/* A GPU needs several loads in flight, wide ones, and constant indices. */
#if CPU_VARIANT
#define TAP ptrdiff_t
#define TAP_UNROLL NO_UNROLL
#define DOWN_UNROLL NO_UNROLL
#define LANE_UNROLL NO_UNROLL
#define WEIGHT(weights, i) (weights)[i]
#else
#define TAP int
#define TAP_UNROLL UNROLL_TWICE
/* Shared rows take only one load a tap. */
#if SHARED > 1
#define DOWN_UNROLL _Pragma ("unroll 4")
#else
#define DOWN_UNROLL UNROLL_TWICE
#endif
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
read_pixels (const Tile *tile, int c, int first, TAP t, int x, bool inside)
{
  const KernelSource *sources = tile->settings->sources;
  const __global SRC *row = channel_row (tile->buffers, sources, c, first);

#if IS_NVIDIA
  /* Or its compiler multiplies again for each tap. */
  __asm__("" : "+l"(row));
#endif
  row = (const __global SRC *) ((const __global uchar *) row +
      t * sources[LEAD (c)].stride);
  return inside ? read_channel (tile->frame, sources, c, row, x, 1, 0)
                : read_clamped (tile->frame, sources, c, row, x, 1, 0,
                      tile->settings->across[GRID (c)].last);
}

/* Adds taps @start to @end, for the columns from @x on. */
INLINE void
sum_down (const Tile *tile, int c, int x, int start, int end, bool inside,
    vfloat sums[MOST_AT_ONCE][N])
{
  const KernelConvert *s = tile->settings;
  const KernelWeights *down = &s->down[GRID (c)];
  const __global int *firsts = find_firsts (tile->frame, down, tile->y);
  const __global float *weights = find_weights (tile->frame, down, tile->y);

#define ADD_TAPS(i) \
  FOR_EACH_AT_ONCE (k, c) { \
    vfloat in = read_pixels (tile, c + k, firsts[i], t, x, inside); \
\
    if (WEIGHS && c + k == ALPHA) \
      in += s->least_weight; \
    else if (WEIGHS) \
      in *= read_pixels (tile, ALPHA, firsts[i], t, x, inside) + \
          s->least_weight; \
    UNROLL \
    for (int r = i; r < i + SHARED; r++) \
      sums[k][r] = multiply_add ( \
          READ_GAIN * WEIGHT (weights + t * N, r), in, sums[k][r]); \
  }

  if (inside) {
    DOWN_UNROLL
    for (TAP t = start; t < end; t++) {
      UNROLL
      for (int i = 0; i < N; i += SHARED)
        ADD_TAPS (i);
    }
    return;
  }
  NO_UNROLL
  for (int t = start; t < end; t++) {
    NO_UNROLL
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
  const int last = tile->settings->across[GRID (c)].last + 1 -
      AT_LEAST (read_extent (c, 1), read_extent (c + AT_ONCE (c) - 1, 1));

  FOR_EACH_SEGMENT (tap, taps) {
    const int stop = AT_MOST (tap + SCALE_SEGMENT, taps);

    NO_UNROLL
    GROUP_LOOP (x, origin, end) {
      vfloat sums[MOST_AT_ONCE][N] = { 0 };

      if (USUALLY (x <= last)) {
        prefetch_rows (tile, c, x);
        sum_down (tile, c, x, tap, stop, true, sums);
      } else {
        /* A copy, so that the sums can stay in registers. */
        vfloat indexed[MOST_AT_ONCE][N] = { 0 };
        int edge = x;

        KEEP_IN_BRANCH (edge);
        sum_down (tile, c, edge, tap, stop, false, indexed);
        FOR_EACH_AT_ONCE (k, c) {
          FOR_EACH_LANE (i)
            sums[k][i] = indexed[k][i];
        }
      }
      FOR_EACH_AT_ONCE (k, c)
        store_columns (sums[k], x - origin, tap > 0, line + k * INDEX (LINE));
    }
  }
}

/* Unless the output is transposed, @sums are turned back into rows. */
INLINE void
add_sums (const Tile *tile, const vfloat sums[N], bool adds, vfloat results[N])
{
  vfloat turned[N];

  if (USUALLY (!tile->settings->transposes)) {
    transpose (sums, turned);
  } else {
    FOR_EACH_LANE (i)
      turned[i] = sums[i];
  }
  if (!USUALLY (!adds)) {
    FOR_EACH_LANE (i)
      turned[i] += results[i];
  }
  FOR_EACH_LANE (i)
    results[i] = turned[i];
}

#define BLOCK_AT(tile, x) (CPU_VARIANT ? (uint) ((x) - (tile)->start) / N : 0)

/* For the block at @x, of a line that begins at column @origin. */
INLINE void
sum_across (const Tile *tile, int c, int x, int start, int end, int origin,
    const LINE_SPACE vfloat *line, vfloat results[CHANNELS][BLOCKS][N])
{
  const KernelWeights *across = &tile->settings->across[GRID (c)];
  const __global int *firsts = find_firsts (tile->frame, across, x);
  const __global float *weights = CPU_VARIANT
      ? find_weights (tile->frame, across, x)
      : find_weights (tile->frame, across, 0) + x;
  const int block = CPU_VARIANT ? N : tile->frame->pass.x1;
  vfloat sums[MOST_AT_ONCE][N] = { 0 };
  const LINE_SPACE vfloat *inputs[N];

  FOR_EACH_LANE (i) {
    inputs[i] = line + firsts[i] - origin;
    KEEP_AS_BASE (inputs[i]);
  }
  TAP_UNROLL
  for (TAP t = start; t < end; t++) {
    FOR_EACH_AT_ONCE (k, c) {
      FOR_EACH_LANE (i)
        sums[k][i] = multiply_add (WEIGHT (weights + t * block, i),
            CPU_VARIANT
                ? inputs[i][t]
                : line[k * INDEX (LINE) + INDEX (firsts[i] - origin + t)],
            sums[k][i]);
    }
  }
  FOR_EACH_AT_ONCE (k, c)
    add_sums (tile, sums[k], start > 0, results[c + k][BLOCK_AT (tile, x)]);
}

INLINE void
resample (const Tile *tile, int c, LINE_SPACE vfloat *line,
    vfloat results[CHANNELS][BLOCKS][N])
{
  const KernelWeights *across = &tile->settings->across[GRID (c)];
  const int one = *find_firsts (tile->frame, across, tile->start);
  const int other = *find_firsts (tile->frame, across, tile->end - 1);

  FOR_EACH_SEGMENT (tap, across->taps) {
    const int stop = AT_MOST (tap + SCALE_SEGMENT, across->taps);
    const int origin = (AT_MOST (one, other) + tap) & -N;

    fill_line (tile, c, origin, AT_LEAST (one, other) + stop, line);
    SYNC_LINES ();
    NO_UNROLL
    GROUP_LOOP (x, tile->start, tile->end)
      sum_across (tile, c, x, tap, stop, origin, line, results);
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
        in[c] = results[c][BLOCK_AT (tile, x)][i] * (1 / READ_UNIT);
    }
    FOR_EACH_CHANNEL (c) {
      if (WEIGHS && IS_READ (g, c))
        in[c] = c == ALPHA ? in[c] - s->least_weight : in[c] / in[ALPHA];
    }
    finish_pixels (tile->frame, s, g, in, place.x, place.y + i, place.z, false);
  }
}

/* With all channels' first rows on their way, a GPU waits for them only once.
 */
INLINE void
prefetch_tile (const Tile *tile, int c)
{
#if IS_NVIDIA
  const KernelConvert *s = tile->settings;
  const KernelWeights *down = &s->down[GRID (c)],
                      *across = &s->across[GRID (c)];
  const __global int *firsts = find_firsts (tile->frame, down, tile->y);
  const int y = firsts[0] + WORK_ITEM / 8;
  const int x = *find_firsts (tile->frame, across, tile->start) +
      WORK_ITEM % 8 * (LINE / 8);

  if (y < firsts[N - 1] + down->taps && x <= across->last)
    __asm__ volatile(
        "prefetch.global.L2 [%0];"
        :
        : "l"(channel_row (tile->buffers, s->sources, c, y) + x * PERIOD (c)));
#endif
}

INLINE void
scale_strip (const Frame *f, const KernelConvert *s, int g,
    const __global uchar *const *buffers, LINE_SPACE vfloat *line)
{
  const int span = AT_MOST (s->outputs[g].span, GROUP * BLOCKS * N);

  NO_UNROLL
  for (int start = tile_start (f); start < tile_end (f); start += span) {
    const Tile tile = { f, s, buffers, start,
      AT_MOST (start + span, tile_end (f)), strip_start (f) };
    vfloat results[CHANNELS][BLOCKS][N];

    FOR_EACH_CHANNEL (c) {
      if (IS_READ (g, c) && LEAD (c) == c)
        prefetch_tile (&tile, c);
    }
    FOR_EACH_CHANNEL (c) {
      if (IS_READ (g, c) && AT_ONCE (c))
        resample (&tile, c, line, results);
    }
    NO_UNROLL
    GROUP_LOOP (x, tile.start, tile.end)
      write_square (&tile, g, x, results);
    /* A GPU's tile is one span, unless its groups have had to shrink. */
    if (!CPU_VARIANT && GROUP * N >= SCALE_SPAN (false))
      break;
  }
}

KERNEL (scale, KernelConvert)
{
  LINE_SPACE vfloat line[MOST_AT_ONCE * INDEX (LINE)];
  DECLARE_FRAME (frame);
  DECLARE_SOURCES (buffers);

  if (take_strip (&frame, &settings, 0))
    scale_strip (&frame, &settings, 0, buffers, line);
  else if (WRITE_1 && take_strip (&frame, &settings, 1))
    scale_strip (&frame, &settings, 1, buffers, line);
  else
    paint_borders (&frame, &settings);
}
