/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of the convolution kernels. Both compilers read this file. */

#pragma once

#include "../stages/finish.h"
#include "../stages/planes.h"

/* Four-byte entries for lines of partial sums. A CPU keeps them on its stack,
 * and a GPU in its @local bytes of local memory. */
#define LINE_ENTRIES(cpu, local) \
  ((cpu) ? 16384 : (local) < 24832 ? ((local) -256) / 256 * 64 : 6144)

/* The value of SUM, which the host defines for kernels that have a choice. */
#define SUM_HALVES 0
#define SUM_FLOATS 1
#define SUM_LONGS 2

#define WINDOW_SIDE 5

typedef struct
{
  KernelFinish finish;
  cl_int taps[WINDOW_SIDE][WINDOW_SIDE];
  cl_int centre; /* is added to the middle one */
  KernelNextPlanes next;
  KernelFinish next_finish;
} KernelWindow;

typedef struct
{
  cl_long whole; /* the weight, for integer sums */
  cl_float weight;
  cl_int dx, row;    /* in pixels, and from the top of the reach */
  cl_int ends_group; /* of equal weights, which share a multiplication */
} KernelTap;

typedef struct
{
  KernelFinish finish;
  KernelList taps;
} KernelTaps;

/* Rows that the separable kernel makes at once, to share each load. A GPU's
 * lines must leave room for the widest matrix. */
#define SEPARABLE_ROWS(cpu, sum, bits, entries) \
  ((sum) == SUM_LONGS || (!(cpu) && ((bits) == 32 || (entries) < 6144)) ? 1 \
          : (bits) == 8                                                 ? 2 \
                                                                        : 4)
/* The zeros before and after its weights down. */
#define SEPARABLE_PADDING 3

typedef struct
{
  KernelFinish finish;
  KernelList down, across; /* of floats or longs, over the whole reach */
  cl_int first_across;     /* pixels */
  cl_int line_shift;       /* bits that longs drop between the two */
} KernelSeparable;

/* The CPU's smoothing kernel has sums of this many steps a code. */
#define SMOOTH_UNIT 128
#define SMOOTH_RADIUS 15
/* Whole bands for the widest vectors. */
#define SMOOTH_STRIP 32

/* Weights in 65536ths, twice in a word, each for the samples at its distance.
 */
typedef struct
{
  cl_int radius;
  cl_uint weights[SMOOTH_RADIUS + 1];
} KernelAxis;

typedef struct
{
  KernelFinish finish;
  KernelAxis down, across;
} KernelSmooth;

/* The cosine kernels' terms. Then, for a CPU, the most rows that it makes at
 * once, and a work-group's columns and bytes in the scratch buffer. */
#define COSINES 3
#define COSINE_BAND 16
#define COSINE_LINE(tile, halo) (((tile) + 2 * (halo) + 255) / 128 * 128 + 128)
#define COSINE_ROOM(line) \
  ((line) * ((2 * COSINES + 1) * 4L + 8L * COSINE_BAND + 2) + \
      256L * COSINE_BAND)
/* A GPU's scratch buffer has bands of this many rows, column by column, in
 * shorts of SMOOTH_UNIT steps a code. */
#define COSINE_GPU_BAND 32

/* The kernel whose slides restart: its limit, and the results between restarts,
 * which fill whole cache lines. */
#define RESTART_MAX_RADIUS 120
#define RESTART_LINE (CACHE_LINE / 4)
#define RESTART_RUN(radius) (2 * (radius) & -RESTART_LINE)

/* For the weights level + the sum of a cos (w j), out to @radius. */
typedef struct
{
  KernelFinish finish;
  cl_int radius;
  cl_float level;
  cl_float bend[COSINES];        /* 2 cos (w) - 2 */
  cl_float beyond_ends[COSINES]; /* a cos (w radius) */
  cl_float at_ends[COSINES];     /* -a cos (w (radius + 1)) */
  cl_int first_column, columns;  /* of a GPU's scratch buffer */
} KernelCosines;

/* The CPU's kernel for boxes of integers: its longest line, in samples. */
#define BOX_CPU_LINE 8192
/* The samples of a CPU's work-group that sums floats down. */
#define BOX_CPU_TILE 1024

typedef struct
{
  KernelFinish finish;
  cl_int left, right; /* pixels */
  cl_float weight;    /* of float samples */
  cl_int scratch_row; /* entries */
} KernelBox;

/* The GPU's kernels that sum columns of bytes into lines, and then along them.
 * These are the samples of one row that a work-item sums across at once. */
#define GPU_LINE_RUN 32
#define GPU_WHOLE_RUNS(samples) (((samples) + GPU_LINE_RUN - 1) & -GPU_LINE_RUN)
#define GPU_LINE_ROWS 8
/* Taps are taken in fours, which span whole vectors at any step. */
#define GPU_TAP_BATCH 4
/* The most source rows that a work-group reads. */
#define GPU_SOURCE_ROWS 256
/* The most batches of a column and a row together. */
#define GPU_TAP_BATCHES 128
/* Bytes of local memory for the list of those rows, and for a driver's use. */
#define GPU_LINE_RESERVE (4 * GPU_SOURCE_ROWS + 128)
/* Vectors in each line, when local memory holds @batches of taps too. An odd
 * number puts the lines in different banks. */
#define GPU_LINE_VECTORS(local, batches) \
  (((((local) -GPU_LINE_RESERVE) / 16 - (batches)) / GPU_LINE_ROWS - 1) | 1)

/* Rows in flight at once, for the first sum of a column. */
#define GPU_BOX_BATCH 16
/* Samples of one row that share the first sum of a box. */
#define GPU_BOX_RUN (2 * GPU_LINE_RUN)

/* The host multiplies the taps by these; see bytes_to_floats(). */
#define GPU_COLUMN_SCALE 0x1p100f
#define GPU_ROW_SCALE 0x1p49f

typedef struct
{
  KernelFinish finish;
  cl_int lead; /* samples from the start of a line to its first result */
  /* The rest is for separable matrices. */
  cl_int halo;             /* entries that a line has beyond its results */
  cl_int span;             /* results that the lines hold at a time */
  KernelList down, across; /* of float4s, a batch of taps each */
} KernelLines;

/* The steps before and after a body that weighs by alpha. The sums lie in
 * planes of floats that are laid out as the pass's own. */
typedef struct
{
  KernelFinish finish;
  cl_long alpha_offset, alpha_stride; /* bytes */
  cl_long weights_offset; /* floats into the sums, unless the plane has its
                             alphas */
  cl_int pitch;           /* floats in a row of the sums */
  cl_int alpha_lane;      /* or -1, if the alphas are a plane of their own */
  cl_int period, x_shift, y_shift;
  cl_int alpha_rows;
  cl_float total; /* of the taps, over the divisor */
} KernelAlpha;

#define PIXELATE_CELLS 32
/* The most samples of a row that are summed at once. */
#define PIXELATE_COLUMNS 1152

/* Cells of one box along one axis, in positions or rows. */
typedef struct
{
  cl_int cells;
  cl_int start, end; /* of the first cell, and of the box */
  /* In pixels, which are shifted right by @shift and multiplied by @step. */
  cl_int second, side; /* the start of the second cell, and on to the next */
  cl_int shift, step;
} KernelCellAxis;

/* It is also the end of the cell before. A cell may be empty. */
static inline int
cell_start (const KernelCellAxis *axis, int cell)
{
  const int pixel = axis->second + (cell - 1) * axis->side;
  const int start = (pixel >> axis->shift) * axis->step;

  return cell == 0 ? axis->start : start < axis->end ? start : axis->end;
}

/* Cells of one box, up to PIXELATE_CELLS across, and the part to paint. */
typedef struct
{
  cl_int4 area; /* left, top, right, bottom */
  KernelCellAxis across, down;
  cl_int unused[2];
} KernelCells;

typedef struct
{
  cl_float4 bias;
  KernelList cells;
  cl_int exact; /* integer means are rounded before the bias is added */
  cl_int unused;
} KernelPixelate;

typedef struct
{
  KernelPixelate own;
  KernelNextPlanes next; /* on a CPU */
  KernelPixelate next_own;
} KernelPixelatePlanes;
