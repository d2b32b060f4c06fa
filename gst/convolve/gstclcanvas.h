/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds what is seen of rectangles that overlap, from the front to the back, in
 * a time that grows only with their sizes. */

#pragma once

#include "plan/gstclareas.h"

G_BEGIN_DECLS

typedef struct _GstClCanvas GstClCanvas;

/* For any of the GstClAreas in @areas. */
GstClCanvas *gst_cl_canvas_new (gint width, gint height, const GArray *areas);
void gst_cl_canvas_free (GstClCanvas *canvas);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClCanvas, gst_cl_canvas_free)

/* Covers @area, and sets @seen to the GstClAreas of it that were still free. */
void gst_cl_canvas_paint (
    GstClCanvas *canvas, const GstClArea *area, GArray *seen);

G_END_DECLS
