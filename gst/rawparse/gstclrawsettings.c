/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrawsettings.h"

#include "format/gstclcaps.h"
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

enum
{
  PROP_FORMAT = 1,
  PROP_WIDTH,
  PROP_HEIGHT,
  PROP_HEADER,
  PROP_STRIDE,
  PROP_BIG_ENDIAN,
  PROP_FRAMERATE,
};

static Format
format_of (const GstClSampleFile *file)
{
  return (file->is_complex ? FORMAT_COMPLEX : 0) |
      (file->channels == 3 ? FORMAT_RGB : FORMAT_GRAY);
}

static gboolean
check_raw_settings (const GstClSampleFile *file, GError **error)
{
  if (file->width == 0 || file->height == 0)
    g_set_error_literal (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "width and height must be set, as the input is not a .npy file");
  else if (file->stride > 0 &&
      file->stride < gst_cl_sample_file_row_size (file))
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "stride %u is shorter than a row of %" G_GUINT64_FORMAT " bytes",
        file->stride, gst_cl_sample_file_row_size (file));
  else
    return TRUE;
  return FALSE;
}

GstCaps *
gst_cl_raw_settings_describe (const GstClSampleFile *settings,
    const GstMapInfo *start, GstClSampleFile *file, GError **error)
{
  GstClNpyResult npy;

  *file = *settings;
  file->n_frames = GST_CL_SAMPLE_FILE_ENDLESS;
  npy = gst_cl_npy_parse_header (start->data, start->size, file, error);
  if (npy == GST_CL_NPY_OTHER_FORMAT ? !check_raw_settings (file, error)
                                     : npy != GST_CL_NPY_OK)
    return NULL;

  file->fps_n = settings->fps_n;
  file->fps_d = settings->fps_d;
  return gst_caps_new_simple (
      file->is_complex ? "video/x-complex" : "video/x-float", "format",
      G_TYPE_STRING, formats[format_of (file)].value_name, "width", G_TYPE_INT,
      file->width, "height", G_TYPE_INT, file->height, "framerate",
      GST_TYPE_FRACTION, file->fps_n, file->fps_d, NULL);
}

gboolean
gst_cl_raw_settings_set (GstClSampleFile *file, guint id, const GValue *value)
{
  switch (id) {
    case PROP_FORMAT:
      file->is_complex = (g_value_get_enum (value) & FORMAT_COMPLEX) != 0;
      file->channels = (g_value_get_enum (value) & FORMAT_RGB) ? 3 : 1;
      break;
    case PROP_WIDTH:
      file->width = g_value_get_uint (value);
      break;
    case PROP_HEIGHT:
      file->height = g_value_get_uint (value);
      break;
    case PROP_HEADER:
      file->header_size = g_value_get_uint64 (value);
      break;
    case PROP_STRIDE:
      file->stride = g_value_get_uint (value);
      break;
    case PROP_BIG_ENDIAN:
      file->big_endian = g_value_get_boolean (value);
      break;
    case PROP_FRAMERATE:
      file->fps_n = gst_value_get_fraction_numerator (value);
      file->fps_d = gst_value_get_fraction_denominator (value);
      break;
    default:
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_raw_settings_get (const GstClSampleFile *file, guint id, GValue *value)
{
  switch (id) {
    case PROP_FORMAT:
      g_value_set_enum (value, format_of (file));
      break;
    case PROP_WIDTH:
      g_value_set_uint (value, file->width);
      break;
    case PROP_HEIGHT:
      g_value_set_uint (value, file->height);
      break;
    case PROP_HEADER:
      g_value_set_uint64 (value, file->header_size);
      break;
    case PROP_STRIDE:
      g_value_set_uint (value, file->stride);
      break;
    case PROP_BIG_ENDIAN:
      g_value_set_boolean (value, file->big_endian);
      break;
    case PROP_FRAMERATE:
      gst_value_set_fraction (value, file->fps_n, file->fps_d);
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

  gst_type_mark_as_plugin_api (format_type, 0);
  g_object_class_install_property (klass, PROP_FORMAT,
      g_param_spec_enum ("format", "Format",
          "Samples of a raw file: float32, or complex pairs of float32",
          format_type, FORMAT_COMPLEX | FORMAT_GRAY, flags));
  g_object_class_install_property (klass, PROP_WIDTH,
      g_param_spec_uint ("width", "Width",
          "Width of a raw file's frames, in pixels (needed unless it is .npy)",
          0, GST_CL_MAX_SIDE, 0, flags));
  g_object_class_install_property (klass, PROP_HEIGHT,
      g_param_spec_uint ("height", "Height",
          "Height of a raw file's frames, in pixels (needed unless it is .npy)",
          0, GST_CL_MAX_SIDE, 0, flags));
  g_object_class_install_property (klass, PROP_HEADER,
      g_param_spec_uint64 ("header", "Header",
          "Bytes to skip, once, at the start of a raw file", 0, G_MAXINT64, 0,
          flags));
  g_object_class_install_property (klass, PROP_STRIDE,
      g_param_spec_uint ("stride", "Stride",
          "Bytes from one row of a raw file to the next (0 = no padding)", 0,
          G_MAXINT, 0, flags));
  g_object_class_install_property (klass, PROP_BIG_ENDIAN,
      g_param_spec_boolean ("big-endian", "Big endian",
          "Whether a raw file's numbers are big-endian", FALSE, flags));
  g_object_class_install_property (klass, PROP_FRAMERATE,
      gst_param_spec_fraction ("framerate", "Frame rate",
          "Frames per second, for raw and .npy files", 1, SECONDS_PER_DAY,
          G_MAXINT, 1, 25, 1, flags));
}
