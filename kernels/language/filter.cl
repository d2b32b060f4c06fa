/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a user's scalar code for each sample. The host defines REACH, which is
 * how far that code is likely to read; HAS_STATE; and INPUTS. */

/* In place of -w, which would overrule the errors in language.clh. */
#pragma clang diagnostic ignored "-Weverything"

#include "arguments.h"

#define MORE_BUFFERS USER_BUFFERS

#include "../stages/write.clh"
#include "reading.clh"

INLINE float call_user_code_ (const UserPlace *place_);

/* What all its samples share. */
typedef struct
{
  const Frame *frame;
  const KernelUser *settings;
  const __global uchar *const *inputs;
  __global uchar *states;
} Work;

/* Lanes that are not selected may be another pass's, so they keep their state.
 * With @missed, it takes the quick forms of sample() and of maths; but code
 * that has changed its state could not be run again. */
INLINE float
filter_sample (const Work *work, int x, int y, float value, float black,
    float white, bool is_inside, int *missed)
{
  const KernelRows rows = work->settings->moment.state;
  __global float *const kept =
      (__global float *) (work->states + rows.offset + y * rows.stride) + x;
  const float old = HAS_STATE ? *kept : 0.0f;
  float state = old;
  const UserPlace here = { work->frame, work->settings, work->inputs, x, y,
    value, black, white, is_inside, READS_BETWEEN && missed, &state,
    HAS_STATE ? 0 : missed };
  const float result = call_user_code_ (&here);

  if (HAS_STATE)
    *kept = is_selected (work->frame, x) ? state : old;
  return result;
}

INLINE float
filter_anywhere (const Work *work, int x, int y)
{
  const Frame *f = work->frame;

  return is_selected (f, x)
      ? filter_sample (work, x, y, stored_value (f, src_row (f, y)[x]),
            BY_POSITION (work->settings->black, x),
            BY_POSITION (work->settings->white, x), false, 0)
      : 0;
}

#define DECLARE_WORK(name) \
  DECLARE_WRITING_FRAME (frame); \
  DECLARE_INPUTS (inputs); \
  const Work name = { &frame, &settings, inputs, states }

INLINE bool
is_inner_row (const Frame *f, int y)
{
  return y >= REACH && y + REACH < f->pass.rows;
}

#if CPU_VARIANT

/* Results wait in the first-level cache between their loop and the write's. */
#define USER_RUN 1024

INLINE Block
join_results (const Frame *f, const float *results)
{
  vfloat values[PARTS];

  FOR_EACH_PART (i)
    values[i] = LOAD (__private, float, N, results + i * N);
  return join_in_order (f, values);
}

/* Compilers avoid 512-bit vectors unless they are asked. Code that reads only
 * its own sample gets several at once, to hide the latency of its arithmetic.
 */
#define IS_SHORT (!REACH && !READS_BETWEEN)

/* Of the samples from @low to @high, in lists that begin at @start. */
INLINE void
filter_run (const Work *work, int start, int low, int high, int y,
    const float *blacks, const float *whites, int *missed, float *results)
{
#pragma clang loop vectorize_width(IS_SHORT ? 32 : N)
#pragma clang loop interleave_count(IS_SHORT ? 2 : 1)
  for (int x = low; x < high; x++)
    results[x - start] = filter_sample (work, x, y,
        stored_value (work->frame, src_row (work->frame, y)[x]),
        blacks[x - start], whites[x - start], true, missed);
}

KERNEL (gst_cl_user_code, KernelUser)
{
  DECLARE_WORK (work);
  const int margin = REACH * pass.step.x;
  float results[USER_RUN] __attribute__ ((aligned (CACHE_LINE)));
  float blacks[USER_RUN], whites[USER_RUN];
  int missed = READS_BETWEEN && !settings.clamps;

  NO_UNROLL
  for (int i = 0; i < USER_RUN; i += N) {
    STORE (__private, float, N, results + i, (vfloat) 0.0f);
    STORE (__private, float, N, blacks + i, REPEAT4 (settings.black));
    STORE (__private, float, N, whites + i, REPEAT4 (settings.white));
  }

  FOR_EACH_ROW (&frame, y) {
    FOR_EACH_RUN (start, tile_start (&frame), pass.x1, USER_RUN) {
      const int first = AT_LEAST (start, pass.x0);
      const int end = AT_MOST (start + USER_RUN, pass.x1);
      const int low = is_inner_row (&frame, y)
          ? AT_MOST (AT_LEAST (margin, first), end)
          : end;
      const int high = AT_MOST (AT_LEAST (pass.inner - margin, low), end);

      if (!missed)
        filter_run (
            &work, start, low, high, y, blacks, whites, &missed, results);
      if (missed)
        filter_run (&work, start, low, high, y, blacks, whites, 0, results);
      NO_UNROLL
      for (int i = first; i < end - (high - low); i++) {
        const int x = i < low ? i : i + high - low;

        results[x - start] = filter_anywhere (&work, x, y);
      }

      NO_UNROLL
      for (int x = start; x < end; x += BLOCK_SAMPLES) {
        FOR_EACH_PLAIN_BLOCK (&frame, x, end) {
          PREFETCH (src_row (&frame, y + REACH) + x + 4096);
          write_plain_block (
              &frame, x, y, join_results (&frame, results + (x - start)));
        }
        write_block (&frame, x, y, join_results (&frame, results + (x - start)),
            read_own (&frame, x, y));
      }
    }
  }
}

#else

/* The block @in, all of whose neighbours are in the picture. */
INLINE Block
filter_inside (const Work *work, int x, int y, Block in)
{
  vfloat values[PARTS];

  FOR_EACH_PART (p) {
    const vfloat own = part_values (in, p);
    float results[N];

    UNROLL
    for (int i = 0; i < N; i++) {
      const int at = i * PARTS + p;

      results[i] = filter_sample (work, x + at, y, LANE (own, i),
          BY_POSITION (work->settings->black, at),
          BY_POSITION (work->settings->white, at), true, 0);
    }
    values[p] = (vfloat) (results[0], results[1], results[2], results[3]);
  }
  return join_parts (work->frame, values);
}

INLINE Block
filter_by_samples (const Work *work, int x, int y)
{
  const Frame *f = work->frame;
  vfloat values[PARTS];

  NO_UNROLL
  for (int i = 0; i < BLOCK_SAMPLES; i++)
    ((float *) values)[i] =
        is_full_run (f, x + i, 1) ? filter_anywhere (work, x + i, y) : 0.0f;
  return join_in_order (f, values);
}

KERNEL (gst_cl_user_code, KernelUser)
{
  DECLARE_WORK (work);
  const int x = tile_start (&frame) + WORK_ITEM * BLOCK_SAMPLES;
  const int margin = REACH * pass.step.x, top = strip_start (&frame);

  if (x >= pass.x1 || top >= pass.y1)
    return;

  Block next = read_own (&frame, x, top);
  NO_UNROLL
  FOR_EACH_ROW (&frame, y) {
    const Block in = next;
    const bool inside = is_full_run (&frame, x, BLOCK_SAMPLES) && x >= margin &&
        x + BLOCK_SAMPLES + margin <= pass.inner && is_inner_row (&frame, y);

    /* It is on its way during the arithmetic. */
    if (y + 1 < strip_end (&frame))
      next = read_own (&frame, x, y + 1);
    write_block (&frame, x, y,
        inside ? filter_inside (&work, x, y, in)
               : filter_by_samples (&work, x, y),
        in);
  }
}

#endif

#include "language.clh"
