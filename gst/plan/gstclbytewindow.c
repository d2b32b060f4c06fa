/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclbytewindow.h"

static gint
lane_step (const GstClPlane *plane, gint parity)
{
  return plane->lanes[parity % plane->period].step;
}

gchar *
gst_cl_byte_window_defines (
    const GstClDevice *device, const GstClLayout *in, gint plane)
{
  if (device->cpu_variants || in->bits != 8)
    return NULL;
  return g_strdup_printf ("-DEVEN_STEP=%d -DODD_STEP=%d",
      lane_step (&in->planes[plane], 0), lane_step (&in->planes[plane], 1));
}

gboolean
gst_cl_byte_window_suits (const GstClPlan *plan, const GstClPass *pass)
{
  const KernelPass *area = &pass->kernel;
  const gint samples = plan->in->planes[pass->src_plane].samples;
  const gint64 places = area->src_offset | area->src_stride | area->dst_offset |
      area->dst_stride | samples;

  return plan->has_windows && gst_cl_plan_is_bytewise (plan, pass) &&
      area->x0 == 0 && area->x1 == samples && area->inner == samples &&
      places % GPU_BYTES == 0;
}

void
gst_cl_byte_window_launch (GstClPlan *plan, const gchar *stem,
    const GstClPass *pass, const KernelSettings *settings)
{
  const GstClPlane *plane = &plan->in->planes[pass->src_plane];
  g_autofree gchar *name = g_strdup_printf (
      "%s%d%d", stem, lane_step (plane, 0), lane_step (plane, 1));

  gst_cl_plan_launch_bytes (plan, name, pass, settings);
}
