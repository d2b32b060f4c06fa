/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Small whole matrices on bytes, on a CPU. Bytes are read in pairs as 16-bit
 * words, so even and odd samples part with a shift and no shuffle. */

#if BYTES_TO_BYTES && CPU_SHAPE

#define BLOCK 32
#define BLOCKS (CPU_BYTES / BLOCK)

/* The sums of a block's even and odd samples. */
typedef struct
{
  ushort16 even, odd;
} Sums;

/* One row's taps, with the rows outside the picture resolved. */
typedef struct
{
  int count;
  const __global uchar *row[CPU_BYTE_TAPS];
  int dx[CPU_BYTE_TAPS];
  uint weight[CPU_BYTE_TAPS]; /* in both halves, for a cheap broadcast */
  int4 start;
} RowTaps;

/* KernelBytes' integer ending, for even or for odd samples. */
typedef struct
{
  ushort16 flat, low, high, add;
} Ending;

#define EVEN_LANES(v) CONVERT_TO (ushort16, REPEAT2 ((v).even))
#define ODD_LANES(v) CONVERT_TO (ushort16, REPEAT2 ((v).odd))

INLINE ushort16
load_block (const __global uchar *at)
{
#if HAS_EXTENSIONS
  return LOAD (__global, ushort, 16, at);
#else
  return (
      ushort16) (as_ushort8 (vload16 (0, at)), as_ushort8 (vload16 (1, at)));
#endif
}

INLINE void
store_block (__global uchar *at, ushort16 pairs)
{
#if HAS_EXTENSIONS
  STORE (__global, ushort, 16, at, pairs);
#else
  vstore16 (as_uchar16 (pairs.lo), 0, at);
  vstore16 (as_uchar16 (pairs.hi), 1, at);
#endif
}

INLINE void
find_row_taps (const Frame *f, const KernelBytes *s, int y, RowTaps *found)
{
  const __global KernelWholeTap *taps = LIST (KernelWholeTap, f, s->taps);

  found->count = 0;
  found->start = s->lift;
  for (int t = 0; t < s->taps.count; t++) {
    const int row = border_row (f, y + taps[t].dy);
    const int weight = taps[t].weight.x;

    if (row < 0) {
      found->start += weight * CONVERT_TO (int4, f->pass.zero);
      continue;
    }
    found->row[found->count] = src_row (f, row);
    found->dx[found->count] = taps[t].dx;
    found->weight[found->count++] = (ushort) weight * 0x10001u;
  }
}

INLINE void
sum_interior (
    const KernelBytes *s, const RowTaps *taps, int x, Sums sums[BLOCKS])
{
  const bool one_grid = s->step.x == s->step.y;

  UNROLL
  for (int b = 0; b < BLOCKS; b++)
    sums[b].even = sums[b].odd = 0;

  if (one_grid) {
    /* Whole words are summed, and the odd bytes' share taken out after. */
    for (int t = 0; t < taps->count; t++) {
      const __global uchar *at = taps->row[t] + x + taps->dx[t] * s->step.x;
      const ushort16 weight = as_ushort16 ((uint8) taps->weight[t]);

      UNROLL
      for (int b = 0; b < BLOCKS; b++) {
        const ushort16 pairs = load_block (at + b * BLOCK);
        sums[b].even += weight * pairs;
        sums[b].odd += weight * (pairs >> 8);
      }
    }
    UNROLL
    for (int b = 0; b < BLOCKS; b++)
      sums[b].even -= sums[b].odd << 8;
  } else {
    for (int t = 0; t < taps->count; t++) {
      const __global uchar *even = taps->row[t] + x + taps->dx[t] * s->step.x;
      const __global uchar *odd = taps->row[t] + x + taps->dx[t] * s->step.y;
      const ushort16 weight = as_ushort16 ((uint8) taps->weight[t]);

      UNROLL
      for (int b = 0; b < BLOCKS; b++) {
        sums[b].even += weight * (load_block (even + b * BLOCK) & (ushort) 255);
        sums[b].odd += weight * (load_block (odd + b * BLOCK) >> 8);
      }
    }
  }
}

INLINE ushort16
end_in_integers (const KernelBytes *s, const Ending *e, ushort16 sum)
{
  if (s->absolute)
    sum = AT_LEAST (sum, e->flat) - AT_MOST (sum, e->flat);
  sum = AT_LEAST (sum, e->low);
  sum = AT_MOST (sum, e->high) + e->add;
  if (s->multiplier) {
    const ushort16 multiplier = (ushort) s->multiplier;
    const uint16 product = CONVERT (uint, sum) * CONVERT (uint, multiplier);
    sum = CONVERT (ushort, product >> 16) >> (ushort) s->shift;
  }
  return sum;
}

/* The samples at one place in each 32-bit word. */
INLINE uint8
end_in_floats (const KernelBytes *s, uint8 sum, uint8 in, int flat, float gain,
    float offset)
{
#pragma OPENCL FP_CONTRACT ON
  int8 about_zero = as_int8 (sum) - flat;

  if (s->absolute)
    about_zero = AT_LEAST (about_zero, -about_zero);

  const float8 value = CONVERT_TO (float8, about_zero) * gain +
      (CONVERT_TO (float8, as_int8 (in & 255)) * s->keep + (offset + 0.5f));
  const int8 code = AT_LEAST (CONVERT_TO (int8, value), (int8) 0);
  return as_uint8 (AT_MOST (code, (int8) 255));
}

INLINE ushort16
end_block (
    const KernelBytes *s, const Ending endings[2], Sums sums, ushort16 in)
{
  if (s->whole)
    return end_in_integers (s, &endings[0], sums.even) |
        end_in_integers (s, &endings[1], sums.odd) << 8;

  const uint8 even = as_uint8 (sums.even), odd = as_uint8 (sums.odd);
  const uint8 words = as_uint8 (in);
#define END_LANE(sum, lane, bits) \
  (end_in_floats ( \
       s, sum, words >> bits, s->flat.lane, s->gain.lane, s->offset.lane) \
      << bits)
  return as_ushort16 (END_LANE (even & 0xffff, x, 0) |
      END_LANE (odd & 0xffff, y, 8) | END_LANE (even >> 16, z, 16) |
      END_LANE (odd >> 16, w, 24));
}

INLINE ushort16
block_mask (uint lanes, int x)
{
  return as_ushort16 (
      (uint8) (byte_mask (lanes, x), byte_mask (lanes, x + 16)));
}

/* Samples @x0 to @x1, which share a block that starts at a multiple of four,
 * one at a time and with the border rule. */
INLINE void
filter_edge (const Frame *f, const KernelBytes *s, const Ending endings[2],
    const RowTaps *taps, int x0, int x1, int y)
{
  const int start = x0 & ~3;
  const int4 zero = CONVERT_TO (int4, f->pass.zero);
  const uint black = zero.x | zero.y << 8 | zero.z << 16 | (uint) zero.w << 24;
  union
  {
    ushort16 pairs;
    uchar bytes[BLOCK];
  } in = { 0 }, out;
  union
  {
    Sums sums;
    ushort lanes[2][BLOCK / 2];
  } edge = { { 0, 0 } };

  NO_UNROLL
  for (int x = x0; x < x1; x++) {
    const int step = x & 1 ? s->step.y : s->step.x;
    uint sum = 0;

    NO_UNROLL
    for (int t = 0; t < taps->count; t++) {
      int at = x + taps->dx[t] * step;

      if ((uint) at >= (uint) f->pass.inner)
        at = *border_columns (f, at);
      sum += taps->weight[t] *
          (at < 0 ? black >> (x & 3) * 8 & 255 : taps->row[t][at]);
    }
    edge.lanes[x & 1][(x - start) / 2] = sum;
    in.bytes[x - start] = src_row (f, y)[x];
  }

  edge.sums.even += EVEN_LANES (taps->start);
  edge.sums.odd += ODD_LANES (taps->start);
  out.pairs = end_block (s, endings, edge.sums, in.pairs);
  NO_UNROLL
  for (int x = x0; x < x1; x++)
    dst_row (f, y)[x] = f->pass.selected >> (uint) x % 12 & 1
        ? out.bytes[x - start]
        : in.bytes[x - start];
}

KERNEL (convolve_bytes)
{
  const Frame frame = THIS_FRAME;
  const KernelBytes s = settings.bytes;
  const Ending endings[] = {
    { EVEN_LANES (s.flat), EVEN_LANES (s.low), EVEN_LANES (s.high),
        EVEN_LANES (s.add) },
    { ODD_LANES (s.flat), ODD_LANES (s.low), ODD_LANES (s.high),
        ODD_LANES (s.add) },
  };
  ushort16 masks[3 + 2 * BLOCKS];
  RowTaps taps;

  /* The mask for x is at x / 4 % 3, and the next block's two further on. */
  NO_UNROLL
  for (int i = 0; i < 3 + 2 * BLOCKS; i++)
    masks[i] = block_mask (pass.selected, 4 * i);

  int start = (AT_LEAST (pass.x0, pass.left) + 3) & ~3;
  int end = AT_MOST (pass.x1, pass.inner - pass.right) & ~3;
  if (end - start < CPU_BYTES)
    start = end = pass.x1;

  FOR_EACH_ROW (&frame, y) {
    const __global uchar *from = src_row (&frame, y);
    __global uchar *to = dst_row (&frame, y);

    find_row_taps (&frame, &s, y, &taps);
    const Sums first = { EVEN_LANES (taps.start), ODD_LANES (taps.start) };

    /* After the first run, runs are aligned; the last one steps back. */
    for (int next = start; next < end; next = (next + CPU_BYTES) & -BLOCK) {
      const int x = AT_MOST (next, end - CPU_BYTES);
      const ushort16 *mask = masks + (uint) x / 4 % 3;
      Sums sums[BLOCKS];

      sum_interior (&s, &taps, x, sums);
      UNROLL
      for (int b = 0; b < BLOCKS; b++) {
        const ushort16 in = load_block (from + x + b * BLOCK);
        const Sums lifted = { sums[b].even + first.even,
          sums[b].odd + first.odd };
        const ushort16 out = end_block (&s, endings, lifted, in);

        store_block (to + x + b * BLOCK, in ^ ((in ^ out) & mask[2 * b]));
      }
    }

    for (int x = pass.x0 == start ? end : pass.x0; x < pass.x1;) {
      const int stop = AT_MOST ((x & ~3) + BLOCK, x < start ? start : pass.x1);

      filter_edge (&frame, &s, endings, &taps, x, stop, y);
      x = stop == start ? end : stop;
    }
  }
}

#endif
