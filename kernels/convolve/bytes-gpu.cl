/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Integer matrices of up to 5x5 on bytes, on a GPU. The host defines RADIUS,
 * CORNERS unless all taps lie in a diamond, and PLAIN where there is no
 * absolute value and none of the input is kept. */

#include "../include/bytes-gpu.clh"
#include "arguments-gpu.h"

/* Only a first plane with a step of 1 has others after it. */
#define PLANES (MAX_STEP == 1 ? GPU_PLANES : 1)

INLINE uint
end_word (const KernelWindows *s, const KernelPlane *plane, uint even, uint odd,
    uint in)
{
  float4 about_zero = lanes_less (even, odd, plane->flat);
  float4 base = plane->base;

  if (!PLAIN) {
    about_zero = s->absolute ? fabs (about_zero) : about_zero;
    base = mad (byte_values (in), s->keep, base);
  }
  return units_to_bytes (mad (about_zero, plane->gain, base));
}

INLINE void
add_taps (const KernelWindows *s, const __private WindowRow *window,
    int even_step, int odd_step, uint *even, uint *odd)
{
  UNROLL
  for (int j = -RADIUS; j <= RADIUS; j++) {
    UNROLL
    for (int i = -RADIUS; i <= RADIUS; i++) {
      const int steps = (i < 0 ? -i : i) + (j < 0 ? -j : j);
      const uint weight = s->weights[(GPU_BYTE_SIDE / 2 + j) * GPU_BYTE_SIDE +
          GPU_BYTE_SIDE / 2 + i];

      UNROLL
      for (int word = 0; word < WORDS; word++) {
        const int at = 4 * (HALO + word);

        if (CORNERS || steps <= RADIUS) {
          even[word] += weight * byte_pair (window[j], at + i * even_step);
          odd[word] += weight * byte_pair (window[j], at + 1 + i * odd_step);
        }
      }
    }
  }
}

INLINE void
filter_window (const Frame *f, const KernelWindows *s, const KernelPlane *plane,
    const __private WindowRow *window, int x, int y, int even_step,
    int odd_step)
{
  UNROLL
  for (int r = 0; r < GPU_BYTE_ROWS; r++) {
    uint even[WORDS], odd[WORDS], out[WORDS];

    /* A negative tap borrows from the upper half, which the bias repays. */
    UNROLL
    for (int word = 0; word < WORDS; word++)
      even[word] = odd[word] = s->bias * 0x10001u;
    add_taps (s, window + r + RADIUS, even_step, odd_step, even, odd);

    UNROLL
    for (int word = 0; word < WORDS; word++)
      out[word] = end_word (
          s, plane, even[word], odd[word], window[r + RADIUS][HALO + word]);
    store_words (f, x, y + r, out, window[r + RADIUS]);
  }
}

INLINE void
fill_rows (const Frame *f, int x, int y)
{
  const uint4 mask = byte_mask (f->pass.selected, x);
  uint4 in[GPU_BYTE_ROWS];

  UNROLL
  for (int r = 0; r < GPU_BYTE_ROWS; r++)
    in[r] = *(
        const __global uint4 *) (src_row (f, AT_MOST (y + r, f->pass.y1 - 1)) +
        x);
  UNROLL
  for (int r = 0; r < GPU_BYTE_ROWS; r++) {
    if (y + r < f->pass.y1)
      *(__global uint4 *) (dst_row (f, y + r) + x) =
          bitselect (in[r], (uint4) f->pass.zero_bytes, mask);
  }
}

INLINE void
enter_plane (const KernelPlane *plane, KernelPass *pass)
{
  pass->src_offset = plane->src_offset;
  pass->src_stride = plane->src_stride;
  pass->dst_offset = plane->dst_offset;
  pass->dst_stride = plane->dst_stride;
  pass->x1 = pass->inner = plane->inner;
  pass->y0 = plane->y0 - plane->first_strip * GPU_BYTE_ROWS;
  pass->y1 = plane->y1;
  pass->rows = plane->rows;
  pass->left_columns = plane->left_columns;
  pass->right_columns = plane->right_columns;
  pass->zero_bytes = plane->zero_bytes;
  pass->selected = plane->selected;
}

KERNEL (convolve_bytes, KernelWindows)
{
  __local Borders borders;
  Frame frame = THIS_FRAME;
  KernelPlane plane = settings.planes[0];
  WindowRow window[WINDOW_ROWS];

  UNROLL
  for (int i = 1; i < PLANES; i++) {
    const int first_strip = settings.planes[i].first_strip;

    if (first_strip > 0 && (int) get_group_id (1) >= first_strip) {
      plane = settings.planes[i];
      enter_plane (&plane, &frame.pass);
    }
  }

  const int x = get_global_id (0) * GPU_BYTES, y = strip_start (&frame);
  const bool inside = x < frame.pass.x1;
  const bool filters = (PLANES == 1 || plane.step != 0) &&
      (int) get_group_id (0) * pass.tile < frame.pass.x1;

  /* Work-items past the end of the row only help to fetch the borders. */
  if (filters)
    load_byte_window (&frame, inside ? x : 0, y, RADIUS, &borders, window);
  else if (inside && PLANES > 1)
    fill_rows (&frame, x, y);
  barrier (CLK_LOCAL_MEM_FENCE);

  if (filters && inside) {
    finish_byte_window (&frame, x, y, RADIUS, &borders, window);
    if (PLANES > 1 && plane.step == 2)
      filter_window (&frame, &settings, &plane, window, x, y, 2, 2);
    else
      filter_window (
          &frame, &settings, &plane, window, x, y, EVEN_STEP, ODD_STEP);
  }
}
