/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The least time that moving a frame takes, with no filter and no plugin. */
#pragma once

#include "clip.h"

/* One pass over a frame in host memory, on all cores. */
void report_host_limit (const Clip *clip, gdouble seconds);

/* The median of @step's own figure, after a warm-up. */
gdouble median_of (gdouble (*step) (gpointer data, guint number), gpointer data,
    gdouble seconds);
