/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpreset.h"

/* Those that make the picture. Text goes first, because setting it may select
 * an effect, which the preset's own must overrule. */
static gchar **
get_property_names (GstPreset *preset)
{
  guint count;
  g_autofree GParamSpec **properties =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (preset), &count);
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < count; i++) {
    if (properties[i]->flags & GST_PARAM_MUTABLE_PLAYING)
      g_ptr_array_insert (names,
          G_IS_PARAM_SPEC_STRING (properties[i]) ? 0 : -1,
          g_strdup (properties[i]->name));
  }
  g_ptr_array_add (names, NULL);
  return (gchar **) g_ptr_array_free (names, FALSE);
}

/* As one change, since half of a preset may be a bad setting. */
static gboolean
load_preset (GstPreset *preset, const gchar *name)
{
  const GstPresetInterface *stock =
      g_type_default_interface_peek (GST_TYPE_PRESET);
  g_auto (GStrv) presets = gst_preset_get_preset_names (preset);
  g_auto (GStrv) properties = get_property_names (preset);

  if (!presets || !g_strv_contains ((const gchar *const *) presets, name))
    return FALSE;

  g_object_freeze_notify (G_OBJECT (preset));
  /* Text that is not set is not saved either. */
  for (GStrv each = properties; *each; each++) {
    if (G_IS_PARAM_SPEC_STRING (
            g_object_class_find_property (G_OBJECT_GET_CLASS (preset), *each)))
      g_object_set (preset, *each, NULL, NULL);
  }
  const gboolean loaded = stock->load_preset (preset, name);
  g_object_thaw_notify (G_OBJECT (preset));
  return loaded;
}

void
gst_cl_preset_interface_init (GstPresetInterface *iface)
{
  iface->get_property_names = get_property_names;
  iface->load_preset = load_preset;
}
