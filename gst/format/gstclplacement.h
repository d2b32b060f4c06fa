/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where one buffer holds the planes of a layout. */

#pragma once

#include "gstcllayout.h"

G_BEGIN_DECLS

/* Finds the planes of @buffer, and checks that they are inside it. */
gboolean gst_cl_layout_place (const GstClLayout *layout, GstBuffer *buffer,
    GstClPlacement *placement, GError **error);

/* Whether @crop says where the frame lies in a larger picture. One of another
 * size marks a part of the frame, and is for a later element to apply. */
gboolean gst_cl_layout_applies_crop (
    const GstClLayout *layout, const GstVideoCropMeta *crop);

/* The rows of a plane that are there, of both fields. */
gint gst_cl_layout_count_rows (
    const GstClLayout *layout, const GstClPlacement *placement, gint plane);

/* The bytes from a plane's lowest address to its highest. */
void gst_cl_layout_get_extent (const GstClLayout *layout,
    const GstClPlacement *placement, gint plane, gint64 *start, gint64 *size);

G_END_DECLS
