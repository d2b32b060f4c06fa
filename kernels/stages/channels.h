/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the stages that read and write whole pixels. Both compilers
 * read this file.
 *
 * Channels come in a fixed order: luma, Cb, Cr or red, green, blue, and then
 * alpha. */

#pragma once

#include "../include/pass.h"

#define CHANNELS 4

/* Where a channel is read from. Channel c has the kernel's source c. */
typedef struct
{
  cl_long offset, stride; /* bytes, to the start of its first pixel */
  cl_int lane, unused;
} KernelSource;

/* An output's rows. Those that fill their pixels are written together, by the
 * first. */
typedef struct
{
  cl_long offset, stride; /* bytes, to its first sample's pixel */
  cl_int lane, unused;
} KernelTarget;

/* One or two writes, such as luma and chroma. */
typedef struct
{
  KernelTarget targets[CHANNELS]; /* those of the first write come first */
  cl_uint orders[2];    /* a hex digit for each lane: its write's output */
  cl_int rotation, top; /* as in KernelPass */
} KernelWrite;

/* A row for each result: its weights for the channels, then a constant. */
typedef struct
{
  cl_float rows[CHANNELS][CHANNELS + 1];
} KernelMatrix;
