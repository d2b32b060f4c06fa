/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings and results of the measuring kernels. Both compilers read this
 * file.
 *
 * These kernels compare samples by their keys. An integer's key is its code,
 * and a float's is its bits, changed so that they sort as the floats do. */

#pragma once

#include "../include/pass.h"

#define KEY_SIGN 0x80000000u

/* A rectangle of one component's samples. */
typedef struct
{
  cl_long offset, stride; /* bytes */
  cl_int columns, rows;
  cl_int step; /* numbers from a sample to the next */
  cl_int is_complex;
} KernelPatch;

/* The patches of one launch, in the table. */
typedef struct
{
  cl_int first, count;
} KernelPatches;

/* Of the finite samples in a patch. */
typedef struct
{
  cl_long sum, squares; /* of integers */
  /* Floats are divided by 2 ^ @exponent. Each sum of them is in two parts, and
   * the second is that of their squared distances from @pivot. */
  cl_float2 float_sum, float_squares;
  cl_float pivot;
  cl_int exponent;
  cl_uint count;
  cl_uint least, most; /* keys, and where they first appear */
  cl_int least_column, least_row, most_column, most_row;
  cl_int padding;
} KernelSums;

#define HISTOGRAM_BITS 8
#define HISTOGRAM_BINS (1 << HISTOGRAM_BITS)
#define HISTOGRAMS 2

/* Each histogram counts the digits at @shift of the keys whose @known bits are
 * its prefix. If the prefixes are equal, the second stays empty. */
typedef struct
{
  KernelPatches patches;
  cl_uint prefixes[HISTOGRAMS];
  cl_uint known;
  cl_int shift;
} KernelHistograms;

typedef struct
{
  cl_uint bins[HISTOGRAMS][HISTOGRAM_BINS];
  /* The keys below each prefix. Only a CPU counts them, and for 16 bits. */
  cl_uint below[HISTOGRAMS];
} KernelCounts;
