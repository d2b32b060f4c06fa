/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The three filters in plain float64, sharing no code with the plugin. */

#pragma once

#include "picture.h"

typedef struct RefFilter RefFilter;

/* A result before it is stored, and how far an implementation's own unstored
 * result may be from it. */
typedef struct
{
  RefSample value;
  gdouble slack;
} RefResult;

/* Takes one element as gst-launch does, such as
 * `clconvolve matrix="1 2 1; 0 1/2 0" border=wrap`. Matrices have spaces
 * between taps and semicolons between rows. Aborts on anything it does not
 * know. */
RefFilter *ref_filter_new (const gchar *description);
void ref_filter_free (RefFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RefFilter, ref_filter_free)

/* The format that the filter gives when downstream takes any. */
const RefFormat *ref_filter_natural_output (
    const RefFilter *filter, const RefFormat *input);

/* Computes row `y` of one output component. `row` holds in->width results. */
void ref_filter_row (const RefFilter *filter, const RefPicture *in,
    const RefFormat *output, guint component, guint y, RefResult *row);

/* Whether storing `expected` in `format` may give `actual`. */
gboolean ref_result_allows (
    const RefResult *expected, const RefFormat *format, RefSample actual);

/* The distance between floats of this size. */
gdouble ref_float_ulp (gdouble value);
