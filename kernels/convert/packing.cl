/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Between rows of 16-bit codes and rows whose samples of 10 bits lie back to
 * back, GROUP_SAMPLES in each GROUP_BYTES. PACKS gives the direction. The pass
 * counts groups. */

#include "../include/frame.clh"
#include "arguments.h"

#define DEPTH 10

/* The last group of a row may be cut short. */
INLINE void
move_group (
    const __global uchar *from, __global uchar *to, int samples, int bytes)
{
  ulong bits = 0;

  UNROLL
  for (int i = 0; i < (PACKS ? GROUP_SAMPLES : GROUP_BYTES); i++) {
    if (i < (PACKS ? samples : bytes))
      bits |= PACKS ? (ulong) ((const __global ushort *) from)[i] << DEPTH * i
                    : (ulong) from[i] << 8 * i;
  }
  UNROLL
  for (int i = 0; i < (PACKS ? GROUP_BYTES : GROUP_SAMPLES); i++) {
    if (PACKS && i < bytes)
      to[i] = bits >> 8 * i;
    else if (!PACKS && i < samples)
      ((__global ushort *) to)[i] = bits >> DEPTH * i & ((1 << DEPTH) - 1);
  }
}

KERNEL (packing, KernelPacking)
{
  DECLARE_FRAME (frame);
  const int wide = GROUP_SAMPLES * sizeof (ushort);

  FOR_EACH_ROW (&frame, y) {
    FOR_EACH_RUN (x, tile_start (&frame), tile_end (&frame), 1) {
      const __global uchar *from =
          src_row (&frame, y) + x * (PACKS ? wide : GROUP_BYTES);
      __global uchar *to =
          dst_row (&frame, y) + x * (PACKS ? GROUP_BYTES : wide);

      if (USUALLY ((x + 1) * GROUP_SAMPLES <= settings.samples))
        move_group (from, to, GROUP_SAMPLES, GROUP_BYTES);
      else
        move_group (from, to, settings.samples - x * GROUP_SAMPLES,
            settings.bytes - x * GROUP_BYTES);
    }
  }
}
