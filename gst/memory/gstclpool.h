/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pool that a filter offers upstream. */

#pragma once

#include "format/gstcllayout.h"

G_BEGIN_DECLS

/* Upstream fills one while the device reads the other. */
#define GST_CL_POOL_MIN_BUFFERS 2

/* Configured, or NULL. */
GstBufferPool *gst_cl_pool_new (
    GstAllocator *allocator, GstCaps *caps, const GstClLayout *layout);

G_END_DECLS
