/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The matrix parser, on examples of what people paste and on random text. */

#include "invariants.h"

#include "convolve/gstclmatrix.h"

#include <gst/check/gstcheck.h>

#define SEED 20
#define MINUS "\u2212"
#define NO_BREAK_SPACE "\u00a0"

static const struct
{
  gint width, height;
  gdouble taps[9];
  const gchar *spellings[32];
} examples[] = {
  { 3, 3, { 0, -1, 0, -1, 5, -1, 0, -2, 0 },
      {
          "0 -1 0; -1 5 -1; 0 -2 0",
          "0,-1,0;-1,5,-1;0,-2,0;",
          "0 -1 0 -1 5 -1 0 -2 0",
          "0 -1 0 -1 5 -1 0 -2 0\n",
          "0|-1|0|-1|5|-1|0|-2|0",
          "\"0 -1 0 -1 5 -1 0 -2 0\"",
          "'0 -1 0 -1 5 -1 0 -2 0'",
          "0,-1,0, -1,5,-1, 0,-2,0",
          "[0 -1 0; -1 +5 -1; 0 -2 0]",
          "h = [0, -1, 0;\n     -1, 5, ...\n -1;\n 0, -2, 0];",
          "ans =\n\n  0 -1  0\n -1  5 -1\n  0 -2  0\n\n",
          "[[ 0 -1  0]\n [-1  5 -1]\n [ 0 -2  0]]",
          "[[ 0. -1.\n   0.]\n [-1.  5.\n  -1.]\n [ 0. -2.\n   0.]]",
          "array([[ 0, -1,  0],\n  [-1,  5, -1],\n  [ 0, -2,  0]])",
          "array([[0., -1., 0.], [-1., 5., -1.], [0., -2., 0.]],\n "
          "dtype='>f4')",
          "k = np.array([[0,-1,0],[-1,5,-1],[0,-2,0]], np.float32)",
          "{{0, -1, 0}, {-1, 5, -1}, {0, -2, 0},}",
          "\ufeff0\t-1\t0\r\n-1\t5\t-1\r\n0\t-2\t0\r\n",
          "0,-1,0,\r-1,5,-1,\r,,,\r0,-2,0,",
          "0;-1;0\r\n-1;5;-1\r\n0;-2;0\r\n",
          "0;-1;0;;\n;;;;\n-1;5;-1;;\n0;-2;0;;\n",
          "\"0\",\"-1\",\"0\"\n\"-1\",\"5\",\"-1\"\n\"0\",\"-2\",\"0\"",
          "0 \u22121 0; \u20131\u00a05\u202f\u22121; 0 \u22122 0",
      } },
  { 4, 1, { 1, 3, 3, 1 },
      { "[1 3 3 1]", "1 3 3 1;", "[[1, 3, 3, 1]]", "array([1, 3,\n 3, 1])" } },
  { 1, 4, { 1, 3, 3, 1 }, { "1;3;3;1", "1\n3\n3\n1", "[[1],[3],[3],[1]]" } },
  { 2, 2, { 0, 1, -1, 0 }, { "0,1;-1,0", "0,1\n-1,0", "0 1 -1 0" } },
  { 3, 2, { 1, 2, 3, 4, 5, 6 },
      { "1 2 3\u20284 5 6", "1 2 3\u20294 5 6", "1 2 3\v4 5 6" } },
  { 2, 2, { 0, 25, 0, 5 }, { "0, 25; 0, 5", "[[0,25],[0,5]]" } },
  { 2, 2, { 0, 1, 0, 1 }, { "0,1,0,1" } },
  { 4, 1, { 0, 25, 0, 5 }, { "[[0,25,0,5]]" } },
  { 3, 1, { 0, 25, 0 }, { "0,25,0" } },
  { 3, 1, { 0.25, -0.5, 1.0 / 9 },
      { "1/4 -1/2 1/9", ".25, 1/-2, 1 / 9", "2.5E-1 -5e\u22121 1e+0/9." } },
  { 1, 1, { 1 }, { "1", " [1] ", "1;" } },
};

GST_START_TEST (test_examples)
{
  for (const gchar *const *text = examples[__i__].spellings; *text; text++) {
    g_autoptr (GError) error = NULL;
    g_autofree GstClMatrix *matrix = gst_cl_matrix_parse (*text, &error);

    fail_unless (matrix != NULL, "%s: %s", *text, error ? error->message : "");
    fail_unless (matrix->width == examples[__i__].width &&
            matrix->height == examples[__i__].height,
        "%s is %dx%d", *text, matrix->width, matrix->height);
    for (gint i = 0; i < matrix->width * matrix->height; i++)
      fail_unless (matrix->taps[i] == examples[__i__].taps[i],
          "%s: tap %d is %g", *text, i, matrix->taps[i]);
  }
}
GST_END_TEST

static void
assert_refused (const gchar *text, const gchar *pattern)
{
  g_autoptr (GError) error = NULL;
  g_autofree GstClMatrix *matrix = gst_cl_matrix_parse (text, &error);

  fail_unless (matrix == NULL, "%.200s was accepted", text);
  fail_unless (g_pattern_match_simple (pattern, error->message),
      "%.200s: \"%s\" is not like \"%s\"", text, error->message, pattern);
}

GST_START_TEST (test_mistakes)
{
  static const gchar *const mistakes[][2] = {
    { "", "*no taps*" },
    { " ;\n", "*no taps*" },
    { "[[1], []]", "*no taps*column 8)" },
    { "1 2 3; 4 5", "*row 2 has 2 taps, but row 1 has 3 (line 1, column 8)" },
    { "1 2\r\n3 4\r\n5 6 7", "*row 3 has 3*(line 3, column 1)" },
    { "1 2\u20283", "*row 2 has 1 tap*(line 2, column 1)" },
    { "\u22121 two 3", "\"two\" is not a number (line 1, column 4)" },
    { "[1. 2. 3.\n 4.]", "*ragged*double the brackets*" },
    { "1 2-3", "\"2-3\" is not a number*" },
    { "1 - 3", "\"-\" is not a number*" },
    { "0x10", "\"0x10\" is not a number*" },
    { "1.2.3", "\"1.2.3\" is not a number*" },
    { "1e", "\"1e\" is not a number*" },
    { "[1.+2.j]", "\"1.+2.j\" is not a number*" },
    { "1 NaN 1", "*cannot be NaN*column 3)" },
    { "1 -inf 1", "*must be finite*" },
    { "1 1e39", "*too large*column 3)" },
    { "1e999/1e999", "*too large*" },
    { "1/0", "*divided by zero*" },
    { "1,,2", "*missing*column 3)" },
    { "1,2\n,3,4", "*missing*(line 2, column 1)" },
    { "-1;;1\n-2;;2\n-1;;1", "*missing*(line 1, column 5)" },
    { "-1;-1;\r\n;1;1\r\n", "*missing*(line 2, column 2)" },
    { "[1 2 1]/4", "*divisor*column 8)" },
    { "[1 2 1]'", "\"'\" is not a number*" },
    { "[[1 2]\n ...\n [3 4]]", "*left out*(line 2, column 2)" },
    { "[1 2 ... 8 9]", "*left out*" },
    { "[[1 2] [3 4]", "*never closed (line 1, column 1)" },
    { "array([1, 2]", "*not closed*column 6)" },
    { "[1 2)", "*closes no*column 5)" },
    { "[[[1]]]", "*three deep*" },
    { "[[1] 2]", "*as many brackets*" },
    { "1 \xff", "*0xff is not UTF-8*column 3)" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++)
    assert_refused (mistakes[i][0], mistakes[i][1]);
}
GST_END_TEST

GST_START_TEST (test_decimal_commas)
{
  static const gchar *const texts[] = { "0,25 0,5 0,25", "[0,25 0,5 0,25]",
    "0,25, 0,5, 0,25", "1\t-1,5\t1", "1,5\t2,5\n3,5\t4,5", "0,25;0,5;0,25",
    "0,5\n0,5", "1,5;2,5\n3,5;4,5", "1,05;2,5", "-0,5;1,5", "1,5e-3 2",
    "\"0,25\",\"0,5\"", "0,25,0,5,0,25", "0,0625,0,125\n0,125,0,25" };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_refused (texts[i], "*decimal comma*(line 1, column *)");
}
GST_END_TEST

GST_START_TEST (test_slashes_and_bars_that_are_refused)
{
  static const gchar *const mistakes[][2] = {
    { "1 2 1 / 2 4 2 / 1 2 1", "*seems to end a row*\";\"*column 7)" },
    { "[1, 2, 3/ 4, 5, 6]", "*seems to end a row*column 9)" },
    { "1 2 / 3 4", "*seems to end a row*" },
    { "0 1 0 / 1 -4 1 / 0 1 0", "*\";\" ends a row*" },
    { "1 / 2 / 1", "*end a row with \";\"*column 7)" },
    { "1 2 /\n3 4", "*end a row with \";\"*column 5)" },
    { "1 2 // 3 4", "*end a row with \";\"*column 5)" },
    { "1 2 \\\\ 3 4", "*end a row with \";\"*column 5)" },
    { "1 2 3 | 4 5", "*row 2 has 2 taps, but row 1 has 3*\"|\"*column 9)" },
    { "1 2 3 | 4 5 | 6 7 8 9", "*ragged*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++)
    assert_refused (mistakes[i][0], mistakes[i][1]);
}
GST_END_TEST

/* The warning must be like @pattern, or absent if that is empty. */
static void
assert_read (const gchar *text, gint width, gint height, const gchar *pattern)
{
  g_autofree GstClMatrix *matrix = gst_cl_matrix_parse (text, NULL);
  g_autofree gchar *ambiguity = NULL;

  fail_unless (matrix && matrix->width == width && matrix->height == height,
      "%s is not %dx%d", text, width, height);
  ambiguity = gst_cl_matrix_describe_ambiguity (matrix);
  fail_unless (g_pattern_match_simple (pattern, ambiguity ? ambiguity : ""),
      "%s: the warning is not like \"%s\"", text, pattern);
}

GST_START_TEST (test_second_separator_ends_rows)
{
  static const gchar *const texts[] = { "1 2 3 | 4 5 6", "1,2,3|4,5,6",
    "[1, 2, 3 | 4, 5, 6]", "| 1 2 3 || 4 5 6 |", "1|2|3 4|5|6", "1 2 3, 4 5 6",
    "1,2,3 4,5,6", "| 1 | 2 | 3 |\n| 4 | 5 | 6 |", "1 2 | 3; 4 5 | 6" };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_read (texts[i], 3, 2, "");
  assert_read ("1|2|3|4|5|6", 6, 1, "");
  assert_read ("1, 2 3, 4, 5 6", 6, 1, "");
  assert_read ("[1 2 3, 4 5 6]", 6, 1, "");
  assert_read ("1 2 3, 4 5 6;", 6, 1, "");
}
GST_END_TEST

GST_START_TEST (test_ambiguous_slashes_warn)
{
  assert_read ("1 2 1/2 4 2/1 2 1", 7, 1, "*fraction*7 wide and 1 high*");
  assert_read ("1 2 1 / 2 4 / 1 2 1", 6, 1, "*end every row with \";\"*");
  assert_read ("1 2 1; 2 4 2; 1 2 1 / 16", 3, 3, "*divisor*");
  assert_read ("1 2 1/2 4 2/1 2 1;", 7, 1, "");
  assert_read ("1 / 4 1 / 2 1 / 4", 3, 1, "");
  assert_read ("0 1/2 0", 3, 1, "");
  assert_read ("0 1/4 0; 1/4 0 1/4; 0 1/4 0", 3, 3, "");
}
GST_END_TEST

static gchar *
ones (gint width, gint height, const gchar *row_end)
{
  GString *text = g_string_new (NULL);

  for (gint i = 1; i <= width * height; i++)
    g_string_append_printf (text, "1%s", i % width ? " " : row_end);
  return g_string_free (text, FALSE);
}

GST_START_TEST (test_square_in_one_bracket_warns)
{
  for (gint side = 2; side <= 8; side++) {
    g_autofree gchar *row = ones (side, side, " ");
    g_autofree gchar *rows = ones (side, side, ";");
    g_autofree gchar *single = g_strdup_printf ("[%s]", row);
    g_autofree gchar *twice = g_strdup_printf ("[[%s]]", row);
    g_autofree gchar *square = g_strdup_printf ("[%s]", rows);
    g_autofree gchar *warning = g_strdup_printf (
        "%d taps*%dx%d*\";\"*double the brackets", side * side, side, side);

    assert_read (single, side * side, 1, side % 2 ? warning : "");
    assert_read (twice, side * side, 1, "");
    assert_read (square, side, side, "");
    assert_read (row, side, side, "");
  }
  assert_read ("k = {-1,0,1, -2,0,2, -1,0,1};", 9, 1, "9 taps*");
  assert_read ("array([-1, 0, 1,\n-2, 0, 2,\n-1, 0, 1])", 9, 1, "9 taps*");
  assert_read ("-1 0 1 -2 0 2 -1 0 1;", 9, 1, "");
}
GST_END_TEST

GST_START_TEST (test_limits)
{
  static const struct
  {
    gint width, height;
    const gchar *row_end, *refusal;
  } sizes[] = {
    { 255, 16, ";", NULL },
    { 16, 255, ";", NULL },
    { 64, 64, " ", NULL },
    { 256, 1, ";", "*256 wide*at most 255 (line 1, column 511)" },
    { 2, 256, "\n", "*256 high*at most 255 (line 256, column 1)" },
    { 241, 17, ";", "*more than 4096 taps*" },
    { 1000, 1000, ";", "*more than 4096 taps*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autofree gchar *text =
        ones (sizes[i].width, sizes[i].height, sizes[i].row_end);
    g_autofree GstClMatrix *matrix = gst_cl_matrix_parse (text, NULL);

    if (sizes[i].refusal)
      assert_refused (text, sizes[i].refusal);
    else
      fail_unless (matrix && matrix->width == sizes[i].width &&
          matrix->height == sizes[i].height);
  }
}
GST_END_TEST

static gdouble
append_random_tap (GString *text, GRand *rand)
{
  gchar decimal[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean negative = g_rand_boolean (rand);
  gint numerator = g_rand_int_range (rand, 0, 300);
  gint denominator = g_rand_int_range (rand, 1, 300);
  gdouble value = (gdouble) numerator / denominator;

  if (negative)
    g_string_append (text, g_rand_boolean (rand) ? "-" : MINUS);
  switch (g_rand_int_range (rand, 0, 3)) {
    case 0:
      g_string_append_printf (text, "%d/%d", numerator, denominator);
      break;
    case 1:
      g_string_append (
          text, g_ascii_formatd (decimal, sizeof (decimal), "%.17e", value));
      break;
    default:
      g_string_append_printf (text, "%d", numerator);
      value = numerator;
      break;
  }
  return negative ? -value : value;
}

static GString *
random_matrix_text (GRand *rand, gint width, gint height, gdouble *taps)
{
  static const struct
  {
    const gchar *start, *between_taps, *between_rows, *end;
  } styles[] = {
    { "", " ", "; ", ";" },
    { "[", ", ", ";\n ", "];" },
    { "[[", "  ", "]\n [", "]]" },
    { "array([[", ",\n ", "],\n [", "]], dtype=float32)" },
    { "\ufeff", "\t", "\r\n", ";\r\n" },
    { "{{", NO_BREAK_SPACE, "},{", "}}" },
  };
  gint style = g_rand_int_range (rand, 0, G_N_ELEMENTS (styles));
  GString *text = g_string_new (styles[style].start);

  for (gint i = 0; i < width * height; i++) {
    if (i > 0)
      g_string_append (text,
          i % width ? styles[style].between_taps : styles[style].between_rows);
    taps[i] = append_random_tap (text, rand);
  }
  return g_string_append (text, styles[style].end);
}

GST_START_TEST (test_random_matrices_read_back)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (gint round = 0; round < 2000; round++) {
    gint width = g_rand_int_range (rand, 1, 10);
    gint height = g_rand_int_range (rand, 1, 10);
    gdouble taps[9 * 9];
    g_autoptr (GString) text = random_matrix_text (rand, width, height, taps);
    g_autofree GstClMatrix *matrix = gst_cl_matrix_parse (text->str, NULL);

    fail_unless (matrix && matrix->width == width && matrix->height == height &&
            memcmp (matrix->taps, taps, sizeof (*taps) * width * height) == 0,
        "misread: %s", text->str);
  }
}
GST_END_TEST

GST_START_TEST (test_damaged_text_is_read_or_explained)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (gint round = 0; round < 20000; round++) {
    gdouble taps[3 * 2];
    g_autoptr (GString) text = random_matrix_text (rand, 3, 2, taps);

    damage (text, rand, "0123456789.,;/eE-+[](){}\"'= \n\xe2");
    fail_unless (matrix_parser_behaves (text->str), "on %s", text->str);
  }
}
GST_END_TEST

static Suite *
matrix_suite (void)
{
  Suite *suite = suite_create ("matrix");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_examples, 0, G_N_ELEMENTS (examples));
  tcase_add_test (tests, test_mistakes);
  tcase_add_test (tests, test_decimal_commas);
  tcase_add_test (tests, test_slashes_and_bars_that_are_refused);
  tcase_add_test (tests, test_second_separator_ends_rows);
  tcase_add_test (tests, test_ambiguous_slashes_warn);
  tcase_add_test (tests, test_square_in_one_bracket_warns);
  tcase_add_test (tests, test_limits);
  tcase_add_test (tests, test_random_matrices_read_back);
  tcase_add_test (tests, test_damaged_text_is_read_or_explained);
  return suite;
}

GST_CHECK_MAIN (matrix)
