/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclfixate.h"

#include "gstclcolorimetry.h"

#define PAR "pixel-aspect-ratio"

/* Formats */

/* Floats and mosaics stand as the video that is most like them. */
static const GstVideoFormatInfo *
describe_format (const gchar *name, gboolean is_mosaic, gint depth)
{
  GstVideoFormat format = gst_video_format_from_string (name);

  if (is_mosaic)
    format = depth > 8 ? GST_VIDEO_FORMAT_GBR_12LE : GST_VIDEO_FORMAT_RGBx;
  else if (format == GST_VIDEO_FORMAT_UNKNOWN)
    format = g_str_has_prefix (name, "RGB") ? GST_VIDEO_FORMAT_RGBx
                                            : GST_VIDEO_FORMAT_GRAY8;
  return gst_video_format_get_info (format);
}

/* A change costs a little, and a loss more, the worst first. */
static guint
count_loss (const GstClLayout *layout, const gchar *name)
{
  const GstVideoFormatInfo *in =
      describe_format (layout->name, layout->is_bayer, layout->depth);
  const GstVideoFormatInfo *out = describe_format (name, FALSE, 0);
  const guint models = GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB |
      GST_VIDEO_FORMAT_FLAG_GRAY;
  const gint less_depth = (gint) in->depth[0] - (gint) out->depth[0];
  const gint less_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA (in) -
      GST_VIDEO_FORMAT_INFO_HAS_ALPHA (out);
  const gint less_width = (gint) out->w_sub[1] - (gint) in->w_sub[1],
             less_height = (gint) out->h_sub[1] - (gint) in->h_sub[1];

  if (g_str_equal (name, layout->name))
    return 0;

  guint loss = 1 + (less_depth != 0) + (less_alpha != 0) + (less_width != 0) +
      (less_height != 0);
  loss += (in->flags ^ out->flags) & models ? 3 : 0;
  loss += less_depth > 0 ? 4 : 0;
  loss += less_alpha > 0 ? 8 : 0;
  loss += less_width > 0 ? 16 : 0;
  loss += less_height > 0 ? 32 : 0;
  loss +=
      GST_VIDEO_FORMAT_INFO_IS_GRAY (out) && !GST_VIDEO_FORMAT_INFO_IS_GRAY (in)
      ? 128
      : 0;
  /* Few elements know floats, though many take any caps. */
  loss += strstr (name, "F32") && !GST_CL_LAYOUT_IS_FLOAT (layout) ? 256 : 0;
  /* Of two that lose depth, the deeper is better. */
  return 16 * loss + MAX (less_depth, 0);
}

/* The first of the best. */
static GstCaps *
choose_format (const GstClLayout *in, GstCaps *allowed)
{
  const GValue *best = NULL;
  guint least = G_MAXUINT, index = 0;

  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    const GValue *formats =
        gst_structure_get_value (gst_caps_get_structure (allowed, i), "format");
    const gboolean is_list = GST_VALUE_HOLDS_LIST (formats);

    for (guint k = 0; k < (is_list ? gst_value_list_get_size (formats) : 1);
         k++) {
      const GValue *format =
          is_list ? gst_value_list_get_value (formats, k) : formats;
      const guint loss = count_loss (in, g_value_get_string (format));

      if (loss < least) {
        least = loss;
        best = format;
        index = i;
      }
    }
  }

  GstCaps *chosen = gst_caps_copy_nth (allowed, index);
  gst_caps_set_value (chosen, "format", best);
  return chosen;
}

/* Sizes */

typedef struct
{
  gint sides[2];
  gint par_n, par_d;
} Shape;

static gint
find_nearest (const GstStructure *allowed, gint axis, gdouble wanted)
{
  const gchar *field = axis ? "height" : "width";
  g_autoptr (GstStructure) copy = gst_structure_copy (allowed);
  gint side = 1;

  gst_structure_fixate_field_nearest_int (
      copy, field, (gint) CLAMP (wanted + 0.5, 1, G_MAXINT));
  gst_structure_get_int (copy, field, &side);
  return side;
}

/* Says whether it is the one wanted. */
static gboolean
find_aspect (
    const GstStructure *allowed, gint wanted_n, gint wanted_d, Shape *shape)
{
  g_autoptr (GstStructure) copy = gst_structure_copy (allowed);

  shape->par_n = wanted_n;
  shape->par_d = wanted_d;
  if (gst_structure_has_field (copy, PAR)) {
    gst_structure_fixate_field_nearest_fraction (copy, PAR, wanted_n, wanted_d);
    gst_structure_get_fraction (copy, PAR, &shape->par_n, &shape->par_d);
  }
  return (gint64) shape->par_n * wanted_d == (gint64) shape->par_d * wanted_n;
}

/* It keeps the size and changes the pixels' aspect; or else keeps that, and the
 * height or the width. */
static Shape
choose_shape (const GstClLayout *in, const GstStructure *allowed)
{
  Shape nearest = { .sides = { find_nearest (allowed, 0, in->width),
                        find_nearest (allowed, 1, in->height) } };
  gint n = in->par_n, d = in->par_d;

  gst_util_fraction_multiply (n, d, in->width * nearest.sides[1],
      in->height * nearest.sides[0], &n, &d);
  if (find_aspect (allowed, n, d, &nearest))
    return nearest;

  const gdouble ratio = (gdouble) in->width * in->par_n * nearest.par_d /
      in->height / in->par_d / nearest.par_n;
  for (gint axis = 0; axis < 2; axis++) {
    const gdouble wanted =
        axis ? nearest.sides[0] / ratio : nearest.sides[1] * ratio;
    Shape other = nearest;

    other.sides[axis] = find_nearest (allowed, axis, wanted);
    if (ABS (other.sides[axis] - wanted) <= 0.5 || other.sides[axis] == 1)
      return other;
  }
  return nearest;
}

/* Colour */

static GstVideoColorimetry
choose_colorimetry (const GstClLayout *in, const GstVideoInfo *out)
{
  const gboolean is_wide = gst_cl_colorimetry_get_class (&in->colorimetry) !=
          GST_CL_TRANSFER_CLASS_SDR ||
      gst_cl_colorimetry_get_gamut (&in->colorimetry) !=
          GST_VIDEO_COLOR_PRIMARIES_BT709;
  const GstClComponents model = GST_VIDEO_INFO_IS_RGB (out)
      ? GST_CL_COMPONENT_RED
      : GST_VIDEO_INFO_IS_YUV (out) ? GST_CL_COMPONENT_CHROMA
                                    : 0;
  GstVideoColorimetry chosen = out->colorimetry;

  if (is_wide && GST_VIDEO_INFO_COMP_DEPTH (out, 0) == 8) {
    if (GST_VIDEO_INFO_IS_YUV (out))
      gst_video_colorimetry_from_string (&chosen, GST_VIDEO_COLORIMETRY_BT709);
  } else if (gst_cl_layout_components (in) & model &&
      in->format != GST_VIDEO_FORMAT_UNKNOWN) {
    chosen = in->colorimetry;
  } else if (is_wide) {
    chosen.transfer = in->colorimetry.transfer;
    chosen.primaries = in->colorimetry.primaries;
    chosen.matrix = GST_VIDEO_INFO_IS_YUV (out) ? GST_VIDEO_COLOR_MATRIX_BT2020
                                                : chosen.matrix;
  }
  return chosen;
}

static void
prefer_text (GstStructure *structure, const gchar *field, const gchar *text)
{
  if (text && !gst_structure_has_field (structure, field))
    gst_structure_set (structure, field, G_TYPE_STRING, text, NULL);
  else if (text)
    gst_structure_fixate_field_string (structure, field, text);
}

static void
choose_colour (const GstClLayout *in, const GstStructure *in_fields,
    GstStructure *out, const Shape *shape)
{
  GstVideoInfo info;

  if (!gst_video_info_set_format (&info,
          gst_video_format_from_string (
              gst_structure_get_string (out, "format")),
          shape->sides[0], shape->sides[1]))
    return;

  GstVideoColorimetry colorimetry = choose_colorimetry (in, &info);
  g_autofree gchar *text = gst_video_colorimetry_to_string (&colorimetry);
  g_autofree gchar *site = gst_video_chroma_site_to_string (in->chroma_site);

  prefer_text (out, "colorimetry", text);
  if (info.finfo->w_sub[1] && gst_cl_layout_has_subsampling (in) &&
      !in->is_bayer)
    prefer_text (out, "chroma-site", site);

  gst_structure_fixate (out);
  if (gst_video_colorimetry_from_string (
          &colorimetry, gst_structure_get_string (out, "colorimetry")) &&
      colorimetry.transfer == in->colorimetry.transfer) {
    prefer_text (out, "mastering-display-info",
        gst_structure_get_string (in_fields, "mastering-display-info"));
    prefer_text (out, "content-light-level",
        gst_structure_get_string (in_fields, "content-light-level"));
  }
}

GstCaps *
gst_cl_caps_fixate_conversion (
    const GstClLayout *in, const GstCaps *in_caps, GstCaps *allowed)
{
  if (gst_caps_is_empty (allowed))
    return gst_caps_ref (allowed);

  GstCaps *chosen = choose_format (in, allowed);
  GstStructure *out = gst_caps_get_structure (chosen, 0);
  const GstStructure *in_fields = gst_caps_get_structure (in_caps, 0);
  const gboolean is_video = gst_structure_has_name (out, "video/x-raw");
  const gboolean names_aspect = gst_structure_has_field (out, PAR);

  if (!is_video && !names_aspect)
    gst_structure_set (out, PAR, GST_TYPE_FRACTION, 1, 1, NULL);

  const Shape shape = choose_shape (in, out);
  gst_structure_set (out, "width", G_TYPE_INT, shape.sides[0], "height",
      G_TYPE_INT, shape.sides[1], PAR, GST_TYPE_FRACTION, shape.par_n,
      shape.par_d, NULL);
  if (!names_aspect && shape.par_n == shape.par_d &&
      !(is_video && gst_structure_has_field (in_fields, PAR)))
    gst_structure_remove_field (out, PAR);
  if (is_video)
    choose_colour (in, in_fields, out, &shape);
  return gst_caps_fixate (chosen);
}
