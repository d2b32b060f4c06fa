/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Warns of settings that do not do what they seem to, each time that they come
 * into force. A blur that silently does nothing leaves a face readable. */

#pragma once

#include "plan/gstclop.h"

G_BEGIN_DECLS

typedef struct
{
  /*< private >*/
  GstStructure *in_force;
  GHashTable *labels; /* that have been reported */
  gboolean said_unreadable;
  GstClOp *op; /* the last one looked at, for frames of this size and format */
  gint width, height;
  const gchar *in, *out;
} GstClWarnings;

/* For a new run. A zeroed structure is ready for one too. */
void gst_cl_warnings_clear (GstClWarnings *warnings);

/* Before @op works on @buffer. */
void gst_cl_warnings_post (GstClWarnings *warnings, GstElement *element,
    GstClOp *op, const GstClLayout *in, const GstClLayout *out,
    GstBuffer *buffer);

/* Names the labels in @passed_over, a set of GQuarks, that are new in this run.
 */
void gst_cl_warnings_post_labels (
    GstClWarnings *warnings, GstElement *element, GHashTable *passed_over);

G_END_DECLS
