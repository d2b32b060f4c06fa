/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gives each cell its mean. A work-group takes a band: some cells side by side,
 * which it sums by columns, and the part of them that no other box hides. */

#include "epilogue.clh"

#define COLUMNS 1024
#define MAX_STEP 6

#if SRC_IS_FLOAT
#define COLUMN_SUM float
#define TOTAL float
#else
#define COLUMN_SUM uint
#define TOTAL ulong
#endif

typedef VECTOR (COLUMN_SUM) vcolumn;

/* Runs of rows are summed apart, which keeps a float's rounding errors small,
 * and lets bytes be summed in words. */
INLINE vcolumn
sum_columns (const Frame *f, int x, int top, int bottom)
{
#if SRC_IS_BYTES
#define RUN_SUM ushort
#else
#define RUN_SUM COLUMN_SUM
#endif
  vcolumn total = 0;

  for (int start = top; start < bottom; start += 128) {
    const int end = AT_MOST (start + 128, bottom);
    VECTOR (RUN_SUM) sum = 0;

    if (is_full_run (f, x, N)) {
      for (int y = start; y < end; y++)
        sum += CONVERT (RUN_SUM, load_at (f, src_row (f, y) + x));
    } else {
      NO_UNROLL
      for (int y = start; y < end; y++)
        sum += CONVERT (RUN_SUM, load_ragged (f, x, y, 0, 1));
    }
    total += CONVERT (COLUMN_SUM, sum);
  }
  return total;
}

INLINE float
mean_of (const KernelConvolve *s, TOTAL total, int count)
{
#if !SRC_IS_FLOAT
  if (s->exact && total < 1u << 30)
    return (2 * (uint) total + count) / (2 * (uint) count);
  if (s->exact)
    return (2 * total + count) / (2 * (ulong) count);
#endif
  return (float) total / count;
}

/* Sets means[cell * step + i] for the samples from edges[cell] + i on. */
INLINE void
find_means (const Frame *f, const KernelPixelate *s, const KernelBand *band,
    const __global int *edges, LINE_SPACE vcolumn *columns,
    LINE_SPACE TOTAL *totals, LINE_SPACE float *means)
{
  const int step = s->step, end = edges[band->cells];
  const LINE_SPACE COLUMN_SUM *sums = (LINE_SPACE COLUMN_SUM *) columns;

  for (int start = edges[0] & ~3; start < end; start += COLUMNS) {
    const int stop = AT_MOST (start + COLUMNS, end);

    GROUP_LOOP (x, start, stop)
      columns[(x - start) / N] = sum_columns (f, x, band->top, band->bottom);
    SYNC_LINES ();

    for (int cell = get_local_id (0); cell < band->cells; cell += GROUP) {
      const int left = edges[cell], right = edges[cell + 1];

      for (int i = 0; i < step; i++) {
        TOTAL total = start <= edges[0] ? 0 : totals[cell * step + i];
        int x = left + i;

        if (x < start)
          x += (start - x + step - 1) / step * step;
        NO_UNROLL
        for (; x < AT_MOST (right, stop); x += step)
          total += sums[x - start];
        totals[cell * step + i] = total;

        const int width = (uint) (right - left - i + step - 1) / step;
        if (stop == end)
          means[cell * step + i] = mean_of (&s->convolve, total,
              AT_LEAST (width, 1) * (band->bottom - band->top));
      }
    }
    SYNC_LINES ();
  }
}

/* Fills @line, from sample @start to @stop, with the means. */
INLINE void
spread_means (const KernelPixelate *s, const KernelBand *band,
    const __global int *edges, const LINE_SPACE float *means, int start,
    int stop, LINE_SPACE float *line)
{
  for (int cell = get_local_id (0); cell < band->cells; cell += GROUP) {
    const int first = AT_LEAST (edges[cell], start);
    const int last = AT_MOST (edges[cell + 1], stop);
    int i = first == edges[cell] ? 0 : (first - edges[cell]) % s->step;

    NO_UNROLL
    for (int x = first; x < last; x++, i = i + 1 == s->step ? 0 : i + 1)
      line[x - start] = means[cell * s->step + i];
  }
}

#if CPU_VARIANT && SRC_IS_BYTES

/* Paints plain means, with no sample stored on its own. FALSE if they are not
 * plain, or too few. */
INLINE bool
paint_bytes (const Frame *f, const KernelConvolve *s, int start, int stop,
    const float *line)
{
  const int first = AT_LEAST (start, f->pass.x0);

  if (!s->exact || f->pass.scatter || stop - first < N ||
      any (s->offset != 0.0f))
    return false;

  for (int next = first; next < stop; next += N) {
    const int x = AT_MOST (next, stop - N);
    const uchar16 mask = as_uchar16 (byte_mask (f->pass.selected, x));
    const uchar16 codes =
        encode_8 (CONVERT (int, LOAD (__private, float, N, line + x - start))) &
        mask;

    NO_UNROLL
    for (int y = f->pass.y0; y < f->pass.y1; y++)
      STORE (__global, uchar, N, dst_row (f, y) + x,
          codes | (load_at (f, src_row (f, y) + x) & ~mask));
  }
  return true;
}

#else
#define paint_bytes(f, s, start, stop, line) false
#endif

KERNEL (pixelate, KernelPixelate)
{
  LINE_SPACE vcolumn columns[COLUMNS / N];
  LINE_SPACE TOTAL totals[PIXELATE_CELLS * MAX_STEP];
  LINE_SPACE float means[PIXELATE_CELLS * MAX_STEP];
  LINE_SPACE float *const line = (LINE_SPACE float *) columns;
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings.convolve;

  FOR_EACH_ITEM (item, settings.bands) {
    const KernelBand band = LIST (KernelBand, &frame, settings.bands)[item];
    const __global int *edges =
        LIST (int, &frame, settings.edges) + band.first_edge;
    const Frame seen = frame_in (&frame, band.area);

    find_means (&frame, &settings, &band, edges, columns, totals, means);
    for (int start = first_vector (&seen); start < seen.pass.x1;
         start += COLUMNS) {
      const int stop = AT_MOST (start + COLUMNS, seen.pass.x1);

      spread_means (&settings, &band, edges, means, start, stop, line);
      SYNC_LINES ();
      if (!paint_bytes (&seen, &s, start, stop, line)) {
        for (int y = seen.pass.y0; y < seen.pass.y1; y++) {
          GROUP_LOOP (x, start, stop) {
            const vsrc in = load_own (&seen, x, y);
            const vfloat mean = LOAD (LINE_SPACE, float, N, line + x - start) +
                REPEAT4 (s.offset);

            store (&seen, x, y, mean, in);
          }
        }
      }
      SYNC_LINES ();
    }
  }
}
