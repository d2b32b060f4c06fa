/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The magnitude of complex frames. Positions count the output's samples. */

#include "measure.clh"

INLINE void
read_complex (const Frame *f, int x, int y, vfloat *re, vfloat *im)
{
  const __global float *row = src_row (f, y);
  float lanes[2][N];

  if (is_full_run (f, x, N)) {
    const vfloat first = LOAD (__global, float, N, row + 2 * x);
    const vfloat second = LOAD (__global, float, N, row + 2 * x + N);

    /* A CPU's own prefetcher stops at each page. */
    PREFETCH (row + 2 * x + 32 * N);
    PREFETCH (row + 2 * x + 33 * N);
    *re = (vfloat) (first.even, second.even);
    *im = (vfloat) (first.odd, second.odd);
    return;
  }

  NO_UNROLL
  for (int i = 0; i < 2 * N; i++) {
    const int at = AT_LEAST (x + i / 2, f->pass.x0);

    lanes[i % 2][i / 2] = row[2 * AT_MOST (at, f->pass.x1 - 1) + i % 2];
  }
  *re = LOAD_UNALIGNED (__private, float, N, lanes[0]);
  *im = LOAD_UNALIGNED (__private, float, N, lanes[1]);
}

/* Does a GPU work-item's rows with no branch between their loads, so that those
 * are in flight together. Returns false if a sample needs more care. */
INLINE bool
measure_batch (const Frame *f, const KernelMagnitude *s)
{
  const int x = tile_start (f) + WORK_ITEM * N, y = strip_start (f);
  vfloat powers[COMPLEX_GPU_ROWS];
  vint is_modest = -1;

  if (!s->plain || !is_full_run (f, x, N) ||
      y + COMPLEX_GPU_ROWS > f->pass.y1 || !has_aligned_source (f) ||
      !has_plain_target (f))
    return false;

  UNROLL
  for (int r = 0; r < COMPLEX_GPU_ROWS; r++) {
    const vfloat first = AS (float, read_aligned (f, 2 * x, y + r));
    const vfloat second = AS (float, read_aligned (f, 2 * x + N, y + r));

    is_modest &= square ((vfloat) (first.even, second.even),
        (vfloat) (first.odd, second.odd), &powers[r]);
  }
  if (!all_lanes (is_modest))
    return false;

  UNROLL
  for (int r = 0; r < COMPLEX_GPU_ROWS; r++)
    store_plain (f, x, y + r, AS (uint, measure_power (s, powers[r])));
  return true;
}

KERNEL (magnitude, KernelMagnitude)
{
  DECLARE_WRITING_FRAME (frame);

  if (!CPU_VARIANT && !DOUBLE && measure_batch (&frame, &settings))
    return;
  FOR_EACH_ROW (&frame, y) {
    GROUP_LOOP (x, tile_start (&frame), tile_end (&frame)) {
      vfloat re, im;

      read_complex (&frame, x, y, &re, &im);
#if DOUBLE
      const vfloat value = measure_double (
          &settings, CONVERT (double, re), CONVERT (double, im));
#else
      const vfloat value = measure_float (&settings, re, im, 0);
#endif
      write_block (&frame, x, y, AS (uint, value), 0);
    }
  }
}
