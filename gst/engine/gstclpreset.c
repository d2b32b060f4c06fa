/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GstPreset escapes a value twice when it saves, and undoes that once when it
 * loads, which garbles text with a space. So text is kept in a preset's meta
 * data, which is stored as it is. */

#include "gstclpreset.h"

#define STOCK \
  ((const GstPresetInterface *) g_type_default_interface_peek (GST_TYPE_PRESET))

/* Of the properties that make the picture, those that are text or the rest. */
static GPtrArray *
list_properties (GstPreset *preset, gboolean text)
{
  guint count;
  g_autofree GParamSpec **all =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (preset), &count);
  GPtrArray *properties = g_ptr_array_new ();

  for (guint i = 0; i < count; i++) {
    if (all[i]->flags & GST_PARAM_MUTABLE_PLAYING &&
        text ==
            (G_IS_PARAM_SPEC_STRING (all[i]) || G_IS_PARAM_SPEC_BOXED (all[i])))
      g_ptr_array_add (properties, all[i]);
  }
  return properties;
}

static gchar **
get_property_names (GstPreset *preset)
{
  g_autoptr (GPtrArray) properties = list_properties (preset, FALSE);
  gchar **names = g_new0 (gchar *, properties->len + 1);

  for (guint i = 0; i < properties->len; i++)
    names[i] = g_strdup (g_param_spec_get_name (properties->pdata[i]));
  return names;
}

static gboolean
save_preset (GstPreset *preset, const gchar *name)
{
  g_autoptr (GPtrArray) properties = list_properties (preset, TRUE);
  gboolean saved = STOCK->save_preset (preset, name);

  for (guint i = 0; saved && i < properties->len; i++) {
    const GParamSpec *property = properties->pdata[i];
    g_auto (GValue) value = G_VALUE_INIT;
    g_autofree gchar *text = NULL;

    g_object_get_property (G_OBJECT (preset), property->name, &value);
    if (g_value_peek_pointer (&value))
      text = gst_value_serialize (&value);
    saved = gst_preset_set_meta (preset, name, property->name, text);
  }
  return saved;
}

static void
load_text (GstPreset *preset, const gchar *name, const GParamSpec *property)
{
  g_auto (GValue) value = G_VALUE_INIT;
  g_autofree gchar *text = NULL;

  g_value_init (&value, property->value_type);
  gst_preset_get_meta (preset, name, property->name, &text);
  if (!text || gst_value_deserialize (&value, text))
    g_object_set_property (G_OBJECT (preset), property->name, &value);
}

/* As one change, since half of a preset may be a bad setting. Text goes first,
 * because setting it may select an effect, which the preset's must overrule. */
static gboolean
load_preset (GstPreset *preset, const gchar *name)
{
  g_auto (GStrv) presets = gst_preset_get_preset_names (preset);
  g_autoptr (GPtrArray) properties = list_properties (preset, TRUE);

  if (!presets || !g_strv_contains ((const gchar *const *) presets, name))
    return FALSE;

  g_object_freeze_notify (G_OBJECT (preset));
  for (guint i = 0; i < properties->len; i++)
    load_text (preset, name, properties->pdata[i]);
  const gboolean loaded = STOCK->load_preset (preset, name);
  g_object_thaw_notify (G_OBJECT (preset));
  return loaded;
}

void
gst_cl_preset_interface_init (GstPresetInterface *iface)
{
  iface->get_property_names = get_property_names;
  iface->save_preset = save_preset;
  iface->load_preset = load_preset;
}
