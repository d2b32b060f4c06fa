/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpacking.h"

/* Any other flag, such as a later GStreamer may add, changes what words mean.
 */
#define PLAIN_FLAGS \
  (GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | \
      GST_VIDEO_FORMAT_FLAG_GRAY | GST_VIDEO_FORMAT_FLAG_ALPHA | \
      GST_VIDEO_FORMAT_FLAG_LE | GST_VIDEO_FORMAT_FLAG_UNPACK)

/* The most pixels that share a chroma sample. */
#define PROBE_PIXELS 4
#define PROBE_WORDS (PROBE_PIXELS * GST_VIDEO_MAX_COMPONENTS)

gboolean
gst_cl_packing_is_in_words (const GstVideoFormatInfo *format)
{
  const guint depth = format->depth[0];
  gint bytes[GST_VIDEO_MAX_PLANES] = { 0 };

  if (format->flags & ~PLAIN_FLAGS || depth < 8 || depth > 16)
    return FALSE;

  for (guint c = 0; c < format->n_components; c++)
    bytes[format->plane[c]] +=
        (depth > 8 ? 2 : 1) * (PROBE_PIXELS >> format->w_sub[c]);
  for (guint c = 0; c < format->n_components; c++) {
    if (format->depth[c] != depth ||
        format->pixel_stride[c] * (PROBE_PIXELS >> format->w_sub[c]) <
            bytes[format->plane[c]])
      return FALSE;
  }
  return TRUE;
}

/* The listed offsets, shifts and byte order are wrong for P010, Y210, Y412,
 * v216 and others. So the format's own function, which videoconvert uses, packs
 * a row in which only the top bit of @component is set. */
GstClPacking
gst_cl_packing_find (const GstVideoFormatInfo *format, gint component)
{
  const gint depth = (gint) format->depth[0];
  const gint strides[GST_VIDEO_MAX_PLANES] = { 0 };
  union
  {
    guint64 alignment;
    guint8 bytes[PROBE_WORDS];
    guint16 words[PROBE_WORDS];
  } pixels = { .words = { 0 } }, rows[GST_VIDEO_MAX_PLANES] = { 0 };
  gpointer planes[] = { &rows[0], &rows[1], &rows[2], &rows[3] };

  /* Unpacked pixels begin with alpha. */
  for (gint i = (component + 1) % 4; i < PROBE_WORDS; i += 4) {
    if (depth > 8)
      pixels.words[i] = 1 << 15;
    else
      pixels.bytes[i] = 1 << 7;
  }
  format->pack_func (format, GST_VIDEO_PACK_FLAG_NONE, &pixels, 0, planes,
      strides, GST_VIDEO_CHROMA_SITE_UNKNOWN, 0, PROBE_PIXELS);

  for (gint i = 0; i < PROBE_WORDS; i++) {
    const guint plane = format->plane[component];
    const guint word = depth > 8 ? rows[plane].words[i] : rows[plane].bytes[i];

    if (word)
      return (GstClPacking){ i, ((gint) g_bit_storage (word) - depth) & 15 };
  }
  g_return_val_if_reached ((GstClPacking){ 0 });
}

const GstClGroups *
gst_cl_packing_find_groups (GstVideoFormat format)
{
  static const GstClGroups known[] = {
    { GST_VIDEO_FORMAT_v210, GST_VIDEO_FORMAT_v216, 3, 4 },
    { GST_VIDEO_FORMAT_NV12_10LE40, GST_VIDEO_FORMAT_P010_10LE, 4, 5 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (known); i++) {
    if (known[i].format == format)
      return &known[i];
  }
  return NULL;
}
