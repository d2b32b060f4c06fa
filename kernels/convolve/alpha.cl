/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Weighs colours by their alpha, round any body for floats. The step before it
 * writes the products as floats, and their weights too unless those are a lane
 * of the same pixels. The step after it, with AFTER as 1, divides their sums.
 * The other source is the alphas for the first, and the sums for the second. */

#define MORE_BUFFERS(each) each (SOURCE, other)

#include "../stages/alpha.clh"
#include "../stages/spaced.clh"
#include "arguments.h"

#if N == 16
#define FIRST_OF_FOUR(v) (v).s000044448888cccc
#define LAST_OF_FOUR(v) (v).s33337777bbbbffff
#elif N == 8
#define FIRST_OF_FOUR(v) (v).s00004444
#define LAST_OF_FOUR(v) (v).s33337777
#else
#define FIRST_OF_FOUR(v) (v).s0000
#define LAST_OF_FOUR(v) (v).s3333
#endif

/* Pixels begin or end with their alpha. */
#define OWN_ALPHAS(s, v) \
  ((s)->alpha_lane ? LAST_OF_FOUR (v) : FIRST_OF_FOUR (v))
#define IS_ALPHA(s, lanes) ((lanes) == (s)->alpha_lane)

#if AFTER

INLINE Block
divide (
    const Frame *f, const KernelAlpha *s, const __global float *sums, Block in)
{
  vfloat products[PARTS], weights[PARTS], results[PARTS];

  FOR_EACH_PART (i) {
    products[i] = LOAD (__global, float, N, sums + i * N);
    weights[i] = s->alpha_lane >= 0
        ? OWN_ALPHAS (s, products[i])
        : LOAD (__global, float, N, sums + s->weights_offset + i * N);
  }
  sort_into_parts (products);
  sort_into_parts (weights);

  FOR_EACH_PART (p) {
    const vfloat mean = weighted_mean (products[p], weights[p], in, p);

    results[p] =
        IS_ALPHA (s, BY_LANE ((int4) (0, 1, 2, 3), p)) ? products[p] : mean;
    results[p] *= s->total;
  }
  return finish_floats (f, &s->finish, results, 0.0f, in);
}

#else

/* Those of the top left pixel of each sample. */
INLINE vfloat
read_alphas (const Frame *f, const KernelAlpha *s, const __global uchar *alphas,
    int x, int y)
{
  const __global SRC *row = (const __global SRC *) (alphas + s->alpha_offset +
      AT_MOST (y << s->y_shift, s->alpha_rows - 1) * s->alpha_stride);
  /* Both samples of a chroma pair take the alpha at the first one's place. */
  const int paired = s->period - 1, step = (1 << s->x_shift) >> paired;
  const vfloat own =
      TO_FLOAT (read_spaced (f, row + x * step, step, f->pass.x1 - paired - x));

  return paired ? shuffle (own, AS (uint, LANE_NUMBERS & -2)) : own;
}

INLINE void
multiply (const Frame *f, const KernelAlpha *s, const __global uchar *alphas,
    int x, int y, __global float *sums)
{
  const vfloat in =
      TO_FLOAT (read_spaced (f, src_row (f, y) + x, 1, f->pass.x1 - x));
  const vfloat weights = s->alpha_lane >= 0 ? OWN_ALPHAS (s, in)
                                            : read_alphas (f, s, alphas, x, y);

  const bool stream = HAS_EXTENSIONS && f->pass.overflows_cache;

  store_block ((__global SRC *) sums,
      AS (uint, IS_ALPHA (s, LANE_NUMBERS % 4) ? in : in * weights), stream);
  if (s->alpha_lane < 0)
    store_block ((__global SRC *) (sums + s->weights_offset),
        AS (uint, weights), stream);
}

#endif

KERNEL (alpha, KernelAlpha)
{
  DECLARE_WRITING_FRAME (frame);

  FOR_EACH_ROW (&frame, y) {
    const long row = (long) y * settings.pitch;

#if AFTER
    FOR_EACH_RUN (x, tile_start (&frame), tile_end (&frame), BLOCK_SAMPLES) {
      const Block in = read_own (&frame, x, y);

      write_block (&frame, x, y,
          divide (
              &frame, &settings, (const __global float *) other + row + x, in),
          in);
    }
#else
    GROUP_LOOP (x, tile_start (&frame), tile_end (&frame))
      multiply (
          &frame, &settings, other, x, y, (__global float *) dst + row + x);
#endif
  }
}
