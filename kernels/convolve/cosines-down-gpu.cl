/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first step of sliding cosines on a GPU: a work-item takes four columns of
 * a strip down, into the scratch buffer. Its rectangle includes the borders. */

#define SLIDING float4

#include "../stages/words-gpu.clh"
#include "cosines.clh"

#define BATCH 8

/* Rows above @top count as zero, so the sums start from nothing. */
INLINE void
read_batch (const Frame *f, const Column *column, int top, int y, uint *words)
{
  if (column->is_word && y >= AT_LEAST (top, 0) && y + BATCH <= f->pass.rows) {
    UNROLL
    for (int r = 0; r < BATCH; r++)
      words[r] = read_word (column, src_row (f, y + r));
    return;
  }

  UNROLL
  for (int r = 0; r < BATCH; r++) {
    words[r] = 0;
    if (y + r >= top) {
      const int row = border_row (f, y + r);

      words[r] =
          gather_word (f, column, src_row (f, AT_LEAST (row, 0)), row < 0);
    }
  }
}

INLINE float4
byte_values (uint word)
{
  return as_float4 (spread_bytes (word, MAGIC_BITS)) - MAGIC;
}

/* Two rows' sums, as shorts. The magic number has room for negative ones. */
INLINE uint4
pack_shorts (float4 first, float4 second)
{
#define TO_SHORTS(v) as_uint4 (multiply_add (v, SMOOTH_UNIT, 1.5f * MAGIC))
  const uint4 low = TO_SHORTS (first), high = TO_SHORTS (second);

  return PICK_IN_WORDS (low, high, 0x5410);
}

KERNEL (cosines_down, KernelCosines)
{
  DECLARE_FRAME (frame);
  const int x = tile_start (&frame) + 4 * WORK_ITEM;
  const int top = strip_start (&frame), radius = settings.radius;
  float4 before = 0.0f, last = 0.0f;
  Column column;
  Slide state;

  if (x >= pass.x1)
    return;

  find_column (&frame, x, has_words (&frame), &column);
  start_slide (&state);
  NO_UNROLL
  for (int y = top - (2 * radius + BATCH - 1) / BATCH * BATCH;
       y < strip_end (&frame); y += BATCH) {
    uint leaving[BATCH], entering[BATCH];
    float4 sums[BATCH];

    read_batch (&frame, &column, top - radius, y - radius - 1, leaving);
    read_batch (&frame, &column, top - radius, y + radius, entering);
    UNROLL
    for (int r = 0; r < BATCH; r++) {
      const float4 first = byte_values (leaving[r]);
      const float4 after = byte_values (entering[r]);

      sums[r] = slide (&settings, &state, before, first, last, after);
      before = first;
      last = after;
    }
    if (y < top)
      continue;

    const uint4 pairs[] = { pack_shorts (sums[0], sums[1]),
      pack_shorts (sums[2], sums[3]), pack_shorts (sums[4], sums[5]),
      pack_shorts (sums[6], sums[7]) };
    __global short *out = band_column (dst, &frame, &settings, x, y);
    UNROLL
    for (int i = 0; i < 4; i++)
      *(__global uint4 *) (out + i * COSINE_GPU_BAND) =
          (uint4) (LANE (pairs[0], i), LANE (pairs[1], i), LANE (pairs[2], i),
              LANE (pairs[3], i));
  }
}
