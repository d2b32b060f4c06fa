/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclweights.h"

#include <math.h>

/* Less is a rounding error, in a weight or in a place. */
#define TINY 1e-9

static gdouble
sinc (gdouble x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

/* For a sample at @distance, where an output is @scale samples wide. */
static gdouble
weigh (GstClMethod method, gdouble distance, gdouble scale)
{
  const gdouble x =
      fabs (distance) / (method == GST_CL_METHOD_TWO_TAP ? 1 : MAX (scale, 1));

  switch (method) {
    case GST_CL_METHOD_NEAREST:
      return 1;
    case GST_CL_METHOD_CATROM:
      return x < 1 ? (1.5 * x - 2.5) * x * x + 1
                   : ((2.5 - 0.5 * x) * x - 4) * x + 2;
    case GST_CL_METHOD_LANCZOS:
      return sinc (x) * sinc (x / 3);
    case GST_CL_METHOD_AREA:
      return MIN (distance + 0.5, scale / 2) - MAX (distance - 0.5, -scale / 2);
    default:
      return 1 - x;
  }
}

static gdouble
find_support (GstClMethod method, gdouble scale)
{
  switch (method) {
    case GST_CL_METHOD_CATROM:
      return 2 * MAX (scale, 1);
    case GST_CL_METHOD_LANCZOS:
      return 3 * MAX (scale, 1);
    case GST_CL_METHOD_AREA:
      return (scale + 1) / 2;
    case GST_CL_METHOD_BILINEAR:
      return MAX (scale, 1);
    case GST_CL_METHOD_TWO_TAP:
      return 1;
    default:
      return 0;
  }
}

/* With zeros, for outputs that read from @firsts, which it takes, to @lasts. */
static GstClWeights *
allocate (gint count, gint *firsts, const gint *lasts)
{
  g_assert (count > 0);

  GstClWeights *self = g_new0 (GstClWeights, 1);
  const gboolean rises = firsts[0] <= firsts[count - 1];
  gint highest = 0;

  for (gint k = count - 1; k >= 0; k--) {
    const gint i = rises ? k : count - 1 - k;

    if (k < count - 1)
      firsts[i] = MIN (firsts[i], firsts[rises ? i + 1 : i - 1]);
    self->taps = MAX (self->taps, lasts[i] + 1 - firsts[i]);
    highest = MAX (highest, lasts[i]);
  }
  for (gint i = 0; i < count; i++)
    firsts[i] = MIN (firsts[i], highest + 1 - self->taps);

  self->count = count;
  self->firsts = firsts;
  self->values = g_new0 (gdouble, (gsize) count * self->taps);
  return self;
}

void
gst_cl_weights_free (GstClWeights *self)
{
  g_free (self->firsts);
  g_free (self->values);
  g_free (self);
}

static gdouble *
get_row (const GstClWeights *self, gint output)
{
  return self->values + (gsize) output * self->taps;
}

gdouble
gst_cl_weights_get (const GstClWeights *self, gint output, gint input)
{
  const gint tap = input - self->firsts[output];

  return tap >= 0 && tap < self->taps ? get_row (self, output)[tap] : 0;
}

/* The inputs that count for the output at the input @centre. */
static void
find_window (
    gdouble centre, gdouble support, gboolean flips, gint *first, gint *last)
{
  if (support == 0) {
    *first = *last = (gint) floor (centre + 0.5 + (flips ? -TINY : TINY));
  } else {
    *first = (gint) ceil (centre - support + TINY);
    *last = (gint) floor (centre + support - TINY);
  }
}

GstClWeights *
gst_cl_weights_new (const GstClSites *from, const GstClSites *to,
    GstClMapping mapping, GstClMethod method)
{
  const gint count = to->last + 1 - to->first;
  const gdouble step = mapping.ratio * to->spacing / from->spacing;
  const gdouble start =
      (mapping.offset + mapping.ratio * to->origin - from->origin) /
          from->spacing +
      step * to->first;
  const gdouble support = find_support (method, fabs (step));
  gint *firsts = g_new (gint, count);
  g_autofree gint *lasts = g_new (gint, count);

  for (gint i = 0; i < count; i++) {
    find_window (start + i * step, support, step < 0, &firsts[i], &lasts[i]);
    firsts[i] = CLAMP (firsts[i], from->first, from->last);
    lasts[i] = CLAMP (lasts[i], from->first, from->last);
  }

  GstClWeights *self = allocate (count, firsts, lasts);
  for (gint i = 0; i < count; i++) {
    const gdouble centre = start + i * step;
    gdouble *row = get_row (self, i), total = 0;
    gint first, last;

    find_window (centre, support, step < 0, &first, &last);
    for (gint k = first; k <= last; k++) {
      const gdouble weight = weigh (method, k - centre, fabs (step));

      row[CLAMP (k, from->first, from->last) - firsts[i]] += weight;
      total += weight;
    }
    for (gint t = 0; t < self->taps; t++)
      row[t] /= total;
  }
  return self;
}

/* The first and last inputs whose weights are not zero. */
static void
find_extent (const GstClWeights *self, gint output, gint *first, gint *last)
{
  const gdouble *row = get_row (self, output);
  gint low = 0, high = self->taps - 1;

  while (low < high && row[low] == 0)
    low++;
  while (high > low && row[high] == 0)
    high--;
  *first = self->firsts[output] + low;
  *last = self->firsts[output] + high;
}

GstClWeights *
gst_cl_weights_compose (GstClWeights *inner, gint first, GstClWeights *outer)
{
  gint *firsts = g_new0 (gint, outer->count);
  g_autofree gint *lasts = g_new0 (gint, outer->count);

  for (gint i = 0; i < outer->count; i++) {
    gint start, end, low, high;

    firsts[i] = G_MAXINT;
    for (find_extent (outer, i, &start, &end); start <= end; start++) {
      find_extent (inner, start - first, &low, &high);
      firsts[i] = MIN (firsts[i], low);
      lasts[i] = MAX (lasts[i], high);
    }
  }

  GstClWeights *self = allocate (outer->count, firsts, lasts);
  for (gint i = 0; i < outer->count; i++) {
    gint start, end, low, high;

    for (find_extent (outer, i, &start, &end); start <= end; start++) {
      for (find_extent (inner, start - first, &low, &high); low <= high; low++)
        get_row (self, i)[low - firsts[i]] +=
            gst_cl_weights_get (outer, i, start) *
            gst_cl_weights_get (inner, start - first, low);
    }
  }
  gst_cl_weights_free (inner);
  gst_cl_weights_free (outer);
  return self;
}

GstClWeights *
gst_cl_weights_share (GstClWeights *weights, gint count)
{
  g_autoptr (GstClWeights) own = weights;
  gint *firsts = g_new (gint, own->count);
  g_autofree gint *lasts = g_new (gint, own->count);

  for (gint i = 0; i < own->count; i++) {
    const gint one = own->firsts[i - i % count],
               other = own->firsts[MIN (i - i % count + count, own->count) - 1];

    firsts[i] = MIN (one, other);
    lasts[i] = MAX (one, other) + own->taps - 1;
  }

  GstClWeights *self = allocate (own->count, firsts, lasts);
  for (gint i = 0; i < self->count; i++) {
    for (gint t = 0; t < self->taps; t++)
      get_row (self, i)[t] = gst_cl_weights_get (own, i, self->firsts[i] + t);
  }
  return self;
}
