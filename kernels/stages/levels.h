/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the step that bounds and stretches levels. Both compilers
 * read this file. */

#pragma once

#include "../include/pass.h"

/* out = clamp ((in * unit - origin) * gain / span + offset, low, high) */
typedef struct
{
  cl_float4 unit, origin, origin_residue, gain, span, offset;
  cl_float4 low, high;
  cl_int mapped; /* otherwise only the clamp applies */
} KernelLevels;
