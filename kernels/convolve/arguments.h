/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the convolution kernels. Both compilers read this file. */

#pragma once

#include "../include/grid.h"
#include "../include/pass.h"

/* Four-byte entries for lines of partial sums. A CPU keeps them on its stack,
 * and a GPU in its @local bytes of local memory. */
#define LINE_ENTRIES(cpu, local) \
  ((cpu) ? 16384 : (local) < 24832 ? ((local) -256) / 256 * 64 : 6144)
#define CPU_SLIDING_LINE 16384
#define CPU_BOX_BYTES_LINE 8192

/* A CPU's tiles keep their lines in the first-level cache if they can. */
#define CPU_TILE 1024

/* Of an entry in the scratch frame of the box kernels. */
#define COLUMN_SUM_BITS(sample_bits) ((sample_bits) == 8 ? 16 : 32)

/* Rows that the separable kernel makes at once, to share each load and
 * conversion. Floats need no conversion, and the zeros that pad the weights
 * would spread their NaNs. The widest matrix needs lines of 1536. */
#define SEPARABLE_ROWS(sample_bits, entries) \
  ((sample_bits) == 32 || (entries) < 4 * 1536 ? 1 : 4)

/* The CPU's smoothing kernels have sums of this many steps a code. */
#define SMOOTH_BITS 7
#define SMOOTH_UNIT (1 << SMOOTH_BITS)
#define SMOOTH_RADIUS 15
#define SMOOTH_TILE 512

/* The cosine kernel: its terms, the rows that it makes at once, and a
 * work-group's columns and bytes in the scratch buffer. */
#define COSINES 3
#define COSINE_BAND 8
#define COSINE_LINE(tile, halo) (((tile) + 2 * (halo) + 255) / 128 * 128 + 128)
#define COSINE_ROOM(line) \
  ((line) * ((2 * COSINES + 1) * 4L + 8L * COSINE_BAND + 2) + \
      256L * COSINE_BAND)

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
  cl_float strength, threshold;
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
  cl_int alpha_lane;   /* or -1, for the kernel that weighs by alpha */
} KernelConvolve;

/* Where a plane's alphas are: @pixel samples apart, from @lane on. */
typedef struct
{
  cl_int pitch; /* samples in a row of the scratch buffer */
  cl_int lane, pixel;
  cl_int own_lane; /* @lane if the plane has the alphas too, or -1 */
  cl_int y_shift, rows;
} KernelAlpha;

#define PIXELATE_CELLS 32

/* Up to that many cells of a row of them, and the part to paint. */
typedef struct
{
  cl_int4 area; /* left, top, right, bottom */
  cl_int top, bottom;
  cl_int first_edge, cells;
} KernelBand;

typedef struct
{
  KernelConvolve convolve;
  KernelList bands;
  /* Ints: where the cells of a box begin, and the last ends. */
  KernelList edges;
  cl_int step;
} KernelPixelate;

#define PIXELATE_RUN CACHE_LINE

/* In the frame's pixels. */
typedef struct
{
  cl_int left, top, right, bottom;
  cl_int cell_x, cell_y; /* where the cell at its top left begins */
  cl_int side;           /* of a cell */
} KernelBox;

typedef struct
{
  KernelList boxes;
  KernelGrid grid;
} KernelPixelateBytes;

/* How a CPU turns 16-bit sums into bytes. */
typedef enum
{
  EPILOGUE_FLOATS,   /* (sum - flat) * gain + offset + in * keep, as on a GPU */
  EPILOGUE_UNSIGNED, /* (clamp (sum, low, high) + add) * multiplier >> shift */
  EPILOGUE_SIGNED, /* the same, where sum + add fits a short and so saturates */
  /* Forms of that, which only the kernels for symmetric matrices have. */
  EPILOGUE_NONE,     /* sum */
  EPILOGUE_MULTIPLY, /* (sum + add) * multiplier >> 16 */
} KernelEpilogue;

/* Convolution of bytes in 16-bit sums that start at @bias, and so stay
 * positive. A sum equal to @flat stands for a quotient of zero. */
typedef struct
{
  cl_int4 flat;
  cl_int4 low, high, add;
  cl_float4 gain, offset;
  cl_float keep;
  cl_int epilogue, denominator, multiplier, shift;
  cl_int bias, absolute;
} KernelBytes;

/* A tap of the CPU's window kernel. Of integer taps with one weight, all but
 * the last have a @weight of 0. For floats it holds a float's bits. */
typedef struct
{
  cl_int row, dx, weight;
} KernelWindowTap;

/* A @step is the distance between the neighbours of even and of odd samples. */
typedef struct
{
  KernelBytes epilogue;
  cl_int2 step;
  KernelList taps;
  cl_int weights[6]; /* instead, for a symmetric matrix */
  cl_float divisor;  /* of floats */
} KernelWindow;

/* Weights in 65536ths, twice in a word, each for the samples at its distance.
 */
typedef struct
{
  cl_int radius;
  cl_uint weights[SMOOTH_RADIUS + 1];
} KernelAxis;

typedef struct
{
  KernelBytes epilogue;
  cl_int2 step;
  KernelAxis down, across;
} KernelSmooth;

/* For the weights level + the sum of a cos (w j), out to @radius. */
typedef struct
{
  KernelBytes epilogue;
  cl_int2 step;
  cl_int radius;
  cl_float level;
  cl_float bend[COSINES];        /* 2 cos (w) - 2 */
  cl_float beyond_ends[COSINES]; /* a cos (w radius) */
  cl_float at_ends[COSINES];     /* -a cos (w (radius + 1)) */
} KernelCosines;
