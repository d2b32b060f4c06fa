/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpoint.h"

#include "format/gstclplacement.h"

#include <math.h>

#define ITEM_ROWS 8
#define PIXEL_GPU_ROWS 2

void
gst_cl_levels_set_map (KernelLevels *levels, gint lane, gdouble from_low,
    gdouble from_high, gdouble to_low, gdouble to_high)
{
  /* Near 1, no step overflows or loses its digits within the window. */
  const gint exponent = ilogb (MAX (fabs (from_low), fabs (from_high)));
  const gdouble unit = ldexp (1, -CLAMP (exponent, FLT_MIN_EXP, -FLT_MIN_EXP));
  const gdouble origin = from_low * unit;

  levels->mapped = TRUE;
  levels->unit.s[lane] = (gfloat) unit;
  /* In two floats, or a narrow window far from zero would shift. */
  levels->origin.s[lane] = (gfloat) origin;
  levels->origin_residue.s[lane] = (gfloat) (origin - (gfloat) origin);
  levels->gain.s[lane] = (gfloat) (to_high - to_low);
  levels->span.s[lane] =
      (gfloat) MAX ((from_high - from_low) * unit, G_MINFLOAT);
  levels->offset.s[lane] = (gfloat) to_low;
  levels->low.s[lane] = -INFINITY;
  levels->high.s[lane] = INFINITY;
}

static const gchar *
levels_variant (gint bits, gboolean mapped)
{
  return gst_cl_variant_name ("point/levels.cl", sizeof (KernelLevels),
      "SRC_BITS=%d MAPPED=%d", bits, mapped);
}

static const gchar *
copy_variant (gint bits)
{
  return gst_cl_variant_name (
      "point/copy.cl", sizeof (KernelList), "SRC_BITS=%d", bits);
}

const gchar *
gst_cl_pixels_variant (
    gint from_bits, gint to_bits, gint lanes, gboolean palette)
{
  return gst_cl_variant_name ("point/pixels.cl", sizeof (KernelPixels),
      "SRC_BITS=%d DST_BITS=%d DST_LANES=%d PALETTE=%d", from_bits, to_bits,
      lanes, palette);
}

void
gst_cl_point_list_variants (const GstClPlaneKind *kind, GPtrArray *variants)
{
  gst_cl_variants_add (variants, levels_variant (kind->bits, FALSE));
  gst_cl_variants_add (variants, levels_variant (kind->bits, TRUE));
  gst_cl_variants_add (variants, copy_variant (kind->bits));
}

void
gst_cl_pixels_list_variants (gint bits, GPtrArray *variants)
{
  static const gint targets[][2] = { { 32, 1 }, { 32, 3 }, { 32, 2 }, { 8, 1 },
    { 16, 1 }, { 8, 3 }, { 8, 4 } };

  for (guint i = 0; i < (bits == 32 ? G_N_ELEMENTS (targets) : 2); i++)
    gst_cl_variants_add (variants,
        gst_cl_pixels_variant (bits, targets[i][0], targets[i][1], FALSE));
}

void
gst_cl_pass_launch_levels (const GstClPass *pass, const KernelLevels *levels)
{
  KernelLevels settings = { 0 };

  for (gint i = 0; i < 4; i++) {
    settings.low.s[i] = pass->kind.bits == 32 ? -INFINITY : 0;
    settings.high.s[i] =
        pass->kind.bits == 32 ? INFINITY : (gfloat) pass->kernel.top;
  }
  if (levels)
    settings = *levels;

  const gchar *bounds = levels ? "bounds" : "copy";
  gst_cl_launch_by_blocks (
      GST_CL_PASS_LAUNCH (pass, settings.mapped ? "stretch" : bounds,
          levels_variant (pass->kind.bits, settings.mapped), settings),
      pass->plan, POINT_BATCH);
}

/* Adds int4s of left, top, right and bottom, which each suit a work-group. */
static void
add_strips (GArray *items, const GstClArea *area)
{
  const gint bottom = area->y + area->height;

  for (gint y = area->y; y < bottom; y += ITEM_ROWS) {
    const cl_int4 item = { { area->x, y, area->x + area->width,
        MIN (y + ITEM_ROWS, bottom) } };

    g_array_append_val (items, item);
  }
}

static KernelList
add_items (GstClPlan *plan, const GArray *areas)
{
  g_autoptr (GArray) items = g_array_new (FALSE, FALSE, sizeof (cl_int4));

  for (guint i = 0; i < areas->len; i++)
    add_strips (items, GST_CL_AREA (areas, i));
  return gst_cl_plan_add_list (plan, items);
}

void
gst_cl_pass_launch_gaps (const GstClPass *pass)
{
  const KernelPass *all = &pass->kernel;
  const GstClArea bounds = { .x = all->x0,
    .y = all->y0,
    .width = all->x1 - all->x0,
    .height = all->y1 - all->y0 };
  g_autoptr (GArray) kept = gst_cl_pass_locate_list (pass);
  g_autoptr (GArray) gaps =
      gst_cl_areas_cut (GST_CL_AREA (kept, 0), kept->len, &bounds, TRUE);
  const KernelList items = add_items (pass->plan, gaps);

  if (items.count > 0)
    gst_cl_launch_by_items (GST_CL_PASS_LAUNCH (pass, "copy of the gaps",
                                copy_variant (pass->kind.bits), items),
        pass->plan, items.count);
}

static KernelChannel
get_channel (const GstClImage *image, gint plane, gint lane)
{
  const GstClLayout *layout = &image->layout;

  return (KernelChannel){ layout->placement.offset[plane] +
        (gint64) lane * layout->bits / 8,
    layout->placement.stride[plane], plane,
    layout->planes[plane].lanes[lane].step };
}

/* Every sample of a plane in turn. */
static KernelChannel
get_samples (const GstClImage *image, gint plane, gint source)
{
  const GstClPlacement *placement = &image->layout.placement;

  return (KernelChannel){ placement->offset[plane], placement->stride[plane],
    source, 1 };
}

static GstClLaunch *
launch_pixels (GstClPlan *plan, const GstClImage *from, const GstClImage *to,
    gint plane, gint lanes, KernelPixels *settings, const GstClArea *area)
{
  const GstClLayout *in = &from->layout, *out = &to->layout;
  const gboolean palette = settings->colours.count > 0;

  settings->rotation = out->rotation;
  settings->top = gst_cl_layout_top (out);
  for (gint i = 0; i < lanes; i++) {
    KernelChannel *channel = &settings->channels[i];

    channel->offset += area->src_dy * channel->stride +
        (gint64) area->src_dx * channel->step * in->bits / 8;
  }

  GstClLaunch *launch = gst_cl_plan_add_launch (plan,
      gst_cl_pixels_variant (in->bits, out->bits, lanes, palette), settings,
      sizeof (*settings));
  launch->pass = (KernelPass){
    .dst_offset = out->placement.offset[plane],
    .dst_stride = out->placement.stride[plane],
    .x0 = area->x,
    .x1 = area->x + area->width,
    .y0 = area->y,
    .y1 = area->y + area->height,
    .rotation = in->rotation,
    .top = gst_cl_layout_top (in),
    .overflows_cache = in->size + out->size > plan->device->cache_size,
  };
  memcpy (launch->sources, from->buffers, sizeof (from->buffers));
  launch->target = to->buffers[plane];
  launch->bits = in->bits;
  launch->body = "pixels";
  if (settings->areas.count > 0)
    gst_cl_launch_by_items (launch, plan, settings->areas.count);
  else
    gst_cl_launch_by_runs (launch, plan, PIXEL_GPU_RUN, PIXEL_GPU_ROWS);
  return launch;
}

static KernelList
add_palette (GstClPlan *plan, const guint32 *palette, const GstClLane *lanes)
{
  guint8 pixels[G_MAXUINT8 + 1][PIXEL_LANES];

  for (guint level = 0; level <= G_MAXUINT8; level++) {
    for (gint i = 0; i < PIXEL_LANES; i++) {
      const gint shift = 8 *
          (g_bit_nth_lsf (GST_CL_COMPONENT_BLUE, -1) -
              g_bit_nth_lsf (lanes[i].component, -1));

      pixels[level][i] =
          lanes[i].component ? palette[level] >> shift : G_MAXUINT8;
    }
  }
  return gst_cl_plan_add_items (plan, pixels, G_MAXUINT8 + 1, PIXEL_LANES);
}

void
gst_cl_plan_pixels (GstClPlan *plan, const GstClImage *from,
    const GstClImage *to, const GstClPixelSteps *steps, const GArray *areas)
{
  static const GstClPixelSteps none;
  const GstClPlane *target = &to->layout.planes[0];
  const GstClArea frame = { .width = to->layout.width,
    .height = to->layout.height };
  const gboolean is_list =
      areas && areas->len > 1 && !gst_cl_areas_move (areas);
  KernelPixels settings = { 0 };
  guint selected = 0;

  steps = steps ? steps : &none;
  settings.levels = steps->levels;
  for (gint i = 0; i < target->period; i++) {
    const GstClComponents component =
        steps->palette ? GST_CL_COMPONENT_LUMA : target->lanes[i].component;
    gint plane, lane;

    if (gst_cl_layout_find (&from->layout, component, &plane, &lane))
      settings.channels[i] = get_channel (from, plane, lane);
    selected |= (guint) ((steps->components & component) != 0) << i;
  }
  if (steps->palette)
    settings.colours = add_palette (plan, steps->palette, target->lanes);
  if (is_list)
    settings.areas = add_items (plan, areas);

  for (guint i = 0; i < (areas && !is_list ? areas->len : 1); i++) {
    KernelPixels moved = settings;
    GstClLaunch *launch = launch_pixels (plan, from, to, 0, target->period,
        &moved, areas && !is_list ? GST_CL_AREA (areas, i) : &frame);
    const gchar *levels = selected ? "levels" : NULL;

    launch->pass.selected = selected;
    launch->finish = steps->palette ? "levels, palette" : levels;
  }
}

void
gst_cl_plan_widening (
    GstClPlan *plan, const GstClImage *from, const GstClImage *to)
{
  for (gint i = 0; i < to->layout.n_planes; i++) {
    KernelPixels settings = { .channels = { get_samples (from, i, i) } };
    const GstClArea all = { .width = to->layout.planes[i].samples,
      .height = gst_cl_layout_count_rows (
          &from->layout, &from->layout.placement, i) };

    launch_pixels (plan, from, to, i, 1, &settings, &all);
  }
}

void
gst_cl_plan_interleaving (
    GstClPlan *plan, const GstClImage parts[2], const GstClImage *to)
{
  GstClImage both = parts[0];
  KernelPixels settings = { .channels = { get_samples (&parts[0], 0, 0),
                                get_samples (&parts[1], 0, 1) } };
  const GstClArea all = { .width = to->layout.planes[0].samples,
    .height = to->layout.height };

  both.buffers[1] = parts[1].buffers[0];
  launch_pixels (plan, &both, to, 0, 2, &settings, &all);
}
