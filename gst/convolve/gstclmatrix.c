/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmatrix.h"

#include "gstclmatrixscan.h"

#include <math.h>
#include <string.h>

#define ROW_BREAKS \
  (GST_CL_GAP_SEMICOLON | GST_CL_GAP_LINE_END | GST_CL_GAP_BRACKET)

typedef struct
{
  const gchar *text;
  const GstClScannedTap *taps;
  guint n_taps;
  /* The GstClGap flags that end a row in this text. */
  guint row_breaks;
} Table;

static gboolean
starts_row (const Table *table, guint index)
{
  return index == 0 || index == table->n_taps ||
      (table->taps[index].gap & table->row_breaks);
}

static guint
row_length (const Table *table, guint first)
{
  guint length = 1;

  while (!starts_row (table, first + length))
    length++;
  return length;
}

/* Where the comma is the decimal mark, spreadsheets save one row a line with
 * semicolons between the cells: "1;2;1\n2;4;2" is not a column of six. */
static gboolean
has_semicolons_between_cells (const Table *table)
{
  gboolean has_lines = FALSE, has_cells = FALSE;

  for (guint i = 1; i < table->n_taps; i++) {
    guint gap = table->taps[i].gap;

    if (gap & GST_CL_GAP_BRACKET)
      return FALSE;
    if (gap & GST_CL_GAP_LINE_END)
      has_lines = TRUE;
    else if (gap & GST_CL_GAP_SEMICOLON)
      has_cells = TRUE;
    else if (gap != GST_CL_GAP_COMMA ||
        table->taps[i - 1].gap == GST_CL_GAP_COMMA)
      return FALSE;
  }
  return has_lines && has_cells;
}

/* Skipping empty cells would turn "-1;;1\n-2;;2" into a 2x2 matrix. */
static gboolean
check_no_cell_is_empty (const Table *table, GError **error)
{
  for (guint i = 0; i < table->n_taps; i++)
    if (table->taps[i].gap & GST_CL_GAP_SPARE_SEMICOLON)
      return gst_cl_matrix_fail (error, table->text, table->taps[i].start,
          "a tap is missing before this one; write 0 in empty cells");
  return TRUE;
}

static gboolean
follows_bare_comma (const Table *table, guint index)
{
  return index < table->n_taps && table->taps[index].gap == GST_CL_GAP_COMMA;
}

static gboolean
has_any_of (const GstClScannedTap *tap, const gchar *characters)
{
  for (const gchar *at = tap->start; at < tap->end; at++)
    if (strchr (characters, *at))
      return TRUE;
  return FALSE;
}

/* Whether this tap and the next would be one number if the comma between
 * them were a decimal point. */
static gboolean
could_be_one_number (const Table *table, guint index)
{
  const GstClScannedTap *tap = &table->taps[index];

  return follows_bare_comma (table, index + 1) && !has_any_of (tap, ".eE/\"") &&
      g_ascii_isdigit (*tap[1].start) && !has_any_of (&tap[1], "./");
}

/* Whether such a pair more likely is one number. "1,0;0,-1" and "0,1,0,1" are
 * fair matrices, so a pair that fills its row, or has further commas beside it,
 * needs another sign. */
static gboolean
looks_like_one_number (const Table *table, guint index, gboolean all_below_one)
{
  const GstClScannedTap *whole = &table->taps[index], *decimals = whole + 1;
  gboolean several_digits = g_ascii_isdigit (decimals->start[1]);

  if (follows_bare_comma (table, index) ||
      follows_bare_comma (table, index + 2))
    return all_below_one && several_digits && index % 2 == 0 &&
        !(table->taps[0].gap & GST_CL_GAP_BRACKET);
  if (!starts_row (table, index) || !starts_row (table, index + 2))
    return TRUE;
  if (whole->gap & GST_CL_GAP_BRACKET)
    return FALSE;
  return all_below_one || (several_digits && *decimals->start == '0') ||
      (whole->value == 0 && (several_digits || signbit (whole->value)));
}

static gboolean
check_decimal_commas (const Table *table, GError **error)
{
  gboolean all_below_one = TRUE;

  for (guint i = 0; i < table->n_taps; i += 2)
    all_below_one = all_below_one && could_be_one_number (table, i) &&
        table->taps[i].value == 0 && table->taps[i + 1].value != 0;

  for (guint i = 0; i < table->n_taps; i++) {
    const GstClScannedTap *tap = &table->taps[i];

    if (could_be_one_number (table, i) &&
        looks_like_one_number (table, i, all_below_one))
      return gst_cl_matrix_fail (error, table->text, tap->start,
          "\"%.*s\" looks like a decimal comma; use a decimal point, or put a "
          "space after each comma between taps",
          (gint) (tap[1].end - tap->start), tap->start);
  }
  return TRUE;
}

static gboolean
check_rows (const Table *table, guint width, GError **error)
{
  for (guint first = width; first < table->n_taps; first += width) {
    guint length = row_length (table, first);
    /* NumPy prints a long vector just as MATLAB takes a matrix. */
    gboolean may_be_wrapped = length < width &&
        first + length == table->n_taps &&
        (table->taps[0].gap & GST_CL_GAP_BRACKET) &&
        (table->taps[first].gap & ROW_BREAKS) == GST_CL_GAP_LINE_END;

    if (length != width)
      return gst_cl_matrix_fail (error, table->text, table->taps[first].start,
          "the rows are ragged: row %u has %u %s, but row 1 has %u%s",
          first / width + 1, length, length == 1 ? "tap" : "taps", width,
          may_be_wrapped ? "; for one wrapped row, double the brackets" : "");
  }
  return TRUE;
}

static gboolean
check_sides (const Table *table, guint width, GError **error)
{
  guint height = table->n_taps / width;
  gsize first_beyond = GST_CL_MATRIX_MAX_SIDE;

  if (MAX (width, height) <= GST_CL_MATRIX_MAX_SIDE)
    return TRUE;
  if (height > width)
    first_beyond *= width;
  return gst_cl_matrix_fail (error, table->text,
      table->taps[first_beyond].start,
      "the matrix is %u wide and %u high, but a side is at most %d", width,
      height, GST_CL_MATRIX_MAX_SIDE);
}

GstClMatrix *
gst_cl_matrix_parse (const gchar *text, GError **error)
{
  g_autoptr (GArray) taps = NULL;
  GstClMatrix *matrix;
  Table table = { .text = text, .row_breaks = ROW_BREAKS };
  guint closing_gap, width, square_side = 1;

  g_return_val_if_fail (text != NULL, NULL);

  taps = gst_cl_matrix_scan (text, &closing_gap, error);
  if (!taps)
    return NULL;

  table.taps = &g_array_index (taps, GstClScannedTap, 0);
  table.n_taps = taps->len;
  if (has_semicolons_between_cells (&table)) {
    if (!check_no_cell_is_empty (&table, error))
      return NULL;
    table.row_breaks = GST_CL_GAP_LINE_END;
  }

  width = row_length (&table, 0);
  g_assert (width > 0);
  if (!check_decimal_commas (&table, error) ||
      !check_rows (&table, width, error))
    return NULL;

  /* FFmpeg writes a square as one bare row. */
  while (square_side * square_side < width)
    square_side++;
  if (square_side * square_side == width && width == table.n_taps &&
      !(closing_gap & (GST_CL_GAP_SEMICOLON | GST_CL_GAP_BRACKET)))
    width = square_side;
  if (!check_sides (&table, width, error))
    return NULL;

  matrix = g_malloc (sizeof (GstClMatrix) + table.n_taps * sizeof (gdouble));
  matrix->width = width;
  matrix->height = table.n_taps / width;
  for (guint i = 0; i < table.n_taps; i++)
    matrix->taps[i] = table.taps[i].value;
  return matrix;
}
