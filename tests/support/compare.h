/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Judges frames by the reference. `filter` is one element with its settings, as
 * ref_filter_new() takes it. */

#pragma once

#include "frame.h"

/* NULL when `out` is within the promised tolerance; otherwise a new message
 * that gives the settings, the input and the first wrong sample. Looks at the
 * first and last rows and at every `row_step`th. */
gchar *test_compare (const gchar *filter, const TestFrame *in,
    const TestFrame *out, guint row_step);

/* The reference's output, in `format` or, if that is NULL, the natural one. */
TestFrame *test_reference_output (
    const gchar *filter, const TestFrame *in, const gchar *format);
