/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Judges clconvertscale's frames by the reference. `element` is one element
 * with its settings, as ref_conversion_set() takes it. */

#pragma once

#include "frame.h"
#include "reference/conversion.h"

/* It is interlaced if the input's caps say interleaved. */
RefConversion test_conversion (
    const gchar *element, const GstCaps *in, const GstCaps *out);

/* NULL when `out` is within the promised tolerance; otherwise a new message
 * that gives the first wrong sample. */
gchar *test_compare_conversion (const RefConversion *conversion,
    const RefPicture *in, const RefPicture *out);
