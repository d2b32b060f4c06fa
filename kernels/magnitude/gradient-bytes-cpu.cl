/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The gradient of bytes on a CPU, for plain settings. */

#include "arguments.h"

#define WindowSettings KernelMagnitude
#define ROWS 2
#define TILE CACHE_LINE

#include "../include/window-cpu.clh"

/* gx^2 + gy^2 of the words at even or at odd places. */
INLINE Ints
add_squares (Words gx, Words gy, int odd)
{
  const Block x = CAST (Block, gx), y = CAST (Block, gy);
  const Ints both =
      CAST (Ints, odd ? x >> 16 | (y & 0xffff0000) : (x & 0xffff) | y << 16);

#ifdef X86
  return CAST (Ints, X86 (pmaddwd) (RAW (short, both), RAW (short, both)));
#else
  const Ints low = CAST (Ints, CAST (Block, both) << 16) >> 16,
             high = both >> 16;

  return low * low + high * high;
#endif
}

/* join_ints() saturates the code further. */
INLINE Ints
measure (const KernelMagnitude *s, Words gx, Words gy, int lane)
{
#pragma OPENCL FP_CONTRACT ON
  Floats value = CONVERT_TO (Floats, add_squares (gx, gy, lane / 2));

  if (s->mapping != MAPPING_POWER)
    value = sqrt (value);
  value = value * LANE (s->scale, lane) + LANE (s->offset, lane);
  value = value > 0.0f ? value : (Floats) 0.0f;
  return CONVERT_TO (
      Ints, (value < 256.0f ? value : (Floats) 256.0f) + JUST_UNDER_HALF);
}

INLINE void
filter_span (const Frame *f, const KernelMagnitude *s,
    const Selection *selection, const Span *span)
{
  const ushort side = s->side, middle = s->middle;

  NO_UNROLL
  for (int x = 0; x < span->length; x += BLOCK) {
    /* By row and parity: the slope along the row, and its weighted sum. */
    Words slopes[ROWS + 2][2], sums[ROWS + 2][2];

    UNROLL
    for (int r = 0; r < ROWS + 2; r++) {
      const __global uchar *at = span->in[r] + x;
      const Block left = LOAD_BLOCK (__global, at - s->step);
      const Block own = LOAD_BLOCK (__global, at);
      const Block right = LOAD_BLOCK (__global, at + s->step);
      Words gx[2], gy[2];

      slopes[r][0] = EVEN_BYTES (right) - EVEN_BYTES (left);
      slopes[r][1] = ODD_BYTES (right) - ODD_BYTES (left);
      sums[r][0] = (EVEN_BYTES (left) + EVEN_BYTES (right)) * side +
          EVEN_BYTES (own) * middle;
      sums[r][1] = (ODD_BYTES (left) + ODD_BYTES (right)) * side +
          ODD_BYTES (own) * middle;
      if (r < 2)
        continue;

      UNROLL
      for (int i = 0; i < 2; i++) {
        gx[i] = (slopes[r - 2][i] + slopes[r][i]) * side +
            slopes[r - 1][i] * middle;
        gy[i] = sums[r][i] - sums[r - 2][i];
      }
      PREFETCH_AHEAD (at);
      store_block (span->out[r - 2] + x,
          blend (LOAD_BLOCK (__global, span->in[r - 1] + x),
              join_ints (measure (s, gx[0], gy[0], 0),
                  measure (s, gx[1], gy[1], 1), measure (s, gx[0], gy[0], 2),
                  measure (s, gx[1], gy[1], 3)),
              selection_at (selection, span->x + x)),
          span->stream);
    }
  }
}

KERNEL (gradient_bytes, KernelMagnitude)
{
  const Frame frame = THIS_FRAME;

  walk_windows (&frame, &settings, 1, 1);
}
