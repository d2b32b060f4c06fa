/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels' source, as embed.py puts it together. */

#pragma once

typedef struct
{
  const char *file; /* below kernels/ */
  const char *text;
} GstClSource;

/* Ends with an entry that has no file. */
extern const GstClSource gst_cl_sources[];
