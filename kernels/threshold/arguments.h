/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the palette's kernel. Both compilers read this file. */

#pragma once

#include "../levels/arguments.h"
#include "../measure/arguments.h"

typedef struct
{
  KernelLevels levels; /* onto 0 to 255 */
  KernelPatch luma;
  KernelList colours; /* 256 pixels, of four bytes each */
  cl_int pixel_bytes; /* in the output: 3 or 4 */
} KernelPalette;
