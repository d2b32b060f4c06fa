/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpasses.h"

#include "gstclplanes.h"

#define ALL_LANES G_MAXUINT

/* One area's work on one plane. */
typedef struct
{
  const GstClWork *work;
  const GstClLayout *layout; /* the target's */
  const GstClArea *area;
  const GArray *list;
  GstClPasses kind;
  gint index;
  const GstClPlane *plane;
  gint bayer_row; /* 0 for the even rows of a mosaic, 1 for the odd */
} Job;

/* Kernels take each part of a complex number for a sample. */
static gint
parts (const Job *job)
{
  return job->layout->is_complex ? 2 : 1;
}

static GstClAction
lane_action (const Job *job, gint lane)
{
  const GstClOp *op = job->work->op;
  const GstClComponents component = job->plane->lanes[lane].component;
  const GstClComponents named = op->scope.components;

  if (job->kind == GST_CL_PASSES_COPY ||
      !(component & gst_cl_layout_components (job->work->out)))
    return GST_CL_ACTION_COPY;
  if (!named && component == GST_CL_COMPONENT_CHROMA)
    return op->auto_chroma;
  return component & (named ? named : GST_CL_COMPONENTS_PICTURE)
      ? GST_CL_ACTION_FILTER
      : GST_CL_ACTION_COPY;
}

/* Three lanes do not line up with four-vectors, so a pass has one kind of them.
 */
static gboolean
is_yuv_in_threes (const GstClPlane *plane)
{
  return plane->period == 3 &&
      plane->lanes[0].component &
      (GST_CL_COMPONENT_LUMA | GST_CL_COMPONENT_CHROMA);
}

/* Of the bit set @lanes, which are on the grid of @grid. Returns those as the
 * kernel counts them. */
static guint
select_lanes (
    const Job *job, guint lanes, const GstClLane *grid, GstClPass *pass)
{
  KernelPass *kernel = &pass->kernel;
  gint *steps = pass->kind.steps;
  guint own = 0;

  for (gint x = 0; x < 32; x++) {
    const gint at = x / parts (job) % job->plane->period;
    const GstClLane *lane = &job->plane->lanes[at];
    const GstClAction action =
        lanes >> at & 1 ? lane_action (job, at) : GST_CL_ACTION_COPY;

    own |= (lanes >> at & 1) << x;
    kernel->selected |= (guint) (action != GST_CL_ACTION_COPY) << x;
    kernel->neutral |= (guint) (action == GST_CL_ACTION_NEUTRAL) << x;
    if (action == GST_CL_ACTION_FILTER)
      steps[x % 2] = lane->step * parts (job);
    if (x < 4) {
      pass->components[x] =
          (is_yuv_in_threes (job->plane) ? grid : lane)->component;
      kernel->zero.s[x] =
          (gfloat) gst_cl_layout_zero (job->layout, pass->components[x]);
    }
  }

  for (gint parity = 0; parity < 2; parity++) {
    if (!steps[parity])
      steps[parity] = steps[!parity];
    kernel->step.s[parity] = steps[parity];
  }
  return own;
}

/* @field is 0 of 1 @fields for a progressive frame. */
static gboolean
locate (const Job *job, const GstClLane *grid, gint field, gint fields,
    GstClPass *pass)
{
  const GstClLayout *source = &job->work->source->layout, *layout = job->layout;
  const GstClPlane *plane = job->plane;
  const gint64 src_stride = source->placement.stride[job->index];
  const gint64 dst_stride = layout->placement.stride[job->index];
  GstClArea samples = *job->area;
  KernelPass *kernel = &pass->kernel;

  kernel->src_offset = source->placement.offset[job->index] +
      (field + samples.src_dy) * src_stride +
      (gint64) samples.src_dx * grid->step *
          gst_cl_layout_sample_bytes (source);
  kernel->dst_offset =
      layout->placement.offset[job->index] + field * dst_stride;
  kernel->src_stride = src_stride * fields;
  kernel->dst_stride = dst_stride * fields;

  const gint rows =
      plane->field_rows - source->placement.missing_rows[job->index];
  kernel->rows = fields > 1 ? (rows - field + 1) / 2 : plane->rows;
  /* An odd width leaves packed 4:2:2 a spare luma sample. */
  kernel->inner = parts (job) * plane->lanes[0].step *
      GST_VIDEO_SUB_SCALE (plane->lanes[0].x_shift, layout->width);
  if (plane->period > 1 && plane->lanes[1].step < plane->lanes[0].step)
    kernel->inner = plane->lanes[1].step * layout->width;
  if (layout->is_bayer)
    kernel->inner = plane->samples;

  pass->grid = (GstClGrid){ grid->x_shift, plane->y_shift,
    grid->step * parts (job), field, fields };

  const gboolean found = gst_cl_pass_locate (pass, &samples);
  kernel->x0 = samples.x;
  kernel->x1 = samples.x + samples.width;
  kernel->y0 = samples.y;
  kernel->y1 = samples.y + samples.height;
  return found;
}

/* Moves the neutral lanes towards their zero level. */
static void
launch_neutral (const GstClPass *pass, gdouble strength)
{
  KernelLevels levels = { .low = pass->kernel.zero, .high = pass->kernel.zero };

  if (strength == 1 && gst_cl_pass_join_copy (pass))
    return;
  for (gint i = 0; strength != 1 && i < 4; i++) {
    const gdouble zero = pass->kernel.zero.s[i];

    gst_cl_levels_set_map (
        &levels, i, zero, zero + 1, zero, zero + 1 - strength);
  }
  gst_cl_pass_launch_levels (pass, &levels);
}

static GstClPass
describe_pass (const Job *job)
{
  const GstClWork *work = job->work;
  const GstClLayout *layout = job->layout;

  return (GstClPass){
    .plan = work->plan,
    .kernel = { .rotation = layout->rotation,
        .swaps = layout->bits == 16 && layout->rotation + layout->depth > 16,
        .top = gst_cl_layout_top (layout),
        .overflows_cache = work->source->layout.size + layout->size >
            work->plan->device->cache_size },
    .kind = { .bits = layout->bits,
        .is_complex = work->source->layout.is_complex,
        .alpha = gst_cl_layout_alpha_place (layout),
        .next_step = gst_cl_layout_next_step (layout, job->index) },
    .source = work->source->buffers[job->index],
    .target = work->target->buffers[job->index],
    .image = work->source,
    .plane = job->index,
    .list = job->list,
    .in = work->in,
    .out = work->out,
    .is_imaginary = work->is_imaginary,
  };
}

static void
plan_lanes (const Job *job, guint lanes, const GstClLane *grid)
{
  const GstClWork *work = job->work;
  const gboolean moves = job->area->src_dx || job->area->src_dy;
  const gboolean is_bayer = job->layout->is_bayer;
  const gint fields =
      is_bayer || (work->plan->moment.interlaced && !moves) ? 2 : 1;
  GstClPass all = describe_pass (job);
  const guint own = select_lanes (job, lanes, grid, &all);
  const guint selected = all.kernel.selected;

  if (!selected &&
      (work->is_cleared || (job->kind == GST_CL_PASSES_OVER_COPY && !moves)))
    return;

  all.kernel.merges = (work->is_cleared ? selected : own) != ALL_LANES;
  all.kernel.selected = selected ? selected : own;
  for (gint field = 0; field < fields; field++) {
    GstClPass pass = all;

    if ((is_bayer && field != job->bayer_row) ||
        !locate (job, grid, field, fields, &pass))
      continue;
    if (selected != pass.kernel.neutral)
      work->op->klass->launch (work->op, &pass);
    else if (selected)
      launch_neutral (&pass, work->op->neutral_strength);
    else if (job->kind == GST_CL_PASSES_COPY && job->list)
      gst_cl_pass_launch_gaps (&pass);
    else if (!gst_cl_pass_join_copy (&pass))
      gst_cl_pass_launch_levels (&pass, NULL);
  }
}

/* Even and odd rows are as two fields, and regions end on any sample. */
static void
plan_mosaic (Job job)
{
  static const GstClLane pixels = { .step = 1 };

  plan_lanes (&job, ALL_LANES, &pixels);
  job.bayer_row = 1;
  job.plane = &job.layout->odd_rows;
  plan_lanes (&job, ALL_LANES, &pixels);
}

static void
plan_plane (const Job *job)
{
  const GstClLane *lanes = job->plane->lanes;
  const GstClArea *area = job->area;
  const gint right = area->x + area->width;

  if (job->layout->is_bayer) {
    plan_mosaic (*job);
    return;
  }
  if (is_yuv_in_threes (job->plane)) {
    gint luma = 0;

    while (lanes[luma].component != GST_CL_COMPONENT_LUMA)
      luma++;
    plan_lanes (job, 1U << luma, &lanes[luma]);
    plan_lanes (job, ~(1U << luma), &lanes[(luma + 1) % 3]);
    return;
  }
  if (job->plane->period == 1 || lanes[0].step == lanes[1].step) {
    plan_lanes (job, ALL_LANES, &lanes[0]);
    return;
  }

  /* Packed 4:2:2, with one grid in the even lanes and one in the odd. */
  const gboolean cuts_pairs =
      job->list || area->x % 2 || (right % 2 && right < job->layout->width);
  const gboolean filters_both = lane_action (job, 0) == GST_CL_ACTION_FILTER &&
      lane_action (job, 1) == GST_CL_ACTION_FILTER;

  if (!cuts_pairs && (job->work->op->klass->mixes_grids || !filters_both)) {
    plan_lanes (job, ALL_LANES, &lanes[lanes[1].step > lanes[0].step]);
  } else {
    plan_lanes (job, 0x5, &lanes[0]);
    plan_lanes (job, 0xa, &lanes[1]);
  }
}

void
gst_cl_passes_plan (const GstClWork *work, const GstClArea *area,
    const GArray *list, GstClPasses kind)
{
  Job job = { work, &work->target->layout, area, list, .kind = kind };

  for (; job.index < job.layout->n_planes; job.index++) {
    job.plane = &job.layout->planes[job.index];
    plan_plane (&job);
  }
}
