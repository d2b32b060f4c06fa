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
  gint index;
  const GstClPlane *plane;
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

static void
select_lanes (const Work *work, GstClPass *pass)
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
      pass->components[x] = lane->component;
      kernel->zero.s[x] =
          (gfloat) gst_cl_layout_zero (work->plan->out, lane->component);
      kernel->zero_bytes |= ((guint) kernel->zero.s[x] & 0xff) << 8 * x;
    }
  }

  for (gint parity = 0; parity < 2; parity++) {
    if (!pass->steps[parity])
      pass->steps[parity] = pass->steps[!parity];
  }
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
  const gint step = grid->step * parts (plan);
  const gint top = (area->y - field + fields - 1) / fields;
  const gint bottom = (area->y + area->height - field + fields - 1) / fields;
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

  kernel->x0 = (area->x >> grid->x_shift) * step;
  kernel->x1 =
      GST_VIDEO_SUB_SCALE (grid->x_shift, area->x + area->width) * step;
  kernel->y0 = top >> plane->y_shift;
  kernel->y1 = MIN (GST_VIDEO_SUB_SCALE (plane->y_shift, bottom), kernel->rows);
  return top < bottom && kernel->y0 < kernel->y1;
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
    levels.high.s[i] = INFINITY;
  }
  gst_cl_levels_launch (work->plan, pass, &levels);
}

static void
plan_lanes (const Work *work, guint lanes, const GstClLane *grid)
{
  GstClPlan *plan = work->plan;
  const gboolean moves = work->area->src_dx || work->area->src_dy;
  const gint fields = plan->interlaced && !moves ? 2 : 1;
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
  select_lanes (work, &routed);
  if (!routed.kernel.selected && work->already_copied && !moves)
    return;

  /* Only the operation's kernel can read complex samples into real ones. */
  const gboolean needs_op = routed.kernel.selected != routed.kernel.neutral ||
      (plan->in->is_complex && !plan->out->is_complex);
  for (gint field = 0; field < fields; field++) {
    GstClPass pass = routed;

    if (!locate (work, grid, field, fields, &pass))
      continue;
    if (needs_op)
      work->op->klass->launch (work->op, plan, &pass);
    else
      launch_unfiltered (work, &pass);
  }
}

static void
plan_plane (const Work *work)
{
  const GstClLane *lanes = work->plane->lanes;
  const GstClArea *area = work->area;
  const gint right = area->x + area->width;

  if (work->plane->period == 1 || lanes[0].step == lanes[1].step) {
    plan_lanes (work, ALL_LANES, &lanes[0]);
    return;
  }

  /* Packed 4:2:2, with one grid in the even lanes and one in the odd. */
  const gboolean cuts_pairs =
      area->x % 2 || (right % 2 && right < work->plan->in->width);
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

static void
plan_area (Work work)
{
  for (work.index = 0; work.index < work.plan->in->n_planes; work.index++) {
    work.plane = &work.plan->in->planes[work.index];
    plan_plane (&work);
  }
}

void
gst_cl_passes_plan (GstClPlan *plan, const GstClOp *op, GArray *areas)
{
  const GstClArea frame = { .width = plan->in->width,
    .height = plan->in->height };
  gboolean partial = TRUE;

  for (guint i = 0; i < areas->len; i++) {
    if (memcmp (&g_array_index (areas, GstClArea, i), &frame, sizeof (frame)) ==
        0)
      partial = FALSE;
  }

  if (plan->out->is_complex && !plan->in->is_complex)
    plan->clears_output = partial || op->scope.components;
  else if (partial)
    plan_area ((Work){ plan, op, &frame, .copies_only = TRUE });

  if (!partial)
    plan_area ((Work){ .plan = plan, .op = op, .area = &frame });
  for (guint i = 0; partial && i < areas->len; i++)
    plan_area ((Work){ plan, op, &g_array_index (areas, GstClArea, i),
        .already_copied = TRUE });
}
