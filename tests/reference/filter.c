/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Picks the filter, and applies the regions and components that all share. */

#include "filter.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const gchar *const element_names[] = { "clconvolve", "clmagnitude",
  "clthreshtop" };

static RefElement
find_element (const gchar *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (element_names); i++) {
    if (g_str_equal (element_names[i], name))
      return i;
  }
  g_error ("The reference has no element %s", name);
}

RefFilter *
ref_filter_new (const gchar *description)
{
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (description, NULL, &words, NULL))
    g_error ("The reference cannot read \"%s\"", description);

  RefFilter *filter = g_new0 (RefFilter, 1);

  filter->element = find_element (words[0]);
  filter->properties =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 1; words[i]; i++)
    ref_set (filter, words[i]);

  if (filter->element == REF_CONVOLVE)
    ref_convolve_prepare (filter);
  else if (filter->element == REF_MAGNITUDE)
    ref_magnitude_prepare (filter);
  return filter;
}

void
ref_filter_free (RefFilter *filter)
{
  g_hash_table_unref (filter->properties);
  g_free (filter->real.taps);
  g_free (filter->imaginary.taps);
  g_free (filter);
}

const RefFormat *
ref_filter_natural_output (const RefFilter *filter, const RefFormat *input)
{
  gboolean rgb = input->components[0] == 'R';

  if (filter->element == REF_CONVOLVE && filter->imaginary.taps)
    return ref_format (rgb ? "RGB_CF32LE" : "GRAY_CF32LE");
  if (filter->element == REF_MAGNITUDE && input->type == REF_COMPLEX)
    return ref_format (rgb ? "RGB_F32LE" : "GRAY_F32LE");
  return input;
}

static gdouble
zero_level (const RefPicture *in, const RefFormat *output, guint component)
{
  if (ref_format_is_chroma (output, component))
    return ldexp (128, (gint) output->depth - 8);
  if (ref_is_limited_range (in, output, component))
    return ldexp (16, (gint) output->depth - 8);
  return 0;
}

static gboolean
is_selected (const gchar *components, gchar letter)
{
  static const struct
  {
    const gchar *letters, *nick;
  } flags[] = { { "LY", "luma" }, { "UV", "chroma" }, { "R", "red" },
    { "G", "green" }, { "B", "blue" }, { "A", "alpha" } };

  if (g_str_equal (components, "auto"))
    return letter != 'A' && letter != 'x';
  for (guint i = 0; i < G_N_ELEMENTS (flags); i++) {
    if (strchr (flags[i].letters, letter))
      return strstr (components, flags[i].nick) != NULL;
  }
  return FALSE;
}

static void
operate (const RefRow *row, RefResult *results)
{
  if (row->filter->element == REF_CONVOLVE)
    ref_convolve_row (row, results);
  else if (row->filter->element == REF_MAGNITUDE)
    ref_magnitude_row (row, results);
  else
    ref_threshtop_row (row, results);
}

void
ref_filter_row (const RefFilter *filter, const RefPicture *in,
    const RefFormat *output, guint component, guint y, RefResult *results)
{
  if (component >= ref_format_n_components (in->format)) {
    for (guint x = 0; x < in->width; x++)
      results[x] = (RefResult){ { ref_format_top_code (output), 0 }, 0 };
    return;
  }

  const gchar *components = ref_text (filter, "components", "auto");
  g_autoptr (GArray) boxes = ref_list_boxes (filter, in);
  const RefRun run = ref_threshtop_run (filter, in);
  const RefRow row = { filter, in, output, component, y,
    ref_picture_columns (in, component), zero_level (in, output, component),
    g_str_equal (components, "auto") &&
        ref_format_is_chroma (output, component),
    boxes, .inverted = ref_is (filter, "roi-invert", "true") };
  gboolean selected = is_selected (components, output->components[component]);
  gboolean can_copy =
      (in->format->type == REF_COMPLEX) == (output->type == REF_COMPLEX);
  gint64 row_start = (gint64) y * in->width;

  for (guint x = 0; x < row.columns; x++) {
    gint64 pixel = row_start + x;

    if (pixel >= run.start && pixel < run.end)
      pixel += run.source - run.start;
    results[x].value =
        ref_picture_get (in, component, pixel % in->width, pixel / in->width);
    results[x].slack = 0;
  }
  if (selected)
    operate (&row, results);

  for (guint x = 0; x < row.columns; x++) {
    gboolean in_run = row_start + x >= run.start && row_start + x < run.end;

    if (in_run && ref_sample_is_worked_on (&row, x) && (selected || can_copy))
      continue;
    results[x] = (RefResult){ 0 };
    if (can_copy)
      results[x].value = ref_picture_get (in, component, x, y);
  }
}

static gboolean
float_is_allowed (gdouble expected, gdouble slack, gdouble actual)
{
  if (isnan (expected))
    return isnan (actual);
  return actual == (gfloat) expected ||
      (isfinite (expected) && fabs (actual - expected) <= slack);
}

gboolean
ref_result_allows (
    const RefResult *expected, const RefFormat *format, RefSample actual)
{
  gdouble value = expected->value.re;
  gdouble slack = isfinite (value) ? expected->slack : 0;

  if (ref_format_is_integer (format))
    return actual.re == floor (actual.re) &&
        actual.re >= ref_format_quantise (format, value - slack) &&
        actual.re <= ref_format_quantise (format, value + slack);
  return float_is_allowed (value, slack, actual.re) &&
      float_is_allowed (expected->value.im, expected->slack, actual.im);
}

gdouble
ref_float_ulp (gdouble value)
{
  gdouble size = fmin (fmax (fabs (value), FLT_MIN), FLT_MAX);

  return ldexp (FLT_EPSILON, ilogb (size));
}
