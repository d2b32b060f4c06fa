/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a user's code for each pixel. A pixel takes the chroma sample that
 * covers it, and that becomes the mean of its pixels' results, so code that
 * returns v changes no byte.
 *
 * Beside what filter.cl has, the host defines X_SHIFT and Y_SHIFT for chroma;
 * DECODING and ENCODING, the terms of the matrices; WRITTEN, with a hex
 * digit for the channel of each output of the two writes; and IS_RGB_IN_WORDS.
 */

/* In place of -w, which would overrule the errors in language.clh. */
#pragma clang diagnostic ignored "-Weverything"

#include "arguments.h"

#define LAST_BUFFERS USER_BUFFERS

#include "../stages/channels.clh"
#include "../stages/transpose.clh"
#include "places.clh"
#include "rgba-x86.clh"

#define SPAN (CPU_VARIANT ? 256 : PIXEL_GPU_SPAN (X_SHIFT))
#define IS_SHORT (CPU_VARIANT && !REACH)
#define VECTORS (SPAN / N)
#define IS_SUBSAMPLED (X_SHIFT || Y_SHIFT)
#define BLACK ((float4) (0.0f, 0.0f, 0.0f, 1.0f))

#if CPU_VARIANT
#define SPAN_UNROLL NO_UNROLL
#else
#define SPAN_UNROLL UNROLL
#endif

/* The @count vectors that hold @pixels. */
#define FOR_EACH_VECTOR(i, count, pixels) \
  SPAN_UNROLL \
  for (int i = 0; i < (count) && (!CPU_VARIANT || i * N < (pixels)); i++)

/* The pixel that is being worked on. */
typedef struct
{
  const Frame *frame;
  const KernelUserPixel *settings;
  const __global uchar *const *inputs;
  int x, y;
  float4 value;
  float4 *state_;
  int *missed_; /* see takes_long_form() */
} Place_;

#define Value_ float4

INLINE float4 call_user_code_ (const Place_ *place_);

INLINE __global float4 *
pixel_row (__global uchar *buffer, const KernelUserPixel *s, long offset, int y)
{
  return (__global float4 *) (buffer + offset + y * s->moment.state.stride);
}

/* FALSE if it is black. */
INLINE bool
find_neighbour (const Place_ *here, float across, float down, int *x, int *y)
{
  const KernelPass *pass = &here->frame->pass;

  *x = here->x + (int) tame_distance (across);
  *y = here->y + (int) tame_distance (down);
  if (USUALLY ((uint) *x < pass->x1 & (uint) *y < pass->rows))
    return true;

  *x = position_beyond (*x, pass->x1, pass->border);
  *y = position_beyond (*y, pass->rows, pass->border);
  return (*x | *y) >= 0;
}

INLINE float4
read_offset_ (const Place_ *here, bool earlier, float across, float down)
{
  const KernelUserPixel *s = here->settings;
  int x, y;

  if (!earlier && across == 0 && down == 0)
    return here->value;
  return find_neighbour (here, across, down, &x, &y)
      ? pixel_row (here->frame->scratch, s,
            earlier ? s->moment.previous.offset : s->kept_offset, y)[x]
      : BLACK;
}

INLINE float4
read_input_ (const Place_ *here, float number, float across, float down)
{
  int x, y;

  if (number >= 0 && number < 1)
    return read_offset_ (here, false, across, down);
  if (input_kind (number) == INPUT_ABSENT)
    return 0.0f;
  return find_neighbour (here, across, down, &x, &y)
      ? ((const __global float4 *) input_row (
            here->frame, &here->settings->moment, here->inputs, number, y))[x]
      : BLACK;
}

INLINE float4
read_between_ (const Place_ *here, float x, float y)
{
  const KernelPass *pass = &here->frame->pass;
  const Between across = find_between (x, pass->x1, pass->border),
                down = find_between (y, pass->rows, pass->border);

#define READ_PIXEL(column, row) \
  pixel_row (here->frame->scratch, here->settings, \
      here->settings->kept_offset, row)[column]
  RETURN_BETWEEN (float4, across, down, READ_PIXEL, BLACK);
}

typedef struct
{
  float4 v_, black_, white_;
  int x_, y_, width_, height_;
} Facts_;

INLINE Facts_
find_facts_ (const Place_ *here)
{
  return (Facts_){ here->value, BLACK, (float4) 1.0f, here->x, here->y,
    here->frame->pass.x1, here->frame->pass.rows };
}

/* The part of a row in hand. */
typedef struct
{
  const Frame *frame;
  const KernelUserPixel *settings;
  const __global uchar *const *buffers, *const *inputs;
  __global uchar *states;
  int start, count;
} Span;

#define IS_SPARSE(c) (IS_SUBSAMPLED && ((c) == 1 || (c) == 2))
#define HAS_CHANNEL(c) (DECODING >> (c) &0x1111)

/* @x and @y are on the channel's own grid. */
INLINE vfloat
read_codes (const Span *span, int c, int x, int y)
{
  const __global SRC *row =
      channel_row (span->buffers, span->settings->sources, c, y);
  const int last = span->frame->pass.x1 - 1 >> (IS_SPARSE (c) ? X_SHIFT : 0);

  if (USUALLY (x + read_extent (c, 1) <= last + 1))
    return read_channel (span->frame, span->settings->sources, c, row, x, 1, 0);

  KEEP_IN_BRANCH (x);
  return read_clamped (
      span->frame, span->settings->sources, c, row, x, 1, 0, last);
}

/* For vector @i of the pixels. */
INLINE vfloat
repeat_chroma (const vfloat *chroma, int i)
{
  const float *from = (const float *) chroma + (i * N >> X_SHIFT);
  vfloat repeated;

  UNROLL
  for (int lane = 0; lane < N; lane++)
    ((float *) &repeated)[lane] = from[lane >> X_SHIFT];
  return repeated;
}

INLINE void
read_row (const Span *span, int y, vfloat chroma[2][VECTORS], float4 *pixels)
{
#if IS_RGBA
  if (span->count % N == 0) {
    read_rgba (span->settings,
        channel_row (span->buffers, span->settings->sources, 0, y) +
            4 * span->start,
        span->count, (vfloat *) pixels);
    return;
  }
#endif
  FOR_EACH_VECTOR (i, VECTORS, span->count) {
    vfloat codes[CHANNELS], colours[CHANNELS], turned[CHANNELS];

    FOR_EACH_CHANNEL (c) {
      if (HAS_CHANNEL (c))
        codes[c] = IS_SPARSE (c) ? repeat_chroma (chroma[c - 1], i)
                                 : read_codes (span, c, span->start + i * N, y);
    }
    PREFETCH (channel_row (span->buffers, span->settings->sources, 0, y) +
        (span->start + i * N + SPAN) * PERIOD (0));
    apply_matrix (&span->settings->decode, DECODING, codes, colours);
    transpose_fours (colours, turned);
    FOR_EACH_CHANNEL (c)
      KEEP_WHOLE (turned[c]);
    UNROLL
    for (int lane = 0; lane < N; lane++)
      pixels[i * N + lane] = ((const float4 *) &turned[lane % 4])[lane / 4];
  }
}

INLINE bool
is_in_region (const Span *span, int x, int y, int *next)
{
  const __global int *rows = LIST (int, span->frame, span->settings->rows);
  const __global int2 *spans =
      (const __global int2 *) (span->frame->table + span->settings->spans) +
      rows[y];
  const int count = rows[y + 1] - rows[y];

  while (*next < count && spans[*next].y <= x)
    ++*next;
  return *next < count && spans[*next].x <= x;
}

/* State is kept up outside the region too. */
INLINE void
run_code (const Span *span, int y, bool has_region, float4 *pixels)
{
  const KernelUserPixel *s = span->settings;
  __global float4 *const states =
      pixel_row (span->states, s, s->moment.state.offset, y) + span->start;
  int next = 0;

#if IS_SHORT
  UNROLL_TWICE
#else
  NO_UNROLL
#endif
  for (int i = 0; i < span->count; i++) {
    const bool is_inside =
        !has_region || is_in_region (span, span->start + i, y, &next);
    float4 state = HAS_STATE ? states[i] : 0.0f;
    const Place_ here = { span->frame, s, span->inputs, span->start + i, y,
      pixels[i], &state };

    if (is_inside || HAS_STATE) {
      const float4 result = call_user_code_ (&here);

      if (is_inside)
        pixels[i] = result;
    }
    if (HAS_STATE)
      states[i] = state;
  }
  for (int i = span->count; i & (1 << X_SHIFT) - 1; i++)
    pixels[i] = pixels[i - 1];
}

/* Of write @g. Channels that are not selected keep their codes. */
INLINE void
write_group (const Span *span, int g, const vfloat codes[CHANNELS], int x,
    int y, int count)
{
  vfloat out[CHANNELS];

  FOR_EACH_CHANNEL (k) {
    const int c = WRITTEN >> 4 * (FIRST_OUTPUT (g) + k) & 15;

    if (k < WRITE_COUNT (g))
      out[k] = USUALLY (span->frame->pass.selected >> c & 1)
          ? codes[c]
          : read_codes (span, c, x,
                IS_SPARSE (c) ? AT_MOST (y, span->settings->chroma_rows - 1)
                              : y);
  }
  write_pixels (span->frame, &span->settings->write, g, out, x, y, count,
      span->frame->pass.overflows_cache);
}

INLINE void
write_row (const Span *span, int y, const float4 *pixels, bool adds,
    vfloat sums[2][VECTORS])
{
#if IS_RGBA
  const KernelTarget *target = span->settings->write.targets;

  if (span->count % N == 0 &&
      span->frame->pass.selected == (HAS_CHANNEL (3) ? 15 : 7)) {
    write_rgba (span->frame, span->settings, (const vfloat *) pixels,
        span->count,
        span->frame->dst + target->offset + y * target->stride +
            4 * span->start);
    return;
  }
#endif
  FOR_EACH_VECTOR (i, VECTORS, span->count) {
    vfloat turned[CHANNELS], colours[CHANNELS], codes[CHANNELS];

    UNROLL
    for (int lane = 0; lane < N; lane++)
      ((float4 *) &turned[lane % 4])[lane / 4] = pixels[i * N + lane];
    transpose_fours (turned, colours);
    apply_matrix (&span->settings->encode, ENCODING, colours, codes);
    UNROLL
    for (int g = 0; g < 2; g++) {
      if (g == 0 || !IS_SUBSAMPLED)
        write_group (
            span, g, codes, span->start + i * N, y, span->count - i * N);
      if (IS_SUBSAMPLED)
        sums[g][i] = adds ? sums[g][i] + codes[1 + g] : codes[1 + g];
    }
  }
}

/* Of the pairs of @a and then of @b. */
INLINE vfloat
add_pairs (vfloat a, vfloat b)
{
  return (vfloat) (a.even, b.even) + (vfloat) (a.odd, b.odd);
}

INLINE void
write_chroma (const Span *span, int y, int rows, vfloat sums[2][VECTORS])
{
  const int count = (span->count + (1 << X_SHIFT) - 1) >> X_SHIFT;

  FOR_EACH_VECTOR (i, VECTORS >> X_SHIFT, count) {
    vfloat codes[CHANNELS];

    UNROLL
    for (int c = 1; c <= 2; c++) {
      const vfloat *own = sums[c - 1] + (i << X_SHIFT);

      codes[c] = X_SHIFT == 0 ? own[0]
          : X_SHIFT == 1
          ? add_pairs (own[0], own[1])
          : add_pairs (add_pairs (own[0], own[1]), add_pairs (own[2], own[3]));
      codes[c] *= 1.0f / (rows << X_SHIFT);
    }
    write_group (
        span, 1, codes, (span->start >> X_SHIFT) + i * N, y, count - i * N);
  }
}

/* The rows that share chroma row @y. */
INLINE void
filter_rows (const Span *span, int y)
{
  const KernelUserPixel *s = span->settings;
  const int top = y << Y_SHIFT,
            rows = AT_MOST (span->frame->pass.rows - top, 1 << Y_SHIFT);
  vfloat chroma[2][VECTORS], sums[2][VECTORS];
  float4 pixels[SPAN] __attribute__ ((aligned (CACHE_LINE)));

  FOR_EACH_VECTOR (
      i, IS_SUBSAMPLED ? VECTORS >> X_SHIFT : 0, span->count + 3 >> X_SHIFT) {
    UNROLL
    for (int c = 1; c <= 2; c++)
      chroma[c - 1][i] = read_codes (span, c, (span->start >> X_SHIFT) + i * N,
          AT_MOST (y, s->chroma_rows - 1));
  }

  NO_UNROLL
  for (int row = top; row < top + rows; row++) {
    read_row (span, row, chroma, pixels);
    if (s->keeps || s->resets) {
      __global float4 *to = s->keeps
          ? pixel_row (span->frame->scratch, s, s->kept_offset, row)
          : pixel_row (span->states, s, s->moment.state.offset, row);

      for (int i = 0; i < span->count; i++)
        to[span->start + i] = pixels[i];
      continue;
    }
    /* Short code gains from a loop that has no test. */
    if (IS_SHORT && s->rows.count == 0)
      run_code (span, row, false, pixels);
    else
      run_code (span, row, s->rows.count > 0, pixels);
    write_row (span, row, pixels, row > top, sums);
  }
  if (IS_SUBSAMPLED && !s->keeps && !s->resets && y < s->written_chroma_rows)
    write_chroma (span, y, rows, sums);
}

KERNEL (gst_cl_user_code, KernelUserPixel)
{
  DECLARE_FRAME (frame);
  DECLARE_SOURCES (buffers);
  DECLARE_INPUTS (inputs);

  NO_UNROLL
  FOR_EACH_ROW (&frame, y) {
    NO_UNROLL
    FOR_EACH_RUN (x, tile_start (&frame), tile_end (&frame), SPAN) {
      const Span span = { &frame, &settings, buffers, inputs, states, x,
        AT_MOST (pass.x1 - x, SPAN) };

      filter_rows (&span, y);
    }
  }
}

#define IS_PIXEL_ 1

#include "language.clh"
