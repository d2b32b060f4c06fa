/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One element's cl_kernels. It gets each variant from the context's cache, and
 * tells the application when it has to wait for one. */

#pragma once

#include "runtime/gstclqueues.h"

G_BEGIN_DECLS

typedef struct _GstClLoader GstClLoader;

typedef struct
{
  cl_kernel handle;
  guint group_size;
} GstClLoadedKernel;

GstClLoader *gst_cl_loader_new (GstClQueues *queues);
void gst_cl_loader_free (GstClLoader *loader);

/* If @pad, which may be NULL, begins to flush, it gives up after the build that
 * is under way, and is FALSE with no error. */
gboolean gst_cl_loader_load (GstClLoader *loader, const GPtrArray *variants,
    GstPad *pad, GError **error);

/* For a user's code that has been replaced. No plan may launch it any more. */
void gst_cl_loader_unload (GstClLoader *loader, const gchar *variant);

GstClContext *gst_cl_loader_get_context (GstClLoader *loader);

const GstClLoadedKernel *gst_cl_loader_get (
    GstClLoader *loader, const gchar *variant);

G_END_DECLS
