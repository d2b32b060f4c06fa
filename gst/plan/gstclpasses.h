/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts an area into passes, by plane, field and grid. Components are dealt with
 * here, for every filter. */

#pragma once

#include "gstclop.h"

G_BEGIN_DECLS

/* An operation from one image to another with the same planes and lanes. */
typedef struct
{
  GstClPlan *plan;
  const GstClOp *op;
  const GstClImage *source, *target;
  const GstClLayout *in, *out; /* as in GstClPass */
  gboolean is_imaginary;
  gboolean is_cleared; /* so what is not worked on stays zero */
} GstClWork;

typedef enum
{
  GST_CL_PASSES_WORK,
  GST_CL_PASSES_OVER_COPY, /* the same, where the area has been copied */
  GST_CL_PASSES_COPY,
} GstClPasses;

/* @list is NULL, or the boxes of an operation that takes them, or the
 * GstClAreas that a copy leaves alone. */
void gst_cl_passes_plan (const GstClWork *work, const GstClArea *area,
    const GArray *list, GstClPasses kind);

G_END_DECLS
