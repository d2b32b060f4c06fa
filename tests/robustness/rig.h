/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the robustness tests share. `filters` is launch text: one filter, or
 * several with " ! " between them, of which all but the last are exact. */
#pragma once

#include "layer/layer.h"
#include "support/harness.h"

#define CONTEXT_TYPE "gst.opencl.context"

#define SHARPEN "clconvolve effect=sharpen"
#define ALL_THREE SHARPEN " ! clmagnitude ! clthreshtop value=200"

/* Its frames all differ, and are the same on every run. */
#define MOVING_SOURCE(frames) \
  "videotestsrc pattern=zone-plate kx2=20 ky2=20 kt=9 " \
  "num-buffers=" G_STRINGIFY ( \
      frames) " ! video/x-raw,format=I420,width=64,height=48,framerate=25/1"

/* Slow enough that the host surely gets ahead of it. */
#define SLOW_DEVICE ((LayerDevice){ .kernel_delay = 3000 })
#define REAL_DEVICE ((LayerDevice){ 0 })

/* The layer that $OPENCL_LAYERS names. */
const LayerControl *layer (void);

typedef enum
{
  RIG_COLD, /* a test begins before the process's first OpenCL call */
  RIG_WARM, /* the device is held throughout, and with it its programs */
} RigStart;

TCase *rig_add_case (Suite *suite, RigStart start);

/* Gives the plugin an empty cache on disk for the rest of the test, and returns
 * its folder. The driver keeps its own cache. */
const gchar *rig_empty_cache (void);
/* Has the plugin take the driver for one whose binaries it stores at once. */
LayerDevice rig_storing_device (void);

/* A GPU with memory of its own, so that `stats` counts each copy through the
 * host. It imports that CL_EXTERNAL_MEMORY_HANDLE_*, or none for 0. */
LayerDevice rig_importing_device (cl_uint handle_type);
guint rig_count_descriptors (void);

/* A small random frame. */
TestFrame *rig_frame (const gchar *format, guint32 seed);
/* NULL, or how `out` differs from what `filters` must make of `in`. */
gchar *rig_compare (
    const gchar *filters, const TestFrame *in, const TestFrame *out);
void rig_check (
    const gchar *filters, const TestFrame *in, const TestFrame *out);
/* For a buffer that has the caps of `in`. */
void rig_check_buffer (
    const gchar *filters, const TestFrame *in, GstBuffer *buffer);
/* Pushes `in` and checks what comes out. */
void rig_process (GstHarness *h, const gchar *filters, TestFrame *in);

/* Sets the caps, then asks for a pool as a source does. The pool is active and
 * has at most `max_buffers` (0 for no limit); NULL if any of that fails. */
GstBufferPool *rig_offered_pool (
    GstHarness *h, GstCaps *caps, guint max_buffers);
void rig_pool_free (GstBufferPool *pool);
/* A free buffer of the pool, filled with `frame`; NULL if that fails. */
GstBuffer *rig_pool_buffer (GstBufferPool *pool, const TestFrame *frame);

/* The field "context" or "device" of a GstContext, or of the one that a
 * neighbour downstream gets when it asks. */
gpointer rig_context_field (const GstContext *context, const gchar *name);
gpointer rig_query_context (GstHarness *h, const gchar *name);

/* The array gets a TestFrame, or NULL if it is unreadable, for each buffer
 * that reaches the named element. It is read in the streaming thread. */
GPtrArray *rig_record (GstElement *pipeline, const gchar *name);
void rig_wait_for_eos (GstElement *pipeline);
void rig_play_to_eos (GstElement *pipeline);
/* The frames that this launch text puts out. */
GPtrArray *rig_frames_of (const gchar *launch);
void rig_check_frames (
    const gchar *filters, const GPtrArray *in, const GPtrArray *out);
