/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the GPU's 8-bit convolutions. Both compilers read this file.
 */

#pragma once

#include "../include/planes-gpu.h"
#include "arguments.h"

/* Samples of one row that a work-item sums across at once. */
#define GPU_LINE_RUN 32
#define GPU_WHOLE_RUNS(samples) (((samples) + GPU_LINE_RUN - 1) & -GPU_LINE_RUN)
/* Taps are taken in fours, which span whole vectors at any step. */
#define GPU_TAP_BATCH 4
/* The most source rows that a work-group reads. */
#define GPU_SOURCE_ROWS 256

/* Vectors in each of @rows lines of sums. An odd number puts the lines in
 * different banks of local memory. */
#define GPU_LINE_VECTORS(local, rows) ((((local) -1152) / 16 / (rows) -1) | 1)

#define GPU_BOX_ROWS 8
/* Rows in flight at once, for the first sum of a column. */
#define GPU_BOX_BATCH 16
/* Samples of one row that share the first sum of a box. */
#define GPU_BOX_RUN (2 * GPU_LINE_RUN)

/* The host multiplies the taps by these; see bytes_to_floats(). */
#define GPU_COLUMN_SCALE 0x1p100f
#define GPU_ROW_SCALE 0x1p49f

/* For the kernels that sum columns of bytes into lines, and then along them.
 * Most runs end as 255 * (sum * gain + in * keep + base), and the rest by the
 * general epilogue. */
typedef struct
{
  KernelConvolve general;
  cl_float4 gain, base;
  cl_float keep;
  cl_int has_short_epilogue;
  cl_int lead; /* samples from the start of a line to its first result */
  /* The rest is for separable matrices. */
  cl_int halo;             /* entries that a line has beyond its results */
  cl_int span;             /* results that the lines hold at a time */
  KernelList down, across; /* of float4s, a batch of taps each */
} KernelLines;

/* A matrix of up to 5x5, in 16-bit sums that start at @bias and so stay
 * positive. 255 * in * keep is added to the result. */
typedef struct
{
  KernelPlane planes[GPU_PLANES];
  cl_int weights[GPU_BYTE_SIDE * GPU_BYTE_SIDE];
  cl_int bias, absolute;
  cl_float keep;
} KernelWindows;
