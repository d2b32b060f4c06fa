/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stretches a patch of grey, luma or floats, and looks each level's colour up.
 */

#include "../measure/patch.clh"
#include "arguments.h"

/* Vectors that are stretched before any is looked up. Two short chains of steps
 * keep a CPU busier than one long one. */
#define BATCH (CPU_VARIANT ? 16 : 1)

#define FOUR_COLOURS(i) \
  (uint4) (colours[levels[i]], colours[levels[i + 1]], colours[levels[i + 2]], \
      colours[levels[i + 3]])

INLINE vuint
look_up (const __global uint *colours, const uchar *levels)
{
#if CPU_VARIANT
  return (vuint) (FOUR_COLOURS (0), FOUR_COLOURS (4), FOUR_COLOURS (8),
      FOUR_COLOURS (12));
#else
  return FOUR_COLOURS (0);
#endif
}

/* Four pixels of three bytes. */
INLINE void
store_packed (__global uint *out, uint4 pixels)
{
  pixels &= 0xffffff;
  out[0] = pixels.x | pixels.y << 24;
  out[1] = pixels.y >> 8 | pixels.z << 16;
  out[2] = pixels.z >> 16 | pixels.w << 8;
}

INLINE void
store_pixels (
    const Frame *f, __global uchar *out, vuint pixels, int count, int bytes)
{
  uint lanes[N];

#if HAS_EXTENSIONS
  if (bytes == 4 && count == N && f->pass.overflows_cache &&
      (size_t) out % CACHE_LINE == 0) {
    __builtin_nontemporal_store (pixels, (__global vuint *) out);
    return;
  }
#endif
  if (bytes == 4 && count == N && (size_t) out % 4 == 0) {
    STORE (__global, uint, N, (__global uint *) out, pixels);
    return;
  }

  if (count == N && (size_t) out % 4 == 0) {
#if CPU_VARIANT
    store_packed ((__global uint *) out, pixels.s0123);
    store_packed ((__global uint *) out + 3, pixels.s4567);
    store_packed ((__global uint *) out + 6, pixels.s89ab);
    store_packed ((__global uint *) out + 9, pixels.scdef);
#else
    store_packed ((__global uint *) out, pixels);
#endif
    return;
  }

  STORE_UNALIGNED (__private, uint, N, lanes, pixels);
  NO_UNROLL
  for (int i = 0; i < count; i++, out += bytes) {
    const uchar4 pixel = as_uchar4 (lanes[i]);

    out[0] = pixel.x;
    out[1] = pixel.y;
    out[2] = pixel.z;
    if (bytes == 4)
      out[3] = pixel.w;
  }
}

KERNEL (palette, KernelPalette)
{
  const Frame frame = THIS_FRAME;
  const KernelPalette s = settings;
  const __global uint *colours = LIST (uint, &frame, s.colours);

  FOR_EACH_ROW (&frame, y) {
    const __global SRC *row = patch_row (&frame, &s.luma, y);

    FOR_EACH_RUN (&frame, start, BATCH * N) {
      const int count = AT_MOST (pass.x1 - start, BATCH * N);
      __global uchar *out = dst_row (&frame, y) + start * s.pixel_bytes;
      uchar levels[BATCH * N];

      for (int i = 0; i < BATCH * N && i < count; i += N) {
        const vfloat in =
            TO_FLOAT (load_spaced (&frame, &s.luma, row, start + i));
        const vfloat above = in * s.levels.unit.x - s.levels.origin.x -
            s.levels.origin_residue.x;

        STORE_UNALIGNED (__private, uchar, N, levels + i,
            encode_8 (
                quantise (&frame, above * s.levels.gain.x / s.levels.span.x)));
      }
      for (int i = 0; i < BATCH * N && i < count; i += N)
        store_pixels (&frame, out + i * s.pixel_bytes,
            look_up (colours, levels + i), AT_MOST (count - i, N),
            s.pixel_bytes);
    }
  }
}
