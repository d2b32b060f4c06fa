/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Paints all but a gap with one colour. */

#include "../stages/channels.clh"
#include "arguments.h"

KERNEL (fill, KernelFill)
{
  DECLARE_FRAME (frame);
  const int4 gap = settings.gap;
  vfloat out[CHANNELS];

  FOR_EACH_CHANNEL (k)
    out[k] = settings.values[k];

  FOR_EACH_ROW (&frame, y) {
    const bool has_gap = y >= gap.y && y < gap.w;

    NO_UNROLL
    for (int side = 0; side <= has_gap; side++) {
      const int start =
          side ? AT_LEAST (tile_start (&frame), gap.z) : tile_start (&frame);
      const int end = has_gap && !side ? AT_MOST (tile_end (&frame), gap.x)
                                       : tile_end (&frame);

      NO_UNROLL
      GROUP_LOOP (x, start, end)
        write_pixels (&frame, &settings.write, 0, out, x, y, end - x, false);
    }
  }
}
