/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsamplefile.h"

#include <string.h>

static gsize
number_size (const GstClSampleFile *file)
{
  return file->is_double ? sizeof (gdouble) : sizeof (gfloat);
}

static gsize
numbers_per_sample (const GstClSampleFile *file)
{
  return file->is_complex ? 2 : 1;
}

static gsize
sample_size (const GstClSampleFile *file)
{
  return numbers_per_sample (file) * number_size (file);
}

guint64
gst_cl_sample_file_row_size (const GstClSampleFile *file)
{
  return (guint64) file->width * file->channels * sample_size (file);
}

guint64
gst_cl_sample_file_frame_size (const GstClSampleFile *file)
{
  return MAX (file->stride, gst_cl_sample_file_row_size (file)) * file->height;
}

guint64
gst_cl_sample_file_block_size (const GstClSampleFile *file)
{
  return gst_cl_sample_file_frame_size (file) *
      (file->fortran_order ? file->n_frames : 1);
}

gboolean
gst_cl_sample_file_is_native (const GstClSampleFile *file)
{
  return !file->is_double && !file->big_endian && !file->fortran_order &&
      file->stride <= gst_cl_sample_file_row_size (file);
}

GstClockTime
gst_cl_sample_file_time_of_frame (const GstClSampleFile *file, guint64 index)
{
  return gst_util_uint64_scale (index, file->fps_d * GST_SECOND, file->fps_n);
}

/* The last frame whose timestamp, which is rounded down, is at most @time. */
static guint64
frame_at_time (const GstClSampleFile *file, GstClockTime time)
{
  return gst_util_uint64_scale_ceil (
             time + 1, file->fps_n, file->fps_d * GST_SECOND) -
      1;
}

gboolean
gst_cl_sample_file_convert (const GstClSampleFile *file, GstFormat from,
    gint64 value, GstFormat to, gint64 *result)
{
  guint64 frame_size = gst_cl_sample_file_frame_size (file);
  guint64 index = value, converted;

  if (from == GST_FORMAT_TIME)
    index = frame_at_time (file, value);
  else if (from == GST_FORMAT_BYTES)
    index = (index - MIN (index, file->header_size)) / frame_size;
  else if (from != GST_FORMAT_DEFAULT)
    return FALSE;

  if (to == GST_FORMAT_DEFAULT)
    converted = index;
  else if (to == GST_FORMAT_TIME)
    converted = gst_cl_sample_file_time_of_frame (file, index);
  else if (to != GST_FORMAT_BYTES ||
      !g_uint64_checked_mul (&converted, index, frame_size) ||
      !g_uint64_checked_add (&converted, converted, file->header_size))
    return FALSE;

  *result = converted;
  return converted <= G_MAXINT64;
}

/* @at may be misaligned, which GST_READ_FLOAT_LE() does not allow for. */
static gfloat
read_number (const GstClSampleFile *file, const guint8 *at)
{
  gdouble wide;
  gfloat narrow;

  if (file->is_double) {
    memcpy (&wide, at, sizeof (wide));
    return file->big_endian ? GDOUBLE_FROM_BE (wide) : GDOUBLE_FROM_LE (wide);
  }
  memcpy (&narrow, at, sizeof (narrow));
  return file->big_endian ? GFLOAT_FROM_BE (narrow) : GFLOAT_FROM_LE (narrow);
}

GstBuffer *
gst_cl_sample_file_unpack (
    const GstClSampleFile *file, const guint8 *block, guint64 index)
{
  gsize parts = numbers_per_sample (file);
  gsize count = parts * file->channels * file->width * file->height;
  gfloat *numbers = g_new (gfloat, count), *out = numbers;
  gsize channel_step = sample_size (file);
  gsize column_step = channel_step * file->channels;
  gsize row_step = MAX (file->stride, column_step * file->width);

  if (file->fortran_order) {
    block += index * sample_size (file);
    row_step = file->n_frames * sample_size (file);
    column_step = row_step * file->height;
    channel_step = column_step * file->width;
  }

  for (gsize y = 0; y < file->height; y++) {
    for (gsize x = 0; x < file->width; x++) {
      const guint8 *sample = block + y * row_step + x * column_step;

      for (gsize c = 0; c < file->channels; c++)
        for (gsize part = 0; part < parts; part++)
          *out++ = GFLOAT_TO_LE (read_number (
              file, sample + c * channel_step + part * number_size (file)));
    }
  }
  return gst_buffer_new_wrapped (numbers, count * sizeof (gfloat));
}
