/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclerror.h"

#include <CL/cl_ext.h>

static const gchar *
status_name (cl_int status)
{
#define NAME(code) \
  case code: \
    return #code

  switch (status) {
    NAME (CL_DEVICE_NOT_FOUND);
    NAME (CL_DEVICE_NOT_AVAILABLE);
    NAME (CL_COMPILER_NOT_AVAILABLE);
    NAME (CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAME (CL_OUT_OF_RESOURCES);
    NAME (CL_OUT_OF_HOST_MEMORY);
    NAME (CL_PROFILING_INFO_NOT_AVAILABLE);
    NAME (CL_BUILD_PROGRAM_FAILURE);
    NAME (CL_MAP_FAILURE);
    NAME (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAME (CL_INVALID_VALUE);
    NAME (CL_INVALID_PLATFORM);
    NAME (CL_INVALID_DEVICE);
    NAME (CL_INVALID_CONTEXT);
    NAME (CL_INVALID_QUEUE_PROPERTIES);
    NAME (CL_INVALID_COMMAND_QUEUE);
    NAME (CL_INVALID_HOST_PTR);
    NAME (CL_INVALID_MEM_OBJECT);
    NAME (CL_INVALID_BUILD_OPTIONS);
    NAME (CL_INVALID_PROGRAM);
    NAME (CL_INVALID_PROGRAM_EXECUTABLE);
    NAME (CL_INVALID_KERNEL_NAME);
    NAME (CL_INVALID_KERNEL);
    NAME (CL_INVALID_ARG_VALUE);
    NAME (CL_INVALID_ARG_SIZE);
    NAME (CL_INVALID_KERNEL_ARGS);
    NAME (CL_INVALID_WORK_GROUP_SIZE);
    NAME (CL_INVALID_WORK_ITEM_SIZE);
    NAME (CL_INVALID_EVENT_WAIT_LIST);
    NAME (CL_INVALID_EVENT);
    NAME (CL_INVALID_OPERATION);
    NAME (CL_INVALID_BUFFER_SIZE);
    NAME (CL_INVALID_GLOBAL_WORK_SIZE);
    NAME (CL_PLATFORM_NOT_FOUND_KHR);
    default:
      return "OpenCL error";
  }
}

gboolean
gst_cl_check (cl_int status, const gchar *step, GError **error)
{
  if (status == CL_SUCCESS)
    return TRUE;

  g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
      "Could not %s: %s (%d)", step, status_name (status), status);
  return FALSE;
}

void
gst_cl_error_append (GError **error, const gchar *text)
{
  if (!error || !*error)
    return;

  g_autofree gchar *start = (*error)->message;
  (*error)->message = g_strconcat (start, ". ", text, NULL);
}

void
gst_cl_error_append_cache_hint (GError **error)
{
  gst_cl_error_append (error,
      "PoCL fails like this when its cache folder is not writable; "
      "set POCL_CACHE_DIR to one that is");
}

static gboolean
describe_pad (GstElement *element, GstPad *pad, gpointer text)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autofree gchar *words = caps ? gst_caps_to_string (caps) : NULL;

  g_string_append_printf (
      text, "\n%s: %s", GST_PAD_NAME (pad), words ? words : "no caps");
  return TRUE;
}

gchar *
gst_cl_describe_element (gpointer element)
{
  GString *text = g_string_new (NULL);
  g_autofree gchar *device = NULL;

  if (g_object_class_find_property (
          G_OBJECT_GET_CLASS (element), "device-name"))
    g_object_get (element, "device-name", &device, NULL);
  GST_OBJECT_LOCK (element);
  g_string_printf (
      text, "state: %s", gst_element_state_get_name (GST_STATE (element)));
  GST_OBJECT_UNLOCK (element);
  if (device)
    g_string_append_printf (text, "\ndevice: %s", device);
  gst_element_foreach_pad (element, describe_pad, text);
  return g_string_free (text, FALSE);
}
