/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which colorimetries differ in more than a matrix and a range. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

typedef enum
{
  GST_CL_TRANSFER_CLASS_SDR,
  GST_CL_TRANSFER_CLASS_PQ,
  GST_CL_TRANSFER_CLASS_HLG,
} GstClTransferClass;

static inline GstClTransferClass
gst_cl_colorimetry_get_class (const GstVideoColorimetry *colorimetry)
{
  if (colorimetry->transfer == GST_VIDEO_TRANSFER_SMPTE2084)
    return GST_CL_TRANSFER_CLASS_PQ;
  return colorimetry->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67
      ? GST_CL_TRANSFER_CLASS_HLG
      : GST_CL_TRANSFER_CLASS_SDR;
}

/* All but the wide ones count as BT.709. */
static inline GstVideoColorPrimaries
gst_cl_colorimetry_get_gamut (const GstVideoColorimetry *colorimetry)
{
  switch (colorimetry->primaries) {
    case GST_VIDEO_COLOR_PRIMARIES_BT2020:
    case GST_VIDEO_COLOR_PRIMARIES_ADOBERGB:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTERP431:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432:
      return colorimetry->primaries;
    default:
      return GST_VIDEO_COLOR_PRIMARIES_BT709;
  }
}

G_END_DECLS
