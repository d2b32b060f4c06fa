/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the convolution kernels. Both compilers read this file. */

#pragma once

#include "../include/pass.h"

/* Four-byte entries for lines of partial sums. A CPU keeps them on its stack,
 * and a GPU in its @local bytes of local memory. */
#define LINE_ENTRIES(cpu, local) \
  ((cpu) ? 16384 : (local) < 24832 ? ((local) -256) / 256 * 64 : 6144)
#define CPU_SLIDING_LINE 16384

/* A CPU's tiles keep their lines in the first-level cache if they can. */
#define CPU_TILE 1024

/* Of an entry in the scratch frame of the box kernels. */
#define COLUMN_SUM_BITS(sample_bits) ((sample_bits) == 8 ? 16 : 32)

/* Rows that the separable kernel makes at once, to share each load and
 * conversion. Floats need no conversion, and the zeros that pad the weights
 * would spread their NaNs. The widest matrix needs lines of 1536. */
#define SEPARABLE_ROWS(sample_bits, entries) \
  ((sample_bits) == 32 || (entries) < 4 * 1536 ? 1 : 4)

#define CPU_BYTE_PAIRS 64

/* The CPU's smoothing kernel: its longest row, and its sums' steps a code. */
#define SMOOTH_ROW 32768
#define SMOOTH_UNIT 128

/* Even and odd samples have a weight each, because packed 4:2:2 holds two
 * grids with different distances between neighbours. */
typedef struct
{
  cl_float2 weight;
  cl_int dx, dy; /* samples, rows */
} KernelTap;

typedef struct
{
  cl_long2 weight;
  cl_int dx, dy;
  cl_int padding[2];
} KernelIntegerTap;

/* Two taps of the CPU's 8-bit kernel, which weighs them in one step. */
typedef struct
{
  cl_char8 weights; /* the first's and the second's, for each lane */
  cl_int dx[2], dy[2];
} KernelTapPair;

/* What one source row adds to each of up to four output rows. */
typedef struct
{
  cl_float4 weight;
  cl_int dy;
  cl_int padding[3];
} KernelRowTap;

/* f = (sum - zero * total) / divisor + offset; out = in + strength (f - in) */
typedef struct
{
  cl_float4 offset;
  cl_long integer_total, integer_divisor, integer_centre;
  cl_float total, divisor, reciprocal;
  cl_float centre; /* a further tap on the sample itself */
  cl_float strength;
  cl_int absolute;
  cl_int exact; /* round the quotient by its remainder */
  KernelList taps, row_taps;
  cl_int line_shift; /* wide kernel: bits dropped between its two passes */
  /* Box kernels: their reach in pixels, and the samples between the neighbours
   * of even and of odd samples. */
  cl_int box_left, box_right;
  cl_int2 step;
  cl_float box_weight; /* of float samples */
  cl_int scratch_row;  /* entries */
} KernelConvolve;

/* How a CPU turns 16-bit sums into bytes. */
typedef enum
{
  EPILOGUE_FLOATS,   /* (sum - flat) * gain + offset + in * keep, as on a GPU */
  EPILOGUE_UNSIGNED, /* (clamp (sum, low, high) + add) * multiplier >> shift */
  EPILOGUE_SIGNED, /* the same, where sum + add fits a short and so saturates */
} KernelEpilogue;

/* Convolution of bytes in 16-bit sums that start at @bias, and so stay
 * positive. A sum equal to @flat stands for a quotient of zero. */
typedef struct
{
  cl_int4 flat;
  cl_int4 low, high, add;
  cl_float4 gain, offset;
  cl_float keep;
  cl_int epilogue, multiplier, shift;
  cl_int bias, absolute;
  KernelList pairs; /* CPU */
  /* The CPU's smoothing kernel: KernelIntegerTaps in 65536ths, each for the two
   * samples at its distance. */
  KernelList down, across;
} KernelBytes;
