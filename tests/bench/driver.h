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
  const gchar *caps; /* NULL for those of the format and size */
  gint width, height;
  const gchar *filters;
  Feed feed;
  gboolean queue;
  gboolean two_inputs;
  gboolean check;
  gint streams;              /* copies of a launch line */
  gint regions, region_side; /* square region metas on each frame */
  gint out_bytes;            /* what a device's limit writes; 0 is a frame */
  gdouble seconds;
  const gchar *input, *output;
} Options;

/* Each of these prints figures or writes a file, or ends the program. */
void measure_stream (const Options *options);
void measure_live (const Options *options);
void measure_launch (const Options *options);
/* The least time that moving a frame takes, with no filter and no plugin. */
void measure_host_copy (const Options *options);
void measure_device_copy (const Options *options);
void measure_bus (const Options *options);
/* The reference's unrounded result for the input, as interleaved doubles. */
void save_expected (const Options *options);
void save_clip (const Options *options);
void report_device (const Options *options);
