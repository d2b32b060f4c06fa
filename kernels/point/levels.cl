/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies, bounds and stretches the samples of a plane. The host defines MAPPED,
 * if they are stretched. */

#include "../stages/levels.clh"
#include "../stages/write.clh"
#include "arguments.h"

/* What is to be stored at x is map_block() of raise_block() of the input. */

#define BOUNDS_BYTES (SRC_IS_BYTES && !MAPPED)

#if BOUNDS_BYTES

/* All ones in the bytes where @a is at least @b. With the top bits set aside,
 * no byte borrows from the next. */
INLINE Block
bytes_at_least (Block a, Block b)
{
  const Block rest = (a | 0x80808080) - (b & 0x7f7f7f7f);

  return (((a & ~b) | (~(a ^ b) & rest)) >> 7 & 0x01010101) * 255;
}

/* Moves to @bounds the selected bytes that are above them, or else those below,
 * in the block at @x. */
INLINE Block
bound_bytes (const Frame *f, int x, Block in, float4 bounds, bool above)
{
  const Block all = as_uint (CONVERT_TO (uchar4, bounds));
  const Block bound =
      above ? all | ~selection_at (f, x) : all & selection_at (f, x);

#if HAS_EXTENSIONS
  const Bytes a = CAST (Bytes, in), b = CAST (Bytes, bound);

  return CAST (Block, above ? AT_MOST (a, b) : AT_LEAST (a, b));
#else
  const Block reaches = bytes_at_least (in, bound);

  return above ? blend (in, bound, reaches) : blend (bound, in, reaches);
#endif
}

#define raise_block(f, s, x, in) bound_bytes (f, x, in, (s)->low, false)
#define map_block(f, s, x, in) bound_bytes (f, x, in, (s)->high, true)

#else

#define raise_block(f, s, x, in) (in)

INLINE Block
map_block (const Frame *f, const KernelLevels *s, int x, Block in)
{
  vfloat values[PARTS];

  FOR_EACH_PART (p)
    values[p] = apply_levels (s, MAPPED, part_values (in, p), p);
  return select_result (f, x, join_parts (f, values), in);
}

#endif

/* A batch of blocks, which a CPU takes along a row and a GPU down a column. */
#define ACROSS (CPU_VARIANT ? POINT_BATCH : 1)
#define DOWN (POINT_BATCH / ACROSS)
#define STEP (CPU_VARIANT ? BLOCK_SAMPLES : 0)

INLINE void
map_batch (const Frame *f, const KernelLevels *s, int x, int y)
{
  Block blocks[POINT_BATCH];

  UNROLL
  for (int i = 0; i < POINT_BATCH; i++)
    blocks[i] = read_aligned (f, x + i * STEP, y + i / ACROSS);
  /* One branch for all, so that the loads are in flight together. */
  if (BOUNDS_BYTES && (CPU_VARIANT || any (s->low > 0.0f))) {
    UNROLL
    for (int i = 0; i < POINT_BATCH; i++)
      blocks[i] = raise_block (f, s, x + i * STEP, blocks[i]);
  }
  UNROLL
  for (int i = 0; i < POINT_BATCH; i++) {
    const int at = x + i * STEP;

    if (i * BLOCK % CACHE_LINE == 0)
      PREFETCH (src_row (f, y) + at + 2048 / sizeof (SRC));
    store_plain (f, at, y + i / ACROSS, map_block (f, s, at, blocks[i]));
  }
}

INLINE void
map_anywhere (const Frame *f, const KernelLevels *s, int x, int y)
{
  /* Stretching bytes is bound by its divisions, and a batch of those would take
   * long to build. */
  if (is_full_run (f, x, ACROSS * BLOCK_SAMPLES) && y + DOWN <= f->pass.y1 &&
      has_aligned_source (f) && has_plain_target (f) &&
      !(SRC_IS_BYTES && MAPPED)) {
    map_batch (f, s, x, y);
    return;
  }

  KEEP_IN_BRANCH (x);
  NO_UNROLL
  for (int i = 0; i < POINT_BATCH && y + i / ACROSS < f->pass.y1; i++) {
    const int at = x + i * STEP, row = y + i / ACROSS;
    const Block raised = raise_block (f, s, at, read_own (f, at, row));

    write_stored (f, at, row, map_block (f, s, at, raised));
  }
}

KERNEL (levels, KernelLevels)
{
  DECLARE_WRITING_FRAME (frame);
  const int left = tile_start (&frame), top = strip_start (&frame);

#if CPU_VARIANT
  for (int y = top; y < strip_end (&frame); y++) {
    NO_UNROLL
    FOR_EACH_RUN (x, left, tile_end (&frame), ACROSS * BLOCK_SAMPLES)
      map_anywhere (&frame, &settings, x, y);
  }
#else
  map_anywhere (&frame, &settings, left + WORK_ITEM * BLOCK_SAMPLES, top);
#endif
}
