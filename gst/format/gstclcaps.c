/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcaps.h"

#include "gstclpacking.h"

/* A source that offers several formats takes the first of these. */
#define COMMON_FORMATS \
  "RGBA BGRA ARGB ABGR RGBx BGRx xRGB xBGR RGB BGR GBR I420 NV12 YUY2 YV12 " \
  "NV21 NV16 NV24 Y42B Y444 UYVY YVYU AYUV GRAY8 P010_10LE I420_10LE " \
  "I422_10LE Y444_10LE GRAY16_LE GRAY16_BE RGBA64_LE"

#define BAYER_ORDERS(depth) \
  "bggr" depth ", gbrg" depth ", grbg" depth ", rggb" depth
#define DEEP_BAYER(depth) \
  ", " BAYER_ORDERS (depth "le") ", " BAYER_ORDERS (depth "be")
#define BAYER_FORMATS \
  BAYER_ORDERS ("") \
  DEEP_BAYER ("10") DEEP_BAYER ("12") DEEP_BAYER ("14") DEEP_BAYER ("16")

/* Either lists its formats, or is the video that has one of @colours. */
typedef struct
{
  const gchar *media, *formats;
  GstVideoFormatFlags colours;
  guint least_depth;
  GstCaps *caps;
} Family;

#define RGB GST_VIDEO_FORMAT_FLAG_RGB
#define YUV GST_VIDEO_FORMAT_FLAG_YUV
#define GRAY GST_VIDEO_FORMAT_FLAG_GRAY

static Family video = { "raw", .colours = RGB | YUV | GRAY };
static Family bayer = { "bayer", .formats = BAYER_FORMATS };
static Family floats = { "float", .formats = "GRAY_F32LE, RGB_F32LE" };
static Family complexes = { "complex", .formats = "GRAY_CF32LE, RGB_CF32LE" };

static Family luma_video = { "raw", .colours = YUV | GRAY };
static Family rgb_video = { "raw", .colours = RGB };
static Family deep_gray = { "raw", .colours = GRAY, .least_depth = 9 };
static Family gray8 = { "raw", .formats = "GRAY8" };
static Family gray_float = { "float", .formats = "GRAY_F32LE" };
static Family rgb_float = { "float", .formats = "RGB_F32LE" };
static Family gray_complex = { "complex", .formats = "GRAY_CF32LE" };
static Family rgb_complex = { "complex", .formats = "RGB_CF32LE" };
static Family gray_display = { "raw", .formats = "GRAY8, GRAY16_LE" };
static Family rgb_display = { "raw", .formats = "RGBx, BGRx, RGB, BGR" };

/* What only conversions take and give. */
static Family packed_in = { "raw", .formats = "v210, NV12_10LE40" };
static Family packed_out = { "raw", .formats = "v210" };
static Family tensor = { "float", .formats = "RGBP_F32LE" };

#define LIKE_INPUT (1 << GST_CL_OUTPUT_LIKE_INPUT)
#define REAL (1 << GST_CL_OUTPUT_REAL)
#define COMPLEX (1 << GST_CL_OUTPUT_COMPLEX)
#define COLOUR (1 << GST_CL_OUTPUT_COLOUR)

/* In order of preference. A family that leads to itself keeps its format. */
static const struct
{
  Family *in, *out;
  guint kinds;
  GstClRoutes needs;
} routes[] = {
  { &video, &video, .kinds = LIKE_INPUT | REAL },
  { &bayer, &bayer, .kinds = LIKE_INPUT | REAL },
  { &floats, &floats, .kinds = LIKE_INPUT | REAL },
  /* Complex taps refuse complex input later, where they can say why. */
  { &complexes, &complexes, .kinds = LIKE_INPUT | COMPLEX },
  { &rgb_video, &rgb_float, LIKE_INPUT | REAL, GST_CL_ROUTES_TO_FLOAT },
  { &luma_video, &gray_float, LIKE_INPUT | REAL, GST_CL_ROUTES_TO_FLOAT },
  { &deep_gray, &gray8, LIKE_INPUT | REAL, GST_CL_ROUTES_TO_GRAY8 },
  { &gray_float, &gray_display, .kinds = LIKE_INPUT | REAL },
  { &rgb_float, &rgb_display, .kinds = LIKE_INPUT | REAL },
  { &gray_complex, &gray_float, .kinds = REAL },
  { &rgb_complex, &rgb_float, .kinds = REAL },
  { &gray_complex, &gray_display, .kinds = REAL },
  { &rgb_complex, &rgb_display, .kinds = REAL },
  { &rgb_video, &rgb_complex, .kinds = COMPLEX },
  { &luma_video, &gray_complex, .kinds = COMPLEX },
  { &gray_float, &gray_complex, .kinds = COMPLEX },
  { &rgb_float, &rgb_complex, .kinds = COMPLEX },
  { &luma_video, &rgb_display, .kinds = COLOUR },
  { &gray_float, &rgb_display, .kinds = COLOUR },
};

static void
add_if_member (GPtrArray *names, const Family *family, GstVideoFormat format)
{
  const GstVideoFormatInfo *info = gst_video_format_get_info (format);

  if (info->flags & family->colours && info->depth[0] >= family->least_depth &&
      gst_cl_packing_is_in_words (info) &&
      !g_ptr_array_find (names, info->name, NULL))
    g_ptr_array_add (names, (gpointer) info->name);
}

static gchar *
list_video_formats (const Family *family)
{
  g_auto (GStrv) common = g_strsplit (COMMON_FORMATS, " ", -1);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  guint count;
  const GstVideoFormat *all = gst_video_formats_raw (&count);

  for (gchar **name = common; *name; name++)
    add_if_member (names, family, gst_video_format_from_string (*name));
  for (gint deep = FALSE; deep <= TRUE; deep++) {
    for (guint i = 0; i < count; i++) {
      if ((gst_video_format_get_info (all[i])->depth[0] > 8) == deep)
        add_if_member (names, family, all[i]);
    }
  }
  g_ptr_array_add (names, NULL);
  return g_strjoinv (", ", (gchar **) names->pdata);
}

static GstCaps *
get_caps (Family *family)
{
  if (g_once_init_enter (&family->caps)) {
    g_autofree gchar *formats = family->formats ? g_strdup (family->formats)
                                                : list_video_formats (family);
    g_autofree gchar *text = g_strdup_printf (
        "video/x-%s, format = (string) { %s }, " GST_CL_CAPS_FRAME_FIELDS,
        family->media, formats);
    GstCaps *caps = gst_caps_from_string (text);

    GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    g_once_init_leave (&family->caps, caps);
  }
  return family->caps;
}

static GstCaps *
join_families (Family *const *families)
{
  GstCaps *caps = gst_caps_new_empty ();

  for (; *families; families++)
    gst_caps_append (caps, gst_caps_ref (get_caps (*families)));
  return caps;
}

GstCaps *
gst_cl_caps_new_all (void)
{
  return join_families (
      (Family *const[]){ &video, &floats, &complexes, &bayer, NULL });
}

GstCaps *
gst_cl_caps_new_real (void)
{
  return join_families ((Family *const[]){ &video, &floats, &bayer, NULL });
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
change_family (GstStructure *structure, Family *family)
{
  const GstStructure *target = gst_caps_get_structure (get_caps (family), 0);

  gst_structure_set_name (structure, gst_structure_get_name (target));
  gst_structure_set_value (
      structure, "format", gst_structure_get_value (target, "format"));
  gst_structure_remove_fields (structure, "colorimetry", "chroma-site", NULL);
}

GstCaps *
gst_cl_caps_transform (GstCaps *caps, GstPadDirection direction,
    GstClOutputKind kind, GstClRoutes extra)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint r = 0; r < G_N_ELEMENTS (routes); r++) {
    if (!(routes[r].kinds & 1 << kind) || routes[r].needs & ~extra)
      continue;

    const gboolean downstream = direction == GST_PAD_SINK;
    Family *from = downstream ? routes[r].in : routes[r].out;
    Family *to = downstream ? routes[r].out : routes[r].in;
    g_autoptr (GstCaps) taken = gst_caps_intersect_full (
        get_caps (from), caps, GST_CAPS_INTERSECT_FIRST);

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

static void
free_size (GstStructure *structure)
{
  gst_structure_set (structure, "width", GST_TYPE_INT_RANGE, 1, GST_CL_MAX_SIDE,
      "height", GST_TYPE_INT_RANGE, 1, GST_CL_MAX_SIDE, NULL);
  gst_structure_remove_field (structure, "pixel-aspect-ratio");
}

GstCaps *
gst_cl_caps_convert (GstCaps *caps, GstPadDirection direction, gboolean scales)
{
  static Family *const inputs[] = { &video, &packed_in, &floats, &bayer, NULL };
  static Family *const outputs[] = { &video, &packed_out, &floats, &tensor,
    NULL };
  const gboolean downstream = direction == GST_PAD_SINK;
  g_autoptr (GstCaps) known = join_families (downstream ? inputs : outputs);
  g_autoptr (GstCaps) taken =
      gst_caps_intersect_full (caps, known, GST_CAPS_INTERSECT_FIRST);
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (taken); i++) {
    for (Family *const *family = downstream ? outputs : inputs; *family;
         family++) {
      GstStructure *structure =
          gst_structure_copy (gst_caps_get_structure (taken, i));

      change_family (structure, *family);
      gst_structure_remove_fields (structure, "stride",
          "mastering-display-info", "content-light-level", NULL);
      if (scales)
        free_size (structure);
      result = gst_caps_merge_structure (result, structure);
    }
  }
  return result;
}

GstCaps *
gst_cl_caps_select (GstCaps *caps, const gchar *name)
{
  g_autoptr (GstCaps) wanted = gst_caps_new_empty_simple (name);

  gst_caps_set_features (wanted, 0, gst_caps_features_new_any ());
  return gst_caps_intersect_full (caps, wanted, GST_CAPS_INTERSECT_FIRST);
}
