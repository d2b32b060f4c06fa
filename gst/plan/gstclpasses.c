/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpasses.h"

#include "gstcllevels.h"

#include <math.h>

#define ALL_LANES G_MAXUINT

/* One area's work on one plane. */
typedef struct
{
  GstClPlan *plan;
  const GstClOp *op;
  const GstClArea *area;
  const GArray *list;
  gint index;
  const GstClPlane *plane;
  gint bayer_row; /* 0 for the even rows of a mosaic, 1 for the odd */
  gboolean copies_only;
  gboolean already_copied;
} Work;

static gboolean
keeps_format (const GstClPlan *plan)
{
  return plan->in->name == plan->out->name;
}

/* From complex to complex, kernels take each part for a sample. */
static gint
parts (const GstClPlan *plan)
{
  return plan->in->is_complex && plan->out->is_complex ? 2 : 1;
}

static GstClAction
lane_action (const Work *work, gint lane)
{
  const GstClComponents component = work->plane->lanes[lane].component;
  const GstClComponents named = work->op->scope.components;

  if (work->copies_only)
    return GST_CL_ACTION_COPY;
  if (!named && component == GST_CL_COMPONENT_CHROMA)
    return work->op->auto_chroma;
  return component & (named ? named : GST_CL_COMPONENTS_PICTURE)
      ? GST_CL_ACTION_FILTER
      : GST_CL_ACTION_COPY;
}

/* In a format of one plane; -1 if it lacks @component. */
static gint
find_lane (const GstClLayout *layout, GstClComponents component)
{
  for (gint lane = 0; lane < layout->planes[0].period; lane++) {
    if (layout->planes[0].lanes[lane].component == component)
      return lane;
  }
  return -1;
}

/* Where a source lane goes in a period of the output; -1 for nowhere. */
static gint
output_lane (const Work *work, gint lane)
{
  const GstClLayout *out = work->plan->out;
  const GstClLane *source = &work->plane->lanes[lane];

  if (keeps_format (work->plan))
    return lane;

  const gint found =
      source->component ? find_lane (out, source->component) : -1;
  if (found < 0)
    return -1;
  if (!out->is_complex)
    return lane / source->step * out->planes[0].period + found;
  return lane_action (work, lane) == GST_CL_ACTION_FILTER
      ? 2 * (lane / source->step * out->planes[0].period + found)
      : -1;
}

/* Routes the lanes in the bit set @lanes, which are on the grid of @grid. */
static gboolean
route_lanes (
    const Work *work, guint lanes, const GstClLane *grid, KernelPass *pass)
{
  const GstClLayout *out = work->plan->out;
  const gint n = parts (work->plan);
  gboolean writes = FALSE;

  pass->period = pass->dst_period = work->plane->period * n;
  pass->dst_filler = -1;
  if (!keeps_format (work->plan)) {
    pass->dst_period = pass->period / grid->step * out->planes[0].period *
        (out->is_complex ? 2 : 1);
    pass->dst_filler = find_lane (out, GST_CL_COMPONENT_NONE);
  }
  pass->scatter = pass->dst_period != pass->period;

  for (gint at = 0; at < pass->period; at++) {
    const gint to = lanes >> at / n & 1 ? output_lane (work, at / n) : -1;
    const gint lane = to < 0 ? LANE_DROPPED : to * n + at % n;

    pass->dst_lanes |= (guint) lane << 4 * at;
    pass->scatter |= lane != at;
    writes |= to >= 0;
  }
  return writes;
}

/* Three lanes do not line up with four-vectors, so a pass has one kind of them,
 * and @grid speaks for all. */
static gboolean
is_yuv_in_threes (const GstClPlane *plane)
{
  return plane->period == 3 &&
      plane->lanes[0].component &
      (GST_CL_COMPONENT_LUMA | GST_CL_COMPONENT_CHROMA);
}

static void
select_lanes (const Work *work, const GstClLane *grid, GstClPass *pass)
{
  KernelPass *kernel = &pass->kernel;
  const gint n = parts (work->plan);

  for (gint x = 0; x < 32; x++) {
    const gint at = x % kernel->period;
    const GstClLane *lane = &work->plane->lanes[at / n];
    const GstClAction action =
        (kernel->dst_lanes >> 4 * at & 15) == LANE_DROPPED
        ? GST_CL_ACTION_COPY
        : lane_action (work, at / n);

    kernel->selected |= (guint) (action != GST_CL_ACTION_COPY) << x;
    kernel->neutral |= (guint) (action == GST_CL_ACTION_NEUTRAL) << x;
    if (action == GST_CL_ACTION_FILTER)
      pass->steps[x % 2] = lane->step * n;
    if (x < 4) {
      pass->components[x] =
          (is_yuv_in_threes (work->plane) ? grid : lane)->component;
      kernel->zero.s[x] =
          (gfloat) gst_cl_layout_zero (work->plan->out, pass->components[x]);
      kernel->zero_bytes |= ((guint) kernel->zero.s[x] & 0xff) << 8 * x;
    }
  }

  for (gint parity = 0; parity < 2; parity++) {
    if (!pass->steps[parity])
      pass->steps[parity] = pass->steps[!parity];
  }
}

gboolean
gst_cl_pass_locate (const GstClPass *pass, GstClArea *area)
{
  const KernelGrid *grid = &pass->grid;
  const gint top = grid_field_row (grid, area->y),
             bottom = area->y + area->height;
  const gint right = grid_find_sample (grid, area->x + area->width);

  area->x = (area->x >> grid->x_shift) * grid->step;
  area->y = top >> grid->y_shift;
  area->width = right - area->x;
  area->height = top < grid_field_row (grid, bottom)
      ? MAX (MIN (grid_find_row (grid, bottom), pass->kernel.rows) - area->y, 0)
      : 0;
  return area->height > 0;
}

GArray *
gst_cl_pass_locate_list (const GstClPass *pass)
{
  GArray *located = g_array_copy ((GArray *) pass->list);

  for (guint i = 0; i < located->len; i++)
    gst_cl_pass_locate (pass, GST_CL_AREA (located, i));
  return located;
}

void
gst_cl_pass_launch_list (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings, guint count)
{
  const guint cores = MAX (plan->device->compute_units, 1);
  GstClPass items = *pass;

  /* A launch has a work-group for each row. */
  items.kernel.y0 = 0;
  items.kernel.y1 =
      (gint) MIN (count, plan->device->cpu_variants ? 4 * cores : G_MAXINT16);
  if (count > 0)
    gst_cl_plan_launch_tiles (
        plan, kernel, &items, settings, items.kernel.x1, 1);
}

/* @field is 0 of 1 @fields for a progressive frame. */
static gboolean
locate (const Work *work, const GstClLane *grid, gint field, gint fields,
    GstClPass *pass)
{
  const GstClPlan *plan = work->plan;
  const GstClArea *area = work->area;
  const GstClPlane *plane = work->plane;
  const gint64 src_stride = plan->source.stride[work->index];
  const gint64 dst_stride = plan->out->placement.stride[pass->dst_plane];
  GstClArea samples = *area;
  KernelPass *kernel = &pass->kernel;

  kernel->src_offset = plan->source.offset[work->index] +
      (field + area->src_dy) * src_stride +
      (gint64) area->src_dx * grid->step *
          gst_cl_layout_sample_bytes (plan->in);
  kernel->dst_offset =
      plan->out->placement.offset[pass->dst_plane] + field * dst_stride;
  kernel->src_stride = src_stride * fields;
  kernel->dst_stride = dst_stride * fields;

  const gint rows = plane->field_rows - plan->source.missing_rows[work->index];
  kernel->rows = fields > 1 ? (rows - field + 1) / 2 : plane->rows;
  /* An odd width leaves packed 4:2:2 a spare luma sample. */
  kernel->inner = parts (plan) * plane->lanes[0].step *
      GST_VIDEO_SUB_SCALE (plane->lanes[0].x_shift, plan->in->width);
  if (plane->period > 1 && plane->lanes[1].step < plane->lanes[0].step)
    kernel->inner = plane->lanes[1].step * plan->in->width;
  if (plan->in->is_bayer)
    kernel->inner = plane->samples;

  pass->grid = (KernelGrid){ grid->x_shift, plane->y_shift,
    grid->step * parts (plan), field, fields };

  const gboolean found = gst_cl_pass_locate (pass, &samples);
  kernel->x0 = samples.x;
  kernel->x1 = samples.x + samples.width;
  kernel->y0 = samples.y;
  kernel->y1 = samples.y + samples.height;
  return found;
}

/* Copies deep grey into GRAY8, black to black and white to white. */
static void
launch_narrowing (GstClPlan *plan, GstClPass *pass)
{
  const GstClComponents luma = GST_CL_COMPONENT_LUMA;
  KernelLevels levels = { .mapped = TRUE };

  for (gint i = 0; i < 4; i++) {
    levels.origin.s[i] = (gfloat) gst_cl_layout_black (plan->in, luma);
    levels.offset.s[i] = (gfloat) gst_cl_layout_black (plan->out, luma);
    levels.span.s[i] =
        (gfloat) gst_cl_layout_white (plan->in, luma) - levels.origin.s[i];
    levels.gain.s[i] =
        (gfloat) gst_cl_layout_white (plan->out, luma) - levels.offset.s[i];
    levels.unit.s[i] = 1;
    levels.high.s[i] = INFINITY;
  }
  pass->kernel.selected = ALL_LANES;
  gst_cl_levels_launch (plan, pass, &levels);
}

/* Copies, and moves the neutral lanes towards their zero level. */
static void
launch_unfiltered (const Work *work, const GstClPass *pass)
{
  const gdouble strength = work->op->neutral_strength;
  KernelLevels levels = { .low = pass->kernel.zero, .high = pass->kernel.zero };

  levels.mapped = pass->kernel.neutral && strength != 1;
  for (gint i = 0; levels.mapped && i < 4; i++) {
    levels.origin.s[i] = levels.offset.s[i] = pass->kernel.zero.s[i];
    levels.gain.s[i] = (gfloat) (1 - strength);
    levels.span.s[i] = 1;
    levels.low.s[i] = -INFINITY;
    levels.unit.s[i] = 1;
    levels.high.s[i] = INFINITY;
  }
  gst_cl_levels_launch (work->plan, pass, &levels);
}

static void
plan_lanes (const Work *work, guint lanes, const GstClLane *grid)
{
  GstClPlan *plan = work->plan;
  const gboolean moves = work->area->src_dx || work->area->src_dy;
  const gint fields =
      plan->in->is_bayer || (plan->interlaced && !moves) ? 2 : 1;
  GstClPass routed = {
    .kernel = { .dst_bits = plan->out->bits,
        .src_rotation = plan->in->rotation,
        .dst_rotation = plan->out->rotation,
        .src_top = gst_cl_layout_top (plan->in),
        .dst_top = gst_cl_layout_top (plan->out) },
    .src_plane = work->index,
    .dst_plane = keeps_format (plan) ? work->index : 0,
  };

  if (!route_lanes (work, lanes, grid, &routed.kernel))
    return;
  select_lanes (work, grid, &routed);
  if (!routed.kernel.selected && work->already_copied && !moves)
    return;

  /* Only the operation's kernel can read complex samples into real ones. */
  const gboolean needs_op = routed.kernel.selected != routed.kernel.neutral ||
      (plan->in->is_complex && !plan->out->is_complex);
  for (gint field = 0; field < fields; field++) {
    GstClPass pass = routed;

    if ((plan->in->is_bayer && field != work->bayer_row) ||
        !locate (work, grid, field, fields, &pass))
      continue;
    pass.list = needs_op || work->copies_only ? work->list : NULL;
    if (needs_op)
      work->op->klass->launch (work->op, plan, &pass);
    else if (gst_cl_layout_narrows (plan->in, plan->out))
      launch_narrowing (plan, &pass);
    else
      launch_unfiltered (work, &pass);
  }
}

/* Even and odd rows are as two fields, and regions end on any sample. */
static void
plan_mosaic (Work work)
{
  static const GstClLane pixels = { .step = 1 };

  plan_lanes (&work, ALL_LANES, &pixels);
  work.bayer_row = 1;
  work.plane = &work.plan->in->odd_rows;
  plan_lanes (&work, ALL_LANES, &pixels);
}

static void
plan_plane (const Work *work)
{
  const GstClLane *lanes = work->plane->lanes;
  const GstClArea *area = work->area;
  const gint right = area->x + area->width;

  if (work->plan->in->is_bayer) {
    plan_mosaic (*work);
    return;
  }
  if (is_yuv_in_threes (work->plane)) {
    gint luma = 0;

    while (lanes[luma].component != GST_CL_COMPONENT_LUMA)
      luma++;
    plan_lanes (work, 1U << luma, &lanes[luma]);
    plan_lanes (work, ~(1U << luma), &lanes[(luma + 1) % 3]);
    return;
  }
  if (work->plane->period == 1 || lanes[0].step == lanes[1].step) {
    plan_lanes (work, ALL_LANES, &lanes[0]);
    return;
  }

  /* Packed 4:2:2, with one grid in the even lanes and one in the odd. */
  const gboolean cuts_pairs =
      work->list || area->x % 2 || (right % 2 && right < work->plan->in->width);
  const gboolean filters_both = lane_action (work, 0) == GST_CL_ACTION_FILTER &&
      lane_action (work, 1) == GST_CL_ACTION_FILTER;

  if (keeps_format (work->plan) && !cuts_pairs &&
      (work->op->klass->mixes_grids || !filters_both)) {
    plan_lanes (work, ALL_LANES, &lanes[lanes[1].step > lanes[0].step]);
  } else {
    plan_lanes (work, 0x5, &lanes[0]);
    plan_lanes (work, 0xa, &lanes[1]);
  }
}

void
gst_cl_passes_plan (GstClPlan *plan, const GstClOp *op, const GstClArea *area,
    const GArray *list, GstClPasses kind)
{
  Work work = { plan, op, area, list, .copies_only = kind == GST_CL_PASSES_COPY,
    .already_copied = kind == GST_CL_PASSES_OVER_COPY };

  for (; work.index < plan->in->n_planes; work.index++) {
    work.plane = &plan->in->planes[work.index];
    plan_plane (&work);
  }
}
