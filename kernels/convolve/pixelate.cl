/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gives each cell its mean, a band at a time: some cells side by side, which
 * are summed by columns, and the part of them that no other box hides. */

#include "../stages/write.clh"
#include "arguments.h"

#define COLUMNS 1024
#define MAX_STEP 6
/* Runs are summed apart, which keeps a float's rounding errors small. */
#define SHORT_RUN 128
/* Vectors of columns that a work-item sums at once. */
#define SUMS (CPU_VARIANT ? 4 : 1)
#define RUN (SUMS * N)

#if SRC_IS_FLOAT
#define COLUMN_SUM float
#define TOTAL float
#else
#define COLUMN_SUM uint
#define TOTAL ulong
#endif

typedef VECTOR (COLUMN_SUM) vcolumn;

DEFINE_WRITE_SAMPLES (write_line, LINE_SPACE, false)

INLINE vcolumn
to_terms (const Frame *f, vsrc stored)
{
#if SRC_IS_FLOAT
  return stored;
#else
  return decode (f, CONVERT (uint, stored));
#endif
}

/* The run at @x, as far as the pass's rectangle goes. */
INLINE void
sum_columns (
    const Frame *f, int x, int top, int bottom, LINE_SPACE COLUMN_SUM *line)
{
  const bool is_full = is_full_run (f, x, RUN);
  vcolumn totals[SUMS] = { 0 };

  NO_UNROLL
  for (int start = top; start < bottom; start += SHORT_RUN) {
    vcolumn sums[SUMS] = { 0 };

    NO_UNROLL
    for (int y = start; y < AT_MOST (start + SHORT_RUN, bottom); y++) {
      const __global SRC *at = src_row (f, y) + x;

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
      totals[i] += sums[i];
  }
  UNROLL
  for (int i = 0; i < SUMS; i++)
    STORE (LINE_SPACE, COLUMN_SUM, N, line + i * N, totals[i]);
}

/* As it is stored, for position @x. */
INLINE SRC
find_mean (
    const Frame *f, const KernelPixelate *s, TOTAL total, int count, int x)
{
  const float bias = LANE (s->bias, x & 3);

#if SRC_IS_FLOAT
  return total / count + bias;
#else
  const float mean = !s->exact ? (float) total / count
      : total < 1u << 30       ? (2 * (uint) total + count) / (2 * (uint) count)
                               : (2 * total + count) / (2 * (ulong) count);

  return encode (f, AS (uint, quantise (mean + bias, f->pass.top))).x;
#endif
}

/* Sets means[cell * step + i] for the samples from edges[cell] + i on. */
INLINE void
find_means (const Frame *f, const KernelPixelate *s, const KernelBand *band,
    const __global int *edges, LINE_SPACE COLUMN_SUM *columns,
    LINE_SPACE TOTAL *totals, LINE_SPACE SRC *means)
{
  const int step = f->pass.step.x, end = edges[band->cells];

  for (int start = edges[0]; start < end; start += COLUMNS) {
    const int stop = AT_MOST (start + COLUMNS, end);

    FOR_EACH_RUN (x, start, stop, RUN)
      sum_columns (f, x, band->top, band->bottom, columns + (x - start));
    SYNC_LINES ();

    for (int cell = get_local_id (0); cell < band->cells; cell += GROUP) {
      const int left = edges[cell], right = edges[cell + 1];

      NO_UNROLL
      for (int i = 0; i < step; i++) {
        TOTAL total = start == edges[0] ? 0 : totals[cell * step + i];
        int x = left + i;

        if (!is_selected (f, x))
          continue;
        if (x < start)
          x += (start - x + step - 1) / step * step;
        NO_UNROLL
        while (x < AT_MOST (right, stop)) {
          const int run_end = AT_MOST (x + SHORT_RUN, AT_MOST (right, stop));
          TOTAL sum = 0;

          NO_UNROLL
          for (; x < run_end; x += step)
            sum += columns[x - start];
          total += sum;
        }
        totals[cell * step + i] = total;

        const int width = (uint) (right - left - i + step - 1) / step;
        if (stop == end)
          means[cell * step + i] = find_mean (f, s, total,
              AT_LEAST (width, 1) * (band->bottom - band->top), left + i);
      }
    }
    SYNC_LINES ();
  }
}

/* Fills @line, from sample @start to @stop, with the means. */
INLINE void
spread_means (const Frame *f, const KernelBand *band, const __global int *edges,
    const LINE_SPACE SRC *means, int start, int stop, LINE_SPACE SRC *line)
{
  const int step = f->pass.step.x;

  for (int cell = get_local_id (0); cell < band->cells; cell += GROUP) {
    const int first = AT_LEAST (edges[cell], start);
    const int last = AT_MOST (edges[cell + 1], stop);
    int i = first == edges[cell] ? 0 : (first - edges[cell]) % step;

    /* A CPU takes the cells in turn, so each may run on over the next. */
    if (CPU_VARIANT && step <= PARTS && step != 3 && i == 0) {
      union
      {
        SRC samples[PARTS];
        uint bits;
      } word;

      FOR_EACH_PART (p)
        word.samples[p] = means[cell * step + (p & step - 1)];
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

KERNEL (pixelate, KernelPixelate)
{
  LINE_SPACE COLUMN_SUM columns[COLUMNS + N] __attribute__ ((aligned (BLOCK)));
  LINE_SPACE TOTAL totals[PIXELATE_CELLS * MAX_STEP];
  LINE_SPACE SRC means[PIXELATE_CELLS * MAX_STEP];
  LINE_SPACE SRC *const line = (LINE_SPACE SRC *) columns;
  DECLARE_WRITING_FRAME (frame);

#if CPU_VARIANT
  /* It copies its strip, and paints that while it is in the cache. */
  const int top = strip_start (&frame), bottom = strip_end (&frame);

  copy_area (&frame, (int4) (pass.x0, top, pass.x1, bottom));
  for (int item = 0; item < settings.bands.count; item++) {
#else
  const int top = 0, bottom = INT_MAX;

  FOR_EACH_ITEM (item, settings.bands) {
#endif
    const KernelBand band = LIST (KernelBand, &frame, settings.bands)[item];
    const __global int *edges =
        LIST (int, &frame, settings.edges) + band.first_edge;
    const int4 area = band.area;

    if (area.w <= top || area.y >= bottom)
      continue;
    find_means (&frame, &settings, &band, edges, columns, totals, means);
    for (int start = area.x; start < area.z; start += COLUMNS) {
      const int stop = AT_MOST (start + COLUMNS, area.z);

      spread_means (&frame, &band, edges, means, start, stop, line);
      SYNC_LINES ();
      NO_UNROLL
      for (int y = AT_LEAST (area.y, top); y < AT_MOST (area.w, bottom); y++)
        write_line (&frame, line - start, start, stop, y);
      SYNC_LINES ();
    }
  }
}
