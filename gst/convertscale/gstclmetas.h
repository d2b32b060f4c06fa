/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moves metas with the picture. */

#pragma once

#include "convert/gstclstep.h"

G_BEGIN_DECLS

/* For a meta of @input that tells of places. It is left out if nothing of it
 * stays in the picture, or if it cannot be moved. */
void gst_cl_meta_move (GstMeta *meta, GstBuffer *input, GstBuffer *output,
    const GstClGeometry *geometry, const GstClLayout *in,
    const GstClLayout *out);

G_END_DECLS
