/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gives each cell its mean, a band at a time: some cells side by side, which
 * are summed by columns. The list has the uppermost box first. On a GPU, the
 * parts to paint do not overlap. */

#define WIDE_BLOCKS

#define MORE_BUFFERS(each) each (SOURCE, src1) each (SOURCE, src2)

#include "../stages/planes.clh"
#include "arguments.h"

/* The columns and rows that are summed at once: whole pixels of any step, and
 * few enough to keep a float's rounding errors small. */
#define COLUMNS (SRC_IS_FLOAT ? 192 : PIXELATE_COLUMNS)
#define ROWS 128
#define MAX_STEP 6
/* Vectors of columns that a work-item sums at once. */
#define SUMS (CPU_VARIANT ? 2 * PARTS : 1)
#define RUN (SUMS * N)

#if SRC_IS_FLOAT
#define COLUMN_SUM float
#define TOTAL float
#else
#define COLUMN_SUM uint
#define TOTAL ulong
#endif

#if SRC_IS_BYTES
#define SHORT_SUM ushort
#else
#define SHORT_SUM COLUMN_SUM
#endif

typedef VECTOR (COLUMN_SUM) vcolumn;
typedef VECTOR (SHORT_SUM) vshortsum;

typedef struct
{
  const LINE_SPACE int *edges;
  /* At cell * step + i: the samples in a row, of those from edges[cell] + i. */
  const LINE_SPACE int *widths;
  int cells, top, bottom;
} Band;

/* The next strip's input, which a CPU fetches while it paints this one. */
typedef struct
{
  const __global uchar *next, *end;
} Ahead;

INLINE void
look_ahead (Ahead *ahead)
{
  if (CPU_VARIANT && ahead->next < ahead->end) {
    PREFETCH (ahead->next);
    ahead->next += CACHE_LINE;
  }
}

/* Whether a word holds whole pixels. */
INLINE bool
fills_words (int step)
{
  return step <= PARTS && step != 3;
}

INLINE vshortsum
to_terms (const Frame *f, vsrc stored)
{
#if SRC_BITS == 16
  return decode (f, CONVERT (uint, stored));
#else
  return CONVERT (SHORT_SUM, stored);
#endif
}

/* The run at @x, as far as the pass's rectangle goes. */
INLINE void
sum_columns (const Frame *f, int x, int top, int bottom,
    LINE_SPACE COLUMN_SUM *line, Ahead *ahead)
{
  const bool is_full = is_full_run (f, x, RUN);
  vcolumn totals[SUMS] = { 0 };

  NO_UNROLL
  for (int start = top; start < bottom; start += ROWS) {
    vshortsum sums[SUMS] = { 0 };

    NO_UNROLL
    for (int y = start; y < AT_MOST (start + ROWS, bottom); y++) {
      const __global SRC *at = src_row (f, y) + x;

      look_ahead (ahead);
      if (is_full) {
        UNROLL
        for (int i = 0; i < SUMS; i++)
          sums[i] += to_terms (f, LOAD (__global, SRC, N, at + i * N));
      } else {
        vsrc gathered[SUMS] = { 0 };

        NO_UNROLL
        for (int i = 0; i < AT_MOST (f->pass.x1 - x, RUN); i++)
          ((SRC *) gathered)[i] = at[i];
        UNROLL
        for (int i = 0; i < SUMS; i++)
          sums[i] += to_terms (f, gathered[i]);
      }
    }
    UNROLL
    for (int i = 0; i < SUMS; i++)
      totals[i] += CONVERT (COLUMN_SUM, sums[i]);
  }
  UNROLL
  for (int i = 0; i < SUMS; i++)
    STORE (LINE_SPACE, COLUMN_SUM, N, line + i * N, totals[i]);
}

/* As they are stored. */
INLINE vsrc
divide_totals (const Frame *f, const KernelPixelate *s,
    const LINE_SPACE TOTAL *totals, vint counts)
{
  const VECTOR (TOTAL) sums = LOAD (LINE_SPACE, TOTAL, N, totals);

#if SRC_IS_FLOAT
  return sums / CONVERT (float, counts) + REPEAT4 (s->bias);
#else
  vfloat means = (CONVERT (float, CONVERT (int, sums >> 24)) * 0x1p24f +
                     CONVERT (float, CONVERT (int, sums & 0xffffff))) /
      CONVERT (float, counts);

  if (s->exact)
    means = CONVERT (float,
        round_quotient (
            CONVERT (uint, sums), CONVERT (int, means + 0.5f), counts));
  return CONVERT (SRC,
      encode (f, AS (uint, quantise (means + REPEAT4 (s->bias), f->pass.top))));
#endif
}

#if CPU_VARIANT && SRC_IS_BYTES
/* Sums @count columns by their place in a pixel of 1, 2 or 4 samples. A quarter
 * of them fit a word at any height. */
INLINE ulong4
sum_by_vectors (const uint *columns, int count, int step)
{
  const int8 lanes = (int8) (0, 1, 2, 3, 4, 5, 6, 7);
  uint8 eight = 0;

  NO_UNROLL
  for (int x = 0; x < count; x += 8)
    eight +=
        LOAD (__private, uint, 8, columns + x) & as_uint8 (lanes < count - x);

  ulong4 sums = CONVERT_TO (ulong4, eight.lo + eight.hi);
  if (step < 4)
    sums += sums.zwxy;
  return step < 2 ? sums + sums.yxwz : sums;
}
#endif

/* Sets means[cell * step + i] for the samples from edges[cell] + i on. */
INLINE void
find_means (const Frame *f, const KernelPixelate *s, const Band *band,
    LINE_SPACE COLUMN_SUM *columns, LINE_SPACE TOTAL *totals,
    LINE_SPACE SRC *means, Ahead *ahead)
{
  const LINE_SPACE int *edges = band->edges;
  const int step = f->pass.step.x, end = edges[band->cells];

  for (int start = edges[0]; start < end; start += COLUMNS) {
    const int stop = AT_MOST (start + COLUMNS, end);

    FOR_EACH_RUN (next, start, stop, RUN) {
      /* A CPU steps back from the end of a row, to load whole vectors. */
      const int x = CPU_VARIANT
          ? AT_LEAST (AT_MOST (next, f->pass.x1 - RUN), f->pass.x0)
          : next;

      sum_columns (f, x, band->top, band->bottom, columns + (x - start), ahead);
    }
    SYNC_LINES ();

#if CPU_VARIANT && SRC_IS_BYTES
    if (fills_words (step) && end - edges[0] <= COLUMNS) {
      /* A CPU takes the cells in turn, so each may run on over the next. */
      NO_UNROLL
      for (int cell = 0; cell < band->cells; cell++) {
        look_ahead (ahead);
        STORE (__private, ulong, 4, totals + cell * step,
            sum_by_vectors (columns + (edges[cell] - start),
                edges[cell + 1] - edges[cell], step));
      }
      break;
    }
#endif
    for (int cell = WORK_ITEM; cell < band->cells; cell += GROUP) {
      const int left = edges[cell];
      const int first = AT_LEAST (left, start) - start,
                last = AT_MOST (edges[cell + 1], stop) - start;

      NO_UNROLL
      for (int i = 0; i < step; i++) {
        TOTAL sum = 0;

        NO_UNROLL
        for (int x = first + i; x < last; x += step)
          sum += columns[x];
        totals[cell * step + i] =
            left >= start ? sum : totals[cell * step + i] + sum;
      }
    }
    SYNC_LINES ();
  }

  GROUP_LOOP (i, 0, band->cells * step)
    STORE (LINE_SPACE, SRC, N, means + i,
        divide_totals (f, s, totals + i,
            LOAD (LINE_SPACE, int, N, band->widths + i) *
                (band->bottom - band->top)));
  SYNC_LINES ();
}

/* Fills @line, from sample @start to @stop, with the means. */
INLINE void
spread_means (const Frame *f, const Band *band, const LINE_SPACE SRC *means,
    int start, int stop, LINE_SPACE SRC *line, Ahead *ahead)
{
  const LINE_SPACE int *edges = band->edges;
  const int step = f->pass.step.x;
  const uint pixel_mask = UINT_MAX >> (uint) (32 - step * SRC_BITS);
  const uint repeater = UINT_MAX / pixel_mask;

  NO_UNROLL
  for (int cell = WORK_ITEM; cell < band->cells; cell += GROUP) {
    const int first = AT_LEAST (edges[cell], start);
    const int last = AT_MOST (edges[cell + 1], stop);
    int i = first == edges[cell] ? 0 : (first - edges[cell]) % step;

    look_ahead (ahead);
    /* Here too a cell may run on over the next. */
    if (CPU_VARIANT && fills_words (step) && i == 0) {
      union
      {
        SRC samples[PARTS];
        uint bits;
      } word;

      FOR_EACH_PART (p)
        word.samples[p] = means[cell * step + p];
      word.bits = (word.bits & pixel_mask) * repeater;
      NO_UNROLL
      for (int x = first; x < last; x += BLOCK_SAMPLES)
        STORE_BLOCK (LINE_SPACE, line + (x - start), (Block) word.bits);
      continue;
    }

    NO_UNROLL
    for (int x = first; x < last; x++, i = i + 1 == step ? 0 : i + 1)
      line[x - start] = means[cell * step + i];
  }
}

/* All ones in the first @count samples of a block. */
INLINE Block
first_samples (int count)
{
  const vint bits = (count - LANE_NUMBERS * PARTS) * SRC_BITS;

  return AS (uint,
      bits >= 32     ? (vint) -1
          : bits > 0 ? ((vint) 1 << bits) - 1
                     : (vint) 0);
}

/* Gives the selected samples of left, top, right and bottom @area those of
 * @line, which has a block to spare at its end. */
INLINE void
paint (const Frame *f, int4 area, const LINE_SPACE SRC *line, Ahead *ahead)
{
  int x = area.x;

#if CPU_VARIANT
  /* With nothing to keep, the last block may step back over the one before. */
  if (f->pass.selected == UINT_MAX && area.z - x >= BLOCK_SAMPLES) {
    NO_UNROLL
    for (int next = x; next < area.z; next += BLOCK_SAMPLES) {
      const int at = AT_MOST (next, area.z - BLOCK_SAMPLES);
      const Block means = LOAD_BLOCK (LINE_SPACE, line + (at - x));

      NO_UNROLL
      for (int y = area.y; y < area.w; y++) {
        look_ahead (ahead);
        STORE_BLOCK (__global, dst_row (f, y) + at, means);
      }
    }
    return;
  }

  /* The strip is this group's own, so it may rewrite the samples beside. */
  NO_UNROLL
  for (; x < area.z && x + BLOCK_SAMPLES <= f->pass.x1; x += BLOCK_SAMPLES) {
    const Block means = LOAD_BLOCK (LINE_SPACE, line + (x - area.x));
    const Block mask = selection_at (f, x) & first_samples (area.z - x);

    NO_UNROLL
    for (int y = area.y; y < area.w; y++) {
      __global SRC *at = dst_row (f, y) + x;

      look_ahead (ahead);
      STORE_BLOCK (
          __global, at, blend (LOAD_BLOCK (__global, at), means, mask));
    }
  }
#endif
  NO_UNROLL
  FOR_EACH_RUN (i, x, area.z, 1) {
    NO_UNROLL
    for (int y = area.y; y < area.w && is_selected (f, i); y++)
      dst_row (f, y)[i] = line[i - area.x];
  }
}

/* Fills those lists of a Band. */
INLINE void
list_cells (const Frame *f, const KernelCellAxis *across, LINE_SPACE int *edges,
    LINE_SPACE int *widths)
{
  const uint step = f->pass.step.x;

  if (WORK_ITEM == 0)
    edges[0] = across->start;
  NO_UNROLL
  FOR_EACH_RUN (cell, 0, across->cells, 1) {
    const int right = cell_start (across, cell + 1);
    const uint samples = right - cell_start (across, cell);

    edges[cell + 1] = right;
    NO_UNROLL
    for (uint i = 0; i < step; i++)
      widths[cell * step + i] = samples / step + (i < samples % step);
  }
  SYNC_LINES ();
}

KERNEL (pixelate, KernelPixelatePlanes)
{
  LINE_SPACE COLUMN_SUM room[RUN + COLUMNS + RUN]
      __attribute__ ((aligned (BLOCK)));
  LINE_SPACE int edges[PIXELATE_CELLS + 1];
  LINE_SPACE TOTAL totals[PIXELATE_CELLS * MAX_STEP];
  LINE_SPACE int widths[PIXELATE_CELLS * MAX_STEP];
  LINE_SPACE SRC means[PIXELATE_CELLS * MAX_STEP];
  LINE_SPACE COLUMN_SUM *const columns = room + RUN;
  LINE_SPACE SRC *const line = (LINE_SPACE SRC *) columns;
  const KernelPixelate *s = &settings.own;
  Selection selection;
  DECLARE_FRAME (frame);

  if (CPU_VARIANT && turn_to_next_plane (&frame, &settings.next, src1, src2))
    s = &settings.next_own;
  make_selection (&frame, selection);

#if CPU_VARIANT
  /* It copies its strip, and paints that while it is in the cache. */
  const int top = strip_start (&frame), bottom = strip_end (&frame);
  Ahead ahead = { (const __global uchar *) src_row (&frame, bottom),
    (const __global uchar *) src_row (
        &frame, AT_MOST (bottom + pass.strip, frame.pass.y1)) };

  copy_area (&frame, (int4) (frame.pass.x0, top, frame.pass.x1, bottom));
  for (int item = s->cells.count; item-- > 0;) {
#else
  const int top = 0, bottom = INT_MAX;
  Ahead ahead;

  FOR_EACH_ITEM (&frame, item, s->cells) {
#endif
    const KernelCells cells = LIST (KernelCells, &frame, s->cells)[item];
    const int4 area = (int4) (cells.area.x, AT_LEAST (cells.area.y, top),
        cells.area.z, AT_MOST (cells.area.w, bottom));

    if (area.y >= area.w)
      continue;
    list_cells (&frame, &cells.across, edges, widths);
    for (int row = frame.group.x; row < cells.down.cells;
         row += frame.groups.x) {
      const Band band = { edges, widths, cells.across.cells,
        cell_start (&cells.down, row), cell_start (&cells.down, row + 1) };
      const int first = AT_LEAST (band.top, area.y),
                last = AT_MOST (band.bottom, area.w);

      if (first >= last)
        continue;
      find_means (&frame, s, &band, columns, totals, means, &ahead);
      for (int start = area.x; start < area.z; start += COLUMNS) {
        const int stop = AT_MOST (start + COLUMNS, area.z);

        spread_means (&frame, &band, means, start, stop, line, &ahead);
        SYNC_LINES ();
        paint (&frame, (int4) (start, first, stop, last), line, &ahead);
        SYNC_LINES ();
      }
    }
  }
}
