/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the kernel round a user's code. Both compilers read this. */

#pragma once

#include "../stages/channels.h"

#define USER_MAX_PARAMS 32
#define USER_MAX_INPUTS 8

/* The define INPUTS has a hex digit for each input after the first: one of
 * these. */
#define INPUT_ABSENT 0
#define INPUT_ALIKE 1 /* laid out as the first, or in float4s for PIXEL */
#define INPUT_GREY_8 2
#define INPUT_GREY_16 3
#define INPUT_GREY_FLOAT 4

/* The last arguments of its kernels. */
#define USER_BUFFERS(each) \
  each (TARGET, states) each (SOURCE, input1) each (SOURCE, input2) \
      each (SOURCE, input3) each (SOURCE, input4) each (SOURCE, input5) \
          each (SOURCE, input6) each (SOURCE, input7)

/* A buffer's rows of the pass's plane and field. */
typedef struct
{
  cl_long offset, stride; /* bytes */
} KernelRows;

typedef struct
{
  KernelRows previous; /* in the scratch buffer */
  KernelRows state;
  KernelList inputs; /* KernelRows, by their numbers */
  cl_int frame_number;
  cl_float time;
  cl_float params[USER_MAX_PARAMS];
} KernelMoment;

/* Where one component of the pass's field lies. */
typedef struct
{
  cl_long offset, stride; /* bytes */
  cl_int step, columns, rows;
  cl_int x_shift, y_shift;
  cl_int padding;
} KernelComponent;

typedef struct
{
  /* By position % 4. */
  cl_float4 black, white;

  KernelMoment moment;
  /* The components' offsets count from there in the scratch buffer or, if this
   * is negative, from the start of the input. */
  cl_long kept_offset;
  cl_long numbers; /* of components, four bits for each position % 12 */
  KernelList components;

  cl_int even_columns, odd_columns; /* by position */
  cl_int x_shift, y_shift;
  cl_int is_mosaic, last_grey_row;
  /* sample() can move each place into the picture, and find its four samples
   * from one offset in an int. */
  cl_int clamps;
} KernelUser;

/* The pixels of a GPU's work-item, for chroma of @x_shift. */
#define PIXEL_GPU_SPAN(x_shift) ((x_shift) > 1 ? 16 : 8)

/* For PIXEL. Its frames of float4s have the same rows as its state. */
typedef struct
{
  KernelSource sources[CHANNELS];
  KernelWrite write;
  KernelMatrix decode, encode;
  KernelMoment moment;
  cl_long kept_offset; /* of this frame's float4s, in the scratch buffer */
  /* Ints: for each row, and one more, the index of its first int2 in the spans,
   * which are the region. With no rows, it is all. */
  KernelList rows;
  cl_int spans;
  cl_int chroma_rows, written_chroma_rows;
  /* The launch only sets the frame's float4s, or its state. */
  cl_int keeps, resets;
} KernelUserPixel;
