/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Chooses what a conversion makes, as videoconvertscale does. */

#pragma once

#include "gstcllayout.h"

G_BEGIN_DECLS

/* The caps among @allowed that lose the least of @in, whose caps are @in_caps,
 * and keep its shape. They are empty if @allowed is. */
GstCaps *gst_cl_caps_fixate_conversion (
    const GstClLayout *in, const GstCaps *in_caps, GstCaps *allowed);

G_END_DECLS
