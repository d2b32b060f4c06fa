/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The boxes in force on a stream, and the areas that they come to in a frame.
 * Where it must choose, it covers too much rather than too little. */

#pragma once

#include "plan/gstclop.h"

G_BEGIN_DECLS

typedef struct
{
  /*< private >*/
  GQueue frames;
  guint n_boxes;
} GstClRegions;

/* Forgets all boxes. A zeroed structure has none either. */
void gst_cl_regions_clear (GstClRegions *regions);

/* For every frame, also one that is then dropped for being late. See
 * gst_cl_detections_read() for @passed_over. */
void gst_cl_regions_observe (GstClRegions *regions, const GstClScope *scope,
    const GstClLayout *layout, GstBuffer *buffer, GHashTable *passed_over);

/* The GstClAreas of the frame last observed; maybe none. @count gets how many
 * of them come from boxes. */
GArray *gst_cl_regions_list_areas (GstClRegions *regions, const GstClOp *op,
    const GstClLayout *layout, guint *count);

/* The roi-* rectangle, clipped to the frame; FALSE if nothing is left. */
gboolean gst_cl_regions_get_rectangle (
    const GstClScope *scope, const GstClLayout *layout, GstClArea *rectangle);

G_END_DECLS
