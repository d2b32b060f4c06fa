/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcltaps.h"

#include <math.h>

/* Above this, 64 bits cannot hold a sum of 16-bit samples. */
#define MAX_INTEGER_TAP 1e10
#define MAX_DENOMINATOR 256
#define RANK_TOLERANCE 1e-12

static GArray *
list_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (GstClTap));
}

static void
list_add (GArray *list, gint dx, gint dy, gdouble weight)
{
  const GstClTap tap = { dx, dy, weight };

  if (weight != 0)
    g_array_append_val (list, tap);
}

gdouble
gst_cl_tap_list_size (const GArray *list)
{
  gdouble size = 0;

  for (guint i = 0; i < list->len; i++)
    size += fabs (GST_CL_TAP (list, i)->weight);
  return size;
}

static void
count_tap (GstClTaps *self, gint dx, gint dy, gdouble weight)
{
  if (weight == 0)
    return;

  self->reach.left = MAX (self->reach.left, -dx);
  self->reach.right = MAX (self->reach.right, dx);
  self->reach.above = MAX (self->reach.above, -dy);
  self->reach.below = MAX (self->reach.below, dy);
  self->sum += weight;
  self->size += fabs (weight);
  self->has_negative |= weight < 0;
  self->is_integer &=
      weight == rint (weight) && fabs (weight) <= MAX_INTEGER_TAP;
  if (self->all)
    list_add (self->all, dx, dy, weight);
}

/* The place value of the last decimal that any tap needs. */
static gdouble
last_decimal (const GArray *list)
{
  gdouble scale = 1;

  for (guint i = 0; i < list->len; i++) {
    const gdouble weight = GST_CL_TAP (list, i)->weight;

    while (scale < 1e9 &&
        fabs (weight * scale - rint (weight * scale)) >
            1e-6 * MIN (1, fabs (weight * scale)))
      scale *= 10;
  }
  return 1 / scale;
}

/* A zero-sum matrix that was printed to four places sums to a few
 * ten-thousandths, and dividing by that would ruin the picture. */
static gboolean
is_zero_sum (const GstClTaps *self)
{
  const gdouble sum = fabs (self->sum);

  if (self->is_integer)
    return sum == 0;
  return sum <= 1e-6 * self->size ||
      (sum <= 1e-3 * self->size &&
          sum <= self->all->len * last_decimal (self->all) / 2);
}

static gdouble
common_divisor (const gdouble *values, gint count)
{
  gdouble divisor = 0;

  for (gint i = 0; i < count; i++) {
    for (gdouble other = fabs (values[i]); other > 0;) {
      const gdouble rest = fmod (divisor, other);

      divisor = other;
      other = rest;
    }
  }
  return divisor;
}

/* Finds the factors of a matrix of rank one; integer ones if it is whole. */
static void
factor (GstClTaps *self, const GstClMatrix *matrix)
{
  const gint width = matrix->width, count = width * matrix->height;
  const gdouble *taps = matrix->taps;
  gint pivot = 0;

  for (gint i = 0; i < count; i++) {
    if (fabs (taps[i]) > fabs (taps[pivot]))
      pivot = i;
  }
  if (taps[pivot] == 0)
    return;

  const gdouble *row = taps + (pivot - pivot % width);
  const gdouble *column = taps + pivot % width;
  for (gint i = 0; i < count; i++) {
    const gdouble product =
        column[i - i % width] / taps[pivot] * row[i % width];

    if (fabs (product - taps[i]) > RANK_TOLERANCE * fabs (taps[i]))
      return;
  }

  const gdouble unit = self->is_integer ? common_divisor (row, width) : 1;
  self->row = list_new ();
  self->column = list_new ();
  for (gint x = 0; x < width; x++)
    list_add (self->row, x - width / 2, 0, row[x] / unit);
  for (gint y = 0; y < matrix->height; y++)
    list_add (self->column, 0, y - matrix->height / 2,
        column[(gsize) y * width] / (taps[pivot] / unit));
}

static gboolean
is_full_and_flat (const GstClTaps *self)
{
  const GstClReach *reach = &self->reach;
  const guint area =
      (reach->left + 1 + reach->right) * (reach->above + 1 + reach->below);

  for (guint i = 1; i < self->all->len; i++) {
    if (GST_CL_TAP (self->all, i)->weight != GST_CL_TAP (self->all, 0)->weight)
      return FALSE;
  }
  return self->all->len == area;
}

static gint
find_denominator (const GArray *list)
{
  for (gint denominator = 1; denominator <= MAX_DENOMINATOR; denominator++) {
    gboolean integers = TRUE;

    for (guint i = 0; integers && i < list->len; i++) {
      const gdouble weight = GST_CL_TAP (list, i)->weight * denominator;

      integers = fabs (weight - rint (weight)) <= 1e-13 * fabs (weight) &&
          fabs (weight) <= G_MAXINT32;
    }
    if (integers)
      return denominator;
  }
  return 0;
}

GstClTaps *
gst_cl_taps_new (const GstClMatrix *matrix)
{
  GstClTaps *self = g_new0 (GstClTaps, 1);

  self->all = list_new ();
  self->is_integer = TRUE;
  for (gint i = 0; i < matrix->width * matrix->height; i++)
    count_tap (self, i % matrix->width - matrix->width / 2,
        i / matrix->width - matrix->height / 2, matrix->taps[i]);

  self->sums_to_zero = is_zero_sum (self);
  self->denominator = find_denominator (self->all);
  self->is_box = is_full_and_flat (self);
  factor (self, matrix);
  return self;
}

/* @centre at the anchor, plus @gain times @line down and @line across. */
static GstClTaps *
taps_new_square (const gdouble *line, gint radius, gdouble gain, gdouble centre)
{
  GstClTaps *self = g_new0 (GstClTaps, 1);
  const gint side = 2 * radius + 1;

  self->all = side * side <= GST_CL_MATRIX_MAX_TAPS ? list_new () : NULL;
  self->row = list_new ();
  self->column = list_new ();
  self->centre = centre;
  self->is_integer = TRUE;

  for (gint y = -radius; y <= radius; y++) {
    list_add (self->row, y, 0, gain * line[radius + y]);
    list_add (self->column, 0, y, line[radius + y]);
    for (gint x = -radius; x <= radius; x++)
      count_tap (self, x, y,
          gain * line[radius + x] * line[radius + y] + (x || y ? 0 : centre));
  }
  return self;
}

GstClTaps *
gst_cl_taps_new_box (guint radius)
{
  g_autofree gdouble *line = g_new0 (gdouble, 2 * radius + 1);

  for (guint i = 0; i <= 2 * radius; i++)
    line[i] = 1;

  GstClTaps *self = taps_new_square (line, (gint) radius, 1, 0);
  self->is_box = TRUE;
  self->denominator = self->all != NULL;
  return self;
}

GstClTaps *
gst_cl_taps_new_gaussian (gdouble sigma, gdouble gain, gdouble centre)
{
  const gint radius = (gint) ceil (3 * sigma);
  g_autofree gdouble *line = g_new0 (gdouble, 2 * radius + 1);
  gdouble sum = 0;

  for (gint x = -radius; x <= radius; x++) {
    line[radius + x] = x ? exp (-0.5 * (x / sigma) * (x / sigma)) : 1;
    sum += line[radius + x];
  }
  for (gint i = 0; i <= 2 * radius; i++)
    line[i] /= sum;

  GstClTaps *self = taps_new_square (line, radius, gain, centre);
  self->sum = gain + centre;
  self->sigma = sigma;
  return self;
}

void
gst_cl_taps_free (GstClTaps *self)
{
  g_clear_pointer (&self->all, g_array_unref);
  g_clear_pointer (&self->row, g_array_unref);
  g_clear_pointer (&self->column, g_array_unref);
  g_free (self);
}

static void
list_negate (GArray *list)
{
  for (guint i = 0; list && i < list->len; i++)
    GST_CL_TAP (list, i)->weight *= -1;
}

void
gst_cl_taps_negate (GstClTaps *self)
{
  list_negate (self->all);
  list_negate (self->row);
  self->centre *= -1;
  self->sum *= -1;
}
