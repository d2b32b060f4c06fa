/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a file stores frames of float or complex samples, and their conversion
 * to packed little-endian float32. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* The frames go on to the end of the file. */
#define GST_CL_SAMPLE_FILE_ENDLESS G_MAXUINT64

typedef struct
{
  guint64 header_size;
  guint64 n_frames;
  gint fps_n;
  gint fps_d;
  guint width;
  guint height;
  guint channels;
  /* Bytes from row to row; 0 when the rows are packed. */
  guint stride;
  gboolean is_complex;
  gboolean is_double;
  gboolean big_endian;
  /* The first index varies fastest: frame, row, column, then channel. */
  gboolean fortran_order;
} GstClSampleFile;

/* The bytes of a row without its padding, and of a frame with it. */
guint64 gst_cl_sample_file_row_size (const GstClSampleFile *file);
guint64 gst_cl_sample_file_frame_size (const GstClSampleFile *file);

/* The bytes that must be at hand to make a frame: that frame, or in Fortran
 * order, which interleaves the frames, all of them. */
guint64 gst_cl_sample_file_block_size (const GstClSampleFile *file);

GstClockTime gst_cl_sample_file_time_of_frame (
    const GstClSampleFile *file, guint64 index);

/* Converts between time, bytes and frames, rounding down to a frame's start. */
gboolean gst_cl_sample_file_convert (const GstClSampleFile *file,
    GstFormat from, gint64 value, GstFormat to, gint64 *result);

/* Whether frames are stored just as gst_cl_sample_file_unpack() gives them. */
gboolean gst_cl_sample_file_is_native (const GstClSampleFile *file);

/* Converts frame @index, given the block that holds it. */
GstBuffer *gst_cl_sample_file_unpack (
    const GstClSampleFile *file, const guint8 *block, guint64 index);

G_END_DECLS
