/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Small integer matrices, on a CPU. With RADIUS, the matrix has a square's
 * symmetry, and CORNERS says whether it fills that square or only a diamond.
 * EPILOGUE is then the only one, or 0 for either of those in integers.
 * Without it, the taps are any list. The weights are always arguments.
 *
 * Pairs of samples are summed whole, as if each were one number. Taking away
 * the sum of the odd ones then leaves that of the even ones, with no masks. */

#include "sums-cpu.clh"

#define WindowSettings KernelWindow
#if RADIUS
#define ROWS CPU_WINDOW_ROWS
#define TILE CACHE_LINE
#else
#define ROWS 1
#define TILE CPU_WINDOW_TILE
#endif

#include "../include/window-cpu.clh"

#define BLOCKS (TILE / BLOCK)

/* The samples @dx pixels away. In packed 4:2:2, that is a different distance
 * for even and for odd ones. */
INLINE Block
load_tap (const Frame *f, const KernelWindow *s, const __global SRC *at, int dx)
{
  Block block = LOAD_BLOCK (__global, at + dx * s->step.x);

#if TWO_GRIDS
  block = blend (block, LOAD_BLOCK (__global, at + dx * s->step.y),
      (Block) (SRC_IS_BYTES ? 0xff00ff00 : 0xffff0000));
#endif
#if SRC_BITS == 16
  block &= (f->pass.src_top << f->pass.src_rotation) * 0x10001u;
#endif
  return block;
}

#if !SRC_IS_FLOAT

/* [0] is of whole pairs, and [1] of the odd samples. */
INLINE Sums
half_of (Block block, int odd)
{
  return odd ? ODD_SAMPLES (block) : CAST (Sums, block);
}

INLINE Sums
weigh (Sums sum, int weight)
{
#if SRC_IS_BYTES
  return sum * (ushort) weight;
#else
  return sum * (uint) weight;
#endif
}

INLINE Sums
even_sums (Sums pairs, Sums odd)
{
  return pairs - weigh (odd, 1 << SRC_BITS);
}

#endif

#if RADIUS

/* For each row, its own sample and the sums of the two at each distance. */
typedef Sums RowSums[RADIUS + 1][2];

/* The weights go by distance: (0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2).
 */
INLINE Sums
weigh_window (const KernelWindow *s, const RowSums *rows, int odd)
{
  Sums total = 0;
  int next = 0;

  UNROLL
  for (int far = 0; far <= RADIUS; far++) {
    UNROLL
    for (int near = 0; near <= far && (CORNERS || near + far <= RADIUS);
         near++) {
      Sums ring = rows[-far][near][odd];

      if (far > 0)
        ring += rows[far][near][odd];
      if (near < far)
        ring += rows[-near][far][odd];
      if (near < far && near > 0)
        ring += rows[near][far][odd];
      total += weigh (ring, s->weights[next++]);
    }
  }
  return total;
}

/* Half of a cache line waits in @held for the other, as streaming several rows
 * by halves would send each to memory on its own. */
INLINE void
store_by_lines (const Span *span, int row, int x, Block block, Block held[ROWS])
{
  __global SRC *const to = span->out[row] + x;

  if (BLOCK == CACHE_LINE) {
    store_block (to, block, span->stream);
  } else if (x % TILE_SAMPLES == 0) {
    held[row] = block;
  } else {
    store_block (to - BLOCK_SAMPLES, held[row], span->stream);
    store_block (to, block, span->stream);
  }
}

INLINE void
filter_span (const Frame *f, const KernelWindow *s, const Selection *selection,
    const Span *span)
{
  const int epilogue = EPILOGUE                 ? EPILOGUE
      : s->epilogue.epilogue == EPILOGUE_SIGNED ? EPILOGUE_SIGNED
                                                : EPILOGUE_UNSIGNED;
  int phase = (uint) span->x % 12;
  Block held[ROWS];

  NO_UNROLL
  for (int x = 0; x < span->length; x += BLOCK_SAMPLES) {
    const Block mask = selection_from (selection, phase);
    RowSums rows[ROWS + 2 * RADIUS];

    phase = next_phase (phase, BLOCK_SAMPLES);
    UNROLL
    for (int r = 0; r < ROWS + 2 * RADIUS; r++) {
      const __global SRC *at = span->in[r] + x;

      KEEP_AS_BASE (at);
      UNROLL
      for (int dx = 0; dx <= RADIUS; dx++) {
        const Block left = load_tap (f, s, at, -dx),
                    right = load_tap (f, s, at, dx);

        UNROLL
        for (int odd = 0; odd < 2; odd++)
          rows[r][dx][odd] =
              half_of (left, odd) + (dx ? half_of (right, odd) : (Sums) 0);
      }
      if (r < 2 * RADIUS)
        continue;

      const Sums odd = weigh_window (s, rows + r - RADIUS, 1);
      const Sums even = even_sums (weigh_window (s, rows + r - RADIUS, 0), odd);
      const Block in = load_tap (f, s, span->in[r - RADIUS] + x, 0);

      PREFETCH_AHEAD (at);
      store_by_lines (span, r - 2 * RADIUS, x,
          blend (in, end_sums (f, &s->epilogue, epilogue, even, odd, in), mask),
          held);
    }
  }
}

#else

/* The blocks of a tile, filtered. Integer taps of one weight stand together,
 * and share a multiplication. */
INLINE void
filter_tile (const Frame *f, const KernelWindow *s, const Span *span, int x,
    Block *results)
{
#pragma OPENCL FP_CONTRACT ON
  const __global KernelWindowTap *taps = LIST (KernelWindowTap, f, s->taps);

#if SRC_IS_FLOAT
  Floats sums[BLOCKS] = { 0 };

  NO_UNROLL
  for (int t = 0; t < s->taps.count; t++) {
    const __global SRC *at = span->in[taps[t].row] + x;

    UNROLL
    for (int b = 0; b < BLOCKS; b++)
      sums[b] += as_float (taps[t].weight) *
          CAST (Floats, load_tap (f, s, at + b * BLOCK_SAMPLES, taps[t].dx));
  }
  UNROLL
  for (int b = 0; b < BLOCKS; b++)
    results[b] = CAST (Block,
        (s->divisor == 1.0f ? sums[b] : sums[b] / s->divisor) +
            s->epilogue.offset.x);
#else
  Sums sums[BLOCKS][2] = { 0 };

  NO_UNROLL
  for (int t = 0; t < s->taps.count;) {
    Sums equals[BLOCKS][2] = { 0 };

    NO_UNROLL
    do {
      const __global SRC *at = span->in[taps[t].row] + x;

      UNROLL
      for (int b = 0; b < BLOCKS; b++) {
        const Block block = load_tap (f, s, at + b * BLOCK_SAMPLES, taps[t].dx);

        equals[b][0] += half_of (block, 0);
        equals[b][1] += half_of (block, 1);
      }
    } while (!taps[t++].weight);

    UNROLL
    for (int i = 0; i < 2 * BLOCKS; i++)
      sums[i / 2][i % 2] += weigh (equals[i / 2][i % 2], taps[t - 1].weight);
  }

  UNROLL
  for (int b = 0; b < BLOCKS; b++) {
    Sums odd = sums[b][1], even = even_sums (sums[b][0], odd);

#if SRC_IS_BYTES
    if (f->pass.neutral) {
      const int4 filtered =
          (((int4) f->pass.neutral >> (int4) (0, 1, 2, 3)) & 1) - 1;

      even &= lane_words (filtered, 0);
      odd &= lane_words (filtered, 1);
    }
#endif
    results[b] = end_sums (f, &s->epilogue, s->epilogue.epilogue, even, odd,
        load_tap (f, s, span->in[f->pass.above] + x + b * BLOCK_SAMPLES, 0));
  }
#endif
}

INLINE void
filter_span (const Frame *f, const KernelWindow *s, const Selection *selection,
    const Span *span)
{
  NO_UNROLL
  for (int x = 0; x < span->length; x += TILE_SAMPLES) {
    const int phase = (uint) (span->x + x) % 12;
    Block results[BLOCKS];

    filter_tile (f, s, span, x, results);
    UNROLL
    for (int b = 0; b < BLOCKS; b++) {
      const int at = x + b * BLOCK_SAMPLES;

      PREFETCH_AHEAD (span->in[f->pass.above + f->pass.below] + at);
      store_block (span->out[0] + at,
          blend (load_tap (f, s, span->in[f->pass.above] + at, 0), results[b],
              selection_from (selection, phase + b * BLOCK_SAMPLES % 12)),
          span->stream);
    }
  }
}

#endif

KERNEL (convolve_window, KernelWindow)
{
  const Frame frame = THIS_FRAME;

#if RADIUS
  walk_windows (&frame, &settings, RADIUS, RADIUS);
#else
  walk_windows (&frame, &settings, pass.above, pass.below);
#endif
}
