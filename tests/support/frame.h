/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Seeded random frames in any format and memory layout. */

#pragma once

#include <gst/video/video.h>

#include "reference/picture.h"

typedef enum
{
  TEST_SPLIT_NONE,
  TEST_SPLIT_PLANES,
  /* Three memories, cut without regard to rows or planes. */
  TEST_SPLIT_ANYWHERE,
} TestSplit;

/* All but the format and size may be left 0, which gives GStreamer's default
 * layout. Any other is described by a GstVideoMeta or, for float and complex
 * frames, by the caps; those have no `bottom_up` or `plane_gap`. */
typedef struct
{
  const gchar *format;
  guint width, height;
  guint32 seed;
  gboolean interlaced, full_range;
  /* Of the first plane; the others are padded in proportion. */
  guint stride;
  /* Makes the strides negative. */
  gboolean bottom_up;
  /* Bytes before each plane. */
  guint plane_gap;
  /* Bytes from a 64-byte boundary to the start of each memory. */
  guint misalignment;
  TestSplit split;
  /* Attached as metas. The array must outlive the frame. */
  const RefRegion *regions;
  guint n_regions;
  /* More for the caps, as in "colorimetry=bt709,chroma-site=mpeg2". The text
   * must outlive the frame. */
  const gchar *fields;
} TestFrameSpec;

typedef struct
{
  TestFrameSpec spec;
  GstCaps *caps;
  /* The samples, which ref_picture_set() may change. */
  RefPicture picture;
  /* All the planes, as a buffer holds them. */
  guint8 *bytes;
  gsize size;

  /*< private >*/
  guint n_planes;
  gsize plane_starts[GST_VIDEO_MAX_PLANES];
  GPtrArray *memories;
} TestFrame;

/* Integer samples cover all codes; float ones are in -64..320 and the parts of
 * complex ones in -256..256. */
TestFrame *test_frame_new (const TestFrameSpec *spec);
/* A copy of a buffer's picture, or NULL if it cannot be read as `caps`. */
TestFrame *test_frame_new_from_buffer (GstBuffer *buffer, const GstCaps *caps);
void test_frame_free (TestFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestFrame, test_frame_free)

/* A new writable buffer, without timestamps, that holds a copy of the frame
 * with guard bytes round each memory. */
GstBuffer *test_frame_to_buffer (TestFrame *frame);
/* Whether the latest buffer's bytes and guards are as they were made. */
gboolean test_frame_buffer_is_intact (const TestFrame *frame);
gchar *test_frame_describe (const TestFrame *frame);

/* Media type and format, of any size. */
GstCaps *test_format_caps (const gchar *format);
/* The bytes that a row of this plane takes, or 0 if there is no such plane. */
guint test_row_bytes (const gchar *format, guint plane, guint width);
