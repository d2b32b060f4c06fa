/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the three files of GstClFilter share. */

#pragma once

#include "gstclfilter.h"
#include "gstclstream.h"

G_BEGIN_DECLS

GST_DEBUG_CATEGORY_EXTERN (gst_cl_filter_debug);
#define GST_CAT_DEFAULT gst_cl_filter_debug

typedef struct
{
  /* Never held while a frame is processed. */
  GRecMutex lock;
  GstClSettings settings;
  GstClOp *newest_op;    /* of the last good settings */
  GstClContext *context; /* from READY on */
  gchar *opened_device;  /* the `device` that found it */
  GstClQueues *queues;   /* from PAUSED on */
  GstStructure *last_stats;
  gboolean has_caps;
  GstClLayout in, out;

  /* The streaming thread's. */
  GstClStream *stream;
  GstClOp *op;

  gint output_kind; /* atomic; what caps are negotiated for */
} GstClFilterPrivate;

GstClFilterPrivate *gst_cl_filter_get_private (gpointer self);

#define GST_CL_FILTER_LOCK_SCOPE(priv) \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = \
      g_rec_mutex_locker_new (&(priv)->lock)

/* Posts @error if there is one, and says whether there was none. */
gboolean gst_cl_filter_report (gpointer self, const GError *error);

void gst_cl_filter_class_init_properties (GObjectClass *object_class);
/* Makes the property @values the newest operation, if they are good. */
gboolean gst_cl_filter_update_op_locked (
    GstClFilter *self, const GstStructure *values, GError **error);
/* Gives the streaming thread the newest operation. */
void gst_cl_filter_take_newest_op (GstClFilterPrivate *priv);

void gst_cl_filter_class_init_negotiation (
    GstBaseTransformClass *transform_class);

G_END_DECLS
