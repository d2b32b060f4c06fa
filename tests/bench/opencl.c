/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "opencl.h"

#include "driver.h"
#include "figures.h"

#include <gst/gst.h>

#define MAX_LISTED 64

void
check_cl (cl_int status, const gchar *step)
{
  if (status != CL_SUCCESS)
    fail ("OpenCL error %d in %s", status, step);
}

static gchar *
plugin_device_name (void)
{
  g_autoptr (GstElement) element =
      gst_element_factory_make ("clconvolve", NULL);
  gchar *name = NULL;

  if (!element)
    fail ("no element \"clconvolve\": is GST_PLUGIN_PATH set?");
  gst_object_ref_sink (element);
  if (gst_element_set_state (element, GST_STATE_READY) ==
      GST_STATE_CHANGE_SUCCESS)
    g_object_get (element, "device-name", &name, NULL);
  gst_element_set_state (element, GST_STATE_NULL);
  if (!name)
    fail ("the plugin could not open an OpenCL device");
  return g_strstrip (name);
}

cl_device_id
find_plugin_device (void)
{
  g_autofree gchar *wanted = plugin_device_name ();
  cl_platform_id platforms[MAX_LISTED];
  cl_uint n_platforms = 0;

  CHECK (clGetPlatformIDs (MAX_LISTED, platforms, &n_platforms));
  for (guint p = 0; p < MIN (n_platforms, MAX_LISTED); p++) {
    cl_device_id devices[MAX_LISTED];
    cl_uint n_devices = 0;

    clGetDeviceIDs (
        platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &n_devices);
    for (guint d = 0; d < MIN (n_devices, MAX_LISTED); d++) {
      gchar name[1024];
      cl_device_type type;

      CHECK (clGetDeviceInfo (
          devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
      if (!g_str_equal (wanted, g_strstrip (name)))
        continue;
      CHECK (clGetDeviceInfo (
          devices[d], CL_DEVICE_TYPE, sizeof type, &type, NULL));
      g_print ("device-name=%s\ndevice-type=%s\ndevice-index=%u.%u\n", name,
          type & CL_DEVICE_TYPE_GPU ? "GPU" : "CPU", p, d);
      return devices[d];
    }
  }
  fail ("no OpenCL device is called \"%s\"", wanted);
}

void
report_device (const Options *options)
{
  find_plugin_device ();
}
