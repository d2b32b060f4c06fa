/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The weights that resample one axis. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  GST_CL_METHOD_NEAREST,
  GST_CL_METHOD_BILINEAR,
  GST_CL_METHOD_CATROM,
  GST_CL_METHOD_LANCZOS,
  GST_CL_METHOD_AREA,
  GST_CL_METHOD_TWO_TAP,
  GST_CL_N_METHODS,
} GstClMethod;

/* The samples @first to @last of an axis. Sample i lies at origin + i *
 * spacing, where pixels have their edges at whole numbers. */
typedef struct
{
  gdouble origin, spacing;
  gint first, last;
} GstClSites;

/* Place x of the output is place offset + x * ratio of the input. */
typedef struct
{
  gdouble offset, ratio;
} GstClMapping;

/* Each output is a sum of @taps inputs in a row, all of which are there. The
 * first ones rise or fall steadily. */
typedef struct
{
  gint count, taps;
  gint *firsts;
  gdouble *values; /* @taps for each output */
} GstClWeights;

/* The edges are replicated. */
GstClWeights *gst_cl_weights_new (const GstClSites *from, const GstClSites *to,
    GstClMapping mapping, GstClMethod method);
/* Those of @inner and then @outer, which it frees. The outputs of @inner are
 * numbered from @first. */
GstClWeights *gst_cl_weights_compose (
    GstClWeights *inner, gint first, GstClWeights *outer);
/* The same as @weights, which it frees, but with the same inputs for each
 * @count outputs. */
GstClWeights *gst_cl_weights_share (GstClWeights *weights, gint count);
void gst_cl_weights_free (GstClWeights *weights);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClWeights, gst_cl_weights_free)

/* 0 if @input is not among those of @output. */
gdouble gst_cl_weights_get (
    const GstClWeights *weights, gint output, gint input);

G_END_DECLS
