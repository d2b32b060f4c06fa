/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclregions.h"

#include "gstcldetections.h"

#include <math.h>

/* Beyond this, the boxes of an earlier frame become the one round them all. */
#define MAX_HELD_BOXES 4096
/* Keeps sums of coordinates inside a gint. */
#define FARTHEST (1 << 29)
/* A margin of 0.2 on 50 pixels is 10, whatever its last bit says. */
#define ROUNDING 1e-4

typedef struct
{
  gint width, height;
  GArray *boxes;
  gboolean is_merged;
} Frame;

static void
drop_oldest (GstClRegions *self)
{
  Frame *frame = g_queue_pop_head (&self->frames);

  self->n_boxes -= frame->boxes->len;
  g_array_unref (frame->boxes);
  g_free (frame);
}

void
gst_cl_regions_clear (GstClRegions *self)
{
  while (self->frames.length > 0)
    drop_oldest (self);
}

static void
merge_boxes (GstClRegions *self, Frame *frame)
{
  GstClBox all = g_array_index (frame->boxes, GstClBox, 0);

  for (guint i = 1; i < frame->boxes->len; i++) {
    const GstClBox *box = &g_array_index (frame->boxes, GstClBox, i);

    all = (GstClBox){ MIN (all.left, box->left), MIN (all.top, box->top),
      MAX (all.right, box->right), MAX (all.bottom, box->bottom), all.label };
  }
  frame->is_merged = TRUE;
  self->n_boxes -= frame->boxes->len - 1;
  g_array_unref (frame->boxes);
  frame->boxes =
      g_array_append_val (g_array_new (FALSE, FALSE, sizeof (all)), all);
}

void
gst_cl_regions_observe (GstClRegions *self, const GstClScope *scope,
    const GstClLayout *layout, GstBuffer *buffer, GHashTable *passed_over)
{
  if (!scope->labels) {
    gst_cl_regions_clear (self);
    return;
  }

  while (self->frames.length > scope->hold)
    drop_oldest (self);
  for (GList *link = self->frames.head; link && self->n_boxes > MAX_HELD_BOXES;
       link = link->next) {
    if (((Frame *) link->data)->boxes->len > 1)
      merge_boxes (self, link->data);
  }

  const Frame frame = { layout->width, layout->height,
    g_array_new (FALSE, FALSE, sizeof (GstClBox)), FALSE };
  gst_cl_detections_read (buffer, scope->labels, frame.boxes, passed_over);
  self->n_boxes += frame.boxes->len;
  g_queue_push_tail (&self->frames, g_memdup2 (&frame, sizeof (frame)));
}

/* Scales the span from @start to @end, widens it, and rounds it outwards. */
static void
place_span (gdouble start, gdouble end, gdouble scale, gdouble margin,
    gint *first, gint *size)
{
  const gdouble extra = (end - start) * margin;
  const gdouble low = floor ((start - extra) * scale + ROUNDING);
  const gdouble high = ceil ((end + extra) * scale - ROUNDING);

  *first = (gint) CLAMP (low, -FARTHEST, FARTHEST);
  *size = (gint) CLAMP (high, -FARTHEST, FARTHEST) - *first;
}

static void
note_box (GstClArea *area)
{
  area->box_x = area->x;
  area->box_y = area->y;
  area->box_side = MAX (area->width, area->height);
}

gboolean
gst_cl_regions_get_rectangle (
    const GstClScope *scope, const GstClLayout *layout, GstClArea *rectangle)
{
  const GstClArea frame = { .width = layout->width, .height = layout->height };

  *rectangle = (GstClArea){
    .x = (gint) MIN (scope->x, FARTHEST),
    .y = (gint) MIN (scope->y, FARTHEST),
    .width = scope->width ? (gint) MIN (scope->width, FARTHEST) : FARTHEST,
    .height = scope->height ? (gint) MIN (scope->height, FARTHEST) : FARTHEST,
  };

  const gboolean visible = gst_cl_area_clip (rectangle, &frame);
  note_box (rectangle);
  return visible;
}

static void
add_boxes (GArray *areas, const Frame *frame, gdouble margin,
    const GstClLayout *layout, const GstClArea *rectangle)
{
  for (guint i = 0; i < frame->boxes->len; i++) {
    const GstClBox *box = &g_array_index (frame->boxes, GstClBox, i);
    GstClArea area = { .label = box->label };

    place_span (box->left, box->right, (gdouble) layout->width / frame->width,
        margin, &area.x, &area.width);
    place_span (box->top, box->bottom, (gdouble) layout->height / frame->height,
        margin, &area.y, &area.height);
    note_box (&area);
    if (gst_cl_area_clip (&area, rectangle))
      g_array_append_val (areas, area);
  }
}

static gint
compare_sides (gconstpointer a, gconstpointer b)
{
  return ((const GstClArea *) a)->box_side - ((const GstClArea *) b)->box_side;
}

GArray *
gst_cl_regions_list_areas (GstClRegions *self, const GstClOp *op,
    const GstClLayout *layout, guint *count)
{
  GArray *areas = gst_cl_areas_new ();
  const GstClScope *scope = &op->scope;
  GstClArea rectangle;

  *count = 0;
  if ((op->klass->list_areas && op->klass->list_areas (op, layout, areas)) ||
      !gst_cl_regions_get_rectangle (scope, layout, &rectangle))
    return areas;

  /* Inverted, a merged box would uncover what lay between its parts. */
  for (GList *link = self->frames.head; link; link = link->next) {
    if (!(scope->inverted && ((Frame *) link->data)->is_merged))
      add_boxes (areas, link->data, scope->margin, layout, &rectangle);
  }
  *count = areas->len;
  /* Large ones go on top, or a small box's fine cells would show through. */
  if (op->klass->takes_boxes)
    g_array_sort (areas, compare_sides);

  /* Inverted, no area at all is what leaves nothing out. */
  const gboolean missing =
      scope->labels ? areas->len == 0 : !gst_cl_scope_has_rectangle (scope);
  if (missing && scope->works_when_missing ? !scope->inverted : !scope->labels)
    g_array_append_val (areas, rectangle);
  return areas;
}
