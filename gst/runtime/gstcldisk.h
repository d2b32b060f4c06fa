/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Program binaries on disk, which any number of processes share. They can all
 * be built again, so a failure here is only a miss, and those that have gone
 * unused for longest are evicted. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The keys of users' kernels start with this. */
#define GST_CL_DISK_USER_PREFIX "user-"

gchar *gst_cl_disk_get_folder (void);
/* Makes the folder if it is missing. */
gboolean gst_cl_disk_is_writable (void);

gboolean gst_cl_disk_has (const gchar *key);
/* NULL unless the entry is there and intact. */
GBytes *gst_cl_disk_read (const gchar *key);
void gst_cl_disk_write (const gchar *key, const guchar *binary, gsize size);
void gst_cl_disk_remove (const gchar *key);

G_END_DECLS
