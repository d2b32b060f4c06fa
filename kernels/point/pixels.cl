/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Changes a frame's format: each of the DST_LANES of an output pixel, of
 * DST_BITS, comes from any plane. With PALETTE, the first picks a colour. */

#define CPU_LANES 16
#define MORE_BUFFERS(each) \
  each (SOURCE, src1) each (SOURCE, src2) each (SOURCE, src3)

#include "../stages/interleave.clh"
#include "../stages/levels.clh"
#include "../stages/spaced.clh"
#include "arguments.h"

#define CHANNELS (PALETTE ? 1 : DST_LANES)
/* Vectors that are stretched before any is looked up. Two short chains of steps
 * keep a CPU busier than one long one. */
#define BATCH (PALETTE && CPU_VARIANT ? 16 : 1)

/* With whole words as indices, AVX-512 would gather, which is slower. */
#define COLOUR(i) colours[((const uchar *) levels)[4 * (i)]]
#define FOUR_COLOURS(i) \
  (uint4) (COLOUR (i), COLOUR (i + 1), COLOUR (i + 2), COLOUR (i + 3))

INLINE vuint
look_up (const __global uint *colours, const uint *levels)
{
#if CPU_VARIANT
  return (vuint) (FOUR_COLOURS (0), FOUR_COLOURS (4), FOUR_COLOURS (8),
      FOUR_COLOURS (12));
#else
  return FOUR_COLOURS (0);
#endif
}

INLINE vuint
convert_channel (const Frame *f, const KernelPixels *s, const __global SRC *row,
    int c, int x, int count)
{
  const int step = s->channels[c].step;

  if (DST_LANES == PIXEL_LANES && !PALETTE && step == 0)
    return s->top;

  /* A CPU's own prefetcher stops at each page. */
  PREFETCH (row + x * step + 64 * N);

  vfloat value = TO_FLOAT (read_spaced (f, row + x * step, step, count));
  if (f->pass.selected >> c & 1)
    value = apply_levels (&s->levels, s->levels.mapped, value, 0);
  if (DST_BITS == 32)
    return AS (uint, value);

  const vuint code = AS (uint, quantise (value, s->top));
  return DST_BITS == 16 ? code * 0x10001 << (uint) s->rotation >> 16 : code;
}

INLINE void
convert_row (const Frame *f, const KernelPixels *s,
    const __global SRC *const *rows, int left, int right, int y)
{
  FOR_EACH_RUN (start, left, right, BATCH * N) {
    const int end = AT_MOST (start + BATCH * N, right);
    __global uchar *out = (__global uchar *) dst_row (f, y);
    vuint stored[PALETTE ? BATCH : DST_LANES];

    if (PALETTE) {
      for (int i = 0; i < BATCH && start + i * N < end; i++)
        stored[i] = convert_channel (
            f, s, rows[0], 0, start + i * N, right - start - i * N);
      for (int i = 0; i < BATCH && start + i * N < end; i++)
        write_packed (out + (start + i * N) * DST_LANES,
            look_up (LIST (uint, f, s->colours), (const uint *) (stored + i)),
            DST_LANES, end - start - i * N, f->pass.overflows_cache);
    } else {
      UNROLL
      for (int c = 0; c < DST_LANES; c++)
        stored[c] = convert_channel (f, s, rows[c], c, start, right - start);
      write_interleaved (out + start * (DST_LANES * DST_BITS / 8), stored,
          DST_LANES, DST_BITS, end - start, f->pass.overflows_cache);
    }
  }
}

KERNEL (pixels, KernelPixels)
{
  DECLARE_FRAME (frame);
  const KernelList areas = settings.areas;
  const int4 own = (int4) (AT_LEAST (tile_start (&frame), pass.x0),
      strip_start (&frame), tile_end (&frame), strip_end (&frame));

  for (int item = areas.count ? frame.group.y : -1; item < areas.count;
       item += areas.count ? frame.groups.y : 1) {
    const int4 area = item < 0 ? own : LIST (int4, &frame, areas)[item];

    for (int y = area.y; y < area.w; y++) {
      const __global SRC *rows[CHANNELS];

      UNROLL
      for (int c = 0; c < CHANNELS; c++) {
        const KernelChannel channel = settings.channels[c];
        const __global uchar *source = channel.source < 2
            ? (channel.source ? src1 : src)
            : (channel.source == 2 ? src2 : src3);

        rows[c] = (const __global SRC *) (source + channel.offset +
            y * channel.stride);
      }
      convert_row (&frame, &settings, rows, area.x, area.z, y);
    }
  }
}
