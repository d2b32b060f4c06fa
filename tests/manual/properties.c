/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The elements' properties, against the tables of the manual in
 * MANUAL_FOLDER. Their rows start "| `name` | default | values |". */

#include <gst/check/gstcheck.h>

#define TABLE_HEAD "| Property | Default | Values | Meaning |\n"

static gchar *
read_page (const gchar *name)
{
  const gchar *folder = g_getenv ("MANUAL_FOLDER");
  g_autofree gchar *path = g_build_filename (folder, name, NULL);
  gchar *page = NULL;

  fail_unless (folder && g_file_get_contents (path, &page, NULL, NULL),
      "Set MANUAL_FOLDER to the path of docs");
  return page;
}

static void
add_rows (GPtrArray *rows, const gchar *page_name, const gchar *heading)
{
  g_autofree gchar *page = read_page (page_name);
  g_autofree gchar *title = g_strdup_printf ("\n## %s\n", heading);
  const gchar *section = strstr (page, title);
  const gchar *table = section ? strstr (section, TABLE_HEAD) : NULL;

  fail_unless (table != NULL, "No table of properties under \"%s\"", heading);

  g_auto (GStrv) lines = g_strsplit (table, "\n", -1);
  for (gchar **line = lines + 2; *line && **line == '|'; line++)
    g_ptr_array_add (rows, g_strdup (*line));
}

static gchar *
describe_value (const GValue *value)
{
  if (G_VALUE_HOLDS_STRING (value))
    return g_value_dup_string (value);
  if (GST_VALUE_HOLDS_STRUCTURE (value) &&
      gst_structure_n_fields (gst_value_get_structure (value)) == 0)
    return g_strdup ("empty");
  if (GST_VALUE_HOLDS_ARRAY (value) && gst_value_array_get_size (value) == 0)
    return g_strdup ("empty");
  if (G_VALUE_HOLDS_DOUBLE (value))
    return g_strdup_printf ("%g", g_value_get_double (value));
  if (G_VALUE_HOLDS_FLAGS (value)) {
    GFlagsClass *flags = g_type_class_peek (G_VALUE_TYPE (value));

    return g_strdup (
        g_flags_get_first_value (flags, g_value_get_flags (value))->value_nick);
  }
  return gst_value_serialize (value);
}

static void
append_range (GString *row, gdouble least, gdouble most)
{
  if (least == -G_MAXFLOAT && most == G_MAXFLOAT)
    g_string_append (row, "any finite float");
  else if (most == G_MAXINT || most == G_MAXFLOAT ||
      most == (gdouble) G_MAXINT64 || most == (gdouble) G_MAXUINT64)
    g_string_append_printf (row, "%g or more", least);
  else
    g_string_append_printf (row, "%g to %g", least, most);
}

static void
append_values (GString *row, GParamSpec *spec)
{
#define APPEND_RANGE(cast) \
  append_range (row, cast (spec)->minimum, cast (spec)->maximum)
#define APPEND_NICKS(klass) \
  for (guint i = 0; i < (klass)->n_values; i++) \
  g_string_append_printf ( \
      row, "%s`%s`", i ? ", " : "", (klass)->values[i].value_nick)

  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    APPEND_NICKS (G_PARAM_SPEC_ENUM (spec)->enum_class);
  } else if (G_IS_PARAM_SPEC_FLAGS (spec)) {
    APPEND_NICKS (G_PARAM_SPEC_FLAGS (spec)->flags_class);
  } else if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    APPEND_RANGE (G_PARAM_SPEC_DOUBLE);
  } else if (G_IS_PARAM_SPEC_INT (spec)) {
    APPEND_RANGE (G_PARAM_SPEC_INT);
  } else if (G_IS_PARAM_SPEC_UINT (spec)) {
    APPEND_RANGE (G_PARAM_SPEC_UINT);
  } else if (G_IS_PARAM_SPEC_INT64 (spec)) {
    APPEND_RANGE (G_PARAM_SPEC_INT64);
  } else if (G_IS_PARAM_SPEC_UINT64 (spec)) {
    APPEND_RANGE (G_PARAM_SPEC_UINT64);
  } else if (GST_IS_PARAM_SPEC_FRACTION (spec)) {
    const GstParamSpecFraction *range = GST_PARAM_SPEC_FRACTION (spec);

    g_string_append_printf (row, "%d/%d to %d/%d", range->min_num,
        range->min_den, range->max_num, range->max_den);
  } else if (G_IS_PARAM_SPEC_STRING (spec)) {
    g_string_append (row, "text");
  } else if (spec->value_type == GST_TYPE_STRUCTURE) {
    g_string_append (row, "structure");
  } else if (spec->value_type == GST_TYPE_ARRAY) {
    g_string_append (row, "array");
  } else if (G_IS_PARAM_SPEC_BOOLEAN (spec)) {
    g_string_append (row, "boolean");
  } else {
    fail ("This test cannot describe a %s", G_PARAM_SPEC_TYPE_NAME (spec));
  }
}

/* The default is a new element's value, which is what a user gets. */
static gchar *
start_of_row (GstElement *element, GParamSpec *spec)
{
  GString *row = g_string_new (NULL);
  g_auto (GValue) value = G_VALUE_INIT;

  if (!(spec->flags & G_PARAM_WRITABLE)) {
    g_string_printf (row, "| `%s` | | read-only |", spec->name);
    return g_string_free (row, FALSE);
  }

  g_object_get_property (G_OBJECT (element), spec->name, &value);
  if (g_str_has_suffix (spec->name, "-color")) {
    g_string_printf (
        row, "| `%s` | 0x%08x | ARGB |", spec->name, g_value_get_uint (&value));
    return g_string_free (row, FALSE);
  }

  g_autofree gchar *text = describe_value (&value);
  g_string_printf (row, "| `%s` | %s | ", spec->name, text ? text : "none");
  append_values (row, spec);
  g_string_append (row, " |");
  return g_string_free (row, FALSE);
}

static gboolean
is_named (GstElement *element, const gchar *name)
{
  return g_str_equal (
      GST_OBJECT_NAME (gst_element_get_factory (element)), name);
}

static void
check_flags (GstElement *element, GParamSpec *spec)
{
  const gchar *blurb = g_param_spec_get_blurb (spec);
  const gboolean is_live = !is_named (element, "clrawparse") &&
      !g_str_equal (spec->name, "device") &&
      !g_str_equal (spec->name, "preload");
  const gboolean is_number = G_IS_PARAM_SPEC_DOUBLE (spec) ||
      G_IS_PARAM_SPEC_INT (spec) || G_IS_PARAM_SPEC_UINT (spec) ||
      G_IS_PARAM_SPEC_INT64 (spec);
  const guint wanted =
      (is_live ? GST_PARAM_MUTABLE_PLAYING : GST_PARAM_MUTABLE_READY) |
      (is_live && is_number ? GST_PARAM_CONTROLLABLE : 0);

  fail_unless (blurb && *blurb, "%s has no description", spec->name);
  fail_if ((spec->flags & G_PARAM_WRITABLE) && (spec->flags & wanted) != wanted,
      "%s lacks the mutability flags that the manual gives it", spec->name);
}

static gboolean
starts_with (gconstpointer row, gconstpointer start)
{
  return g_str_has_prefix (row, start);
}

/* The base classes' properties are in GStreamer's manual. video-direction is
 * an interface's, but the element decides what its values do. */
static gboolean
belongs_in_manual (GParamSpec *spec)
{
  return g_str_has_prefix (g_type_name (spec->owner_type), "GstCl") ||
      G_TYPE_IS_INTERFACE (spec->owner_type);
}

static void
check_element (const gchar *name)
{
  g_autoptr (GstElement) element = gst_check_setup_element (name);
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (g_free);
  guint count, index;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  if (is_named (element, "clkernel") || is_named (element, "clmixer"))
    add_rows (rows, "kernels.md", "Properties");
  else
    add_rows (rows, "elements.md", name);
  if (!is_named (element, "clrawparse")) {
    add_rows (rows, "elements.md", "Shared properties");
    if (!is_named (element, "clconvertscale"))
      add_rows (rows, "elements.md", "Regions");
  }

  for (guint i = 0; i < count; i++) {
    if (!belongs_in_manual (specs[i]))
      continue;

    g_autofree gchar *start = start_of_row (element, specs[i]);
    fail_unless (
        g_ptr_array_find_with_equal_func (rows, start, starts_with, &index),
        "%s needs a row that starts: %s", name, start);
    g_ptr_array_remove_index (rows, index);
    check_flags (element, specs[i]);
  }
  if (rows->len > 0)
    fail ("%s has no such property: %s", name, (gchar *) rows->pdata[0]);
}

GST_START_TEST (test_tables_match_the_elements)
{
  GList *features =
      gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl");

  fail_unless (features != NULL);
  for (GList *link = features; link; link = link->next)
    check_element (GST_OBJECT_NAME (link->data));
  gst_plugin_feature_list_free (features);
}
GST_END_TEST;

GST_START_TEST (test_gallery_shows_every_effect)
{
  g_autofree gchar *page = read_page ("elements.md");
  g_autoptr (GstElement) element = gst_check_setup_element ("clconvolve");
  GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), "effect");
  const GEnumClass *effects = G_PARAM_SPEC_ENUM (spec)->enum_class;

  for (guint i = 0; i < effects->n_values; i++) {
    g_autofree gchar *link =
        g_strdup_printf ("(images/%s.jpg)", effects->values[i].value_nick);

    fail_unless (strstr (page, link), "The gallery lacks %s", link);
  }
}
GST_END_TEST;

static Suite *
properties_suite (void)
{
  Suite *suite = suite_create ("properties");
  TCase *tcase = tcase_create ("manual");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_tables_match_the_elements);
  tcase_add_test (tcase, test_gallery_shows_every_effect);
  return suite;
}

GST_CHECK_MAIN (properties);
