/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies a strip of rows and, while that is in the cache, paints the cells of
 * each box over it in turn. The step is 1, 2 or 4, and a row has at least a
 * run. */

#include "../include/block.clh"
#include "arguments.h"

#define RUN PIXELATE_RUN
/* The samples of the cells that are done together. No cell has more. */
#define SPAN 1024
/* Their rows of cells. Each step is done for all of them before the next, which
 * could not yet load what has only just been stored. */
#define BAND 4
#define LINE (RUN + SPAN + RUN)

#if BLOCK == 64
typedef uchar __attribute__ ((ext_vector_type (32), aligned (1), may_alias))
HalfBlock;
#define LOAD_WORDS(at) CONVERT_TO (Words, *(const __global HalfBlock *) (at))
#else
#define LOAD_WORDS(at) CONVERT (ushort, LOAD (__global, uchar, N, at))
#endif
#define WORDS (BLOCK / 2)

/* The next strip's input, which arrives while this strip is being painted. */
typedef struct
{
  const __global uchar *next, *end;
} Ahead;

INLINE void
look_ahead (Ahead *ahead)
{
  if (ahead->next < ahead->end) {
    PREFETCH_FAR (ahead->next);
    ahead->next += CACHE_LINE;
  }
}

/* Where a run with the samples from @x on begins, to stay in the row. */
INLINE int
run_for (const Frame *f, int x)
{
  return AT_MOST (x, f->pass.x1 - RUN);
}

INLINE void
copy_strip (const Frame *f)
{
  FOR_EACH_ROW (f, y) {
    for (int next = 0; next < f->pass.x1; next += BLOCK) {
      const int x = AT_MOST (next, f->pass.x1 - BLOCK);

      PREFETCH_FAR (src_row (f, y) + x + 4096);
      PREFETCH_TO_WRITE (dst_row (f, y) + x + 2048);
      STORE_BLOCK (__global, dst_row (f, y) + x,
          LOAD_BLOCK (__global, src_row (f, y) + x));
    }
  }
}

/* The sums down from @top to @bottom, of the samples from @left to @right. */
INLINE void
sum_columns (const Frame *f, int left, int right, int top, int bottom,
    ushort *sums, Ahead *ahead)
{
  NO_UNROLL
  for (int next = left; next < right; next += RUN) {
    const int x = run_for (f, next);
    Words columns[RUN / WORDS] = { 0 };

    NO_UNROLL
    for (int y = top; y < bottom; y++) {
      look_ahead (ahead);
      UNROLL
      for (int i = 0; i < RUN / WORDS; i++)
        columns[i] += LOAD_WORDS (src_row (f, y) + x + i * WORDS);
    }
    UNROLL
    for (int i = 0; i < RUN / WORDS; i++)
      STORE_BLOCK (
          __private, sums + x - left + i * WORDS, CAST (Block, columns[i]));
  }
}

INLINE int4
sum_across (const ushort *sums, short16 wanted)
{
  const int16 lanes =
      CONVERT (int, LOAD (__private, ushort, N, sums) & as_ushort16 (wanted));
  const int8 halves = lanes.lo + lanes.hi;

  return halves.lo + halves.hi;
}

/* The rounded means of a cell in each line of @sums, repeated to fill a word.
 */
INLINE uint4
find_means (const ushort *sums, int width, int4 heights, int step)
{
  const int16 counts = (width >> step / 2) * heights.xxxxyyyyzzzzwwww;
  int16 totals = 0;

  NO_UNROLL
  for (int x = 0; x < width; x += N) {
    const short16 wanted = CONVERT (short, LANE_NUMBERS) < (short) (width - x);

    totals += (int16) (sum_across (sums + x, wanted),
        sum_across (sums + LINE + x, wanted),
        sum_across (sums + 2 * LINE + x, wanted),
        sum_across (sums + 3 * LINE + x, wanted));
  }
  if (step < 4)
    totals += totals.s23016745ab89efcd;
  if (step < 2)
    totals += totals.s1032547698badcfe;
  totals += counts >> 1;

  /* This is the quotient, or one more. */
  int16 means =
      CONVERT (int, CONVERT (float, totals) / CONVERT (float, counts) + 0.5f);
  means += means * counts > totals;
  return as_uint4 (CONVERT (uchar, means));
}

static __constant long ones_then_zeros[2 * RUN / sizeof (long)] = { -1, -1, -1,
  -1, -1, -1, -1, -1 };

/* All ones in the bytes before @count, which is from BLOCK - RUN to RUN. */
INLINE Block
bytes_before (int count)
{
  return LOAD_BLOCK (
      __constant, (__constant uchar *) ones_then_zeros + RUN - count);
}

/* Gives the selected samples from @left to @right those of @line. */
INLINE void
paint (const Frame *f, int left, int right, int top, int bottom,
    const uchar *line, Ahead *ahead)
{
  const Block selected = FILL (Block, byte_mask (f->pass.selected, 0));

  NO_UNROLL
  for (int next = left; next < right; next += RUN) {
    const int x = run_for (f, next), end = AT_MOST (right - x, RUN);
    Block masks[RUN / BLOCK], means[RUN / BLOCK];

    UNROLL
    for (int i = 0; i < RUN / BLOCK; i++) {
      masks[i] = selected & ~bytes_before (next - x - i * BLOCK) &
          bytes_before (end - i * BLOCK);
      means[i] = LOAD_BLOCK (__private, line + x - left + i * BLOCK);
    }
    NO_UNROLL
    for (int y = top; y < bottom; y++) {
      look_ahead (ahead);
      UNROLL
      for (int i = 0; i < RUN / BLOCK; i++) {
        __global uchar *at = dst_row (f, y) + x + i * BLOCK;

        STORE_BLOCK (__global, at,
            blend (LOAD_BLOCK (__global, at), means[i], masks[i]));
      }
    }
  }
}

/* Does the @count rows of cells between @edges, as far as the strip goes. */
INLINE void
paint_band (const Frame *f, const KernelGrid *grid, const KernelBox *box,
    const int *edges, int count, Ahead *ahead)
{
  ushort sum_room[BAND * LINE];
  uchar line_room[BAND * LINE];
  ushort *const sums = sum_room + RUN;
  uchar *const lines = line_room + RUN;
  const int right = grid_find_sample (grid, box->right);
  int start = (box->left >> grid->x_shift) * grid->step;
  int4 heights = (int4) (edges[1], edges[2], edges[3], edges[4]) -
      (int4) (edges[0], edges[1], edges[2], edges[3]);

  heights = AT_LEAST (heights, (int4) 1);
  for (int x = box->cell_x + box->side; start < right;) {
    int last = x;

    while (last < box->right &&
        grid_find_sample (grid, last + box->side) - start <= SPAN)
      last += box->side;

    const int end = AT_MOST (grid_find_sample (grid, last), right);
    NO_UNROLL
    for (int i = 0; i < count; i++)
      sum_columns (
          f, start, end, edges[i], edges[i + 1], sums + i * LINE, ahead);
    NO_UNROLL
    for (int at = 0; x <= last; x += box->side) {
      const int next = AT_MOST (grid_find_sample (grid, x), end) - start;

      if (next > at) {
        const uint4 means =
            find_means (sums + at, next - at, heights, grid->step);

        look_ahead (ahead);
        NO_UNROLL
        for (; at < next; at += N) {
          UNROLL
          for (int i = 0; i < BAND; i++)
            STORE (__private, uchar, N, lines + i * LINE + at,
                as_uchar16 ((uint4) LANE (means, i)));
        }
        at = next;
      }
    }
    NO_UNROLL
    for (int i = 0; i < count; i++)
      paint (f, start, end, AT_LEAST (edges[i], strip_start (f)),
          AT_MOST (edges[i + 1], strip_end (f)), lines + i * LINE, ahead);
    start = end;
  }
}

INLINE void
paint_box (
    const Frame *f, const KernelGrid *grid, const KernelBox *box, Ahead *ahead)
{
  const int end = AT_MOST (grid_find_row (grid, box->bottom), f->pass.rows);
  const int last_top = AT_MOST (end, strip_end (f)) - 1;
  int edges[BAND + 1] = { grid_field_row (grid, box->top) >> grid->y_shift };
  int count = 0;

  if (end <= strip_start (f) ||
      grid_field_row (grid, box->top) >= grid_field_row (grid, box->bottom))
    return;

  for (int y = box->cell_y + box->side; edges[count] <= last_top;
       y += box->side) {
    const int bottom = AT_MOST (grid_find_row (grid, y), end);

    count += bottom > AT_LEAST (edges[count], strip_start (f));
    edges[count] = bottom;
    if (count == BAND || bottom > last_top) {
      paint_band (f, grid, box, edges, count, ahead);
      edges[count = 0] = bottom;
    }
  }
}

KERNEL (pixelate_bytes, KernelPixelateBytes)
{
  const Frame frame = THIS_FRAME;
  Ahead ahead = { src_row (&frame, strip_end (&frame)),
    src_row (&frame, AT_MOST (strip_end (&frame) + pass.strip, pass.y1)) };

  copy_strip (&frame);
  for (int i = 0; i < settings.boxes.count; i++) {
    const KernelBox box = LIST (KernelBox, &frame, settings.boxes)[i];

    paint_box (&frame, &settings.grid, &box, &ahead);
  }
}
