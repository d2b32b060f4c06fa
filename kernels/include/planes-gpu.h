/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets one launch serve all planes of a frame of bytes, since on a GPU a launch
 * costs as much as a plane does. Both compilers read this file. */

#pragma once

#include "pass.h"

#define GPU_PLANES 3

/* What differs between the planes; the names are KernelPass's. */
typedef struct
{
  /* A sum becomes 255 * ((sum - flat) * gain + base). */
  cl_int4 flat;
  cl_float4 gain, base;
  /* Between neighbours. With 0 the selected lanes become @zero_bytes. */
  cl_int step;

  cl_int first_strip; /* of the launch */
  cl_long src_offset, src_stride, dst_offset, dst_stride;
  cl_int y0, y1, rows, inner;
  cl_int left_columns, right_columns;
  cl_uint zero_bytes, selected;
} KernelPlane;
