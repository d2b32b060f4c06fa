/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the host hands to every kernel. Both compilers read this file.
 *
 * A kernel sees a plane as rows of samples and knows no pixel format. A sample
 * at position x lies in lane x % period. Lanes that need different numbers
 * repeat every four samples in all formats, so those numbers are four-vectors
 * indexed by x % 4. */

#pragma once

/* The host aligns each type to its size, and not every device's ABI does. */
#ifdef __OPENCL_VERSION__
#define SHARED_TYPE(type) \
  typedef type __attribute__ ((aligned (sizeof (type)))) shared_##type
SHARED_TYPE (long);
SHARED_TYPE (int2);
SHARED_TYPE (int4);
SHARED_TYPE (long2);
SHARED_TYPE (float2);
SHARED_TYPE (float4);
#define cl_int int
#define cl_uint uint
#define cl_float float
#define cl_long shared_long
#define cl_int2 shared_int2
#define cl_int4 shared_int4
#define cl_long2 shared_long2
#define cl_float2 shared_float2
#define cl_float4 shared_float4
#endif

/* Fails the build. OpenCL C 1.2 has no static assertion. */
#define CHECK_LAYOUT(name, holds) \
  typedef char name##_is_laid_out_as_on_the_host[(holds) ? 1 : -1]

/* Where both compilers pass these, all structures of these types agree. */
#define CHECK_MEMBER(type, bytes) \
  typedef struct \
  { \
    char before; \
    cl_##type member; \
  } padded_##type; \
  CHECK_LAYOUT (type, sizeof (padded_##type) - (bytes) == (bytes))
CHECK_MEMBER (int, 4);
CHECK_MEMBER (float, 4);
CHECK_MEMBER (long, 8);
CHECK_MEMBER (int2, 8);
CHECK_MEMBER (float2, 8);
CHECK_MEMBER (int4, 16);
CHECK_MEMBER (long2, 16);
CHECK_MEMBER (float4, 16);

/* Samples in a vector. */
#define CPU_VECTOR 16
#define GPU_VECTOR 4

/* Rows that share a GPU work-item's setting-up, in the plain kernels. */
#define GPU_STRIP 2

/* The GPU's 8-bit kernels: a work-item's bytes, rows and widest window. */
#define GPU_BYTES 16
#define GPU_BYTE_ROWS 4
#define GPU_BYTE_SIDE 5

#define CACHE_LINE 64

/* The kernels of window-cpu.clh: their largest window, tile and span, and a row
 * of a tile in the scratch buffer, with samples for the borders on both sides.
 */
#define CPU_WINDOW_SIDE 31
#define CPU_WINDOW_TILE 128
#define CPU_WINDOW_ROWS 4
#define CPU_PAD_MARGIN 96
#define CPU_PAD_BYTES(sample_bytes) \
  (CPU_WINDOW_TILE + 2 * CPU_PAD_MARGIN * (sample_bytes))

/* In KernelPass.dst_lanes: the lane is not written. */
#define LANE_DROPPED 15

typedef enum
{
  BORDER_REPLICATE,
  BORDER_MIRROR,
  BORDER_WRAP,
  BORDER_CONSTANT,
  BORDER_REFLECT,
} KernelBorder;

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

  /* A reflection repeats the edge, which a mirror does not. */
  const int repeats = border == BORDER_REFLECT;
  const int cycle = border == BORDER_WRAP ? count : 2 * (count + repeats) - 2;
  const int phase = (i % cycle + cycle) % cycle;
  return phase < count ? phase : cycle - repeats - phase;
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
