/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclusercode.h"

#include "gstclparams.h"
#include "runtime/gstclcache.h"

#define WRAPPER "kernel/filter.cl"
/* The file that the compiler is told of, whatever the real one's name. */
#define MARKER "user-code"

/* For offsets that are not plain numbers, and the most for those that are. */
#define USUAL_REACH 4
#define MAX_REACH 16

/* These take time in proportion to the text only if their patterns never read a
 * stretch twice, and if they are raw: PCRE checks UTF-8 anew for each match. */
static gboolean
matches (const gchar *pattern, const gchar *text)
{
  return g_regex_match_simple (
      pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static gchar *
remove_comments (const gchar *text)
{
  g_autoptr (GRegex) comment = g_regex_new (
      "//[^\\n]*|/\\*.*?(?:\\*/|\\z)", G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);

  return g_regex_replace_literal (comment, text, -1, 0, " ", 0, NULL);
}

/* The highest number that any group of @pattern matches, or -1. */
static gint
find_highest (const gchar *pattern, const gchar *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  gint highest = -1;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    for (gint i = 1; i < g_match_info_get_match_count (match); i++) {
      g_autofree gchar *digits = g_match_info_fetch (match, i);
      const gint number = (gint) g_ascii_strtoll (digits, NULL, 10);

      highest = MAX (highest, number);
    }
  }
  return highest;
}

#define NEIGHBOUR "\\b(?:at|previous)\\s*\\("
#define OFFSET "\\s*+[-+]?\\s*+(\\d{1,6})\\s*+"

static void
find_reads (GstClUserCode *self, const gchar *code)
{
  const gint plain = find_highest (NEIGHBOUR OFFSET "," OFFSET "\\)", code);
  const gboolean computed =
      matches (NEIGHBOUR "(?!" OFFSET "," OFFSET "\\))", code);

  self->reach = CLAMP (plain, computed ? USUAL_REACH : 0, MAX_REACH);
  self->reads_neighbours = self->reach > 0 || matches ("\\bsample\\b", code);
  self->reads_previous = matches ("\\bprevious\\b", code);
  self->reads_components = matches ("\\bcomponent\\b", code);
  self->highest_component =
      find_highest ("\\bcomponent\\s*\\(\\s*(\\d{1,6})\\s*\\)", code);
}

static gchar *
write_appendix (const GstClUserCode *self, gboolean is_expression)
{
  GString *text = g_string_new ("#define FOR_EACH_PARAM(X)");

  for (guint i = 0; self->params[i]; i++)
    g_string_append_printf (text, " X (%u, %s)", i, self->params[i]);
  g_string_append_printf (text, "\n%s#line 1 \"" MARKER "\"\n%s\n%s",
      is_expression ? "FILTER { return\n" : "", self->text,
      is_expression ? "; }\n" : "");
  return g_string_free (text, FALSE);
}

static gboolean
check_form (const gchar *code, gboolean is_expression, GError **error)
{
  /* The caches would not notice when the other file changes. */
  if (matches ("^\\h*+#\\h*+include\\b", code))
    return GST_CL_BAD_SETTING (
        error, "A kernel is one text, and cannot #include another");
  if (is_expression && matches (";\\s*\\S|\\bFILTER\\b", code))
    return GST_CL_BAD_SETTING (error,
        "This is more than one expression. Put statements in source, as "
        "FILTER { ... return ...; }");
  if (!is_expression && !matches ("\\bFILTER\\b", code))
    return GST_CL_BAD_SETTING (
        error, "There is no function FILTER { ... return ...; }");
  return TRUE;
}

GstClUserCode *
gst_cl_user_code_new (const gchar *origin, const gchar *text,
    gboolean is_expression, const GstStructure *params, GError **error)
{
  g_autoptr (GstClUserCode) self = g_atomic_rc_box_new0 (GstClUserCode);
  g_autofree gchar *code = remove_comments (text);

  if (!check_form (code, is_expression, error)) {
    g_prefix_error (error, "%s: ", origin);
    return NULL;
  }
  if (!(self->defaults = gst_cl_params_read_defaults (origin, text, error)) ||
      !(self->params =
              gst_cl_params_list (self->defaults, params, code, error)))
    return NULL;

  self->origin = g_strdup (origin);
  self->text = g_strdup (text);
  self->appendix = write_appendix (self, is_expression);
  find_reads (self, code);
  return g_steal_pointer (&self);
}

GstClUserCode *
gst_cl_user_code_ref (GstClUserCode *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
code_clear (gpointer data)
{
  GstClUserCode *self = data;

  g_free (self->origin);
  g_free (self->text);
  g_free (self->appendix);
  g_strfreev (self->params);
  gst_clear_structure (&self->defaults);
}

void
gst_cl_user_code_unref (GstClUserCode *self)
{
  g_atomic_rc_box_release_full (self, code_clear);
}

gboolean
gst_cl_user_code_equal (const GstClUserCode *a, const GstClUserCode *b)
{
  return a && b && (a == b || g_str_equal (a->appendix, b->appendix));
}

void
gst_cl_user_code_get_values (
    const GstClUserCode *self, const GstStructure *params, gfloat *values)
{
  for (guint i = 0; self->params[i]; i++) {
    if (!gst_cl_params_get (params, self->params[i], &values[i]))
      gst_cl_params_get (self->defaults, self->params[i], &values[i]);
  }
}

const gchar *
gst_cl_user_code_get_variant (const GstClUserCode *self, gint bits)
{
  /* Without the option, 0.5 * v would be slow on one device and fail on the
   * next. */
  g_autofree gchar *defines =
      g_strdup_printf ("-cl-single-precision-constant SRC_BITS=%d REACH=%d "
                       "READS_PREVIOUS=%d READS_COMPONENTS=%d",
          bits, self->reach, self->reads_previous, self->reads_components);

  return gst_cl_variant_new_with_code (
      WRAPPER, sizeof (KernelUser), defines, self->appendix);
}

/* PoCL puts the word "error" before the place, and other compilers after it.
 * NVIDIA's ignores #line, and counts from the start of all the source. */
#define PLACE \
  "(?:" MARKER "|(?<whole><kernel>)):(?<line>\\d+):\\d+(?: " \
  "<Spelling=[^>]*>)?: "
#define DIAGNOSTIC \
  "(?J)(?:error: " PLACE "|" PLACE "(?:fatal )?error: )(?<what>[^\\n]*)"

static gint
count_lines (const gchar *start, const gchar *end)
{
  gint count = 0;

  for (; start < end; start++)
    count += *start == '\n';
  return count;
}

static gint
count_lines_before_text (const GstClUserCode *self)
{
  return gst_cl_cache_count_lines (WRAPPER) +
      count_lines (self->appendix, strstr (self->appendix, "#line")) + 1;
}

void
gst_cl_user_code_explain (const GstClUserCode *self, GError *error)
{
  g_autoptr (GRegex) regex = g_regex_new (DIAGNOSTIC, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, error->message, 0, &match)) {
    g_prefix_error (&error, "%s: ", self->origin);
    return;
  }

  g_autofree gchar *digits = g_match_info_fetch_named (match, "line");
  g_autofree gchar *what = g_match_info_fetch_named (match, "what");
  g_autofree gchar *text = g_strchomp (g_strdup (self->text));
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_autofree gchar *whole = g_match_info_fetch_named (match, "whole");
  const gint64 named = g_ascii_strtoll (digits, NULL, 10) -
      (whole && *whole ? count_lines_before_text (self) : 0);
  /* What is missing at the end is noticed after the last line. */
  const guint line = (guint) CLAMP (named, 1, MAX (g_strv_length (lines), 1));

  g_free (error->message);
  error->message = g_strdup_printf ("%s:%u: %s, in \"%s\"", self->origin, line,
      what, *lines ? g_strstrip (lines[line - 1]) : "");
  error->domain = GST_LIBRARY_ERROR;
  error->code = GST_LIBRARY_ERROR_SETTINGS;
}
