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
should_restore (const GstClPlan *plan, const GArray *areas)
{
  /* What is not worked on is then zero, which is no copy. */
  if (areas->len <= FEW_AREAS || plan->in->is_complex != plan->out->is_complex)
    return FALSE;

  const GstClArea bounds = gst_cl_areas_get_bounds (areas);
  return !plan->device->cpu_variants ||
      cpu_cost (areas) > (gint64) bounds.width * bounds.height;
}

static gboolean
moves_pixels (const GArray *areas)
{
  for (guint i = 0; i < areas->len; i++) {
    if (GST_CL_AREA (areas, i)->src_dx || GST_CL_AREA (areas, i)->src_dy)
      return TRUE;
  }
  return FALSE;
}

static void
plan_each (
    GstClPlan *plan, const GstClOp *op, const GstClArea *frame, GArray *areas)
{
  if (plan->out->is_complex && !plan->in->is_complex)
    plan->clears_output = TRUE;
  else
    gst_cl_passes_plan (plan, op, frame, NULL, GST_CL_PASSES_COPY);

  if (op->klass->takes_boxes && areas->len > 0)
    gst_cl_passes_plan (plan, op, frame, areas, GST_CL_PASSES_OVER_COPY);
  for (guint i = 0; !op->klass->takes_boxes && i < areas->len; i++)
    gst_cl_passes_plan (
        plan, op, GST_CL_AREA (areas, i), NULL, GST_CL_PASSES_OVER_COPY);
}

void
gst_cl_cover_plan (GstClPlan *plan, const GstClOp *op, GArray *areas)
{
  const GstClArea frame = { .width = plan->in->width,
    .height = plan->in->height,
    .box_side = MAX (plan->in->width, plan->in->height) };
  const gboolean inverted = op->scope.inverted, boxes = op->klass->takes_boxes;

  if (op->klass->prepare)
    op->klass->prepare (op, plan);
  if (boxes && !inverted && op->klass->copies_round_boxes &&
      op->klass->copies_round_boxes (op, plan, areas)) {
    gst_cl_passes_plan (plan, op, &frame, areas, GST_CL_PASSES_WORK);
    return;
  }
  /* Boxes move with each frame, so it pays to spare them the cut. */
  if (boxes && !inverted &&
      gst_cl_areas_sum_sizes (areas) < (gint64) frame.width * frame.height) {
    plan_each (plan, op, &frame, areas);
    return;
  }

  g_autoptr (GArray) region =
      gst_cl_areas_cut (GST_CL_AREA (areas, 0), areas->len, &frame, inverted);
  const gboolean whole =
      gst_cl_areas_sum_sizes (region) == (gint64) frame.width * frame.height;
  GArray *cheapest =
      inverted || cpu_cost (region) < cpu_cost (areas) ? region : areas;

  if (moves_pixels (areas) || (boxes && !inverted && !whole)) {
    plan_each (plan, op, &frame, areas);
  } else if (boxes) {
    g_autoptr (GArray) all = g_array_append_val (gst_cl_areas_new (), frame);

    gst_cl_passes_plan (
        plan, op, &frame, inverted ? all : areas, GST_CL_PASSES_WORK);
    if (!whole)
      gst_cl_passes_plan (plan, op, &frame, region, GST_CL_PASSES_COPY);
  } else if (whole) {
    plan->clears_output =
        plan->out->is_complex && !plan->in->is_complex && op->scope.components;
    gst_cl_passes_plan (plan, op, &frame, NULL, GST_CL_PASSES_WORK);
  } else if (should_restore (plan, cheapest)) {
    const GstClArea bounds = gst_cl_areas_get_bounds (region);

    gst_cl_passes_plan (plan, op, &bounds, NULL, GST_CL_PASSES_WORK);
    gst_cl_passes_plan (plan, op, &frame, region, GST_CL_PASSES_COPY);
  } else {
    plan_each (plan, op, &frame, cheapest);
  }
}
