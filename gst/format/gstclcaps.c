/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcaps.h"

/* To add a format, name it here; its layout comes from GstVideoFormatInfo. */
#define LUMA_8_BIT \
  "I420, NV12, YUY2, YV12, NV21, NV16, NV24, Y42B, Y444, UYVY, YVYU, AYUV, " \
  "GRAY8"
#define LUMA_DEEP \
  "P010_10LE, I420_10LE, I422_10LE, Y444_10LE, GRAY16_LE, GRAY16_BE"
#define RGB_8_BIT \
  "RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, RGB, BGR, GBR"
#define RGB_DEEP "RGBA64_LE"

#define FAMILY(media, formats) \
  GST_STATIC_CAPS ("video/x-" media ", format = (string) { " formats \
                   " }, " GST_CL_CAPS_FRAME_FIELDS)

static GstStaticCaps video =
    FAMILY ("raw", RGB_8_BIT ", " LUMA_8_BIT ", " LUMA_DEEP ", " RGB_DEEP);
static GstStaticCaps floats = FAMILY ("float", "GRAY_F32LE, RGB_F32LE");
static GstStaticCaps complexes = FAMILY ("complex", "GRAY_CF32LE, RGB_CF32LE");

static GstStaticCaps luma_video = FAMILY ("raw", LUMA_8_BIT ", " LUMA_DEEP);
static GstStaticCaps rgb_video = FAMILY ("raw", RGB_8_BIT ", " RGB_DEEP);
static GstStaticCaps gray_float = FAMILY ("float", "GRAY_F32LE");
static GstStaticCaps rgb_float = FAMILY ("float", "RGB_F32LE");
static GstStaticCaps gray_complex = FAMILY ("complex", "GRAY_CF32LE");
static GstStaticCaps rgb_complex = FAMILY ("complex", "RGB_CF32LE");
static GstStaticCaps gray_display = FAMILY ("raw", "GRAY8, GRAY16_LE");
static GstStaticCaps rgb_display = FAMILY ("raw", "RGBx, BGRx, RGB, BGR");

#define LIKE_INPUT (1 << GST_CL_OUTPUT_LIKE_INPUT)
#define REAL (1 << GST_CL_OUTPUT_REAL)
#define COMPLEX (1 << GST_CL_OUTPUT_COMPLEX)

/* In order of preference. A family that leads to itself keeps its format. */
static const struct
{
  GstStaticCaps *in, *out;
  guint kinds;
} routes[] = {
  { &video, &video, LIKE_INPUT | REAL },
  { &floats, &floats, LIKE_INPUT | REAL },
  /* Complex taps refuse complex input later, where they can say why. */
  { &complexes, &complexes, LIKE_INPUT | COMPLEX },
  { &rgb_video, &rgb_float, LIKE_INPUT | REAL },
  { &luma_video, &gray_float, LIKE_INPUT | REAL },
  { &gray_float, &gray_display, LIKE_INPUT | REAL },
  { &rgb_float, &rgb_display, LIKE_INPUT | REAL },
  { &gray_complex, &gray_float, REAL },
  { &rgb_complex, &rgb_float, REAL },
  { &gray_complex, &gray_display, REAL },
  { &rgb_complex, &rgb_display, REAL },
  { &rgb_video, &rgb_complex, COMPLEX },
  { &luma_video, &gray_complex, COMPLEX },
  { &gray_float, &gray_complex, COMPLEX },
  { &rgb_float, &rgb_complex, COMPLEX },
};

GstCaps *
gst_cl_caps_new_all (void)
{
  return gst_caps_merge (gst_caps_merge (gst_static_caps_get (&video),
                             gst_static_caps_get (&floats)),
      gst_static_caps_get (&complexes));
}

const GstClLayout *
gst_cl_caps_get_layouts (guint *count)
{
  static GArray *layouts;

  if (g_once_init_enter (&layouts)) {
    g_autoptr (GstCaps) formats = gst_caps_normalize (gst_cl_caps_new_all ());
    GArray *all = g_array_new (FALSE, FALSE, sizeof (GstClLayout));

    for (guint i = 0; i < gst_caps_get_size (formats); i++) {
      g_autoptr (GstCaps) format =
          gst_caps_fixate (gst_caps_copy_nth (formats, i));
      GstClLayout layout;

      if (gst_cl_layout_from_caps (&layout, format, NULL))
        g_array_append_val (all, layout);
    }
    g_once_init_leave (&layouts, all);
  }
  *count = layouts->len;
  return (const GstClLayout *) layouts->data;
}

static void
change_family (GstStructure *structure, GstStaticCaps *family)
{
  g_autoptr (GstCaps) caps = gst_static_caps_get (family);
  const GstStructure *target = gst_caps_get_structure (caps, 0);

  gst_structure_set_name (structure, gst_structure_get_name (target));
  gst_structure_set_value (
      structure, "format", gst_structure_get_value (target, "format"));
  gst_structure_remove_fields (structure, "colorimetry", "chroma-site", NULL);
}

GstCaps *
gst_cl_caps_transform (
    GstCaps *caps, GstPadDirection direction, GstClOutputKind kind)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint r = 0; r < G_N_ELEMENTS (routes); r++) {
    if (!(routes[r].kinds & 1 << kind))
      continue;

    const gboolean downstream = direction == GST_PAD_SINK;
    GstStaticCaps *from = downstream ? routes[r].in : routes[r].out;
    GstStaticCaps *to = downstream ? routes[r].out : routes[r].in;
    g_autoptr (GstCaps) family = gst_static_caps_get (from);
    g_autoptr (GstCaps) taken =
        gst_caps_intersect_full (family, caps, GST_CAPS_INTERSECT_FIRST);

    for (guint i = 0; i < gst_caps_get_size (taken); i++) {
      GstStructure *structure =
          gst_structure_copy (gst_caps_get_structure (taken, i));

      gst_structure_remove_field (structure, "stride");
      if (from != to)
        change_family (structure, to);
      result = gst_caps_merge_structure (result, structure);
    }
  }
  return result;
}
