/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels that read no neighbours, which every filter needs: copying,
 * bounding, stretching, and changing the format. */

#pragma once

#include "gstclpass.h"

#include "kernels/point/arguments.h"

G_BEGIN_DECLS

/* Levels that map @from_low to @to_low and @from_high to @to_high, in @lane. */
void gst_cl_levels_set_map (KernelLevels *levels, gint lane, gdouble from_low,
    gdouble from_high, gdouble to_low, gdouble to_high);

/* Applies @levels to the selected lanes or, if that is NULL, copies them. */
void gst_cl_pass_launch_levels (
    const GstClPass *pass, const KernelLevels *levels);
/* Copies all of the pass that its list leaves free. */
void gst_cl_pass_launch_gaps (const GstClPass *pass);

/* What happens to pixels while their format changes. */
typedef struct
{
  KernelLevels levels;        /* the same in all lanes */
  GstClComponents components; /* that those apply to */
  const guint32 *palette;     /* 256 colours as 0xRRGGBB, or NULL */
} GstClPixelSteps;

/* Converts the GstClAreas @areas, or all if that is NULL, into an image of one
 * plane that has no subsampling. Nothing is rescaled. @steps may be NULL. */
void gst_cl_plan_pixels (GstClPlan *plan, const GstClImage *from,
    const GstClImage *to, const GstClPixelSteps *steps, const GArray *areas);
/* Into floats that have the same planes and lanes. */
void gst_cl_plan_widening (
    GstClPlan *plan, const GstClImage *from, const GstClImage *to);
/* Two images of floats into one that is complex. */
void gst_cl_plan_interleaving (
    GstClPlan *plan, const GstClImage parts[2], const GstClImage *to);

void gst_cl_point_list_variants (
    const GstClPlaneKind *kind, GPtrArray *variants);
/* Those for the conversions that every filter has. */
void gst_cl_pixels_list_variants (gint bits, GPtrArray *variants);
const gchar *gst_cl_pixels_variant (
    gint from_bits, gint to_bits, gint lanes, gboolean palette);

G_END_DECLS
