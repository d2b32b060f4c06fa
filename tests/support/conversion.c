/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "conversion.h"

#include <math.h>

static gboolean
is_wide (GstVideoColorPrimaries primaries)
{
  return primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020 ||
      primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTERP431 ||
      primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432 ||
      primaries == GST_VIDEO_COLOR_PRIMARIES_ADOBERGB;
}

static RefLight
read_light (const GstVideoColorimetry *colorimetry)
{
  const GstVideoColorPrimariesInfo *p = gst_video_color_primaries_get_info (
      is_wide (colorimetry->primaries) ? colorimetry->primaries
                                       : GST_VIDEO_COLOR_PRIMARIES_BT709);
  RefLight light = { REF_SDR, 0,
    { { p->Rx, p->Ry }, { p->Gx, p->Gy }, { p->Bx, p->By },
        { p->Wx, p->Wy } } };

  if (colorimetry->transfer == GST_VIDEO_TRANSFER_SMPTE2084)
    light.transfer = REF_PQ;
  else if (colorimetry->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67)
    light.transfer = REF_HLG;
  return light;
}

static gdouble
read_peak (const GstCaps *caps)
{
  GstVideoContentLightLevel level;
  GstVideoMasteringDisplayInfo display;

  if (gst_video_content_light_level_from_caps (&level, caps) &&
      level.max_content_light_level > 0)
    return level.max_content_light_level;
  if (gst_video_mastering_display_info_from_caps (&display, caps))
    return display.max_display_mastering_luminance / 10000.0;
  return 0;
}

static RefVideo
read_video (const GstCaps *caps)
{
  const RefFormat *format = ref_format (
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"));
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps))
    g_error ("GStreamer cannot read these %s caps", format->name);
  if (!ref_format_is_integer (format))
    info.par_n = info.par_d = 1;
  if (!ref_format_is_integer (format) || ref_format_is_bayer (format))
    gst_video_colorimetry_from_string (&info.colorimetry, "sRGB");

  RefVideo video = { format, { info.width, info.height },
    { info.par_n, info.par_d },
    .limited = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235,
    .cosited = { (info.chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
        (info.chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0 },
    .light = read_light (&info.colorimetry) };

  if (!gst_video_color_matrix_get_Kr_Kb (
          info.colorimetry.matrix, &video.kr, &video.kb))
    gst_video_color_matrix_get_Kr_Kb (
        GST_VIDEO_COLOR_MATRIX_BT601, &video.kr, &video.kb);
  video.light.peak = read_peak (caps);
  return video;
}

RefConversion
test_conversion (const gchar *element, const GstCaps *in, const GstCaps *out)
{
  const gchar *mode = gst_structure_get_string (
      gst_caps_get_structure (in, 0), "interlace-mode");
  RefConversion conversion = { read_video (in), read_video (out),
    .interlaced = g_strcmp0 (mode, "interleaved") == 0,
    .stream_interlaced = mode && !g_str_equal (mode, "progressive"),
    .background_light = read_light (&(GstVideoColorimetry){ 0 }) };

  ref_conversion_set (&conversion, element);
  return conversion;
}

static gchar *
compare_plane (const RefPlane *expected, const RefPicture *out, guint c)
{
  gboolean integer = ref_format_is_integer (out->format);

  for (guint y = 0; y < expected->axes[REF_DOWN].count; y++) {
    for (guint x = 0; x < expected->axes[REF_ACROSS].count; x++) {
      const RefValue *sample = ref_plane_at (expected, x, y);
      gdouble actual = ref_picture_get (out, c, x, y).re;

      /* A fraction is a set bit that should be unused. */
      if (!(fabs (actual - sample->value) <= sample->slack) ||
          (integer && actual != floor (actual)))
        return g_strdup_printf ("%c at %u,%u is %.9g, not %.9g (within %.3g)",
            out->format->components[c], x, y, actual, sample->value,
            sample->slack);
    }
  }
  return NULL;
}

gchar *
test_compare_conversion (const RefConversion *conversion, const RefPicture *in,
    const RefPicture *out)
{
  RefPlane *expected[REF_MAX_COMPONENTS];
  gchar *difference = NULL;

  ref_convert (conversion, in, expected);
  for (guint c = 0; c < REF_MAX_COMPONENTS && expected[c]; c++) {
    if (!difference)
      difference = compare_plane (expected[c], out, c);
    ref_plane_free (expected[c]);
  }
  return difference;
}
