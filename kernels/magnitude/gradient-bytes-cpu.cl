/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The gradient of bytes on a CPU, for plain settings whose results fit an int.
 */

#include "arguments.h"

#define WindowSettings KernelMagnitude
#define ROWS 1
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

/* gx and gy of whole pairs of samples or, with @odd, of the odd ones. */
INLINE void
find_slopes (const KernelMagnitude *s, const Block w[3][3], int odd, Words *gx,
    Words *gy)
{
#define AT(row, column) \
  (odd ? ODD_BYTES (w[row][column]) : CAST (Words, w[row][column]))
  const Words falling = AT (2, 2) - AT (0, 0), rising = AT (0, 2) - AT (2, 0);

  *gx = (falling + rising) * (ushort) s->side +
      (AT (1, 2) - AT (1, 0)) * (ushort) s->middle;
  *gy = (falling - rising) * (ushort) s->side +
      (AT (2, 1) - AT (0, 1)) * (ushort) s->middle;
}

INLINE Block
measure_window (const KernelMagnitude *s, const Block w[3][3])
{
#pragma OPENCL FP_CONTRACT ON
  Words gx[2], gy[2];
  Floats values[4];
  Ints codes[4];

  /* The pairs less the odd samples leave the even ones. */
  find_slopes (s, w, 0, &gx[0], &gy[0]);
  find_slopes (s, w, 1, &gx[1], &gy[1]);
  gx[0] -= gx[1] << (ushort) 8;
  gy[0] -= gy[1] << (ushort) 8;

  UNROLL
  for (int lane = 0; lane < 4; lane++)
    values[lane] =
        CONVERT_TO (Floats, add_squares (gx[lane % 2], gy[lane % 2], lane / 2));
  if (s->mapping != MAPPING_POWER) {
    UNROLL
    for (int lane = 0; lane < 4; lane++)
      values[lane] = sqrt (values[lane]);
  }
  UNROLL
  for (int lane = 0; lane < 4; lane++)
    codes[lane] = CONVERT_TO (Ints,
        values[lane] * LANE (s->scale, lane) + (LANE (s->offset, lane) + 0.5f));
  return join_ints (codes[0], codes[1], codes[2], codes[3]);
}

INLINE void
filter_span (const Frame *f, const KernelMagnitude *s,
    const Selection *selection, const Span *span)
{
  NO_UNROLL
  for (int x = 0, phase = (uint) span->x % 12; x < span->length; x += BLOCK) {
    Block window[3][3];

    UNROLL
    for (int r = 0; r < 3; r++) {
      const __global uchar *at = span->in[r] + x;

      KEEP_AS_BASE (at);
      UNROLL
      for (int i = 0; i < 3; i++)
        window[r][i] = LOAD_BLOCK (__global, at + (i - 1) * s->step);
    }
    PREFETCH_AHEAD (span->in[2] + x);
    store_block (span->out[0] + x,
        blend (window[1][1], measure_window (s, window),
            selection_from (selection, phase)),
        span->stream);
    phase = next_phase (phase, BLOCK);
  }
}

KERNEL (gradient_bytes, KernelMagnitude)
{
  const Frame frame = THIS_FRAME;

  walk_windows (&frame, &settings, 1, 1);
}
