/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The reference for PIXEL: whole pixels from 0 to 1, in doubles. YUV is BT.601.
 */

#pragma once

#include "support/harness.h"

typedef struct
{
  gdouble c[4];
} Colour;

/* @inputs are the frames of a mixer's pads, or the frames before the first of
 * them. */
typedef Colour (*ColourFormula) (TestFrame *const *inputs, gint x, gint y);

/* Edges are replicated. */
Colour colour_at (const TestFrame *frame, gint x, gint y);

/* The result may be off by @slack, of 0 to 1, before it is rounded. */
void expect_colours (const TestFrame *out, ColourFormula formula,
    TestFrame *const *inputs, gdouble slack, const gchar *context);

#define FOR_EACH_COLOUR(k) for (gint k = 0; (k) < 3; (k)++)
