/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A box of integer samples, at the same cost for any size: running sums down
 * the columns, then differences of prefix sums along the row. The sums may
 * wrap, because their differences fit 32 bits. */

#if !SRC_IS_FLOAT

/* Zeros before each line, for the shifted reads of prefix_sums(). A CPU's are
 * enough for its longest span; a GPU's reads stop at them. */
#define BOX_ZEROS (CPU_SHAPE ? 3 * N : N)
#define BOX_STRIDE (BOX_ZEROS + BOX_LINE)
#define BACK(i, distance) \
  (CPU_SHAPE ? (i) - (distance) : AT_LEAST ((i) - (distance), -N))

/* On a CPU, one sweep finishes the prefix sums once their span is a whole
 * number of vectors. */
#define CAN_SWEEP(span) (CPU_SHAPE && (span) % N == 0)

/* Sums every @step-th entry of @from up to each place. Uses both lines, and
 * returns the one with the result. */
INLINE LINE_SPACE uint *
prefix_sums (LINE_SPACE uint *from, LINE_SPACE uint *to, int length, int step)
{
  for (int span = step; span < length; span *= 4) {
    const bool last = CAN_SWEEP (4 * span);
    vuint previous = 0;

    GROUP_LOOP (i, 0, length) {
      vuint sum = LOAD (LINE_SPACE, uint, N, from + i);

      UNROLL
      for (int k = 1; k < 4; k++)
        sum += LOAD (LINE_SPACE, uint, N, from + BACK (i, k * span));
      /* Reading back what was just stored would stall. */
      if (last && 4 * span == N)
        sum += previous;
      else if (last)
        sum += LOAD (LINE_SPACE, uint, N, to + BACK (i, 4 * span));
      previous = sum;
      STORE (LINE_SPACE, uint, N, to + i, sum);
    }
    SYNC_LINES ();

    LINE_SPACE uint *const done = to;
    to = from;
    from = done;
    if (last)
      break;
  }
  return from;
}

/* The prefix sums follow the sparser grid, so a denser one takes two. */
INLINE vuint
sum_across (const KernelConvolve *s, const LINE_SPACE uint *prefix, int step)
{
  const LINE_SPACE uint *last = prefix + s->box_right * step;
  const LINE_SPACE uint *before = prefix - (s->box_left + 1) * step;
  vuint sum =
      LOAD (LINE_SPACE, uint, N, last) - LOAD (LINE_SPACE, uint, N, before);

  if (step < AT_LEAST (s->step.x, s->step.y))
    sum += LOAD (LINE_SPACE, uint, N, last - step) -
        LOAD (LINE_SPACE, uint, N, before - step);
  return sum;
}

INLINE void
store_box (const Frame *f, const KernelConvolve *s, int x, int y,
    const LINE_SPACE uint *prefix)
{
  vuint sum = sum_across (s, prefix, s->step.x);

  if (s->step.x != s->step.y)
    sum = (LANE_NUMBERS & 1) == 0 ? sum : sum_across (s, prefix, s->step.y);

  const vuint flat =
      CONVERT (uint, REPEAT4 (f->pass.zero)) * (uint) s->whole_total;
#if SRC_BITS == 8
  const vfloat about_zero = CONVERT (float, AS (int, sum - flat));
#else
  const vfloat size = CONVERT (float, sum < flat ? flat - sum : sum - flat);
  const vfloat about_zero = sum < flat ? -size : size;
#endif
  store_sum (f, s, x, y, about_zero, sum - flat, load_own (f, x, y));
}

#ifdef HAS_AVX2

/* The mean of the box at each of N places. */
INLINE int16
box_codes (const KernelConvolve *s, const LINE_SPACE uint *prefix, uint16 flat)
{
  const uint16 sum = sum_across (s, prefix, s->step.x) - flat;
  const float16 about_zero = CONVERT (float, as_int16 (sum));
  const float16 offset = REPEAT4 (s->offset);

  return CONVERT (int,
      s->exact
          ? exact_quotient (s, about_zero, sum) + offset
          : multiply_add (about_zero, s->reciprocal, offset + JUST_UNDER_HALF));
}

/* Stores whole blocks of a plain box from the start of @tile on, and returns
 * where it stopped. */
INLINE int
store_box_blocks (const Frame *f, const KernelConvolve *s, const Block *masks,
    Tile tile, int y, const LINE_SPACE uint *prefix)
{
  const KernelPass *pass = &f->pass;
  const uint16 flat =
      CONVERT (uint, REPEAT4 (pass->zero)) * (uint) s->whole_total;
  int x = tile.start;

  if (s->absolute || s->strength != 1.0f || s->step.x != s->step.y ||
      pass->neutral || pass->scatter || !keeps_integers (f) || x < pass->x0)
    return x;

  for (; x + BLOCK <= tile.end; x += BLOCK)
    store_block (dst_row (f, y) + x,
        blend (load_block (src_row (f, y) + x),
            narrow_in_order (box_codes (s, prefix + x, flat),
                box_codes (s, prefix + x + N, flat)),
            block_mask (masks, x, 0)));
  return x;
}

#endif

INLINE void
slide_vector (vsrc entering, vsrc leaving, vuint *column, LINE_SPACE uint *line)
{
  const vuint sum = *column + CONVERT (uint, entering);

  STORE (LINE_SPACE, uint, N, line, sum);
  *column = sum - CONVERT (uint, leaving);
}

/* Vectors that a work-item takes after one test: a cache line's, on a CPU. */
#define SLIDE_RUN (CPU_SHAPE ? 4 : 1)

/* Moves the column sums down a row, and leaves this row's in @line. */
INLINE void
slide_columns (const Frame *f, int origin, int length, int y, vuint *columns,
    LINE_SPACE uint *line)
{
  const int bottom = y + f->pass.below, top = y - f->pass.above;
  const int bottom_row = border_row (f, bottom), top_row = border_row (f, top);
  const int end = bottom_row < 0 || top_row < 0
      ? -1
      : AT_MOST (f->pass.inner - origin, length);

  GROUP_LOOP (i, 0, length) {
    const int x = origin + i;

    if (x < 0 || i + SLIDE_RUN * N > end) {
      slide_vector (load_bordered (f, x, bottom), load_bordered (f, x, top),
          columns++, line + i);
      continue;
    }
    PREFETCH (src_row (f, bottom_row + 1) + x);
    PREFETCH (src_row (f, top_row + 1) + x);
    UNROLL
    for (int k = 0; k < SLIDE_RUN * N; k += N)
      slide_vector (load_at (f, src_row (f, bottom_row) + x + k),
          load_at (f, src_row (f, top_row) + x + k), columns++, line + i + k);
    i += (SLIDE_RUN - 1) * N;
  }
}

KERNEL (convolve_box)
{
  LINE_SPACE vuint storage[2 * BOX_STRIDE / N];
  LINE_SPACE uint *const line = (LINE_SPACE uint *) storage + BOX_ZEROS;
  vuint columns[BOX_LINE / N / GROUP];
  const Frame frame = THIS_FRAME;
  const KernelConvolve s = settings.convolve;
  const Tile tile = this_tile (&frame);
  const int origin = tile.start - pass.left;
  const int first = strip_start (&frame);

#ifdef HAS_AVX2
  Block masks[N_BLOCK_MASKS];

  make_block_masks (pass.selected, masks);
#endif
  GROUP_LOOP (i, 0, BOX_ZEROS)
    storage[i / N] = storage[(BOX_STRIDE + i) / N] = 0;

  GROUP_LOOP (i, 0, tile.line_length)
    columns[i / (N * GROUP)] = 0;
  for (int y = first - pass.above; y < first + pass.below; y++) {
    GROUP_LOOP (i, 0, tile.line_length)
      columns[i / (N * GROUP)] +=
          CONVERT (uint, load_bordered (&frame, origin + i, y));
  }

  FOR_EACH_ROW (&frame, y) {
    slide_columns (&frame, origin, tile.line_length, y, columns, line);
    SYNC_LINES ();

    const LINE_SPACE uint *prefix = prefix_sums (line, line + BOX_STRIDE,
        tile.line_length, AT_LEAST (s.step.x, s.step.y));
#ifdef HAS_AVX2
    const int rest =
        store_box_blocks (&frame, &s, masks, tile, y, prefix - origin);
#else
    const int rest = tile.start;
#endif
    GROUP_LOOP (x, rest, tile.end)
      store_box (&frame, &s, x, y, prefix + x - origin);
    SYNC_LINES ();
  }
}

#endif
