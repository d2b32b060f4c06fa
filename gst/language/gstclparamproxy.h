/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes each parameter a child with the property `value`, which sets its field
 * of `params`. So gst-launch and controllers can reach one alone. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

void gst_cl_param_proxy_interface_init (GstChildProxyInterface *iface);

/* Follows the children's control bindings. */
void gst_cl_param_proxy_sync (GstElement *element, GstClockTime time);

G_END_DECLS
