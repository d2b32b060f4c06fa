/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An OpenCL context on one device, shared by everything in the process that
 * uses that device, and the programs built in it. */

#pragma once

#include "gstcldevice.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type ())
G_DECLARE_FINAL_TYPE (GstClContext, gst_cl_context, GST, CL_CONTEXT, GstObject)

struct _GstClContext
{
  GstObject parent;

  cl_context handle;
  GstClDevice device;
  /* For work that belongs to no element, such as pinning memory. */
  cl_command_queue service_queue;

  /*< private >*/
  gboolean adopted;
  GMutex build_lock;
  GHashTable *programs;
};

/* The process's context for @device. */
GstClContext *gst_cl_context_for_device (cl_device_id device, GError **error);

/* The object for an application's @handle, which it retains. */
GstClContext *gst_cl_context_adopt (
    cl_context handle, cl_device_id device, GError **error);

/* Runs a new program once, because PoCL compiles again at the first launch. */
typedef gboolean (*GstClWarmUpFunc) (
    cl_program program, gpointer user_data, GError **error);

/* Builds static @source with @options, unless the context has it already;
 * @built says which. The context keeps the program. Options hold no settings,
 * so there are only a few dozen programs to keep. */
cl_program gst_cl_context_get_program (GstClContext *context,
    const gchar *source, const gchar *options, GstClWarmUpFunc warm_up,
    gpointer user_data, gboolean *built, GError **error);

G_END_DECLS
