/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the host hands to a kernel. Both compilers read this file.
 *
 * A kernel sees a plane as rows of samples and knows no pixel format. A sample
 * at position x lies in lane x % period. Lanes that need different numbers
 * repeat every four samples in all formats, so those numbers are four-vectors
 * indexed by x % 4. */

#ifndef GST_CL_ARGUMENTS_H
#define GST_CL_ARGUMENTS_H

#ifdef __OPENCL_VERSION__
#define cl_char8 char8
#define cl_int int
#define cl_uint uint
#define cl_long long
#define cl_float float
#define cl_int2 int2
#define cl_int4 int4
#define cl_long2 long2
#define cl_float2 float2
#define cl_float4 float4
#endif

/* The numbers that tell the two kinds of variant apart. */
#define CPU_VECTOR 16
#define GPU_VECTOR 4
#define CPU_LINE 4096
#define GPU_LINE 1536
#define CPU_BOX_LINE 8192
#define GPU_BOX_LINE 3072
#define CPU_SLIDING_LINE 16384

/* A CPU's tiles keep their lines in the first-level cache if they can. */
#define CPU_TILE 1024

/* Of an entry in the scratch frame of the box kernels. */
#define COLUMN_SUM_BITS(sample_bits) ((sample_bits) == 8 ? 16 : 32)

/* Rows that share a GPU work-item's setting-up, in the plain kernels. */
#define GPU_STRIP 2

/* Rows that the separable kernel makes at once from integer samples. */
#define SEPARABLE_ROWS 4

/* The 8-bit kernels: bytes and rows of a GPU work-item, and their limits. */
#define GPU_BYTES 16
#define GPU_BYTE_ROWS 4
#define GPU_BYTE_SIDE 5
#define CPU_BYTES 128
#define CPU_BYTE_PAIRS 64

/* The CPU's smoothing kernel: its longest row, and its sums' steps a code. */
#define SMOOTH_ROW 32768
#define SMOOTH_UNIT 128

/* In KernelPass.dst_lanes: the lane is not written. */
#define LANE_DROPPED 15

typedef enum
{
  BORDER_REPLICATE,
  BORDER_MIRROR,
  BORDER_WRAP,
  BORDER_CONSTANT,
} KernelBorder;

typedef enum
{
  MAPPING_LINEAR,
  MAPPING_POWER,
  MAPPING_DB,
} KernelMapping;

/* Where position @i of an axis of @count positions reads; -1 for black. */
static inline int
border_position (int i, int count, int border)
{
  if (i >= 0 && i < count)
    return i;
  if (border == BORDER_CONSTANT)
    return -1;
  if (border == BORDER_REPLICATE || count < 2)
    return i < 0 ? 0 : count - 1;

  const int cycle = border == BORDER_WRAP ? count : 2 * count - 2;
  const int phase = (i % cycle + cycle) % cycle;
  return phase < count ? phase : cycle - phase;
}

/* One rectangle of one plane, or of one field of it. */
typedef struct
{
  cl_float4 zero; /* black, or neutral chroma */

  cl_long src_offset, src_stride; /* bytes */
  cl_long dst_offset, dst_stride;

  cl_int x0, x1, y0, y1; /* source samples and rows; the ends are excluded */
  cl_int strip;          /* rows of a work-group */
  cl_int tile;           /* samples of a work-group, in kernels with lines */

  cl_uint zero_bytes; /* @zero, for the 8-bit kernels */

  cl_int rows;
  cl_int inner; /* samples at the start of a row that are all picture */
  cl_int border;
  cl_int left, right, above, below; /* how far neighbours reach */
  /* In the table, the ints at left_columns + x and right_columns + x say
   * where a position x near that end of a row reads; -1 for black. */
  cl_int left_columns, right_columns;

  /* A bit a lane, repeated to fill the word. */
  cl_uint selected; /* takes the result; the others are copied */
  cl_uint neutral;  /* selected, but its picture counts as flat */

  /* Unless @scatter is set, the destination has the source's lanes. */
  cl_int scatter;
  cl_int period, dst_period;
  cl_uint dst_lanes; /* four bits a source lane */
  cl_int dst_filler; /* a lane of bytes to fill with the top code, or -1 */
  cl_int dst_bits;   /* 8, 16, or 32 for floats */

  /* 16-bit samples are rotated right by this many bits to give their code. */
  cl_int src_rotation, dst_rotation;
  cl_int src_top, dst_top;

  cl_int overflows_cache; /* the input and the output together */
} KernelPass;

/* A run of items in the table. */
typedef struct
{
  cl_int offset; /* bytes */
  cl_int count;
} KernelList;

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

/* What one source row adds to each of SEPARABLE_ROWS output rows. */
typedef struct
{
  cl_float4 weight;
  cl_int dy;
  cl_int padding[3];
} KernelRowTap;

/* out = clamp ((in - origin) * gain / span + offset, low, high) */
typedef struct
{
  cl_float4 origin, origin_residue, gain, span, offset;
  cl_float4 low, high;
  cl_int mapped; /* otherwise only the clamp applies */
} KernelLevels;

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
  /* GPU: the matrix, and whether any tap lies outside its inner diamond. */
  cl_int weights[GPU_BYTE_SIDE * GPU_BYTE_SIDE];
  cl_int has_corners;
} KernelBytes;

/* out = mapping (|z|) * scale + offset */
typedef struct
{
  cl_float4 scale, offset; /* neutral lanes have a scale of 0 */
  /* The bits of doubles, which not every device can name. */
  cl_long double_scale, double_offset;
  /* scale = (mantissa + residue) * 2 ^ exponent */
  cl_float mantissa, residue;
  cl_int exponent;
  cl_int mapping;
  cl_int plain;        /* not decibels, and @scale holds the scale well */
  cl_int side, middle; /* the gradient's weights */
  cl_int step;
} KernelMagnitude;

typedef union
{
  KernelLevels levels;
  KernelConvolve convolve;
  KernelBytes bytes;
  KernelMagnitude magnitude;
} KernelSettings;

#endif
