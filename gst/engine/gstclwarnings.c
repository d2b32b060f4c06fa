/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclwarnings.h"

#include "gstcldetections.h"
#include "gstclregions.h"

/* A tracker may give every object a label of its own. */
#define MAX_REPORTED_LABELS 100

void
gst_cl_warnings_clear (GstClWarnings *self)
{
  gst_clear_structure (&self->in_force);
  g_clear_pointer (&self->labels, g_hash_table_unref);
  g_clear_pointer (&self->op, gst_cl_op_unref);
  self->said_unreadable = FALSE;
}

static void
post (GstElement *element, const gchar *text)
{
  GST_CL_MESSAGE (element, WARNING, LIBRARY, SETTINGS, "%s", text);
}

void
gst_cl_warnings_post_labels (
    GstClWarnings *self, GstElement *element, GHashTable *passed_over)
{
  g_autoptr (GString) list = g_string_new (NULL);
  GHashTableIter iter;
  gpointer label;

  if (!self->labels)
    self->labels = g_hash_table_new (NULL, NULL);
  g_hash_table_iter_init (&iter, passed_over);
  while (g_hash_table_size (self->labels) < MAX_REPORTED_LABELS &&
      g_hash_table_iter_next (&iter, &label, NULL)) {
    if (g_hash_table_add (self->labels, label))
      g_string_append_printf (list, "%s\"%s\"", list->len ? ", " : "",
          label ? g_quark_to_string (GPOINTER_TO_UINT (label)) : "");
  }
  if (list->len == 0)
    return;

  g_autofree gchar *valid = g_utf8_make_valid (list->str, -1);
  g_autofree gchar *text =
      g_strdup_printf ("roi-meta passes over the boxes that are labelled %s. "
                       "roi-meta=* takes every label",
          valid);
  post (element, text);
}

static void
list_scope_warnings (GstClWarnings *self, const GstClOp *op,
    const GstClLayout *in, GstStructure *warnings)
{
  const GstClScope *scope = &op->scope;
  GstClArea rectangle;

  if (scope->components && !(scope->components & gst_cl_layout_components (in)))
    gst_cl_warn (warnings, "components",
        "components names nothing that %s has, so the frames are not filtered",
        in->name);
  if (!gst_cl_regions_get_rectangle (scope, in, &rectangle))
    gst_cl_warn (warnings, "roi-x",
        "roi-x and roi-y put the rectangle outside the frame of %dx%d",
        in->width, in->height);
  else if (self->op && gst_cl_scope_has_rectangle (scope) &&
      (in->width != self->width || in->height != self->height))
    gst_cl_warn (warnings, "roi-width",
        "The frame size has changed from %dx%d to %dx%d, but the rectangle "
        "(roi-x, roi-y, roi-width, roi-height) has not, and may miss its "
        "subject",
        self->width, self->height, in->width, in->height);
}

void
gst_cl_warnings_post (GstClWarnings *self, GstElement *element, GstClOp *op,
    const GstClLayout *in, const GstClLayout *out, GstBuffer *buffer)
{
  if (op->scope.labels && !self->said_unreadable &&
      (self->said_unreadable = gst_cl_detections_are_unreadable (buffer)))
    post (element,
        "Frames carry a GstAnalyticsRelationMeta, but roi-meta cannot read it, "
        "as this plugin was built without GStreamer's analytics library");
  if (op == self->op && in->width == self->width &&
      in->height == self->height && in->name == self->in &&
      out->name == self->out)
    return;

  GstStructure *warnings = gst_structure_copy (op->warnings);
  list_scope_warnings (self, op, in, warnings);
  if (op->klass->list_warnings)
    op->klass->list_warnings (op, in, out, warnings);

  for (gint i = 0; i < gst_structure_n_fields (warnings); i++) {
    const gchar *property = gst_structure_nth_field_name (warnings, i);
    const gchar *text = gst_structure_get_string (warnings, property);

    if (!self->in_force ||
        g_strcmp0 (gst_structure_get_string (self->in_force, property), text))
      post (element, text);
  }

  gst_cl_op_ref (op);
  g_clear_pointer (&self->op, gst_cl_op_unref);
  gst_clear_structure (&self->in_force);
  *self = (GstClWarnings){ warnings, self->labels, self->said_unreadable, op,
    in->width, in->height, in->name, out->name };
}
