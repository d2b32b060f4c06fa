/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcldoubts.h"

#include "gstcldetections.h"
#include "gstclregions.h"

void
gst_cl_doubts_clear (GstClDoubts *self)
{
  gst_clear_structure (&self->posted);
  g_clear_pointer (&self->op, gst_cl_op_unref);
}

static void
post_once (GstClDoubts *self, GstElement *element, const gchar *cause,
    const gchar *text)
{
  if (!self->posted)
    self->posted = gst_structure_new_empty ("posted");
  if (g_strcmp0 (gst_structure_get_string (self->posted, cause), text) == 0)
    return;

  gst_structure_set (self->posted, cause, G_TYPE_STRING, text, NULL);
  GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS, ("%s", text), (NULL));
}

/* An application that goes from one effect to another may leave behind the
 * settings of the first. */
static gboolean
is_left_over (GstClDoubts *self, const GstClOp *op, const gchar *property)
{
  return self->op &&
      gst_value_compare (gst_structure_get_value (op->values, property),
          gst_structure_get_value (self->op->values, property)) ==
      GST_VALUE_EQUAL;
}

static void
list_scope_doubts (GstClDoubts *self, const GstClOp *op, const GstClLayout *in,
    GstStructure *doubts)
{
  const GstClScope *scope = &op->scope;
  GstClArea rectangle;

  if (scope->components && !(scope->components & gst_cl_layout_components (in)))
    gst_cl_doubt (doubts, "components",
        "components names nothing that %s has, so the frames are not filtered",
        in->name);
  if (!gst_cl_regions_get_rectangle (scope, in, &rectangle))
    gst_cl_doubt (doubts, "roi-x",
        "roi-x and roi-y put the rectangle outside the frame of %dx%d",
        in->width, in->height);
  else if (self->op && gst_cl_scope_has_rectangle (scope) &&
      (in->width != self->width || in->height != self->height))
    gst_cl_doubt (doubts, "roi-width",
        "The frame size has changed from %dx%d to %dx%d, but the rectangle "
        "(roi-x, roi-y, roi-width, roi-height) has not, and may miss its "
        "subject",
        self->width, self->height, in->width, in->height);
}

void
gst_cl_doubts_post (GstClDoubts *self, GstElement *element, GstClOp *op,
    const GstClLayout *in, const GstClLayout *out, GstBuffer *buffer)
{
  if (op->scope.labels && gst_cl_detections_are_unreadable (buffer))
    post_once (self, element, "analytics",
        "Frames carry a GstAnalyticsRelationMeta, but roi-meta cannot read it, "
        "as this plugin was built without GStreamer's analytics library");
  if (op == self->op && in->width == self->width &&
      in->height == self->height && in->name == self->in &&
      out->name == self->out)
    return;

  g_autoptr (GstStructure) doubts = gst_structure_copy (op->doubts);
  for (gint i = 0; i < gst_structure_n_fields (op->doubts); i++) {
    const gchar *property = gst_structure_nth_field_name (op->doubts, i);

    if (is_left_over (self, op, property))
      gst_structure_remove_field (doubts, property);
  }
  list_scope_doubts (self, op, in, doubts);
  if (op->klass->list_doubts)
    op->klass->list_doubts (op, in, out, doubts);

  for (gint i = 0; i < gst_structure_n_fields (doubts); i++) {
    const gchar *property = gst_structure_nth_field_name (doubts, i);

    post_once (
        self, element, property, gst_structure_get_string (doubts, property));
  }

  gst_cl_op_ref (op);
  g_clear_pointer (&self->op, gst_cl_op_unref);
  *self = (GstClDoubts){ self->posted, op, in->width, in->height, in->name,
    out->name };
}
