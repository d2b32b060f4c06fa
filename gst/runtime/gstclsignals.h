/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* PoCL and its LLVM replace the process's signal handlers when they start and
 * when they first compile. This puts the application's back. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _GstClSignalGuard GstClSignalGuard;

GstClSignalGuard *gst_cl_signal_guard_begin (void);
void gst_cl_signal_guard_end (GstClSignalGuard *guard);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClSignalGuard, gst_cl_signal_guard_end)

/* OpenCL lets a kernel divide an integer by zero, which PoCL survives only
 * through its handler for SIGFPE. From now on that handler gets the signals of
 * users' kernels, and the application's gets all others. */
void gst_cl_signals_survive_division (void);

/* Guards the rest of the scope. */
#define GST_CL_GUARD_SIGNALS() \
  G_GNUC_UNUSED g_autoptr (GstClSignalGuard) signal_guard = \
      gst_cl_signal_guard_begin ()

G_END_DECLS
