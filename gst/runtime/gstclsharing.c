/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsharing.h"

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer query)
{
  GstContext *found = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &found);
  if (found)
    gst_element_set_context (element, found);
  return found == NULL;
}

/* In GStreamer's order: downstream, upstream, then the bins and application. */
static GstContext *
find_shared (GstElement *element)
{
  GstContext *shared = gst_element_get_context (element, GST_CL_CONTEXT_TYPE);

  if (shared)
    return shared;

  g_autoptr (GstQuery) query = gst_query_new_context (GST_CL_CONTEXT_TYPE);
  if (gst_element_foreach_src_pad (element, ask_peer, query) &&
      gst_element_foreach_sink_pad (element, ask_peer, query))
    gst_element_post_message (element,
        gst_message_new_need_context (
            GST_OBJECT (element), GST_CL_CONTEXT_TYPE));
  return gst_element_get_context (element, GST_CL_CONTEXT_TYPE);
}

static void
announce (GstElement *element, GstClContext *context)
{
  GstContext *shared = gst_context_new (GST_CL_CONTEXT_TYPE, FALSE);

  /* The owner keeps the two pointers valid for as long as anyone has them. */
  gst_structure_set (gst_context_writable_structure (shared), "context",
      G_TYPE_POINTER, context->handle, "device", G_TYPE_POINTER,
      context->device.id, "owner", GST_TYPE_OBJECT, context, NULL);
  gst_element_set_context (element, shared);
  gst_element_post_message (
      element, gst_message_new_have_context (GST_OBJECT (element), shared));
}

static gboolean
is_automatic (const gchar *device)
{
  return !device || !*device || g_ascii_strcasecmp (device, "auto") == 0;
}

GstClContext *
gst_cl_sharing_find_context (
    GstElement *element, const gchar *device, GError **error)
{
  g_autoptr (GstContext) shared = find_shared (element);
  cl_context shared_handle = NULL;
  cl_device_id shared_device = NULL;

  if (shared)
    gst_structure_get (gst_context_get_structure (shared), "context",
        G_TYPE_POINTER, &shared_handle, "device", G_TYPE_POINTER,
        &shared_device, NULL);
  if (shared && !(shared_handle && shared_device)) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "The GstContext " GST_CL_CONTEXT_TYPE
        " needs the pointer fields \"context\" and \"device\"");
    return NULL;
  }

  if (is_automatic (device))
    device = g_getenv ("GST_CL_DEVICE");

  cl_device_id chosen = shared_device;
  if (!shared || !is_automatic (device))
    chosen = gst_cl_device_find (
        is_automatic (device) ? "auto" : device, shared_device, error);
  if (!chosen)
    return NULL;
  if (chosen == shared_device)
    return gst_cl_context_adopt (shared_handle, shared_device, error);

  /* An element that chose another device leaves the shared context be. */
  GstClContext *context = gst_cl_context_for_device (chosen, error);
  if (context && !shared)
    announce (element, context);
  return context;
}

gboolean
gst_cl_sharing_answer (GstElement *element, GstQuery *query)
{
  const gchar *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT ||
      !gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, GST_CL_CONTEXT_TYPE))
    return FALSE;

  g_autoptr (GstContext) shared = gst_element_get_context (element, type);
  if (shared)
    gst_query_set_context (query, shared);
  return shared != NULL;
}
