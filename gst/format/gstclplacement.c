/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclplacement.h"

void
gst_cl_layout_get_extent (const GstClLayout *layout,
    const GstClPlacement *placement, gint plane, gint64 *start, gint64 *size)
{
  const gint64 to_last_row =
      placement->stride[plane] * (layout->planes[plane].field_rows - 1);

  *start = placement->offset[plane] + MIN (to_last_row, 0);
  *size = ABS (to_last_row) + gst_cl_layout_row_bytes (layout, plane);
}

static gboolean
place_by_meta (const GstClLayout *layout, const GstVideoMeta *meta,
    gsize buffer_size, GstClPlacement *placement, GError **error)
{
  if ((meta->format != layout->format && !layout->is_bayer) ||
      meta->n_planes < (guint) layout->n_planes ||
      meta->width < (guint) layout->width ||
      meta->height < (guint) layout->height)
    return GST_CL_BAD_FORMAT (error,
        "The buffer's GstVideoMeta (%s, %ux%u, %u planes) does not hold the "
        "frame of the caps (%s, %dx%d)",
        gst_video_format_to_string (meta->format), meta->width, meta->height,
        meta->n_planes, layout->name, layout->width, layout->height);

  for (gint i = 0; i < layout->n_planes; i++) {
    const gint64 row = gst_cl_layout_row_bytes (layout, i);
    gint64 start, size;

    placement->offset[i] = (gint64) MIN (meta->offset[i], buffer_size);
    placement->stride[i] = meta->stride[i];
    if (ABS (placement->stride[i]) < row)
      return GST_CL_BAD_FORMAT (error,
          "The buffer's GstVideoMeta gives plane %d a stride of %d bytes, "
          "which is shorter than a row of %" G_GINT64_FORMAT " bytes",
          i, meta->stride[i], row);

    gst_cl_layout_get_extent (layout, placement, i, &start, &size);
    if (start < 0 || (guint64) (start + size) > buffer_size)
      return GST_CL_BAD_FORMAT (error,
          "The buffer of %" G_GSIZE_FORMAT " bytes is too short: its "
          "GstVideoMeta puts plane %d outside it (offset %" G_GSIZE_FORMAT
          ", stride %d)",
          buffer_size, i, meta->offset[i], meta->stride[i]);
  }
  return TRUE;
}

gboolean
gst_cl_layout_place (const GstClLayout *layout, GstBuffer *buffer,
    GstClPlacement *placement, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const gsize size = gst_buffer_get_size (buffer);

  *placement = layout->placement;
  /* No GstVideoFormat is Bayer, so its metas have any, or no planes at all. */
  if (meta && layout->is_bayer && meta->n_planes == 0)
    meta = NULL;
  if (meta && !GST_CL_LAYOUT_IS_FLOAT (layout))
    return place_by_meta (layout, meta, size, placement, error);
  if (size < layout->size)
    return GST_CL_BAD_FORMAT (error,
        "The buffer of %" G_GSIZE_FORMAT " bytes is too short for a %dx%d %s "
        "frame of %" G_GUINT64_FORMAT " bytes",
        size, layout->width, layout->height, layout->name, layout->size);
  return TRUE;
}
