/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclstep.h"

#include "format/gstclplacement.h"

#include <math.h>

#define ACROSS 0
#define DOWN 1

/* Weights that are this close are the same. */
#define TOLERANCE 1e-9
/* The sums of a mosaic's filters, to a code. */
#define MOSAIC_UNIT 16
#define GPU_ROWS 1
/* The most taps across that are summed at once, which keeps rounding errors
 * small. */
#define SEGMENT 128
/* A loss of depth puts many flat pictures halfway between two codes, where the
 * sums' rounding errors would speckle them. This share of the range outweighs
 * those errors. Deeper codes are too fine for it. */
#define TIE_BREAK 0x1p-18
#define TIE_BREAK_DEPTH 12

/* One launch in the making. */
typedef struct
{
  GstClPlan *plan;
  const GstClStep *step;
  const GstClOutputs *outputs;
  GstClField field;

  KernelConvert settings;
  GString *words; /* of its variant */
  gint buffers[CHANNELS];
  /* By grid and by the input's axis; NULL for a grid that is not read. */
  GstClWeights *weights[2][2];
  gdouble pitch[2]; /* by grid: the inputs across to an output */
} Launch;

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
find_output_sites (const Launch *self, gint axis, gboolean in_full)
{
  return gst_cl_channel_find_sites (&self->step->target->layout,
      &self->outputs->first, &self->step->geometry.to, self->field, axis,
      in_full);
}

/* Chroma that only one side subsamples goes by way of full resolution. */
static GstClWeights *
find_weights (Launch *self, const GstClChannel *channel, GstClField field,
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
add_sources (Launch *self, guint used)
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

static gint
count_lanes (const Launch *self)
{
  return CONVERT_LANES (self->plan->device->cpu_variants);
}

/* A block has @run outputs, and its other lanes repeat the last. */
static void
add_weights (
    Launch *self, const GstClWeights *weights, gint run, KernelWeights *fitted)
{
  const gint lanes = count_lanes (self),
             count = gst_cl_divide_up (weights->count, run) * lanes;
  g_autofree cl_int *firsts = g_new (cl_int, count);
  g_autofree cl_float *values = g_new (cl_float, (gsize) count * weights->taps);

  for (gint i = 0; i < count; i++) {
    const gint lane = i % lanes,
               output = MIN (
                   i / lanes * run + MIN (lane, run - 1), weights->count - 1);

    firsts[i] = weights->firsts[output];
    for (gint t = 0; t < weights->taps; t++)
      values[(gsize) (i - lane) * weights->taps + (gsize) t * lanes + lane] =
          (gfloat) weights->values[(gsize) output * weights->taps + t];
  }
  fitted->taps = weights->taps;
  fitted->firsts =
      gst_cl_plan_add_items (self->plan, firsts, count, sizeof (*firsts))
          .offset;
  fitted->weights = gst_cl_plan_add_items (
      self->plan, values, count * weights->taps, sizeof (*values))
                        .offset;
}

static GstClLaunch *
add_launch (
    Launch *self, const gchar *file, const gchar *body, gint width, gint height)
{
  const GstClStep *step = self->step;
  const GstClLayout *in = &step->source->layout;
  const gboolean swaps = in->bits == 16 && in->rotation + in->depth > 16;
  GstClLaunch *launch = gst_cl_plan_add_launch (self->plan,
      gst_cl_variant_name (file, sizeof (KernelConvert),
          "SRC_BITS=%d pass.swaps=%d%s", in->bits, swaps, self->words->str),
      &self->settings, sizeof (KernelConvert));

  launch->pass = (KernelPass){
    .src_offset = in->placement.offset[0],
    .src_stride = in->placement.stride[0],
    .x1 = width,
    .y1 = height,
    .rotation = in->rotation,
    .top = gst_cl_layout_top (in),
    .overflows_cache =
        in->size + step->target->layout.size > self->plan->device->cache_size,
  };
  memcpy (launch->sources, self->buffers, sizeof (self->buffers));
  launch->target = step->target->buffers[0];
  launch->bits = in->bits;
  launch->body = body;
  launch->finish = step->light ? "linear light, matrix" : "matrix";
  return launch;
}

/* FALSE unless the outputs in the middle speak for all. */
static gboolean
find_phases (const GstClWeights *weights, gdouble pitch,
    const KernelWeights *across, KernelPhases *phases)
{
  const gint middle = (weights->count - 1) / 4 * 2,
             odd = MIN (middle + 1, weights->count - 1);
  const gint halves = (gint) (2 * pitch), first = weights->firsts[middle];
  gdouble pattern[2][DIRECT_TAPS] = { { 0 } };

  if (pitch != 0.5 && pitch != 1 && pitch != 2)
    return FALSE;
  *phases = (KernelPhases){ halves, weights->taps,
    .origin = first - middle / 2 * halves };
  if (halves == 1)
    phases->taps += weights->firsts[odd] - first;
  if (phases->taps > DIRECT_TAPS)
    return FALSE;

  for (gint k = 0; k < 2 * phases->taps; k++) {
    pattern[k % 2][k / 2] = gst_cl_weights_get (
        weights, halves == 1 && k % 2 ? odd : middle, first + k / 2);
    phases->weights[k % 2][k / 2] = (gfloat) pattern[k % 2][k / 2];
  }
  for (gint i = 0; i < weights->count; i++) {
    const gint start = phases->origin + i * halves / 2;

    for (gint input = weights->firsts[i];
         input < weights->firsts[i] + weights->taps; input++) {
      gdouble miss = gst_cl_weights_get (weights, i, input);

      for (gint t = 0; t < phases->taps; t++)
        miss -= CLAMP (start + t, across->first, across->last) == input
            ? pattern[i % 2][t]
            : 0;
      if (fabs (miss) > TOLERANCE)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
has_whole_parts (const GstClWeights *weights, gint unit)
{
  for (gsize i = 0; i < (gsize) weights->count * weights->taps; i++) {
    const gdouble parts = weights->values[i] * unit;

    if (parts < 0 || parts != rint (parts))
      return FALSE;
  }
  return TRUE;
}

static gboolean
sums_in_words (const Launch *self, gint grid)
{
  return self->plan->device->cpu_variants &&
      self->step->source->layout.bits == 8 && self->weights[grid][DOWN] &&
      self->settings.phases[grid].halves != 2 &&
      has_whole_parts (self->weights[grid][ACROSS], DIRECT_UNIT_ACROSS) &&
      has_whole_parts (self->weights[grid][DOWN], DIRECT_UNIT_DOWN);
}

static gboolean
launch_direct (Launch *self, gint width, gint height)
{
  KernelConvert *settings = &self->settings;
  gboolean in_words = FALSE;

  if (self->step->is_general || self->step->geometry.transposes ||
      self->step->least_weight)
    return FALSE;
  for (gint grid = 0; grid < 2; grid++) {
    if (self->weights[grid][DOWN] &&
        (self->weights[grid][DOWN]->taps > DIRECT_TAPS ||
            !find_phases (self->weights[grid][ACROSS], self->pitch[grid],
                &settings->across[grid], &settings->phases[grid])))
      return FALSE;
  }

  for (gint grid = 0; grid < 2; grid++) {
    if (self->weights[grid][DOWN])
      add_weights (self, self->weights[grid][DOWN], count_lanes (self),
          &settings->down[grid]);
    in_words |= sums_in_words (self, grid);
    g_string_append_printf (self->words, " PHASES_%d=0x%d%d%d%d", grid,
        sums_in_words (self, grid), settings->phases[grid].halves,
        settings->down[grid].taps, settings->phases[grid].taps);
  }
  gst_cl_launch_by_runs (
      add_launch (self, "convert/direct.cl",
          in_words ? "direct in words" : "direct", width, height),
      self->plan, 2 * count_lanes (self), GPU_ROWS);
  return TRUE;
}

/* Whether a line holds the inputs of each @count outputs, with a segment of
 * their taps. */
static gboolean
fits_line (const Launch *self, gint count)
{
  const GstClDevice *device = self->plan->device;
  const gint room =
      SCALE_LINE (device->cpu_variants, (gint) device->local_bytes) -
      2 * count_lanes (self);

  for (gint grid = 0; grid < 2; grid++) {
    const GstClWeights *weights = self->weights[grid][ACROSS];

    for (gint i = 0; weights && i < weights->count; i++) {
      if (ABS (weights->firsts[MIN (i + count, weights->count) - 1] -
              weights->firsts[i]) +
              MIN (weights->taps, SEGMENT) >
          room)
        return FALSE;
    }
  }
  return TRUE;
}

/* @width and @height are along the input's axes. */
static void
launch_scale (Launch *self, gint width, gint height)
{
  const GstClDevice *device = self->plan->device;
  const gint lanes = count_lanes (self);
  KernelConvert *settings = &self->settings;
  gint blocks =
      device->cpu_variants ? SCALE_CPU_SPAN / lanes : (gint) device->group_size;

  settings->run = lanes;
  while (!fits_line (self, blocks * settings->run)) {
    if (blocks > 1)
      blocks = blocks * 3 / 4;
    else
      settings->run /= 2;
  }

  const gint all = gst_cl_divide_up (width, settings->run);
  settings->span =
      gst_cl_divide_up (all, gst_cl_divide_up (all, blocks)) * lanes;
  settings->width = width;
  settings->segment = SEGMENT;
  settings->transposes = self->step->geometry.transposes;
  settings->least_weight = (gfloat) self->step->least_weight;
  for (gint grid = 0; grid < 2; grid++) {
    if (self->weights[grid][DOWN]) {
      add_weights (
          self, self->weights[grid][DOWN], lanes, &settings->down[grid]);
      add_weights (self, self->weights[grid][ACROSS], settings->run,
          &settings->across[grid]);
    }
  }
  g_string_append_printf (
      self->words, " WEIGHS=%d", self->step->least_weight != 0);
  gst_cl_launch_by_tiles (
      add_launch (self, "convert/scale.cl",
          self->step->least_weight ? "scale by alpha" : "scale", all * lanes,
          height),
      device->cpu_variants ? all * lanes : settings->span, lanes);
}

static gboolean
keeps_bytes (const Launch *self)
{
  const GstClStep *step = self->step;
  gboolean keeps = step->source->layout.bits == 8 &&
      step->target->layout.bits == 8 && !step->light &&
      self->outputs->count == CHANNELS &&
      self->outputs->first.period == CHANNELS;

  for (gint i = 0; i < CHANNELS * (CHANNELS + 1); i++) {
    const gint k = i % CHANNELS, c = i / CHANNELS;
    const gdouble same =
        k == GST_VIDEO_COMP_A ? G_MAXUINT8 * (c == CHANNELS) : c == k;

    keeps &= fabs (step->matrix.rows[k][c] - same) < TOLERANCE;
  }
  return keeps;
}

static void
launch_mosaic (Launch *self)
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
  g_string_append_printf (self->words, " KEEPS_BYTES=%d", keeps_bytes (self));
  gst_cl_launch_by_runs (
      add_launch (self, "convert/bayer.cl",
          keeps_bytes (self) ? "demosaic to bytes" : "demosaic", in->width,
          in->height),
      self->plan, 2 * count_lanes (self), GPU_ROWS);
}

/* Returns the channels that are read, as a bit set. */
static guint
add_colour (Launch *self)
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
plan_outputs (Launch *self)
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
  if (!launch_direct (self, sizes[ACROSS], sizes[DOWN]))
    launch_scale (self, sizes[step->geometry.transposes],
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
    Launch launch = { plan, step, &outputs[i / fields], { i % fields, fields },
      .words = words };

    plan_outputs (&launch);
    for (gint k = 0; k < 4; k++)
      g_clear_pointer (&launch.weights[k / 2][k % 2], gst_cl_weights_free);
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
