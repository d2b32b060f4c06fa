/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrawsettings.h"

#include "format/gstclcaps.h"
#include "gstclaxes.h"
#include "gstclforeignfile.h"
#include "gstclnpy.h"

#define SECONDS_PER_DAY 86400

typedef enum
{
  FORMAT_GRAY = 0,
  FORMAT_RGB = 1 << 0,
  FORMAT_COMPLEX = 1 << 1,
} Format;

static const GEnumValue formats[] = {
  { FORMAT_GRAY, "GRAY_F32LE", "gray-f32le" },
  { FORMAT_RGB, "RGB_F32LE", "rgb-f32le" },
  { FORMAT_COMPLEX | FORMAT_GRAY, "GRAY_CF32LE", "gray-cf32le" },
  { FORMAT_COMPLEX | FORMAT_RGB, "RGB_CF32LE", "rgb-cf32le" },
  { 0, NULL, NULL },
};

static const GEnumValue samples[] = {
  { GST_CL_NUMBER_FLOAT32, "32-bit float", "float32" },
  { GST_CL_NUMBER_FLOAT64, "64-bit float", "float64" },
  { GST_CL_NUMBER_FLOAT16, "16-bit float", "float16" },
  { GST_CL_NUMBER_INT8, "Signed 8-bit integer", "int8" },
  { GST_CL_NUMBER_UINT8, "Unsigned 8-bit integer", "uint8" },
  { GST_CL_NUMBER_INT16, "Signed 16-bit integer", "int16" },
  { GST_CL_NUMBER_UINT16, "Unsigned 16-bit integer", "uint16" },
  { GST_CL_NUMBER_INT32, "Signed 32-bit integer", "int32" },
  { 0, NULL, NULL },
};

enum
{
  PROP_FORMAT = 1,
  PROP_WIDTH,
  PROP_HEIGHT,
  PROP_HEADER,
  PROP_STRIDE,
  PROP_BIG_ENDIAN,
  PROP_FRAMERATE,
  PROP_SAMPLE,
  PROP_COLUMN_MAJOR,
  PROP_AXES,
};

#define REFUSE(error, ...) \
  (g_set_error ( \
       error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, __VA_ARGS__), \
      FALSE)

static gboolean
lay_out_raw_file (
    const GstClRawSettings *settings, GstClSampleFile *file, GError **error)
{
  /* As Fortran and MATLAB store an array of (height, width, channels). */
  GstClAxis *const column_major[] = { &file->parts, &file->rows, &file->columns,
    &file->channels };
  GstClAxis *const row_major[] = { &file->parts, &file->channels,
    &file->columns, &file->rows };
  GstClAxis *const *axes = settings->column_major ? column_major : row_major;
  const GstClAxis *lines =
      settings->column_major ? &file->columns : &file->rows;
  guint64 step = gst_cl_number_size (settings->sample);

  if (settings->width == 0 || settings->height == 0)
    return REFUSE (
        error, "width and height must be set, as the input is not a .npy file");
  if (settings->axes && *settings->axes)
    return REFUSE (error,
        "axes is set, but the input is not a .npy file; describe a raw file "
        "with format and column-major");

  *file = (GstClSampleFile){
    .header_size = settings->header,
    .n_frames = GST_CL_SAMPLE_FILE_ENDLESS,
    .number_type = settings->sample,
    .big_endian = settings->big_endian,
    .rows.size = settings->height,
    .columns.size = settings->width,
    .channels.size = (settings->format & FORMAT_RGB) ? 3 : 1,
    .parts.size = (settings->format & FORMAT_COMPLEX) ? 2 : 1,
  };
  for (gsize i = 0; i < G_N_ELEMENTS (row_major); i++) {
    if (axes[i] == lines && settings->stride > 0) {
      if (settings->stride < step)
        return REFUSE (error,
            "stride %u is shorter than a %s of %" G_GUINT64_FORMAT " bytes",
            settings->stride, settings->column_major ? "column" : "row", step);
      step = settings->stride;
    }
    axes[i]->step = step;
    step *= axes[i]->size;
  }
  file->frame_size = step;
  return TRUE;
}

static gboolean
describe_file (const GstClRawSettings *settings, const GstMapInfo *start,
    gboolean is_whole, GstClSampleFile *file, GError **error)
{
  g_autofree gchar *axes =
      g_ascii_strdown (settings->axes ? settings->axes : "", -1);
  GstClNpyResult npy;

  if (*axes && !gst_cl_axes_are_valid (axes))
    return REFUSE (error,
        "axes=%s is not valid: it needs one h and one w, and may have one c, "
        "one z and any number of n",
        settings->axes);

  npy = gst_cl_npy_parse_header (start->data, start->size, axes, file, error);
  if (npy != GST_CL_NPY_OTHER_FORMAT)
    return npy == GST_CL_NPY_OK;

  if (settings->header == 0 &&
      (!gst_cl_foreign_file_check (
           start->data, start->size, &file->header_size, error) ||
          (file->header_size > start->size && !is_whole)))
    return FALSE;
  return lay_out_raw_file (settings, file, error);
}

GstCaps *
gst_cl_raw_settings_describe (const GstClRawSettings *settings,
    const GstMapInfo *start, gboolean is_whole, GstClSampleFile *file,
    GError **error)
{
  Format format;

  if (!describe_file (settings, start, is_whole, file, error))
    return NULL;

  file->fps_n = settings->fps_n;
  file->fps_d = settings->fps_d;
  format = (file->parts.size == 2 ? FORMAT_COMPLEX : 0) |
      (file->channels.size == 3 ? FORMAT_RGB : FORMAT_GRAY);
  return gst_caps_new_simple (
      (format & FORMAT_COMPLEX) ? "video/x-complex" : "video/x-float", "format",
      G_TYPE_STRING, formats[format].value_name, "width", G_TYPE_INT,
      (gint) file->columns.size, "height", G_TYPE_INT, (gint) file->rows.size,
      "framerate", GST_TYPE_FRACTION, file->fps_n, file->fps_d, NULL);
}

gboolean
gst_cl_raw_settings_set (
    GstClRawSettings *settings, guint id, const GValue *value)
{
  switch (id) {
    case PROP_FORMAT:
      settings->format = g_value_get_enum (value);
      break;
    case PROP_WIDTH:
      settings->width = g_value_get_uint (value);
      break;
    case PROP_HEIGHT:
      settings->height = g_value_get_uint (value);
      break;
    case PROP_HEADER:
      settings->header = g_value_get_uint64 (value);
      break;
    case PROP_STRIDE:
      settings->stride = g_value_get_uint (value);
      break;
    case PROP_BIG_ENDIAN:
      settings->big_endian = g_value_get_boolean (value);
      break;
    case PROP_SAMPLE:
      settings->sample = g_value_get_enum (value);
      break;
    case PROP_COLUMN_MAJOR:
      settings->column_major = g_value_get_boolean (value);
      break;
    case PROP_AXES:
      g_free (settings->axes);
      settings->axes = g_value_dup_string (value);
      break;
    case PROP_FRAMERATE:
      settings->fps_n = gst_value_get_fraction_numerator (value);
      settings->fps_d = gst_value_get_fraction_denominator (value);
      break;
    default:
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_raw_settings_get (
    const GstClRawSettings *settings, guint id, GValue *value)
{
  switch (id) {
    case PROP_FORMAT:
      g_value_set_enum (value, settings->format);
      break;
    case PROP_WIDTH:
      g_value_set_uint (value, settings->width);
      break;
    case PROP_HEIGHT:
      g_value_set_uint (value, settings->height);
      break;
    case PROP_HEADER:
      g_value_set_uint64 (value, settings->header);
      break;
    case PROP_STRIDE:
      g_value_set_uint (value, settings->stride);
      break;
    case PROP_BIG_ENDIAN:
      g_value_set_boolean (value, settings->big_endian);
      break;
    case PROP_SAMPLE:
      g_value_set_enum (value, settings->sample);
      break;
    case PROP_COLUMN_MAJOR:
      g_value_set_boolean (value, settings->column_major);
      break;
    case PROP_AXES:
      g_value_set_string (value, settings->axes);
      break;
    case PROP_FRAMERATE:
      gst_value_set_fraction (value, settings->fps_n, settings->fps_d);
      break;
    default:
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_raw_settings_install_properties (GObjectClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT |
      G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  GType format_type = g_enum_register_static ("GstClRawParseFormat", formats);
  GType sample_type = g_enum_register_static ("GstClRawParseSample", samples);

  gst_type_mark_as_plugin_api (sample_type, 0);
  gst_type_mark_as_plugin_api (format_type, 0);
  /**
   * GstClRawParse:format:
   *
   * `format=GRAY_F32LE` reads one real number a pixel.
   */
  g_object_class_install_property (klass, PROP_FORMAT,
      g_param_spec_enum ("format", "Format",
          "The frames that a raw file holds: grey or RGB, real or complex",
          format_type, FORMAT_COMPLEX | FORMAT_GRAY, flags));
  /**
   * GstClRawParse:width:
   *
   * `width=250 height=250` gives a raw file's frames that size.
   */
  g_object_class_install_property (klass, PROP_WIDTH,
      g_param_spec_uint ("width", "Width",
          "Width of a raw file's frames, in pixels (needed unless it is .npy)",
          0, GST_CL_MAX_SIDE, 0, flags));
  /**
   * GstClRawParse:height:
   *
   * `width=640 height=480` reads 480 rows a frame.
   */
  g_object_class_install_property (klass, PROP_HEIGHT,
      g_param_spec_uint ("height", "Height",
          "Height of a raw file's frames, in pixels (needed unless it is .npy)",
          0, GST_CL_MAX_SIDE, 0, flags));
  /**
   * GstClRawParse:header:
   *
   * `header=512` skips the first 512 bytes.
   */
  g_object_class_install_property (klass, PROP_HEADER,
      g_param_spec_uint64 ("header", "Header",
          "Bytes to skip, once, at the start of a raw file", 0, G_MAXINT64, 0,
          flags));
  /**
   * GstClRawParse:stride:
   *
   * `stride=4096` reads rows that are padded to 4,096 bytes.
   */
  g_object_class_install_property (klass, PROP_STRIDE,
      g_param_spec_uint ("stride", "Stride",
          "Bytes from one row of a raw file to the next, or from one column if "
          "column-major (0 = no padding)",
          0, G_MAXINT, 0, flags));
  /**
   * GstClRawParse:big-endian:
   *
   * `big-endian=true` reads numbers whose highest byte is first.
   */
  g_object_class_install_property (klass, PROP_BIG_ENDIAN,
      g_param_spec_boolean ("big-endian", "Big endian",
          "Whether a raw file's numbers are big-endian", FALSE, flags));
  /**
   * GstClRawParse:framerate:
   *
   * `framerate=10/1` makes each frame last 100 ms.
   */
  g_object_class_install_property (klass, PROP_FRAMERATE,
      gst_param_spec_fraction ("framerate", "Frame rate",
          "Frames per second, for raw and .npy files", 1, SECONDS_PER_DAY,
          G_MAXINT, 1, 25, 1, flags));
  /**
   * GstClRawParse:sample:
   *
   * `sample=int16` reads signed 16-bit integers.
   */
  g_object_class_install_property (klass, PROP_SAMPLE,
      g_param_spec_enum ("sample", "Sample",
          "The type of a raw file's numbers; a complex sample is two of them",
          sample_type, GST_CL_NUMBER_FLOAT32, flags));
  /**
   * GstClRawParse:column-major:
   *
   * `column-major=true` reads what MATLAB or Fortran has written.
   */
  g_object_class_install_property (klass, PROP_COLUMN_MAJOR,
      g_param_spec_boolean ("column-major", "Column major",
          "Whether a raw file stores each frame column by column", FALSE,
          flags));
  /**
   * GstClRawParse:axes:
   *
   * `axes=chw` reads an array of three colour planes.
   */
  g_object_class_install_property (klass, PROP_AXES,
      g_param_spec_string ("axes", "Axes",
          "A letter for each axis of a .npy array: n (frames), h, w, c "
          "(colours) or z (real and imaginary), as in chw (NULL = by its "
          "shape)",
          NULL, flags));
}
