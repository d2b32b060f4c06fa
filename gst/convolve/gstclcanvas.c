/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcanvas.h"

#define WORD_BITS 64

/* Rows are alike in each slab, which runs from one area's top or bottom to the
 * next. */
struct _GstClCanvas
{
  gint *slabs; /* by the row at their top */
  gint *tops;  /* by slab */
  gsize row_words;
  guint64 *covered; /* a bit for each place of each slab */
  guint64 *run;     /* the free places of an area, in its latest slabs */
};

GstClCanvas *
gst_cl_canvas_new (gint width, gint height, const GArray *areas)
{
  GstClCanvas *self = g_new (GstClCanvas, 1);
  gint count = 0;

  self->slabs = g_new0 (gint, height + 1);
  self->tops = g_new (gint, height + 1);
  for (guint i = 0; i < areas->len; i++) {
    const GstClArea *area = GST_CL_AREA (areas, i);

    if (area->height > 0)
      self->slabs[area->y] = self->slabs[area->y + area->height] = TRUE;
  }
  for (gint y = 0; y <= height; y++) {
    if (self->slabs[y]) {
      self->tops[count] = y;
      self->slabs[y] = count++;
    }
  }

  self->row_words = width / WORD_BITS + 1;
  self->covered = g_new0 (guint64, self->row_words * count);
  self->run = g_new0 (guint64, self->row_words);
  return self;
}

void
gst_cl_canvas_free (GstClCanvas *self)
{
  g_free (self->slabs);
  g_free (self->tops);
  g_free (self->covered);
  g_free (self->run);
  g_free (self);
}

/* The bits of @word that lie in the columns of @area. */
static guint64
columns_of (const GstClArea *area, gint word)
{
  const gint start = MAX (area->x - word * WORD_BITS, 0);
  const gint end = area->x + area->width - word * WORD_BITS;

  return G_MAXUINT64 << start &
      (end < WORD_BITS ? ~(G_MAXUINT64 << end) : G_MAXUINT64);
}

/* Adds a rectangle for each stretch of the run, from row @top to @bottom. */
static void
add_run (GstClCanvas *self, gint first, gint last, gint top, gint bottom,
    GArray *seen)
{
  GstClArea part = { .y = top, .height = bottom - top };
  guint64 inside = 0;

  for (gint word = first; top < bottom && word <= last; word++) {
    const guint64 bits = self->run[word];

    for (guint64 edges = bits ^ (bits << 1 | inside); edges;
         edges &= edges - 1) {
      const gint x = word * WORD_BITS + __builtin_ctzll (edges);

      inside = !inside;
      part.width = x - part.x;
      if (inside)
        part.x = x;
      else
        g_array_append_val (seen, part);
    }
  }
}

void
gst_cl_canvas_paint (GstClCanvas *self, const GstClArea *area, GArray *seen)
{
  const gint first = area->x / WORD_BITS;
  const gint last = (area->x + area->width) / WORD_BITS;
  const gint bottom = area->y + area->height;
  gint top = area->y;

  g_array_set_size (seen, 0);
  if (area->height <= 0)
    return;

  for (gint slab = self->slabs[top]; self->tops[slab] < bottom; slab++) {
    const gint y = self->tops[slab];
    guint64 *row = self->covered + slab * self->row_words;
    guint64 differences = y == top;

    for (gint word = first; word <= last; word++)
      differences |= (~row[word] & columns_of (area, word)) ^ self->run[word];
    if (differences) {
      add_run (self, first, last, top, y, seen);
      top = y;
    }
    for (gint word = first; word <= last; word++) {
      self->run[word] = ~row[word] & columns_of (area, word);
      row[word] |= self->run[word];
    }
  }
  add_run (self, first, last, top, bottom, seen);
}
