/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One element's cl_kernels. It gets each variant from the context's cache, and
 * tells the application when it has to wait for one. */

#pragma once

#include "runtime/gstclqueues.h"

G_BEGIN_DECLS

typedef struct _GstClLoader GstClLoader;

GstClLoader *gst_cl_loader_new (GstClQueues *queues);
void gst_cl_loader_free (GstClLoader *loader);

/* If @pad, which may be NULL, begins to flush, it gives up after the build that
 * is under way, and is FALSE with no error. */
gboolean gst_cl_loader_load (GstClLoader *loader, const GPtrArray *variants,
    GstPad *pad, GError **error);

/* The same for one variant. But if the sink pad @pad is live, the helper builds
 * it, and until it has or the monotonic time @deadline has come, this is FALSE
 * with no error. Call it again, with the same variant, for each frame. */
gboolean gst_cl_loader_poll (GstClLoader *loader, const gchar *variant,
    gint64 deadline, GstPad *pad, GError **error);

/* Drops the kernels of any user's code but this. No plan may launch them any
 * more. */
void gst_cl_loader_keep_code (GstClLoader *loader, const gchar *code);

const GstClKernel *gst_cl_loader_get (
    GstClLoader *loader, const gchar *variant);

G_END_DECLS
