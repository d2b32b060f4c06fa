/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this process holds, counted from outside the plugin. */
#pragma once

#include <glib.h>

typedef struct
{
  guint contexts;       /* OpenCL contexts made so far */
  guint allocations;    /* OpenCL buffers with storage of their own, so far */
  gsize buffer_bytes;   /* the size of those that exist now */
  gsize resident_bytes; /* 0 where the system does not tell */
} Usage;

Usage usage_now (void);
