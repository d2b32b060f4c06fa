/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclstep.h"

#include "format/gstclplacement.h"
#include "gstcldraft.h"

#include <math.h>

/* The sums of a mosaic's filters, to a code. */
#define MOSAIC_UNIT 16
/* A loss of depth puts many flat pictures halfway between two codes, where the
 * sums' rounding errors would speckle them. This share of the range outweighs
 * those errors. Deeper codes are too fine for it. */
#define TIE_BREAK 0x1p-18
#define TIE_BREAK_DEPTH 12

GstClMapping
gst_cl_geometry_map (const GstClGeometry *self, gint axis)
{
  const gboolean to_y = axis != self->transposes;
  const gint start = axis ? self->from.y : self->from.x,
             size = axis ? self->from.height : self->from.width;
  const gdouble ratio = (self->flips[axis] ? -1.0 : 1.0) * size /
      (to_y ? self->to.height : self->to.width);

  return (GstClMapping){ start + (self->flips[axis] ? size : 0) -
        ratio * (to_y ? self->to.y : self->to.x),
    ratio };
}

static GstClSites
find_output_sites (const GstClDraft *self, gint axis, gboolean in_full)
{
  return gst_cl_channel_find_sites (&self->step->target->layout,
      &self->outputs->first, &self->step->geometry.to, self->field, axis,
      in_full);
}

/* Chroma that only one side subsamples goes by way of full resolution. */
static GstClWeights *
find_weights (GstClDraft *self, const GstClChannel *channel, GstClField field,
    gint axis, KernelWeights *fitted)
{
  static const GstClMapping same = { 0, 1 };
  const GstClGeometry *geometry = &self->step->geometry;
  const GstClLayout *in = &self->step->source->layout;
  const gint to_axis = axis != geometry->transposes;
  const GstClMapping mapping = gst_cl_geometry_map (geometry, axis);
  const GstClMethod method =
      fabs (mapping.ratio) == 1 ? GST_CL_METHOD_BILINEAR : self->step->method;
  const gboolean from_sparse = channel->shifts[axis] > 0,
                 to_sparse = self->outputs->first.shifts[to_axis] > 0;
  const GstClSites from = gst_cl_channel_find_sites (
      in, channel, &geometry->from, field, axis, FALSE);
  const GstClSites to = find_output_sites (self, to_axis, FALSE);

  fitted->first = from.first;
  fitted->last = from.last;
  if (axis == ACROSS)
    self->pitch[channel->shifts[0] || channel->shifts[1]] =
        mapping.ratio * to.spacing / from.spacing;
  if (from_sparse == to_sparse)
    return gst_cl_weights_new (&from, &to, mapping, method);

  const GstClSites full = from_sparse ? gst_cl_channel_find_sites (in, channel,
                                            &geometry->from, field, axis, TRUE)
                                      : find_output_sites (self, to_axis, TRUE);
  return gst_cl_weights_compose (
      gst_cl_weights_new (&from, &full, from_sparse ? same : mapping,
          from_sparse ? self->step->chroma_method : method),
      full.first,
      gst_cl_weights_new (&full, &to, from_sparse ? mapping : same,
          from_sparse ? method : GST_CL_METHOD_BILINEAR));
}

static void
add_sources (GstClDraft *self, guint used)
{
  const GstClImage *source = self->step->source;
  GstClField fields[] = { self->field, self->field };

  for (gint c = 0; c < CHANNELS; c++) {
    const GstClChannel channel =
        gst_cl_channel_find (&source->layout, c, FALSE);
    const gint grid = channel.shifts[0] || channel.shifts[1];

    if (!(used >> c & 1) || self->weights[grid][ACROSS])
      continue;

    /* A tiny picture may have no row of this field. */
    const GstClSites rows = gst_cl_channel_find_sites (&source->layout,
        &channel, &self->step->geometry.from, self->field, DOWN, FALSE);
    fields[grid].index ^= rows.last < rows.first;
    self->weights[grid][ACROSS] = find_weights (
        self, &channel, fields[grid], ACROSS, &self->settings.across[grid]);
    self->weights[grid][DOWN] = find_weights (
        self, &channel, fields[grid], DOWN, &self->settings.down[grid]);
  }
  gst_cl_channels_read (
      source, used, fields, self->settings.sources, self->buffers, self->words);
}

static void
launch_mosaic (GstClDraft *self)
{
  const GstClImage *source = self->step->source;
  const GstClLayout *in = &source->layout;
  const GstClLane *even = in->planes[0].lanes;
  const gboolean is_odd = even[0].component != GST_CL_COMPONENT_RED &&
      even[1].component != GST_CL_COMPONENT_RED;

  self->settings.red_row = is_odd;
  self->settings.green_column =
      (is_odd ? in->odd_rows.lanes : even)[1].component ==
      GST_CL_COMPONENT_GREEN;
  self->buffers[0] = source->buffers[0];

  const gboolean keeps = self->outputs->count == CHANNELS &&
      gst_cl_draft_keeps_bytes (self, FALSE);
  g_string_append_printf (self->words, " KEEPS_BYTES=%d", keeps);
  gst_cl_launch_by_runs (
      gst_cl_draft_add_launch (self, "convert/bayer.cl",
          keeps ? "demosaic to bytes" : "demosaic", in->width, in->height),
      self->plan, 2 * self->lanes, GPU_ROWS);
}

/* Returns the channels that are read, as a bit set. */
static guint
add_colour (GstClDraft *self)
{
  static const gint in_order[] = { 0, 1, 2, 3 };
  const GstClStep *step = self->step;
  const GstClColourMatrix unit = gst_cl_colour_scaling (
      step->source->layout.is_bayer ? 1.0 / MOSAIC_UNIT : 1);
  const GstClColourMatrix first = gst_cl_colour_compose (
      &unit, step->light ? &step->before : &step->matrix);
  const guint terms = gst_cl_colour_fit (step->light ? &step->matrix : &first,
      self->outputs->numbers, self->outputs->count, &self->settings.matrix);
  const gint depth = step->target->layout.depth;
  guint used = terms;

  for (gint k = 0; depth && depth <= TIE_BREAK_DEPTH && k < CHANNELS; k++)
    self->settings.matrix.rows[k][CHANNELS] +=
        (gfloat) ldexp (TIE_BREAK, depth);
  if (step->light) {
    self->settings.light = *step->light;
    used = gst_cl_colour_fit (
        &first, in_order, CHANNELS, &self->settings.light.before);
  }
  g_string_append_printf (
      self->words, " TERMS=%u LIGHT_TERMS=%u", terms, step->light ? used : 0);
  used |= used >> 2 * CHANNELS;
  return ((used | used >> CHANNELS) & ((1U << CHANNELS) - 1)) |
      (step->least_weight ? 1U << GST_VIDEO_COMP_A : 0);
}

static void
plan_outputs (GstClDraft *self)
{
  const GstClStep *step = self->step;
  const GstClSites columns = find_output_sites (self, ACROSS, FALSE),
                   rows = find_output_sites (self, DOWN, FALSE);
  const gint sizes[] = { columns.last + 1 - columns.first,
    rows.last + 1 - rows.first };

  if (sizes[DOWN] <= 0)
    return;

  const guint used = add_colour (self);
  self->settings.write =
      gst_cl_outputs_write (self->outputs, &step->target->layout, self->field,
          columns.first, rows.first, 0, self->words);
  if (step->top) {
    self->settings.write.low = 0;
    self->settings.write.high = (gfloat) step->top;
    self->settings.write.top = (cl_int) step->top;
  }
  if (step->source->layout.is_bayer) {
    launch_mosaic (self);
    return;
  }

  /* Chroma that comes from grey reads nothing, but needs a grid all the same.
   */
  add_sources (self, used ? used : 1);
  if (!gst_cl_draft_launch_direct (self, sizes[ACROSS], sizes[DOWN]))
    gst_cl_draft_launch_scale (self, sizes[step->geometry.transposes],
        sizes[!step->geometry.transposes]);
}

void
gst_cl_plan_step (GstClPlan *plan, const GstClStep *step)
{
  const gint fields =
      plan->moment.interlaced && !step->source->layout.is_bayer ? 2 : 1;
  GstClOutputs outputs[CHANNELS];
  const gint count = gst_cl_outputs_list (&step->target->layout, outputs);

  for (gint i = 0; i < count * fields; i++) {
    g_autoptr (GString) words = g_string_new (NULL);
    GstClDraft draft = { plan, step, &outputs[i / fields],
      { i % fields, fields },
      .lanes = CONVERT_LANES (plan->device->cpu_variants), .words = words };

    plan_outputs (&draft);
    for (gint k = 0; k < 4; k++)
      g_clear_pointer (&draft.weights[k / 2][k % 2], gst_cl_weights_free);
  }
}

void
gst_cl_plan_borders (GstClPlan *plan, const GstClImage *image,
    const GstClArea *gap, const gdouble codes[CHANNELS])
{
  const GstClLayout *layout = &image->layout;
  GstClOutputs outputs[CHANNELS];
  const gint count = gst_cl_outputs_list (layout, outputs);

  for (gint i = 0; i < count; i++) {
    const GstClChannel *channel = &outputs[i].first;
    const gint *shifts = channel->shifts, bottom = gap->y + gap->height;
    const gint rows =
        gst_cl_layout_count_rows (layout, &layout->placement, channel->plane);
    g_autoptr (GString) words = g_string_new (NULL);
    KernelFill settings = {
      gst_cl_outputs_write (
          &outputs[i], layout, (GstClField){ 0, 1 }, 0, 0, 0, words),
      .gap = { { gap->x >> shifts[0], gap->y >> shifts[1],
          GST_VIDEO_SUB_SCALE (shifts[0], gap->x + gap->width),
          bottom < layout->height ? bottom >> shifts[1] : rows } },
    };

    for (gint k = 0; k < outputs[i].count; k++)
      settings.values[k] = (gfloat) codes[outputs[i].numbers[k]];

    GstClLaunch *launch = gst_cl_plan_add_launch (plan,
        gst_cl_variant_name (
            "convert/fill.cl", sizeof (settings), "SRC_BITS=8%s", words->str),
        &settings, sizeof (settings));
    launch->pass =
        (KernelPass){ .x1 = GST_VIDEO_SUB_SCALE (shifts[0], layout->width),
          .y1 = rows };
    launch->target = image->buffers[0];
    launch->body = "borders";
    gst_cl_launch_by_runs (launch, plan, CONVERT_LANES (FALSE), 4 * GPU_ROWS);
  }
}
