/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Starting a launch can take as long as filtering a chroma plane, so a launch
 * may have strips of the next one or two planes after its own. Both compilers
 * read this file. */

#pragma once

#include "../include/pass.h"

/* In a kernel's settings, those that differ for these planes follow it. */
typedef struct
{
  /* The first one's. Its y0 is moved up by the strips that come before. If only
   * neutral lanes are selected, the plane needs no body. */
  KernelPass pass;
  /* The second differs only by these. */
  cl_long src_shift, dst_shift;
  cl_int y_shift;
} KernelNextPlanes;
