/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsettings.h"

typedef struct
{
  GThread *thread;
  GstStructure *values;
} Change;

static void
change_free (gpointer change)
{
  gst_structure_free (((Change *) change)->values);
  g_free (change);
}

void
gst_cl_settings_init (GstClSettings *self, GObject *object, GType base)
{
  guint count;
  g_autofree GParamSpec **properties =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (object), &count);

  self->accepted = gst_structure_new_empty ("settings");
  for (guint i = 0; i < count; i++) {
    if (properties[i]->flags & G_PARAM_WRITABLE &&
        g_type_is_a (properties[i]->owner_type, base))
      gst_structure_set_value (self->accepted, properties[i]->name,
          g_param_spec_get_default_value (properties[i]));
  }
}

void
gst_cl_settings_clear (GstClSettings *self)
{
  g_queue_clear_full (&self->changes, change_free);
  gst_clear_structure (&self->accepted);
}

/* It becomes the newest. */
static Change *
own_change (GstClSettings *self)
{
  GList *link = self->changes.head;

  while (link && ((Change *) link->data)->thread != g_thread_self ())
    link = link->next;
  if (link) {
    g_queue_unlink (&self->changes, link);
    g_queue_push_tail_link (&self->changes, link);
  } else {
    const Change fresh = { g_thread_self (),
      gst_structure_new_empty ("change") };

    g_queue_push_tail (&self->changes, g_memdup2 (&fresh, sizeof (fresh)));
  }
  return g_queue_peek_tail (&self->changes);
}

void
gst_cl_settings_set (
    GstClSettings *self, const gchar *name, const GValue *value)
{
  GstStructure *values = own_change (self)->values;

  /* A structure would drop text that is not UTF-8, and so hide the mistake. */
  if (G_VALUE_HOLDS_STRING (value) && g_value_get_string (value)) {
    g_autofree gchar *text = g_utf8_make_valid (g_value_get_string (value), -1);

    gst_structure_set (values, name, G_TYPE_STRING, text, NULL);
  } else {
    gst_structure_set_value (values, name, value);
  }
}

const GValue *
gst_cl_settings_get (GstClSettings *self, const gchar *name)
{
  for (GList *link = self->changes.tail; link; link = link->prev) {
    const GstStructure *values = ((Change *) link->data)->values;

    if (gst_structure_has_field (values, name))
      return gst_structure_get_value (values, name);
  }
  return gst_structure_get_value (self->accepted, name);
}

GstStructure *
gst_cl_settings_propose (GstClSettings *self)
{
  const Change *oldest = g_queue_peek_head (&self->changes);
  GstStructure *proposal = gst_structure_copy (self->accepted);

  for (gint i = 0; i < gst_structure_n_fields (oldest->values); i++) {
    const gchar *name = gst_structure_nth_field_name (oldest->values, i);

    gst_structure_set_value (
        proposal, name, gst_structure_get_value (oldest->values, name));
  }
  return proposal;
}

void
gst_cl_settings_decide (GstClSettings *self, GstStructure *proposal)
{
  change_free (g_queue_pop_head (&self->changes));
  if (proposal) {
    gst_structure_free (self->accepted);
    self->accepted = proposal;
  }
}

gint
gst_cl_settings_get_enum (const GstStructure *values, const gchar *name)
{
  return g_value_get_enum (gst_structure_get_value (values, name));
}
