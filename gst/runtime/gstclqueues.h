/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One run of an element on a context: its command queues, its counts, and the
 * way to its bus. Frames hold this, so it can outlive the element. */

#pragma once

#include "gstclcontext.h"

G_BEGIN_DECLS

/* A queue each lets both transfers overlap the kernels. */
typedef enum
{
  GST_CL_QUEUE_UPLOAD,
  GST_CL_QUEUE_COMPUTE,
  GST_CL_QUEUE_DOWNLOAD,
  GST_CL_N_QUEUES,
} GstClQueueRole;

typedef enum
{
  GST_CL_COUNT_FRAMES,
  GST_CL_COUNT_UPLOADS,
  GST_CL_COUNT_DOWNLOADS,
  GST_CL_COUNT_BUILDS,
  GST_CL_COUNT_REGIONS,
  GST_CL_COUNT_FRAMES_WITHOUT_REGION,
  GST_CL_COUNT_KERNEL_TIME,
  GST_CL_COUNT_TIMED_FRAMES,
  GST_CL_N_COUNTS,
} GstClCount;

#define GST_TYPE_CL_QUEUES (gst_cl_queues_get_type ())
G_DECLARE_FINAL_TYPE (GstClQueues, gst_cl_queues, GST, CL_QUEUES, GstObject)

struct _GstClQueues
{
  GstObject parent;

  GstClContext *context;
  cl_command_queue handles[GST_CL_N_QUEUES];

  /*< private >*/
  GWeakRef element;
  gint failed;
  guint64 counts[GST_CL_N_COUNTS];
};

GstClQueues *gst_cl_queues_new (
    GstClContext *context, GstElement *element, GError **error);

/* NULL once the element has gone. */
GstElement *gst_cl_queues_get_element (GstClQueues *queues);

void gst_cl_queues_count (
    GstClQueues *queues, GstClCount count, guint64 amount);

/* The `stats` property; all zeros if @queues is NULL. */
GstStructure *gst_cl_queues_get_stats (GstClQueues *queues);

/* Posts @error for the element, unless this run has posted one already. */
void gst_cl_queues_fail (GstClQueues *queues, const GError *error);
gboolean gst_cl_queues_have_failed (GstClQueues *queues);

G_END_DECLS
