/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A wide Gaussian on bytes, on a CPU, at the same cost for any sigma. Over its
 * window it is a constant plus a few cosines, and the sum under each of those
 * slides on by a recurrence. Sixteen rows are filtered down, then transposed so
 * that a vector holds a column of them, filtered across, and transposed back.
 */

#define BLOCK 32

#include "sums-cpu.clh"

#define BAND COSINE_BAND

/* Sixteen sums that slide together. */
typedef struct
{
  float16 sum[COSINES], slope[COSINES];
  float16 box;
} Slide;

/* With the samples at and just beyond each end of the window. Returns the sum
 * for the next place. */
INLINE float16
slide (const KernelCosines *s, Slide *state, float16 before, float16 first,
    float16 last, float16 after)
{
  const float16 ends = first + last, beyond = before + after;

  state->box += after - first;

  float16 total = state->box * s->level;
  UNROLL
  for (int k = 0; k < COSINES; k++) {
    /* This is y[n + 1] = 2 cos (w) y[n] - y[n - 1] + ..., in a form that keeps
     * its precision for a small w. */
    state->slope[k] = multiply_add (state->sum[k], s->bend[k],
        multiply_add (ends, s->at_ends[k],
            multiply_add (beyond, s->beyond_ends[k], state->slope[k])));
    state->sum[k] += state->slope[k];
    total += state->sum[k];
  }
  return total;
}

INLINE float16
words_to_floats (Words words)
{
  return CONVERT (float, (int16) (EVEN_WORDS (words), ODD_WORDS (words)));
}

INLINE float16
bytes_to_floats (const __global uchar *at, int parity)
{
  const Block block = LOAD_BLOCK (__global, at) >> 8 * parity;

  return CONVERT (float, as_int16 ((uint16) (block & 255, block >> 16 & 255)));
}

/* Adding 2^23 leaves the rounded sum in the low bits. */
INLINE Words
floats_to_words (float16 sums, float scale)
{
  const float16 shifted = multiply_add (sums, scale, 0x1p23f);
  const float16 raised = shifted > 0x1p23f ? shifted : (float16) 0x1p23f;
  const uint16 bits = as_uint16 (raised);

  return CAST (Words, (bits.lo & 0xffff) | bits.hi << 16);
}

#define ZIP(a, b, i, j, k, l, m, n, o, p) \
  (Words) (a.i, b.i, a.j, b.j, a.k, b.k, a.l, b.l, a.m, b.m, a.n, b.n, a.o, \
      b.o, a.p, b.p)

/* Transposes the 8x8 matrices in both halves of eight vectors. */
INLINE void
transpose_halves (Words *v)
{
  UNROLL
  for (int round = 0; round < 3; round++) {
    Words zipped[8];

    UNROLL
    for (int i = 0; i < 4; i++) {
      const Words a = v[i], b = v[i + 4];

      zipped[2 * i] = ZIP (a, b, s0, s1, s2, s3, s8, s9, sa, sb);
      zipped[2 * i + 1] = ZIP (a, b, s4, s5, s6, s7, sc, sd, se, sf);
    }
    UNROLL
    for (int i = 0; i < 8; i++)
      v[i] = zipped[i];
  }
}

INLINE void
transpose (const __global Words *from, int from_pitch, __global Words *to,
    int to_pitch)
{
  NO_UNROLL
  for (int side = 0; side < 2; side++) {
    const __global ushort8 *halves = (const __global ushort8 *) from + side;
    Words v[8];

    UNROLL
    for (int i = 0; i < 8; i++)
      v[i] = (Words) (halves[2 * i * from_pitch],
          halves[2 * (i + 8) * from_pitch]);
    transpose_halves (v);
    UNROLL
    for (int i = 0; i < 8; i++)
      to[(8 * side + i) * to_pitch] = v[i];
  }
}

/* A work-group's part of the scratch buffer, and the samples that it covers. */
typedef struct
{
  int start, end;  /* of the output */
  int first, last; /* of the picture's columns that those reach */
  __global Slide *states;
  __global Words *columns, *results; /* at sample 0 */
  __global Words *square;
  __global uchar *nothing, *black; /* rows, at sample 0 */
} Room;

INLINE Room
find_room (const Frame *f)
{
  const KernelPass *pass = &f->pass;
  const int length = COSINE_LINE (pass->tile, pass->left);
  __global uchar *at = f->scratch +
      (get_group_id (1) * get_num_groups (0) + get_group_id (0)) *
          COSINE_ROOM (length);
  Room room;

  room.start = first_vector (f) + get_group_id (0) * pass->tile;
  room.end = AT_MOST (room.start + pass->tile, pass->x1);
  room.last = AT_MOST (room.end + pass->right, pass->inner);
  room.first =
      AT_MOST (AT_LEAST (room.start - pass->left, 0), room.last - BLOCK);

  const int origin = room.start - pass->left - CACHE_LINE;
  room.states = (__global Slide *) at;
  room.square = (__global Words *) (room.states + length / 16);
  room.columns = room.square + 4 * BAND - origin;
  room.results = room.columns + length;
  room.nothing = (__global uchar *) (room.results + origin + length) - origin;
  room.black = room.nothing + length;
  return room;
}

/* Slides all columns down to the rows from @y on. Rows above @top count as
 * zero, so the sums start from nothing. */
INLINE void
slide_down (const Frame *f, const KernelCosines *s, const Room *room, int top,
    int y, bool keep)
{
  const __global uchar *rows[2][BAND + 1];
  __global Slide *states = room->states;

  NO_UNROLL
  for (int i = 0; i < 2 * (BAND + 1); i++) {
    const int at = y + i / 2 + (i % 2 ? s->radius - 1 : -s->radius - 2);
    const int row = border_row (f, at);

    rows[i % 2][i / 2] = at < top ? room->nothing
        : row < 0                 ? room->black
                                  : src_row (f, row);
  }

  NO_UNROLL
  for (int next = room->first; next < room->last; next += BLOCK) {
    const int x = AT_MOST (next, room->last - BLOCK);

    NO_UNROLL
    for (int parity = 0; parity < 2; parity++) {
      Slide state = *states;
      float16 before = bytes_to_floats (rows[0][0] + x, parity);
      float16 last = bytes_to_floats (rows[1][0] + x, parity);

      NO_UNROLL
      for (int r = 0; r < BAND; r++) {
        const float16 first = bytes_to_floats (rows[0][r + 1] + x, parity);
        const float16 after = bytes_to_floats (rows[1][r + 1] + x, parity);

        PREFETCH (rows[parity][r + 1] + x + 2 * CACHE_LINE);
        room->square[r] = floats_to_words (
            slide (s, &state, before, first, last, after), SMOOTH_UNIT);
        before = first;
        last = after;
      }
      *states++ = state;
      if (keep)
        transpose (room->square, 1, room->columns + x + parity, 2);
    }
  }
}

INLINE void
extend_columns (const Frame *f, const Room *room, int start, int end)
{
  NO_UNROLL
  for (int x = start; x < end; x++) {
    const int column = *border_columns (f, x);

    room->columns[x] = column < 0 ? (Words) (stored_black (f, x) * SMOOTH_UNIT)
                                  : room->columns[column];
  }
}

/* Filters every @step-th column from @x on. */
INLINE void
slide_across (const KernelCosines *s, const Room *room, int x, int step)
{
  const int reach = s->radius * step, start = x;
  float16 before = 0.0f, last = 0.0f;
  Slide state;

  state.box = 0.0f;
  UNROLL
  for (int k = 0; k < COSINES; k++)
    state.sum[k] = state.slope[k] = 0.0f;

  NO_UNROLL
  for (x -= 2 * reach; x < room->end; x += step) {
    const float16 after = words_to_floats (room->columns[x + reach]);
    const float16 first =
        x > start ? words_to_floats (room->columns[x - reach - step]) : 0.0f;

    room->results[AT_LEAST (x, start)] =
        floats_to_words (slide (s, &state, before, first, last, after), 1.0f);
    before = first;
    last = after;
  }
}

KERNEL (convolve_cosines, KernelCosines)
{
  const Frame frame = THIS_FRAME;
  const Room room = find_room (&frame);
  const int top = strip_start (&frame), bottom = strip_end (&frame);
  const int length = COSINE_LINE (pass.tile, pass.left);
  const bool stream = should_stream (&frame, room.start);
  Selection selection;

  if (top >= bottom)
    return;

  make_selection (pass.selected, &selection);
  NO_UNROLL
  for (int i = 0; i < length / 16 * (int) (sizeof (Slide) / sizeof (float16));
       i++)
    ((__global float16 *) room.states)[i] = 0.0f;
  NO_UNROLL
  for (int x = room.first; x < room.last; x++) {
    room.nothing[x] = 0;
    room.black[x] = stored_black (&frame, x);
  }

  for (int y = top - (2 * settings.radius + BAND - 1) / BAND * BAND; y < bottom;
       y += BAND) {
    slide_down (&frame, &settings, &room, top - settings.radius, y, y >= top);
    if (y < top)
      continue;

    extend_columns (&frame, &room, room.start - pass.left, 0);
    extend_columns (&frame, &room, pass.inner, room.end + pass.right);
    NO_UNROLL
    for (int lane = 0; lane < pass.period; lane++) {
      const int step = lane % 2 ? settings.step.y : settings.step.x;

      if (lane < step && pass.selected >> (uint) (room.start + lane) % 12 & 1)
        slide_across (&settings, &room, room.start + lane, step);
    }

    NO_UNROLL
    for (int x = room.start; x < room.end; x += CACHE_LINE) {
      NO_UNROLL
      for (int i = 0; i < 4; i++)
        transpose (
            room.results + x + i / 2 * BLOCK + i % 2, 2, room.square + i, 4);
      NO_UNROLL
      for (int r = 0; r < AT_MOST (BAND, bottom - y); r++) {
        Words sums[4];

        UNROLL
        for (int i = 0; i < 4; i++)
          sums[i] = room.square[4 * r + i];
        PREFETCH (src_row (&frame, y + r) + x + 2 * CACHE_LINE);
        store_sums (
            &frame, &settings.epilogue, &selection, x, y + r, sums, 2, stream);
      }
    }
  }
}
