/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fills the cache on disk ahead of need, through a child process. PoCL and
 * NVIDIA's driver hold up a process's kernels while any of its threads
 * compiles. If the helper fails, variants are just built on demand. */

#pragma once

#include "gstclcache.h"

G_BEGIN_DECLS

typedef struct _GstClHelper GstClHelper;

/* Unless it is @urgent, its process runs at idle priority, and takes turns with
 * those of other applications. The arguments must outlive it. */
GstClHelper *gst_cl_helper_new (
    GstClCache *cache, const GstClDevice *device, gboolean urgent);
/* Ends the process, without waiting for it. */
void gst_cl_helper_free (GstClHelper *helper);

/* Has the built-in @variant built some time. */
void gst_cl_helper_request (GstClHelper *helper, const gchar *variant);

/* A request that someone is waiting for. */
typedef struct _GstClOrder GstClOrder;

GstClOrder *gst_cl_helper_order (GstClHelper *helper, const gchar *variant);
/* Sets @error if the build has failed. A helper that is missing finishes every
 * order at once, with no error. */
gboolean gst_cl_order_is_finished (GstClOrder *order, GError **error);
/* Frees it. A build that has not begun never will. */
void gst_cl_order_withdraw (GstClOrder *order);

/* The requests that are not finished. */
guint gst_cl_helper_count_pending (GstClHelper *helper);

G_END_DECLS
