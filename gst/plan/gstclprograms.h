/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A filter's programs. All are built before its stream starts: PoCL and NVIDIA
 * both hold up running kernels while they compile, even on another thread. */

#pragma once

#include "gstclop.h"
#include "runtime/gstclqueues.h"

G_BEGIN_DECLS

/* Builds the general programs, which can do any frame, and the faster ones of
 * gstclbytewindow.h for the formats in @likely. */
gboolean gst_cl_programs_build (GstClQueues *queues, const GstClOpClass *klass,
    const GstCaps *likely, GError **error);

cl_program gst_cl_programs_get_general (
    GstClContext *context, const GstClOpClass *klass, const GstClLayout *in);

/* NULL unless one has been built that serves @plane. */
cl_program gst_cl_programs_get_window (GstClContext *context,
    const GstClOpClass *klass, const GstClLayout *in, gint plane);

G_END_DECLS
