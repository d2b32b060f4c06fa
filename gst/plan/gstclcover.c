/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcover.h"

#include "gstclpasses.h"

/* More than these, and a GPU's launches cost more than its arithmetic. */
#define FEW_AREAS 3
/* The pixels that a CPU filters in the time that a launch takes. */
#define CPU_LAUNCH_PIXELS 50000

static gint64
cpu_cost (const GArray *areas)
{
  return gst_cl_areas_sum_sizes (areas) +
      (gint64) CPU_LAUNCH_PIXELS * areas->len;
}

/* Whether to filter all that lies round @areas, and then restore the gaps. */
static gboolean
should_restore (const GstClWork *work, const GArray *areas)
{
  if (areas->len <= FEW_AREAS || work->is_cleared)
    return FALSE;

  const GstClArea bounds = gst_cl_areas_get_bounds (areas);
  return !work->plan->device->cpu_variants ||
      cpu_cost (areas) > (gint64) bounds.width * bounds.height;
}

static GstClArea
whole_frame (const GstClLayout *layout)
{
  return (GstClArea){ .width = layout->width,
    .height = layout->height,
    .box_side = MAX (layout->width, layout->height) };
}

GArray *
gst_cl_op_list_region (
    const GstClOp *op, const GstClLayout *layout, const GArray *areas)
{
  const GstClArea frame = whole_frame (layout);

  /* Cutting would lose where they are read from. */
  return gst_cl_areas_move (areas)
      ? g_array_copy ((GArray *) areas)
      : gst_cl_areas_cut (
            GST_CL_AREA (areas, 0), areas->len, &frame, op->scope.inverted);
}

static gboolean
is_whole (const GArray *region, const GstClLayout *layout)
{
  return gst_cl_areas_sum_sizes (region) ==
      (gint64) layout->width * layout->height &&
      !gst_cl_areas_move (region);
}

static void
cover (const GstClWork *work, GArray *areas)
{
  const GstClOp *op = work->op;
  const GstClArea frame = whole_frame (work->in);

  if (op->klass->takes_boxes && !op->scope.inverted) {
    gst_cl_passes_plan (work, &frame, areas, GST_CL_PASSES_WORK);
    return;
  }

  g_autoptr (GArray) region = gst_cl_op_list_region (op, work->in, areas);
  const gboolean whole = is_whole (region, work->in);
  const GArray *cheapest =
      op->scope.inverted || cpu_cost (region) < cpu_cost (areas) ? region
                                                                 : areas;

  if (work->is_cleared && (!whole || op->scope.components))
    gst_cl_plan_add_clearing (work->plan, work->target);

  if (op->klass->takes_boxes) {
    g_autoptr (GArray) all = g_array_append_val (gst_cl_areas_new (), frame);

    gst_cl_passes_plan (work, &frame, all, GST_CL_PASSES_WORK);
    gst_cl_passes_plan (work, &frame, region, GST_CL_PASSES_COPY);
  } else if (whole) {
    gst_cl_passes_plan (work, &frame, NULL, GST_CL_PASSES_WORK);
  } else if (op->has_state ||
      (!gst_cl_areas_move (areas) && should_restore (work, cheapest))) {
    const GstClArea bounds =
        op->has_state ? frame : gst_cl_areas_get_bounds (region);

    gst_cl_passes_plan (work, &bounds, NULL, GST_CL_PASSES_WORK);
    gst_cl_passes_plan (work, &frame, region, GST_CL_PASSES_COPY);
  } else {
    gst_cl_passes_plan (work, &frame, NULL, GST_CL_PASSES_COPY);
    for (guint i = 0; i < cheapest->len; i++)
      gst_cl_passes_plan (
          work, GST_CL_AREA (cheapest, i), NULL, GST_CL_PASSES_OVER_COPY);
  }
}

static void
plan_pixels (GstClPlan *plan, const GstClOp *op, const GstClImage *in,
    const GstClImage *out, const GArray *areas)
{
  g_autoptr (GArray) region = gst_cl_op_list_region (op, &in->layout, areas);

  for (gint inside = is_whole (region, &in->layout); inside <= TRUE; inside++) {
    GstClPixelSteps steps = { 0 };

    op->klass->describe_pixels (
        op, plan, &in->layout, &out->layout, inside, &steps);
    gst_cl_plan_pixels (plan, in, out, &steps, inside ? region : NULL);
  }
}

/* Bodies read and write one sample type, which keeps their variants few. So a
 * filter that changes the format works in floats, between two conversions. */
static void
plan_in_floats (GstClWork work, GArray *areas)
{
  const GstClImage *in = work.source, *out = work.target;
  GstClPlan *plan = work.plan;
  const gboolean keeps_lanes =
      GST_CL_LAYOUT_IS_FLOAT (work.in) || work.op->reads_other_components;
  const GstClLayout floats =
      gst_cl_layout_in_floats (keeps_lanes ? work.in : work.out);
  GstClImage widened, results[2];

  if (!GST_CL_LAYOUT_IS_FLOAT (work.in)) {
    widened = gst_cl_plan_add_image (plan, "floats", &floats);
    if (keeps_lanes)
      gst_cl_plan_widening (plan, in, &widened);
    else
      gst_cl_plan_pixels (plan, in, &widened, NULL, NULL);
    work.source = &widened;
  }
  if (work.op->klass->prepare)
    work.op->klass->prepare (work.op, plan, work.source);

  work.is_cleared = work.in->is_complex != work.out->is_complex;
  if (GST_CL_LAYOUT_IS_FLOAT (work.out) && !work.out->is_complex &&
      (!keeps_lanes || work.in->is_complex)) {
    cover (&work, areas);
    return;
  }

  for (gint part = 0; part <= work.out->is_complex; part++) {
    results[part] =
        gst_cl_plan_add_image (plan, part ? "imaginary" : "results", &floats);
    work.target = &results[part];
    work.is_imaginary = part;
    cover (&work, areas);
  }
  if (work.out->is_complex)
    gst_cl_plan_interleaving (plan, results, out);
  else
    gst_cl_plan_pixels (plan, results, out, NULL, NULL);
}

void
gst_cl_plan_filter (GstClPlan *plan, const GstClOp *op, const GstClImage *in,
    const GstClImage *out, GArray *areas)
{
  const GstClWork work = { plan, op, in, out, &in->layout,
    .out = &out->layout };

  g_autoptr (GArray) region =
      op->klass->plan ? gst_cl_op_list_region (op, &in->layout, areas) : NULL;

  if (region && op->klass->plan (op, plan, in, out, region))
    return;
  if (in->layout.name == out->layout.name) {
    if (op->klass->prepare)
      op->klass->prepare (op, plan, in);
    cover (&work, areas);
  } else if (op->klass->describe_pixels) {
    plan_pixels (plan, op, in, out, areas);
  } else {
    plan_in_floats (work, areas);
  }
}
