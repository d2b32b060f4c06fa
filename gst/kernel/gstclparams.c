/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclparams.h"

#include "plan/gstclop.h"

#include "kernels/kernel/arguments.h"

#include <math.h>

#define TAKEN_NAMES \
  "v|c|x|y|t|n|width|height|black|white|at|previous|sample|component|FILTER|" \
  "place_|bool|u?(char|short|int|long)|half|float|double|void|signed|" \
  "unsigned|const|constant|global|local|private|kernel|static|extern|inline|" \
  "auto|register|restrict|volatile|struct|union|enum|typedef|sizeof|if|else|" \
  "for|while|do|switch|case|default|break|continue|goto|return|true|false"

static gboolean
check_name (const gchar *name, GError **error)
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

/* @words is what follows "param". */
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
  if (!check_name (g_strstrip (sides[0]), error))
    return FALSE;
  if (gst_structure_has_field (defaults, sides[0]))
    return GST_CL_BAD_SETTING (
        error, "The parameter %s is declared twice", sides[0]);

  gst_structure_set (defaults, sides[0], G_TYPE_DOUBLE, value, NULL);
  return TRUE;
}

GstStructure *
gst_cl_params_read_defaults (
    const gchar *origin, const gchar *text, GError **error)
{
  g_autoptr (GRegex) declaration =
      g_regex_new ("^\\s*//\\s*param\\s(.+)", 0, 0, NULL);
  g_autoptr (GstStructure) defaults = gst_structure_new_empty ("defaults");
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  /* One too many is enough for gst_cl_params_list() to refuse. */
  for (guint i = 0;
       lines[i] && gst_structure_n_fields (defaults) <= USER_MAX_PARAMS; i++) {
    g_autoptr (GMatchInfo) match = NULL;
    g_autofree gchar *words = g_regex_match (declaration, lines[i], 0, &match)
        ? g_match_info_fetch (match, 1)
        : NULL;

    if (words && !read_default (words, defaults, error)) {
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

  return check_name (name, error) &&
      (gst_cl_params_get (params, name, &value) ||
          GST_CL_BAD_SETTING (error, "%s must be a finite number", name));
}

GStrv
gst_cl_params_list (const GstStructure *defaults, const GstStructure *params,
    const gchar *code, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (gint i = 0; i < gst_structure_n_fields (defaults); i++)
    g_ptr_array_add (
        names, g_strdup (gst_structure_nth_field_name (defaults, i)));

  for (gint i = 0; i < gst_structure_n_fields (params); i++) {
    const gchar *name = gst_structure_nth_field_name (params, i);
    g_autofree gchar *word = g_strdup_printf ("\\b%s\\b", name);

    if (!check_field (params, name, error)) {
      g_prefix_error (error, "params: ");
      return NULL;
    }
    if (!gst_structure_has_field (defaults, name) &&
        g_regex_match_simple (word, code, 0, 0))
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
