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
SHARED_TYPE (float2);
SHARED_TYPE (float4);
#define cl_int int
#define cl_uint uint
#define cl_float float
#define cl_long shared_long
#define cl_int2 shared_int2
#define cl_int4 shared_int4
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
CHECK_MEMBER (float4, 16);

#define CACHE_LINE 64

/* Work-groups start at multiples of this many samples: whole blocks of any
 * sample type, for the widest vectors of that kind of device. */
#define TILE_ALIGNMENT(cpu) ((cpu) ? 64 : 16)

/* The bytes of a GPU's block. */
#define GPU_BLOCK 16

/* The kernels that walk spans: the rows of one if its window is small, and a
 * CPU's tile and padded row of one, in bytes. */
#define SPAN_ROWS 4
#define SPAN_TILE 256
#define SPAN_PITCH(left, right, sample_bytes) \
  (SPAN_TILE + (((left) + (right)) * (sample_bytes) + 63) / 64 * 64)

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

  /* Between the neighbours of even and of odd samples. These differ in packed
   * 4:2:2, which has two grids. */
  cl_int2 step;

  cl_int x0, x1, y0, y1; /* samples and rows; the ends are excluded */
  cl_int tile, strip;    /* those of a work-group */

  cl_int rows;
  cl_int inner; /* samples at the start of a row that are all picture */
  cl_int border;
  cl_int left, right, above, below; /* how far neighbours reach */
  /* In the table, the ints at left_columns + x and right_columns + x say
   * where a position x near that end of a row reads; -1 for black. */
  cl_int left_columns, right_columns;

  /* A bit a lane, repeated to fill the word. */
  cl_uint selected; /* takes the result */
  cl_uint neutral;  /* selected, but its picture counts as flat */
  cl_int merges;    /* the other lanes are left alone, instead of copied */

  /* 16-bit samples are rotated right by this many bits to give their code. */
  cl_int rotation;
  cl_int swaps; /* that moves bits of the code from one end to the other */
  cl_int top;   /* the highest code */

  cl_int overflows_cache; /* the input and the output together */
  cl_int unused[4];
} KernelPass;

/* A run of items in the table. */
typedef struct
{
  cl_int offset; /* bytes */
  cl_int count;
} KernelList;
