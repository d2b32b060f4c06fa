/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One step of a conversion: the launches that make one image from another. */

#pragma once

#include "gstclchannels.h"
#include "gstclcolour.h"

G_BEGIN_DECLS

/* Where a part of the input lands in the output. */
typedef struct
{
  GstClArea from, to;
  gboolean transposes;
  gboolean flips[2]; /* the input's x and y */
} GstClGeometry;

/* From the output's axis that the input's @axis becomes. */
GstClMapping gst_cl_geometry_map (const GstClGeometry *geometry, gint axis);

typedef struct
{
  const GstClImage *source, *target;
  GstClGeometry geometry;
  GstClMethod method;
  GstClMethod chroma_method; /* for bringing it to full resolution */
  gboolean is_general;       /* so no ratio gets a kernel of its own */
  gdouble least_weight; /* if not 0, colours count by their alpha plus this */
  gdouble top;          /* if not 0, results are clipped from 0 to this */

  /* The target's codes for all round the picture, or NULL to leave that. */
  const gdouble *background;

  const KernelLight *light; /* or NULL; @before leads to it */
  GstClColourMatrix before, matrix;
} GstClStep;

/* A mosaic must keep its geometry, and lose no resolution. */
void gst_cl_plan_step (GstClPlan *plan, const GstClStep *step);

G_END_DECLS
