/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* appsrc ! filters ! fakesink, with a sink that reads what it is given. */
#pragma once

#include "clip.h"

#include <gst/app/gstappsrc.h>

typedef void (*PipelineFeedFunc) (gpointer user_data);
typedef void (*PipelineTakeFunc) (GstBuffer *buffer, gpointer user_data);

typedef struct
{
  GstElement *bin, *source, *sink;
  GstElement *second_source; /* or NULL; `feed` pushes to it too */
  GPtrArray *filters;        /* in stream order; without the optional queue */
  PipelineFeedFunc feed;
  PipelineTakeFunc take;
  gpointer user_data;
} Pipeline;

/* @feed pushes one frame. It runs in the filters' own thread, so no frame
 * waits in appsrc. @take gets each frame that reaches the sink. */
Pipeline *pipeline_new (const Options *options, const Clip *clip,
    PipelineFeedFunc feed, PipelineTakeFunc take, gpointer user_data);
void pipeline_free (Pipeline *pipeline);

void pipeline_end (Pipeline *pipeline);

void pipeline_start (GstElement *bin);
/* TRUE once the stream has ended. An error, or a filter's warning, ends the
 * program. */
gboolean pipeline_wait (GstElement *bin, GstClockTime timeout);

/* A field of the element's stats; 0 for an element of another plugin. */
guint64 filter_stat (GstElement *filter, const gchar *field);
/* The same, summed over the filters. */
guint64 pipeline_stat (const Pipeline *pipeline, const gchar *field);

/* Maps the frame and hashes bytes from all over it. */
guint64 read_spread (GstBuffer *buffer);
