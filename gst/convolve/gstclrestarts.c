/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrestarts.h"
#include "gstclcosines.h"

/* Below this, taps are about as fast. */
#define MIN_RADIUS 16
#define TILE 256
/* For each core. */
#define GROUPS 32
/* What rounding adds to the error, for each pixel of the radius. The worst of
 * 100,000 simulated quotients had 2.4e-6. */
#define NOISE 4e-6

const gchar *
gst_cl_restarts_variant (void)
{
  return gst_cl_variant_name (
      "convolve/restarts-cpu.cl", sizeof (KernelCosines), "SRC_BITS=32");
}

gboolean
gst_cl_restarts_fit (
    const GstClTaps *taps, KernelCosines *cosines, gdouble *error)
{
  if (taps->sigma == 0 || taps->reach.right < MIN_RADIUS ||
      taps->reach.right > RESTART_MAX_RADIUS)
    return FALSE;

  *error = 2 * gst_cl_cosines_fit (taps, cosines).weighted +
      NOISE * taps->reach.right;
  return TRUE;
}

static void
launch_axis (GstClPass *pass, const KernelCosines *cosines)
{
  const gint run = RESTART_RUN (cosines->radius);

  pass->kernel.y0 &= -RESTART_LINE;
  gst_cl_launch_by_tiles (GST_CL_PASS_LAUNCH (pass, "restarting cosines",
                              gst_cl_restarts_variant (), *cosines),
      TILE,
      run * gst_cl_divide_up (gst_cl_pass_fit_strip (pass, TILE, GROUPS), run));
}

void
gst_cl_restarts_launch (
    const GstClPass *pass, const KernelCosines *cosines, KernelBorder border)
{
  const KernelPass *area = &pass->kernel;
  const gint step = pass->kind.steps[0];
  const gint reach =
      border == BORDER_WRAP ? area->inner : cosines->radius * step;
  const cl_long stride =
      GST_CL_FLOAT_PITCH (area->rows) * (cl_long) sizeof (cl_float);
  GstClPass down = *pass, across = *pass;

  down.target = across.source =
      gst_cl_plan_add_buffer (pass->plan, "scratch", stride * area->inner);
  down.kernel.dst_offset = across.kernel.src_offset = 0;
  down.kernel.dst_stride = across.kernel.src_stride = stride;
  down.kernel.border = across.kernel.border = (cl_int) border;

  down.kernel.step = (cl_int2){ { 1, 1 } };
  down.kernel.x0 = MAX (area->x0 - reach, 0);
  down.kernel.x1 = area->x1 + MIN (reach, area->inner - area->x1);
  launch_axis (&down, cosines);

  across.kernel.rows = area->inner / step;
  across.kernel.x0 = area->y0;
  across.kernel.x1 = area->y1;
  across.kernel.y0 = area->x0 / step;
  across.kernel.y1 = gst_cl_divide_up (area->x1, step);
  launch_axis (&across, cosines);
}
