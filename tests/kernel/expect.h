/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The reference for clkernel: a user's code, written again in C on doubles. */

#pragma once

#include "support/harness.h"

/* One sample, on its component's own grid and in its own field. */
typedef struct
{
  const RefPicture *in, *previous;
  const gchar *border; /* NULL is replicate */
  gdouble numbers[3];  /* the formula's own */

  guint component, field;
  gint x, y, width, height;
  gdouble black, white;
} Place;

typedef gdouble (*Formula) (const Place *place);

gdouble place_at (const Place *place, gint dx, gint dy);
gdouble place_previous (const Place *place, gint dx, gint dy);
gdouble place_sample (const Place *place, gdouble x, gdouble y);
gdouble place_component (const Place *place, gint number);

/* @start has the first four fields. Alpha and padding must be copied. The
 * formula's result may be off by @slack before it is rounded. */
void expect_picture (const TestFrame *out, Formula formula, Place start,
    gdouble slack, const gchar *context);
