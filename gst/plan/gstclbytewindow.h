/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GPU kernels that hold a window of bytes in registers. They are built for
 * each distance between neighbours, which also ends their names. */

#pragma once

#include "gstclplan.h"

G_BEGIN_DECLS

/* The build options for a plane, or NULL if these kernels cannot serve it. */
gchar *gst_cl_byte_window_defines (
    const GstClDevice *device, const GstClLayout *in, gint plane);

gboolean gst_cl_byte_window_suits (
    const GstClPlan *plan, const GstClPass *pass);

void gst_cl_byte_window_launch (GstClPlan *plan, const gchar *stem,
    const GstClPass *pass, const KernelSettings *settings);

G_END_DECLS
