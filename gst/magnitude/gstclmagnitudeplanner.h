/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clmagnitude does. */

#pragma once

#include "plan/gstclop.h"

#include "kernels/magnitude/arguments.h"

G_BEGIN_DECLS

typedef enum
{
  GST_CL_PRECISION_FLOAT,
  GST_CL_PRECISION_DOUBLE,
} GstClPrecision;

typedef enum
{
  GST_CL_GRADIENT_SOBEL,
  GST_CL_GRADIENT_SCHARR,
  GST_CL_GRADIENT_PREWITT,
} GstClGradient;

typedef enum
{
  GST_CL_SOURCE_AUTO,
  GST_CL_SOURCE_SAMPLE,
  GST_CL_SOURCE_GRADIENT,
} GstClMagnitudeSource;

typedef struct
{
  GstClMagnitudeSource source;
  GstClPrecision precision;
  GstClGradient gradient;
  KernelMapping mapping;
  gdouble scale, offset;
} GstClMagnitudeSettings;

GstClOp *gst_cl_magnitude_op_new (const GstClMagnitudeSettings *settings);

G_END_DECLS
