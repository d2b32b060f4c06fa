/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The least time that moving a frame takes, with no filter and no plugin. */
#pragma once

#include "clip.h"

#include <CL/cl.h>

/* One pass over a frame in host memory, on all cores. */
void report_host_limit (const Clip *clip, gdouble seconds);

/* A copy from one buffer of the device to another. */
void report_copy_limit (cl_device_id id, const Clip *clip, gdouble seconds);

/* From the host to the device and back. */
void report_transfer_limits (
    cl_device_id id, const Clip *clip, gdouble seconds);
