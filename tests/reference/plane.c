/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plane.h"

#include <math.h>

RefAxis
ref_axis (guint count, guint share, gboolean cosited)
{
  return (RefAxis){ count, cosited ? 0.5 : share / 2.0, share, share };
}

RefAxis
ref_axis_field (RefAxis axis, guint field, guint fields)
{
  return (RefAxis){ (axis.count + fields - 1 - field) / fields,
    axis.first + field * axis.pitch, fields * axis.pitch, axis.share };
}

RefPlane *
ref_plane_new (RefAxis across, RefAxis down)
{
  RefPlane *plane = g_new (RefPlane, 1);

  *plane = (RefPlane){ { across, down },
    g_new0 (RefValue, (gsize) across.count * down.count) };
  return plane;
}

void
ref_plane_free (RefPlane *plane)
{
  g_free (plane->samples);
  g_free (plane);
}

RefPlane *
ref_plane_copy (const RefPlane *plane)
{
  RefPlane *copy = g_memdup2 (plane, sizeof *plane);

  copy->samples =
      g_memdup2 (plane->samples, ref_plane_size (plane) * sizeof (RefValue));
  return copy;
}

/* Sample `k` along `axis`, in that row or column. */
static RefValue *
along (const RefPlane *plane, guint axis, guint k, guint line)
{
  return axis == REF_ACROSS ? ref_plane_at (plane, k, line)
                            : ref_plane_at (plane, line, k);
}

static RefPlane *
new_with_axis (const RefPlane *plane, guint axis, RefAxis changed)
{
  return axis == REF_ACROSS ? ref_plane_new (changed, plane->axes[REF_DOWN])
                            : ref_plane_new (plane->axes[REF_ACROSS], changed);
}

static void
replace (RefPlane *plane, RefPlane *result)
{
  g_free (plane->samples);
  *plane = *result;
  g_free (result);
}

static void
pick (RefPlane *plane, guint axis, RefAxis picked, guint start, gint step)
{
  RefPlane *result = new_with_axis (plane, axis, picked);

  for (guint line = 0; line < plane->axes[!axis].count; line++) {
    for (guint k = 0; k < picked.count; k++)
      *along (result, axis, k, line) =
          *along (plane, axis, start + k * step, line);
  }
  replace (plane, result);
}

void
ref_plane_keep_field (RefPlane *plane, guint field, guint fields)
{
  pick (plane, REF_DOWN, ref_axis_field (plane->axes[REF_DOWN], field, fields),
      field, (gint) fields);
}

void
ref_plane_crop (RefPlane *plane, guint axis, guint start, guint length)
{
  RefAxis all = plane->axes[axis], kept = all;
  guint fields = (guint) all.pitch / all.share, before = 0;
  guint field = (guint) all.first / all.share % fields;

  g_assert (all.count > 0 && length >= fields);
  kept.count = 0;
  for (guint k = 0; k < all.count; k++) {
    /* The first and the last pixel that share this sample. */
    guint low = k * all.share * fields + field;
    guint high = low + (all.share - 1) * fields;

    /* The last also serves any rows that have no chroma of their own. */
    if (high < start && k + 1 < all.count)
      before++;
    else if (low < start + length)
      kept.count++;
  }
  kept.first += before * all.pitch - start;
  pick (plane, axis, kept, before, 1);
}

void
ref_plane_flip (RefPlane *plane, guint axis, guint length)
{
  RefAxis flipped = plane->axes[axis];

  flipped.first =
      length - (flipped.first + (flipped.count - 1) * flipped.pitch);
  pick (plane, axis, flipped, flipped.count - 1, -1);
}

void
ref_plane_transpose (RefPlane *plane)
{
  RefPlane *result =
      ref_plane_new (plane->axes[REF_DOWN], plane->axes[REF_ACROSS]);

  for (guint y = 0; y < plane->axes[REF_DOWN].count; y++) {
    for (guint x = 0; x < plane->axes[REF_ACROSS].count; x++)
      *ref_plane_at (result, y, x) = *ref_plane_at (plane, x, y);
  }
  replace (plane, result);
}

static gdouble
sinc (gdouble x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

/* Of a sample at `distance` from an output that is `scale` samples wide. */
static gdouble
weight (RefMethod method, gdouble distance, gdouble scale)
{
  gdouble x = fabs (distance) / fmax (scale, 1);

  switch (method) {
    case REF_NEAREST:
      return distance > -0.5 && distance <= 0.5;
    case REF_BILINEAR:
      return fmax (1 - x, 0);
    case REF_CATROM:
      if (x < 1)
        return (1.5 * x - 2.5) * x * x + 1;
      return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
    case REF_LANCZOS:
      return x < 3 ? sinc (x) * sinc (x / 3) : 0;
    case REF_AREA:
      return fmax (
          fmin (distance + 0.5, scale / 2) - fmax (distance - 0.5, -scale / 2),
          0);
    default:
      return fmax (1 - fabs (distance), 0);
  }
}

void
ref_plane_resample (RefPlane *plane, guint axis, RefAxis target, guint from,
    guint to, RefMethod method)
{
  const RefAxis source = plane->axes[axis];
  RefPlane *result = new_with_axis (plane, axis, target);
  gdouble scale = from * target.pitch / (to * source.pitch);
  gint reach = (gint) ceil (3 * fmax (scale, 1)) + 1;

  g_assert (source.count > 0);
  for (guint i = 0; i < target.count; i++) {
    /* Its one inexact step is a division, so a tie stays a tie. */
    gdouble centre =
        ((target.first + i * target.pitch) * from / to - source.first) /
        source.pitch;
    gint first = (gint) centre - reach, last = (gint) centre + reach;
    gdouble total = 0;

    for (gint k = first; k <= last; k++)
      total += weight (method, k - centre, scale);
    for (gint k = first; k <= last; k++) {
      gdouble part = weight (method, k - centre, scale) / total;
      guint index = CLAMP (k, 0, (gint) source.count - 1);

      for (guint line = 0; part != 0 && line < plane->axes[!axis].count;
           line++) {
        const RefValue *sample = along (plane, axis, index, line);
        RefValue *sum = along (result, axis, i, line);

        sum->value += part * sample->value;
        sum->slack += fabs (part) * sample->slack;
      }
    }
  }
  replace (plane, result);
}
