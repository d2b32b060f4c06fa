/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Any matrix, at a cost of its non-zero taps. */

#include "epilogue.clh"

KERNEL (convolve_direct, KernelConvolve)
{
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings;
  const __global KernelTap *taps = LIST (KernelTap, &frame, s.taps);

  FOR_EACH_VECTOR (&frame, x, y) {
    vfloat sum = 0.0f;

    if (is_interior (&frame, x, y)) {
      for (int t = 0; t < s.taps.count; t++) {
        const KernelTap tap = taps[t];
        const vsrc in =
            load_at (&frame, src_row (&frame, y + tap.dy) + x + tap.dx);
        sum = multiply_add (REPEAT2 (tap.weight), TO_FLOAT (in), sum);
      }
    } else {
      for (int t = 0; t < s.taps.count; t++) {
        const KernelTap tap = taps[t];
        const vsrc in = load_bordered (&frame, x + tap.dx, y + tap.dy);
        sum = multiply_add (REPEAT2 (tap.weight), TO_FLOAT (in), sum);
      }
    }
    store_float_sum (&frame, &s, x, y, sum);
  }
}
