/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The second step of sliding cosines on a GPU: a work-item takes one row of a
 * tile across. The steps are literals, as each lane's sums lie in registers. */

#define SLIDING float

#include "cosines.clh"

#define LANES 4

/* The column sums @pixels on from each sample of the block at @x. Those before
 * the reach of the tile count as zero, so the sums start from nothing. @row is
 * at column 0. */
INLINE void
read_sums (const Frame *f, const KernelCosines *s, const __global short *row,
    int x, int pixels, float *sums)
{
  const int2 shift = pixels * f->pass.step;
  const int2 first = tile_start (f) - s->radius * f->pass.step;

  if (all (x + shift >= first)) {
    UNROLL
    for (int i = 0; i < BLOCK; i++)
      sums[i] = (row +
          (x + (i % 2 ? shift.y : shift.x)) *
              COSINE_GPU_BAND)[i * COSINE_GPU_BAND];
    return;
  }

  UNROLL
  for (int i = 0; i < BLOCK; i++) {
    const int at = x + i + (i % 2 ? shift.y : shift.x);

    sums[i] = 0.0f;
    if (at >= (i % 2 ? first.y : first.x))
      sums[i] = row[at * COSINE_GPU_BAND];
  }
}

INLINE void
slide_across (const Frame *f, const KernelCosines *s, int y)
{
  const int start = tile_start (f);
  const __global short *row = band_column (f->scratch, f, s, 0, y);
  Slide states[LANES];
  float before[LANES], last[LANES];

  UNROLL
  for (int lane = 0; lane < LANES; lane++) {
    start_slide (&states[lane]);
    before[lane] = last[lane] = 0.0f;
  }

  NO_UNROLL
  for (int x = (start - 2 * f->pass.left) & -BLOCK; x < tile_end (f);
       x += BLOCK) {
    float leaving[BLOCK], entering[BLOCK], sums[BLOCK];

    read_sums (f, s, row, x, -s->radius - 1, leaving);
    read_sums (f, s, row, x, s->radius, entering);
    UNROLL
    for (int i = 0; i < BLOCK; i++) {
      const int lane = i % step_at (f, i);

      sums[i] = slide (
          s, &states[lane], before[lane], leaving[i], last[lane], entering[i]);
      before[lane] = leaving[i];
      last[lane] = entering[i];
    }

    /* The next block starts in another lane. */
    if (f->pass.step.x == 3) {
#define TURN(type, v) \
  { \
    const type first = v[0]; \
    v[0] = v[1], v[1] = v[2], v[2] = first; \
  }
      TURN (Slide, states)
      TURN (float, before)
      TURN (float, last)
    }

    if (x >= start) {
      const Block in = read_own (f, x, y);
      vfloat parts[PARTS];

      FOR_EACH_PART (p)
        parts[p] = (vfloat) (sums[p], sums[4 + p], sums[8 + p], sums[12 + p]);
      write_block (f, x, y, finish_floats (f, &s->finish, parts, 0.0f, in), in);
    }
  }
}

KERNEL (cosines_across, KernelCosines)
{
  DECLARE_WRITING_FRAME (frame);

  FOR_EACH_RUN (y, strip_start (&frame), strip_end (&frame), 1)
    slide_across (&frame, &settings, y);
}
