/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* For files with no GType whose registration could do it, and whose
 * constructors run in several threads at once. */
#define GST_CL_DEBUG_CATEGORY_INIT_ONCE(category, name, description) \
  G_STMT_START \
  { \
    static gsize done; \
    if (g_once_init_enter (&done)) { \
      GST_DEBUG_CATEGORY_INIT (category, name, 0, description); \
      g_once_init_leave (&done, TRUE); \
    } \
  } \
  G_STMT_END
