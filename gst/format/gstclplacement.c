/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclplacement.h"

gint
gst_cl_layout_count_rows (
    const GstClLayout *layout, const GstClPlacement *placement, gint plane)
{
  return layout->planes[plane].field_rows - placement->missing_rows[plane];
}

void
gst_cl_layout_get_extent (const GstClLayout *layout,
    const GstClPlacement *placement, gint plane, gint64 *start, gint64 *size)
{
  const gint64 to_last_row = placement->stride[plane] *
      (gst_cl_layout_count_rows (layout, placement, plane) - 1);

  *start = placement->offset[plane] + MIN (to_last_row, 0);
  *size = ABS (to_last_row) + gst_cl_layout_row_bytes (layout, plane);
}

gboolean
gst_cl_layout_applies_crop (
    const GstClLayout *layout, const GstVideoCropMeta *crop)
{
  return crop && crop->width == (guint) layout->width &&
      crop->height == (guint) layout->height;
}

static gboolean
check_crop (const GstClLayout *layout, const GstVideoMeta *meta,
    const GstVideoCropMeta *crop, GError **error)
{
  const gboolean in_meta = meta && gst_cl_layout_applies_crop (layout, crop);
  const guint width = in_meta ? meta->width : (guint) layout->width;
  const guint height = in_meta ? meta->height : (guint) layout->height;

  if ((guint64) crop->x + crop->width > width ||
      (guint64) crop->y + crop->height > height)
    return GST_CL_BAD_FORMAT (error,
        "The buffer's GstVideoCropMeta (%ux%u at %u,%u) reaches outside the "
        "%ux%u frame of %s",
        crop->width, crop->height, crop->x, crop->y, width, height,
        in_meta ? "its GstVideoMeta" : "the caps");
  if (in_meta && layout->group_samples &&
      crop->x % layout->group_samples + crop->x % 2 != 0)
    return GST_CL_BAD_FORMAT (error,
        "The buffer's GstVideoCropMeta begins at %u, inside a group of %s "
        "samples. Use clconvertscale's crop-left instead",
        crop->x, layout->name);
  return TRUE;
}

/* As in videocrop, a corner between chroma samples moves up and to the left. */
static gint64
crop_offset (const GstClLayout *layout, gint index, gint64 stride,
    const GstVideoCropMeta *crop)
{
  const GstClPlane *plane = &layout->planes[index];
  gint x_shift = 0;

  for (gint lane = 0; lane < plane->period; lane++)
    x_shift = MAX (x_shift, plane->lanes[lane].x_shift);

  const gint64 samples = (gint64) (crop->x >> x_shift) * plane->period;
  return (crop->y >> plane->y_shift) * stride +
      (layout->group_samples
              ? samples / layout->group_samples * layout->group_bytes
              : samples * gst_cl_layout_sample_bytes (layout));
}

/* Whether a plane's last row is inside the buffer, and in no other plane. */
static gboolean
has_last_row (const GstClLayout *layout, const GstVideoMeta *meta,
    gsize buffer_size, const GstClPlacement *placement, gint plane)
{
  const gint64 start = placement->offset[plane] +
      placement->stride[plane] * (layout->planes[plane].field_rows - 1);
  const gint64 end = start + gst_cl_layout_row_bytes (layout, plane);

  for (gint i = 0; i < layout->n_planes; i++) {
    const gint64 first = (gint64) MIN (meta->offset[i], buffer_size);
    const gint64 last = first +
        meta->stride[i] *
            (gint64) ((meta->height - 1) >> layout->planes[i].y_shift);

    if (i != plane && end > MIN (first, last) &&
        start < MAX (first, last) + gst_cl_layout_row_bytes (layout, i))
      return FALSE;
  }
  return start >= 0 && (guint64) end <= buffer_size;
}

/* Cameras leave out the chroma row that GStreamer adds for the bottom field. If
 * U lacks it, what follows V is only spare room. */
static void
find_missing_rows (const GstClLayout *layout, const GstVideoMeta *meta,
    gsize buffer_size, GstClPlacement *placement)
{
  gboolean missing = FALSE;

  for (gint i = 0; i < layout->n_planes; i++) {
    if (layout->planes[i].field_rows == layout->planes[i].rows)
      continue;
    missing =
        missing || !has_last_row (layout, meta, buffer_size, placement, i);
    placement->missing_rows[i] = missing;
  }
}

static gboolean
place_by_meta (const GstClLayout *layout, const GstVideoMeta *meta,
    const GstVideoCropMeta *crop, gsize buffer_size, GstClPlacement *placement,
    GError **error)
{
  /* The meta of a DMABuf may leave the format to the caps. */
  if ((meta->format != layout->format && !layout->is_bayer &&
          g_strcmp0 (gst_video_format_to_string (meta->format), "DMA_DRM") !=
              0) ||
      meta->n_planes < (guint) layout->n_planes ||
      meta->width < (guint) layout->width ||
      meta->height < (guint) layout->height)
    return GST_CL_BAD_FORMAT (error,
        "The buffer's GstVideoMeta (%s, %ux%u, %u planes) does not hold the "
        "frame of the caps (%s, %dx%d)",
        gst_video_format_to_string (meta->format), meta->width, meta->height,
        meta->n_planes, layout->name, layout->width, layout->height);

  for (gint i = 0; i < layout->n_planes; i++) {
    placement->offset[i] = (gint64) MIN (meta->offset[i], buffer_size);
    placement->stride[i] = meta->stride[i];
    if (gst_cl_layout_applies_crop (layout, crop))
      placement->offset[i] += crop_offset (layout, i, meta->stride[i], crop);
  }
  find_missing_rows (layout, meta, buffer_size, placement);

  for (gint i = 0; i < layout->n_planes; i++) {
    const gint64 row = gst_cl_layout_row_bytes (layout, i);
    gint64 start, size;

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
  const GstVideoMeta *meta = GST_CL_LAYOUT_IS_FLOAT (layout)
      ? NULL
      : gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  const gsize size = gst_buffer_get_size (buffer);

  *placement = layout->placement;
  /* No GstVideoFormat is Bayer, so its metas have any, or no planes at all. */
  if (meta && layout->is_bayer && meta->n_planes == 0)
    meta = NULL;
  if (crop && !check_crop (layout, meta, crop, error))
    return FALSE;
  if (meta)
    return place_by_meta (layout, meta, crop, size, placement, error);
  if (size < layout->size)
    return GST_CL_BAD_FORMAT (error,
        "The buffer of %" G_GSIZE_FORMAT " bytes is too short for a %dx%d %s "
        "frame of %" G_GUINT64_FORMAT " bytes",
        size, layout->width, layout->height, layout->name, layout->size);
  return TRUE;
}
