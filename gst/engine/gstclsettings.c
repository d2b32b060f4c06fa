/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsettings.h"

typedef struct
{
  GThread *thread;
  GstStructure *values;
  GParamSpec *property; /* one of those that were set */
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
  gst_clear_structure (&self->held);
}

/* It becomes the newest. */
static Change *
own_change (GstClSettings *self, GParamSpec *property)
{
  GList *link = self->changes.head;

  while (link && ((Change *) link->data)->thread != g_thread_self ())
    link = link->next;
  if (link) {
    g_queue_unlink (&self->changes, link);
    g_queue_push_tail_link (&self->changes, link);
  } else {
    const Change fresh = { g_thread_self (), gst_structure_new_empty ("change"),
      property };

    g_queue_push_tail (&self->changes, g_memdup2 (&fresh, sizeof (fresh)));
  }
  return g_queue_peek_tail (&self->changes);
}

void
gst_cl_settings_set (GstClSettings *self, GParamSpec *property,
    const gchar *name, const GValue *value)
{
  GstStructure *values = own_change (self, property)->values;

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

/* Gives @to the values that @from has for the fields of @names. */
static GstStructure *
copy_fields (
    GstStructure *to, const GstStructure *from, const GstStructure *names)
{
  for (gint i = 0; i < gst_structure_n_fields (names); i++) {
    const gchar *name = gst_structure_nth_field_name (names, i);

    if (gst_structure_has_field (from, name))
      gst_structure_set_value (to, name, gst_structure_get_value (from, name));
  }
  return to;
}

const GstStructure *
gst_cl_settings_peek (GstClSettings *self)
{
  return ((const Change *) g_queue_peek_head (&self->changes))->values;
}

GParamSpec *
gst_cl_settings_peek_property (GstClSettings *self)
{
  return ((const Change *) g_queue_peek_head (&self->changes))->property;
}

GstStructure *
gst_cl_settings_propose (GstClSettings *self)
{
  const GstStructure *change = gst_cl_settings_peek (self);

  return copy_fields (gst_structure_copy (self->accepted), change, change);
}

GstStructure *
gst_cl_settings_get_in_force (GstClSettings *self)
{
  return copy_fields (
      gst_structure_copy (self->accepted), self->held, self->held);
}

void
gst_cl_settings_hold (GstClSettings *self, gboolean waits)
{
  const GstStructure *change = gst_cl_settings_peek (self);

  if (waits && !self->held)
    self->held = gst_structure_new_empty ("held");
  if (waits) {
    g_autoptr (GstStructure) in_force = gst_cl_settings_get_in_force (self);

    copy_fields (self->held, in_force, change);
  }
  for (gint i = 0; !waits && self->held && i < gst_structure_n_fields (change);
       i++)
    gst_structure_remove_field (
        self->held, gst_structure_nth_field_name (change, i));
}

void
gst_cl_settings_advance (GstClSettings *self, const GstStructure *values)
{
  copy_fields (self->held, values, self->held);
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
