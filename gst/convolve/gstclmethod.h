/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One real convolution of one pass, and the ways to launch it. */

#pragma once

#include "format/gstclcaps.h"
#include "gstcltaps.h"
#include "plan/gstclcpu.h"

G_BEGIN_DECLS

/* What sums may be off by, so that rounded output stays within 0.75. */
#define GST_CL_MAX_SUM_ERROR 0.24
/* Floats count without gaps up to here. */
#define GST_CL_FLOAT_INTEGERS 0x1p24
/* Up to this many taps, the plainest kernel wins. */
#define GST_CL_FEW_TAPS 9

/* f = correlate (in - zero, taps) / divisor + offset
 * out = in + strength * (f - in) */
typedef struct
{
  const GstClTaps *taps;
  gdouble divisor;   /* positive */
  gdouble offset[4]; /* by lane */
  gdouble strength, threshold;
  gboolean absolute;
  KernelBorder border;
  /* Integer frames, and numbers that promise an exact result. */
  gboolean exact;
} GstClConvolution;

/* A tap at a distance in samples, with weights for even and for odd ones. */
typedef struct
{
  gint dx, dy;
  gdouble weight[2];
} GstClSampleTap;

/* The GstClSampleTaps for @scale times the GstClTaps of @list. */
GArray *gst_cl_sample_taps (
    const GArray *list, const GstClPass *pass, gdouble scale);

/* Adds @scale times the GstClTaps of @list as KernelTaps. */
KernelList gst_cl_add_float_taps (
    GstClPlan *plan, const GArray *list, const GstClPass *pass, gdouble scale);

/* Takes the GstClSampleTaps @taps, and adds them as KernelIntegerTaps. */
KernelList gst_cl_add_integer_taps (GstClPlan *plan, GArray *taps);

/* For taps that have been multiplied by @scale. */
KernelConvolve gst_cl_convolution_settings (
    const GstClConvolution *convolution, gdouble scale);

/* The scale for float sums. Integer taps stay so, which keeps them exact. */
gdouble gst_cl_convolution_float_scale (const GstClConvolution *convolution);

gdouble gst_cl_convolution_largest_offset (const GstClConvolution *convolution);

/* Rounds in floats alone, if that is still exact. */
void gst_cl_convolution_skip_remainder (const GstClConvolution *convolution,
    const GstClPlan *plan, KernelConvolve *convolve);

extern const GstClKernel gst_cl_general_kernels[], gst_cl_box_kernels[],
    gst_cl_smooth_kernels[], gst_cl_window_kernels[], gst_cl_alpha_kernels[],
    gst_cl_pixelate_kernels[];

/* Whether a kernel can copy its borders from the picture's part of a @tile. */
gboolean gst_cl_convolution_finds_borders_in_tile (
    const GstClConvolution *convolution, const GstClPlan *plan,
    const GstClPass *pass, gint tile);

/* See LINE_ENTRIES. */
gint gst_cl_convolution_line_entries (const GstClPlan *plan);

/* Launches a kernel that can do any matrix. */
void gst_cl_convolution_launch_general (
    const GstClConvolution *convolution, GstClPlan *plan, GstClPass *pass);

/* Launches the kernels for equal taps, if they suit and are worth it. */
gboolean gst_cl_convolution_launch_box (
    const GstClConvolution *convolution, GstClPlan *plan, GstClPass *pass);

/* Launches an 8-bit kernel, unless the sums need more than 16 bits. */
gboolean gst_cl_convolution_launch_bytes (
    const GstClConvolution *convolution, GstClPlan *plan, GstClPass *pass);

/* Launches a CPU's window kernel on 16-bit or float samples, if it suits. */
gboolean gst_cl_convolution_launch_window (
    const GstClConvolution *convolution, GstClPlan *plan, GstClPass *pass);

/* The same for any samples, with these @taps and the epilogue in @settings. */
gboolean gst_cl_convolution_launch_taps (const GstClConvolution *convolution,
    const GstClTap *taps, guint count, GstClPlan *plan, GstClPass *pass,
    KernelWindow *settings);

/* Launches the CPU's 16-bit kernel for separable, symmetric matrices on bytes,
 * unless it would be too coarse. */
gboolean gst_cl_convolution_launch_smooth (
    const GstClConvolution *convolution, GstClPlan *plan, GstClPass *pass);

/* Sets the 8-bit kernels' epilogue in floats, where a step of the sums is worth
 * @step and the sample itself has a further tap of @centre. FALSE if the
 * numbers are too large. */
gboolean gst_cl_convolution_end_in_floats (const GstClConvolution *convolution,
    const GstClPass *pass, gdouble step, gdouble centre, KernelBytes *bytes);

/* Launches the kernels that weigh colours by their alpha, if there is any. */
gboolean gst_cl_convolution_launch_alpha (
    const GstClConvolution *convolution, GstClPlan *plan, GstClPass *pass);

/* Gives the boxes in the pass's list @cells along their longer sides. Only the
 * taps' sum counts, which must be 1. */
void gst_cl_convolution_launch_pixelate (const GstClConvolution *convolution,
    guint cells, GstClPlan *plan, GstClPass *pass);

/* Whether one launch a pass can both copy the frame and paint the plain means
 * of the GstClAreas @boxes, and that launch. */
gboolean gst_cl_pixelate_can_copy (
    guint cells, const GstClPlan *plan, const GArray *boxes);
void gst_cl_pixelate_launch_copying (
    guint cells, GstClPlan *plan, GstClPass *pass);

G_END_DECLS
