/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A Gaussian over its window, as a constant and a few cosines. */

#pragma once

#include "gstcltaps.h"

G_BEGIN_DECLS

/* The most that each axis moves a weighted mean, as a part of the range. */
typedef struct
{
  gdouble plain;
  gdouble weighted; /* where each sample has a weight of its own too */
} GstClCosineErrors;

/* Fills in the radius and the terms, whose weights sum to 1. */
GstClCosineErrors gst_cl_cosines_fit (
    const GstClTaps *gaussian, KernelCosines *settings);

G_END_DECLS
