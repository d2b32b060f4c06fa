/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plugin's device, reached through plain OpenCL. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

/* An error ends the program. */
void check_cl (cl_int status, const gchar *step);
#define CHECK(call) check_cl (call, #call)

/* Also prints its name, type and index. */
cl_device_id find_plugin_device (void);
