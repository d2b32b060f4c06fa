/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The libFuzzer targets, fuzz-matrix and fuzz-npy; see docs/testing.md. */

#include "invariants.h"

#include <gst/gst.h>

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autofree gchar *text = g_strndup ((const gchar *) data, size);

  if (!gst_is_initialized ()) {
    g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
    gst_init (NULL, NULL);
  }

  if (!(FUZZ_NPY ? npy_parser_behaves (data, size)
                 : matrix_parser_behaves (text)))
    g_error ("The parser broke a promise");
  return 0;
}
