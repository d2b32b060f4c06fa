/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stretches a patch of grey, luma or floats, and looks each level's colour up.
 */

#include "../measure/patch.clh"
#include "arguments.h"

KERNEL (palette, KernelPalette)
{
  const Frame frame = THIS_FRAME;
  const KernelPatch luma = settings.luma;
  const __global uint *colours = LIST (uint, &frame, settings.colours);
  const int bytes = settings.pixel_bytes;

  FOR_EACH_VECTOR (&frame, x, y) {
    const vfloat in =
        TO_FLOAT (load_spaced (&frame, &luma, patch_row (&frame, &luma, y), x));
    const vfloat above =
        in - settings.levels.origin.x - settings.levels.origin_residue.x;
    __global uchar *out = dst_row (&frame, y) + x * bytes;
    int levels[N];
    uint pixels[N];

    STORE_UNALIGNED (__private, int, N, levels,
        quantise (
            &frame, above * settings.levels.gain.x / settings.levels.span.x));
    if (bytes == 4 && (size_t) out % 4 == 0 && x + N <= pass.x1) {
      UNROLL
      for (int i = 0; i < N; i++)
        pixels[i] = colours[levels[i]];
      STORE (__global, uint, N, (__global uint *) out,
          LOAD_UNALIGNED (__private, uint, N, pixels));
    } else {
      for (int i = 0; i < N && x + i < pass.x1; i++, out += bytes) {
        const uchar4 pixel = as_uchar4 (colours[levels[i]]);

        out[0] = pixel.x;
        out[1] = pixel.y;
        out[2] = pixel.z;
        if (bytes == 4)
          out[3] = pixel.w;
      }
    }
  }
}
