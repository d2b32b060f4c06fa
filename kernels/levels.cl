/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sample by sample: copy, convert, bound and stretch. Every program has these
 * kernels, because every filter copies what it leaves alone. */

KERNEL (levels)
{
  const Frame frame = THIS_FRAME;
  const KernelLevels s = settings.levels;

  FOR_EACH_VECTOR (&frame, x, y) {
    const vsrc in = load_own (&frame, x, y);
 vfloat out = TO_FLOAT (in);

    if (s.mapped) {
      out = out - REPEAT4 (s.origin) - REPEAT4 (s.origin_residue);
      out = out * REPEAT4 (s.gain) / REPEAT4 (s.span) + REPEAT4 (s.offset);
    }
    out = AT_LEAST (out, REPEAT4 (s.low));
    store (&frame, x, y, AT_MOST (out, REPEAT4 (s.high)), in);
  }
}

#if BYTES_TO_BYTES

INLINE uchar16
repeat_bytes (float4 codes)
{
  return as_uchar16 ((uint4) as_uint (convert_uchar4 (codes)));
}

INLINE void
clamp_sixteen (
    const __global uchar *from, __global uchar *to, uchar16 low, uchar16 high)
{
  uchar16 bytes = LOAD (__global, uchar, 16, from);

  bytes = AT_LEAST (bytes, low);
  bytes = AT_MOST (bytes, high);
  STORE (__global, uchar, 16, to, bytes);
}

/* A work-item's bytes: on a CPU, a multiple of every period. */
#define CLAMP_RUN (CPU_SHAPE ? 96 : GPU_BYTES)

/* levels() without the mapping, at the speed of a copy. */
KERNEL (clamp_bytes)
{
  const Frame frame = THIS_FRAME;
  const int start = first_vector (&frame) + get_global_id (0) * CLAMP_RUN;
  const uchar16 lowest = repeat_bytes (settings.levels.low);
  const uchar16 highest = repeat_bytes (settings.levels.high);
  uchar16 low[CLAMP_RUN / 16], high[CLAMP_RUN / 16];

  UNROLL
  for (int i = 0; i < CLAMP_RUN / 16; i++) {
    const uchar16 mask = as_uchar16 (byte_mask (pass.selected, start + 16 * i));
    low[i] = lowest & mask;
    high[i] = highest | ~mask;
  }

  FOR_EACH_ROW (&frame, y) {
    const __global uchar *from = src_row (&frame, y);
    __global uchar *to = dst_row (&frame, y);

    FOR_EACH_RUN (&frame, x, CLAMP_RUN) {
      if (is_whole_run (&frame, x, CLAMP_RUN)) {
        UNROLL
        for (int i = 0; i < CLAMP_RUN / 16; i++)
          clamp_sixteen (from + x + 16 * i, to + x + 16 * i, low[i], high[i]);
        continue;
      }
      const int end = AT_MOST (x + CLAMP_RUN, pass.x1);
      NO_UNROLL
      for (int at = AT_LEAST (x, pass.x0); at < end; at++) {
        const bool selected = pass.selected >> (uint) at % 12 & 1;
        const uchar bottom = as_uint4 (lowest).x >> at % 4 * 8;
        const uchar top = as_uint4 (highest).x >> at % 4 * 8;
        const uchar raised = AT_LEAST (from[at], bottom);

        to[at] = selected ? AT_MOST (raised, top) : from[at];
      }
    }
  }
}

#endif
