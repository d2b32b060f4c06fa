/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A clmixer between appsrcs and an appsink. These functions fail the running
 * Check test. */

#pragma once

#include "support/harness.h"

#include <gst/app/app.h>

#define MIX_MAX_INPUTS 8

typedef struct
{
  GstElement *pipeline, *mixer;
  GstAppSrc *sources[MIX_MAX_INPUTS];
  GstAppSink *sink;
} Mix;

/* It is playing, and is not live. */
Mix *mix_new (const gchar *settings, guint inputs);
void mix_free (Mix *mix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Mix, mix_free)

void mix_add_input (Mix *mix, guint index);
void mix_remove_input (Mix *mix, guint index);

/* Times are in milliseconds, and -1 is none. */
void mix_push (
    Mix *mix, guint index, TestFrame *frame, gint start, gint duration);
/* Pushes it, and ends that input. */
void mix_push_still (Mix *mix, guint index, TestFrame *frame);

/* The next output, which must come. */
GstSample *mix_pull_sample (GstElement *pipeline);
TestFrame *mix_pull (Mix *mix);
