/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The colours that stand for levels. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  GST_CL_PALETTE_NONE,
  GST_CL_PALETTE_INFERNO,
  GST_CL_PALETTE_VIRIDIS,
  GST_CL_PALETTE_TURBO,
  GST_CL_PALETTE_TWILIGHT,
} GstClPalette;

/* Its 256 colours, as 0xRRGGBB. With no palette they are the greys. */
const guint32 *gst_cl_palette_get_colours (GstClPalette palette);

G_END_DECLS
