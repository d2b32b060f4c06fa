/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* OpenCL failures as GErrors, and GErrors as messages on the bus. */

#pragma once

#include <CL/cl.h>
#include <gst/gst.h>

G_BEGIN_DECLS

/* Unless @status is a success, sets "Could not <step>: <status>". */
gboolean gst_cl_check (cl_int status, const gchar *step, GError **error);

/* Adds a sentence to an error that has been set. */
void gst_cl_error_append (GError **error, const gchar *text);

/* Adds the advice for a PoCL whose cache folder cannot be written. */
void gst_cl_error_append_cache_hint (GError **error);

/* The debug text of @element's messages: its state, device and caps. */
gchar *gst_cl_describe_element (gpointer element);

#define GST_CL_POST(element, type, error) \
  gst_element_message_full (GST_ELEMENT (element), (type), (error)->domain, \
      (error)->code, g_strdup ((error)->message), \
      gst_cl_describe_element (element), __FILE__, GST_FUNCTION, __LINE__)

/* As GST_ELEMENT_ERROR() and GST_ELEMENT_WARNING(), with that debug text. @type
 * is ERROR or WARNING. */
#define GST_CL_MESSAGE(element, type, domain, code, ...) \
  gst_element_message_full (GST_ELEMENT (element), GST_MESSAGE_##type, \
      GST_##domain##_ERROR, GST_##domain##_ERROR_##code, \
      g_strdup_printf (__VA_ARGS__), gst_cl_describe_element (element), \
      __FILE__, GST_FUNCTION, __LINE__)

G_END_DECLS
