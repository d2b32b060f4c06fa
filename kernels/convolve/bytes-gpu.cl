/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Integer matrices of up to 5x5 on bytes, on a GPU. The host defines RADIUS,
 * and PLAIN where there is no absolute value and none of the input is kept. */

#include "../include/bytes-gpu.clh"
#include "arguments.h"

INLINE uint
end_word (const KernelBytes *s, uint even, uint odd, uint in, bool plain)
{
  float4 about_zero = lanes_less (even, odd, s->flat);
  float4 base = s->offset * (1.0f / 255);

  if (!plain) {
    const uint4 own = (uint4) in >> (uint4) (0, 8, 16, 24) & 255;

    about_zero = s->absolute ? fabs (about_zero) : about_zero;
    base = mad (
        as_float4 (own | MAGIC_BITS) - MAGIC, s->keep * (1.0f / 255), base);
  }

  /* Clamping to [0, 1] is free on most GPUs. */
  const float4 unit =
      clamp (mad (about_zero, s->gain * (1.0f / 255), base), 0.0f, 1.0f);
  const uint4 codes = as_uint4 (fma (unit, 255.0f, MAGIC));
  return as_uint ((uchar4) (codes.x, codes.y, codes.z, codes.w));
}

/* Adds the taps that are @nearest to @farthest steps from the centre, counted
 * across plus down. */
INLINE void
add_ring (const KernelBytes *s, const __private WindowRow *window, int radius,
    int nearest, int farthest, uint *even, uint *odd)
{
  UNROLL
  for (int j = -radius; j <= radius; j++) {
    UNROLL
    for (int i = -radius; i <= radius; i++) {
      const int steps = (i < 0 ? -i : i) + (j < 0 ? -j : j);
      const uint weight = s->weights[(GPU_BYTE_SIDE / 2 + j) * GPU_BYTE_SIDE +
          GPU_BYTE_SIDE / 2 + i];

      UNROLL
      for (int word = 0; word < WORDS; word++) {
        const int at = 4 * (HALO + word);

        if (steps >= nearest && steps <= farthest) {
          even[word] += weight * byte_pair (window[j], at + i * EVEN_STEP);
          odd[word] += weight * byte_pair (window[j], at + 1 + i * ODD_STEP);
        }
      }
    }
  }
}

INLINE void
filter_window (const Frame *f, const KernelBytes *s,
    const __private WindowRow *window, int x, int y, int radius, bool plain)
{
  UNROLL
  for (int r = 0; r < GPU_BYTE_ROWS; r++) {
    uint even[WORDS], odd[WORDS], out[WORDS];

    /* A negative tap borrows from the upper half, which the bias repays. */
    UNROLL
    for (int word = 0; word < WORDS; word++)
      even[word] = odd[word] = s->bias * 0x10001u;
    add_ring (s, window + r + radius, radius, 0, 2, even, odd);
    if (radius > 1 && s->has_corners)
      add_ring (s, window + r + radius, radius, 3, 4, even, odd);

    UNROLL
    for (int word = 0; word < WORDS; word++)
      out[word] = end_word (
          s, even[word], odd[word], window[r + radius][HALO + word], plain);
    store_words (f, x, y + r, out, window[r + radius]);
  }
}

WINDOW_KERNEL (convolve_bytes, KernelBytes, RADIUS,
    filter_window (&frame, &settings, window, x, y, RADIUS, PLAIN))
