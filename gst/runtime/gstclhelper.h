/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fills the cache on disk ahead of need, through a child process. PoCL and
 * NVIDIA's driver hold up a process's kernels while any of its threads
 * compiles. If the helper fails, variants are just built on demand. */

#pragma once

#include "gstclcache.h"

G_BEGIN_DECLS

typedef struct _GstClHelper GstClHelper;

/* The arguments must outlive it. */
GstClHelper *gst_cl_helper_new (GstClCache *cache, const GstClDevice *device);
/* Ends the process, without waiting for it. */
void gst_cl_helper_free (GstClHelper *helper);

/* Has @variant built some time; if it is @urgent, before those that are not. */
void gst_cl_helper_request (
    GstClHelper *helper, const gchar *variant, gboolean urgent);

/* The requests that are still to be seen to. */
guint gst_cl_helper_count_pending (GstClHelper *helper);

G_END_DECLS
