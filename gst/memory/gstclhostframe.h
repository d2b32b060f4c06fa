/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The planes of a buffer, mapped for the host. */

#pragma once

#include "format/gstclplacement.h"

G_BEGIN_DECLS

typedef struct
{
  guint8 *first[GST_CL_MAX_PLANES];
  gint64 stride[GST_CL_MAX_PLANES];
  gint count[GST_CL_MAX_PLANES];
} GstClRows;

/* Of a frame at @data that has the layout's own placement. */
GstClRows gst_cl_rows_at (guint8 *data, const GstClLayout *layout);

/* All zero while it is not mapped. */
typedef struct
{
  GstClRows rows;
  GstBuffer *buffer;
  GstMapInfo maps[GST_CL_MAX_PLANES];
  gint n_maps;
} GstClHostFrame;

/* Even after a failure, gst_cl_host_frame_unmap() must follow. */
gboolean gst_cl_host_frame_map (GstClHostFrame *frame,
    const GstClLayout *layout, GstBuffer *buffer,
    const GstClPlacement *placement, GstMapFlags flags, GError **error);
void gst_cl_host_frame_unmap (GstClHostFrame *frame);

/* Whether only the map function of its GstVideoMeta finds the planes. */
gboolean gst_cl_buffer_hides_planes (
    GstBuffer *buffer, const GstClLayout *layout);

/* For such a buffer, an ordinary one that keeps the planes mapped. It must be
 * freed before @buffer is. */
GstBuffer *gst_cl_buffer_expose_planes (GstBuffer *buffer,
    const GstClLayout *layout, GstMapFlags flags, GError **error);

G_END_DECLS
