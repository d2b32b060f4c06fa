/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whole matrices of up to 5x5 on bytes, on a GPU. A work-item holds its window
 * in registers, and sums two samples at a time in the halves of each. Register
 * indices must be constants, so the host defines EVEN_STEP and ODD_STEP.
 * Rows are whole and aligned to GPU_BYTES. */

#define WORDS (GPU_BYTES / 4)
#define MAX_STEP (EVEN_STEP > ODD_STEP ? EVEN_STEP : ODD_STEP)
#define HALO_WORDS(radius) (((radius) *MAX_STEP + 3) / 4)
#define HALO HALO_WORDS (GPU_BYTE_SIDE / 2)
#define WINDOW_ROWS (GPU_BYTE_ROWS + GPU_BYTE_SIDE - 1)

typedef uint WindowRow[HALO + WORDS + HALO];

/* Bytes @at and @at + 2 of a row, in the two halves of a word. */
INLINE uint
byte_pair (const __private uint *row, int at)
{
  const uchar4 low = as_uchar4 (row[at / 4]);
  const uchar4 high = as_uchar4 (row[(at + 2) / 4]);

  switch (at % 4) {
    case 0:
      return as_uint (low) & 0x00ff00ff;
    case 1:
      return as_uint (low) >> 8 & 0x00ff00ff;
    case 2:
      return (as_uint (low) >> 16 | as_uint (high) << 16) & 0x00ff00ff;
    default:
      return (as_uint (low) >> 24 | as_uint (high) << 8) & 0x00ff00ff;
  }
}

#define HALO_BYTES (4 * HALO)

/* The words beyond both ends of a group's rows. */
typedef uint Borders[WINDOW_ROWS][2][HALO];

/* The whole group fetches them, a byte each, which spares the work-items at
 * the ends a long detour. */
INLINE void
fetch_borders (
    const Frame *f, int top, int count, uint black, __local uchar *borders)
{
  for (int i = get_local_id (0); i < count * 2 * HALO_BYTES; i += GROUP) {
    const int at = i % (2 * HALO_BYTES) - HALO_BYTES;
    const int row = border_row (f, top + i / (2 * HALO_BYTES));
    const int column = *border_columns (f, at < 0 ? at : f->pass.inner + at);

    borders[i] =
        (row | column) < 0 ? black >> 8 * (at & 3) : src_row (f, row)[column];
  }
}

INLINE void
load_halo (const __global uint *at, int words, uint *to)
{
  if (words == 2) {
    const uint2 both = *(const __global uint2 *) at;

    to[0] = both.x;
    to[1] = both.y;
  } else {
    to[0] = *at;
  }
}

/* All loads come before any use, so that they are in flight together. */
INLINE void
load_byte_window (const Frame *f, int x, int y, int radius,
    __local Borders *borders, __private WindowRow *window)
{
  const int count = GPU_BYTE_ROWS + 2 * radius, halo = HALO_WORDS (radius);
  const bool first = x == 0, last = x + GPU_BYTES == f->pass.inner;
  const bool inside = y >= radius && y - radius + count <= f->pass.rows;
  const uint black = f->pass.zero_bytes;
  int rows[WINDOW_ROWS];

  UNROLL
  for (int r = 0; r < count; r++)
    rows[r] = y - radius + r;
  if (!inside) {
    UNROLL
    for (int r = 0; r < count; r++)
      rows[r] = border_row (f, rows[r]);
  }

  UNROLL
  for (int r = 0; r < count; r++) {
    const __global uint *at =
        (const __global uint *) (src_row (f, AT_LEAST (rows[r], 0)) + x);
    const uint4 own = *(const __global uint4 *) at;

    window[r][HALO] = own.x;
    window[r][HALO + 1] = own.y;
    window[r][HALO + 2] = own.z;
    window[r][HALO + 3] = own.w;
    if (!first)
      load_halo (at - halo, halo, window[r] + HALO - halo);
    if (!last)
      load_halo (at + WORDS, halo, window[r] + HALO + WORDS);
  }

  if (get_group_id (0) == 0 || get_group_id (0) == get_num_groups (0) - 1)
    fetch_borders (f, y - radius, count, black, (__local uchar *) borders);
  barrier (CLK_LOCAL_MEM_FENCE);

  if (first || last) {
    UNROLL
    for (int r = 0; r < count; r++) {
      UNROLL
      for (int i = 0; i < halo; i++) {
        if (first)
          window[r][HALO - 1 - i] = (*borders)[r][0][HALO - 1 - i];
        if (last)
          window[r][HALO + WORDS + i] = (*borders)[r][1][i];
      }
    }
  }
  if (!inside && f->pass.border == BORDER_CONSTANT) {
    UNROLL
    for (int r = 0; r < count; r++) {
      UNROLL
      for (int i = HALO - halo; i < HALO + WORDS + halo; i++)
        window[r][i] = rows[r] < 0 ? black : window[r][i];
    }
  }
}

/* A float with these bits is 2^23 plus its low bits, which converts to and
 * from an integer without the slow conversion unit. */
#define MAGIC_BITS 0x4b000000
#define MAGIC 0x1p23f

INLINE uint
end_word (const KernelBytes *s, uint even, uint odd, uint in, bool plain)
{
  const uint4 sums =
      (uint4) (even & 0xffff, odd & 0xffff, even >> 16, odd >> 16);
  float4 about_zero =
      as_float4 (sums | MAGIC_BITS) - as_float4 (s->flat | MAGIC_BITS);
  float4 base = s->offset * (1.0f / 255);

  if (!plain) {
    const uint4 own = (uint4) in >> (uint4) (0, 8, 16, 24) & 255;

    about_zero = s->absolute ? fabs (about_zero) : about_zero;
    base = mad (
        as_float4 (own | MAGIC_BITS) - MAGIC, s->keep * (1.0f / 255), base);
  }

  /* Clamping to [0, 1] is free on most GPUs. */
  const float4 unit =
      clamp (mad (about_zero, s->gain * (1.0f / 255), base), 0.0f, 1.0f);
  const uint4 codes = as_uint4 (fma (unit, 255.0f, MAGIC));
  return as_uint ((uchar4) (codes.x, codes.y, codes.z, codes.w));
}

/* Adds the taps that are @nearest to @farthest steps from the centre, counted
 * across plus down. */
INLINE void
add_ring (const KernelBytes *s, const __private WindowRow *window, int radius,
    int nearest, int farthest, uint *even, uint *odd)
{
  UNROLL
  for (int j = -radius; j <= radius; j++) {
    UNROLL
    for (int i = -radius; i <= radius; i++) {
      const int steps = (i < 0 ? -i : i) + (j < 0 ? -j : j);
      const uint weight = s->weights[(GPU_BYTE_SIDE / 2 + j) * GPU_BYTE_SIDE +
          GPU_BYTE_SIDE / 2 + i];

      UNROLL
      for (int word = 0; word < WORDS; word++) {
        const int at = 4 * (HALO + word);

        if (steps >= nearest && steps <= farthest) {
          even[word] += weight * byte_pair (window[j], at + i * EVEN_STEP);
          odd[word] += weight * byte_pair (window[j], at + 1 + i * ODD_STEP);
        }
      }
    }
  }
}

INLINE void
filter_window (const Frame *f, const KernelBytes *s,
    const __private WindowRow *window, int x, int y, int radius, bool plain)
{
  const uint4 mask = byte_mask (f->pass.selected, x);
  UNROLL
  for (int r = 0; r < GPU_BYTE_ROWS; r++) {
    uint even[WORDS], odd[WORDS], in[WORDS], out[WORDS];

    /* A negative tap borrows from the upper half, which the lift repays. */
    UNROLL
    for (int word = 0; word < WORDS; word++)
      even[word] = odd[word] = s->lift * 0x10001u;
    add_ring (s, window + r + radius, radius, 0, 2, even, odd);
    if (radius > 1 && s->has_corners)
      add_ring (s, window + r + radius, radius, 3, 4, even, odd);

    UNROLL
    for (int word = 0; word < WORDS; word++) {
      in[word] = window[r + radius][HALO + word];
      out[word] = end_word (s, even[word], odd[word], in[word], plain);
    }

    if (y + r < f->pass.y1)
      *(__global uint4 *) (dst_row (f, y + r) + x) =
          bitselect ((uint4) (in[0], in[1], in[2], in[3]),
              (uint4) (out[0], out[1], out[2], out[3]), mask);
  }
}

/* The loop runs once, or never for an empty pass. PoCL miscompiles the early
 * returns that would be plainer, because of the barrier between them. */
INLINE void
filter_bytes (const Frame *f, const KernelBytes *s, __local Borders *borders,
    int radius, bool plain)
{
  const int x = get_global_id (0) * GPU_BYTES;

  NO_UNROLL
  for (int y = strip_start (f); y < strip_end (f); y += GPU_BYTE_ROWS) {
    WindowRow window[WINDOW_ROWS];

    /* Work-items past the end of the row help to fetch the borders. */
    load_byte_window (
        f, AT_MOST (x, f->pass.x1 - GPU_BYTES), y, radius, borders, window);
    if (x < f->pass.x1)
      filter_window (f, s, window, x, y, radius, plain);
    barrier (CLK_LOCAL_MEM_FENCE);
  }
}

#define BYTES_KERNEL(name, radius, plain) \
  KERNEL (PASTE (PASTE (name, EVEN_STEP), ODD_STEP)) \
  { \
    __local Borders borders; \
    const Frame frame = THIS_FRAME; \
    const KernelBytes s = settings.bytes; \
\
    filter_bytes (&frame, &s, &borders, radius, plain); \
  }

/* The plain ones take no absolute value and keep none of the input. */
BYTES_KERNEL (convolve_bytes3_plain_, 1, true)
BYTES_KERNEL (convolve_bytes5_plain_, 2, true)
BYTES_KERNEL (convolve_bytes3_, 1, false)
BYTES_KERNEL (convolve_bytes5_, 2, false)
