/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies and bounds bytes, at the speed of a copy. */

#include "../include/frame.clh"
#include "arguments.h"

INLINE void
clamp_singly (const Frame *f, uchar4 low, uchar4 high, int x, int length, int y)
{
  const int end = AT_MOST (x + length, f->pass.x1);

  NO_UNROLL
  for (int at = AT_LEAST (x, f->pass.x0); at < end; at++) {
    const uchar in = src_row (f, y)[at];
    const uchar bottom = as_uint (low) >> at % 4 * 8;
    const uchar top = as_uint (high) >> at % 4 * 8;
    const uchar raised = AT_LEAST (in, bottom);

    dst_row (f, y)[at] =
        f->pass.selected >> (uint) at % 12 & 1 ? AT_MOST (raised, top) : in;
  }
}

#if CPU_VARIANT

#include "../include/block.clh"

/* A multiple of every period, so that the bounds stay in registers. */
#define CLAMP_RUN (3 * CACHE_LINE)

INLINE Block
clamp_block (Block block, Block low, Block high)
{
#define CLAMPED(v, bottom, top) AT_MOST (AT_LEAST (v, bottom), top)
#if HAS_EXTENSIONS
  return CAST (Block,
      CLAMPED (CAST (Bytes, block), CAST (Bytes, low), CAST (Bytes, high)));
#else
#define HALF(part) \
  as_uint4 (CLAMPED ( \
      as_uchar16 (block.part), as_uchar16 (low.part), as_uchar16 (high.part)))
  return (Block) (HALF (lo), HALF (hi));
#endif
}

KERNEL (clamp_bytes, KernelLevels)
{
  const Frame frame = THIS_FRAME;
  const uchar4 low = convert_uchar4 (settings.low);
  const uchar4 high = convert_uchar4 (settings.high);
  const int start = AT_MOST ((pass.x0 + 3) & ~3, pass.x1);
  const int end = start + ((pass.x1 - start) & -BLOCK);
  const bool stream = should_stream (&frame, start);
  Block lows[CLAMP_RUN / BLOCK], highs[CLAMP_RUN / BLOCK];
  Selection selection;

  make_selection (pass.selected, &selection);
  UNROLL
  for (int b = 0; b < CLAMP_RUN / BLOCK; b++) {
    const Block mask = selection_at (&selection, start + b * BLOCK);

    lows[b] = (Block) as_uint (low) & mask;
    highs[b] = (Block) as_uint (high) | ~mask;
  }

  FOR_EACH_ROW (&frame, y) {
    clamp_singly (&frame, low, high, pass.x0, start - pass.x0, y);
    for (int x = start; x < end;) {
      UNROLL
      for (int b = 0; b < CLAMP_RUN / BLOCK; b++, x += BLOCK) {
        if (x < end)
          store_block (dst_row (&frame, y) + x,
              clamp_block (LOAD_BLOCK (__global, src_row (&frame, y) + x),
                  lows[b], highs[b]),
              stream);
      }
    }
    clamp_singly (&frame, low, high, end, BLOCK, y);
  }
}

#else

#define TOP_BITS 0x80808080u

/* All ones in the bytes where @a is at least @b. With the top bits set aside,
 * no byte borrows from the next. */
INLINE uint4
bytes_at_least (uint4 a, uint4 b)
{
  const uint4 rest = (a | TOP_BITS) - (b & ~TOP_BITS);

  return (((a & ~b) | (~(a ^ b) & rest)) >> 7 & 0x01010101) * 255;
}

/* One load a work-item is too few to keep a GPU's memory busy. */
KERNEL (clamp_bytes, KernelLevels)
{
  const Frame frame = THIS_FRAME;
  const uchar4 low = convert_uchar4 (settings.low);
  const uchar4 high = convert_uchar4 (settings.high);
  const int x = first_vector (&frame) + get_global_id (0) * GPU_BYTES;
  const int top = strip_start (&frame);
  const long places =
      pass.src_offset | pass.src_stride | pass.dst_offset | pass.dst_stride | x;

  if (places % GPU_BYTES != 0 || !is_full_run (&frame, x, GPU_BYTES) ||
      top + GPU_BYTE_ROWS > pass.y1) {
    FOR_EACH_ROW (&frame, y)
      clamp_singly (&frame, low, high, x, GPU_BYTES, y);
    return;
  }

  uint4 in[GPU_BYTE_ROWS];
  UNROLL
  for (int r = 0; r < GPU_BYTE_ROWS; r++)
    in[r] = *(const __global uint4 *) (src_row (&frame, top + r) + x);

  const uint4 mask = byte_mask (pass.selected, x);
  const uint4 lows = as_uint (low) & mask, highs = as_uint (high) | ~mask;
  UNROLL
  for (int r = 0; r < GPU_BYTE_ROWS; r++) {
    if (as_uint (low))
      in[r] = bitselect (lows, in[r], bytes_at_least (in[r], lows));
    *(__global uint4 *) (dst_row (&frame, top + r) + x) =
        bitselect (in[r], highs, bytes_at_least (in[r], highs));
  }
}

#endif
