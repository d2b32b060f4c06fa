/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclareas.h"

typedef struct
{
  gint left, right, bottom;
} Span;

GArray *
gst_cl_areas_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (GstClArea));
}

gboolean
gst_cl_area_clip (GstClArea *area, const GstClArea *bounds)
{
  const gint right = MIN (area->x + area->width, bounds->x + bounds->width);
  const gint bottom = MIN (area->y + area->height, bounds->y + bounds->height);

  area->x = MAX (area->x, bounds->x);
  area->y = MAX (area->y, bounds->y);
  area->width = right - area->x;
  area->height = bottom - area->y;
  return area->width > 0 && area->height > 0;
}

GstClArea
gst_cl_areas_get_bounds (const GArray *areas)
{
  gint left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  for (guint i = 0; i < areas->len; i++) {
    const GstClArea *area = GST_CL_AREA (areas, i);

    left = MIN (left, area->x);
    top = MIN (top, area->y);
    right = MAX (right, area->x + area->width);
    bottom = MAX (bottom, area->y + area->height);
  }
  return (GstClArea){
    .x = left, .y = top, .width = right - left, .height = bottom - top
  };
}

gint64
gst_cl_areas_sum_sizes (const GArray *areas)
{
  gint64 sum = 0;

  for (guint i = 0; i < areas->len; i++)
    sum +=
        (gint64) GST_CL_AREA (areas, i)->width * GST_CL_AREA (areas, i)->height;
  return sum;
}

gboolean
gst_cl_areas_move (const GArray *areas)
{
  for (guint i = 0; i < areas->len; i++) {
    if (GST_CL_AREA (areas, i)->src_dx || GST_CL_AREA (areas, i)->src_dy)
      return TRUE;
  }
  return FALSE;
}

static gint
compare_tops (gconstpointer a, gconstpointer b)
{
  return ((const GstClArea *) a)->y - ((const GstClArea *) b)->y;
}

/* A sweep down the frame, in bands between the tops and bottoms of areas. */
typedef struct
{
  GArray *result;
  GArray *active; /* the Spans of the areas in this band, by their left ends */
  /* The results that reach the bottom of the last band and of this one. */
  GArray *above, *here;
  guint next_above;
  gint top, bottom;
} Sweep;

static void
activate (Sweep *sweep, const GstClArea *area)
{
  const Span span = { area->x, area->x + area->width, area->y + area->height };
  guint at = sweep->active->len;

  while (at > 0 && g_array_index (sweep->active, Span, at - 1).left > span.left)
    at--;
  g_array_insert_val (sweep->active, at, span);
}

/* Drops the spans that have ended, and ends the band where another does. */
static void
retire (Sweep *sweep)
{
  Span *spans = (Span *) sweep->active->data;
  guint kept = 0;

  for (guint i = 0; i < sweep->active->len; i++) {
    if (spans[i].bottom > sweep->top) {
      sweep->bottom = MIN (sweep->bottom, spans[i].bottom);
      spans[kept++] = spans[i];
    }
  }
  g_array_set_size (sweep->active, kept);
}

/* It lengthens the rectangle above, if that has the same sides. */
static void
add_span (Sweep *sweep, gint left, gint right)
{
  guint index = sweep->result->len;

  if (left >= right)
    return;

  for (; sweep->next_above < sweep->above->len; sweep->next_above++) {
    const guint other = g_array_index (sweep->above, guint, sweep->next_above);
    const GstClArea *area = GST_CL_AREA (sweep->result, other);

    if (area->x == left && area->width == right - left)
      index = other;
    if (area->x >= left)
      break;
  }
  if (index == sweep->result->len) {
    const GstClArea area = {
      .x = left, .y = sweep->top, .width = right - left
    };

    g_array_append_val (sweep->result, area);
  }
  GST_CL_AREA (sweep->result, index)->height += sweep->bottom - sweep->top;
  g_array_append_val (sweep->here, index);
}

static void
add_band (Sweep *sweep, const GstClArea *bounds, gboolean outside)
{
  const Span *span = (const Span *) sweep->active->data;
  gint free_from = bounds->x;

  for (guint i = 0; i < sweep->active->len;) {
    const gint left = span[i].left;
    gint right = span[i].right;

    for (; i < sweep->active->len && span[i].left <= right; i++)
      right = MAX (right, span[i].right);
    add_span (sweep, outside ? free_from : left, outside ? left : right);
    free_from = right;
  }
  if (outside)
    add_span (sweep, free_from, bounds->x + bounds->width);
}

GArray *
gst_cl_areas_cut (const GstClArea *areas, guint count, const GstClArea *bounds,
    gboolean outside)
{
  g_autoptr (GArray) waiting = gst_cl_areas_new ();
  g_autoptr (GArray) active = g_array_new (FALSE, FALSE, sizeof (Span));
  g_autoptr (GArray) first = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) second = g_array_new (FALSE, FALSE, sizeof (guint));
  Sweep sweep = { gst_cl_areas_new (), active, first, second,
    .top = bounds->y };
  const gint end = bounds->y + bounds->height;

  for (guint i = 0; i < count; i++) {
    GstClArea area = areas[i];

    if (gst_cl_area_clip (&area, bounds))
      g_array_append_val (waiting, area);
  }
  g_array_sort (waiting, compare_tops);

  for (guint next = 0; sweep.top < end; sweep.top = sweep.bottom) {
    GArray *const last_band = sweep.here;

    for (; next < waiting->len && GST_CL_AREA (waiting, next)->y == sweep.top;
         next++)
      activate (&sweep, GST_CL_AREA (waiting, next));
    sweep.bottom = next < waiting->len ? GST_CL_AREA (waiting, next)->y : end;
    retire (&sweep);

    sweep.here = g_array_set_size (sweep.above, 0);
    sweep.above = last_band;
    sweep.next_above = 0;
    add_band (&sweep, bounds, outside);
  }
  return sweep.result;
}
