/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the kernels that convert. Both compilers read this file. */

#pragma once

#include "../stages/channels.h"

/* Their vectors' lanes. */
#define CONVERT_LANES(cpu) ((cpu) ? 8 : 4)

/* Curves are float2s in the table: a value, and the rise to the next. An even
 * one has this many steps from 0 to 1. */
#define EVEN_CURVE_STEPS 4096
/* The others have the same steps in each octave, and are found by a float's
 * bits. */
#define CURVE_STEP_BITS 18
#define CURVE_LOWEST 0x1p-60f
#define CURVE_HIGHEST 4.0f

/* By ITU-R BT.2100. */
#define HLG_LUMINANCE(rgb) \
  (0.2627f * (rgb)[0] + 0.6780f * (rgb)[1] + 0.0593f * (rgb)[2])

/* From R'G'B' to R'G'B' by way of linear light, in which 1 is 10,000 cd/m². The
 * curves are offsets in the table, or -1 for a step that is not taken. */
typedef struct
{
  KernelMatrix before; /* from the input's codes */
  cl_float primaries[3][3];
  cl_int decode;     /* an even curve */
  cl_int to_display; /* a gain, by luminance */
  cl_int tone;       /* a gain, by the largest of the three */
  cl_int to_scene;   /* a gain, by luminance */
  cl_int encode;
} KernelLight;

/* A filter along one axis, in blocks of a vector's outputs. A block has an int
 * for each, its first input, and a float for each tap and output. For a GPU to
 * scale across, all outputs are one block, so that neighbours load together. */
typedef struct
{
  cl_int firsts, weights; /* offsets in the table */
  cl_int taps;
  cl_int first, last; /* the inputs that there are */
} KernelWeights;

#define DIRECT_TAPS 4
/* Bytes with weights that are whole numbers of these parts sum in 16 bits. */
#define DIRECT_UNIT_ACROSS 32
#define DIRECT_UNIT_DOWN 8

/* The same across, where it repeats: for @halves halves of an input to each
 * output. */
typedef struct
{
  cl_int halves, taps;              /* the kernel has these as defines */
  cl_int origin;                    /* the first input of output 0 */
  cl_float weights[2][DIRECT_TAPS]; /* for even and for odd outputs */
} KernelPhases;

/* The runs in a row of a GPU's work-group in direct.cl. With few, few of its
 * warps have the end of a row, and they share the rows above and below. */
#define DIRECT_RUNS 16

/* The columns in a line of scale.cl, and the outputs that it serves. A GPU has
 * two lines, with a vector of columns for each work-item. */
#define SCALE_LINE(cpu, local) \
  ((cpu) ? 768 : (local) < 20480 ? (local) / 40 : 512)
#define SCALE_SPAN(cpu) ((cpu) ? 256 : 512)
/* The most taps that it sums at once, which keeps rounding errors small. */
#define SCALE_SEGMENT 128

/* What differs between a launch's two writes. With two, each reads only the
 * grid of its own number. */
typedef struct
{
  /* The output's left, top, right and bottom, counted from the picture, or zero
   * if there are no borders to paint. */
  cl_int4 bounds;
  cl_int2 size; /* of the picture */
  /* In place of the pass's. The second write's strips follow the first's, so
   * its y0 is negative. */
  cl_int x1, y0, y1;
  /* The outputs of a GPU's work-group. In scale.cl, they are those that a line
   * serves, counted in whole blocks, and the pass's axes are the input's. */
  cl_int span;
  cl_int run; /* the outputs across that such a block has */
  cl_int unused;
} KernelOutputs;

typedef struct
{
  KernelOutputs outputs[2];
  KernelWrite write;
  cl_float background[CHANNELS];
  KernelSource sources[CHANNELS];
  KernelMatrix matrix;
  KernelLight light;

  /* By grid. */
  KernelWeights down[2], across[2];
  KernelPhases phases[2];

  cl_int strips; /* of both writes; any further ones paint the borders */

  /* For scale.cl. */
  cl_int transposes;
  cl_float least_weight; /* is added to alpha */

  cl_int red_row, green_column; /* of a mosaic: their parities, the second in
                                   its red rows */
} KernelConvert;

/* Samples of 10 bits, in groups that fill whole bytes. */
typedef struct
{
  cl_int samples; /* in a row */
  cl_int bytes;   /* of those, packed */
} KernelPacking;
