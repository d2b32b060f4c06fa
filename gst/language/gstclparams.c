/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclparams.h"

#include "engine/gstclscope.h"

#include "kernels/language/arguments.h"

#include <math.h>

#define TAKEN_NAMES \
  "v|c|x|y|t|n|width|height|black|white|at|previous|sample|component|FILTER|" \
  "place_|bool|u?(char|short|int|long)|half|float|double|void|signed|" \
  "unsigned|const|constant|global|local|private|kernel|static|extern|inline|" \
  "auto|register|restrict|volatile|struct|union|enum|typedef|sizeof|if|else|" \
  "for|while|do|switch|case|default|break|continue|goto|return|true|false"

gboolean
gst_cl_params_check_name (const gchar *name, GError **error)
{
  if (!g_regex_match_simple ("\\A[A-Za-z][A-Za-z0-9_]*\\z", name, 0, 0))
    return GST_CL_BAD_SETTING (error,
        "\"%s\" cannot name a parameter: use a letter, and then letters, "
        "digits and _",
        name);
  if (g_regex_match_simple ("^(" TAKEN_NAMES ")$", name, 0, 0))
    return GST_CL_BAD_SETTING (error,
        "\"%s\" cannot name a parameter, as it has a meaning already", name);
  return TRUE;
}

gboolean
gst_cl_params_get (const GstStructure *params, const gchar *name, gfloat *value)
{
  const GValue *field = gst_structure_get_value (params, name);
  g_auto (GValue) number = G_VALUE_INIT;

  g_value_init (&number, G_TYPE_DOUBLE);
  if (!field || !g_value_transform (field, &number) ||
      !(fabs (g_value_get_double (&number)) <= G_MAXFLOAT))
    return FALSE;

  *value = (gfloat) g_value_get_double (&number);
  return TRUE;
}

/* @words is what follows "param", up to a semicolon or a comment. */
static gboolean
read_default (const gchar *words, GstStructure *defaults, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (words, "=", 2);
  gchar *rest = NULL;
  const gdouble value =
      sides[1] ? g_ascii_strtod (g_strstrip (sides[1]), &rest) : NAN;

  if (!(fabs (value) <= G_MAXFLOAT) || rest == sides[1] ||
      (*rest && !g_str_equal (rest, "f")))
    return GST_CL_BAD_SETTING (
        error, "Declare a parameter as \"// param name = number\"");
  if (!gst_cl_params_check_name (g_strstrip (sides[0]), error))
    return FALSE;
  if (gst_structure_has_field (defaults, sides[0]))
    return GST_CL_BAD_SETTING (
        error, "The parameter %s is declared twice", sides[0]);

  gst_structure_set (defaults, sides[0], G_TYPE_DOUBLE, value, NULL);
  return TRUE;
}

/* Luma stands for the colours of a format that has none. A comment that only
 * begins like this, with more words, is just a comment. */
static gboolean
read_components (gchar *words, GstClComponents *components, GError **error)
{
  g_auto (GValue) flags = G_VALUE_INIT;
  g_auto (GStrv) names = g_strsplit_set (words, "+|,", -1);

  for (GStrv name = names; *name; name++) {
    if (strchr (g_strstrip (*name), ' '))
      return TRUE;
  }

  g_autofree gchar *sum = g_strjoinv ("+", names);
  if (!gst_value_deserialize (
          g_value_init (&flags, gst_cl_components_get_type ()), sum))
    return GST_CL_BAD_SETTING (
        error, "\"%s\" names no components, such as luma or red+alpha", sum);

  *components = g_value_get_flags (&flags);
  if (*components & GST_CL_COMPONENT_LUMA)
    *components |= GST_CL_COMPONENTS_PICTURE;
  return TRUE;
}

GstStructure *
gst_cl_params_read_defaults (const gchar *origin, const gchar *text,
    GstClComponents *components, GError **error)
{
  g_autoptr (GRegex) declaration = g_regex_new (
      "^\\s*+//\\s*+(param\\s|components\\s*+=)((?:[^;/]|/(?![/*]))++)",
      G_REGEX_RAW, 0, NULL);
  g_autoptr (GstStructure) defaults = gst_structure_new_empty ("defaults");
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  /* One too many is enough for gst_cl_params_list() to refuse. */
  for (guint i = 0;
       lines[i] && gst_structure_n_fields (defaults) <= USER_MAX_PARAMS; i++) {
    g_autoptr (GMatchInfo) match = NULL;

    if (!g_regex_match (declaration, lines[i], 0, &match))
      continue;

    g_autofree gchar *keyword = g_match_info_fetch (match, 1);
    g_autofree gchar *words = g_match_info_fetch (match, 2);
    if (!(*keyword == 'p' ? read_default (words, defaults, error)
                          : read_components (words, components, error))) {
      g_prefix_error (error, "%s:%u: ", origin, i + 1);
      return NULL;
    }
  }
  return g_steal_pointer (&defaults);
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const gchar *const *) a, *(const gchar *const *) b);
}

static gboolean
check_field (const GstStructure *params, const gchar *name, GError **error)
{
  gfloat value;

  return gst_cl_params_check_name (name, error) &&
      (gst_cl_params_get (params, name, &value) ||
          GST_CL_BAD_SETTING (error, "%s must be a finite number", name));
}

GStrv
gst_cl_params_list (const GstStructure *defaults, const GstStructure *params,
    GHashTable *mentioned, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (gint i = 0; i < gst_structure_n_fields (defaults); i++)
    g_ptr_array_add (
        names, g_strdup (gst_structure_nth_field_name (defaults, i)));

  for (gint i = 0; i < gst_structure_n_fields (params); i++) {
    const gchar *name = gst_structure_nth_field_name (params, i);

    if (!check_field (params, name, error)) {
      g_prefix_error (error, "params: ");
      return NULL;
    }
    if (!gst_structure_has_field (defaults, name) &&
        g_hash_table_contains (mentioned, name))
      g_ptr_array_add (names, g_strdup (name));
  }

  if (names->len > USER_MAX_PARAMS) {
    (void) GST_CL_BAD_SETTING (
        error, "The kernel has more than %d parameters", USER_MAX_PARAMS);
    return NULL;
  }
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (g_steal_pointer (&names), FALSE);
}
