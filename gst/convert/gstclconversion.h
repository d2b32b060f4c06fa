/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts, scales, crops, turns and demosaics a frame. */

#pragma once

#include "gstclstep.h"

G_BEGIN_DECLS

typedef struct
{
  gdouble mean[3], deviation[3];
  /* Pixels to cut, from the left, the top, the right and the bottom: by a crop
   * meta, and then by the settings. */
  gint meta_crop[4], crop[4];
  GstVideoOrientationMethod direction; /* neither auto nor custom */
  GstClMethod method, chroma_method;   /* as in GstClStep */
  gboolean add_borders, normalize;
  guint32 background; /* ARGB */
} GstClConversion;

/* One that only changes the format. */
extern const GstClConversion gst_cl_plain_conversion;

gboolean gst_cl_conversion_equal (
    const GstClConversion *a, const GstClConversion *b);

/* @in as it is after the crop and the turn: only its size and aspect differ.
 * The size is not positive if nothing is left. */
GstClLayout gst_cl_conversion_frame (
    const GstClConversion *conversion, const GstClLayout *in);

gboolean gst_cl_conversion_check (const GstClConversion *conversion,
    const GstClLayout *in, const GstClLayout *out, gboolean interlaced,
    GError **error);

/* The rest is for one that has been checked. */
GstClGeometry gst_cl_conversion_get_geometry (const GstClConversion *conversion,
    const GstClLayout *in, const GstClLayout *out);
/* Whether every pixel stays where it is, and whether it also keeps its bytes.
 */
gboolean gst_cl_conversion_keeps_places (const GstClConversion *conversion,
    const GstClLayout *in, const GstClLayout *out);
gboolean gst_cl_conversion_is_idle (const GstClConversion *conversion,
    const GstClLayout *in, const GstClLayout *out);

void gst_cl_plan_conversion (GstClPlan *plan, const GstClConversion *conversion,
    const GstClImage *in, const GstClImage *out);

/* Adds what @conversion needs and, with @may_change, what it would with another
 * crop, direction or method. */
void gst_cl_conversion_list_variants (const GstClConversion *conversion,
    gboolean may_change, const GstClDevice *device, const GstClLayout *in,
    const GstClLayout *out, GPtrArray *variants);

G_END_DECLS
