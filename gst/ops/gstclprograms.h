/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gets a filter's programs built without stalling its stream. The general
 * ones, which can do any frame, are built at the start. The window programs of
 * gstclbytewindow.h are only faster, so they can follow in the background. */

#pragma once

#include "gstclop.h"
#include "runtime/gstclqueues.h"

G_BEGIN_DECLS

typedef struct _GstClPrograms GstClPrograms;

GstClPrograms *gst_cl_programs_new (
    GstClQueues *queues, const GstClOpClass *klass, GError **error);
/* Waits for a build that is under way. */
void gst_cl_programs_free (GstClPrograms *programs);

cl_program gst_cl_programs_get_general (GstClPrograms *programs, gint bits);

/* Builds the window program with @defines. In the @background, it posts its
 * own failure. */
gboolean gst_cl_programs_build_window (GstClPrograms *programs,
    const gchar *defines, gboolean background, GError **error);
/* NULL until that build is over. */
cl_program gst_cl_programs_find_window (
    GstClPrograms *programs, const gchar *defines);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClPrograms, gst_cl_programs_free)

G_END_DECLS
