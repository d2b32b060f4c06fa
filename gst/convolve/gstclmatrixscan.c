/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmatrixscan.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define OPENING_BRACKETS "[{("
#define CLOSING_BRACKETS "]})"
#define WORD_ENDS " \n,;|" OPENING_BRACKETS CLOSING_BRACKETS
#define NAME G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._"
#define MINUS_SIGN 0x2212
#define EN_DASH 0x2013 /* what word processors make of a minus */
#define BYTE_ORDER_MARK 0xfeff
#define ZERO_WIDTH_SPACE 0x200b
#define MAX_DEPTH 2
#define MAX_QUOTED_CHARACTERS 24

#define SKIP(at, set) ((at) + strspn (at, set))
#define FAIL(scanner, ...) gst_cl_matrix_fail ((scanner)->scan, __VA_ARGS__)

typedef struct
{
  GstClMatrixScan *scan;
  gchar *at;
  /* The tap to come, whose gap is being gathered. */
  GstClScannedTap *tap;
  /* A comma that followed no tap, if the row has had one. */
  const gchar *spare_comma;
  /* The "(" of "array(", while it is open. */
  const gchar *call;
  const gchar *open_brackets[MAX_DEPTH];
  guint depth;
  gboolean bracket_is_empty;
} Scanner;

static gchar
to_ascii (const gchar *at)
{
  gunichar character = g_utf8_get_char (at);
  GUnicodeBreakType type = g_unichar_break_type (character);

  if (type == G_UNICODE_BREAK_LINE_FEED || type == G_UNICODE_BREAK_NEXT_LINE ||
      type == G_UNICODE_BREAK_MANDATORY || (*at == '\r' && at[1] != '\n'))
    return '\n';
  if (g_unichar_isspace (character) || character == BYTE_ORDER_MARK ||
      character == ZERO_WIDTH_SPACE)
    return ' ';
  if (character == MINUS_SIGN || character == EN_DASH)
    return '-';
  return character < 0x80 ? *at : '?';
}

gboolean
gst_cl_matrix_fail (
    const GstClMatrixScan *scan, const gchar *place, const gchar *format, ...)
{
  g_autofree gchar *cause = NULL;
  guint line = 1, column = 1;
  va_list arguments;

  for (const gchar *at = scan->ascii; at < place; at++) {
    line += *at == '\n';
    column = *at == '\n' ? 1 : column + 1;
  }

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (scan->error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
      "%s (line %u, column %u)", cause, line, column);
  return FALSE;
}

static gboolean
refuse_word (const Scanner *scanner, const gchar *reason)
{
  glong start = scanner->at - scanner->scan->ascii;
  glong length = strcspn (scanner->at, WORD_ENDS);
  g_autofree gchar *word = g_utf8_substring (
      scanner->scan->text, start, start + MIN (length, MAX_QUOTED_CHARACTERS));

  return FAIL (scanner, scanner->at, "\"%s\" %s", word, reason);
}

static const gchar *
explain_stray_word (const gchar *word)
{
  if (g_ascii_strncasecmp (SKIP (word, "+-"), "nan", 3) == 0)
    return "is not a number; taps cannot be NaN";
  if (g_ascii_strncasecmp (SKIP (word, "+-"), "inf", 3) == 0)
    return "is not a number; taps must be finite";
  if (strchr ("*/\\", *word))
    return "is not a number; end a row with \";\", and scale a matrix with the "
           "divisor property";
  if (g_str_has_prefix (word, "..."))
    return "stands for taps that were left out; print the whole matrix";
  if (*word == '"' && *SKIP (word + 1, G_CSET_DIGITS "+-") == ',')
    return "starts what looks like a decimal comma; use a decimal point";
  return "is not a number";
}

/* Sets @end and @value only if there is a decimal number at @at. */
static gboolean
read_decimal (const gchar *at, gchar **end, gdouble *value)
{
  gchar *parsed;
  gdouble number = g_ascii_strtod (at, &parsed);

  if (parsed == at || parsed > SKIP (at, G_CSET_DIGITS "+-.eE"))
    return FALSE;
  *end = parsed;
  *value = number;
  return TRUE;
}

static gboolean
scan_tap (Scanner *scanner)
{
  GstClMatrixScan *scan = scanner->scan;
  /* Spreadsheets may quote each cell. */
  gboolean quoted = *scanner->at == '"';
  gdouble numerator, denominator = 1;
  gchar *end;

  if (!read_decimal (scanner->at + quoted, &end, &numerator))
    return refuse_word (scanner, explain_stray_word (scanner->at));
  if (*SKIP (end, " ") == '/')
    read_decimal (SKIP (SKIP (end, " ") + 1, " "), &end, &denominator);
  if ((quoted && *end != '"') || !strchr (WORD_ENDS, end[quoted]))
    return refuse_word (scanner, explain_stray_word (scanner->at));

  if (denominator == 0)
    return refuse_word (scanner,
        "is divided by zero; \"/\" makes a fraction, and \";\" ends a row");
  if (!(fabs (numerator / denominator) <= FLT_MAX))
    return refuse_word (scanner, "is too large for a float");
  if (scanner->spare_comma)
    return FAIL (
        scanner, scanner->spare_comma, "a tap is missing before a comma");
  if (scan->n_taps > 0 && scanner->depth != scan->depth)
    return refuse_word (
        scanner, "is not inside as many brackets as the taps before it");
  if (scan->n_taps == GST_CL_MATRIX_MAX_TAPS)
    return FAIL (scanner, scanner->at, "there are more than %d taps",
        GST_CL_MATRIX_MAX_TAPS);

  scanner->tap->value = numerator / denominator;
  scanner->tap->start = scanner->at;
  scanner->tap->end = scanner->at = end + quoted;
  scanner->tap = &scan->taps[++scan->n_taps];
  scanner->bracket_is_empty = FALSE;
  scan->depth = scanner->depth;
  return TRUE;
}

static void
end_row (Scanner *scanner, guint separator)
{
  /* Empty cells at the end of a row are harmless. */
  scanner->tap->gap &= ~(GST_CL_GAP_COMMA | GST_CL_GAP_SPARE_SEMICOLON);
  scanner->tap->gap |= separator;
  scanner->spare_comma = NULL;
}

static gboolean
open_bracket (Scanner *scanner)
{
  if (scanner->depth == MAX_DEPTH)
    return FAIL (scanner, scanner->at,
        "brackets are nested three deep, but a matrix has two dimensions");

  scanner->open_brackets[scanner->depth++] = scanner->at++;
  scanner->bracket_is_empty = TRUE;
  end_row (scanner, GST_CL_GAP_BRACKET);
  return TRUE;
}

/* Skips the ", dtype=float32)" or ")" that ends "array([...]". */
static gboolean
close_call (Scanner *scanner)
{
  gchar *at = SKIP (scanner->at, " \n");

  if (*at == ',') {
    at = SKIP (at + 1, " \n");
    if (g_ascii_isalpha (*at))
      at += strcspn (at, ",;" OPENING_BRACKETS CLOSING_BRACKETS);
  }
  if (*at != ')')
    return FAIL (scanner, scanner->call, "\"(\" is not closed after the taps");

  scanner->at = at + 1;
  scanner->call = NULL;
  return TRUE;
}

static gboolean
close_bracket (Scanner *scanner)
{
  gsize kind = strchr (CLOSING_BRACKETS, *scanner->at) - CLOSING_BRACKETS;

  if (scanner->depth == 0 ||
      *scanner->open_brackets[scanner->depth - 1] != OPENING_BRACKETS[kind])
    return FAIL (scanner, scanner->at, "the bracket \"%c\" closes no \"%c\"",
        *scanner->at, OPENING_BRACKETS[kind]);
  if (scanner->bracket_is_empty)
    return FAIL (scanner, scanner->at, "there are no taps in the brackets");

  scanner->at++;
  scanner->depth--;
  end_row (scanner, GST_CL_GAP_BRACKET);
  return scanner->depth > 0 || !scanner->call || close_call (scanner);
}

static gboolean
scan_next (Scanner *scanner)
{
  gchar *at = scanner->at;
  guint *gap = &scanner->tap->gap;
  gboolean follows_tap = scanner->scan->n_taps > 0 &&
      !(*gap & ~(GST_CL_GAP_SPACE | GST_CL_GAP_BAR));
  gboolean follows_row =
      (*gap & GST_CL_GAP_BRACKET) && !scanner->bracket_is_empty;
  /* NumPy wraps long rows, so in its notation only brackets end a row. */
  gboolean rows_may_wrap = scanner->call || scanner->depth == MAX_DEPTH;

  if (strchr (OPENING_BRACKETS, *at))
    return open_bracket (scanner);
  if (strchr (CLOSING_BRACKETS, *at))
    return close_bracket (scanner);

  if (*at == ' ' || (*at == '\n' && rows_may_wrap)) {
    *gap |= GST_CL_GAP_SPACE;
  } else if (*at == '|') {
    *gap |= GST_CL_GAP_BAR;
  } else if (*at == '\n') {
    end_row (scanner, GST_CL_GAP_LINE_END);
  } else if (*at == ';') {
    end_row (scanner,
        GST_CL_GAP_SEMICOLON | (follows_tap ? 0 : GST_CL_GAP_SPARE_SEMICOLON));
  } else if (*at == ',') {
    if (!follows_tap && !follows_row && !scanner->spare_comma)
      scanner->spare_comma = at;
    *gap |= GST_CL_GAP_COMMA;
  } else if (g_str_has_prefix (at, "...") && *SKIP (at + 3, " ") == '\n' &&
      scanner->scan->depth < MAX_DEPTH) {
    /* MATLAB continues a row so; deeper down, NumPy has left rows out. */
    at = SKIP (at + 3, " \n") - 1;
    *gap |= GST_CL_GAP_SPACE;
  } else {
    return scan_tap (scanner);
  }
  scanner->at = at + 1;
  return TRUE;
}

/* Skips what is often pasted along with a matrix: "kernel =", then either
 * "np.array(" or the quotes round it. */
static void
skip_wrapping (Scanner *scanner)
{
  gchar *at = SKIP (scanner->scan->ascii, " \n");
  gchar *equals = SKIP (SKIP (at, NAME), " "), *partner;
  g_autofree gchar *name = NULL;

  if (g_ascii_isalpha (*at) && *equals == '=')
    at = SKIP (equals + 1, " \n");

  name = g_strndup (at, strspn (at, NAME));
  if (g_ascii_isalpha (*at) && at[strlen (name)] == '(' &&
      (g_str_has_suffix (name, "array") || g_str_has_suffix (name, "matrix"))) {
    scanner->call = at + strlen (name);
    at += strlen (name) + 1;
  } else if ((*at == '"' || *at == '\'') && (partner = strchr (at + 1, *at)) &&
      *SKIP (partner + 1, " \n") == '\0') {
    *partner = '\0';
    at++;
  }
  scanner->at = at;
}

gboolean
gst_cl_matrix_scan (GstClMatrixScan *scan, const gchar *text, GError **error)
{
  Scanner scanner = { .scan = scan, .tap = scan->taps };
  const gchar *end, *unclosed;
  gboolean is_utf8 = g_utf8_validate (text, -1, &end);
  gchar *out = scan->ascii = g_malloc0 (end - text + 1);

  /* A byte order mark takes up no column. */
  scan->text =
      g_str_has_prefix (text, "\ufeff") ? g_utf8_next_char (text) : text;
  scan->error = error;
  for (const gchar *at = scan->text; at < end; at = g_utf8_next_char (at))
    *out++ = to_ascii (at);
  if (!is_utf8)
    return FAIL (
        &scanner, out, "the byte 0x%02x is not UTF-8 text", (guchar) *end);

  skip_wrapping (&scanner);
  while (*scanner.at)
    if (!scan_next (&scanner))
      return FALSE;

  unclosed = scanner.depth > 0 ? scanner.open_brackets[scanner.depth - 1]
                               : scanner.call;
  if (unclosed)
    return FAIL (
        &scanner, unclosed, "the bracket \"%c\" is never closed", *unclosed);
  return scan->n_taps > 0 || FAIL (&scanner, scanner.at, "there are no taps");
}
