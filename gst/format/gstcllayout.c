/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcllayout.h"

static GstClComponents
component_role (const GstVideoFormatInfo *format, guint component)
{
  if (component == GST_VIDEO_COMP_A)
    return GST_CL_COMPONENT_ALPHA;
  if (GST_VIDEO_FORMAT_INFO_IS_RGB (format))
    return GST_CL_COMPONENT_RED << component;
  return component == GST_VIDEO_COMP_Y ? GST_CL_COMPONENT_LUMA
                                       : GST_CL_COMPONENT_CHROMA;
}

static void
describe_video_plane (GstClLayout *layout, const GstVideoInfo *info, gint index)
{
  const GstVideoFormatInfo *format = info->finfo;
  const gint bytes = layout->bits / 8;
  GstClPlane *plane = &layout->planes[index];
  gint components[GST_VIDEO_MAX_COMPONENTS];

  gst_video_format_info_component (format, index, components);
  gint sparsest = components[0];
  for (gint i = 1; i < GST_VIDEO_MAX_COMPONENTS && components[i] >= 0; i++) {
    if (format->pixel_stride[components[i]] > format->pixel_stride[sparsest])
      sparsest = components[i];
  }

  plane->period = format->pixel_stride[sparsest] / bytes;
  plane->samples = plane->period * GST_VIDEO_INFO_COMP_WIDTH (info, sparsest);
  plane->y_shift = (gint) format->h_sub[sparsest];
  plane->rows = plane->field_rows = GST_VIDEO_INFO_COMP_HEIGHT (info, sparsest);
  for (gint lane = 0; lane < plane->period; lane++)
    plane->lanes[lane].step = plane->period;

  for (gint i = 0; i < GST_VIDEO_MAX_COMPONENTS && components[i] >= 0; i++) {
    const gint c = components[i];
    const GstClLane lane = { component_role (format, c),
      format->pixel_stride[c] / bytes, (gint) format->w_sub[c] };

    /* Rounding up corrects P010, whose V is listed at byte 1 instead of 2. */
    for (gint at = ((gint) format->poffset[c] + bytes - 1) / bytes;
         at < plane->period; at += lane.step)
      plane->lanes[at] = lane;
  }

  layout->placement.offset[index] = (gint64) info->offset[index];
  layout->placement.stride[index] = info->stride[index];
}

/* When each field of a 4:2:0 frame has an odd number of rows, the bottom one
 * ends with a chroma row that progressive frames lack. GstVideoInfo makes room
 * for it in most formats. */
static void
add_field_rows (GstClLayout *layout)
{
  for (gint i = 0; i < layout->n_planes; i++) {
    GstClPlane *plane = &layout->planes[i];
    const gint64 end = i + 1 < layout->n_planes
        ? layout->placement.offset[i + 1]
        : (gint64) layout->size;
    const gint64 room =
        (end - layout->placement.offset[i]) / layout->placement.stride[i];

    if (plane->y_shift && layout->height % 4 == 2 && room > plane->rows)
      plane->field_rows++;
  }
}

static gboolean
describe_video (GstClLayout *layout, const GstCaps *caps, GError **error)
{
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps))
    return GST_CL_BAD_FORMAT (error,
        "The video caps are invalid, or a frame of %dx%d is too large for "
        "GStreamer's 4 GiB limit",
        layout->width, layout->height);

  const GstVideoFormatInfo *format = info.finfo;
  layout->format = format->format;
  layout->depth = (gint) format->depth[0];
  layout->bits = layout->depth > 8 ? 16 : 8;
  if (layout->bits == 16)
    layout->rotation =
        GST_VIDEO_FORMAT_INFO_IS_LE (format) ? (gint) format->shift[0] : 8;
  layout->is_limited_yuv = GST_VIDEO_INFO_IS_YUV (&info) &&
      info.colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255;
  layout->n_planes = (gint) format->n_planes;
  layout->size = info.size;

  for (gint i = 0; i < layout->n_planes; i++)
    describe_video_plane (layout, &info, i);
  if (GST_VIDEO_INFO_IS_INTERLACED (&info))
    add_field_rows (layout);
  return TRUE;
}

static gboolean
describe_floats (GstClLayout *layout, const GstStructure *caps, GError **error)
{
  GstClPlane *plane = &layout->planes[0];
  const gboolean rgb = g_str_has_prefix (layout->name, "RGB");

  layout->bits = 32;
  layout->is_complex = gst_structure_has_name (caps, "video/x-complex");
  layout->n_planes = 1;
  plane->period = rgb ? 3 : 1;
  plane->samples = plane->period * layout->width;
  plane->rows = plane->field_rows = layout->height;
  for (gint i = 0; i < plane->period; i++)
    plane->lanes[i] =
        (GstClLane){ rgb ? GST_CL_COMPONENT_RED << i : GST_CL_COMPONENT_LUMA,
          plane->period, 0 };

  const gint row = (gint) gst_cl_layout_row_bytes (layout, 0);
  gint stride = row;
  if (gst_structure_has_field (caps, "stride") &&
      !gst_structure_get_int (caps, "stride", &stride))
    return GST_CL_BAD_FORMAT (
        error, "The caps' stride must be an int, in bytes");
  if (stride < row)
    return GST_CL_BAD_FORMAT (error,
        "The caps' stride of %d bytes is shorter than a row of %d bytes",
        stride, row);
  if (stride % 4 != 0)
    return GST_CL_BAD_FORMAT (
        error, "The caps' stride of %d bytes is not a multiple of 4", stride);

  layout->placement.stride[0] = stride;
  layout->size = (guint64) stride * (layout->height - 1) + row;
  return TRUE;
}

gboolean
gst_cl_layout_from_caps (
    GstClLayout *layout, const GstCaps *caps, GError **error)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  const gchar *mode = gst_structure_get_string (fields, "interlace-mode");

  memset (layout, 0, sizeof (*layout));
  layout->name = g_intern_string (gst_structure_get_string (fields, "format"));
  if (!layout->name ||
      !gst_structure_get_int (fields, "width", &layout->width) ||
      !gst_structure_get_int (fields, "height", &layout->height))
    return GST_CL_BAD_FORMAT (
        error, "The caps need a format, a width and a height");
  if (mode)
    layout->interlace_mode = gst_video_interlace_mode_from_string (mode);
  if (layout->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE)
    return GST_CL_BAD_FORMAT (error,
        "The source sends each field in a buffer of its own "
        "(interlace-mode=alternate), but the filters take whole frames. Put "
        "\"video/x-raw(format:Interlaced) ! deinterlace\" after the source");

  return gst_structure_has_name (fields, "video/x-raw")
      ? describe_video (layout, caps, error)
      : describe_floats (layout, fields, error);
}

gint
gst_cl_layout_sample_bytes (const GstClLayout *layout)
{
  return layout->bits / 8 * (layout->is_complex ? 2 : 1);
}

gint64
gst_cl_layout_row_bytes (const GstClLayout *layout, gint plane)
{
  return (gint64) layout->planes[plane].samples *
      gst_cl_layout_sample_bytes (layout);
}

gboolean
gst_cl_layout_has_subsampling (const GstClLayout *layout)
{
  const GstVideoFormatInfo *format = gst_video_format_get_info (layout->format);

  return format->w_sub[GST_VIDEO_COMP_U] || format->h_sub[GST_VIDEO_COMP_U];
}

gint
gst_cl_layout_top (const GstClLayout *layout)
{
  return (1 << layout->depth) - 1;
}

static gboolean
is_limited (const GstClLayout *layout, GstClComponents component)
{
  return layout->is_limited_yuv && component != GST_CL_COMPONENT_ALPHA;
}

gdouble
gst_cl_layout_black (const GstClLayout *layout, GstClComponents component)
{
  return is_limited (layout, component) ? 16 << (layout->depth - 8) : 0;
}

gdouble
gst_cl_layout_white (const GstClLayout *layout, GstClComponents component)
{
  if (is_limited (layout, component))
    return (component == GST_CL_COMPONENT_CHROMA ? 240 : 235)
        << (layout->depth - 8);
  return GST_CL_LAYOUT_IS_FLOAT (layout) ? 1 : gst_cl_layout_top (layout);
}

gdouble
gst_cl_layout_zero (const GstClLayout *layout, GstClComponents component)
{
  return component == GST_CL_COMPONENT_CHROMA
      ? (1 << layout->depth) >> 1
      : gst_cl_layout_black (layout, component);
}
