/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded random frames in ordinary memory, in GStreamer's default layout. */
#pragma once

#include "driver.h"

#include <gst/gst.h>

#define FRAME_RATE 60

/* Each frame's random rows repeat after this many. That is far more than a
 * branch predictor holds, yet lets the slow reference vouch for whole frames.
 */
#define ROW_PERIOD 31

typedef struct
{
  GstCaps *caps;
  gsize size;
  guint count;
  guint8 **frames;
} Clip;

/* The same options always give the same frames. */
Clip *clip_new (const Options *options);
void clip_free (Clip *clip);

GstClockTime frame_time (guint number);
