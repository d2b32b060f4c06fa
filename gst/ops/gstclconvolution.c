/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclconvolution.h"

#include <math.h>

/* Floats count without gaps up to here. */
#define FLOAT_INTEGERS 0x1p24

/* Up to this many taps, the plainer kernel wins. */
#define FEW_TAPS 9
#define FEW_BYTE_TAPS 25

/* A CPU's tiles keep their lines in the first-level cache if they can. */
#define CPU_TILE 1024
#define CPU_TILE_STRIP 32
#define GPU_BOX_STRIP 32

static void
add_weight (GArray *taps, gint dx, gint dy, gint parity, gdouble weight)
{
  const GstClSampleTap fresh = { .dx = dx, .dy = dy };
  guint at = taps->len;

  for (guint i = taps->len; i-- > 0 && at == taps->len;) {
    const GstClSampleTap *tap = &g_array_index (taps, GstClSampleTap, i);

    /* Each parity's taps come in order, so the search can stop early. */
    if (tap->dy != dy || (tap->weight[parity] != 0 && tap->dx < dx))
      break;
    if (tap->dx == dx)
      at = i;
  }
  if (at == taps->len)
    g_array_append_val (taps, fresh);
  g_array_index (taps, GstClSampleTap, at).weight[parity] += weight;
}

GArray *
gst_cl_sample_taps (const GArray *list, const GstClPass *pass, gdouble scale)
{
  GArray *taps = g_array_new (FALSE, FALSE, sizeof (GstClSampleTap));

  for (guint i = 0; i < list->len; i++) {
    const GstClTap *tap = GST_CL_TAP (list, i);

    for (gint parity = 0; parity < 2; parity++)
      add_weight (taps, tap->dx * pass->steps[parity], tap->dy, parity,
          tap->weight * scale);
  }
  return taps;
}

static KernelList
add_float_taps (
    GstClPlan *plan, const GArray *list, const GstClPass *pass, gdouble scale)
{
  g_autoptr (GArray) taps = gst_cl_sample_taps (list, pass, scale);
  g_autoptr (GArray) packed = g_array_new (FALSE, FALSE, sizeof (KernelTap));

  for (guint i = 0; i < taps->len; i++) {
    const GstClSampleTap *tap = &g_array_index (taps, GstClSampleTap, i);
    const KernelTap item = {
      { { (gfloat) tap->weight[0], (gfloat) tap->weight[1] } }, tap->dx, tap->dy
    };

    g_array_append_val (packed, item);
  }
  return gst_cl_plan_add_list (plan, packed);
}

KernelList
gst_cl_add_whole_taps (GstClPlan *plan, GArray *taps)
{
  g_autoptr (GArray) packed =
      g_array_new (FALSE, FALSE, sizeof (KernelWholeTap));

  for (guint i = 0; i < taps->len; i++) {
    const GstClSampleTap *tap = &g_array_index (taps, GstClSampleTap, i);
    const KernelWholeTap item = {
      .weight = { { llrint (tap->weight[0]), llrint (tap->weight[1]) } },
      .dx = tap->dx,
      .dy = tap->dy,
    };

    g_array_append_val (packed, item);
  }
  g_array_unref (taps);
  return gst_cl_plan_add_list (plan, packed);
}

static gint
separable_rows (const GstClPlan *plan)
{
  return GST_CL_LAYOUT_IS_FLOAT (plan->in) ? 1 : SEPARABLE_ROWS;
}

static KernelList
add_row_taps (GstClPlan *plan, const GstClTaps *taps)
{
  g_autoptr (GArray) packed = g_array_new (FALSE, TRUE, sizeof (KernelRowTap));

  for (guint i = 0; i < taps->column->len; i++) {
    const GstClTap *tap = GST_CL_TAP (taps->column, i);

    for (gint row = 0; row < separable_rows (plan); row++) {
      guint at = packed->len;

      while (at > 0 &&
          g_array_index (packed, KernelRowTap, at - 1).dy >= tap->dy + row)
        at--;
      g_array_set_size (packed, MAX (packed->len, at + 1));
      g_array_index (packed, KernelRowTap, at).dy = tap->dy + row;
      g_array_index (packed, KernelRowTap, at).weight.s[row] =
          (gfloat) tap->weight;
    }
  }
  return gst_cl_plan_add_list (plan, packed);
}

/* For taps that have been multiplied by @scale. */
static KernelSettings
scaled_settings (const GstClConvolution *self, gdouble scale)
{
  const gdouble divisor = self->divisor * scale;
  KernelSettings settings = {
    .convolve = {
      .total = (gfloat) (self->taps->sum * scale),
      .divisor = (gfloat) divisor,
      .reciprocal = (gfloat) (1 / divisor),
      .whole_divisor = self->exact ? llrint (divisor) : 1,
      .strength = (gfloat) self->strength,
      .absolute = self->absolute,
      .exact = self->exact,
    },
  };

  for (gint i = 0; i < 4; i++)
    settings.convolve.offset.s[i] = (gfloat) self->offset[i];
  return settings;
}

static gdouble
largest_offset (const GstClConvolution *self)
{
  gdouble largest = 0;

  for (gint i = 0; i < 4; i++)
    largest = MAX (largest, fabs (self->offset[i]));
  return largest;
}

/* An exact quotient needs no remainder while a float's error is less than its
 * distance from a half. An even divisor can hit a half, so a quarter of a step
 * is added. */
static void
skip_remainder (const GstClConvolution *self, const GstClPlan *plan,
    KernelConvolve *convolve)
{
  const gdouble divisor = (gdouble) convolve->whole_divisor;
  const gdouble nudge = convolve->whole_divisor % 2 ? 0 : 0.25 / divisor;
  const gdouble error = 5 *
      (gst_cl_layout_top (plan->out) + largest_offset (self)) / FLOAT_INTEGERS;

  if (!self->exact || error >= 0.5 / divisor - nudge)
    return;

  convolve->exact = FALSE;
  for (gint i = 0; i < 4; i++)
    convolve->offset.s[i] = (gfloat) (self->offset[i] + nudge);
}

/* Whole taps stay whole, because their sums are then exact. */
static gdouble
float_scale (const GstClConvolution *self)
{
  return self->taps->is_whole && self->divisor >= 1 / FLOAT_INTEGERS &&
          self->divisor <= FLOAT_INTEGERS
      ? 1
      : 1 / self->divisor;
}

/* Whether floats keep the promise, after @additions that round. */
static gboolean
floats_suffice (
    const GstClConvolution *self, const GstClPlan *plan, gdouble additions)
{
  const GstClTaps *taps = self->taps;
  const gdouble top = gst_cl_layout_top (plan->in);
  const gboolean exact_sums = taps->is_whole && float_scale (self) == 1 &&
      taps->size * top + self->divisor < FLOAT_INTEGERS;

  if (GST_CL_LAYOUT_IS_FLOAT (plan->in) || GST_CL_LAYOUT_IS_FLOAT (plan->out))
    return TRUE;
  if (self->exact)
    return exact_sums && largest_offset (self) < FLOAT_INTEGERS / 16;

  gdouble roundings = 4;
  if (!exact_sums)
    roundings += taps->is_smooth ? 2 * sqrt (additions) : additions * 0.6;

  const gdouble largest = (taps->size + fabs (taps->centre)) / self->divisor;
  return (largest * top * roundings + 3 * (top + largest_offset (self))) *
      self->strength / FLOAT_INTEGERS <=
      GST_CL_MAX_SUM_ERROR;
}

/* Makes the pass's lines start on a vector, and returns the widest tile that
 * lines of @capacity entries serve. */
static gint
fit_lines (GstClPass *pass, gint capacity)
{
  KernelPass *kernel = &pass->kernel;

  kernel->left = GST_ROUND_UP_16 (kernel->left);
  kernel->right = GST_ROUND_UP_16 (kernel->right);
  return capacity - kernel->left - kernel->right;
}

/* Of equal tiles of at most @widest samples. */
static gint
even_tile (const GstClPass *pass, gint widest)
{
  const gint width = pass->kernel.x1 - GST_ROUND_DOWN_4 (pass->kernel.x0);
  const gint tiles = (width + widest - 1) / widest;

  return GST_ROUND_UP_16 ((width + tiles - 1) / tiles);
}

static void
launch_lines (GstClPlan *plan, const gchar *kernel, GstClPass *pass,
    const KernelSettings *settings, gint lines)
{
  const gboolean cpu = plan->device->cpu_shape;
  gint tile = fit_lines (pass, (cpu ? CPU_LINE : GPU_LINE) * lines);

  if (cpu)
    tile = MIN (tile,
        MAX (CPU_TILE * lines, 4 * (pass->kernel.left + pass->kernel.right)));
  gst_cl_plan_launch_tiles (plan, kernel, pass, settings,
      even_tile (pass, tile), cpu ? CPU_TILE_STRIP : SEPARABLE_ROWS);
}

static gboolean
launch_box (const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const gdouble area = (taps->reach.left + 1.0 + taps->reach.right) *
      (taps->reach.above + 1.0 + taps->reach.below);
  const gdouble scale = area / taps->sum, divisor = self->divisor * scale;
  const gdouble largest = area * gst_cl_layout_top (plan->in) / divisor;

  /* Running sums of floats would carry a NaN, or the rounding error of a huge
   * value, to the end of the frame. */
  if (GST_CL_LAYOUT_IS_FLOAT (plan->in) || divisor < 0 ||
      (self->exact &&
          (divisor > FLOAT_INTEGERS ||
              fmod (self->divisor, taps->sum / area) != 0)) ||
      (largest + largest_offset (self)) * MAX (self->strength, 1) >
          FLOAT_INTEGERS / 16)
    return FALSE;

  KernelSettings settings = scaled_settings (self, scale);
  GstClReach reach = taps->reach;

  skip_remainder (self, plan, &settings.convolve);
  settings.convolve.whole_total = llrint (area);
  settings.convolve.box_left = reach.left++;
  settings.convolve.box_right = reach.right;
  settings.convolve.step = (cl_int2){ { pass->steps[0], pass->steps[1] } };
  gst_cl_plan_add_borders (plan, pass, &reach, self->border);

  /* Each strip starts by summing a whole box, so a CPU takes few. */
  const gboolean cpu = plan->device->cpu_shape;
  const gint rows = pass->kernel.y1 - pass->kernel.y0;
  const gint strips = 2 * (gint) plan->device->compute_units;
  gint tile = fit_lines (pass, cpu ? CPU_BOX_LINE : GPU_BOX_LINE);
  if (cpu)
    tile = MIN (
        tile, MAX (2 * CPU_TILE, 8 * (pass->kernel.left + pass->kernel.right)));
  gst_cl_plan_launch_tiles (plan, "convolve_box", pass, &settings,
      even_tile (pass, tile),
      cpu ? (rows + strips - 1) / strips : GPU_BOX_STRIP);
  return TRUE;
}

static gboolean
is_worth_separating (const GstClTaps *taps)
{
  return taps->row && (!taps->all || taps->all->len > FEW_TAPS);
}

/* Fractional taps become fixed-point numbers that fill the 64-bit sums. */
static void
launch_wide (const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const gdouble top = gst_cl_layout_top (plan->in);
  const gdouble size = taps->size + 2 * fabs (taps->centre);
  const gdouble scale = taps->is_whole || size == 0 ? 1 : 0x1p45 / size;
  KernelSettings settings = scaled_settings (self, scale);
  KernelConvolve *convolve = &settings.convolve;
  gboolean separate = is_worth_separating (taps);

  /* Between the two passes there are only 31 bits. */
  if (separate && taps->all && taps->is_whole)
    separate = gst_cl_tap_list_size (taps->column) * top <= G_MAXINT32;
  else if (separate && taps->all)
    separate = size / self->divisor * self->strength * top *
            (taps->row->len + 2) * 0x1p-31 <=
        GST_CL_MAX_SUM_ERROR / 2;

  convolve->whole_total = llrint (taps->sum * scale);
  if (separate) {
    const gdouble line_scale =
        taps->is_whole ? 1 : 0x1p14 / gst_cl_tap_list_size (taps->column);

    convolve->line_shift = taps->is_whole ? 0 : 30;
    convolve->whole_centre = llrint (taps->centre * scale);
    convolve->row_taps = gst_cl_add_whole_taps (plan,
        gst_cl_sample_taps (
            taps->column, pass, ldexp (line_scale, convolve->line_shift)));
    convolve->taps = gst_cl_add_whole_taps (
        plan, gst_cl_sample_taps (taps->row, pass, scale / line_scale));
  } else {
    convolve->taps = gst_cl_add_whole_taps (
        plan, gst_cl_sample_taps (taps->all, pass, scale));
  }
  launch_lines (plan, "convolve_wide", pass, &settings, 1);
}

static void
launch_floats (const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const gdouble scale = float_scale (self);
  KernelSettings settings = scaled_settings (self, scale);
  KernelConvolve *convolve = &settings.convolve;

  skip_remainder (self, plan, convolve);
  if (is_worth_separating (taps)) {
    convolve->centre = (gfloat) (taps->centre * scale);
    convolve->row_taps = add_row_taps (plan, taps);
    convolve->taps = add_float_taps (plan, taps->row, pass, scale);
    launch_lines (plan, "convolve_separable", pass, &settings,
        SEPARABLE_ROWS / separable_rows (plan));
  } else {
    convolve->taps = add_float_taps (plan, taps->all, pass, scale);
    gst_cl_plan_launch (
        plan, "convolve_direct", pass, &settings, GPU_VECTOR, GPU_STRIP);
  }
}

void
gst_cl_convolution_launch (
    const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const guint count = taps->all ? taps->all->len : G_MAXUINT;

  if ((count <= FEW_BYTE_TAPS || !taps->row) &&
      gst_cl_convolution_launch_bytes (self, plan, pass))
    return;
  if (taps->is_box && count > FEW_TAPS && launch_box (self, plan, pass))
    return;
  if (taps->row && gst_cl_convolution_launch_smooth (self, plan, pass))
    return;

  gst_cl_plan_add_borders (plan, pass, &taps->reach, self->border);
  if (floats_suffice (self, plan,
          is_worth_separating (taps) ? taps->row->len + taps->column->len
                                     : count))
    launch_floats (self, plan, pass);
  else
    launch_wide (self, plan, pass);
}
