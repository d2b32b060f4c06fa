/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies, bounds and stretches the samples of a plane. */

#include "../stages/levels.clh"
#include "../stages/write.clh"
#include "arguments.h"

#if SRC_IS_BYTES

/* All ones in the bytes where @a is at least @b. With the top bits set aside,
 * no byte borrows from the next. */
INLINE Block
bytes_at_least (Block a, Block b)
{
  const Block rest = (a | 0x80808080) - (b & 0x7f7f7f7f);

  return (((a & ~b) | (~(a ^ b) & rest)) >> 7 & 0x01010101) * 255;
}

/* Moves to @bounds the bytes that are above them, or else those below. */
INLINE Block
bound_bytes (Block in, float4 bounds, bool above)
{
  const Block bound = as_uint (CONVERT_TO (uchar4, bounds));

#if HAS_EXTENSIONS
  const Bytes a = CAST (Bytes, in), b = CAST (Bytes, bound);

  return CAST (Block, above ? AT_MOST (a, b) : AT_LEAST (a, b));
#else
  const Block reaches = bytes_at_least (in, bound);

  return above ? blend (in, bound, reaches) : blend (bound, in, reaches);
#endif
}

#endif

INLINE Block
map_block (const Frame *f, const KernelLevels *s, Block in)
{
  vfloat values[PARTS];

#if SRC_IS_BYTES && CPU_VARIANT
  if (!s->mapped)
    return bound_bytes (bound_bytes (in, s->low, false), s->high, true);
#endif
  FOR_EACH_PART (p)
    values[p] = apply_levels (s, part_values (in, p), p);
  return join_parts (f, values);
}

/* A batch of blocks, which a CPU takes along a row and a GPU down a column. */
#define ACROSS (CPU_VARIANT ? POINT_BATCH : 1)
#define DOWN (POINT_BATCH / ACROSS)

INLINE void
map_batch (const Frame *f, const KernelLevels *s, int x, int y)
{
  Block in[POINT_BATCH], raised[POINT_BATCH];

  UNROLL
  for (int i = 0; i < POINT_BATCH; i++)
    raised[i] = in[i] =
        read_aligned (f, x + i % ACROSS * BLOCK_SAMPLES, y + i / ACROSS);
#if SRC_IS_BYTES
  /* One branch for all, so that the loads are in flight together. */
  if (CPU_VARIANT || any (s->low > 0.0f)) {
    UNROLL
    for (int i = 0; i < POINT_BATCH; i++)
      raised[i] = bound_bytes (in[i], s->low, false);
  }
#endif
  UNROLL
  for (int i = 0; i < POINT_BATCH; i++) {
    const int at = x + i % ACROSS * BLOCK_SAMPLES;
#if SRC_IS_BYTES
    const Block result = bound_bytes (raised[i], s->high, true);
#else
    const Block result = map_block (f, s, raised[i]);
#endif

    if (i * BLOCK % CACHE_LINE == 0)
      PREFETCH (src_row (f, y) + at + 2048 / sizeof (SRC));
    store_plain (f, at, y + i / ACROSS, select_result (f, at, result, in[i]));
  }
}

KERNEL (levels, KernelLevels)
{
  DECLARE_WRITING_FRAME (frame);
  /* Stretching bytes is bound by its divisions, and a batch of those would take
   * long to build. */
  const bool plain = has_aligned_source (&frame) && has_plain_target (&frame) &&
      (!SRC_IS_BYTES || !settings.mapped);

  for (int y = strip_start (&frame); y < strip_end (&frame); y += DOWN) {
    NO_UNROLL
    FOR_EACH_RUN (
        x, tile_start (&frame), tile_end (&frame), ACROSS * BLOCK_SAMPLES) {
      if (is_full_run (&frame, x, ACROSS * BLOCK_SAMPLES) && plain &&
          y + DOWN <= pass.y1) {
        map_batch (&frame, &settings, x, y);
        continue;
      }

      KEEP_IN_BRANCH (x);
      NO_UNROLL
      for (int i = 0; i < POINT_BATCH && y + i / ACROSS < pass.y1; i++) {
        const int at = x + i % ACROSS * BLOCK_SAMPLES, row = y + i / ACROSS;
        const Block in = read_own (&frame, at, row);

        write_block (&frame, at, row, map_block (&frame, &settings, in), in);
      }
    }
  }
}
