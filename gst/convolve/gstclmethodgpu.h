/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GPU's ways to launch a convolution of bytes. */

#pragma once

#include "gstclmethod.h"

G_BEGIN_DECLS

extern const GstClKernel gst_cl_gpu_line_kernels[], gst_cl_gpu_window_kernels[];

gboolean gst_cl_convolution_suits_gpu_windows (
    const GstClConvolution *convolution, const GstClPlan *plan,
    const GstClPass *pass);

/* Launches @count integer @taps, with the float epilogue of @bytes. */
void gst_cl_convolution_launch_gpu_windows (const GstClConvolution *convolution,
    GstClPlan *plan, GstClPass *pass, const GstClTap *taps, guint count,
    const KernelBytes *bytes);

/* Launches a separable matrix, if the frames and the local memory suit.
 * @general is for float sums of the taps times @scale. */
gboolean gst_cl_convolution_launch_gpu_separable (
    const GstClConvolution *convolution, GstClPlan *plan, GstClPass *pass,
    const KernelConvolve *general, gdouble scale);

/* The same for a box. @general is for the sums of its samples. */
gboolean gst_cl_convolution_launch_gpu_box (const GstClConvolution *convolution,
    GstClPlan *plan, GstClPass *pass, const KernelConvolve *general);

G_END_DECLS
