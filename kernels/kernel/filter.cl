/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a user's scalar code for each sample. The host defines REACH, which is
 * how far that code is likely to read. */

/* In place of -w, which would overrule the errors in language.clh. */
#pragma clang diagnostic ignored "-Weverything"

#include "packing.clh"
#include "reading.clh"

INLINE float call_user_filter (const UserPlace *place_);

INLINE float
filter_anywhere (const Frame *f, const KernelUser *settings, int x, int y)
{
  const UserPlace here = { f, settings, x, y,
    stored_value (f, src_row (f, y)[x]), BY_POSITION (settings->black, x),
    BY_POSITION (settings->white, x), false };

  return f->pass.selected >> (uint) x % 12 & 1 ? call_user_filter (&here) : 0;
}

INLINE bool
is_inner_row (const Frame *f, int y)
{
  return y >= REACH && y + REACH < f->pass.rows;
}

INLINE void
keep_samples (const Frame *f, int start, int end, int y)
{
  __global SRC *kept = (__global SRC *) (f->scratch + f->pass.dst_offset +
      y * f->pass.dst_stride);
  int x = start;

  for (; x + N <= end; x += N)
    STORE (__global, SRC, N, kept + x,
        LOAD (__global, SRC, N, src_row (f, y) + x));
  NO_UNROLL
  for (; x < end; x++)
    kept[x] = src_row (f, y)[x];
}

#if CPU_VARIANT

/* Results wait in the first-level cache between their loop and the store's. */
#define USER_RUN 1024

KERNEL (clkernel_filter, KernelUser)
{
  const Frame frame = THIS_FRAME;
  const int margin = REACH * settings.step;
  float results[USER_RUN] __attribute__ ((aligned (CACHE_LINE)));
  float blacks[USER_RUN], whites[USER_RUN];

  if (settings.keeps) {
    FOR_EACH_ROW (&frame, y)
      keep_samples (&frame, 0, pass.x1, y);
    return;
  }

  NO_UNROLL
  for (int i = 0; i < USER_RUN; i++) {
    results[i] = 0;
    blacks[i] = BY_POSITION (settings.black, i);
    whites[i] = BY_POSITION (settings.white, i);
  }

  FOR_EACH_ROW (&frame, y) {
    FOR_EACH_RUN (&frame, start, USER_RUN) {
      const int first = AT_LEAST (start, pass.x0);
      const int end = AT_MOST (start + USER_RUN, pass.x1);
      const int low = is_inner_row (&frame, y)
          ? AT_MOST (AT_LEAST (margin, first), end)
          : end;
      const int high = AT_MOST (AT_LEAST (pass.inner - margin, low), end);

/* Compilers avoid 512-bit vectors unless they are asked. */
#ifdef __AVX512BW__
#pragma clang loop vectorize_width(16)
#endif
#pragma clang loop interleave_count(REACH ? 1 : 4)
      for (int x = low; x < high; x++) {
        const UserPlace here = { &frame, &settings, x, y,
          stored_value (&frame, src_row (&frame, y)[x]), blacks[x - start],
          whites[x - start], true };

        results[x - start] = call_user_filter (&here);
      }
#pragma clang loop vectorize(disable) unroll(disable)
      for (int i = first; i < end - (high - low); i++) {
        const int x = i < low ? i : i + high - low;

        results[x - start] = filter_anywhere (&frame, &settings, x, y);
      }

      NO_UNROLL
      for (int x = store_plain_bytes (&frame, results, start, end, y); x < end;
           x += N)
        store (&frame, x, y, LOAD (__private, float, N, results + x - start),
            load_own (&frame, x, y));
    }
  }
}

#else

#define USER_RUN USER_GPU_RUN (SRC_BITS)

/* The four bytes @in, at @x. */
INLINE uint
filter_word (const Frame *f, const KernelUser *settings, int x, int y, uint in)
{
  uint out = 0;

  UNROLL
  for (int i = 0; i < 4; i++) {
    const UserPlace here = { f, settings, x + i, y, in >> 8 * i & 255,
      BY_POSITION (settings->black, i), BY_POSITION (settings->white, i),
      true };
    const float result = call_user_filter (&here);
    const float raised = result > 0.0f ? result : 0.0f;

    out |= (uint) (AT_MOST (raised, 255.0f) + JUST_UNDER_HALF) << 8 * i;
  }
  return out;
}

/* Whether the work-item's rows are whole, aligned runs of bytes with all their
 * neighbours in the picture. */
INLINE bool
has_plain_runs (const Frame *f, int x, int margin)
{
  const KernelPass *pass = &f->pass;
  const long places = pass->src_offset | pass->src_stride | pass->dst_offset |
      pass->dst_stride | x;

  return stores_plain_bytes (f) && (places & (GPU_BYTES - 1)) == 0 &&
      is_full_run (f, x, GPU_BYTES) && x >= margin &&
      x + GPU_BYTES + margin <= pass->inner &&
      is_inner_row (f, strip_start (f)) && is_inner_row (f, strip_end (f) - 1);
}

INLINE void
filter_plain_runs (const Frame *f, const KernelUser *settings, int x)
{
  const uint4 mask = byte_mask (f->pass.selected, x);
  uint4 next = *(const __global uint4 *) (src_row (f, strip_start (f)) + x);

  NO_UNROLL
  FOR_EACH_ROW (f, y) {
    const uint4 in = next;

    /* It is on its way during the arithmetic. */
    if (y + 1 < strip_end (f))
      next = *(const __global uint4 *) (src_row (f, y + 1) + x);

    const uint4 out = (uint4) (filter_word (f, settings, x, y, in.x),
        filter_word (f, settings, x + 4, y, in.y),
        filter_word (f, settings, x + 8, y, in.z),
        filter_word (f, settings, x + 12, y, in.w));
    *(__global uint4 *) (dst_row (f, y) + x) = (out & mask) | (in & ~mask);
  }
}

KERNEL (clkernel_filter, KernelUser)
{
  const Frame frame = THIS_FRAME;
  const int start = first_vector (&frame) + get_global_id (0) * USER_RUN;
  const int end = AT_MOST (start + USER_RUN, pass.x1);

  if (settings.keeps) {
    FOR_EACH_ROW (&frame, y)
      keep_samples (&frame, start, end, y);
  } else if (has_plain_runs (&frame, start, REACH * settings.step)) {
    filter_plain_runs (&frame, &settings, start);
  } else {
    FOR_EACH_ROW (&frame, y) {
      NO_UNROLL
      for (int x = start; x < end; x += N) {
        float4 results = 0;

        NO_UNROLL
        for (int i = 0; i < N; i++)
          results = (float4) (results.yzw,
              is_full_run (&frame, x + i, 1)
                  ? filter_anywhere (&frame, &settings, x + i, y)
                  : 0.0f);
        store (&frame, x, y, results, load_own (&frame, x, y));
      }
    }
  }
}

#endif

#include "language.clh"
