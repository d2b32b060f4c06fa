/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plugin's device, reached through plain OpenCL. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

/* An error ends the program. */
void check_cl (cl_int status, const gchar *step);
#define CHECK(call) check_cl (call, #call)

/* Finds the device that the plugin picks, and prints its name, type and index.
 */
cl_device_id report_plugin_device (void);
