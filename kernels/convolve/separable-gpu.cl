/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A column times a row, on bytes, on a GPU. A work-group walks along ROWS rows
 * and carries its lines' ends along, so that it sums each column once. In both
 * directions the samples pass through a ring of registers, and each load feeds
 * a whole run of results. With LANES at 3, every fourth sample is left out. */

#include "lines-gpu.clh"

#define PITCH GPU_LINE_VECTORS (LOCAL_BYTES, GPU_TAP_BATCHES)
#define DOWN_RING (ROWS + GPU_TAP_BATCH)
/* A batch of taps takes STEP more vectors, and the ring turns by as many. */
#define ACROSS_RING ((RUN_VECTORS + 2 * STEP - 1) / STEP * STEP)

/* NVIDIA's cores multiply denormals at full speed, so there a byte's own bits
 * will do: they are the byte over GPU_COLUMN_SCALE and GPU_ROW_SCALE. Elsewhere
 * the sums of the columns are divided by the second. */
INLINE float4
bytes_to_floats (uint word)
{
  const float magic = IS_NVIDIA ? 0.0f : MAGIC / GPU_COLUMN_SCALE;
  const float4 raised = as_float4 (spread_bytes (word, as_uint (magic)));

  return IS_NVIDIA ? raised : raised - magic;
}

INLINE float4
add_product (float4 sum, float weight, float4 samples)
{
  const float4 total = multiply_add (weight, samples, sum);

  return LANES == 4 ? total : (float4) (total.xyz, 0.0f);
}

INLINE void
add_batch_down (float4 weights, const float4 *ring, int turn, float4 *sums)
{
  UNROLL
  for (int t = 0; t < GPU_TAP_BATCH; t++) {
    UNROLL
    for (int r = 0; r < ROWS; r++)
      sums[r] = add_product (
          sums[r], LANE (weights, t), ring[(turn + t + r) % DOWN_RING]);
  }
}

/* For columns that are gathered a byte at a time. Its ring moves instead of
 * turning, since unrolled gathers would cost the whole kernel registers. */
INLINE void
sum_down_bytewise (const Frame *f, const KernelLines *s, const Column *column,
    const __local uint *rows, const __local float4 *taps, float4 *sums)
{
  float4 ring[DOWN_RING];

  UNROLL
  for (int r = 0; r < DOWN_RING; r++)
    ring[r] = 0.0f;

  NO_UNROLL
  for (int b = -ROWS / GPU_TAP_BATCH; b < s->down.count; b++) {
    uint words[GPU_TAP_BATCH];

    load_words (f, column, false, rows + ROWS + b * GPU_TAP_BATCH,
        GPU_TAP_BATCH, words);
    UNROLL
    for (int r = 0; r < ROWS; r++)
      ring[r] = ring[r + GPU_TAP_BATCH];
    UNROLL
    for (int t = 0; t < GPU_TAP_BATCH; t++)
      ring[ROWS + t] = bytes_to_floats (words[t]);
    if (b >= 0)
      add_batch_down (taps[b], ring, 0, sums);
  }
}

INLINE void
sum_down (const Frame *f, const KernelLines *s, const Column *column,
    const __local uint *rows, const __local float4 *taps, float4 *sums)
{
  float4 ring[DOWN_RING];
  uint words[DOWN_RING];
  int first = 0;

  load_words (f, column, true, rows, DOWN_RING, words);
  UNROLL
  for (int r = 0; r < ROWS; r++)
    ring[r] = bytes_to_floats (words[r]);

  do {
    UNROLL
    for (int b = 0; b < DOWN_RING / GPU_TAP_BATCH; b++) {
      const int turn = b * GPU_TAP_BATCH;

      /* A break would keep NVIDIA's compiler from unrolling. */
      if (b > 0 && first + b >= s->down.count)
        continue;

      const float4 weights = taps[first + b];
      UNROLL
      for (int i = turn + ROWS; i < turn + DOWN_RING; i++)
        ring[i % DOWN_RING] = bytes_to_floats (words[i % DOWN_RING]);
      /* The next batch arrives while this one is summed. */
      load_words (f, column, true,
          rows + first * GPU_TAP_BATCH + turn + DOWN_RING, GPU_TAP_BATCH,
          words + turn);
      add_batch_down (weights, ring, turn, sums);
    }
    first += DOWN_RING / GPU_TAP_BATCH;
  } while (first < s->down.count);
}

/* The four samples from @at on. */
INLINE float4
ring_samples (const float4 *ring, int at)
{
#define RING_SAMPLE(i) LANE (ring[(i) / 4 % ACROSS_RING], (i) % 4)
  return (float4) (RING_SAMPLE (at), RING_SAMPLE (at + 1), RING_SAMPLE (at + 2),
      RING_SAMPLE (at + 3));
}

INLINE void
sum_across (const KernelLines *s, const __local float4 *taps,
    const __local float4 *line, float4 *sums)
{
  float4 ring[ACROSS_RING];
  int first = 0;

  UNROLL
  for (int v = 0; v < RUN_VECTORS; v++) {
    ring[v] = line[v];
    sums[v] = 0.0f;
  }

  do {
    UNROLL
    for (int b = 0; b < ACROSS_RING / STEP; b++) {
      if (b > 0 && first + b >= s->across.count)
        continue;

      const float4 weights = taps[first + b];
      UNROLL
      for (int i = 0; i < STEP; i++) {
        const int v = RUN_VECTORS + b * STEP + i;

        ring[v % ACROSS_RING] = line[first * STEP + v];
      }
      UNROLL
      for (int t = 0; t < GPU_TAP_BATCH; t++) {
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++)
          sums[v] = add_product (sums[v], LANE (weights, t),
              ring_samples (ring, (b * GPU_TAP_BATCH + t) * STEP + 4 * v));
      }
    }
    first += ACROSS_RING / STEP;
  } while (first < s->across.count);
}

/* Sums the column for @entry of all lines, once the sums that it replaces have
 * moved back by a turn. */
INLINE void
fill_entry (const Frame *f, const KernelLines *s, int x, int entry,
    bool in_words, const __local uint *rows, const __local float4 *taps,
    __local float4 *lines)
{
  const int at = x - s->lead + entry;
  __local float4 *line = lines + (uint) entry / 4;
  float4 sums[ROWS];

  if (entry >= s->span) {
    UNROLL
    for (int r = 0; r < ROWS; r++)
      sums[r] = line[r * PITCH];
    UNROLL
    for (int r = 0; r < ROWS; r++)
      line[r * PITCH - s->span / 4] = sums[r];
  }
  UNROLL
  for (int r = 0; r < ROWS; r++)
    sums[r] = 0.0f;

  if (at >= tile_start (f) - s->lead && at < tile_end (f) + f->pass.right) {
    Column column;

    find_column (f, at, in_words, &column);
    if (column.is_word)
      sum_down (f, s, &column, rows, taps, sums);
    else
      sum_down_bytewise (f, s, &column, rows, taps, sums);
  }

  UNROLL
  for (int r = 0; r < ROWS; r++)
    line[r * PITCH] = IS_NVIDIA ? sums[r] : sums[r] * (1 / GPU_ROW_SCALE);
}

/* Work-groups then start down one tile after another, so that the last tile,
 * which is the narrowest, fills the time in which the device runs dry. */
INLINE void
order_by_tiles (Frame *f)
{
  const uint number = group_number (f), strips = f->groups.y;

  f->group = as_int2 ((uint2) (number / strips, number % strips));
}

KERNEL (separable, KernelLines)
{
  __local float4 lines[ROWS * PITCH];
  __local uint rows[GPU_SOURCE_ROWS] __attribute__ ((aligned (16)));
  /* Here, as a load from global memory would wait for those of samples. */
  __local float4 taps[GPU_TAP_BATCHES];
  DECLARE_WRITING_FRAME (frame);
  order_by_tiles (&frame);

  const KernelLines s = settings;
  const int start = tile_start (&frame), end = tile_end (&frame);
  const bool in_words =
      list_rows (&frame, DOWN_RING + s.down.count * GPU_TAP_BATCH, rows);

  NO_UNROLL
  for (int i = WORK_ITEM; i < s.down.count + s.across.count; i += GROUP)
    taps[i] = i < s.down.count
        ? LIST (float4, &frame, s.down)[i]
        : LIST (float4, &frame, s.across)[i - s.down.count];

  /* The first turn has fewer results, as it has no halo to start with. */
  for (int x = start - GPU_WHOLE_RUNS (s.halo); x < end; x += s.span) {
    barrier (CLK_LOCAL_MEM_FENCE);
    NO_UNROLL
    GROUP_LOOP (entry, s.halo, s.halo + s.span)
      fill_entry (&frame, &s, x, entry, in_words, rows, taps, lines);

    barrier (CLK_LOCAL_MEM_FENCE);
    NO_UNROLL
    for (uint i = WORK_ITEM; i < s.span / GPU_LINE_RUN * ROWS; i += GROUP) {
      const int run = i / ROWS, row = i % ROWS;
      const int at = x + run * GPU_LINE_RUN, y = strip_start (&frame) + row;
      float4 sums[RUN_VECTORS];
      Block in[RUN_BLOCKS];

      if (at >= start && at < end && y < pass.y1) {
        sum_across (&s, taps + s.down.count,
            lines + row * PITCH + run * RUN_VECTORS, sums);
        read_run (&frame, &s.finish, at, y, in);
        WRITE_RUN (&frame, &s.finish, at, end, y, in, sums, float4,
            finish_floats (&frame, &s.finish, parts, 0.0f, in[b]));
      }
    }
  }
}
