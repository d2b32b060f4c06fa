/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclforeignfile.h"

#include <string.h>

#define MAX_SIGNATURES 4

static const struct
{
  const gchar *name;
  const gchar *conversion;
  gsize signature_size;
  const gchar *signatures[MAX_SIGNATURES];
} formats[] = {
  { "a ZIP or .npz archive", "unzip it, and read one of the files inside", 4,
      { "PK\3\4", "PK\5\6" } },
  { "a TIFF file",
      "convert it with numpy.save(\"out.npy\", tifffile.imread(path))", 4,
      { "II*\0", "MM\0*", "II+\0", "MM\0+" } },
  { "an HDF5 file",
      "convert it with numpy.save(\"out.npy\", h5py.File(path)[name])", 8,
      { "\x89HDF\r\n\x1a\n" } },
  { "a MAT file",
      "convert it with numpy.save(\"out.npy\", scipy.io.loadmat(path)[name]), "
      "or with h5py from version 7.3",
      7, { "MATLAB " } },
};

gboolean
gst_cl_foreign_file_check (
    const guint8 *data, gsize size, guint64 *needed, GError **error)
{
  *needed = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    gsize length = formats[i].signature_size;

    for (gsize n = 0; n < MAX_SIGNATURES && formats[i].signatures[n]; n++) {
      if (memcmp (data, formats[i].signatures[n], MIN (size, length)) != 0)
        continue;
      if (size >= length) {
        g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
            "The input is %s, not .npy or raw samples; %s", formats[i].name,
            formats[i].conversion);
        return FALSE;
      }
      *needed = MAX (*needed, length);
    }
  }
  return TRUE;
}
