/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies rows on several threads: one thread's memcpy is slower than the bus
 * to a GPU. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct
{
  const guint8 *from;
  guint8 *to;
  gint64 from_stride, to_stride;
  gsize row_bytes;
  gint rows;
} GstClRows;

GstTaskPool *gst_cl_copier_new (void);
void gst_cl_copier_free (GstTaskPool *copier);
void gst_cl_copier_copy (GstTaskPool *copier, const GstClRows *rows);

G_END_DECLS
