/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The .npy header parser, on examples and on random headers. */

#include "invariants.h"
#include "npyfile.h"

#include "rawparse/gstclnpy.h"

#include <gst/check/gstcheck.h>

#define SEED 93

static GstClNpyResult
parse (const GString *header, GstClSampleFile *file, GError **error)
{
  return gst_cl_npy_parse_header (
      (const guint8 *) header->str, header->len, file, error);
}

/* Frees @header. */
static void
assert_refused (GString *header, const gchar *pattern)
{
  g_autoptr (GError) error = NULL;
  GstClSampleFile file;

  fail_unless (parse (header, &file, &error) == GST_CL_NPY_ERROR,
      "no error like \"%s\"", pattern);
  fail_unless (g_pattern_match_simple (pattern, error->message),
      "\"%s\" is not like \"%s\"", error->message, pattern);
  g_string_free (header, TRUE);
}

GST_START_TEST (test_versions_and_other_writers)
{
  static const gchar *const texts[] = {
    "{'descr': '>c16', 'fortran_order': True, 'shape': (4, 5), }",
    "{'shape':(4,5,),'fortran_order':True,'descr':'>c16'}",
    "{ \"descr\" : \">c16\", \"fortran_order\": True, \"shape\": (4L, 5L) }",
  };

  for (guint version = 1; version <= 3; version++) {
    for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
      g_autoptr (GString) header = npy_header_from_text (version, texts[i]);
      GstClSampleFile file;

      assert_equals_int (parse (header, &file, NULL), GST_CL_NPY_OK);
      fail_unless (file.width == 5 && file.height == 4 && file.n_frames == 1);
      fail_unless (file.is_complex && file.is_double && file.big_endian &&
          file.fortran_order);
    }
  }
}
GST_END_TEST

GST_START_TEST (test_other_dtypes_and_shapes)
{
  static const gchar *const arrays[][3] = {
    { "|u1", "(4, 5)", "*dtype '|u1'; expected float32*" },
    { "<f2", "(4, 5)", "*dtype '<f2'*" },
    { "<f16", "(4, 5)", "*dtype '<f16'*" },
    { "|O", "(4, 5)", "*dtype '|O'*" },
    { "<f4", "()", "*shape (); expected (h, w)*" },
    { "<f4", "(3,)", "*shape (3,); expected (h, w)*" },
    { "<f4", "(2, 4, 5, 4)", "*shape (2, 4, 5, 4); expected (h, w)*" },
    { "<f4", "(1, 2, 4, 5, 3)", "*shape (1, 2, 4, 5, 3); expected (h, w)*" },
    { "<f4", "(-4, 5)", "*shape (-4, 5)*" },
    { "<f4", "(0, 4, 5)", "*not empty" },
    { "<f4", "(4, 32769)", "*at most 32768*" },
    { "<f4", "(4294967300, 5)", "*at most 32768*" },
    { "<f4", "(4611686018427387904, 2, 2)", "*overflow" },
    { "<f4", "(99999999999999999999999, 1, 1)", "*overflow" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++)
    assert_refused (
        npy_header (arrays[i][0], FALSE, arrays[i][1]), arrays[i][2]);
}
GST_END_TEST

GST_START_TEST (test_damaged_headers)
{
  static const gchar *const texts[][2] = {
    { "", "*damaged: found nothing; expected {" },
    { "{'descr': '<f4', 'shape': (4, 5)}", "*damaged*'fortran_order'*" },
    { "{'descr': '<f4', 'descr': '<f8'}", "*damaged*once each" },
    { "{'descr': '<f4', 'colour': 1}", "*found 'colour'*" },
    { "{'descr': '<f4', 'shape': (4, 5", "*found 'shape': (4, 5;*" },
    { "{} x", "*found x; expected the end*" },
    { "{'descr': '<f4', 'fortran_order': 1, 'shape': (4, 5)}",
        "*fortran_order is 1*" },
    { "{'descr': [('re', '<f4'), ('im', '<f4')], 'fortran_order': False, "
      "'shape': (4, 5)}",
        "*dtype [('re', '<f4'), ('im', '<f4')]*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_refused (npy_header_from_text (1, texts[i][0]), texts[i][1]);

  assert_refused (npy_header_from_text (4, "{}"), "*version 4.0*");
  assert_refused (g_string_new_len ("\x93NUMPY\2\0\xff\xff\xff\xff", 12),
      "*4294967295 bytes long*");
  assert_refused (g_string_new_len ("\x93NUMPY\1\0\3\0{\0}", 13), "*zero*");
}
GST_END_TEST

GST_START_TEST (test_every_prefix_asks_for_more)
{
  g_autoptr (GString) header = npy_header ("<f4", FALSE, "(4, 5)");
  gsize size = header->len;
  GstClSampleFile file;

  while (header->len > 0) {
    g_string_truncate (header, header->len - 1);
    assert_equals_int (parse (header, &file, NULL), GST_CL_NPY_NEED_MORE);
    fail_unless (file.header_size > header->len && file.header_size <= size);
  }
  g_string_assign (header, "\x93NUMBER");
  assert_equals_int (parse (header, &file, NULL), GST_CL_NPY_OTHER_FORMAT);
}
GST_END_TEST

static GString *
random_header (GRand *rand, gint max_side, GstClSampleFile *file)
{
  static const gchar *const codes[2][2] = { { "f4", "f8" }, { "c8", "c16" } };
  g_autoptr (GString) shape = g_string_new ("(");
  g_autofree gchar *descr = NULL;

  file->n_frames = g_rand_int_range (rand, 1, 4);
  file->height = g_rand_int_range (rand, 1, max_side + 1);
  file->width = g_rand_int_range (rand, 4, max_side + 1);
  file->channels = g_rand_boolean (rand) ? 3 : 1;
  file->is_complex = g_rand_boolean (rand);
  file->is_double = g_rand_boolean (rand);
  file->big_endian = g_rand_boolean (rand);
  file->fortran_order = g_rand_boolean (rand);

  if (file->n_frames > 1 || g_rand_boolean (rand))
    g_string_append_printf (shape, "%u, ", (guint) file->n_frames);
  g_string_append_printf (shape, "%u, %u%s)", file->height, file->width,
      file->channels == 3 ? ", 3" : "");
  descr = g_strconcat (file->big_endian ? ">" : "<",
      codes[file->is_complex][file->is_double], NULL);
  return npy_header (descr, file->fortran_order, shape->str);
}

GST_START_TEST (test_random_headers_read_back)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (gint round = 0; round < 2000; round++) {
    GstClSampleFile written = { 0 }, read;
    g_autoptr (GString) header = random_header (rand, 32768, &written);

    written.header_size = header->len;
    fail_unless (parse (header, &read, NULL) == GST_CL_NPY_OK &&
            memcmp (&read, &written, sizeof (read)) == 0,
        "misread in round %d", round);
  }
}
GST_END_TEST

GST_START_TEST (test_random_damage_is_read_or_explained)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (gint round = 0; round < 20000; round++) {
    GstClSampleFile file;
    g_autoptr (GString) header = random_header (rand, 6, &file);
    gsize size = header->len + g_rand_int_range (rand, 0, 2000);
    g_autofree guint8 *data = g_malloc0 (size);

    damage (header, rand, "0123456789,:'(){}[]<> \xff");
    memcpy (data, header->str, MIN (header->len, size));
    fail_unless (npy_parser_behaves (data, size), "in round %d", round);
  }
}
GST_END_TEST

static Suite *
npy_suite (void)
{
  Suite *suite = suite_create ("npy");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, test_versions_and_other_writers);
  tcase_add_test (tests, test_other_dtypes_and_shapes);
  tcase_add_test (tests, test_damaged_headers);
  tcase_add_test (tests, test_every_prefix_asks_for_more);
  tcase_add_test (tests, test_random_headers_read_back);
  tcase_add_test (tests, test_random_damage_is_read_or_explained);
  return suite;
}

GST_CHECK_MAIN (npy)
