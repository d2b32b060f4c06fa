/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A box on bytes, on a GPU. A work-group walks down its tile with running sums
 * of the columns, and work-items slide along the lines of those. */

#include "lines-gpu.clh"

#define PITCH GPU_LINE_VECTORS (LOCAL_BYTES, 0)

/* The sums of the first @count rows, two in each word meanwhile. */
INLINE uint4
sum_column (
    const Frame *f, const Column *column, const __local uint *rows, int count)
{
  uint even = 0, odd = 0;

  NO_UNROLL
  for (int first = 0; first < count; first += GPU_BOX_BATCH) {
    uint words[GPU_BOX_BATCH];

    load_words (f, column, column->is_word, rows + first, GPU_BOX_BATCH, words);
    UNROLL
    for (int i = 0; i < GPU_BOX_BATCH; i++) {
      const uint word = first + i < count ? words[i] : 0;

      even += word & 0x00ff00ff;
      odd += pick_bytes (word, 0, 0x4341);
    }
  }
  return (uint4) (even & 0xffff, odd & 0xffff, even >> 16, odd >> 16);
}

/* Adds each byte of @word to its lane of @sums, @sign times. */
INLINE uint4
add_bytes (uint4 sums, uint word, int sign)
{
#if IS_NVIDIA && NVIDIA_SM >= 7
  UNROLL
  for (int i = 0; i < N; i++)
    __asm__("dp4a.u32.s32 %0, %1, %2, %0;"
            : "+r"(((uint *) &sums)[i])
            : "r"(word), "r"((sign & 255u) << 8 * i));
  return sums;
#else
  return sums + spread_bytes (word, 0) * (uint) sign;
#endif
}

/* Goes on from the last line's sum. @rows starts with the one that leaves the
 * box, just above it. */
INLINE void
slide_down (const Frame *f, const Column *column, const __local uint *rows,
    __local uint4 *line)
{
  uint leaving[ROWS], entering[ROWS];
  uint4 sum = line[(ROWS - 1) * PITCH];

  load_words (f, column, column->is_word, rows, ROWS, leaving);
  load_words (f, column, column->is_word, rows + f->pass.above + f->pass.below,
      ROWS, entering);
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    sum = add_bytes (add_bytes (sum, entering[r], 1), leaving[r], -1);
    line[r * PITCH] = sum;
  }
}

/* Vector @v from @entry on. */
INLINE uint4
load_entries (const __local uint4 *line, uint entry, int v)
{
  if (STEP == 4)
    return (line + entry / 4)[v];
  return LOAD (__local, uint, 4, (const __local uint *) (line + v) + entry);
}

/* Adds the first @pixels of @line to a sum for each lane, @sign times. */
INLINE void
add_pixels (const __local uint4 *line, int pixels, uint sign, uint *lanes)
{
  uint4 sums[STEP];
  int done = 0;

  UNROLL
  for (int v = 0; v < STEP; v++)
    sums[v] = 0;
  for (; done + 4 <= pixels; done += 4) {
    UNROLL
    for (int v = 0; v < STEP; v++)
      sums[v] += line[done / 4 * STEP + v];
  }

  UNROLL
  for (int v = 0; v < STEP; v++) {
    if (4 * v < (pixels - done) * STEP)
      sums[v] += line[done / 4 * STEP + v] &
          as_uint4 (4 * v + LANE_NUMBERS < (pixels - done) * STEP);
    lanes[4 * v % STEP] += sign * sums[v].x;
    lanes[(4 * v + 1) % STEP] += sign * sums[v].y;
    lanes[(4 * v + 2) % STEP] += sign * sums[v].z;
    lanes[(4 * v + 3) % STEP] += sign * sums[v].w;
  }
}

INLINE void
slide_across (const Frame *f, const KernelLines *s, const __local uint4 *line,
    int x, int end, int y)
{
  const int leaving = s->lead - f->pass.left;
  const int entering = s->lead + f->pass.right;
  KernelFinish finish = s->finish;
  uint lanes[STEP];

  /* Sums that start from the zero level spare the finish a step. */
  UNROLL
  for (int i = 0; i < STEP; i++)
    lanes[i] = -(uint) LANE (f->pass.zero, i) * (uint) finish.whole_total;
  finish.whole_total = 0;
  add_pixels (line, entering / STEP, 1, lanes);
  add_pixels (line, leaving / STEP % 4, -1, lanes);

  NO_UNROLL
  for (int run = 0; run < GPU_BOX_RUN && x + run < end; run += GPU_LINE_RUN) {
    uint4 sums[RUN_VECTORS];
    Block own[RUN_BLOCKS];
    uint turned[STEP];

    read_run (f, &s->finish, x + run, y, own);
    UNROLL
    for (int v = 0; v < RUN_VECTORS; v++) {
      const uint4 in = load_entries (line, run + entering, v);
      const uint4 out = load_entries (line, run + leaving, v);
      uint4 sum;

#define SLIDE(lane, i) \
  sum.lane = lanes[(4 * v + i) % STEP] + in.lane; \
  lanes[(4 * v + i) % STEP] = sum.lane - out.lane
      SLIDE (x, 0);
      SLIDE (y, 1);
      SLIDE (z, 2);
      SLIDE (w, 3);
      sums[v] = sum;
    }
    WRITE_RUN (f, &s->finish, x + run, end, y, own, sums, uint4,
        finish_ints (f, &finish, parts, own[b]));

    /* The next run may start in another lane. */
    UNROLL
    for (int i = 0; i < STEP; i++)
      turned[i] = lanes[(GPU_LINE_RUN + i) % STEP];
    UNROLL
    for (int i = 0; i < STEP; i++)
      lanes[i] = turned[i];
  }
}

KERNEL (box, KernelLines)
{
  __local uint4 lines[ROWS * PITCH];
  __local uint rows[GPU_SOURCE_ROWS];
  DECLARE_WRITING_FRAME (frame);
  const KernelLines s = settings;
  const int start = tile_start (&frame), end = tile_end (&frame);
  const int top = strip_start (&frame), height = pass.above + pass.below;
  const int runs = (end - start + GPU_BOX_RUN - 1) / GPU_BOX_RUN;
  const bool in_words =
      list_rows (&frame, pass.strip + height + GPU_BOX_BATCH, rows);
  const int length = s.lead + end - start + pass.right;
  Column column;

  barrier (CLK_LOCAL_MEM_FENCE);
  NO_UNROLL
  GROUP_LOOP (entry, 0, length) {
    find_column (&frame, start - s.lead + entry, in_words, &column);
    lines[(ROWS - 1) * PITCH + entry / 4] =
        sum_column (&frame, &column, rows, height);
  }

  for (int y = top; y < strip_end (&frame); y += ROWS) {
    barrier (CLK_LOCAL_MEM_FENCE);
    NO_UNROLL
    GROUP_LOOP (entry, 0, length) {
      find_column (&frame, start - s.lead + entry, in_words, &column);
      slide_down (&frame, &column, rows + y - top, lines + entry / 4);
    }

    barrier (CLK_LOCAL_MEM_FENCE);
    NO_UNROLL
    for (int i = WORK_ITEM; i < runs * ROWS; i += GROUP) {
      const int entry = i / ROWS * GPU_BOX_RUN;

      if (y + i % ROWS < pass.y1)
        slide_across (&frame, &s, lines + i % ROWS * PITCH + entry / 4,
            start + entry, end, y + i % ROWS);
    }
  }
}
