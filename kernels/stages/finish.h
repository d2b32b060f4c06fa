/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What follows a body's sums. Both compilers read this file.
 *
 *   f = (sum + centre * in - zero * total) / divisor + offset
 *   out = in + strength * (f - in) */

#pragma once

#include "../include/pass.h"

/* The steps that are not always needed. A CPU can finish 16-bit sums as they
 * are. To divide them, it multiplies and shifts. */
#define FINISH_IN_WORDS (1 << 0)
#define FINISH_ADD (1 << 1) /* every later step in words does this too */
#define FINISH_MULTIPLY (1 << 2)

#define FINISH_UNSIGNED (1 << 3) /* 32-bit sums may be past an int's range */
#define FINISH_CENTRE (1 << 4)
#define FINISH_ABSOLUTE (1 << 5)
#define FINISH_DIVIDE (1 << 6)    /* for floats; integers take the reciprocal */
#define FINISH_REMAINDER (1 << 7) /* rounds exactly where floats would not */
#define FINISH_THRESHOLD (1 << 8)
#define FINISH_NEUTRAL (1 << 9)
#define FINISH_STRENGTH (1 << 10)

/* A variant with just these merges them into two multiply-adds. */
#define FINISH_MERGED (FINISH_ABSOLUTE | FINISH_NEUTRAL | FINISH_STRENGTH)

typedef struct
{
  cl_float4 offset;
  /* What is added to 16-bit sums. Unless they end in words, it lifts them to 0.
   * If they do, it includes @level, the offset times the divisor and a half. */
  cl_int4 add, level;
  cl_long whole_total, whole_divisor, whole_centre;
  cl_float total, divisor, reciprocal, centre;
  cl_float nudge; /* sends halves up */
  cl_float strength;
  cl_float threshold; /* times the divisor */
  cl_int multiplier, shift;
  cl_int whole_threshold;
  cl_int gain, gain_shift; /* strength / divisor, as gain << gain_shift >> 15 */
  cl_uint steps;
  cl_int unused;
} KernelFinish;
