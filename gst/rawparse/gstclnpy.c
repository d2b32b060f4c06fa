/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The file is a magic string, a version, the length of the text that follows,
 * and that text, a Python dictionary:
 *
 *   {'descr': '<c8', 'fortran_order': False, 'shape': (250, 250), }
 */

#include "gstclnpy.h"

#include "gstclaxes.h"

#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE (sizeof (MAGIC) - 1)
#define LENGTH_OFFSET (MAGIC_SIZE + 2)
/* A hundred bytes describe any array that is of use here. */
#define MAX_TEXT_SIZE G_MAXUINT16
#define MAX_QUOTED_SIZE 80
#define BLANKS " \t\r\n"

/* The dictionary's values, as they were written. */
typedef struct
{
  gchar *descr;
  gchar *fortran_order;
  gchar *shape;
} Fields;

static gboolean
refuse (GError **error, const gchar *what, const gchar *found,
    const gchar *expected)
{
  g_autofree gchar *excerpt = g_strndup (found, MAX_QUOTED_SIZE);
  g_autofree gchar *printable = g_strescape (g_strchomp (excerpt), "\"");

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The .npy %s %s; expected %s", what, *printable ? printable : "nothing",
      expected);
  return FALSE;
}

static gboolean
refuse_syntax (GError **error, const gchar *found, const gchar *expected)
{
  return refuse (error, "header is damaged: found", found, expected);
}

/* Steps over @token, if it is next, and the blanks round it. */
static gboolean
take (const gchar **at, const gchar *token)
{
  *at += strspn (*at, BLANKS);
  if (!g_str_has_prefix (*at, token))
    return FALSE;
  *at += strlen (token);
  *at += strspn (*at, BLANKS);
  return TRUE;
}

/* Copies a value: all up to the next comma or brace outside brackets. */
static gchar *
take_value (const gchar **at)
{
  const gchar *start = *at;

  for (gint depth = 0; **at && (depth > 0 || !strchr (",}", **at)); ++*at)
    depth += (**at == '(' || **at == '[') - (**at == ')' || **at == ']');
  return g_strchomp (g_strndup (start, *at - start));
}

static gboolean
split_fields (gchar *text, Fields *fields, GError **error)
{
  const gchar *at = g_strdelimit (text, "\"", '\'');

  if (!take (&at, "{"))
    return refuse_syntax (error, at, "{");

  while (!take (&at, "}")) {
    const gchar *entry = at;
    gchar **value = NULL;

    if (take (&at, "'descr'"))
      value = &fields->descr;
    else if (take (&at, "'fortran_order'"))
      value = &fields->fortran_order;
    else if (take (&at, "'shape'"))
      value = &fields->shape;
    if (!value || *value || !take (&at, ":"))
      return refuse_syntax (
          error, entry, "'descr', 'fortran_order' and 'shape', once each");

    *value = take_value (&at);
    if (!take (&at, ",") && *at != '}')
      return refuse_syntax (error, entry, "a value, then a comma or }");
  }

  if (*at)
    return refuse_syntax (error, at, "the end of the header");
  if (!fields->descr || !fields->fortran_order || !fields->shape)
    return refuse_syntax (error, text, "'descr', 'fortran_order' and 'shape'");
  return TRUE;
}

static gboolean
parse_dtype (const gchar *descr, GstClSampleFile *file, GError **error)
{
  static const struct
  {
    const gchar *code;
    GstClNumberType type;
  } dtypes[] = {
    { "b1'", GST_CL_NUMBER_BOOL },
    { "i1'", GST_CL_NUMBER_INT8 },
    { "u1'", GST_CL_NUMBER_UINT8 },
    { "i2'", GST_CL_NUMBER_INT16 },
    { "u2'", GST_CL_NUMBER_UINT16 },
    { "i4'", GST_CL_NUMBER_INT32 },
    { "u4'", GST_CL_NUMBER_UINT32 },
    { "i8'", GST_CL_NUMBER_INT64 },
    { "u8'", GST_CL_NUMBER_UINT64 },
    { "f2'", GST_CL_NUMBER_FLOAT16 },
    { "f4'", GST_CL_NUMBER_FLOAT32 },
    { "f8'", GST_CL_NUMBER_FLOAT64 },
    { "c8'", GST_CL_NUMBER_FLOAT32 },
    { "c16'", GST_CL_NUMBER_FLOAT64 },
  };
  const gchar *at = descr;
  gboolean has_order;

  file->big_endian = take (&at, "'>");
  has_order = file->big_endian || take (&at, "'<");
  if (has_order || take (&at, "'|")) {
    for (gsize i = 0; i < G_N_ELEMENTS (dtypes); i++) {
      if (g_str_equal (at, dtypes[i].code) &&
          (has_order || gst_cl_number_size (dtypes[i].type) == 1)) {
        file->number_type = dtypes[i].type;
        file->parts.size = *at == 'c' ? 2 : 1;
        return TRUE;
      }
    }
  }
  return refuse (error, "array has the dtype", descr,
      "bool, an integer, float16, float32, float64, complex64 or complex128");
}

static gboolean
parse_order (const gchar *value, GstClSampleFile *file, GError **error)
{
  file->fortran_order = g_str_equal (value, "True");
  return file->fortran_order || g_str_equal (value, "False") ||
      refuse (error, "header's fortran_order is", value, "True or False");
}

/* Returns how many numbers the tuple has; 0 for too many, or for no tuple. */
static guint
parse_tuple (const gchar *at, guint64 numbers[GST_CL_MAX_AXES])
{
  guint count = 0;

  if (!take (&at, "("))
    return 0;

  while (!take (&at, ")")) {
    gchar *end;

    if (count == GST_CL_MAX_AXES || !g_ascii_isdigit (*at))
      return 0;
    /* This saturates, which the limits then catch. */
    numbers[count++] = g_ascii_strtoull (at, &end, 10);
    at = end;
    take (&at, "L"); /* Python 2's long integers */
    if (!take (&at, ",") && *at != ')')
      return 0;
  }
  return *at ? 0 : count;
}

static gboolean
parse_shape (
    const gchar *text, const gchar *axes, GstClSampleFile *file, GError **error)
{
  GstClShape shape;
  const gchar *expected;

  shape.count = parse_tuple (text, shape.sizes);
  expected = gst_cl_axes_lay_out (&shape, axes, file);
  return !expected || refuse (error, "array has the shape", text, expected);
}

static gboolean
parse_text (const gchar *data, gsize size, const gchar *axes,
    GstClSampleFile *file, GError **error)
{
  g_autofree gchar *text = g_strndup (data, size);
  Fields fields = { 0 };
  gboolean parsed;

  if (strlen (text) < size)
    return refuse_syntax (error, "a zero byte", "text");

  parsed = split_fields (text, &fields, error) &&
      parse_dtype (fields.descr, file, error) &&
      parse_order (fields.fortran_order, file, error) &&
      parse_shape (fields.shape, axes, file, error);
  g_free (fields.descr);
  g_free (fields.fortran_order);
  g_free (fields.shape);
  return parsed;
}

GstClNpyResult
gst_cl_npy_parse_header (const guint8 *data, gsize size, const gchar *axes,
    GstClSampleFile *file, GError **error)
{
  gsize text_offset, text_size = 0;
  guint version;

  if (size > 0 && memcmp (data, MAGIC, MIN (size, MAGIC_SIZE)) != 0)
    return GST_CL_NPY_OTHER_FORMAT;

  *file = (GstClSampleFile){ .header_size = LENGTH_OFFSET + sizeof (guint32) };
  if (size < file->header_size)
    return GST_CL_NPY_NEED_MORE;

  version = data[MAGIC_SIZE];
  if (version < 1 || version > 3) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The .npy header has the version %u.%u; expected 1, 2 or 3", version,
        data[MAGIC_SIZE + 1]);
    return GST_CL_NPY_ERROR;
  }

  text_offset = LENGTH_OFFSET + (version == 1 ? 2 : 4);
  for (gsize i = text_offset; i > LENGTH_OFFSET; i--)
    text_size = text_size << 8 | data[i - 1];
  if (text_size > MAX_TEXT_SIZE) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The .npy header claims to be %" G_GSIZE_FORMAT
        " bytes long; expected at most %u",
        text_size, MAX_TEXT_SIZE);
    return GST_CL_NPY_ERROR;
  }

  file->header_size = text_offset + text_size;
  if (size < file->header_size)
    return GST_CL_NPY_NEED_MORE;
  return parse_text (
             (const gchar *) data + text_offset, text_size, axes, file, error)
      ? GST_CL_NPY_OK
      : GST_CL_NPY_ERROR;
}
