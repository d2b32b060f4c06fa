/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclhostframe.h"

GstClRows
gst_cl_rows_at (guint8 *data, const GstClLayout *layout)
{
  GstClRows rows = { 0 };

  for (gint i = 0; i < layout->n_planes; i++) {
    rows.first[i] = data + layout->placement.offset[i];
    rows.stride[i] = layout->placement.stride[i];
    rows.count[i] = layout->planes[i].field_rows;
  }
  return rows;
}

static void
set_map_error (GError **error, gint plane, GstMapFlags flags)
{
  if (flags & GST_MAP_WRITE)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
        "Could not map plane %d of the output frame for writing", plane);
  else
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "Could not map plane %d of the input frame for reading", plane);
}

gboolean
gst_cl_host_frame_map (GstClHostFrame *self, const GstClLayout *layout,
    GstBuffer *buffer, const GstClPlacement *placement, GstMapFlags flags,
    GError **error)
{
  self->buffer = buffer;
  for (gint i = 0; i < layout->n_planes; i++) {
    gint64 start, size;
    guint index, count;
    gsize skip;

    gst_cl_layout_get_extent (layout, placement, i, &start, &size);
    if (!gst_buffer_find_memory (buffer, start, size, &index, &count, &skip) ||
        !gst_buffer_map_range (
            buffer, index, (gint) count, &self->maps[i], flags)) {
      set_map_error (error, i, flags);
      return FALSE;
    }
    self->n_maps++;
    self->rows.first[i] =
        self->maps[i].data + skip + (placement->offset[i] - start);
    self->rows.stride[i] = placement->stride[i];
    self->rows.count[i] = gst_cl_layout_count_rows (layout, placement, i);
  }
  return TRUE;
}

void
gst_cl_host_frame_unmap (GstClHostFrame *self)
{
  for (gint i = 0; i < self->n_maps; i++)
    gst_buffer_unmap (self->buffer, &self->maps[i]);
  *self = (GstClHostFrame){ 0 };
}

gboolean
gst_cl_buffer_hides_planes (GstBuffer *buffer, const GstClLayout *layout)
{
  /* GStreamer does not export its own function. */
  static gpointer ordinary_map;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (g_once_init_enter (&ordinary_map)) {
    g_autoptr (GstBuffer) sample = gst_buffer_new ();
    const GstVideoMeta *ordinary = gst_buffer_add_video_meta (
        sample, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 1, 1);

    g_once_init_leave (&ordinary_map, (gpointer) ordinary->map);
  }
  /* A meta that does not suit the caps is refused when the planes are placed.
   */
  return meta && (gpointer) meta->map != ordinary_map &&
      meta->format == layout->format &&
      layout->format != GST_VIDEO_FORMAT_UNKNOWN &&
      meta->n_planes >= (guint) layout->n_planes;
}

typedef struct
{
  GstVideoMeta *meta;
  guint index;
  GstMapInfo map;
} ExposedPlane;

static void
exposed_plane_free (gpointer data)
{
  ExposedPlane *plane = data;

  gst_video_meta_unmap (plane->meta, plane->index, &plane->map);
  g_free (plane);
}

GstBuffer *
gst_cl_buffer_expose_planes (GstBuffer *buffer, const GstClLayout *layout,
    GstMapFlags flags, GError **error)
{
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  g_autoptr (GstBuffer) exposed = gst_buffer_new ();
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 0 };

  for (gint i = 0; i < layout->n_planes; i++) {
    ExposedPlane *plane = g_new0 (ExposedPlane, 1);
    gpointer first_row;

    *plane = (ExposedPlane){ .meta = meta, .index = i };
    if (!gst_video_meta_map (
            meta, i, &plane->map, &first_row, &strides[i], flags)) {
      g_free (plane);
      set_map_error (error, i, flags);
      return NULL;
    }

    const gsize pitch = ABS ((gint64) strides[i]);
    const gsize size = pitch *
        GST_VIDEO_SUB_SCALE (layout->planes[i].y_shift, (gint) meta->height);
    const gsize before = strides[i] < 0 ? size - pitch : 0;

    offsets[i] = gst_buffer_get_size (exposed) + before;
    gst_buffer_append_memory (exposed,
        gst_memory_new_wrapped (0, (guint8 *) first_row - before, size, 0, size,
            plane, exposed_plane_free));
  }

  gst_buffer_add_video_meta_full (exposed, meta->flags, meta->format,
      meta->width, meta->height, layout->n_planes, offsets, strides);
  if (crop) {
    GstVideoCropMeta *copy = gst_buffer_add_video_crop_meta (exposed);

    copy->x = crop->x;
    copy->y = crop->y;
    copy->width = crop->width;
    copy->height = crop->height;
  }
  return g_steal_pointer (&exposed);
}
