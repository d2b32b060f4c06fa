/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which samples a filter works on. */

#include "filter.h"

#include <math.h>

static gboolean
has_label (const gchar *list, const gchar *label)
{
  g_auto (GStrv) labels = g_strsplit (list, ",", -1);

  for (GStrv each = labels; *each; each++) {
    if (g_str_equal (*each, "*") || g_ascii_strcasecmp (*each, label) == 0)
      return TRUE;
  }
  return FALSE;
}

static void
add_box (GArray *boxes, RefBox box, const RefBox *bounds)
{
  box.origin_x = box.left;
  box.origin_y = box.top;
  box.side = MAX (box.right - box.left, box.bottom - box.top);
  box.left = MAX (box.left, bounds->left);
  box.top = MAX (box.top, bounds->top);
  box.right = MIN (box.right, bounds->right);
  box.bottom = MIN (box.bottom, bounds->bottom);
  if (box.left < box.right && box.top < box.bottom)
    g_array_append_val (boxes, box);
}

static gint64
rectangle_end (
    const RefFilter *filter, const gchar *name, gint64 start, guint limit)
{
  const gint64 size = (gint64) ref_number (filter, name, 0);

  return size ? MIN (start + size, limit) : limit;
}

GArray *
ref_list_boxes (const RefFilter *filter, const RefPicture *in)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (RefBox));
  const gchar *labels = ref_text (filter, "roi-meta", NULL);
  const gdouble margin = ref_number (filter, "roi-margin", 0);
  RefBox roi = { .left = (gint64) ref_number (filter, "roi-x", 0),
    .top = (gint64) ref_number (filter, "roi-y", 0) };

  roi.right = rectangle_end (filter, "roi-width", roi.left, in->width);
  roi.bottom = rectangle_end (filter, "roi-height", roi.top, in->height);
  for (guint i = 0; labels && i < in->n_regions; i++) {
    const RefRegion *meta = &in->regions[i];
    const gint64 x = (gint) meta->x, y = (gint) meta->y;
    const gint64 dx = (gint64) ceil (margin * meta->width - 1e-6);
    const gint64 dy = (gint64) ceil (margin * meta->height - 1e-6);

    if (has_label (labels, meta->label) && meta->width && meta->height)
      add_box (boxes,
          (RefBox){ .left = x - dx,
              .top = y - dy,
              .right = x + meta->width + dx,
              .bottom = y + meta->height + dy },
          &roi);
  }

  const gboolean all_if_missing = ref_is (filter, "roi-missing", "all") ||
      (ref_is (filter, "effect", "pixelate") &&
          !ref_is (filter, "roi-missing", "skip"));
  const gboolean has_rectangle = roi.left || roi.top ||
      ref_number (filter, "roi-width", 0) ||
      ref_number (filter, "roi-height", 0);

  if (all_if_missing && (labels ? boxes->len == 0 : !has_rectangle)
          ? !ref_is (filter, "roi-invert", "true")
          : !labels)
    add_box (boxes, roi, &roi);
  return boxes;
}

static gboolean
box_contains (const RefBox *box, guint x, guint y)
{
  return x >= box->left && x < box->right && y >= box->top && y < box->bottom;
}

/* Whether any pixel of the sample is in one of @boxes or, with @outside, in
 * none. */
static gboolean
any_pixel (const RefRow *row, guint x, guint y, const RefBox *boxes,
    guint count, gboolean outside)
{
  const RefFormat *format = row->in->format;
  gboolean chroma = ref_format_is_chroma (format, row->component);
  guint across = chroma ? format->chroma_x : 1;
  guint down = chroma ? format->chroma_y : 1;
  guint fields = row->in->interlaced ? 2 : 1;

  for (guint i = 0; i < across * down; i++) {
    guint pixel_x = x * across + i % across;
    guint pixel_y = (y / fields * down + i / across) * fields + y % fields;
    gboolean inside = FALSE;

    for (guint b = 0; b < count && !inside; b++)
      inside = box_contains (&boxes[b], pixel_x, pixel_y);
    if (pixel_x < row->in->width && pixel_y < row->in->height &&
        inside != outside)
      return TRUE;
  }
  return FALSE;
}

gboolean
ref_sample_is_in_box (const RefRow *row, guint x, guint y, const RefBox *box)
{
  return any_pixel (row, x, y, box, 1, FALSE);
}

gboolean
ref_sample_is_worked_on (const RefRow *row, guint x)
{
  return any_pixel (row, x, row->y, (const RefBox *) row->boxes->data,
      row->boxes->len, row->inverted);
}
