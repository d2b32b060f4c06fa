/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a file's frames lie, in bytes and in time, and their conversion to
 * packed little-endian float32. */

#pragma once

#include "gstclnumber.h"

G_BEGIN_DECLS

/* The frames go on to the end of the file. */
#define GST_CL_SAMPLE_FILE_ENDLESS G_MAXUINT64
/* As in NumPy 2. */
#define GST_CL_MAX_AXES 64

typedef struct
{
  guint64 size;
  /* Bytes from one index to the next. */
  guint64 step;
} GstClAxis;

typedef struct
{
  guint64 header_size;
  guint64 n_frames;
  /* The bytes of the file that a frame takes, with any padding. */
  guint64 frame_size;
  gint fps_n;
  gint fps_d;
  GstClNumberType number_type;
  gboolean big_endian;

  GstClAxis rows;
  GstClAxis columns;
  /* 1 or 3 */
  GstClAxis channels;
  /* 1, or 2 for real and imaginary */
  GstClAxis parts;

  /* If the frames do not simply follow each other, the axes that count them,
   * the fastest first. */
  guint n_interleaved;
  GstClAxis interleaved[GST_CL_MAX_AXES];
  gboolean fortran_order;
} GstClSampleFile;

/* The bytes that must be at hand to make a frame: that frame, or all of them if
 * they are interleaved. */
guint64 gst_cl_sample_file_block_size (const GstClSampleFile *file);
guint64 gst_cl_sample_file_unpacked_size (const GstClSampleFile *file);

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

/* Fails if frame @index would lose its picture as float32, given the block that
 * holds it. */
gboolean gst_cl_sample_file_check_range (const GstClSampleFile *file,
    const guint8 *block, guint64 index, GError **error);

G_END_DECLS
