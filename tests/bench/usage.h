/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this process holds, counted from outside the plugin. */
#pragma once

#include <glib.h>

typedef struct
{
  guint contexts;       /* OpenCL contexts made so far */
  guint allocations;    /* OpenCL buffers made so far */
  gsize buffer_bytes;   /* the size of those that exist now */
  gsize resident_bytes; /* 0 where the system does not tell */
} Usage;

/* Buffers that wrap this input are not counted. Call it before streaming. */
void usage_exclude (const guint8 *data, gsize size);

Usage usage_now (void);
