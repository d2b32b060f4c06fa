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
