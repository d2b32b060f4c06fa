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
byte_pair (const WindowRow row, int at)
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

/* Replaces word @word of each row, which lies at @x outside the picture. */
INLINE void
patch_halo (const Frame *f, WindowRow *window, const int *rows, int count,
    int word, int x, uint black)
{
  const __global int *columns = border_columns (f, x);

  UNROLL
  for (int r = 0; r < count; r++) {
    const __global uchar *row = src_row (f, AT_LEAST (rows[r], 0));
    uint bytes = 0;

    UNROLL
    for (int i = 0; i < 4; i++)
      bytes |= (uint) row[AT_LEAST (columns[i], 0)] << 8 * i;
    window[r][word] = f->pass.border == BORDER_CONSTANT ? black : bytes;
  }
}

/* All loads come before any branch, so that they are in flight together. */
INLINE void
load_byte_window (const Frame *f, int x, int y, int radius, WindowRow *window)
{
  const int count = GPU_BYTE_ROWS + 2 * radius, halo = HALO_WORDS (radius);
  const bool first = x == 0, last = x + GPU_BYTES == f->pass.inner;
  const bool inside = y >= radius && y - radius + count <= f->pass.rows;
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
    const __global uint *before = first ? at : at - halo;
    const __global uint *after = last ? at : at + WORDS;
    const uint4 own = *(const __global uint4 *) at;

    window[r][HALO] = own.x;
    window[r][HALO + 1] = own.y;
    window[r][HALO + 2] = own.z;
    window[r][HALO + 3] = own.w;
    UNROLL
    for (int i = 0; i < halo; i++) {
      window[r][HALO - halo + i] = before[i];
      window[r][HALO + WORDS + i] = after[i];
    }
  }

  if (inside && !first && !last)
    return;

  const uint black = as_uint (convert_uchar4 (f->pass.zero));
  UNROLL
  for (int i = 0; i < halo; i++) {
    if (first)
      patch_halo (f, window, rows, count, HALO - 1 - i, -4 - 4 * i, black);
    if (last)
      patch_halo (f, window, rows, count, HALO + WORDS + i,
          x + GPU_BYTES + 4 * i, black);
  }
  UNROLL
  for (int r = 0; r < count; r++) {
    UNROLL
    for (int i = HALO - halo; i < HALO + WORDS + halo; i++)
      window[r][i] = rows[r] < 0 ? black : window[r][i];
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
    base = mad (as_float4 (own | MAGIC_BITS) - MAGIC, s->keep / 255, base);
  }

  /* Clamping to [0, 1] is free on most GPUs. */
  const float4 unit =
      clamp (mad (about_zero, s->gain * (1.0f / 255), base), 0.0f, 1.0f);
  const uint4 codes = as_uint4 (fma (unit, 255.0f, MAGIC));
  return as_uint ((uchar4) (codes.x, codes.y, codes.z, codes.w));
}

INLINE void
filter_bytes (const Frame *f, const KernelBytes *s, int radius, bool plain)
{
  const int x = get_global_id (0) * GPU_BYTES, y = strip_start (f);
  const int margin = GPU_BYTE_SIDE / 2 - radius;
  WindowRow window[WINDOW_ROWS];

  if (x >= f->pass.x1 || y >= f->pass.y1)
    return;

  load_byte_window (f, x, y, radius, window);
  const uint4 mask = byte_mask (f->pass.selected, x);

  UNROLL
  for (int r = 0; r < GPU_BYTE_ROWS; r++) {
    uint in[WORDS], out[WORDS];

    UNROLL
    for (int word = 0; word < WORDS; word++) {
      const int at = 4 * (HALO + word);
      /* A negative tap borrows from the upper half, which the lift repays. */
      uint even = s->lift * 0x10001u, odd = even;

      UNROLL
      for (int j = 0; j <= 2 * radius; j++) {
        UNROLL
        for (int i = -radius; i <= radius; i++) {
          const uint weight =
              s->weights[(margin + j) * GPU_BYTE_SIDE + GPU_BYTE_SIDE / 2 + i];

          even += weight * byte_pair (window[r + j], at + i * EVEN_STEP);
          odd += weight * byte_pair (window[r + j], at + 1 + i * ODD_STEP);
        }
      }
      in[word] = window[r + radius][HALO + word];
      out[word] = end_word (s, even, odd, in[word], plain);
    }

    if (y + r < f->pass.y1)
      *(__global uint4 *) (dst_row (f, y + r) + x) =
          bitselect ((uint4) (in[0], in[1], in[2], in[3]),
              (uint4) (out[0], out[1], out[2], out[3]), mask);
  }
}

#define BYTES_KERNEL(name, radius, plain) \
  KERNEL (PASTE (PASTE (name, EVEN_STEP), ODD_STEP)) \
  { \
    const Frame frame = THIS_FRAME; \
    const KernelBytes s = settings.bytes; \
\
    filter_bytes (&frame, &s, radius, plain); \
  }

/* The plain ones take no absolute value and keep none of the input. */
BYTES_KERNEL (convolve_bytes3_plain_, 1, true)
BYTES_KERNEL (convolve_bytes5_plain_, 2, true)
BYTES_KERNEL (convolve_bytes3_, 1, false)
BYTES_KERNEL (convolve_bytes5_, 2, false)
