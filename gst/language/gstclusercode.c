/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclusercode.h"

#include "gstclparams.h"
#include "gstclscan.h"
#include "runtime/gstclcache.h"

#define WRAPPER(code) \
  ((code)->is_pixel ? "language/pixel.cl" : "language/filter.cl")
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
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

/* A bit for each number that any group of @pattern matches; the last bit for
 * any higher. */
static guint64
find_numbers (const gchar *pattern, const gchar *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  guint64 numbers = 0;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    for (gint i = 1; i < g_match_info_get_match_count (match); i++) {
      g_autofree gchar *digits = g_match_info_fetch (match, i);
      const guint64 number = g_ascii_strtoull (digits, NULL, 10);

      numbers |= G_GUINT64_CONSTANT (1) << MIN (number, 63);
    }
  }
  return numbers;
}

static gint
find_highest (guint64 numbers)
{
  gint highest = -1;

  for (; numbers; numbers >>= 1)
    highest++;
  return highest;
}

#define NEIGHBOUR "\\b(?:(?:at|previous)\\s*\\(|input_at\\s*\\([^,()]*+,)"
#define OFFSET "\\s*+[-+]?\\s*+(\\d{1,6})\\s*+"

static void
find_reads (GstClUserCode *self, const GstClScan *scan, gboolean may_have_state)
{
  static const gchar *const others[] = { "c", "black", "white", "at",
    "previous", "sample", "component", "state", "input", "input_at" };
  const gchar *code = scan->bare;
  const gint plain =
      find_highest (find_numbers (NEIGHBOUR OFFSET "," OFFSET "\\)", code));
  const gboolean computed =
      matches (NEIGHBOUR "(?!" OFFSET "," OFFSET "\\))", code);

  self->reach = CLAMP (plain, computed ? USUAL_REACH : 0, MAX_REACH);
  self->reads_previous = g_hash_table_contains (scan->mentioned, "previous");
  self->reads_between = g_hash_table_contains (scan->mentioned, "sample");
  self->reads_components =
      g_hash_table_contains (scan->mentioned, "component") && !self->is_pixel;
  self->has_state = may_have_state && gst_cl_scan_uses (scan, "state");
  self->highest_component = find_highest (
      find_numbers ("\\bcomponent\\s*\\(\\s*(\\d{1,6})\\s*\\)", code));
  self->input_names = gst_cl_scan_uses (scan, "input") |
      gst_cl_scan_uses (scan, "input_at") << 1;
  if (self->input_names)
    self->named_inputs =
        find_numbers ("\\binput(?:_at)?\\s*\\(\\s*+(\\d{1,6})\\s*+[,)]", code);
  self->reads_neighbours = self->reach > 0 || self->input_names & 2 ||
      g_hash_table_contains (scan->mentioned, "sample");

  self->is_brightness = g_hash_table_contains (scan->mentioned, "v");
  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    self->is_brightness &= !gst_cl_scan_uses (scan, others[i]) ||
        (g_str_equal (others[i], "state") && !self->has_state);
}

static gchar *
write_appendix (
    const GstClUserCode *self, const GstClScan *scan, GstClTextKind kind)
{
  static const gchar *const heads[] = { "", "FILTER { return\n",
    "PIXEL { return\n" };
  g_autofree gchar *code = gst_cl_scan_rewrite (scan);
  GString *text = g_string_new ("#define FOR_EACH_PARAM_(X_)");

  for (guint i = 0; self->params[i]; i++)
    g_string_append_printf (text, " X_ (%u, %s)", i, self->params[i]);
  g_string_append_printf (text, "\n%s#line 1 \"" MARKER "\"\n%s\n%s",
      heads[kind], code, kind ? "; }\n" : "");
  return g_string_free (text, FALSE);
}

static gboolean
check_form (const GstClScan *scan, GstClTextKind kind, GError **error)
{
  const gboolean has_filter = g_hash_table_contains (scan->mentioned, "FILTER"),
                 has_pixel = gst_cl_scan_uses (scan, "PIXEL");

  /* The caches would not notice when the other file changes. */
  if (matches ("^\\h*+#\\h*+include\\b", scan->bare))
    return GST_CL_BAD_SETTING (
        error, "A kernel is one text, and cannot #include another");
  if (kind != GST_CL_TEXT_SOURCE &&
      (has_filter || matches (";\\s*\\S|\\bPIXEL\\s*\\{", scan->bare)))
    return GST_CL_BAD_SETTING (error,
        "This is more than one expression. Put statements in source, as "
        "%s { ... return ...; }",
        kind == GST_CL_TEXT_PIXEL ? "PIXEL" : "FILTER");
  if (kind == GST_CL_TEXT_SOURCE && !has_filter && !has_pixel)
    return GST_CL_BAD_SETTING (error,
        "There is no function FILTER { ... return ...; } or PIXEL { ... }");
  if (has_filter && matches ("\\bPIXEL\\s*\\{", scan->bare) && has_pixel)
    return GST_CL_BAD_SETTING (
        error, "A kernel has a FILTER or a PIXEL, but not both");
  return TRUE;
}

GstClUserCode *
gst_cl_user_code_new (const gchar *origin, const gchar *text,
    GstClTextKind kind, const GstStructure *params, GError **error)
{
  g_autoptr (GstClUserCode) self = g_atomic_rc_box_new0 (GstClUserCode);
  g_auto (GstClScan) scan = { 0 };

  if (g_str_has_prefix (text, BYTE_ORDER_MARK))
    text += strlen (BYTE_ORDER_MARK);
  if (!gst_cl_scan_init (&scan, origin, text, error))
    return NULL;
  if (!check_form (&scan, kind, error)) {
    g_prefix_error (error, "%s: ", origin);
    return NULL;
  }
  if (!(self->defaults = gst_cl_params_read_defaults (
            origin, text, &self->components, error)) ||
      !(self->params = gst_cl_params_list (
            self->defaults, params, scan.mentioned, error)))
    return NULL;

  self->origin = g_strdup (origin);
  self->text = g_strdup (text);
  self->is_pixel = kind == GST_CL_TEXT_PIXEL ||
      (kind == GST_CL_TEXT_SOURCE &&
          !g_hash_table_contains (scan.mentioned, "FILTER"));
  self->appendix = write_appendix (self, &scan, kind);
  find_reads (self, &scan,
      !g_strv_contains ((const gchar *const *) self->params, "state"));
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
gst_cl_user_code_get_variant (const GstClUserCode *self, const gchar *words)
{
  /* Without the option, 0.5 * v would be slow on one device and fail on the
   * next. */
  g_autofree gchar *all = g_strdup_printf (
      "-cl-single-precision-constant REACH=%d READS_PREVIOUS=%d "
      "READS_BETWEEN=%d READS_COMPONENTS=%d READS_INPUTS=%u HAS_STATE=%d %s",
      self->reach, self->reads_previous, self->reads_between,
      self->reads_components, self->input_names, self->has_state, words);

  return gst_cl_variant_new_with_code (WRAPPER (self),
      self->is_pixel ? sizeof (KernelUserPixel) : sizeof (KernelUser), all,
      self->appendix);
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
  return gst_cl_cache_count_lines (WRAPPER (self)) +
      count_lines (self->appendix, strstr (self->appendix, "#line")) + 1;
}

static const gchar *
reword (const gchar *what)
{
  if (strstr (what, "'place_'"))
    return "at, previous, sample, component, input and state exist only inside "
           "FILTER or PIXEL, so hand a helper function the values that it "
           "needs";
  if (strstr (what, "result unused") || strstr (what, "has no effect"))
    return "a value is computed and dropped, as by a comma in place of a "
           "decimal point";
  if (strstr (what, "function-like macro invocation"))
    return "a call has the wrong number of arguments";
  return what;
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
      reword (what), *lines ? g_strstrip (lines[line - 1]) : "");
  error->domain = GST_LIBRARY_ERROR;
  error->code = GST_LIBRARY_ERROR_SETTINGS;
}
