/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the driver's command line asks for. */
#pragma once

#include <glib.h>

typedef enum
{
  FEED_ORDINARY, /* upstream brings its own memory */
  FEED_POOL,     /* upstream writes into the plugin's pool */
  FEED_DEVICE,   /* frames start on the device and stay there */
} Feed;

typedef struct
{
  const gchar *format;
  gint width, height;
  const gchar *filters;
  Feed feed;
  gboolean queue;
  gboolean check;
  gboolean preload; /* for the live run */
  gint streams;
  gint frames; /* distinct frames to rotate over; 0 is automatic */
  gint regions, region_side; /* square region metas on each frame */
  gdouble seconds;
  const gchar *file;
} Options;
