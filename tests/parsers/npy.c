/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The .npy header parser, on examples and on random headers. */

#include "invariants.h"
#include "npyfile.h"

#include "rawparse/gstclnpy.h"

#include <gst/check/gstcheck.h>
#include <math.h>

#define SEED 93

static GstClNpyResult
parse (const GString *header, GstClSampleFile *file, GError **error)
{
  return gst_cl_npy_parse_header (
      (const guint8 *) header->str, header->len, NULL, file, error);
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
      fail_unless (
          file.columns.size == 5 && file.rows.size == 4 && file.n_frames == 1);
      fail_unless (file.parts.size == 2 &&
          file.number_type == GST_CL_NUMBER_FLOAT64 && file.big_endian &&
          file.fortran_order);
    }
  }
}
GST_END_TEST

GST_START_TEST (test_other_dtypes_and_shapes)
{
  static const gchar *const arrays[][3] = {
    { "<U1", "(4, 5)", "*dtype '<U1'; expected bool*" },
    { "<M8[s]", "(4, 5)", "*dtype '<M8[s]'*" },
    { "|i2", "(4, 5)", "*dtype '|i2'*" },
    { "<f16", "(4, 5)", "*dtype '<f16'*" },
    { "|O", "(4, 5)", "*dtype '|O'*" },
    { "<f4", "()", "*shape (); expected (h, w)*" },
    { "<f4", "(3,)", "*shape (3,); expected (h, w)*" },
    { "<f4", "(2, 4, 5, 4)", "*shape (2, 4, 5, 4); expected the axes*" },
    { "|u1", "(6, 5, 4)", "*shape (6, 5, 4); expected the axes*" },
    { "<f4", "(6, 5, 4, 2)", "*expected the axes*size 4*" },
    { "<c8", "(6, 5, 2)", "*expected the axes*size 2*" },
    { "<f4", "(-4, 5)", "*shape (-4, 5)*" },
    { "<f4", "(0, 4, 5)", "*not empty" },
    { "<f4", "(4, 32769)", "*at most 32768*" },
    { "<f4", "(4294967300, 5)", "*at most 32768*" },
    { "<f4", "(4611686018427387904, 5, 5)", "*overflow" },
    { "<f4", "(99999999999999999999999, 5, 5)", "*overflow" },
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

GST_START_TEST (test_axes_that_do_not_fit)
{
  static const gchar *const arrays[][4] = {
    { "<f4", "(3, 4, 5)", "hw", "*(3, 4, 5); expected one letter*" },
    { "<f4", "(4, 5)", "nhw", "*(4, 5); expected one letter*" },
    { "<f4", "(2, 4, 5)", "chw", "*1, 3 or 4 where axes has c" },
    { "<f4", "(3, 4, 5)", "zhw", "*2 where axes has z" },
    { "<c8", "(2, 4, 5)", "zhw", "*complex already" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++) {
    g_autoptr (GString) header = npy_header (arrays[i][0], FALSE, arrays[i][1]);
    g_autoptr (GError) error = NULL;
    GstClSampleFile file;

    assert_equals_int (gst_cl_npy_parse_header ((const guint8 *) header->str,
                           header->len, arrays[i][2], &file, &error),
        GST_CL_NPY_ERROR);
    fail_unless (g_pattern_match_simple (arrays[i][3], error->message), "%s",
        error->message);
  }
}
GST_END_TEST

GST_START_TEST (test_extreme_numbers)
{
  static const struct
  {
    const gchar *descr;
    guint8 bytes[8];
    gfloat value;
  } numbers[] = {
    { "|b1", { 0xff }, 1 },
    { "|i1", { 0x80 }, -128 },
    { "|u1", { 0xff }, 255 },
    { ">i2", { 0x80, 1 }, -32767 },
    { "<u2", { 1, 0x80 }, 32769 },
    { ">i4", { 0x80 }, -0x1p31F },
    { ">u4", { 0x80 }, 0x1p31F },
    { ">i8", { 0x80 }, -0x1p63F },
    { ">u8", { 0x80 }, 0x1p63F },
    { ">f2", { 0x7b, 0xff }, 65504 },
    { ">f2", { 0x04, 0 }, 0x1p-14F },
    { "<f2", { 1, 0x80 }, -0x1p-24F },
    { ">f2", { 0xfc, 0 }, -INFINITY },
    { ">f2", { 0x7e, 0 }, NAN },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++) {
    g_autoptr (GString) header = npy_header (numbers[i].descr, FALSE, "(1, 1)");
    g_autoptr (GstBuffer) frame = NULL;
    GstClSampleFile file;
    gfloat value;

    assert_equals_int (parse (header, &file, NULL), GST_CL_NPY_OK);
    frame = gst_cl_sample_file_unpack (&file, numbers[i].bytes, 0);
    gst_buffer_extract (frame, 0, &value, sizeof (value));
    value = GFLOAT_FROM_LE (value);
    fail_unless (
        isnan (numbers[i].value) ? isnan (value) : value == numbers[i].value,
        "%s gives %g", numbers[i].descr, value);
  }
}
GST_END_TEST

static gchar *
random_dtype (GRand *rand, gboolean may_be_complex)
{
  static const gchar *const codes[] = { "b1", "i1", "u1", "i2", "u2", "i4",
    "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16" };
  const gchar *code = codes[g_rand_int_range (
      rand, 0, G_N_ELEMENTS (codes) - (may_be_complex ? 0 : 2))];

  if (g_str_has_suffix (code, "1"))
    return g_strconcat ("|", code, NULL);
  return g_strconcat (g_rand_boolean (rand) ? ">" : "<", code, NULL);
}

typedef struct
{
  guint n_frames, height, width, channels, parts;
} Frames;

/* A header that needs no axes. */
static GString *
random_header (GRand *rand, gint max_side, Frames *frames)
{
  static const gchar *const channel_axes[] = { "", ", 1", ", 3" };
  gint channel_axis = g_rand_int_range (rand, 0, 3);
  gboolean has_pairs = g_rand_boolean (rand);
  g_autofree gchar *descr = random_dtype (rand, !has_pairs);
  g_autoptr (GString) shape = g_string_new ("(");

  frames->n_frames = 1;
  for (gint n = g_rand_int_range (rand, 0, 4); n > 0; n--) {
    guint size = g_rand_int_range (rand, 1, 4);

    frames->n_frames *= size;
    g_string_append_printf (shape, "%u, ", size);
  }
  frames->height = g_rand_int_range (rand, 1, max_side + 1);
  frames->width = g_rand_int_range (rand, 5, max_side + 1);
  frames->channels = channel_axis == 2 ? 3 : 1;
  frames->parts = has_pairs || descr[1] == 'c' ? 2 : 1;
  g_string_append_printf (shape, "%u, %u%s%s)", frames->height, frames->width,
      channel_axes[channel_axis], has_pairs ? ", 2" : "");
  return npy_header (descr, g_rand_boolean (rand), shape->str);
}

GST_START_TEST (test_random_headers_read_back)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (gint round = 0; round < 2000; round++) {
    Frames frames;
    g_autoptr (GString) header = random_header (rand, 32768, &frames);
    GstClSampleFile file;

    fail_unless (parse (header, &file, NULL) == GST_CL_NPY_OK &&
            file.header_size == header->len &&
            file.n_frames == frames.n_frames &&
            file.rows.size == frames.height &&
            file.columns.size == frames.width &&
            file.channels.size == frames.channels &&
            file.parts.size == frames.parts,
        "misread in round %d", round);
  }
}
GST_END_TEST

/* Shuffles h, w and some of the other letters, and gives each a size. */
static GString *
random_axes (GRand *rand, guint *sizes)
{
  GString *axes = g_string_new (NULL);

  for (const gchar *letter = "hwnncz"; *letter; letter++)
    if (axes->len < 2 || g_rand_boolean (rand))
      g_string_insert_c (
          axes, g_rand_int_range (rand, 0, axes->len + 1), *letter);
  for (gsize i = 0; i < axes->len; i++) {
    sizes[i] = axes->str[i] == 'z' ? 2 : g_rand_int_range (rand, 1, 5);
    if (axes->str[i] == 'c' && sizes[i] == 2)
      sizes[i] = 3;
  }
  return axes;
}

GST_START_TEST (test_random_arrays_read_back)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (gint round = 0; round < 1000; round++) {
    guint sizes[6], count;
    g_autoptr (GString) axes = random_axes (rand, sizes);
    g_autofree gchar *descr = random_dtype (rand, !strchr (axes->str, 'z'));
    g_autoptr (GString) array = npy_counting_array (
        descr, g_rand_boolean (rand), axes->str, sizes, &count);
    const guint8 *data = (const guint8 *) array->str;
    GstClSampleFile file;
    guint seen = 0, right = 0;

    assert_equals_int (
        gst_cl_npy_parse_header (data, array->len, axes->str, &file, NULL),
        GST_CL_NPY_OK);
    for (guint n = 0; n < file.n_frames; n++) {
      gsize block = file.n_interleaved > 0 ? 0 : n * file.frame_size;
      g_autoptr (GstBuffer) frame =
          gst_cl_sample_file_unpack (&file, data + file.header_size + block, n);
      gfloat value;

      for (gsize at = 0; gst_buffer_extract (frame, at, &value, sizeof (value));
           at += sizeof (value))
        right += GFLOAT_FROM_LE (value) == npy_counted_value (descr, seen++);
    }
    fail_unless (seen == count && right == count,
        "%s as %s misread in round %d", descr, axes->str, round);
  }
}
GST_END_TEST

GST_START_TEST (test_random_damage_is_read_or_explained)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (gint round = 0; round < 20000; round++) {
    Frames frames;
    g_autoptr (GString) header = random_header (rand, 6, &frames);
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
  tcase_add_test (tests, test_axes_that_do_not_fit);
  tcase_add_test (tests, test_extreme_numbers);
  tcase_add_test (tests, test_random_headers_read_back);
  tcase_add_test (tests, test_random_arrays_read_back);
  tcase_add_test (tests, test_random_damage_is_read_or_explained);
  return suite;
}

GST_CHECK_MAIN (npy)
