/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The formats that the filters take, and which can become which. */

#pragma once

#include "gstcllayout.h"

G_BEGIN_DECLS

#define GST_CL_MAX_SIDE 32768

/* What follows the format in every caps string. */
#define GST_CL_CAPS_SIDE "(int) [ 1, " G_STRINGIFY (GST_CL_MAX_SIDE) " ]"
#define GST_CL_CAPS_FRAME_FIELDS \
  "width = " GST_CL_CAPS_SIDE ", height = " GST_CL_CAPS_SIDE ", " \
  "framerate = (fraction) [ 0, max ]"

/* What an operation makes of its input. */
typedef enum
{
  GST_CL_OUTPUT_LIKE_INPUT,
  GST_CL_OUTPUT_REAL,
  GST_CL_OUTPUT_COMPLEX,
  GST_CL_OUTPUT_COLOUR, /* 8-bit RGB, of one real component */
} GstClOutputKind;

/* What an operation may write, apart from the formats that its kind makes. */
typedef enum
{
  GST_CL_ROUTES_BASIC = 0,
  GST_CL_ROUTES_TO_FLOAT = 1 << 0,
  GST_CL_ROUTES_TO_GRAY8 = 1 << 1, /* from deeper grey */
} GstClRoutes;

/* Every format, common 8-bit ones first. */
GstCaps *gst_cl_caps_new_all (void);
/* Those but the complex ones. */
GstCaps *gst_cl_caps_new_real (void);

/* A static layout of a tiny frame for each of those. */
const GstClLayout *gst_cl_caps_get_layouts (guint *count);

/* The caps that @caps, on a pad of @direction, allow on the other pad, the
 * preferred ones first. */
GstCaps *gst_cl_caps_transform (GstCaps *caps, GstPadDirection direction,
    GstClOutputKind kind, GstClRoutes extra);

/* The caps that a conversion allows on the other pad: any format, and with
 * @scales, any size. */
GstCaps *gst_cl_caps_convert (
    GstCaps *caps, GstPadDirection direction, gboolean scales);

/* Those of @caps whose media type is @name, in any memory. */
GstCaps *gst_cl_caps_select (GstCaps *caps, const gchar *name);

G_END_DECLS
