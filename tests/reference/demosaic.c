/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Malvar, He and Cutler's 5x5 filters, in eighths. */

#include "plane.h"

#include <math.h>

typedef gdouble Filter[5][5];

/* clang-format off */
static const Filter green_at_red_or_blue = {
  {  0, 0, -1, 0,  0 },
  {  0, 0,  2, 0,  0 },
  { -1, 2,  4, 2, -1 },
  {  0, 0,  2, 0,  0 },
  {  0, 0, -1, 0,  0 },
};

/* At green, for the colour to its left and right. */
static const Filter colour_of_the_row = {
  {  0,  0, 0.5,  0,  0 },
  {  0, -1, 0,   -1,  0 },
  { -1,  4, 5,    4, -1 },
  {  0, -1, 0,   -1,  0 },
  {  0,  0, 0.5,  0,  0 },
};

/* Red at blue, and blue at red. */
static const Filter opposite_colour = {
  {  0,   0, -1.5, 0,  0 },
  {  0,   2,  0,   2,  0 },
  { -1.5, 0,  6,   0, -1.5 },
  {  0,   2,  0,   2,  0 },
  {  0,   0, -1.5, 0,  0 },
};
/* clang-format on */

/* Does not repeat the edge, so the pattern goes on. */
static guint
mirror (gint index, guint count)
{
  gint last = (gint) count - 1;

  while (last > 0 && (index < 0 || index > last))
    index = index < 0 ? -index : 2 * last - index;
  return last > 0 ? index : 0;
}

static gdouble
apply (const RefPlane *mosaic, guint x, guint y, const Filter filter,
    gboolean transposed)
{
  gdouble sum = 0;

  for (gint j = 0; j < 5; j++) {
    for (gint i = 0; i < 5; i++) {
      const RefValue *sample = ref_plane_at (mosaic,
          mirror ((gint) x + i - 2, mosaic->axes[REF_ACROSS].count),
          mirror ((gint) y + j - 2, mosaic->axes[REF_DOWN].count));

      sum += sample->value * (transposed ? filter[i][j] : filter[j][i]);
    }
  }
  return sum / 8;
}

static gdouble
colour_at (const RefPlane *mosaic, const gchar *pattern, gchar colour, guint x,
    guint y)
{
  guint site = y % 2 * 2 + x % 2;

  if (pattern[site] == colour)
    return ref_plane_at (mosaic, x, y)->value;
  if (colour == 'g')
    return apply (mosaic, x, y, green_at_red_or_blue, FALSE);
  if (pattern[site] == 'g')
    return apply (mosaic, x, y, colour_of_the_row, pattern[site ^ 1] != colour);
  return apply (mosaic, x, y, opposite_colour, FALSE);
}

RefPlane *
ref_demosaic (const RefPlane *mosaic, const gchar *pattern, gchar colour)
{
  RefPlane *plane = ref_plane_copy (mosaic);

  for (guint y = 0; y < plane->axes[REF_DOWN].count; y++) {
    for (guint x = 0; x < plane->axes[REF_ACROSS].count; x++)
      ref_plane_at (plane, x, y)->value =
          fmin (fmax (colour_at (mosaic, pattern, colour, x, y), 0), 1);
  }
  return plane;
}
