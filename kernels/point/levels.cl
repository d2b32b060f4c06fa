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

INLINE Block
clamp_bytes (const KernelLevels *s, Block in)
{
  const uint low = as_uint (CONVERT_TO (uchar4, s->low));
  const uint high = as_uint (CONVERT_TO (uchar4, s->high));

#if HAS_EXTENSIONS
  const Bytes raised = AT_LEAST (CAST (Bytes, in), CAST (Bytes, (Block) low));

  return CAST (Block, AT_MOST (raised, CAST (Bytes, (Block) high)));
#else
  if (low)
    in = blend (low, in, bytes_at_least (in, low));
  return blend (in, high, bytes_at_least (in, high));
#endif
}

#endif

INLINE Block
map_block (const Frame *f, const KernelLevels *s, Block in)
{
  vfloat values[PARTS];

#if SRC_IS_BYTES
  if (!s->mapped)
    return clamp_bytes (s, in);
#endif
  FOR_EACH_PART (p)
    values[p] = apply_levels (s, part_values (in, p), p);
  return join_parts (f, values);
}

KERNEL (levels, KernelLevels)
{
  DECLARE_WRITING_FRAME (frame);
  const int first = tile_start (&frame) + get_local_id (0) * BLOCK_SAMPLES;
  const int top = strip_start (&frame);

  if (!CPU_VARIANT && is_full_run (&frame, first, BLOCK_SAMPLES) &&
      has_aligned_source (&frame) && top + POINT_GPU_ROWS <= pass.y1) {
    Block in[POINT_GPU_ROWS];

    UNROLL
    for (int r = 0; r < POINT_GPU_ROWS; r++)
      in[r] = read_aligned (&frame, first, top + r);
    UNROLL
    for (int r = 0; r < POINT_GPU_ROWS; r++)
      write_block (
          &frame, first, top + r, map_block (&frame, &settings, in[r]), in[r]);
    return;
  }

  FOR_EACH_ROW (&frame, y) {
    NO_UNROLL
    FOR_EACH_RUN (x, tile_start (&frame), tile_end (&frame), BLOCK_SAMPLES) {
      const Block in = read_own (&frame, x, y);

      write_block (&frame, x, y, map_block (&frame, &settings, in), in);
    }
  }
}
