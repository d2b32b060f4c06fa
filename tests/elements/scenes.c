/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenes.h"

#include <math.h>

const gchar *const scene_formats[] = { "GRAY8", "GRAY16_LE", "GRAY16_BE",
  "I420", "NV12", "UYVY", "BGR", "ARGB", "P010_10LE", "I422_10LE", "GRAY_F32LE",
  "RGB_F32LE", "GRAY_CF32LE", "RGB_CF32LE", NULL };

static gdouble
shape (Scene scene, gdouble noise, guint place, gdouble top)
{
  static const gdouble holes[] = { NAN, INFINITY, -INFINITY };

  switch (scene) {
    case SCENE_FLAT:
      return top;
    case SCENE_OUTLIER:
      return place == 41 ? top : 7;
    case SCENE_HOLES:
      return place % 7 < 3 ? holes[place % 7] : noise;
    case SCENE_ALL_NAN:
      return NAN;
    case SCENE_HUGE:
      return noise * 4e35;
    case SCENE_TINY:
      return noise * 1e-30;
    case SCENE_OFFSET:
      return 1e8 + noise;
    default:
      return noise;
  }
}

static gboolean
is_essential (const RefFormat *format, Scene scene)
{
  static const gchar *const formats[] = { "GRAY16_LE", "NV12", "GRAY_CF32LE",
    NULL };

  return g_strv_contains (formats, format->name) &&
      scene == (ref_format_is_integer (format) ? SCENE_NOISE : SCENE_HOLES);
}

TestFrame *
scene_new (const TestFrameSpec *spec, Scene scene)
{
  const RefFormat *format = ref_format (spec->format);
  const gboolean integer = ref_format_is_integer (format);

  if ((integer && scene > SCENE_OUTLIER) ||
      (g_getenv ("TEST_SMALL") && !is_essential (format, scene)))
    return NULL;

  const gdouble top = integer ? ref_format_top_code (format) : 1234.567;
  TestFrame *frame = test_frame_new (spec);
  RefPicture *picture = &frame->picture;
  for (guint c = 0; c < ref_format_n_components (format); c++) {
    const guint columns = ref_picture_columns (picture, c);

    for (guint i = 0; i < columns * ref_picture_rows (picture, c); i++) {
      RefSample sample = ref_picture_get (picture, c, i % columns, i / columns);

      sample.re = shape (scene, sample.re, i, top);
      /* Magnitudes are rounded to floats, which would be all of this noise. */
      sample.im =
          scene == SCENE_OFFSET ? 0 : shape (scene, sample.im, i + 1, top);
      ref_picture_set (picture, c, i % columns, i / columns, sample);
    }
  }
  return frame;
}

static gboolean
is_in_a_box (guint x, guint y, const RefRegion *boxes, guint count)
{
  for (const RefRegion *box = boxes; box < boxes + count; box++) {
    if (x >= box->x && x < box->x + box->width && y >= box->y &&
        y < box->y + box->height)
      return TRUE;
  }
  return FALSE;
}

void
scene_list_samples (const TestFrame *frame, guint component,
    const RefRegion *boxes, guint count, gboolean inverted, GArray *samples)
{
  const RefPicture *picture = &frame->picture;
  const gboolean chroma = ref_format_is_chroma (picture->format, component);
  const guint across = chroma ? picture->format->chroma_x : 1;
  const guint down = chroma ? picture->format->chroma_y : 1;

  for (guint y = 0; y < picture->height; y += down) {
    for (guint x = 0; x < picture->width; x += across) {
      const RefSample z =
          ref_picture_get (picture, component, x / across, y / down);
      const Sample sample = {
        picture->format->type == REF_COMPLEX ? hypot (z.re, z.im) : z.re,
        (gint) x, (gint) y
      };
      gboolean inside = FALSE;

      for (guint i = 0; i < across * down; i++)
        inside |= inverted !=
            is_in_a_box (MIN (x + i % across, picture->width - 1),
                MIN (y + i / across, picture->height - 1), boxes, count);
      if (inside && isfinite (sample.value))
        g_array_append_val (samples, sample);
    }
  }
}
