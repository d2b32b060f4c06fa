/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclscan.h"

#include "plan/gstclop.h"

#define WORDS(list) " " list " "

/* By the macro of functions.clh that calls them. Those in capitals have a form
 * of their own there. */
#define FLOAT_FUNCTIONS \
  WORDS ("acos asin ATAN ATAN2 cbrt ceil copysign COS cosh degrees EXP EXP2 " \
         "exp10 fabs floor fma fmax fmin fmod FRACT hypot LOG LOG10 LOG2 mad " \
         "mix POW powr radians rint round rsqrt sign SIN sinh smoothstep " \
         "sqrt step tan tanh trunc")
#define ANY_FUNCTIONS WORDS ("ABS clamp max min")

#define TYPES "^(?:bool|void|u?(?:char|short|int|long)|half|float|double)\\d*$"
#define STATEMENTS \
  WORDS ("return else do case goto sizeof if elif ifdef ifndef defined undef")
/* What binds less tightly than < does. */
#define LOOSER \
  WORDS ("== != & ^ | && || ? : , ; = += -= *= /= %= &= |= ^= <<= >>= { }")
#define COMPARISONS WORDS ("< > <= >=")

static gboolean
is_among (const gchar *words, const gchar *token)
{
  g_autofree gchar *word = g_strconcat (" ", token, " ", NULL);

  return strstr (words, word) != NULL;
}

static gboolean
is_name (const gchar *token)
{
  return g_ascii_isalpha (*token) || *token == '_';
}

/* The length of the token at @at. Each space is one. */
static gsize
measure_token (const gchar *at)
{
  gsize length = 1;

  if (g_ascii_isalnum (*at) || *at == '_') {
    while (g_ascii_isalnum (at[length]) || at[length] == '_')
      length++;
  } else if (*at == '"' || *at == '\'') {
    while (at[length] && at[length] != *at && at[length] != '\n')
      length += 1 + (at[length] == '\\' && at[length + 1]);
    length += at[length] == *at;
  } else if (strchr ("<>=!&|^+-*/%", *at)) {
    length += (at[1] == *at && strchr ("<>&|+-", *at)) ||
        (*at == '-' && at[1] == '>');
    length += at[length] == '=';
  }
  return length;
}

static gint
find_line (const gchar *text, const gchar *at)
{
  gint line = 1;

  for (; text < at; text++)
    line += *text == '\n';
  return line;
}

static gboolean
refuse (const gchar *origin, const gchar *text, const gchar *at,
    const gchar *why, GError **error)
{
  return GST_CL_BAD_SETTING (
      error, "%s:%d: %s", origin, find_line (text, at), why);
}

/* A backslash at its end joins the next line to it, unless that is a comment
 * too. */
static gboolean
swallows_code (const gchar *start, const gchar *end)
{
  const gchar *last = end - 1;

  while (last > start && g_ascii_isspace (*last))
    last--;
  return *last == '\\' &&
      !(*end && g_str_has_prefix (end + 1 + strspn (end + 1, " \t"), "//"));
}

static gchar *
remove_comments (const gchar *origin, const gchar *text, GError **error)
{
  g_autoptr (GString) bare = g_string_new (NULL);

  for (const gchar *at = text, *end; *at; at = end) {
    end = at + measure_token (at);
    if (at[0] == '/' && at[1] == '/') {
      end = at + strcspn (at, "\n");
      if (swallows_code (at, end) &&
          !refuse (origin, text, at,
              "This comment ends in a backslash, which makes the next line a "
              "part of it",
              error))
        return NULL;
    } else if (at[0] == '/' && at[1] == '*') {
      end = strstr (at + 2, "*/");
      if (!end &&
          !refuse (origin, text, at, "This comment is not closed", error))
        return NULL;
      /* A macro goes on over the lines of a comment. */
      g_string_append_c (bare, ' ');
      for (end += 2; at < end; at++)
        g_string_append (bare, *at == '\n' ? "\\\n" : "");
    } else {
      g_string_append_len (bare, at, end - at);
    }
  }
  return g_string_free (g_steal_pointer (&bare), FALSE);
}

/* What holds between one pair of brackets. */
typedef struct
{
  gboolean declares; /* so a name after a comma is new too */
  gboolean compares;
} Level;

static gboolean
is_call (const gchar *after)
{
  return after[strspn (after, " \t\r\n")] == '(';
}

static void
note_name (GstClScan *self, const gchar *name, const gchar *before,
    const gchar *after, Level *level)
{
  const gboolean is_macro = g_str_equal (before, "define");
  const gboolean follows_type =
      is_name (before) && !is_macro && !is_among (STATEMENTS, before);

  g_hash_table_add (self->mentioned, g_strdup (name));
  level->declares |= follows_type;
  if (is_macro || follows_type || (level->declares && *before == ',')) {
    g_hash_table_add (self->declared, g_strdup (name));
    if (is_macro || is_call (after))
      g_hash_table_add (self->functions, g_strdup (name));
  }
}

gboolean
gst_cl_scan_init (
    GstClScan *self, const gchar *origin, const gchar *text, GError **error)
{
  g_autoptr (GArray) levels =
      g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Level)), 1);
  g_autoptr (GRegex) types = g_regex_new (TYPES, G_REGEX_RAW, 0, NULL);
  g_autofree gchar *before = g_strdup ("");
  gboolean in_directive = FALSE;

  *self = (GstClScan){ remove_comments (origin, text, error),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };

  for (const gchar *at = self->bare, *end; at && *at; at = end) {
    const gboolean ends_directive =
        in_directive && *at == '\n' && at[-1] != '\\';
    Level *level = &g_array_index (levels, Level, levels->len - 1);

    end = at + measure_token (at);
    in_directive = (in_directive || *at == '#') && !ends_directive;
    if ((g_ascii_isspace (*at) && !ends_directive) || *at == '\\' ||
        (*at == '*' && is_name (before) &&
            g_regex_match (types, before, 0, NULL)))
      continue;

    g_autofree gchar *token =
        ends_directive ? g_strdup (";") : g_strndup (at, end - at);
    if (is_name (token))
      note_name (self, token, before, end, level);
    if (is_among (COMPARISONS, token) && level->compares)
      return refuse (origin, self->bare, at,
          "Comparisons do not chain. For a < b < c, write a < b && b < c",
          error);
    level->compares = is_among (COMPARISONS, token) ||
        (level->compares && !is_among (LOOSER, token));
    level->declares &= !strchr (";{", *token);
    if (strchr ("([", *token) || (strchr (")]", *token) && levels->len > 1))
      g_array_set_size (levels, levels->len + (strchr ("([", *token) ? 1 : -1));

    /* A macro's name is no type. */
    const gboolean was_macro = g_str_equal (before, "define");
    g_free (before);
    before = was_macro ? g_strdup ("") : g_steal_pointer (&token);
  }
  return self->bare != NULL;
}

void
gst_cl_scan_clear (GstClScan *self)
{
  g_free (self->bare);
  g_clear_pointer (&self->mentioned, g_hash_table_unref);
  g_clear_pointer (&self->declared, g_hash_table_unref);
  g_clear_pointer (&self->functions, g_hash_table_unref);
}

gboolean
gst_cl_scan_uses (const GstClScan *self, const gchar *name)
{
  return g_hash_table_contains (self->mentioned, name) &&
      !g_hash_table_contains (self->declared, name);
}

/* Counts the arguments of each call, by where its bracket opens. */
static GHashTable *
count_arguments (const gchar *text)
{
  GHashTable *counts = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();

  for (const gchar *at = text; *at; at += measure_token (at)) {
    gpointer last = open->len > 0 ? open->pdata[open->len - 1] : NULL;

    if (*at == '(')
      g_ptr_array_add (open, (gpointer) at);
    if (*at == ')' && last)
      g_ptr_array_set_size (open, (gint) open->len - 1);
    if (*at == ',' && last)
      g_hash_table_insert (counts, last,
          GINT_TO_POINTER (
              GPOINTER_TO_INT (g_hash_table_lookup (counts, last)) + 1));
  }
  return counts;
}

gchar *
gst_cl_scan_rewrite (const GstClScan *self)
{
  g_autoptr (GHashTable) commas = count_arguments (self->bare);
  GString *text = g_string_new (NULL);

  for (const gchar *at = self->bare, *end; *at; at = end) {
    end = at + measure_token (at);

    const gchar *bracket =
        g_ascii_islower (*at) ? end + strspn (end, " \t") : at;
    g_autofree gchar *name =
        bracket > at && *bracket == '(' ? g_strndup (at, end - at) : NULL;
    g_autofree gchar *capitals = name ? g_ascii_strup (name, -1) : NULL;
    const gint count =
        1 + GPOINTER_TO_INT (g_hash_table_lookup (commas, bracket));
    const gboolean is_own =
        name && is_among (FLOAT_FUNCTIONS ANY_FUNCTIONS, capitals);

    /* fract (x, &whole) is OpenCL's own. */
    if (!name || !(is_own || is_among (FLOAT_FUNCTIONS ANY_FUNCTIONS, name)) ||
        g_hash_table_contains (self->functions, name) ||
        count > (g_str_equal (name, "fract") ? 1 : 3)) {
      g_string_append_len (text, at, end - at);
      continue;
    }
    g_string_append_printf (text, "%s%d_ (%s%s, ",
        is_among (ANY_FUNCTIONS, is_own ? capitals : name) ? "ANY" : "FLOAT",
        count, is_own ? capitals : name, is_own ? "_" : "");
    end = bracket + 1;
  }
  return g_string_free (text, FALSE);
}
