/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvertscale in plain float64, sharing no code with the plugin. */

#pragma once

#include "light.h"
#include "picture.h"

/* What the caps of one side say. */
typedef struct
{
  const RefFormat *format;
  guint size[2];
  /* A pixel's width and height. */
  guint aspect[2];
  gboolean limited, cosited[2];
  /* The weights of red and blue in luma. */
  gdouble kr, kb;
  RefLight light;
} RefVideo;

typedef struct
{
  gint64 start[2], size[2];
} RefRectangle;

typedef struct
{
  RefVideo in, out;
  /* Whether this frame has fields, and whether any of the stream's may. */
  gboolean interlaced, stream_interlaced;
  /* Empty if there is none. */
  RefRectangle crop_meta;
  RefLight background_light;

  /* The properties. */
  RefMethod method;
  gboolean add_borders, normalize;
  guint32 background;
  guint crop_start[2], crop_end[2];
  /* The direction: flips of the input's axes, and then a transposition. */
  gboolean flipped[2], transposed;
  gdouble mean[3], deviation[3];
} RefConversion;

/* Sets all the properties from one element as gst-launch takes it, such as
 * `clconvertscale method=area crop-left=3`. Aborts on anything it does not
 * know, and so on video-direction=auto. */
void ref_conversion_set (RefConversion *conversion, const gchar *description);

/* The part of the input that is used. */
RefRectangle ref_conversion_crop (const RefConversion *conversion);
/* The part of the output that is not border. */
RefRectangle ref_conversion_picture (const RefConversion *conversion);
/* Moves a box to the output, or gives FALSE if nothing is left of it. */
gboolean ref_conversion_move_box (
    const RefConversion *conversion, RefRectangle *box);

/* The numbers that stand for black and white on one side, before `mean`. */
void ref_conversion_levels (const RefConversion *conversion,
    const RefVideo *side, gdouble *black, gdouble *white);

/* Makes a plane for each output component, saturated but not rounded. The slack
 * is how far a stored sample may be from its value. */
void ref_convert (const RefConversion *conversion, const RefPicture *in,
    RefPlane *out[REF_MAX_COMPONENTS]);
