/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads the header of a NumPy .npy file. */

#pragma once

#include "gstclsamplefile.h"

G_BEGIN_DECLS

typedef enum
{
  GST_CL_NPY_OK,
  /* The data does not start as a .npy file does; @file is untouched. */
  GST_CL_NPY_OTHER_FORMAT,
  /* The data ends too soon to tell, or in the header. */
  GST_CL_NPY_NEED_MORE,
  GST_CL_NPY_ERROR,
} GstClNpyResult;

/* @data is the start of a file. On success the sides are within the limit, and
 * the length of the whole file fits a gint64. With GST_CL_NPY_NEED_MORE,
 * @file's header_size is the number of bytes to come back with. @axes has
 * valid letters, or is NULL or empty to go by the shape. */
GstClNpyResult gst_cl_npy_parse_header (const guint8 *data, gsize size,
    const gchar *axes, GstClSampleFile *file, GError **error);

G_END_DECLS
