/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a pass's samples lie on the frame's pixels. Both compilers read this. */

#pragma once

#include "pass.h"

typedef struct
{
  cl_int x_shift, y_shift; /* log2 of the pixels a sample */
  cl_int step;             /* positions from a sample to the next */
  cl_int field, fields;    /* 0 of 1 for a progressive frame */
} KernelGrid;

/* The first sample that starts at or after the frame's column @x. */
static inline int
grid_find_sample (const KernelGrid *grid, int x)
{
  return -(-x >> grid->x_shift) * grid->step;
}

/* The field's rows that lie above the frame's row @y. */
static inline int
grid_field_row (const KernelGrid *grid, int y)
{
  return (y - grid->field + grid->fields - 1) >> (grid->fields - 1);
}

/* The first row that starts at or after the frame's row @y. */
static inline int
grid_find_row (const KernelGrid *grid, int y)
{
  return -(-grid_field_row (grid, y) >> grid->y_shift);
}
