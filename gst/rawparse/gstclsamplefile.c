/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsamplefile.h"

guint64
gst_cl_sample_file_block_size (const GstClSampleFile *file)
{
  return file->frame_size * (file->n_interleaved > 0 ? file->n_frames : 1);
}

guint64
gst_cl_sample_file_unpacked_size (const GstClSampleFile *file)
{
  return file->rows.size * file->columns.size * file->channels.size *
      file->parts.size * sizeof (gfloat);
}

gboolean
gst_cl_sample_file_is_native (const GstClSampleFile *file)
{
  const GstClAxis axes[] = { file->parts, file->channels, file->columns,
    file->rows };
  guint64 step = sizeof (gfloat);

  for (gsize i = 0; i < G_N_ELEMENTS (axes); i++) {
    if (axes[i].size > 1 && axes[i].step != step)
      return FALSE;
    step *= axes[i].size;
  }
  return file->number_type == GST_CL_NUMBER_FLOAT32 && !file->big_endian &&
      file->n_interleaved == 0 && file->frame_size == step;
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
  guint64 index = value, converted;

  if (from == GST_FORMAT_TIME)
    index = frame_at_time (file, value);
  else if (from == GST_FORMAT_BYTES)
    index = (index - MIN (index, file->header_size)) / file->frame_size;
  else if (from != GST_FORMAT_DEFAULT)
    return FALSE;

  if (to == GST_FORMAT_DEFAULT)
    converted = index;
  else if (to == GST_FORMAT_TIME)
    converted = gst_cl_sample_file_time_of_frame (file, index);
  else if (to != GST_FORMAT_BYTES ||
      !g_uint64_checked_mul (&converted, index, file->frame_size) ||
      !g_uint64_checked_add (&converted, converted, file->header_size))
    return FALSE;

  *result = converted;
  return converted <= G_MAXINT64;
}

static const guint8 *
find_frame (const GstClSampleFile *file, const guint8 *block, guint64 index)
{
  for (guint i = 0; i < file->n_interleaved; i++) {
    block += index % file->interleaved[i].size * file->interleaved[i].step;
    index /= file->interleaved[i].size;
  }
  return block;
}

GstBuffer *
gst_cl_sample_file_unpack (
    const GstClSampleFile *file, const guint8 *block, guint64 index)
{
  gsize size = gst_cl_sample_file_unpacked_size (file);
  gsize per_pixel = file->channels.size * file->parts.size;
  const guint8 *frame = find_frame (file, block, index);
  gfloat *numbers = g_malloc (size);

  for (gsize y = 0; y < file->rows.size; y++) {
    gfloat *out = numbers + y * file->columns.size * per_pixel;

    for (gsize c = 0; c < file->channels.size; c++)
      for (gsize part = 0; part < file->parts.size; part++)
        gst_cl_numbers_to_float (file->number_type, file->big_endian,
            frame + y * file->rows.step + c * file->channels.step +
                part * file->parts.step,
            file->columns.step, out++, per_pixel, file->columns.size);
  }
  return gst_buffer_new_wrapped (numbers, size);
}

gboolean
gst_cl_sample_file_check_range (const GstClSampleFile *file,
    const guint8 *block, guint64 index, GError **error)
{
  const guint8 *frame = find_frame (file, block, index);
  /* The samples are visited as they are stored, which is much faster. */
  gboolean by_columns = file->rows.step < file->columns.step;
  GstClAxis lines = by_columns ? file->columns : file->rows;
  GstClAxis along = by_columns ? file->rows : file->columns;
  gsize part_step = file->parts.size == 2 ? file->parts.step : 0;
  guint64 per_line = along.size * file->channels.size;
  GstClRangeTally tally = { 0 };

  if (file->number_type != GST_CL_NUMBER_FLOAT64)
    return TRUE;

  for (gsize line = 0; line < lines.size; line++) {
    for (gsize c = 0; c < file->channels.size; c++)
      gst_cl_range_tally_add (&tally, file->big_endian,
          frame + line * lines.step + c * file->channels.step, along.step,
          part_step, along.size);
    /* An ordinary frame is cleared by its first few lines. */
    if (gst_cl_range_tally_survives (
            &tally, (lines.size - 1 - line) * per_line))
      return TRUE;
  }

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
      "Frame %" G_GUINT64_FORMAT
      " would be blank, as its values are outside float32's range, such as "
      "%.2g; rescale the data before saving it",
      index, tally.example);
  return FALSE;
}
