/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the element tests share. */

#pragma once

#include "support/harness.h"

/* Samples as text: spaces between samples, `;` between rows, `|` between
 * components and `:` between the parts of a complex number. A component given
 * as one number is flat, and those not given are left alone. */
void set_samples (TestFrame *frame, const gchar *samples);
/* The first component sets the size. */
TestFrame *frame_from_text (const gchar *format, const gchar *samples);
/* Checks the components that the text gives. `~` before a number allows 4 ulp.
 */
void assert_samples (
    const TestFrame *frame, const gchar *samples, const gchar *context);
gdouble sample_at (const TestFrame *frame, guint component, guint x, guint y);

/* Runs one frame through new elements. `format` is what downstream takes, or
 * NULL for anything. */
TestFrame *run_filter (const gchar *launch, TestFrame *in, const gchar *format);
/* The same for settings of which some may have no effect. */
TestFrame *run_with_idle_settings (
    const gchar *launch, TestFrame *in, const gchar *format);
void assert_matches_reference (
    const gchar *filter, const TestFrame *in, const TestFrame *out);

/* Plays `launch`; with `in`, behind an appsrc that gives it `count` times. Free
 * the pipeline with test_element_free(). */
GstElement *pipeline_play (const gchar *launch, TestFrame *in, guint count);
/* The next frame from the appsink of this name. */
TestFrame *pipeline_pull (GstElement *pipeline, const gchar *sink_name);
/* Plays `launch ! appsink` and returns the first frame. */
TestFrame *pipeline_run (const gchar *launch, TestFrame *in);

#define CHAIN_FRAMES 5
/* Plays CHAIN_FRAMES frames through filters named first, second and third, and
 * returns the last. Only the two ends may copy, and `copies` times each. */
TestFrame *pipeline_run_chain (const gchar *chain, TestFrame *in, guint copies);

/* Removes a temporary folder with all that is in it. */
void remove_folder (const gchar *folder);
