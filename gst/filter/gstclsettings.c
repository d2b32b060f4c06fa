/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsettings.h"

void
gst_cl_settings_init (GstClSettings *self, GObject *object, GType base)
{
  guint count;
  g_autofree GParamSpec **properties =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (object), &count);

  self->requested = gst_structure_new_empty ("settings");
  for (guint i = 0; i < count; i++) {
    if (properties[i]->flags & G_PARAM_WRITABLE &&
        g_type_is_a (properties[i]->owner_type, base))
      gst_structure_set_value (self->requested, properties[i]->name,
          g_param_spec_get_default_value (properties[i]));
  }
  self->accepted = gst_structure_copy (self->requested);
}

void
gst_cl_settings_clear (GstClSettings *self)
{
  gst_clear_structure (&self->requested);
  gst_clear_structure (&self->accepted);
}

void
gst_cl_settings_set (
    GstClSettings *self, const gchar *name, const GValue *value)
{
  /* A structure would drop text that is not UTF-8, and so hide the mistake. */
  if (G_VALUE_HOLDS_STRING (value) && g_value_get_string (value)) {
    g_autofree gchar *text = g_utf8_make_valid (g_value_get_string (value), -1);

    gst_structure_set (self->requested, name, G_TYPE_STRING, text, NULL);
  } else {
    gst_structure_set_value (self->requested, name, value);
  }
}

static gboolean
copy_fields (GstStructure *to, const GstStructure *from,
    GParamSpec **properties, guint count)
{
  gboolean copied = FALSE;

  for (guint i = 0; i < count; i++) {
    const GValue *value = gst_structure_get_value (from, properties[i]->name);

    if (value)
      gst_structure_set_value (to, properties[i]->name, value);
    copied |= value != NULL;
  }
  return copied;
}

GstStructure *
gst_cl_settings_propose (
    GstClSettings *self, GParamSpec **properties, guint count)
{
  GstStructure *proposal = gst_structure_copy (self->accepted);

  if (!copy_fields (proposal, self->requested, properties, count))
    gst_clear_structure (&proposal);
  return proposal;
}

void
gst_cl_settings_accept (GstClSettings *self, GstStructure *proposal)
{
  gst_structure_free (self->accepted);
  self->accepted = proposal;
}

void
gst_cl_settings_refuse (
    GstClSettings *self, GParamSpec **properties, guint count)
{
  copy_fields (self->requested, self->accepted, properties, count);
}

gint
gst_cl_settings_get_enum (const GstStructure *values, const gchar *name)
{
  return g_value_get_enum (gst_structure_get_value (values, name));
}
