/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Demosaics by the 5x5 filters of Malvar, He and Cutler. Their sums are 16
 * times the codes. */

#include "finish.clh"

#define RUN (2 * N)
#define REACH 2

#if !CPU_VARIANT
#define RUN_OF(type) type##8
#define PARITIES (RUN_OF (int)) (0, 1, 0, 1, 0, 1, 0, 1)
#define RUN_LANES 8
#define EDGE_UNROLL UNROLL
#else
#define RUN_OF(type) type##16
#define PARITIES (RUN_OF (int)) (0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1)
#define RUN_LANES 16
#define EDGE_UNROLL NO_UNROLL
#endif

#if SRC_IS_BYTES && CPU_VARIANT
#define TERM short
#define Terms short16
#else
#define TERM int
#define Terms PASTE (int, RUN_LANES)
#endif

/* A run of a row, and REACH samples on each side. */
typedef SRC Margins[RUN + 2 * REACH];

/* The same as border_position(), within REACH, and with no division. */
INLINE int
mirror (int i, int count)
{
  const int last = count - 1,
            folded = abs (last - (int) abs (last - (int) abs (i)));

  return AT_MOST (folded, last);
}

INLINE Terms
decode_run (const Frame *f, Terms stored)
{
#if SRC_IS_BYTES
  return stored;
#else
  return (stored >> f->pass.rotation | stored << (16 - f->pass.rotation)) &
      f->pass.top;
#endif
}

/* @at (dx, dy) gives the samples that far from the run's. */
#define SUM_RINGS(at) \
  do { \
    own = at (0, 0); \
    across = at (-1, 0) + at (1, 0); \
    down = at (0, -1) + at (0, 1); \
    far_across = at (-2, 0) + at (2, 0); \
    far_down = at (0, -2) + at (0, 2); \
    corners = at (-1, -1) + at (1, -1) + at (-1, 1) + at (1, 1); \
  } while (0)

#define READ_RUN(space, at) \
  decode_run (f, CONVERT_TO (Terms, LOAD_UNALIGNED (space, SRC, RUN_LANES, at)))
#if SRC_IS_BYTES && !CPU_VARIANT
/* From the word that holds the last sample on, one more is loaded. */
#define OVERREAD 4
#define BYTE(dy, i) \
  (int) pick_bytes ( \
      load_word (rows[REACH + (dy)] + x - REACH, (REACH + (i)) / 4), 0, \
      0x4440 + (REACH + (i)) % 4)
#define FOUR(dy, i) \
  BYTE (dy, i), BYTE (dy, i + 1), BYTE (dy, i + 2), BYTE (dy, i + 3)
#define IN_FRAME(dx, dy) (Terms) (FOUR (dy, dx), FOUR (dy, dx + 4))
#else
#define OVERREAD 0
#define IN_FRAME(dx, dy) READ_RUN (__global, rows[REACH + (dy)] + x + (dx))
#endif
#define IN_COPY(dx, dy) READ_RUN (__private, copy[REACH + (dy)] + REACH + (dx))

/* The host defines this for 8-bit RGB of four lanes, which needs no matrix. */
#if KEEPS_BYTES && defined(X86)
INLINE void
write_bytes (
    const Frame *f, const KernelWrite *w, const Terms colours[3], int x, int y)
{
#define CODES(c) RAW (short, colours[c] + (short) 8 >> (short) 4)
  /* Each half has eight bytes of one colour, and then of the next. */
  const Block first = CAST (Block, X86 (packuswb) (CODES (0), CODES (1))),
              second = CAST (Block,
                  X86 (packuswb) (CODES (2), RAW (short, (Terms) UCHAR_MAX)));
  const Block places = pick_bytes (0x0c080400, 0, w->orders[0]) +
      AS (uint, LANE_NUMBERS % 4) * 0x01010101;
  const Block runs[] = { (Block) (first.s02, second.s02, first.s13, second.s13),
    (Block) (first.s46, second.s46, first.s57, second.s57) };

  UNROLL
  for (int i = 0; i < 2; i++)
    write_packed (f->dst + w->targets[0].offset + y * w->targets[0].stride +
            4 * (x + i * N),
        CAST (Block, X86 (pshufb) (RAW (char, runs[i]), RAW (char, places))), 4,
        N, f->pass.overflows_cache);
}
#elif KEEPS_BYTES && PACKS
INLINE void
write_bytes (
    const Frame *f, const KernelWrite *w, const Terms colours[3], int x, int y)
{
  uint pixels[RUN];

  UNROLL
  for (int i = 0; i < RUN; i++) {
#define CODE(c) (((const int *) &colours[c])[i] + 8 >> 4)
    const uint word =
        pack_ints (CODE (0), CODE (1), pack_ints (CODE (2), UCHAR_MAX, 0));

    pixels[i] = pick_bytes (word, word, w->orders[0]);
  }
  UNROLL
  for (int i = 0; i < RUN; i += N)
    write_packed (
        f->dst + w->targets[0].offset + y * w->targets[0].stride + 4 * (x + i),
        (uint4) (pixels[i], pixels[i + 1], pixels[i + 2], pixels[i + 3]), 4,
        f->pass.x1 - x - i, false);
}
#endif

INLINE void
demosaic (const Frame *f, const KernelConvert *s,
    const __global SRC *const *rows, int x, int y, int green_column,
    bool inside)
{
  Terms own, across, down, far_across, far_down, corners;

  if (inside ||
      (!CPU_VARIANT && x >= REACH &&
          x + RUN + REACH + OVERREAD <= f->pass.x1)) {
    SUM_RINGS (IN_FRAME);
  } else {
    Margins copy[2 * REACH + 1];

    KEEP_IN_BRANCH (x);
    EDGE_UNROLL
    for (int i = 0; i < RUN + 2 * REACH; i++) {
      const int column = mirror (x + i - REACH, f->pass.x1);

      UNROLL
      for (int r = 0; r <= 2 * REACH; r++)
        copy[r][i] = rows[r][column];
    }
    SUM_RINGS (IN_COPY);
  }

  const bool is_red = (y & 1) == s->red_row;
  const Terms is_green = CONVERT_TO (Terms, PARITIES == green_column);
  const Terms far = far_across + far_down,
              at_green = own * (TERM) 10 - corners * (TERM) 2;
  const Terms of_row = is_green
      ? at_green + across * (TERM) 8 - far_across * (TERM) 2 + far_down
      : own * (TERM) 16;
  const Terms green = is_green
      ? own * (TERM) 16
      : own * (TERM) 8 + (across + down) * (TERM) 4 - far * (TERM) 2;
  const Terms other = is_green
      ? at_green + down * (TERM) 8 - far_down * (TERM) 2 + far_across
      : own * (TERM) 12 + corners * (TERM) 4 - far * (TERM) 3;
  const Terms colours[] = { is_red ? of_row : other, green,
    is_red ? other : of_row };
  const int count = inside ? RUN : f->pass.x1 - x;
  vfloat in[2][CHANNELS];

#if KEEPS_BYTES && defined(X86)
  if (inside) {
    write_bytes (f, &s->write, colours, x, y);
    return;
  }
#elif KEEPS_BYTES && PACKS
  write_bytes (f, &s->write, colours, x, y);
  return;
#endif
  UNROLL
  for (int c = 0; c < 3; c++) {
    const Terms clipped = AT_MOST (
        AT_LEAST (colours[c], (Terms) 0), (Terms) (TERM) (16 * f->pass.top));

    in[0][c] = CONVERT (float, CONVERT (int, clipped.lo));
    in[1][c] = CONVERT (float, CONVERT (int, clipped.hi));
  }
  UNROLL
  for (int i = 0; i < 2; i++)
    finish_pixels (
        f, s, 0, in[i], x + i * N, y, count - i * N, f->pass.overflows_cache);
}

KERNEL (bayer, KernelConvert)
{
  DECLARE_FRAME (frame);

  NO_UNROLL
  FOR_EACH_ROW (&frame, y) {
    const int green_column =
        settings.green_column ^ ((y & 1) != settings.red_row);
    const __global SRC *rows[2 * REACH + 1];

    UNROLL
    for (int r = 0; r <= 2 * REACH; r++)
      rows[r] = src_row (&frame, mirror (y + r - REACH, pass.y1));
    NO_UNROLL
    FOR_EACH_RUN (x, tile_start (&frame), tile_end (&frame), RUN) {
      NO_UNROLL
      for (; CPU_VARIANT && x >= REACH && x + RUN + REACH <= pass.x1;
           x += RUN) {
        PREFETCH (rows[2 * REACH] + x + 512);
        demosaic (&frame, &settings, rows, x, y, green_column, true);
      }
      /* With a constant, a GPU works out only the sums that count. */
      if (CPU_VARIANT)
        demosaic (&frame, &settings, rows, x, y, green_column, false);
      else if (green_column)
        demosaic (&frame, &settings, rows, x, y, 1, false);
      else
        demosaic (&frame, &settings, rows, x, y, 0, false);
    }
  }
}
