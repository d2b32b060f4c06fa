/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets the planes of a frame share a launch; see kernels/stages/planes.h. */

#pragma once

#include "gstclpass.h"

#include "kernels/stages/planes.h"

G_BEGIN_DECLS

/* Says that the kernel of @pass's @launch walks further planes, and that its
 * settings have a KernelNextPlanes at @offset. */
void gst_cl_launch_offer_planes (
    GstClLaunch *launch, const GstClPass *pass, gsize offset);

/* These add @pass to the latest launch, if that can take it. The first needs a
 * launch of @variant, and takes the plane's @own settings. The second copies,
 * and clears the neutral lanes. */
gboolean gst_cl_pass_join_body (
    const GstClPass *pass, const gchar *variant, gconstpointer own, gsize size);
gboolean gst_cl_pass_join_copy (const GstClPass *pass);

G_END_DECLS
