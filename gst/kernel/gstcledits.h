/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Follows a user's edits during one run, and knows which code is to run: the
 * last that has been built. Only the streaming thread uses it. */

#pragma once

#include "gstclusercode.h"
#include "plan/gstclloader.h"

#include <gst/base/gstbasetransform.h>

G_BEGIN_DECLS

/* A zeroed structure is ready for a run. */
typedef struct
{
  GstClUserCode *running;
  GstClUserCode *ordered; /* which the helper is building, or NULL */

  /*< private >*/
  GstClOrder *order;
  GstClUserCode *refused;
} GstClEdits;

void gst_cl_edits_clear (GstClEdits *edits);

/* Makes @wanted the running code if it can, and has the running code loaded for
 * samples of @bits. It posts a warning for a bad edit. FALSE if there is
 * nothing to run, with no error if @filter is flushing. */
gboolean gst_cl_edits_follow (GstClEdits *edits, GstClUserCode *wanted,
    gint bits, GstBaseTransform *filter, GstClLoader *loader, GError **error);

/* Makes @code the running code at the start, for samples of any size. */
gboolean gst_cl_edits_preload (GstClEdits *edits, GstClUserCode *code,
    GstClLoader *loader, GstPad *pad, GError **error);

G_END_DECLS
