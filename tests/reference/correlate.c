/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Matrices, and laying them over a picture. */

#include "filter.h"

#include <math.h>

#define OUTSIDE (-1)

RefMatrix
ref_matrix_parse (const gchar *text)
{
  GArray *taps = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_auto (GStrv) rows = g_strsplit (text, ";", -1);
  guint height = 0;

  for (guint i = 0; rows[i]; i++) {
    gchar *rest = g_strstrip (rows[i]);

    height += *rest != '\0';
    while (*rest) {
      const gchar *start = rest;
      gdouble tap = g_ascii_strtod (start, &rest);

      if (rest == start)
        g_error ("The reference cannot read the matrix \"%s\"", text);
      if (*rest == '/')
        tap /= g_ascii_strtod (rest + 1, &rest);
      g_array_append_val (taps, tap);
    }
  }

  guint count = taps->len;
  guint side = (guint) sqrt (count);

  if (g_strv_length (rows) == 1 && side * side == count)
    height = side;
  if (height == 0 || count % height != 0)
    g_error ("The matrix \"%s\" is empty or ragged", text);
  return (RefMatrix){ count / height, height,
    (gdouble *) g_array_free (taps, FALSE) };
}

static gint
apply_border (gint position, gint size, RefBorder border)
{
  if (position >= 0 && position < size)
    return position;

  switch (border) {
    case REF_REPLICATE:
      return position < 0 ? 0 : size - 1;
    case REF_MIRROR:
      while (size > 1 && (position < 0 || position >= size))
        position = position < 0 ? -position : 2 * (size - 1) - position;
      return size > 1 ? position : 0;
    case REF_REFLECT:
      while (position < 0 || position >= size)
        position = position < 0 ? -1 - position : 2 * size - 1 - position;
      return position;
    case REF_WRAP:
      return (position % size + size) % size;
    default:
      return OUTSIDE;
  }
}

/* That of the sample's first pixel. */
static gdouble
alpha_at (const RefRow *row, guint x, guint y, guint field, guint fields)
{
  const RefFormat *format = row->in->format;
  const gboolean chroma = ref_format_is_chroma (format, row->component);
  const guint last = (row->in->height - 1 - field) / fields;

  return ref_picture_get (row->in, 3, x * (chroma ? format->chroma_x : 1),
      MIN (y * (chroma ? format->chroma_y : 1), last) * fields + field)
      .re;
}

/* The row `distance` rows down in the same field, less the zero level. */
static RefSum *
read_neighbour_row (const RefRow *row, gint distance, RefBorder border)
{
  RefSum *samples = g_new0 (RefSum, row->columns);
  gint fields = row->in->interlaced ? 2 : 1;
  gint field = (gint) row->y % fields;
  gint rows = (gint) ref_picture_rows (row->in, row->component);
  gint y = apply_border ((gint) row->y / fields + distance,
      (rows - field + fields - 1) / fields, border);

  for (guint x = 0; y != OUTSIDE && x < row->columns; x++) {
    RefSample sample =
        ref_picture_get (row->in, row->component, x, y * fields + field);

    sample.re = row->reads_alpha ? 1 : sample.re - row->zero;
    if (row->reads_alpha || row->times_alpha)
      sample.re *= alpha_at (row, x, y, field, fields);
    samples[x] = (RefSum){ sample, fabs (sample.re) + fabs (sample.im) };
  }
  return samples;
}

static void
add_row (const RefRow *row, RefSum *sums, const RefSum *samples,
    const gdouble *taps, guint n_taps, RefBorder border)
{
  gint columns = (gint) row->columns;

  for (gint i = 0; i < (gint) n_taps; i++) {
    for (gint x = 0; taps[i] != 0 && x < columns; x++) {
      gint source = apply_border (x + i - (gint) n_taps / 2, columns, border);

      if (source == OUTSIDE)
        continue;
      sums[x].value.re += taps[i] * samples[source].value.re;
      sums[x].value.im += taps[i] * samples[source].value.im;
      sums[x].size += fabs (taps[i]) * samples[source].size;
    }
  }
}

RefSum *
ref_correlate (const RefRow *row, const RefMatrix *matrix, RefBorder border)
{
  RefSum *sums = g_new0 (RefSum, row->columns);

  for (guint j = 0; j < matrix->height; j++) {
    RefSum *samples =
        read_neighbour_row (row, (gint) j - (gint) matrix->height / 2, border);

    add_row (row, sums, samples, matrix->taps + (gsize) j * matrix->width,
        matrix->width, border);
    g_free (samples);
  }
  return sums;
}

RefSum *
ref_correlate_separable (
    const RefRow *row, const RefMatrix *line, RefBorder border)
{
  const RefMatrix column = { 1, line->width, line->taps };
  RefSum *down = ref_correlate (row, &column, border);
  RefSum *sums = g_new0 (RefSum, row->columns);

  add_row (row, sums, down, line->taps, line->width, border);
  g_free (down);
  return sums;
}
