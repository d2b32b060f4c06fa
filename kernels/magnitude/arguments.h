/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the magnitude kernels. Both compilers read this file. */

#pragma once

#include "../include/pass.h"

/* Of a complex frame, for each of a GPU's work-items. */
#define COMPLEX_GPU_ROWS 2

typedef enum
{
  MAPPING_LINEAR,
  MAPPING_POWER,
  MAPPING_DB,
  MAPPING_PHASE,
} KernelMapping;

/* out = mapping (|z|) * scale + offset */
typedef struct
{
  cl_float scale, offset;
  /* The bits of doubles, which not every device can name. */
  cl_long double_scale, double_offset;
  /* scale = (mantissa + residue) * 2 ^ exponent */
  cl_float mantissa, residue;
  cl_int exponent;
  cl_int mapping;
  cl_int plain;        /* linear or power, and @scale holds the scale well */
  cl_int side, middle; /* the gradient's weights */
  cl_int of_samples;   /* z is a real sample itself, and not its gradient */
} KernelMagnitude;
