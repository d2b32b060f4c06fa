/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts a file of samples into timestamped, seekable frames, in push or pull
 * mode. The subclass says what the file holds. */

#pragma once

#include "gstclsamplefile.h"

#include <gst/base/gstbaseparse.h>

G_BEGIN_DECLS

typedef struct
{
  GstClSampleFile file;
  gint fps_n;
  gint fps_d;
} GstClFileStream;

#define GST_TYPE_CL_FILE_PARSE (gst_cl_file_parse_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClFileParse, gst_cl_file_parse, GST, CL_FILE_PARSE, GstBaseParse)

struct _GstClFileParseClass
{
  GstBaseParseClass parent_class;

  /* Given the start of the file, fills @stream and returns the output caps.
   * NULL without an error asks for the first stream->file.header_size bytes. */
  GstCaps *(*describe) (GstClFileParse *parse, const GstMapInfo *start,
      GstClFileStream *stream, GError **error);
};

G_END_DECLS
