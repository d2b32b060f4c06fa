/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The boxes that detectors have attached to a frame. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* In pixels; it may reach beyond the frame. */
typedef struct
{
  gdouble left, top, right, bottom;
  GQuark label;
} GstClBox;

/* Labels in the form that they are compared in, from a list with separators. */
GStrv gst_cl_detections_parse_labels (const gchar *list);

/* Adds the GstClBoxes that have one of the @labels, and the GQuarks of the
 * others' labels to the set @passed_over. */
void gst_cl_detections_read (
    GstBuffer *buffer, GStrv labels, GArray *boxes, GHashTable *passed_over);

/* Whether @buffer has detections that this build cannot read. */
gboolean gst_cl_detections_are_unreadable (GstBuffer *buffer);

G_END_DECLS
