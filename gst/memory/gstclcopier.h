/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies frames within the host's memory. Several threads share a large one, as
 * one thread is slower than a GPU's bus. */

#pragma once

#include "gstclhostframe.h"

G_BEGIN_DECLS

typedef struct _GstClCopier GstClCopier;

/* Returns once the destination may be written up to @end. Any thread calls it.
 */
typedef void (*GstClCopyGate) (const guint8 *end, gpointer data);

GstClCopier *gst_cl_copier_new (gsize frame_size);
void gst_cl_copier_free (GstClCopier *copier);

/* @gate may be NULL. gst_cl_copier_finish() must follow. */
void gst_cl_copier_start (GstClCopier *copier, const GstClLayout *layout,
    const GstClRows *from, const GstClRows *to, GstClCopyGate gate,
    gpointer gate_data);

/* Helps until the destination, whose rows ascend, is written up to @end. */
void gst_cl_copier_reach (GstClCopier *copier, const guint8 *end);
void gst_cl_copier_finish (GstClCopier *copier);

G_END_DECLS
