/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The driver's options, its measurements, and how they report. */
#pragma once

#include <gst/gst.h>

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
  gint streams;
  gint frames; /* distinct frames to rotate over; 0 is automatic */
  gdouble seconds;
  const gchar *output;
} Options;

void measure_stream (const Options *options);
void measure_live (const Options *options);
void measure_limits (const Options *options);

void fail (const gchar *format, ...) G_GNUC_PRINTF (1, 2) G_GNUC_NORETURN;
void report (const gchar *key, gdouble value);

/* A monotonic clock, in milliseconds. */
gdouble now_ms (void);

GArray *series_new (void);
void series_add (GArray *series, gdouble value);
#define series_at(series, i) g_array_index (series, gdouble, i)
/* Sorts @series. */
gdouble series_percentile (GArray *series, gdouble percent);
