/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cosines down the columns of a plane of floats, written transposed, so that a
 * second launch filters across. A column's samples are pass.step.x rows apart.
 *
 * No sample ever leaves a sum here, so its error is relative to its own window,
 * and a window of zeros gives zero. The windows of a run of results share a
 * row, from which one slide goes up and another down. */

#define CPU_LANES 8
#define SLIDING float8

#include "../stages/transpose.clh"
#include "cosines.clh"

#define LONGEST_RUN (2 * RESTART_MAX_RADIUS)
#define MAX_STEP 4

/* @row is in bytes, or negative for the border's zeros. */
INLINE float8
read_row (const __global uchar *column, long row)
{
  if (!USUALLY (row >= 0))
    return 0.0f;
  PREFETCH (column + row + 2 * CACHE_LINE);
  return LOAD (__global, float, 8, column + row);
}

/* @rows begin with the first result's window. Adding -0 costs nothing. */
INLINE void
filter_run (const KernelCosines *s, const __global uchar *column,
    const long *rows, int count, int step, float8 *results)
{
  const int shared = 2 * s->radius;
  float8 last = 0.0f;
  Slide state;

  start_slide (&state);
  NO_UNROLL
  for (long i = shared - 1; i >= 0; i--) {
    const float8 next = read_row (column, rows[i]);

    results[i * step] = slide (s, &state, -0.0f, -0.0f, last, next);
    last = next;
  }

  last = 0.0f;
  start_slide (&state);
  NO_UNROLL
  for (long i = 0; i < count; i++) {
    const float8 next = read_row (column, rows[shared + i]);

    results[i * step] += slide (s, &state, -0.0f, -0.0f, last, next);
    last = next;
  }
}

/* A whole cache line to each row, since it may be streamed. */
INLINE void
write_transposed (const Frame *f, int x, int y, const float8 *results)
{
  float8 halves[2][N];

  transpose (results, halves[0]);
  transpose (results + N, halves[1]);
  UNROLL
  for (int i = 0; i < 2 * N; i++) {
    if (USUALLY (x + i / 2 < f->pass.x1))
      store_block (dst_row (f, x + i / 2) + y + i % 2 * N,
          AS (uint, halves[i % 2][i / 2]), should_stream (f));
  }
}

KERNEL (restarts, KernelCosines)
{
  DECLARE_FRAME (frame);
  const int step = pass.step.x, run = RESTART_RUN (settings.radius);
  float8 results[LONGEST_RUN * MAX_STEP];
  long rows[2 * LONGEST_RUN];

  for (int y = strip_start (&frame); y < strip_end (&frame); y += run) {
    const int count = AT_MOST (
        run, (strip_end (&frame) - y + RESTART_LINE - 1) & -RESTART_LINE);

    NO_UNROLL
    for (int i = 0; i < 2 * settings.radius + count; i++)
      rows[i] =
          border_row (&frame, y - settings.radius + i) * step * pass.src_stride;

    for (int x = tile_start (&frame); x < tile_end (&frame); x += N) {
      NO_UNROLL
      for (int lane = 0; lane < step; lane++)
        filter_run (&settings,
            (const __global uchar *) (src_row (&frame, lane) + x), rows, count,
            step, results + lane);
      NO_UNROLL
      for (int i = 0; i < count * step; i += RESTART_LINE)
        write_transposed (&frame, x, y * step + i, results + i);
    }
  }
}
