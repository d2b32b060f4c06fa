/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gives each sample of a plane its pixel's alpha, in the scratch buffer. Alpha
 * itself gets the top code, and so is not weighted. */

#include "../include/frame.clh"
#include "arguments.h"

KERNEL (alpha_spread, KernelAlpha)
{
  const Frame frame = THIS_FRAME;

  FOR_EACH_VECTOR (&frame, start, y) {
    const __global SRC *alphas =
        src_row (&frame, AT_MOST (y << settings.y_shift, settings.rows - 1));
    __global SRC *out = (__global SRC *) scratch + (size_t) y * settings.pitch;

    for (int x = start; x < AT_MOST (start + N, pass.x1); x++) {
      /* A period is 1, 2 or 4. */
      const int pixel = x >> pass.period / 2;

      out[x] = (x & (pass.period - 1)) == settings.own_lane
          ? (SRC) UINT_MAX
          : alphas[pixel * settings.pixel + settings.lane];
    }
  }
}
