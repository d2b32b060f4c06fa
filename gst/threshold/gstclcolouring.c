/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcolouring.h"

#include "kernels/threshold/arguments.h"

const GstClKernel gst_cl_colouring_kernels[] = {
  { "threshold/palette.cl", "", sizeof (KernelPalette), GST_CL_ANY_REAL },
  { NULL },
};

static guint8
get_byte (guint32 colour, GstClComponents component)
{
  if (component == GST_CL_COMPONENT_RED)
    return colour >> 16;
  if (component == GST_CL_COMPONENT_GREEN)
    return colour >> 8;
  return component == GST_CL_COMPONENT_BLUE ? colour : G_MAXUINT8;
}

static KernelList
list_colours (GstClPlan *plan, GstClPalette palette)
{
  const GstClLane *lanes = plan->out->planes[0].lanes;
  g_autoptr (GArray) pixels = g_array_new (FALSE, FALSE, GST_CL_MAX_LANES);

  for (guint level = 0; level <= G_MAXUINT8; level++) {
    const guint32 colour = gst_cl_palette_get_colour (palette, level);
    guint8 pixel[GST_CL_MAX_LANES];

    for (gint i = 0; i < GST_CL_MAX_LANES; i++)
      pixel[i] = get_byte (colour, lanes[i].component);
    g_array_append_vals (pixels, pixel, 1);
  }
  return gst_cl_plan_add_list (plan, pixels);
}

static void
launch_area (GstClPlan *plan, KernelPalette *settings, const GstClArea *area)
{
  const GstClLane *lanes = plan->in->planes[0].lanes;
  const GstClPlacement *source = &plan->source, *target = &plan->out->placement;
  gint luma = 0;

  while (lanes[luma].component != GST_CL_COMPONENT_LUMA)
    luma++;
  settings->pixel_bytes = plan->out->planes[0].period;
  settings->luma = (KernelPatch){
    .offset = source->offset[0] + (area->y + area->src_dy) * source->stride[0] +
        (gint64) (luma + (area->x + area->src_dx) * lanes[luma].step) *
            gst_cl_layout_sample_bytes (plan->in),
    .stride = source->stride[0],
    .columns = area->width,
    .step = lanes[luma].step,
  };

  const GstClPass pass = { .kernel = {
                               .dst_offset = target->offset[0] +
                                   area->y * target->stride[0] +
                                   (gint64) area->x * settings->pixel_bytes,
                               .dst_stride = target->stride[0],
                               .x1 = area->width,
                               .y1 = area->height,
                               .src_rotation = plan->in->rotation,
                               .src_top = gst_cl_layout_top (plan->in),
                               .dst_top = G_MAXUINT8,
                           } };
  gst_cl_plan_launch (plan, gst_cl_colouring_kernels, &pass, settings);
}

/* Floats count as codes, as they do in any copy into video. */
static void
launch_grey (GstClPlan *plan, const GstClArea *frame)
{
  const gdouble black = gst_cl_layout_black (plan->in, GST_CL_COMPONENT_LUMA);
  const gdouble white = GST_CL_LAYOUT_IS_FLOAT (plan->in)
      ? G_MAXUINT8
      : gst_cl_layout_white (plan->in, GST_CL_COMPONENT_LUMA);
  KernelPalette settings = { .colours =
                                 list_colours (plan, GST_CL_PALETTE_NONE) };

  settings.levels.unit.s[0] = 1;
  settings.levels.origin.s[0] = (gfloat) black;
  settings.levels.gain.s[0] = G_MAXUINT8;
  settings.levels.span.s[0] = (gfloat) (white - black);
  launch_area (plan, &settings, frame);
}

void
gst_cl_colouring_plan (GstClPlan *plan, GstClPalette palette,
    const KernelLevels *levels, const GArray *areas)
{
  const GstClArea frame = { .width = plan->in->width,
    .height = plan->in->height };
  KernelPalette settings = { .levels = *levels,
    .colours = list_colours (plan, palette) };

  if (areas->len != 1 ||
      gst_cl_areas_sum_sizes (areas) < (gint64) frame.width * frame.height)
    launch_grey (plan, &frame);
  for (guint i = 0; i < areas->len; i++)
    launch_area (plan, &settings, GST_CL_AREA (areas, i));
}
