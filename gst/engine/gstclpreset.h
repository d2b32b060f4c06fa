/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GstPreset for the filters, so that a loaded preset gives the saved picture.
 */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

void gst_cl_preset_interface_init (GstPresetInterface *iface);

G_END_DECLS
