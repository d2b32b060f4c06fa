/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmatrixscan.h"

#include "gstclmatrix.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"
#define OPENING_BRACKETS "[{("
#define CLOSING_BRACKETS "]})"
#define MINUS_SIGN 0x2212
#define EN_DASH 0x2013 /* what word processors make of a minus */
#define BYTE_ORDER_MARK 0xfeff
#define ZERO_WIDTH_SPACE 0x200b
#define MAX_DEPTH 2
#define MAX_QUOTED_CHARACTERS 24

typedef struct
{
  const gchar *text;
  const gchar *at;
  GError **error;
  GArray *taps;
  guint gap;
  /* A comma that followed no tap, if the row has had one. */
  const gchar *spare_comma;
  /* The quote round the whole matrix, and the "(" of "array(", while open. */
  const gchar *quote;
  const gchar *call;
  const gchar *open_brackets[MAX_DEPTH];
  guint depth;
  guint tap_depth;
  gboolean bracket_is_empty;
} Scanner;

#define FAIL(scanner, place, ...) \
  gst_cl_matrix_fail ((scanner)->error, (scanner)->text, place, __VA_ARGS__)

static gboolean
is_one_of (gchar character, const gchar *set)
{
  return character != '\0' && strchr (set, character) != NULL;
}

static gboolean
is_line_end (const gchar *at)
{
  GUnicodeBreakType type = g_unichar_break_type (g_utf8_get_char (at));

  return type == G_UNICODE_BREAK_LINE_FEED ||
      type == G_UNICODE_BREAK_CARRIAGE_RETURN ||
      type == G_UNICODE_BREAK_NEXT_LINE || type == G_UNICODE_BREAK_MANDATORY;
}

static gboolean
is_blank (const gchar *at)
{
  gunichar character = g_utf8_get_char (at);

  return !is_line_end (at) &&
      (g_unichar_isspace (character) || character == BYTE_ORDER_MARK ||
          character == ZERO_WIDTH_SPACE);
}

static const gchar *
skip_blanks (const gchar *at)
{
  while (is_blank (at))
    at = g_utf8_next_char (at);
  return at;
}

static const gchar *
skip_blanks_and_line_ends (const gchar *at)
{
  while (is_blank (at) || is_line_end (at))
    at = g_utf8_next_char (at);
  return at;
}

/* Skips a name such as "kernel" or "np.array". */
static const gchar *
skip_name (const gchar *at)
{
  if (g_ascii_isalpha (*at))
    while (g_ascii_isalnum (*at) || is_one_of (*at, "._"))
      at++;
  return at;
}

static gboolean
ends_word (const gchar *at)
{
  return *at == '\0' || is_blank (at) || is_line_end (at) ||
      is_one_of (*at, ",;|" OPENING_BRACKETS CLOSING_BRACKETS);
}

gboolean
gst_cl_matrix_fail (GError **error, const gchar *text, const gchar *place,
    const gchar *format, ...)
{
  g_autofree gchar *cause = NULL;
  guint line = 1, column = 1;
  va_list arguments;

  for (const gchar *at = text; at < place; at = g_utf8_next_char (at)) {
    if (is_line_end (at) && !g_str_has_prefix (at, "\r\n")) {
      line++;
      column = 1;
    } else if (g_utf8_get_char (at) != BYTE_ORDER_MARK) {
      column++;
    }
  }

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
      "%s (line %u, column %u)", cause, line, column);
  return FALSE;
}

static gboolean
refuse_word (Scanner *scanner, const gchar *start, const gchar *reason)
{
  const gchar *end = g_utf8_next_char (start);

  for (guint n = 1; n < MAX_QUOTED_CHARACTERS && !ends_word (end); n++)
    end = g_utf8_next_char (end);
  return FAIL (
      scanner, start, "\"%.*s\" %s", (gint) (end - start), start, reason);
}

static const gchar *
copy_sign (const gchar *at, GString *ascii)
{
  gunichar sign = g_utf8_get_char (at);

  if (sign == '-' || sign == MINUS_SIGN || sign == EN_DASH)
    g_string_append_c (ascii, '-');
  else if (sign != '+')
    return at;
  return g_utf8_next_char (at);
}

static const gchar *
copy_span (const gchar *at, const gchar *set, GString *ascii)
{
  gsize length = strspn (at, set);

  g_string_append_len (ascii, at, length);
  return at + length;
}

/* Returns the end of the decimal number at @at, or NULL if there is none. */
static const gchar *
read_decimal (const gchar *at, gdouble *value)
{
  g_autoptr (GString) ascii = g_string_new (NULL);
  gchar *parsed;

  at = copy_span (copy_sign (at, ascii), DIGITS ".", ascii);
  if (is_one_of (*at, "eE")) {
    g_string_append_c (ascii, 'e');
    at = copy_span (copy_sign (at + 1, ascii), DIGITS, ascii);
  }
  *value = g_ascii_strtod (ascii->str, &parsed);
  return ascii->len > 0 && *parsed == '\0' ? at : NULL;
}

/* As read_decimal(), for a decimal or a fraction. */
static const gchar *
read_number (const gchar *at, gdouble *numerator, gdouble *denominator)
{
  *denominator = 1;
  at = read_decimal (at, numerator);
  if (at && *skip_blanks (at) == '/')
    return read_decimal (skip_blanks (skip_blanks (at) + 1), denominator);
  return at;
}

static const gchar *
explain_stray_word (const gchar *word)
{
  const gchar *name = word + strspn (word, "+-");

  if (g_ascii_strncasecmp (name, "nan", 3) == 0)
    return "is not a number; taps cannot be NaN";
  if (g_ascii_strncasecmp (name, "inf", 3) == 0)
    return "is not a number; taps must be finite";
  if (is_one_of (*word, "*/"))
    return "is not a number; scale a matrix with the divisor property";
  if (g_str_has_prefix (word, "..."))
    return "stands for taps that were left out; print the whole matrix";
  if (*word == '"' && word[1 + strspn (word + 1, DIGITS "+-")] == ',')
    return "starts what looks like a decimal comma; use a decimal point";
  return "is not a number";
}

static gboolean
scan_tap (Scanner *scanner)
{
  /* Spreadsheets may quote each cell. */
  gboolean quoted = *scanner->at == '"';
  GstClScannedTap tap = { .start = scanner->at, .gap = scanner->gap };
  gdouble numerator, denominator;

  tap.end = read_number (tap.start + quoted, &numerator, &denominator);
  if (tap.end && quoted)
    tap.end = *tap.end == '"' ? tap.end + 1 : NULL;
  if (!tap.end ||
      !(ends_word (tap.end) || (scanner->quote && *tap.end == *scanner->quote)))
    return refuse_word (scanner, tap.start, explain_stray_word (tap.start));

  if (denominator == 0)
    return refuse_word (scanner, tap.start, "is divided by zero");
  tap.value = numerator / denominator;
  if (!(fabs (tap.value) <= FLT_MAX))
    return refuse_word (scanner, tap.start, "is too large for a float");
  if (scanner->spare_comma)
    return FAIL (
        scanner, scanner->spare_comma, "a tap is missing before a comma");
  if (scanner->taps->len > 0 && scanner->depth != scanner->tap_depth)
    return refuse_word (scanner, tap.start,
        "is not inside as many brackets as the taps before it");
  if (scanner->taps->len == GST_CL_MATRIX_MAX_TAPS)
    return FAIL (scanner, tap.start, "there are more than %d taps",
        GST_CL_MATRIX_MAX_TAPS);

  g_array_append_val (scanner->taps, tap);
  scanner->at = tap.end;
  scanner->gap = 0;
  scanner->tap_depth = scanner->depth;
  scanner->bracket_is_empty = FALSE;
  return TRUE;
}

static void
end_row (Scanner *scanner, GstClGap separator)
{
  /* Empty cells at the end of a row are harmless. */
  scanner->gap &= ~(GST_CL_GAP_COMMA | GST_CL_GAP_SPARE_SEMICOLON);
  scanner->gap |= separator;
  scanner->spare_comma = NULL;
}

static gboolean
follows_tap (const Scanner *scanner)
{
  return scanner->taps->len > 0 && (scanner->gap & ~GST_CL_GAP_SPACE) == 0;
}

static void
scan_semicolon (Scanner *scanner)
{
  gboolean is_spare = !follows_tap (scanner);

  end_row (scanner, GST_CL_GAP_SEMICOLON);
  if (is_spare)
    scanner->gap |= GST_CL_GAP_SPARE_SEMICOLON;
}

static void
scan_comma (Scanner *scanner)
{
  gboolean follows_row =
      (scanner->gap & GST_CL_GAP_BRACKET) && !scanner->bracket_is_empty;

  if (!follows_tap (scanner) && !follows_row && !scanner->spare_comma)
    scanner->spare_comma = scanner->at;
  scanner->gap |= GST_CL_GAP_COMMA;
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
  const gchar *at = skip_blanks_and_line_ends (scanner->at);

  if (*at == ',') {
    at = skip_blanks_and_line_ends (at + 1);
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

/* NumPy wraps long rows, so in its notation only brackets end a row. */
static gboolean
rows_may_wrap (const Scanner *scanner)
{
  return scanner->call || scanner->depth == MAX_DEPTH;
}

/* MATLAB continues a row after "..."; NumPy prints that, alone on a line
 * between bracketed rows, for rows that it leaves out. */
static gboolean
at_continuation (const Scanner *scanner)
{
  return g_str_has_prefix (scanner->at, "...") &&
      is_line_end (skip_blanks (scanner->at + 3)) &&
      scanner->tap_depth < MAX_DEPTH;
}

static gboolean
scan_next (Scanner *scanner)
{
  const gchar *at = scanner->at;

  if (is_one_of (*at, OPENING_BRACKETS))
    return open_bracket (scanner);
  if (is_one_of (*at, CLOSING_BRACKETS))
    return close_bracket (scanner);
  if (at_continuation (scanner)) {
    scanner->at = skip_blanks_and_line_ends (at + 3);
    scanner->gap |= GST_CL_GAP_SPACE;
    return TRUE;
  }

  /* FFmpeg also takes "|" between taps. */
  if (is_blank (at) || *at == '|' ||
      (is_line_end (at) && rows_may_wrap (scanner)))
    scanner->gap |= GST_CL_GAP_SPACE;
  else if (is_line_end (at))
    end_row (scanner, GST_CL_GAP_LINE_END);
  else if (*at == ';')
    scan_semicolon (scanner);
  else if (*at == ',')
    scan_comma (scanner);
  else if (scanner->quote && *at == *scanner->quote)
    scanner->quote = NULL;
  else
    return scan_tap (scanner);

  scanner->at = g_utf8_next_char (at);
  return TRUE;
}

/* Skips what is often pasted along with a matrix: "kernel =", then either
 * "np.array(" or the first of the quotes round it. */
static void
skip_preamble (Scanner *scanner)
{
  const gchar *at = skip_blanks_and_line_ends (scanner->text);
  const gchar *name_end = skip_name (at);
  g_autofree gchar *name = NULL;

  if (name_end > at && *skip_blanks (name_end) == '=') {
    at = skip_blanks_and_line_ends (skip_blanks (name_end) + 1);
    name_end = skip_name (at);
  }

  name = g_strndup (at, name_end - at);
  if (*name_end == '(' &&
      (g_str_has_suffix (name, "array") || g_str_has_suffix (name, "matrix"))) {
    scanner->call = name_end;
    at = name_end + 1;
  } else if (is_one_of (*at, "\"'")) {
    const gchar *partner = strchr (at + 1, *at);

    if (partner && *skip_blanks_and_line_ends (partner + 1) == '\0')
      scanner->quote = at++;
  }
  scanner->at = at;
}

static gboolean
scan_all (Scanner *scanner)
{
  const gchar *invalid;

  if (!g_utf8_validate (scanner->text, -1, &invalid))
    return FAIL (scanner, invalid, "the byte 0x%02x is not UTF-8 text",
        (guchar) *invalid);

  skip_preamble (scanner);
  while (*scanner->at)
    if (!scan_next (scanner))
      return FALSE;

  if (scanner->depth > 0 || scanner->call) {
    const gchar *bracket = scanner->depth > 0
        ? scanner->open_brackets[scanner->depth - 1]
        : scanner->call;

    return FAIL (
        scanner, bracket, "the bracket \"%c\" is never closed", *bracket);
  }
  if (scanner->taps->len == 0)
    return FAIL (scanner, scanner->at, "there are no taps");
  return TRUE;
}

GArray *
gst_cl_matrix_scan (const gchar *text, guint *closing_gap, GError **error)
{
  Scanner scanner = {
    .text = text,
    .error = error,
    .taps = g_array_new (FALSE, FALSE, sizeof (GstClScannedTap)),
  };

  if (!scan_all (&scanner)) {
    g_array_unref (scanner.taps);
    return NULL;
  }
  *closing_gap = scanner.gap;
  return scanner.taps;
}
