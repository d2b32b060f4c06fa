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

/* What a cl_mem points to, for g_autoptr(). */
typedef struct _cl_mem GstClBuffer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClBuffer, clReleaseMemObject)

/* clCreateBuffer(), whose failure is that of @step. */
cl_mem gst_cl_context_new_buffer (GstClContext *context, cl_mem_flags flags,
    gsize size, gpointer host, const gchar *step, GError **error);

/* Runs a new program once, because PoCL compiles again at the first launch. */
typedef gboolean (*GstClWarmUpFunc) (
    cl_program program, gpointer user_data, GError **error);

/* Builds static @source with @options, unless the context has it already;
 * @built says which. The context keeps the program. Options hold no settings,
 * so there are only about twenty programs to keep. */
gboolean gst_cl_context_build_program (GstClContext *context,
    const gchar *source, const gchar *options, GstClWarmUpFunc warm_up,
    gpointer user_data, gboolean *built, GError **error);

/* That program, or NULL if it has not been built. */
cl_program gst_cl_context_find_program (
    GstClContext *context, const gchar *source, const gchar *options);

G_END_DECLS
