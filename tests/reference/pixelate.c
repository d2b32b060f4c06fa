/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A sample is in the last of the largest boxes that have any of its pixels, and
 * there in the cell of the first of those. */

#include "filter.h"

#include <math.h>

static gint64
cell_across (const RefRow *row, const RefBox *box, gint64 side, guint x)
{
  const RefFormat *format = row->in->format;
  const gint64 pixel = (gint64) x *
      (ref_format_is_chroma (format, row->component) ? format->chroma_x : 1);

  return (MAX (pixel, box->left) - box->origin_x) / side;
}

static gint64
cell_down (const RefRow *row, const RefBox *box, gint64 side, guint y)
{
  const RefFormat *format = row->in->format;
  const gint64 down =
      ref_format_is_chroma (format, row->component) ? format->chroma_y : 1;
  const gint64 fields = row->in->interlaced ? 2 : 1;
  const gint64 pixel = y / fields * down * fields + y % fields;

  return (MAX (pixel, box->top) - box->origin_y) / side;
}

/* Of the samples in the same box, cell and field as the one at @x. */
static RefSum
cell_mean (const RefRow *row, const RefBox *box, gint64 side, guint x)
{
  const guint fields = row->in->interlaced ? 2 : 1;
  const guint rows = ref_picture_rows (row->in, row->component);
  const gint64 column = cell_across (row, box, side, x);
  const gint64 line = cell_down (row, box, side, row->y);
  RefSum sum = { 0 };
  gdouble count = 0;

  for (guint j = row->y % fields; j < rows; j += fields) {
    for (guint i = x - MIN (x, side); cell_down (row, box, side, j) == line &&
         i < MIN (x + side + 1, row->columns);
         i++) {
      if (cell_across (row, box, side, i) != column ||
          !ref_sample_is_in_box (row, i, j, box))
        continue;

      const RefSample sample = ref_picture_get (row->in, row->component, i, j);
      sum.value.re += sample.re - row->zero;
      sum.value.im += sample.im;
      sum.size += fabs (sample.re) + fabs (sample.im);
      count++;
    }
  }
  return (RefSum){ { sum.value.re / count, sum.value.im / count },
    4 * sum.size / count };
}

RefSum *
ref_pixelate (const RefRow *row)
{
  const RefBox frame = { .right = row->in->width,
    .bottom = row->in->height,
    .side = MAX (row->in->width, row->in->height) };
  const gint64 cells = (gint64) ref_number (row->filter, "cells", 8);
  RefSum *means = g_new0 (RefSum, row->columns);
  const RefBox *previous = NULL;

  for (guint x = 0; x < row->columns; x++) {
    const RefBox *box =
        row->inverted && ref_sample_is_in_box (row, x, row->y, &frame) ? &frame
                                                                       : NULL;

    for (guint i = 0; box != &frame && i < row->boxes->len; i++) {
      const RefBox *each = &g_array_index (row->boxes, RefBox, i);

      if (ref_sample_is_in_box (row, x, row->y, each) &&
          (!box || each->side >= box->side))
        box = each;
    }

    const gint64 side = box ? MAX ((box->side + cells - 1) / cells, 4) : 1;
    if (box && box == previous &&
        cell_across (row, box, side, x) == cell_across (row, box, side, x - 1))
      means[x] = means[x - 1];
    else if (box)
      means[x] = cell_mean (row, box, side, x);
    previous = box;
  }
  return means;
}
