/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pool that an element offers upstream. */

#pragma once

#include "gstclmemory.h"

G_BEGIN_DECLS

/* Answers an allocation @query. Downstream may come to hold @held of the
 * buffers. */
gboolean gst_cl_pool_propose (GstClQueues *queues, GstQuery *query, guint held);

G_END_DECLS
