/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Rectangles of a frame, and their unions. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  gint x, y, width, height;
  gint src_dx, src_dy; /* how far away it is read from */
  /* The box that it was clipped from: its top left, and its longer side. */
  gint box_x, box_y, box_side;
  GQuark label; /* that box's */
} GstClArea;

GArray *gst_cl_areas_new (void);

/* Clips @area to @bounds, and says whether anything is left. */
gboolean gst_cl_area_clip (GstClArea *area, const GstClArea *bounds);

/* The smallest rectangle round @areas, of which there is at least one. */
GstClArea gst_cl_areas_get_bounds (const GArray *areas);
gint64 gst_cl_areas_sum_sizes (const GArray *areas);
/* Whether any is read from another place. */
gboolean gst_cl_areas_move (const GArray *areas);

/* Rectangles that do not overlap, for the part of @bounds that the @count
 * @areas cover or, with @outside, leave free. */
GArray *gst_cl_areas_cut (const GstClArea *areas, guint count,
    const GstClArea *bounds, gboolean outside);

#define GST_CL_AREA(areas, i) (&g_array_index (areas, GstClArea, i))

G_END_DECLS
