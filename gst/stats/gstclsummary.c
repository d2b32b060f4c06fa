/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsummary.h"

#include <math.h>

const gchar *
gst_cl_summary_variant (gint bits)
{
  return gst_cl_variant_name (
      "measure/sums.cl", sizeof (KernelPatches), "SRC_BITS=%d", bits);
}

/* @sign is 1 for a maximum, and -1 for a minimum. */
static void
challenge (GstClExtreme *best, gint sign, gdouble value,
    const GstClPatch *patch, gint column, gint row)
{
  const gint x = patch->x + (column << patch->x_shift);
  const gint y = patch->y + (row << patch->y_shift);
  const gboolean earlier = y < best->y || (y == best->y && x < best->x);

  if (isnan (best->value) || sign * value > sign * best->value ||
      (value == best->value && earlier))
    *best = (GstClExtreme){ value, x, y };
}

static void
add_integers (GstClSummary *summary, const KernelSums *parts, guint count)
{
  const guint64 n = summary->count;
  guint64 sum = 0, squares = 0;

  for (guint i = 0; i < count; i++) {
    sum += parts[i].sum;
    squares += parts[i].squares;
  }

  /* About the code nearest the mean, the sums stay exact and cancel little. */
  const guint64 pivot = (sum + n / 2) / n;
  const gdouble shift = (gdouble) (gint64) (sum - n * pivot) / (gdouble) n;
  const guint64 distances = squares - 2 * pivot * sum + n * pivot * pivot;

  summary->mean = (gdouble) sum / (gdouble) n;
  summary->variance = (gdouble) distances / (gdouble) n - shift * shift;
}

static gdouble
join (const cl_float2 *pair, gint exponent)
{
  return ldexp ((gdouble) pair->s[0] + pair->s[1], exponent);
}

static void
add_floats (GstClSummary *summary, const KernelSums *parts, guint count)
{
  gdouble sum = 0, distances = 0;

  for (guint i = 0; i < count; i++)
    sum += parts[i].count ? join (&parts[i].float_sum, parts[i].exponent) : 0;
  summary->mean = CLAMP (
      sum / (gdouble) summary->count, summary->min.value, summary->max.value);

  for (const KernelSums *part = parts; part < parts + count; part++) {
    if (part->count == 0)
      continue;

    const gdouble pivot = ldexp (part->pivot, part->exponent);
    const gdouble about_pivot =
        join (&part->float_sum, part->exponent) - part->count * pivot;
    const gdouble shift = pivot - summary->mean;

    distances += join (&part->float_squares, 2 * part->exponent) +
        shift * (2 * about_pivot + part->count * shift);
  }
  summary->variance = MAX (distances, 0) / (gdouble) summary->count;
}

static void
combine (const GstClMeter *meter, const GstClPatch *patches,
    const KernelSums *parts, guint count, GstClSummary *summary)
{
  for (guint i = 0; i < count; i++) {
    const KernelSums *part = &parts[i];

    if (part->count == 0)
      continue;
    summary->count += part->count;
    challenge (&summary->min, -1, gst_cl_meter_decode (meter, part->least),
        &patches[i], part->least_column, part->least_row);
    challenge (&summary->max, 1, gst_cl_meter_decode (meter, part->most),
        &patches[i], part->most_column, part->most_row);
  }

  if (summary->count == 0)
    return;
  if (GST_CL_LAYOUT_IS_FLOAT (meter->layout))
    add_floats (summary, parts, count);
  else
    add_integers (summary, parts, count);
}

gboolean
gst_cl_summarise (GstClMeter *meter, const GArray *patches,
    GstClSummary *summaries, guint count, GError **error)
{
  const GstClExtreme none = { NAN, -1, -1 };
  const GstClPatch *all = (const GstClPatch *) patches->data;
  g_autofree KernelSums *parts = g_new (KernelSums, patches->len);
  KernelPatches settings;
  const GstClMeasurement measurement = { .variant = gst_cl_summary_variant (
                                             meter->layout->bits),
    .settings = &settings,
    .settings_size = sizeof (settings),
    .results = parts,
    .results_size = patches->len * sizeof (KernelSums) };

  for (guint i = 0; i < count; i++)
    summaries[i] = (GstClSummary){ 0, none, none, NAN, NAN };
  if (patches->len > 0 &&
      !gst_cl_meter_run (meter, &measurement, patches, error))
    return FALSE;

  for (guint first = 0, end = 0; first < patches->len; first = end) {
    while (end < patches->len && all[end].owner == all[first].owner)
      end++;
    combine (meter, all + first, parts + first, end - first,
        &summaries[all[first].owner]);
  }
  return TRUE;
}
