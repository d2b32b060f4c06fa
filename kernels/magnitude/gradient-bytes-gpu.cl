/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The gradient of bytes on a GPU, for plain settings. */

#include "../include/bytes-gpu.clh"
#include "measure.clh"

/* More than any slope, so that the halves of a word stay positive. */
#define SLOPE_BIAS 0x1000

/* gx and gy of the two samples at byte @at of @rows[1]. */
INLINE uint2
slopes (
    const KernelMagnitude *s, const __private WindowRow *rows, int at, int step)
{
  const uint falling =
      byte_pair (rows[2], at + step) - byte_pair (rows[0], at - step);
  const uint rising =
      byte_pair (rows[0], at + step) - byte_pair (rows[2], at - step);
  const uint across =
      byte_pair (rows[1], at + step) - byte_pair (rows[1], at - step);
  const uint down = byte_pair (rows[2], at) - byte_pair (rows[0], at);

  return (uint2) (falling + rising, falling - rising) * (uint) s->side +
      (uint2) (across, down) * (uint) s->middle + SLOPE_BIAS * 0x10001u;
}

INLINE void
gradient_window (const Frame *f, const KernelMagnitude *s,
    const __private WindowRow *window, int x, int y)
{
  UNROLL
  for (int r = 0; r < GPU_BYTE_ROWS; r++) {
    uint out[WORDS];

    UNROLL
    for (int word = 0; word < WORDS; word++) {
      const uint2 even = slopes (s, window + r, 4 * (HALO + word), EVEN_STEP);
      const uint2 odd = slopes (s, window + r, 4 * (HALO + word) + 1, ODD_STEP);
      const float4 gx = lanes_less (even.x, odd.x, SLOPE_BIAS);
      const float4 gy = lanes_less (even.y, odd.y, SLOPE_BIAS);

      out[word] = as_uint (encode_8 (
          quantise (f, measure_power (s, multiply_add (gx, gx, gy * gy)))));
    }
    store_words (f, x, y + r, out, window[r + 1]);
  }
}

WINDOW_KERNEL (gradient_bytes, KernelMagnitude, 1,
    gradient_window (&frame, &settings, window, x, y))
