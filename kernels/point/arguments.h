/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the kernels that read no neighbours. Both compilers read this
 * file. */

#pragma once

#include "../stages/levels.h"

/* Blocks at a time. One load is too few to keep a GPU's memory busy. */
#define POINT_BATCH 4

#define PIXEL_LANES 4
/* Pixels of a GPU's work-item. */
#define PIXEL_GPU_RUN 4

/* Where a lane of the output is read from. With no step it is the top code. */
typedef struct
{
  cl_long offset, stride; /* bytes */
  cl_int source, step;
} KernelChannel;

typedef struct
{
  KernelLevels levels;
  KernelChannel channels[PIXEL_LANES];
  KernelList areas;     /* int4s that take the place of the pass's rectangle */
  KernelList colours;   /* a palette: 256 pixels, of four bytes each */
  cl_int rotation, top; /* of the output */
} KernelPixels;
