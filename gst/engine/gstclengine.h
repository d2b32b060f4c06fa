/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What every OpenCL element runs on: its device, its settings and its stream of
 * frames. The element hands on its states, caps and buffers. */

#pragma once

#include "gstclregions.h"
#include "gstclsettings.h"
#include "gstclstream.h"
#include "gstclwarnings.h"

G_BEGIN_DECLS

/* What an element's class gives its engines. */
typedef struct
{
  /* @values has a field for each property. An error names the property. */
  GstClOp *(*create_op) (const GstStructure *values, GError **error);

  /* The rest is optional. See GstClJob for the first. */
  gboolean (*measure) (
      GstElement *element, GstClJob *job, GstClMeter *meter, GError **error);
  /* Whether the frame is to pass as it is, and unmeasured. */
  gboolean (*skips_frame) (GstElement *element, const GstClJob *job);
  /* Adds fields of its own to `stats`, on any thread. */
  void (*add_stats) (
      GstElement *element, const GstClOp *op, GstStructure *stats);
  void (*sync_children) (GstElement *element, GstClockTime time);
  /* Checks an operation against the element, once that has caps, and again for
   * each frame. */
  gboolean (*check_op) (GstElement *element, const GstClOp *op, GError **error);
  /* Whether downstream takes what an operation makes whose output has changed.
   */
  gboolean (*can_give) (GstElement *element, const GstClOp *op);
} GstClEngineClass;

typedef struct
{
  GstElement *element;
  const GstClEngineClass *klass;

  /* Never held while a frame is processed, or a peer is asked. */
  GRecMutex lock;
  GstClSettings settings;
  gboolean probing;      /* see is_being_set() */
  GstClOp *newest_op;    /* of the last good settings */
  GstClOp *interim_op;   /* of those in force, while an edit waits */
  gint64 edit_deadline;  /* of the oldest edit whose build has not begun */
  gboolean has_kernel;   /* for frames to go on with during an edit */
  GstClContext *context; /* from READY on */
  gchar *opened_device;  /* the `device` that found it */
  gboolean started;      /* from PAUSED on */
  GstClQueues *queues;
  GstStructure *last_stats;
  gboolean has_caps;
  GstClLayout in, out;
  GstClLayout result; /* what the operation makes, before any conversion that it
                         does not do itself */

  /* The streaming thread's, which holds the lock to change @op. */
  GstClLoader *loader;
  GstClStream *stream;
  GstClOp *op;
  GstClOp *last_op; /* of the last frame */
  GstClMoment moment;
  GstClOp *building; /* an edit */
  gint64 building_deadline;
  gboolean failed, asked_helper;
  gchar *caps_error;      /* the last one posted */
  guint downstream_holds; /* buffers */
  GstClRegions regions;
  GstClWarnings warnings;
} GstClEngine;

#define GST_CL_ENGINE_LOCK_SCOPE(engine) \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = \
      g_rec_mutex_locker_new (&(engine)->lock)

/* Once @element is constructed. It stores the properties that @base and its
 * subclasses have. */
void gst_cl_engine_init (GstClEngine *engine, GstElement *element,
    const GstClEngineClass *klass, GType base);
void gst_cl_engine_clear (GstClEngine *engine);
GstClEngine *gst_cl_engine_of (gpointer element);

/* Before the parent class changes state; FALSE once an error is posted. While
 * @is_fed, the next buffer would meet a flushing pad, which stops a whole
 * pipeline. So the slow part is then left to gst_cl_engine_ensure_stream(). */
gboolean gst_cl_engine_enter_state (
    GstClEngine *engine, GstStateChange transition, gboolean is_fed);
/* After it has, or has failed to. */
void gst_cl_engine_leave_state (GstClEngine *engine, GstStateChange transition,
    GstStateChangeReturn result);

/* The operation that caps are negotiated for, on any thread. */
GstClOp *gst_cl_engine_ref_op (GstClEngine *engine);

/* gst_cl_feature_suit() for its device, likewise. */
GstCaps *gst_cl_engine_suit_caps (
    GstClEngine *engine, GstCaps *caps, const GstCaps *offer);

/* The rest is for the streaming thread, and posts its own errors. A flush of
 * @pad ends a wait for builds. */
gboolean gst_cl_engine_ensure_stream (GstClEngine *engine, GstPad *pad);
/* Unless @unconverted is NULL, the frames have those caps before they are
 * converted to @out. */
gboolean gst_cl_engine_set_caps (GstClEngine *engine, GstPad *pad, GstCaps *in,
    GstCaps *unconverted, GstCaps *out);
/* Offers upstream memory that needs no copy. */
gboolean gst_cl_engine_propose_allocation (
    GstClEngine *engine, GstQuery *query);
void gst_cl_engine_decide_allocation (GstClEngine *engine, GstQuery *query);

/* Once before each negotiation, so that all of it sees the same settings. */
void gst_cl_engine_take_op (GstClEngine *engine);
/* The same for each frame, also one that is then dropped for being late. */
void gst_cl_engine_begin_frame (GstClEngine *engine, GstPad *pad,
    const GstSegment *segment, GstBuffer *buffer);
/* As gst_cl_stream_run(). The element sets the buffers, the conversion and the
 * pad of @job. */
GstFlowReturn gst_cl_engine_run (GstClEngine *engine, GstClJob *job,
    const GstSegment *segment, GstBuffer **output);

/* Forgets the frames before a flush. */
void gst_cl_engine_flush (GstClEngine *engine);
/* Before EOS, so that a failure of the last frames reaches the bus first. */
void gst_cl_engine_drain (GstClEngine *engine);

G_END_DECLS
