/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmatrix.h"

#include "gstclmatrixscan.h"

#include <math.h>
#include <string.h>

#define ROW_BREAKS \
  (GST_CL_GAP_SEMICOLON | GST_CL_GAP_LINE_END | GST_CL_GAP_BRACKET)

static gboolean
starts_row (const GstClMatrixScan *scan, guint index)
{
  return index == 0 || index == scan->n_taps ||
      (scan->taps[index].gap & ROW_BREAKS);
}

static guint
row_length (const GstClMatrixScan *scan, guint first)
{
  guint length = 1;

  while (!starts_row (scan, first + length))
    length++;
  return length;
}

/* Brackets or a closing semicolon say that a lone row is meant as a row. */
static gboolean
is_bare (const GstClMatrixScan *scan)
{
  return !(scan->taps[scan->n_taps].gap &
      (GST_CL_GAP_BRACKET | GST_CL_GAP_SEMICOLON));
}

static gboolean
has_any_of (const GstClScannedTap *tap, const gchar *characters)
{
  for (const gchar *at = tap->start; at < tap->end; at++)
    if (strchr (characters, *at))
      return TRUE;
  return FALSE;
}

/* Where the comma is the decimal mark, spreadsheets save one row a line with
 * semicolons between the cells: "1;2;1\n2;4;2" is not a column of six. */
static gboolean
join_spreadsheet_cells (GstClMatrixScan *scan)
{
  gboolean has_lines = FALSE, has_cells = FALSE;

  for (guint i = 1; i < scan->n_taps; i++) {
    guint gap = scan->taps[i].gap;

    if (gap & GST_CL_GAP_BRACKET)
      return TRUE;
    if (gap & GST_CL_GAP_LINE_END)
      has_lines = TRUE;
    else if (gap & GST_CL_GAP_SEMICOLON)
      has_cells = TRUE;
    else if (gap != GST_CL_GAP_COMMA || scan->taps[i - 1].gap == gap)
      return TRUE;
  }

  for (guint i = 0; has_lines && has_cells && i < scan->n_taps; i++) {
    /* Skipping empty cells would turn "-1;;1\n-2;;2" into a 2x2 matrix. */
    if (scan->taps[i].gap & GST_CL_GAP_SPARE_SEMICOLON)
      return gst_cl_matrix_fail (scan, scan->taps[i].start,
          "a tap is missing before this one; write 0 in empty cells");
    scan->taps[i].gap &= ~GST_CL_GAP_SEMICOLON;
  }
  return TRUE;
}

static gboolean
follows_bare_comma (const GstClMatrixScan *scan, guint index)
{
  return index < scan->n_taps && scan->taps[index].gap == GST_CL_GAP_COMMA;
}

/* Whether this tap and the next would be one number if the comma between
 * them were a decimal point. */
static gboolean
could_be_one_number (const GstClMatrixScan *scan, guint index)
{
  const GstClScannedTap *tap = &scan->taps[index];

  return follows_bare_comma (scan, index + 1) && !has_any_of (tap, ".eE/\"") &&
      g_ascii_isdigit (*tap[1].start) && !has_any_of (&tap[1], "./");
}

/* Whether such a pair more likely is one number. "1,0;0,-1" and "0,1,0,1" are
 * fair matrices, so a pair that fills its row, or has further commas beside it,
 * needs another sign. */
static gboolean
looks_like_one_number (
    const GstClMatrixScan *scan, guint index, gboolean all_below_one)
{
  const GstClScannedTap *whole = &scan->taps[index], *decimals = whole + 1;
  gboolean several_digits = g_ascii_isdigit (decimals->start[1]);

  if (follows_bare_comma (scan, index) || follows_bare_comma (scan, index + 2))
    return all_below_one && several_digits && index % 2 == 0 && !scan->depth;
  if (!starts_row (scan, index) || !starts_row (scan, index + 2))
    return TRUE;
  if (whole->gap & GST_CL_GAP_BRACKET)
    return FALSE;
  return all_below_one || (several_digits && *decimals->start == '0') ||
      (whole->value == 0 && (several_digits || signbit (whole->value)));
}

static gboolean
check_decimal_commas (const GstClMatrixScan *scan)
{
  const GstClScannedTap *taps = scan->taps;
  gboolean all_below_one = TRUE;

  for (guint i = 0; i < scan->n_taps; i += 2)
    all_below_one = all_below_one && could_be_one_number (scan, i) &&
        taps[i].value == 0 && taps[i + 1].value != 0;

  for (guint i = 0; i < scan->n_taps; i++)
    if (could_be_one_number (scan, i) &&
        looks_like_one_number (scan, i, all_below_one))
      return gst_cl_matrix_fail (scan, taps[i].start,
          "\"%.*s\" looks like a decimal comma; use a decimal point, or put a "
          "space after each comma between taps",
          (gint) (taps[i + 1].end - taps[i].start), taps[i].start);
  return TRUE;
}

/* In a lone row, a second kind of separator ends rows: "1 2 3 | 4 5 6". Commas
 * mix freely with spaces, so they must make equal rows, in a bare row. */
static void
split_at_second_separator (GstClMatrixScan *scan)
{
  const guint kinds = GST_CL_GAP_COMMA | GST_CL_GAP_BAR;
  gboolean is_even = is_bare (scan), has_bars = FALSE;
  guint width = 0;

  if (row_length (scan, 0) < scan->n_taps)
    return;

  for (guint i = 1; i < scan->n_taps; i++) {
    gboolean differs = ((scan->taps[i].gap ^ scan->taps[1].gap) & kinds) != 0;

    if (differs && width == 0)
      width = i;
    if (width > 0 && (scan->n_taps % width || differs != (i % width == 0)))
      is_even = FALSE;
    has_bars = has_bars || (scan->taps[i].gap & GST_CL_GAP_BAR);
  }
  for (guint i = 2; (is_even || has_bars) && i < scan->n_taps; i++)
    if ((scan->taps[i].gap ^ scan->taps[1].gap) & kinds)
      scan->taps[i].gap |= GST_CL_GAP_SEMICOLON;
}

/* The width of the equal rows that a lone row would make if its slashes ended
 * rows, or 0. Each fraction would then be two taps. */
static guint
width_between_slashes (const GstClMatrixScan *scan)
{
  guint last = scan->n_taps - 1, step = 1;

  while (step < last && !has_any_of (&scan->taps[step], "/"))
    step++;
  if (step >= last || last % step != 0 || row_length (scan, 0) <= last)
    return 0;
  for (guint i = 0; i <= last; i++)
    if (has_any_of (&scan->taps[i], "/") != (i % step == 0 && i % last != 0))
      return 0;
  return step + 1;
}

/* A slash may be meant to end a row, or to divide the whole matrix. */
static gboolean
check_slashes (const GstClMatrixScan *scan, GstClMatrixAmbiguity *ambiguity)
{
  guint width = width_between_slashes (scan);
  gboolean has_spaced_fraction = FALSE, has_plain_tap = FALSE;

  for (guint i = 0; i < scan->n_taps; i++) {
    has_spaced_fraction |= has_any_of (&scan->taps[i], " ");
    has_plain_tap |= !has_any_of (&scan->taps[i], "/");
  }
  if (width > 0 && has_spaced_fraction)
    return gst_cl_matrix_fail (scan, strchr (scan->taps[0].end, '/'),
        "\"/\" makes a fraction, but here it seems to end a row; end a row "
        "with \";\", or write the fraction with no spaces");
  if ((has_spaced_fraction && has_plain_tap) ||
      (width > 2 && !(scan->taps[scan->n_taps].gap & GST_CL_GAP_SEMICOLON)))
    *ambiguity = GST_CL_MATRIX_AMBIGUITY_SLASH;
  return TRUE;
}

static gboolean
check_rows (const GstClMatrixScan *scan, guint width)
{
  for (guint first = width; first < scan->n_taps; first += width) {
    guint length = row_length (scan, first);
    /* NumPy prints a long vector just as MATLAB takes a matrix. */
    gboolean may_be_wrapped = length < width && scan->depth > 0 &&
        first + length == scan->n_taps &&
        (scan->taps[first].gap & ROW_BREAKS) == GST_CL_GAP_LINE_END;
    const gchar *advice = "";

    if (may_be_wrapped)
      advice = "; for one wrapped row, double the brackets";
    else if (scan->taps[first].gap & GST_CL_GAP_BAR)
      advice = "; put \"|\" between all taps, or only between rows";
    if (length != width)
      return gst_cl_matrix_fail (scan, scan->taps[first].start,
          "the rows are ragged: row %u has %u %s, but row 1 has %u%s",
          first / width + 1, length, length == 1 ? "tap" : "taps", width,
          advice);
  }
  return TRUE;
}

static GstClMatrix *
arrange (GstClMatrixScan *scan)
{
  GstClMatrixAmbiguity ambiguity = GST_CL_MATRIX_AMBIGUITY_NONE;
  guint count = scan->n_taps, side = sqrt (count), width, height;
  GstClMatrix *matrix;

  if (!join_spreadsheet_cells (scan) || !check_decimal_commas (scan) ||
      !check_slashes (scan, &ambiguity))
    return NULL;
  split_at_second_separator (scan);
  width = row_length (scan, 0);
  g_assert (width > 0);
  if (!check_rows (scan, width))
    return NULL;

  /* FFmpeg writes a square as one bare row, and C as one in brackets. */
  if (width == count && side * side == count) {
    if (is_bare (scan))
      width = side;
    else if (scan->depth == 1 && (side == 3 || side == 5 || side == 7))
      ambiguity = GST_CL_MATRIX_AMBIGUITY_SQUARE;
  }
  height = count / width;
  if (MAX (width, height) > GST_CL_MATRIX_MAX_SIDE) {
    guint first_beyond = GST_CL_MATRIX_MAX_SIDE * (height > width ? width : 1);

    gst_cl_matrix_fail (scan, scan->taps[first_beyond].start,
        "the matrix is %u wide and %u high, but a side is at most %d", width,
        height, GST_CL_MATRIX_MAX_SIDE);
    return NULL;
  }

  matrix = g_malloc (sizeof (GstClMatrix) + count * sizeof (gdouble));
  *matrix =
      (GstClMatrix){ .width = width, .height = height, .ambiguity = ambiguity };
  for (guint i = 0; i < count; i++)
    matrix->taps[i] = scan->taps[i].value;
  return matrix;
}

GstClMatrix *
gst_cl_matrix_parse (const gchar *text, GError **error)
{
  g_autofree GstClMatrixScan *scan = g_new0 (GstClMatrixScan, 1);
  GstClMatrix *matrix;

  g_return_val_if_fail (text != NULL, NULL);

  matrix = gst_cl_matrix_scan (scan, text, error) ? arrange (scan) : NULL;
  g_free (scan->ascii);
  return matrix;
}

gchar *
gst_cl_matrix_describe_ambiguity (const GstClMatrix *matrix)
{
  gint side = sqrt (matrix->width);

  if (matrix->ambiguity == GST_CL_MATRIX_AMBIGUITY_SQUARE)
    return g_strdup_printf (
        "%d taps in one bracket are read as one row; for a %dx%d matrix put "
        "\";\" between the rows, and for one row double the brackets",
        matrix->width, side, side);
  if (matrix->ambiguity == GST_CL_MATRIX_AMBIGUITY_SLASH)
    return g_strdup_printf (
        "\"/\" is read as a fraction of the two numbers beside it, so the "
        "matrix is %d wide and %d high; end every row with \";\", write "
        "fractions with no spaces, and scale a matrix with the divisor "
        "property",
        matrix->width, matrix->height);
  return NULL;
}
