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
find_output_sites (const GstClDraft *self, gint g, gint axis, gboolean in_full)
{
  return gst_cl_channel_find_sites (&self->step->target->layout,
      &self->outputs[g].first, &self->step->geometry.to, self->field, axis,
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
  const gint grid = channel->shifts[0] || channel->shifts[1],
             g = gst_cl_draft_find_write (self, grid);
  const GstClMapping mapping = gst_cl_geometry_map (geometry, axis);
  const GstClMethod method =
      fabs (mapping.ratio) == 1 ? GST_CL_METHOD_BILINEAR : self->step->method;
  const gboolean from_sparse = channel->shifts[axis] > 0,
                 to_sparse = self->outputs[g].first.shifts[to_axis] > 0;
  const GstClSites from = gst_cl_channel_find_sites (
      in, channel, &geometry->from, field, axis, FALSE);
  const GstClSites to = find_output_sites (self, g, to_axis, FALSE);

  fitted->first = from.first;
  fitted->last = from.last;
  if (axis == ACROSS)
    self->pitch[grid] = mapping.ratio * to.spacing / from.spacing;
  if (from_sparse == to_sparse)
    return gst_cl_weights_new (&from, &to, mapping, method);

  const GstClSites full = from_sparse
      ? gst_cl_channel_find_sites (
            in, channel, &geometry->from, field, axis, TRUE)
      : find_output_sites (self, g, to_axis, TRUE);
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
  const GstClDevice *device = self->plan->device;
  const GstClLane *even = in->planes[0].lanes;
  const gboolean is_odd = even[0].component != GST_CL_COMPONENT_RED &&
      even[1].component != GST_CL_COMPONENT_RED;

  self->settings.red_row = is_odd;
  self->settings.green_column =
      (is_odd ? in->odd_rows.lanes : even)[1].component ==
      GST_CL_COMPONENT_GREEN;
  self->buffers[0] = source->buffers[0];

  const gboolean keeps = self->outputs->count == CHANNELS &&
      gst_cl_draft_keeps_bytes (self, 0, FALSE);
  g_string_append_printf (self->words, " KEEPS_BYTES=%d", keeps);
  self->settings.outputs[0].x1 = in->width;
  self->settings.outputs[0].y1 = in->height;
  self->settings.outputs[0].span = 2 * self->lanes * (gint) device->group_size;
  gst_cl_draft_add_launch (self, "convert/bayer.cl",
      keeps ? "demosaic to bytes" : "demosaic",
      device->cpu_variants ? GST_CL_CPU_STRIP : 1);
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
  const gint depth = step->target->layout.depth;
  gint numbers[CHANNELS], count = 0;

  for (gint g = 0; g < self->n_writes; g++) {
    for (gint k = 0; k < self->outputs[g].count; k++)
      numbers[count++] = self->outputs[g].numbers[k];
  }

  const guint terms = gst_cl_colour_fit (step->light ? &step->matrix : &first,
      numbers, count, &self->settings.matrix);
  guint used = terms;

  for (gint k = 0; step->background && k < count; k++)
    self->settings.background[k] = (gfloat) step->background[numbers[k]];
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

/* FALSE if the field has no row of it. */
static gboolean
add_write (GstClDraft *self, gint g)
{
  const GstClStep *step = self->step;
  const GstClLayout *out = &step->target->layout;
  const GstClArea frame = { .width = out->width, .height = out->height };
  KernelOutputs *outputs = &self->settings.outputs[g];
  KernelWrite *write = &self->settings.write;
  gint origin[2];

  for (gint axis = 0; axis < 2; axis++) {
    const GstClSites picture = find_output_sites (self, g, axis, FALSE);
    const GstClSites all = gst_cl_channel_find_sites (
        out, &self->outputs[g].first, &frame, self->field, axis, FALSE);

    origin[axis] = picture.first;
    outputs->size.s[axis] = picture.last + 1 - picture.first;
    if (step->background) {
      outputs->bounds.s[axis] = -picture.first;
      outputs->bounds.s[2 + axis] = all.last + 1 - picture.first;
    }
  }
  gst_cl_outputs_write (self->outputs, g, out, self->field, origin[ACROSS],
      origin[DOWN], write, self->words);
  if (step->top) {
    write->top = (cl_int) step->top;
    g_string_append (self->words, " CLIPS_FLOATS=1");
  }
  return outputs->size.s[DOWN] > 0;
}

/* Returns FALSE, having planned nothing, if a write has no rows or the writes
 * need different kernels. */
static gboolean
launch_writes (GstClDraft *self)
{
  for (gint g = 0; g < self->n_writes; g++) {
    if (!add_write (self, g))
      return FALSE;
  }

  const guint used = add_colour (self);
  if (self->step->source->layout.is_bayer) {
    launch_mosaic (self);
    return TRUE;
  }

  /* Chroma that comes from grey reads nothing, but needs a grid all the same.
   */
  add_sources (self, used ? used : 1);

  const gboolean direct[] = { gst_cl_draft_fit_direct (self, 0),
    gst_cl_draft_fit_direct (self, 1) };
  if (direct[0] && direct[1])
    gst_cl_draft_launch_direct (self);
  else if (self->n_writes == 1 || direct[0] == direct[1])
    gst_cl_draft_launch_scale (self);
  else
    return FALSE;
  return TRUE;
}

static gboolean
plan_writes (GstClDraft draft)
{
  g_autoptr (GString) words = g_string_new (NULL);

  draft.words = words;
  draft.lanes = CONVERT_LANES (draft.plan->device->cpu_variants);

  const gboolean planned = launch_writes (&draft);
  for (gint k = 0; k < 4; k++)
    g_clear_pointer (&draft.weights[k / 2][k % 2], gst_cl_weights_free);
  return planned;
}

/* Whether the first @outputs come from the input's full grid alone, and the
 * second from its subsampled chroma. */
static gboolean
keeps_grids_apart (const GstClStep *step, const GstClOutputs outputs[2])
{
  const GstClLayout *in = &step->source->layout;
  gboolean apart = !step->light && gst_cl_layout_has_subsampling (in);

  for (gint g = 0; g < 2; g++) {
    for (gint i = 0; i < outputs[g].count * CHANNELS; i++) {
      const gint c = i % CHANNELS;

      apart &= step->matrix.rows[outputs[g].numbers[i / CHANNELS]][c] == 0 ||
          (c == GST_VIDEO_COMP_U || c == GST_VIDEO_COMP_V) == g;
    }
  }
  return apart;
}

void
gst_cl_plan_step (GstClPlan *plan, const GstClStep *step)
{
  const gint fields =
      plan->moment.interlaced && !step->source->layout.is_bayer ? 2 : 1;
  GstClOutputs outputs[CHANNELS];
  const gint count = gst_cl_outputs_list (&step->target->layout, outputs);

  for (gint i = 0; i < fields; i++) {
    const GstClField field = { i, fields };

    if (count == 2 && keeps_grids_apart (step, outputs) &&
        plan_writes ((GstClDraft){ plan, step, outputs, 2, .field = field }))
      continue;
    for (gint g = 0; g < count; g++)
      plan_writes ((GstClDraft){ plan, step, &outputs[g], 1, .field = field });
  }
}
