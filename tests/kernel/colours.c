/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "colours.h"

#include <math.h>

#define KR 0.299
#define KB 0.114
#define KG (1 - KR - KB)

/* The code of component @c at 0, and the codes from there to 1. */
static void
find_codes (const RefPicture *picture, guint c, gdouble *zero, gdouble *span)
{
  const RefFormat *format = picture->format;
  const gboolean is_chroma = ref_format_is_chroma (format, c);
  const gdouble unit = ldexp (1, (gint) format->depth - 8);

  *zero = 0;
  *span = ref_format_is_integer (format) ? ref_format_top_code (format) : 1;
  if (ref_is_limited_range (picture, format, is_chroma ? 0 : c)) {
    *zero = 16 * unit;
    *span = (is_chroma ? 224 : 219) * unit;
  }
  if (is_chroma)
    *zero = 128 * unit;
}

static guint
count_components (const RefFormat *format)
{
  return strcspn (format->components, "x");
}

Colour
colour_at (const TestFrame *frame, gint x, gint y)
{
  const RefPicture *picture = &frame->picture;
  const RefFormat *format = picture->format;
  Colour own = { { 0, 0, 0, 1 } };

  x = CLAMP (x, 0, (gint) picture->width - 1);
  y = CLAMP (y, 0, (gint) picture->height - 1);
  for (guint c = 0; c < count_components (format); c++) {
    const gboolean is_chroma = ref_format_is_chroma (format, c);
    gdouble zero, span;

    find_codes (picture, c, &zero, &span);
    own.c[c] =
        (ref_picture_get (picture, c, x / (is_chroma ? format->chroma_x : 1),
             y / (is_chroma ? format->chroma_y : 1))
                .re -
            zero) /
        span;
  }
  if (format->components[0] == 'R')
    return own;

  const gdouble r = own.c[0] + 2 * (1 - KR) * own.c[2],
                b = own.c[0] + 2 * (1 - KB) * own.c[1];
  return (Colour){ { r, (own.c[0] - KR * r - KB * b) / KG, b, own.c[3] } };
}

static gdouble
encode (const RefFormat *format, Colour colour, guint c)
{
  const gdouble luma = KR * colour.c[0] + KG * colour.c[1] + KB * colour.c[2];
  const Colour yuv = { { luma, (colour.c[2] - luma) / (2 * (1 - KB)),
      (colour.c[0] - luma) / (2 * (1 - KR)), colour.c[3] } };

  return format->components[0] == 'R' ? colour.c[c] : yuv.c[c];
}

/* Chroma is the mean of its pixels', of which the last column stands in for any
 * beyond it. */
static gdouble
find_sample (const RefPicture *out, ColourFormula formula,
    TestFrame *const *inputs, guint c, guint x, guint y)
{
  const gboolean is_chroma = ref_format_is_chroma (out->format, c);
  const guint across = is_chroma ? out->format->chroma_x : 1,
              down = is_chroma ? out->format->chroma_y : 1;
  const guint count = across * MIN (down, out->height - y * down);
  gdouble sum = 0;

  for (guint i = 0; i < count; i++)
    sum += encode (out->format,
        formula (inputs, (gint) MIN (x * across + i % across, out->width - 1),
            (gint) (y * down + i / across)),
        c);
  return sum / count;
}

void
expect_colours (const TestFrame *out, ColourFormula formula,
    TestFrame *const *inputs, gdouble slack, const gchar *context)
{
  const RefPicture *picture = &out->picture;
  const RefFormat *format = picture->format;

  for (guint c = 0; c < count_components (format); c++) {
    const guint columns = ref_picture_columns (picture, c);
    gdouble zero, span;

    find_codes (picture, c, &zero, &span);
    for (guint i = 0; i < columns * ref_picture_rows (picture, c); i++) {
      const gdouble wanted = zero +
          span *
              find_sample (
                  picture, formula, inputs, c, i % columns, i / columns);
      const gdouble got =
          ref_picture_get (picture, c, i % columns, i / columns).re;
      const gboolean agrees = ref_format_is_integer (format)
          ? got >= ref_format_quantise (format, wanted - slack * span) &&
              got <= ref_format_quantise (format, wanted + slack * span)
          : fabs (got - wanted) <= slack * 320;

      if (!agrees)
        fail ("%s, %ux%u %s: %c at %u,%u is %g, not %g", context,
            picture->width, picture->height, format->name,
            format->components[c], i % columns, i / columns, got, wanted);
    }
  }
}
