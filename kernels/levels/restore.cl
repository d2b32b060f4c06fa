/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies a list of rectangles, a work-group each. */

#include "levels.clh"

KERNEL (restore, KernelRestore)
{
  const Frame frame = THIS_FRAME;
  const bool verbatim = !pass.scatter && pass.dst_bits == SRC_BITS;

  FOR_EACH_ITEM (item, settings.areas) {
    const Frame part =
        frame_in (&frame, LIST (int4, &frame, settings.areas)[item]);
    const int start = part.pass.x0, end = part.pass.x1;

    for (int y = part.pass.y0; y < part.pass.y1; y++) {
      const __global SRC *in = src_row (&part, y);
      __global SRC *out = (__global SRC *) dst_row (&part, y);

      if (!verbatim) {
        GROUP_LOOP (x, first_vector (&part), end)
          apply_levels (&part, &settings.levels, x, y);
      } else if (CPU_VARIANT && end - start >= N) {
        for (int next = start; next < end; next += N) {
          const int x = AT_MOST (next, end - N);

          STORE_UNALIGNED (__global, SRC, N, out + x,
              LOAD_UNALIGNED (__global, SRC, N, in + x));
        }
      } else {
        for (int x = start + get_local_id (0); x < end; x += GROUP)
          out[x] = in[x];
      }
    }
  }
}
