/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An OpenCL context on one device, shared by everything in the process that
 * uses that device, and the programs built in it. */

#pragma once

#include "gstclarguments.h"
#include "gstclhelper.h"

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
  GstClCache *cache;
  GstClHelper *idle_helper, *urgent_helper;

  /*< private >*/
  gboolean adopted;
};

/* The process's context for @device. */
GstClContext *gst_cl_context_for_device (cl_device_id device, GError **error);

/* The object for an application's @handle, which it retains. */
GstClContext *gst_cl_context_adopt (
    cl_context handle, cl_device_id device, GError **error);

/* clCreateBuffer(), whose failure is that of @step. */
cl_mem gst_cl_context_new_buffer (GstClContext *context, cl_mem_flags flags,
    gsize size, gpointer host, const gchar *step, GError **error);

/* A buffer in the memory at @host. NULL if the driver refuses, as some do for a
 * camera's or a screen's memory; the caller then copies. */
cl_mem gst_cl_context_wrap (
    GstClContext *context, cl_mem_flags flags, gsize size, gpointer host);

G_END_DECLS
