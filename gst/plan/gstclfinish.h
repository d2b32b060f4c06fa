/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits what follows a body's sums to the cheapest arithmetic that keeps the
 * promised accuracy. */

#pragma once

#include "gstclpass.h"

#include "kernels/stages/finish.h"

G_BEGIN_DECLS

/* What results may be off by, so that rounded output stays within 0.75. */
#define GST_CL_MAX_ERROR 0.24
/* Floats count without gaps up to here. */
#define GST_CL_FLOAT_INTEGERS 0x1p24

/* f = (sum + centre * in - zero * total) / divisor + offset
 * out = in + strength * (f - in) */
typedef struct
{
  gdouble total, centre;
  gdouble divisor;   /* positive */
  gdouble offset[4]; /* by lane */
  gdouble strength, threshold;
  gboolean absolute;
  gboolean exact; /* integer frames, and numbers that promise that */
} GstClFinish;

typedef enum
{
  GST_CL_SUMS_WORDS, /* 16 bits, which may wrap on the way */
  GST_CL_SUMS_INTS,  /* 32 bits, likewise */
  GST_CL_SUMS_FLOATS,
  GST_CL_SUMS_LONGS,
} GstClSumType;

/* What a body states of its sums. It has them times @unit. */
typedef struct
{
  GstClSumType type;
  gdouble unit;
  gdouble low, high, error; /* of integer samples */
  gboolean weighted; /* by alpha, so that only the alpha's sum is whole */
} GstClSums;

/* FALSE if such sums overflow or are too coarse. */
gboolean gst_cl_finish_fit (const GstClFinish *finish, const GstClSums *sums,
    const GstClPass *pass, KernelFinish *fitted);

/* The FINISH_STEPS of the variant that takes @steps. A tight loop has one with
 * no optional step and one with all, in words and in floats. */
guint gst_cl_finish_widen_steps (guint steps);
/* The same for a GPU's window and box, which have one for FINISH_MERGED too. */
guint gst_cl_finish_merge_steps (guint steps);

/* For a plan's description. */
const gchar *gst_cl_finish_describe (const KernelFinish *finish);

G_END_DECLS
