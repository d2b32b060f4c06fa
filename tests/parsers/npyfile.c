/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "npyfile.h"

#include <string.h>

#define ALIGNMENT 64

GString *
npy_header_from_text (guint version, const gchar *text)
{
  GString *header = g_string_new ("\x93NUMPY");
  gsize length_size = version == 1 ? 2 : 4;
  gsize length = strlen (text) + 1;
  guint32 length_le;

  g_string_append_c (header, version);
  g_string_append_c (header, 0);
  while ((header->len + length_size + length) % ALIGNMENT != 0)
    length++;
  length_le = GUINT32_TO_LE (length);
  g_string_append_len (header, (const gchar *) &length_le, length_size);
  g_string_append_printf (header, "%-*s\n", (gint) length - 1, text);
  return header;
}

GString *
npy_header (const gchar *descr, gboolean fortran_order, const gchar *shape)
{
  g_autofree gchar *text =
      g_strdup_printf ("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }",
          descr, fortran_order ? "True" : "False", shape);

  return npy_header_from_text (1, text);
}

static gsize
number_size (const gchar *descr)
{
  return g_ascii_strtoull (descr + 2, NULL, 10) / (descr[1] == 'c' ? 2 : 1);
}

guint
npy_counted_value (const gchar *descr, guint rank)
{
  if (descr[1] == 'b')
    return rank % 7 % 2;
  return number_size (descr) == 1 ? rank % 127 : rank % 2039;
}

void
npy_append_counted (GString *file, const gchar *descr, guint rank)
{
  gsize size = number_size (descr);
  guint64 bits = npy_counted_value (descr, rank);

  if (strchr ("fc", descr[1]) && bits > 0) {
    guint fraction_bits = size == 2 ? 10 : size == 4 ? 23 : 52;
    guint64 bias = (1U << (8 * size - fraction_bits - 2)) - 1;
    guint exponent = g_bit_storage (bits) - 1;

    /* The leading one carries into the exponent. */
    bits = ((bias + exponent - 1) << fraction_bits) +
        (bits << (fraction_bits - exponent));
  }
  for (gsize i = 0; i < size; i++)
    g_string_append_c (file, bits >> 8 * (descr[0] == '>' ? size - 1 - i : i));
}

GString *
npy_counting_array (const gchar *descr, gboolean fortran_order,
    const gchar *axes, const guint *sizes, guint *count)
{
  g_autoptr (GString) shape = g_string_new ("(");
  guint n_axes = strlen (axes), parts = descr[1] == 'c' ? 2 : 1, total = 1;
  g_autofree guint *weights = g_new0 (guint, n_axes);
  GString *file;

  *count = parts;
  for (const gchar *letter = "zcwhn"; *letter; letter++) {
    for (guint i = n_axes; i-- > 0;) {
      if (axes[i] == *letter) {
        weights[i] = *count;
        *count *= *letter == 'c' ? MIN (sizes[i], 3) : sizes[i];
      }
    }
  }
  for (guint i = 0; i < n_axes; i++) {
    g_string_append_printf (
        shape, "%u%s", sizes[i], i + 1 < n_axes ? ", " : ")");
    total *= sizes[i];
  }

  file = npy_header (descr, fortran_order, shape->str);
  for (guint place = 0; place < total; place++) {
    guint rank = 0;

    for (guint n = 0, rest = place; n < n_axes; n++) {
      guint i = fortran_order ? n : n_axes - 1 - n;

      rank += rest % sizes[i] * weights[i];
      rest /= sizes[i];
    }
    for (guint part = 0; part < parts; part++)
      npy_append_counted (file, descr, rank + part);
  }
  return file;
}
