/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sliding cosines on a CPU. A band of rows is filtered down, then transposed so
 * that a vector holds a column of it, filtered across, and transposed back.
 */

#define SLIDING vfloat

#include "../stages/transpose.clh"
#include "cosines.clh"

#define BAND N

INLINE vfloat
load_part (const __global uchar *at, uint part)
{
  const Block block = LOAD_BLOCK (__global, at);

#ifdef X86
  const Block places = 0x80808000 + AS (uint, LANE_NUMBERS % 4 * 4) + part;

  return CONVERT (
      float, CAST (vint, X86 (pshufb) (RAW (char, block), RAW (char, places))));
#else
  return part_values (block, part);
#endif
}

/* Whether any of the samples @x, @x + 4 and so on is. */
INLINE bool
is_part_selected (const Frame *f, int x)
{
  return f->pass.selected >> (x & 3) & 0x111;
}

/* A square whose rows are a pitch of vectors apart. */
INLINE void
move_transposed (const __global vfloat *from, int from_pitch,
    __global vfloat *to, int to_pitch)
{
  vfloat rows[N], columns[N];

  UNROLL
  for (int i = 0; i < N; i++)
    rows[i] = from[i * from_pitch];
  transpose (rows, columns);
  UNROLL
  for (int i = 0; i < N; i++)
    to[i * to_pitch] = columns[i];
}

/* A work-group's part of the scratch buffer, and the samples that it covers. */
typedef struct
{
  int start, end;  /* of the output */
  int first, last; /* of the picture's columns that those reach */
  __global Slide *states;
  __global vfloat *columns, *results; /* at sample 0 */
  __global vfloat *square;
  __global uchar *nothing, *black; /* rows, at sample 0 */
} Room;

INLINE Room
find_room (const Frame *f)
{
  const KernelPass *pass = &f->pass;
  const int length = COSINE_LINE (pass->tile, pass->left);
  __global uchar *at =
      f->scratch + (size_t) group_number (f) * COSINE_ROOM (length);
  Room room;

  room.start = tile_start (f);
  room.end = tile_end (f);
  room.last = AT_MOST (AT_LEAST (room.end + pass->right, BLOCK), pass->inner);
  room.first =
      AT_MOST (AT_LEAST (room.start - pass->left, 0), room.last - BLOCK);

  const int origin = room.start - pass->left - CACHE_LINE;
  room.states = (__global Slide *) at;
  room.square = (__global vfloat *) (room.states + length / BAND);
  room.columns = room.square + CACHE_LINE - origin;
  room.results = room.columns + length;
  room.nothing = (__global uchar *) (room.results + origin + length) - origin;
  room.black = room.nothing + length;
  return room;
}

/* Slides the columns @first to @last down to the rows from @y on; they are read
 * @shift samples away. Rows above @top count as zero, so the sums start from
 * nothing. Returns the next free state. */
INLINE __global Slide *
slide_down (const Frame *f, const KernelCosines *s, const Room *room,
    __global Slide *states, int first, int last, int shift, int top, int y)
{
  const __global uchar *rows[2][BAND + 1];

  NO_UNROLL
  for (int i = 0; i < 2 * (BAND + 1); i++) {
    const int at = y + i / 2 + (i % 2 ? s->radius - 1 : -s->radius - 2);
    const int row = border_row (f, at);

    rows[i % 2][i / 2] = at < top ? room->nothing
        : row < 0                 ? room->black
                                  : src_row (f, row) + shift;
  }

  NO_UNROLL
  for (int i = 0; first + i / PARTS * BLOCK < last; i++, states++) {
    const uint part = i % PARTS;
    const int x = AT_MOST (first + i / PARTS * BLOCK, last - BLOCK);

    /* Each row once for each cache line. */
    UNROLL
    for (int r = 0; r < BAND; r += PARTS * LINE_BLOCKS) {
      const uint ahead = r + (uint) i % (PARTS * LINE_BLOCKS) + 1;

      PREFETCH (rows[0][ahead] + x + 4 * CACHE_LINE);
      PREFETCH (rows[1][ahead] + x + 4 * CACHE_LINE);
    }
    if (!is_part_selected (f, x + shift + part))
      continue;

    Slide state = *states;
    vfloat before = load_part (rows[0][0] + x, part),
           bottom = load_part (rows[1][0] + x, part);

    UNROLL_TWICE
    for (int r = 0; r < BAND; r++) {
      const vfloat leaving = load_part (rows[0][r + 1] + x, part);
      const vfloat after = load_part (rows[1][r + 1] + x, part);

      room->square[r] = slide (s, &state, before, leaving, bottom, after);
      before = leaving;
      bottom = after;
    }
    *states = state;
    move_transposed (room->square, 1, room->columns + x + part, PARTS);
  }
  return states;
}

/* A wrapped border's columns lie in another tile, so they slide here too. */
INLINE void
slide_tile_down (
    const Frame *f, const KernelCosines *s, const Room *room, int top, int y)
{
  const KernelPass *pass = &f->pass;
  const int edges[] = {
    (room->start - pass->left) & -BLOCK, room->first, room->last,
    pass->inner + ((room->end + pass->right - pass->inner + BLOCK - 1) & -BLOCK)
  };
  __global Slide *states = room->states;

  NO_UNROLL
  for (int side = -1; side <= 1; side++) {
    const bool wraps = pass->border == BORDER_WRAP &&
        edges[side < 0 ? 1 : 2] == (side < 0 ? 0 : pass->inner);

    if (side == 0 || wraps)
      states = slide_down (f, s, room, states, edges[side + 1], edges[side + 2],
          -side * pass->inner, top, y);
  }
}

INLINE void
extend_columns (const Frame *f, const Room *room, int start, int end)
{
  NO_UNROLL
  for (int x = start; x < end && f->pass.border != BORDER_WRAP; x++) {
    const int column = *border_columns (f, x);

    room->columns[x] =
        column < 0 ? (vfloat) stored_black (f, x) : room->columns[column];
  }
}

/* Filters every @step-th column from @start on. */
INLINE void
slide_across (const KernelCosines *s, const Room *room, int start, int step)
{
  const int reach = s->radius * step;
  const __global vfloat *const entering = room->columns + reach;
  const __global vfloat *const leaving = room->columns - reach - step;
  vfloat before = 0.0f, last = 0.0f;
  Slide state;

  start_slide (&state);
  NO_UNROLL
  for (long x = start - 2 * reach; x <= start; last = entering[x], x += step)
    room->results[start] = slide (s, &state, 0.0f, 0.0f, last, entering[x]);

  NO_UNROLL
  for (long x = start + step; x < room->end; x += step) {
    const vfloat first = leaving[x], after = entering[x];

    room->results[x] = slide (s, &state, before, first, last, after);
    before = first;
    last = after;
  }
}

KERNEL (cosines, KernelCosines)
{
  DECLARE_WRITING_FRAME (frame);
  const Room room = find_room (&frame);
  const int top = strip_start (&frame), bottom = strip_end (&frame);
  const int length = COSINE_LINE (pass.tile, pass.left);

  if (top >= bottom)
    return;

  NO_UNROLL
  for (int i = 0; i < length / BAND * (int) (sizeof (Slide) / sizeof (vfloat));
       i++)
    ((__global vfloat *) room.states)[i] = 0.0f;
  NO_UNROLL
  for (int x = room.start - pass.left - CACHE_LINE;
       x < room.end + pass.right + BLOCK; x++) {
    room.nothing[x] = 0;
    room.black[x] = stored_black (&frame, x);
  }

  for (int y = top - (2 * settings.radius + BAND - 1) / BAND * BAND; y < bottom;
       y += BAND) {
    slide_tile_down (&frame, &settings, &room, top - settings.radius, y);
    if (y < top)
      continue;

    extend_columns (&frame, &room, room.start - pass.left, 0);
    extend_columns (&frame, &room, pass.inner, room.end + pass.right);
    NO_UNROLL
    for (int lane = 0; lane < 4; lane++) {
      const int step = step_at (&frame, lane);

      if (lane < step && is_selected (&frame, room.start + lane))
        slide_across (&settings, &room, room.start + lane, step);
    }

    NO_UNROLL
    for (int x = room.start; x < room.end; x += CACHE_LINE) {
      NO_UNROLL
      for (int i = 0; i < PARTS * LINE_BLOCKS; i++) {
        if (is_part_selected (&frame, i))
          move_transposed (room.results + x + i / 4 * BLOCK + i % 4, 4,
              room.square + i, PARTS * LINE_BLOCKS);
      }
      NO_UNROLL
      for (int i = 0; i < LINE_BLOCKS * AT_MOST (BAND, bottom - y); i++) {
        const int at = x + i % LINE_BLOCKS * BLOCK, row = y + i / LINE_BLOCKS;
        const __global vfloat *square = room.square + 4 * i;
        const vfloat sums[] = { square[0], square[1], square[2], square[3] };
        const Block in = read_own (&frame, at, row);

        PREFETCH (src_row (&frame, row) + x + 4 * CACHE_LINE);
        write_block (&frame, at, row,
            finish_floats (&frame, &settings.finish, sums, 0.0f, in), in);
      }
    }
  }
}
