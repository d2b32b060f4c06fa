/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What follows a body's sums. Both compilers read this file.
 *
 *   f = (sum + centre * in - zero * total) / divisor + offset
 *   out = in + strength * (f - in) */

#pragma once

#include "../include/pass.h"

/* The steps that are not always needed. */
typedef enum
{
  /* A CPU can finish 16-bit sums as they are. It divides them by * multiplier
   * >> 16 + shift. */
  FINISH_IN_WORDS = 1 << 0,
  FINISH_MULTIPLY = 1 << 1,

  FINISH_UNSIGNED = 1 << 2, /* 32-bit sums may be past an int's range */
  FINISH_CENTRE = 1 << 3,
  FINISH_ABSOLUTE = 1 << 4,
  FINISH_DIVIDE = 1 << 5,    /* for floats; integers take the reciprocal */
  FINISH_REMAINDER = 1 << 6, /* rounds exactly where floats alone would not */
  FINISH_THRESHOLD = 1 << 7,
  FINISH_NEUTRAL = 1 << 8,
  FINISH_STRENGTH = 1 << 9,
} KernelFinishStep;

typedef struct
{
  cl_float4 offset;
  /* What is added to 16-bit sums. Unless they end in words, it lifts them to 0.
   * If they do, it includes @level, the offset times the divisor and a half. */
  cl_int4 add, level;
  cl_long whole_total, whole_divisor, whole_centre;
  cl_float total, divisor, reciprocal, centre;
  cl_float nudge; /* sends the halves of an even divisor up */
  cl_float strength;
  cl_float threshold; /* times the divisor */
  cl_int multiplier, shift;
  cl_int whole_threshold;
  cl_int gain, gain_shift; /* strength / divisor, as gain << gain_shift >> 15 */
  cl_uint steps;
} KernelFinish;
