/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a video format packs its samples into words. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

/* Whether rows hold evenly spaced samples, each in an 8-bit or 16-bit word of
 * its own. */
gboolean gst_cl_packing_is_in_words (const GstVideoFormatInfo *format);

typedef struct
{
  gint first_word; /* in a row of its plane */
  gint rotation;   /* to the right, which turns a word into its code */
} GstClPacking;

/* For a component of such a format. */
GstClPacking gst_cl_packing_find (
    const GstVideoFormatInfo *format, gint component);

/* A format whose samples lie back to back, in groups that fill whole bytes. */
typedef struct
{
  GstVideoFormat format;
  GstVideoFormat in_words; /* has its samples in the same order */
  gint samples, bytes;
} GstClGroups;

/* NULL for any other. */
const GstClGroups *gst_cl_packing_find_groups (GstVideoFormat format);

G_END_DECLS
