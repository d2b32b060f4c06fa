/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits small integer matrices into the GPU's kernel for bytes, which keeps its
 * windows in registers. */

#include "gstclmethodgpu.h"

#include "kernels/convolve/arguments-gpu.h"

/* Each shape has a plain variant, and then a full one. */
enum
{
  SQUARE_3 = 0,
  DIAMOND_5 = 2,
  SQUARE_5 = 4,
};

#define WINDOW_KERNEL(defines) \
  { \
    "convolve/bytes-gpu.cl", defines, sizeof (KernelWindows), \
        GST_CL_GPU_8 | GST_CL_BY_STEP \
  }

const GstClKernel gst_cl_gpu_window_kernels[] = {
  [SQUARE_3] = WINDOW_KERNEL ("-DRADIUS=1 -DCORNERS=1 -DPLAIN=1"),
  WINDOW_KERNEL ("-DRADIUS=1 -DCORNERS=1 -DPLAIN=0"),
  [DIAMOND_5] = WINDOW_KERNEL ("-DRADIUS=2 -DCORNERS=0 -DPLAIN=1"),
  WINDOW_KERNEL ("-DRADIUS=2 -DCORNERS=0 -DPLAIN=0"),
  [SQUARE_5] = WINDOW_KERNEL ("-DRADIUS=2 -DCORNERS=1 -DPLAIN=1"),
  WINDOW_KERNEL ("-DRADIUS=2 -DCORNERS=1 -DPLAIN=0"),
  { NULL },
};

static gint
farthest (const GstClReach *reach)
{
  const gint across = MAX (reach->left, reach->right);
  const gint down = MAX (reach->above, reach->below);

  return MAX (across, down);
}

gboolean
gst_cl_convolution_suits_gpu_windows (
    const GstClConvolution *self, const GstClPlan *plan, const GstClPass *pass)
{
  return farthest (&self->taps->reach) <= GPU_BYTE_SIDE / 2 &&
      gst_cl_plan_suits_windows (plan, pass);
}

void
gst_cl_convolution_launch_gpu_windows (const GstClConvolution *self,
    GstClPlan *plan, GstClPass *pass, const GstClTap *taps, guint count,
    const KernelBytes *bytes)
{
  const gint middle = GPU_BYTE_SIDE / 2;
  const gboolean full = bytes->absolute || bytes->keep != 0;
  gint shape = farthest (&self->taps->reach) > 1 ? DIAMOND_5 : SQUARE_3;
  KernelWindows windows = {
    .keep = bytes->keep / G_MAXUINT8,
    .bias = bytes->bias,
    .absolute = bytes->absolute,
  };
  KernelPlane *plane = &windows.planes[0];

  for (guint i = 0; i < count; i++) {
    const GstClTap *tap = &taps[i];

    windows.weights[(middle + tap->dy) * GPU_BYTE_SIDE + middle + tap->dx] =
        (cl_int) tap->weight;
    if (ABS (tap->dx) + ABS (tap->dy) > middle)
      shape = SQUARE_5;
  }

  plane->step = pass->steps[0];
  plane->flat = bytes->flat;
  for (gint i = 0; i < 4; i++) {
    plane->gain.s[i] = bytes->gain.s[i] / G_MAXUINT8;
    plane->base.s[i] = bytes->offset.s[i] / G_MAXUINT8;
  }

  gst_cl_plan_add_borders (plan, pass, &self->taps->reach, self->border);
  gst_cl_plan_launch_bytes (
      plan, &gst_cl_gpu_window_kernels[shape + full], pass, &windows);
  gst_cl_plan_share_launch (plan, pass, GST_CL_SHARE_WINDOWS);
}
