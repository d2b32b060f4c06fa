/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Scales complex samples down to a magnitude, keeping their phase. */

#include "../stages/levels.h"
#include "../stages/write.clh"

#if CPU_VARIANT
#define OTHER_PART(v) (v).s1032547698badcfe
#else
#define OTHER_PART(v) (v).s1032
#endif

/* Each lane holds one part, and works out its sample's magnitude itself. */
KERNEL (limit_complex, KernelLevels)
{
  DECLARE_WRITING_FRAME (frame);
  const vfloat bound = settings.high.x;

  FOR_EACH_ROW (&frame, y) {
    GROUP_LOOP (x, tile_start (&frame), tile_end (&frame)) {
      const vfloat in = AS (float, read_own (&frame, x, y));
      const vint infinite = without_sign (in) == INFINITY;
      const vint endless = infinite | OTHER_PART (infinite);
      const vfloat unit = in < 0.0f ? (vfloat) -1.0f : (vfloat) 1.0f;

      /* Beside an infinite part a finite one is nothing; NaN stays NaN. Mesa
       * takes any product with zero for zero. */
      const vfloat nothing = AS (float, AS (int, in) & INT_MIN);
      vfloat part = infinite
          ? unit
          : (endless & (without_sign (in) < INFINITY) ? nothing : in);
      vfloat other = OTHER_PART (part);
      const vint exponent = normalise (&part, &other);
      const vfloat length = sqrt (part * part + other * other);
      const vint over = endless ? (length > 0.0f) & (bound < INFINITY)
                                : length > bound * power_of_two (-exponent);

      const vfloat out = settings.mapped
          ? (over ? part / length : (length == length ? in / bound : in))
          : (over ? part / length * bound : in);
      write_block (&frame, x, y, AS (uint, out), AS (uint, in));
    }
  }
}
