/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclthresholdplanner.h"

#include "measure/gstclpercentiles.h"

#include <math.h>

typedef struct
{
  GstClOp parent;
  GstClThresholdSettings settings;
} ThresholdOp;

typedef struct
{
  gint64 to, from, length;
} Run;

static const GstClThresholdSettings *
op_settings (const GstClOp *op)
{
  return &((const ThresholdOp *) op)->settings;
}

const GstClThresholdSettings *
gst_cl_threshold_get_settings (const GstClOp *op)
{
  return op_settings (op);
}

static gboolean
has_run (const GstClThresholdSettings *settings)
{
  return settings->index != 0 || settings->length >= 0 ||
      settings->src_index >= 0;
}

static gint64
count_pixels (const GstClLayout *layout)
{
  return (gint64) layout->width * layout->height;
}

static Run
find_run (const GstClThresholdSettings *settings, const GstClLayout *in)
{
  return (Run){
    .to = settings->index,
    .from = settings->src_index < 0 ? settings->index : settings->src_index,
    .length = settings->length < 0
        ? MAX (count_pixels (in) - settings->index, 0)
        : settings->length,
  };
}

/* The input levels that `stretch` maps to black and to white. */
static void
find_window (const GstClThresholdSettings *settings, const GstClLayout *in,
    const GstClLayout *out, GstClComponents component, gdouble *start,
    gdouble *end)
{
  const GstClLayout *codes =
      gst_cl_layout_narrows (in, out) || settings->palette ? in : out;

  *start = settings->bottom == -INFINITY
      ? gst_cl_layout_black (codes, component)
      : settings->bottom;
  *end = settings->value == INFINITY ? gst_cl_layout_white (in, component)
                                     : settings->value;
}

static void
set_lane_levels (const GstClThresholdSettings *settings, const GstClLayout *in,
    const GstClLayout *out, GstClComponents component, gint lane,
    KernelLevels *levels)
{
  gdouble low = settings->bottom, high = settings->value;

  if (settings->stretch) {
    gdouble start, end;

    find_window (settings, in, out, component, &start, &end);
    low = gst_cl_layout_black (out, component);
    high = gst_cl_layout_white (out, component);
    gst_cl_levels_set_map (levels, lane, start, end, low, high);
    if (in->is_complex)
      high = (gfloat) end > 0 ? end : G_MINFLOAT;
  } else if (!GST_CL_LAYOUT_IS_FLOAT (out)) {
    low = CLAMP (ceil (low), 0, gst_cl_layout_top (out));
    high = CLAMP (floor (high), 0, gst_cl_layout_top (out));
  }
  levels->low.s[lane] = (gfloat) low;
  levels->high.s[lane] = (gfloat) high;
}

static GstClThresholdSettings
settings_for_plan (const GstClOp *op, const GstClPlan *plan)
{
  GstClThresholdSettings settings = *op_settings (op);

  if (op->measures) {
    settings.bottom = plan->moment.range.low;
    settings.value = plan->moment.range.high;
  }
  return settings;
}

static const gchar *
complex_variant (void)
{
  return gst_cl_variant_name (
      "threshold/limit-complex.cl", sizeof (KernelLevels), "SRC_BITS=32");
}

static void
threshold_list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  gst_cl_variants_add (variants, gst_cl_percentile_variant (kind->bits));
  if (kind->is_complex)
    gst_cl_variants_add (variants, complex_variant ());
  if (kind->bits == 16)
    gst_cl_variants_add (variants, gst_cl_pixels_variant (16, 8, 1, FALSE));
  for (gint lanes = 3; lanes <= 4; lanes++)
    gst_cl_variants_add (
        variants, gst_cl_pixels_variant (kind->bits, 8, lanes, TRUE));
}

static void
threshold_launch (const GstClOp *op, GstClPass *pass)
{
  const GstClThresholdSettings settings = settings_for_plan (op, pass->plan);
  KernelLevels levels = { 0 };

  for (gint i = 0; i < 4; i++)
    set_lane_levels (
        &settings, pass->in, pass->out, pass->components[i], i, &levels);

  if (pass->kind.is_complex)
    gst_cl_launch_by_blocks (
        GST_CL_PASS_LAUNCH (pass, "complex bound", complex_variant (), levels),
        pass->plan, 2);
  else
    gst_cl_pass_launch_levels (pass, &levels);
}

/* Outside the region, deep grey is scaled to 8 bits, and floats count as codes.
 */
static void
threshold_describe_pixels (const GstClOp *op, const GstClPlan *plan,
    const GstClLayout *in, const GstClLayout *out, gboolean inside,
    GstClPixelSteps *steps)
{
  const GstClThresholdSettings settings = settings_for_plan (op, plan);
  const GstClComponents luma = GST_CL_COMPONENT_LUMA;
  const GstClComponents named = op->scope.components;

  if (settings.palette)
    steps->palette = gst_cl_palette_get_colours (
        inside ? settings.palette : GST_CL_PALETTE_NONE);
  if (inside &&
      (!named ||
          named & gst_cl_layout_components (in) & GST_CL_COMPONENTS_PICTURE)) {
    steps->components = named ? named : GST_CL_COMPONENTS_PICTURE;
    for (gint i = 0; i < 4; i++)
      set_lane_levels (&settings, in, out, luma, i, &steps->levels);
  } else if (!GST_CL_LAYOUT_IS_FLOAT (in) && !GST_CL_LAYOUT_IS_FLOAT (out)) {
    steps->components = luma;
    for (gint i = 0; i < 4; i++)
      gst_cl_levels_set_map (&steps->levels, i, gst_cl_layout_black (in, luma),
          gst_cl_layout_white (in, luma), gst_cl_layout_black (out, luma),
          gst_cl_layout_white (out, luma));
  }
}

static gboolean
check_run (const GstClOp *op, const GstClLayout *in, GError **error)
{
  const Run run = find_run (op_settings (op), in);
  const gint64 start = MAX (run.to, run.from);

  if (gst_cl_op_has_region (op))
    return GST_CL_BAD_SETTING (error,
        "A run (index, length, src-index) cannot be combined with a region "
        "(roi-x, roi-y, roi-width, roi-height, roi-meta, roi-invert)");
  if (gst_cl_layout_has_subsampling (in))
    return GST_CL_BAD_SETTING (error,
        "A run (index, length, src-index) cannot be used on %s, whose colours "
        "are subsampled",
        in->name);
  if (run.length > count_pixels (in) - start)
    return GST_CL_BAD_SETTING (error,
        "The run overruns the frame: %s %" G_GINT64_FORMAT
        " plus length %" G_GINT64_FORMAT " is more than its %" G_GINT64_FORMAT
        " pixels",
        start == run.to ? "index" : "src-index", start, run.length,
        count_pixels (in));
  return TRUE;
}

static gboolean
threshold_check (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GError **error)
{
  const GstClThresholdSettings *settings = op_settings (op);
  gdouble start, end;

  if (settings->palette &&
      (in->is_complex ||
          !(gst_cl_layout_components (in) & GST_CL_COMPONENT_LUMA)))
    return GST_CL_BAD_SETTING (error,
        "palette colours grey, YUV or real grey floats, but not %s", in->name);
  if (settings->palette && op->scope.components & ~GST_CL_COMPONENT_LUMA)
    return GST_CL_BAD_SETTING (
        error, "palette colours only luma, so components must be auto or luma");
  if (in->is_complex && settings->bottom_percentile >= 0)
    return GST_CL_BAD_SETTING (
        error, "bottom-percentile is not for complex frames");
  if (in->is_complex && settings->bottom != -INFINITY)
    return GST_CL_BAD_SETTING (error, "bottom is not for complex frames");
  if (in->is_complex && settings->value < 0)
    return GST_CL_BAD_SETTING (error,
        "value is %g, but no complex sample's magnitude is negative",
        settings->value);

  if (gst_cl_layout_narrows (in, out) && !gst_cl_layout_colours (in, out) &&
      !settings->stretch)
    return GST_CL_BAD_SETTING (error,
        "stretch must stay on while it turns %s into %s", in->name, out->name);

  find_window (settings, in, out, GST_CL_COMPONENT_LUMA, &start, &end);
  if (settings->stretch && !op->measures && !(end > start))
    return GST_CL_BAD_SETTING (error, "stretch needs %s (%g) above %s (%g)",
        settings->value == INFINITY ? "the input's white" : "value", end,
        settings->bottom == -INFINITY ? "black" : "bottom", start);
  if (settings->stretch && !(MAX (fabs (start), fabs (end)) <= G_MAXFLOAT))
    return GST_CL_BAD_SETTING (error,
        "stretch needs a window within the range of a float, not %g to %g",
        start, end);

  return !has_run (settings) || check_run (op, in, error);
}

static void
threshold_list_warnings (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GstStructure *warnings)
{
  const GstClThresholdSettings *settings = op_settings (op);

  /* As when a bound for 16 bits meets frames of 8. */
  if (!settings->stretch && !GST_CL_LAYOUT_IS_FLOAT (in) &&
      isfinite (settings->value) &&
      settings->value > 2.0 * gst_cl_layout_top (in))
    gst_cl_warn (warnings, "value",
        "value has no effect, as the highest code of %s is %d", in->name,
        gst_cl_layout_top (in));
}

static gboolean
threshold_is_idle (const GstClOp *op, const GstClLayout *layout)
{
  const GstClThresholdSettings *settings = op_settings (op);
  const Run run = find_run (settings, layout);

  if (run.length == 0)
    return TRUE;
  if (settings->stretch || op->measures || run.from != run.to)
    return FALSE;
  if (GST_CL_LAYOUT_IS_FLOAT (layout))
    return settings->value == INFINITY && settings->bottom == -INFINITY;
  return settings->value >= gst_cl_layout_top (layout) && settings->bottom <= 0;
}

/* Adds the rectangle, cut where its source wraps into the next row. */
static void
add_rows (GArray *areas, const Run *run, gint frame_width, gint64 first,
    gint width, gint height)
{
  const gint x = (gint) (first % frame_width), y = (gint) (first / frame_width);

  for (gint done = 0; height > 0 && done < width;) {
    const gint64 source = first + done + run->from - run->to;
    const gint source_x = (gint) (source % frame_width);
    const GstClArea area = { .x = x + done,
      .y = y,
      .width = MIN (width - done, frame_width - source_x),
      .height = height,
      .src_dx = source_x - x - done,
      .src_dy = (gint) (source / frame_width) - y };

    g_array_append_val (areas, area);
    done += area.width;
  }
}

/* A run is the end of a row, some whole rows, and the start of a row. */
static gboolean
threshold_list_areas (const GstClOp *op, const GstClLayout *in, GArray *areas)
{
  if (!has_run (op_settings (op)))
    return FALSE;

  const Run run = find_run (op_settings (op), in);
  const gint width = in->width;
  const gint head = (gint) MIN (run.length, (width - run.to % width) % width);
  const gint rows = (gint) ((run.length - head) / width);
  const gint tail = (gint) ((run.length - head) % width);

  add_rows (areas, &run, width, run.to, head, 1);
  add_rows (areas, &run, width, run.to + head, width, rows);
  add_rows (areas, &run, width, run.to + run.length - tail, tail, 1);
  return TRUE;
}

static const GstClOpClass threshold_class = {
  .list_variants = threshold_list_variants,
  .mixes_grids = TRUE,
  .launch = threshold_launch,
  .describe_pixels = threshold_describe_pixels,
  .check = threshold_check,
  .list_warnings = threshold_list_warnings,
  .is_idle = threshold_is_idle,
  .list_areas = threshold_list_areas,
};

static gboolean
check_bounds (const GstClThresholdSettings *settings, GError **error)
{
  const gdouble low = settings->bottom_percentile;
  const gdouble high = settings->value_percentile;

  if (low < 0 && low != -1)
    return GST_CL_BAD_SETTING (
        error, "bottom-percentile is %g, but must be -1, or 0 to 100", low);
  if (high < 0 && high != -1)
    return GST_CL_BAD_SETTING (
        error, "value-percentile is %g, but must be -1, or 0 to 100", high);
  if (high >= 0 && low > high)
    return GST_CL_BAD_SETTING (error,
        "bottom-percentile (%g) is above value-percentile (%g)", low, high);
  if (low < 0 && high < 0 && settings->bottom > settings->value)
    return GST_CL_BAD_SETTING (error, "bottom (%g) is above value (%g)",
        settings->bottom, settings->value);
  return TRUE;
}

static void
drop_idle_settings (GstClOp *op, GstClThresholdSettings *settings)
{
  if (settings->bottom_percentile >= 0 && settings->bottom != -INFINITY) {
    gst_cl_warn (
        op->warnings, "bottom", "bottom has no effect with bottom-percentile");
    settings->bottom = -INFINITY;
  }
  if (settings->value_percentile >= 0 && settings->value != INFINITY) {
    gst_cl_warn (
        op->warnings, "value", "value has no effect with value-percentile");
    settings->value = INFINITY;
  }
  if (!op->measures && settings->adaptation != GST_CL_DEFAULT_ADAPTATION)
    gst_cl_warn (op->warnings, "adaptation",
        "adaptation has no effect without bottom-percentile or "
        "value-percentile");
}

/* Measured bounds gain from every bit, unless a fixed one is meant for bytes.
 */
static gboolean
suits_deep_codes (const GstClOp *op)
{
  const GstClThresholdSettings *settings = op_settings (op);

  if (isinf (settings->value) && op->measures &&
      (isinf (settings->bottom) || settings->bottom == 0))
    return TRUE;
  return (isinf (settings->value) ? settings->bottom : settings->value) >
      G_MAXUINT8 + 1;
}

GstClOp *
gst_cl_threshold_op_new (const GstClThresholdSettings *settings, GError **error)
{
  if (!check_bounds (settings, error))
    return NULL;

  ThresholdOp *self = gst_cl_op_alloc (&threshold_class, sizeof (ThresholdOp));
  GstClOp *op = &self->parent;

  self->settings = *settings;
  self->settings.stretch = op->stretches =
      settings->stretch || settings->palette;
  op->measures =
      settings->bottom_percentile >= 0 || settings->value_percentile >= 0;
  if (settings->palette)
    op->output = GST_CL_OUTPUT_COLOUR;
  drop_idle_settings (op, &self->settings);
  op->needs_depth = suits_deep_codes (op);
  return op;
}
