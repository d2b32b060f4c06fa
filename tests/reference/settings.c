/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A filter's properties, kept as the text that they were given in. */

#include "filter.h"

static const gchar *const property_names[] = { "name", "device", "qos",
  "components", "roi-x", "roi-y", "roi-width", "roi-height", "roi-meta",
  "roi-margin", "roi-missing", "roi-invert", "cells", "threshold",
  "alpha-weighted", "effect", "sigma", "radius", "matrix", "matrix-imag",
  "divisor", "bias", "absolute", "strength", "border", "precision", "gradient",
  "source", "mapping", "scale", "offset", "value", "bottom", "stretch", "index",
  "length", "src-index", NULL };

void
ref_set (RefFilter *filter, const gchar *assignment)
{
  g_auto (GStrv) sides = g_strsplit (assignment, "=", 2);

  if (g_strv_length (sides) != 2 || !g_strv_contains (property_names, sides[0]))
    g_error ("The reference does not understand %s", assignment);
  g_hash_table_insert (
      filter->properties, g_strdup (sides[0]), g_strdup (sides[1]));
  if (g_str_has_prefix (sides[0], "matrix"))
    g_hash_table_insert (
        filter->properties, g_strdup ("effect"), g_strdup ("custom"));
}

const gchar *
ref_text (const RefFilter *filter, const gchar *name, const gchar *fallback)
{
  const gchar *text = g_hash_table_lookup (filter->properties, name);

  return text ? text : fallback;
}

gdouble
ref_number (const RefFilter *filter, const gchar *name, gdouble fallback)
{
  const gchar *text = ref_text (filter, name, NULL);

  return text ? g_ascii_strtod (text, NULL) : fallback;
}

gboolean
ref_is (const RefFilter *filter, const gchar *name, const gchar *value)
{
  return g_str_equal (ref_text (filter, name, ""), value);
}
