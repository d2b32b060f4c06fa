/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts boxes into cells, and gives one launch the list of their rows. Where
 * boxes overlap, the later one is seen. */

#pragma once

#include "plan/gstclpass.h"

G_BEGIN_DECLS

/* Gives the boxes in the pass's list @cells along their longer sides, and
 * copies the rest. @bias is not added to chroma. */
void gst_cl_pixelate_launch (const GstClPass *pass, guint cells, gdouble bias);

const gchar *gst_cl_pixelate_variant (gint bits);

G_END_DECLS
