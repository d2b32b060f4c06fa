/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the kernel round a user's code. Both compilers read this. */

#pragma once

#include "../include/pass.h"

#define USER_MAX_PARAMS 32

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
  cl_int4 columns;

  /* The pass's rows of the previous frame, in the scratch buffer. */
  cl_long previous_offset, previous_stride;
  /* The components' offsets count from there in the scratch buffer or, if this
   * is negative, from the start of the input. */
  cl_long kept_offset;
  cl_long numbers; /* of components, four bits for each position % 12 */
  KernelList components;

  cl_int x_shift, y_shift;
  cl_int frame_number;
  cl_float time;
  cl_float params[USER_MAX_PARAMS];
} KernelUser;
