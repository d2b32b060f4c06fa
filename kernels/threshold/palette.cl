/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stretches a patch of grey, luma or floats, and looks each level's colour up.
 */

#include "../measure/patch.clh"
#include "arguments.h"

#define COLOUR(word, i) colours[(uchar) ((word) >> 8 * (i))]
#define FOUR_COLOURS(word) \
  (uint4) ( \
      COLOUR (word, 0), COLOUR (word, 1), COLOUR (word, 2), COLOUR (word, 3))

/* Bytes come cheaper from a word than lanes from a vector. */
INLINE vuint
look_up (const __global uint *colours, vuchar levels)
{
#if CPU_VARIANT
  const ulong2 words = as_ulong2 (levels);

  return (vuint) (FOUR_COLOURS (words.x), FOUR_COLOURS (words.x >> 32),
      FOUR_COLOURS (words.y), FOUR_COLOURS (words.y >> 32));
#else
  return FOUR_COLOURS (as_uint (levels));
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

  FOR_EACH_VECTOR (&frame, x, y) {
    const vfloat in = TO_FLOAT (
        load_spaced (&frame, &s.luma, patch_row (&frame, &s.luma, y), x));
    const vfloat above = in - s.levels.origin.x - s.levels.origin_residue.x;
    const vint levels =
        quantise (&frame, above * s.levels.gain.x / s.levels.span.x);

    store_pixels (&frame, dst_row (&frame, y) + x * s.pixel_bytes,
        look_up (colours, encode_8 (levels)), AT_MOST (pass.x1 - x, N),
        s.pixel_bytes);
  }
}
