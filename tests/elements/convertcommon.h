/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clconvertscale's tests share.
 *
 * A video is written as a format, then a size, then any more fields for its
 * caps, as in "NV12 13x7 chroma-site=mpeg2". Settings are the element's
 * properties, as gst-launch takes them. */

#pragma once

#include "common.h"
#include "support/conversion.h"

#define FIELDS "interlace-mode=interleaved"

TestFrameSpec convert_spec (const gchar *video);
/* Random samples, with a seed that follows from the text. */
TestFrame *convert_frame (const gchar *video);
/* Makes downstream take only this video. Its size may be left out; with one,
 * its pixels are square unless it says otherwise. */
void convert_want (GstHarness *h, const gchar *video);
GstHarness *convert_harness (const gchar *settings, const gchar *out);
/* The element must have made no complaint that is still unread. */
void convert_finish (GstHarness *h);

/* The reference for the caps that the harness has now. */
RefConversion convert_negotiated (GstHarness *h, const gchar *settings);
/* Pulls a frame, which must be what the reference makes of `in`. */
void convert_expect (
    GstHarness *h, const RefConversion *conversion, const TestFrame *in);
/* Pushes `in` first. */
void convert_check (GstHarness *h, const gchar *settings, TestFrame *in);

/* Runs `in` through a new element. Gives NULL if the reference agrees, and
 * otherwise a new message. Random floats are first rescaled, in place, to reach
 * a little past the black and white that they have in this conversion. */
gchar *convert_try (TestFrame *in, const gchar *out, const gchar *settings);
/* That, with random frames, for "input > output > settings"; all must agree.
 * Each choice in braces, as in "{NV12|RGB} 8x8", is tried with all the others.
 */
void convert_check_all (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* One frame through a new element. */
TestFrame *convert_run (TestFrame *in, const gchar *out, const gchar *settings);

/* The names in a pad template of the element, for all media types. */
GPtrArray *convert_list_formats (const gchar *pad);
