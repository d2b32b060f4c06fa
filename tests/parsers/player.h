/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plays files through clrawparse, and checks what comes of them. */

#pragma once

#include <gst/app/app.h>
#include <gst/check/gstcheck.h>

typedef enum
{
  MODE_PULL,
  MODE_PUSH,
  /* Pushed, of unknown length and not seekable. */
  MODE_PIPE,
  N_MODES
} Mode;

typedef struct
{
  GstElement *pipeline;
  GstAppSink *sink;
  gchar *path;
} Player;

void append_number (
    GString *file, gdouble number, gsize size, gboolean big_endian);
/* Appends floats that count up from 0. */
GString *append_count (GString *file, guint count);
GString *append_filler (GString *file, gsize size);

/* A player that has not started. Stopping it deletes the file at @path. */
Player *player_new (
    const gchar *path, Mode mode, gsize block_size, const gchar *properties);
/* Frees @file. */
Player *play (GString *file, Mode mode, const gchar *properties);
void seek (Player *player, GstSeekFlags flags, gint64 start, gint64 end);
void stop (Player *player);

/* Expects frames @begin to @end - 1, of @numbers floats each, and no more.
 * Only the first may be a discontinuity, and it must be. */
void expect_frames (Player *player, guint begin, guint end, guint numbers);
/* Expects the first error, warning or end of stream, and stops the player. */
void expect_outcome (Player *player, GstMessageType type, const gchar *pattern);

/* Pushes most of @file, which must give @flow, and ends the stream there as a
 * source then does. Returns the errors and warnings, one a line. */
gchar *stop_short (
    const GString *file, const gchar *launch, GstFlowReturn flow);
