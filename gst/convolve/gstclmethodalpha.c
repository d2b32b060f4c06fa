/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A mean in which each colour counts by its alpha. One launch puts every
 * sample's alpha in the scratch buffer, laid out as the plane is; the next
 * divides the sum of the products by the sum of those. */

#include "gstclmethod.h"

enum
{
  SPREAD,
  WEIGH,
};

const GstClKernel gst_cl_alpha_kernels[] = {
  [SPREAD] = { "convolve/alpha-spread.cl", "", sizeof (KernelAlpha),
      GST_CL_ANY_INTEGER | GST_CL_WITH_ALPHA },
  [WEIGH] = { "convolve/alpha-weigh.cl", "", sizeof (KernelConvolve),
      GST_CL_ANY_INTEGER | GST_CL_WITH_ALPHA },
  { NULL },
};

static gboolean
find_alpha (const GstClLayout *layout, gint *plane, gint *lane)
{
  for (*plane = 0; *plane < layout->n_planes; ++*plane) {
    for (*lane = 0; *lane < layout->planes[*plane].period; ++*lane) {
      if (layout->planes[*plane].lanes[*lane].component ==
          GST_CL_COMPONENT_ALPHA)
        return TRUE;
    }
  }
  return FALSE;
}

static void
launch_spread (const GstClConvolution *self, GstClPlan *plan,
    const GstClPass *pass, gint alpha_plane, gint alpha_lane)
{
  const GstClPlane *colours = &plan->in->planes[pass->src_plane];
  const KernelGrid *grid = &pass->grid;
  const gint64 stride = plan->source.stride[alpha_plane];
  const gint reach = self->border == BORDER_WRAP
      ? pass->kernel.rows
      : MAX (self->taps->reach.above, self->taps->reach.below);
  const KernelAlpha settings = {
    .pitch = colours->samples,
    .lane = alpha_lane,
    .own_lane = alpha_plane == pass->src_plane ? alpha_lane : -1,
    .pixel = plan->in->planes[alpha_plane].period << grid->x_shift,
    .y_shift = grid->y_shift,
    .rows = MAX (
        (plan->in->height - grid->field + grid->fields - 1) / grid->fields, 1),
  };
  GstClPass spread = *pass;

  spread.src_plane = alpha_plane;
  spread.kernel.src_offset =
      plan->source.offset[alpha_plane] + grid->field * stride;
  spread.kernel.src_stride = stride * grid->fields;
  spread.kernel.x0 = 0;
  spread.kernel.x1 = colours->samples;
  spread.kernel.y0 = MAX (pass->kernel.y0 - reach, 0);
  spread.kernel.y1 = MIN (pass->kernel.y1 + reach, pass->kernel.rows);
  gst_cl_plan_need_scratch (plan,
      (gsize) gst_cl_layout_row_bytes (plan->in, pass->src_plane) *
          pass->kernel.rows);
  gst_cl_plan_launch (plan, &gst_cl_alpha_kernels[SPREAD], &spread, &settings);
}

gboolean
gst_cl_convolution_launch_alpha (
    const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  gint plane, lane;

  if (!find_alpha (plan->in, &plane, &lane) ||
      (plane == pass->src_plane && plan->in->planes[plane].period == 1))
    return FALSE;

  KernelConvolve settings =
      gst_cl_convolution_settings (self, 1 / self->divisor);
  settings.exact = FALSE;
  settings.scratch_row = plan->in->planes[pass->src_plane].samples;
  settings.alpha_lane = plane == pass->src_plane ? lane : -1;
  /* Only their proportions count. */
  if (taps->row)
    settings.row_taps = gst_cl_add_float_taps (
        plan, taps->column, pass, 1 / gst_cl_tap_list_size (taps->column));

  const GArray *last = taps->row ? taps->row : taps->all;
  settings.taps =
      gst_cl_add_float_taps (plan, last, pass, 1 / gst_cl_tap_list_size (last));

  launch_spread (self, plan, pass, plane, lane);
  gst_cl_plan_add_borders (plan, pass, &taps->reach, self->border);
  gst_cl_plan_launch_tiles (plan, &gst_cl_alpha_kernels[WEIGH], pass, &settings,
      gst_cl_plan_fit_tile (
          plan, pass, gst_cl_convolution_line_entries (plan), CPU_TILE, 4),
      4);
  return TRUE;
}
