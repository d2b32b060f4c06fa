/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclbounds.h"

#include "measure/gstclpercentiles.h"
#include "plan/gstclcover.h"

#include <math.h>

/* Windows that share less than this of the wider one are of different scenes.
 */
#define MIN_OVERLAP 0.1

void
gst_cl_bounds_reset (GstClBounds *self)
{
  *self = (GstClBounds){ { NAN, NAN }, GST_CLOCK_TIME_NONE, NULL };
}

static gboolean
measure (const GstClOp *op, GstClMeter *meter, const GArray *areas,
    const gdouble percents[2], gdouble levels[2], GError **error)
{
  g_autoptr (GArray) region = gst_cl_op_list_region (op, meter->layout, areas);
  g_autoptr (GArray) patches = g_array_new (FALSE, FALSE, sizeof (GstClPatch));
  gint numbers[GST_VIDEO_MAX_COMPONENTS];
  const guint count = gst_cl_components_list (meter->layout,
      op->output == GST_CL_OUTPUT_COLOUR ? GST_CL_COMPONENT_LUMA
                                         : op->scope.components,
      numbers);
  /* A bound that is off asks for the other's, which costs nothing. */
  const gdouble wanted[] = { percents[percents[0] < 0],
    percents[percents[1] >= 0] };

  for (guint i = 0; i < count; i++)
    gst_cl_meter_add_patches (
        meter, patches, numbers[i], GST_CL_AREA (region, 0), region->len, 0);
  return gst_cl_find_percentiles (meter, patches, wanted, levels, error);
}

/* How much of its distance from the scene a bound keeps. */
static gdouble
find_lag (const GstClBounds *self, GstClockTime time, gdouble adaptation)
{
  if (!GST_CLOCK_TIME_IS_VALID (time) ||
      !GST_CLOCK_TIME_IS_VALID (self->time) || adaptation == 0)
    return 0;
  return exp (-fabs ((gdouble) GST_CLOCK_DIFF (self->time, time)) / GST_SECOND /
      adaptation);
}

/* From the lower end to the upper. An end that is not measured is the fixed
 * bound, or else the format's black or white. */
static GstClRange
find_window (const GstClThresholdSettings *settings, const GstClLayout *layout,
    const gdouble measured[2])
{
  const gdouble black = gst_cl_layout_black (layout, GST_CL_COMPONENT_LUMA);
  const gdouble white = gst_cl_layout_white (layout, GST_CL_COMPONENT_LUMA);
  gdouble low = isinf (settings->bottom) ? black : settings->bottom;
  gdouble high = isinf (settings->value) ? white : settings->value;

  if (settings->bottom_percentile >= 0)
    low = measured[0];
  if (settings->value_percentile >= 0)
    high = measured[1];
  return (GstClRange){ MIN (low, high), MAX (low, high) };
}

static gboolean
are_apart (GstClRange a, GstClRange b)
{
  return MIN (a.high, b.high) - MAX (a.low, b.low) <
      MIN_OVERLAP * MAX (a.high - a.low, b.high - b.low);
}

gboolean
gst_cl_bounds_follow (GstClBounds *self, const GstClOp *op, GstClMeter *meter,
    const GArray *areas, GstClockTime time, GstClRange *range, GError **error)
{
  const GstClThresholdSettings *settings = gst_cl_threshold_get_settings (op);
  const gdouble percents[] = { settings->bottom_percentile,
    settings->value_percentile };
  gdouble own[2], bounds[] = { settings->bottom, settings->value };

  /* Another format has other codes. */
  if (self->format != meter->layout->name)
    gst_cl_bounds_reset (self);
  if (!measure (op, meter, areas, percents, own, error))
    return FALSE;

  /* Following slowly would leave the picture blank meanwhile. */
  const gboolean jumps = isfinite (settings->adaptation) &&
      are_apart (find_window (settings, meter->layout, own),
          find_window (settings, meter->layout, self->levels));
  const gdouble lag = jumps ? 0 : find_lag (self, time, settings->adaptation);
  const gboolean in_codes =
      !settings->stretch && !GST_CL_LAYOUT_IS_FLOAT (meter->layout);
  for (guint i = 0; i < 2; i++) {
    gdouble *level = &self->levels[i];

    if (percents[i] < 0)
      *level = NAN;
    else if (!isnan (own[i]))
      *level = isnan (*level) ? own[i] : own[i] + lag * (*level - own[i]);
    if (!isnan (*level))
      bounds[i] = in_codes ? round (*level) : *level;
  }
  self->time = time;
  self->format = meter->layout->name;

  /* A measured bound stops at a fixed one. */
  if (bounds[0] > bounds[1])
    bounds[0] = bounds[1] = bounds[percents[0] >= 0];
  *range = (GstClRange){ bounds[0], bounds[1] };
  return TRUE;
}
