/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "clip.h"

#include "figures.h"
#include "support/frame.h"

#include <stdio.h>
#include <string.h>

/* Well beyond the last-level cache of CPUs and GPUs. */
#define ROTATION_BYTES ((gsize) 128 * 1000 * 1000)
#define MOST_FRAMES 64
#define DEVICE_FRAMES 8

GstClockTime
frame_time (guint number)
{
  return gst_util_uint64_scale_int (number, GST_SECOND, FRAME_RATE);
}

static void
require_known_format (const gchar *name)
{
  for (guint i = 0; i < ref_n_formats; i++) {
    if (g_str_equal (ref_formats[i].name, name))
      return;
  }
  fail ("unknown format \"%s\"", name);
}

static guint
frames_to_rotate (const Options *options, gsize size)
{
  gsize enough = ROTATION_BYTES / size + 1;

  if (options->feed == FEED_DEVICE)
    return DEVICE_FRAMES;
  return CLAMP (enough, 3, MOST_FRAMES);
}

static guint8 *
random_frame (const Options *options, const GstVideoInfo *info, guint32 seed)
{
  /* Tall enough for subsampled planes to hold a period too. */
  g_autoptr (TestFrame) tile =
      test_frame_new (&(TestFrameSpec){ .format = options->format,
          .width = options->width,
          .height = 2 * ROW_PERIOD,
          .seed = seed });
  const RefPicture *rows = &tile->picture;
  const RefPicture whole = { .format = rows->format,
    .height = options->height };
  guint8 *frame = g_malloc0 (info->size);

  for (guint p = 0; p < REF_MAX_COMPONENTS && rows->planes[p]; p++) {
    for (gsize y = 0; y < ref_picture_rows (&whole, p); y++)
      memcpy (frame + info->offset[p] + y * info->stride[p],
          rows->planes[p] + y % ROW_PERIOD * rows->strides[p],
          test_row_bytes (options->format, p, options->width));
  }
  return frame;
}

Clip *
clip_new (const Options *options)
{
  Clip *clip = g_new0 (Clip, 1);
  GstVideoInfo info;

  require_known_format (options->format);
  clip->caps = test_format_caps (options->format);
  gst_caps_set_simple (clip->caps, "width", G_TYPE_INT, options->width,
      "height", G_TYPE_INT, options->height, "framerate", GST_TYPE_FRACTION,
      FRAME_RATE, 1, NULL);
  if (!gst_video_info_from_caps (&info, clip->caps))
    fail ("GStreamer has no layout for frames of that size");
  if (!ref_format_is_integer (ref_format (options->format))) {
    info.offset[0] = 0;
    info.stride[0] = test_row_bytes (options->format, 0, options->width);
    info.size = (gsize) info.stride[0] * options->height;
  }

  if (options->caps) {
    gst_caps_unref (clip->caps);
    if (!(clip->caps = gst_caps_from_string (options->caps)))
      fail ("--caps could not be read");
  }

  clip->size = info.size;
  clip->count =
      frames_to_rotate (options, clip->size) * (options->two_inputs ? 2 : 1);
  clip->frames = g_new (guint8 *, clip->count);
  for (guint i = 0; i < clip->count; i++)
    clip->frames[i] = random_frame (options, &info, i);
  return clip;
}

void
clip_free (Clip *clip)
{
  for (guint i = 0; i < clip->count; i++)
    g_free (clip->frames[i]);
  g_free (clip->frames);
  gst_caps_unref (clip->caps);
  g_free (clip);
}

void
save_clip (const Options *options)
{
  Clip *clip = clip_new (options);
  FILE *file = fopen (options->output, "wb");
  gboolean written = file != NULL;

  for (guint i = 0; written && i < clip->count; i++)
    written = fwrite (clip->frames[i], clip->size, 1, file) == 1;
  if (!written || fclose (file) != 0)
    fail ("could not write \"%s\"", options->output);
  clip_free (clip);
}
