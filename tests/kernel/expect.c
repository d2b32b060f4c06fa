/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "expect.h"

#include <math.h>

static gint
count_fields (const RefPicture *picture)
{
  return picture->interlaced ? 2 : 1;
}

/* -1 is black. */
static gint
fold (gint i, gint count, const gchar *border)
{
  if (!border || g_str_equal (border, "replicate"))
    return CLAMP (i, 0, count - 1);
  if (g_str_equal (border, "constant"))
    return i < 0 || i >= count ? -1 : i;
  if (g_str_equal (border, "wrap"))
    return (i % count + count) % count;

  const gint repeats = g_str_equal (border, "reflect");
  while (count > 1 && (i < 0 || i >= count))
    i = i < 0 ? -i - repeats : 2 * (count - 1) + repeats - i;
  return count > 1 ? i : 0;
}

static gdouble
read_from (const RefPicture *picture, const Place *place, gint x, gint y)
{
  x = fold (x, place->width, place->border);
  y = fold (y, place->height, place->border);
  if (x < 0 || y < 0)
    return place->black;
  return ref_picture_get (
      picture, place->component, x, y * count_fields (picture) + place->field)
      .re;
}

gdouble
place_at (const Place *place, gint dx, gint dy)
{
  return read_from (place->in, place, place->x + dx, place->y + dy);
}

gdouble
place_previous (const Place *place, gint dx, gint dy)
{
  return read_from (place->previous, place, place->x + dx, place->y + dy);
}

gdouble
place_sample (const Place *place, gdouble x, gdouble y)
{
  const gint left = (gint) floor (x), top = (gint) floor (y);
  gdouble sum = 0;

  for (gint row = top; row <= top + 1; row++) {
    for (gint column = left; column <= left + 1; column++)
      sum += (1 - fabs (x - column)) * (1 - fabs (y - row)) *
          read_from (place->in, place, column, row);
  }
  return sum;
}

gdouble
place_component (const Place *place, gint number)
{
  const RefFormat *format = place->in->format;
  guint x = place->x, y = place->y;

  if (number < 0 || number >= (gint) strcspn (format->components, "x"))
    return 0;
  if (ref_format_is_chroma (format, place->component)) {
    x *= format->chroma_x;
    y *= format->chroma_y;
  }
  if (ref_format_is_chroma (format, number)) {
    x /= format->chroma_x;
    y /= format->chroma_y;
  }
  return ref_picture_get (
      place->in, number, x, y * count_fields (place->in) + place->field)
      .re;
}

static void
find_levels (Place *place)
{
  const RefFormat *format = place->in->format;

  place->black = 0;
  place->white =
      ref_format_is_integer (format) ? ref_format_top_code (format) : 1;
  if (ref_format_is_chroma (format, place->component)) {
    place->black = place->white = 1 << (format->depth - 1);
  } else if (ref_is_limited_range (place->in, format, place->component)) {
    place->black = 16 << (format->depth - 8);
    place->white = 235 << (format->depth - 8);
  }
}

static gdouble
as_stored (const RefFormat *format, gdouble value)
{
  return ref_format_is_integer (format) ? ref_format_quantise (format, value)
                                        : value;
}

void
expect_picture (const TestFrame *out, Formula formula, Place start,
    gdouble slack, const gchar *context)
{
  const RefPicture *in = start.in;
  const RefFormat *format = out->picture.format;
  const guint fields = count_fields (in);

  for (guint c = 0; c < strcspn (format->components, "x"); c++) {
    const guint rows = ref_picture_rows (in, c);
    Place place = start;

    place.component = c;
    place.width = (gint) ref_picture_columns (in, c);
    find_levels (&place);
    for (guint i = 0; i < rows * place.width; i++) {
      const guint row = i / place.width;

      place.x = (gint) (i % place.width);
      place.y = (gint) (row / fields);
      place.field = row % fields;
      place.height = (gint) ((rows - place.field + fields - 1) / fields);

      const gdouble got = ref_picture_get (&out->picture, c, place.x, row).re;
      const gdouble wanted = format->components[c] == 'A'
          ? place_at (&place, 0, 0)
          : formula (&place);
      if (!(got >= as_stored (format, wanted - slack) &&
              got <= as_stored (format, wanted + slack)))
        fail ("%s, %ux%u %s: %c at %d,%u is %g, not %g", context, in->width,
            in->height, in->format->name, format->components[c], place.x, row,
            got, wanted);
    }
  }
}
