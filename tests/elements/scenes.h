/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames that are hard to measure, and their samples as a plain list. */

#pragma once

#include "common.h"

typedef enum
{
  SCENE_NOISE,
  SCENE_FLAT,
  SCENE_OUTLIER,
  /* The rest are for floats. */
  SCENE_HOLES, /* NaN and infinities among noise */
  SCENE_ALL_NAN,
  SCENE_HUGE,
  SCENE_TINY,
  SCENE_OFFSET, /* noise in the last few bits */
  N_SCENES,
} Scene;

/* Every sample type and way of packing, and then NULL. */
extern const gchar *const scene_formats[];

/* NULL if the format cannot hold the scene. With TEST_SMALL, for a simulator,
 * only a few scenes are made. */
TestFrame *scene_new (const TestFrameSpec *spec, Scene scene);

typedef struct
{
  gdouble value; /* or magnitude */
  gint x, y;     /* in pixels */
} Sample;

/* Adds, in reading order, the finite Samples that have a pixel in one of the
 * @count @boxes or, if @inverted, a pixel in none. */
void scene_list_samples (const TestFrame *frame, guint component,
    const RefRegion *boxes, guint count, gboolean inverted, GArray *samples);
