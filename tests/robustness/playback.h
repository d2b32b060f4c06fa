/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pipelines that end in appsinks, whose pictures are compared byte for byte
 * with those of another pipeline. */
#pragma once

#include "rig.h"

#include <gst/cuda/gstcuda.h>

#define IN_CUDA "video/x-raw(memory:CUDAMemory)"
#define ON_HOST "video/x-raw"
#define SINK(name) "appsink sync=false max-buffers=2 name=" name

/* @launch into SINK ("sink"), stopped or playing. An element called "file"
 * reads $TEST_H264. */
GstElement *playback_new (const gchar *launch);
GstElement *playback_start (const gchar *launch);
/* The named element, which stays the pipeline's. */
GstElement *playback_find (GstElement *pipeline, const gchar *name);

/* The next frame, or NULL at the end. It fails on an error. */
GstSample *playback_pull (GstElement *pipeline, const gchar *sink);
/* Takes @sample, and sums up its size and the bytes of its picture. */
gchar *playback_digest (GstSample *sample);

/* The digests of all that @launch puts out. */
GPtrArray *playback_record (const gchar *launch);
/* Takes @sample, which must be the picture at @index in @right. */
void playback_check (GstSample *sample, const GPtrArray *right, guint index);
/* The frames from @first on must be those of @right, and the last. */
void playback_check_rest (
    GstElement *pipeline, const GPtrArray *right, guint first);

/* The sum of that field of `stats` over the pipeline's OpenCL elements. */
guint64 playback_count (GstElement *pipeline, const gchar *stat);
/* None of them has uploaded or downloaded a frame. */
void playback_check_no_transfer (GstElement *pipeline);

/* The buffers that have passed a pad. Read it once they have stopped. */
typedef struct
{
  guint frames, in_cuda, exportable;
  gconstpointer context; /* the latest CUDA memory's */
} Traffic;

/* It lasts as long as the element. */
const Traffic *playback_watch (
    GstElement *pipeline, const gchar *element, const gchar *pad);

/* The GstCudaContext that the named element has told of, for comparison. */
gconstpointer playback_cuda_context (GstElement *pipeline, const gchar *name);

/* Runs the suite as GST_CHECK_MAIN does. CUDA does not survive a fork, so a
 * process of its own scans the plugins first. */
gint playback_main (Suite *(*make_suite) (void), const gchar *name);
