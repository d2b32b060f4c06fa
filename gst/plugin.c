/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gst/gst.h>

static gboolean
plugin_init (GstPlugin *plugin)
{
  return TRUE;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, opencl,
    "Video filters that run on OpenCL devices", plugin_init, VERSION, "LGPL",
    PACKAGE, "Unknown package origin")
