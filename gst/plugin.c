/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "convertscale/gstclconvertscale.h"
#include "convolve/gstclconvolve.h"
#include "kernel/gstclkernelfilter.h"
#include "magnitude/gstclmagnitude.h"
#include "mixer/gstclmixer.h"
#include "rawparse/gstclrawparse.h"
#include "stats/gstclstats.h"
#include "threshold/gstclthreshtop.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  return GST_ELEMENT_REGISTER (clconvertscale, plugin) &&
      GST_ELEMENT_REGISTER (clconvolve, plugin) &&
      GST_ELEMENT_REGISTER (clkernel, plugin) &&
      GST_ELEMENT_REGISTER (clmagnitude, plugin) &&
      GST_ELEMENT_REGISTER (clmixer, plugin) &&
      GST_ELEMENT_REGISTER (clthreshtop, plugin) &&
      GST_ELEMENT_REGISTER (clstats, plugin) &&
      GST_ELEMENT_REGISTER (clrawparse, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, opencl,
    "Video filters that run on OpenCL devices", plugin_init, VERSION, "LGPL",
    GST_PACKAGE_NAME, GST_PACKAGE_ORIGIN)
