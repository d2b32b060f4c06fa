/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclconvertsettings.h"

#include "engine/gstclproperties.h"

#include <math.h>

static const gchar *const crops[] = { "crop-left", "crop-top", "crop-right",
  "crop-bottom" };

static const GEnumValue methods[] = {
  { GST_CL_METHOD_NEAREST, "The nearest pixel", "nearest-neighbour" },
  { GST_CL_METHOD_BILINEAR, "A triangle, which widens when shrinking",
      "bilinear" },
  { GST_CL_METHOD_CATROM, "Catmull-Rom's cubic, which widens likewise",
      "catrom" },
  { GST_CL_METHOD_LANCZOS, "Lanczos with three lobes, which widens likewise",
      "lanczos" },
  { GST_CL_METHOD_AREA, "The mean of the area that a pixel covers", "area" },
  { GST_CL_METHOD_TWO_TAP,
      "A triangle that does not widen, as OpenCV's INTER_LINEAR", "two-tap" },
  { 0, NULL, NULL },
};

static GParamSpec *
crop_property (gint side, const gchar *nick, const gchar *blurb)
{
  return g_param_spec_int (
      crops[side], nick, blurb, 0, G_MAXINT, 0, GST_CL_PARAM_ANIMATED);
}

static GParamSpec *
numbers_property (const gchar *name, const gchar *nick, const gchar *blurb)
{
  return gst_param_spec_array (name, nick, blurb,
      g_param_spec_double ("number", "Number", "For one channel, or for all",
          -G_MAXDOUBLE, G_MAXDOUBLE, 0, GST_CL_PARAM_LIVE),
      GST_CL_PARAM_LIVE);
}

void
gst_cl_convert_install_properties (GObjectClass *klass)
{
  GParamSpec *properties[] = {
    /**
     * GstClConvertScale:method:
     *
     * `method=lanczos` scales most sharply.
     */
    g_param_spec_enum ("method", "Method", "How to scale",
        g_enum_register_static ("GstClScaleMethod", methods),
        GST_CL_METHOD_BILINEAR, GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvertScale:add-borders:
     *
     * `add-borders=false` stretches the picture over the output.
     */
    g_param_spec_boolean ("add-borders", "Add borders",
        "Keep the display's aspect ratio with borders (letterbox)", TRUE,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvertScale:background-color:
     *
     * `background-color=0xff727272` makes the borders grey.
     */
    g_param_spec_uint ("background-color", "Background color",
        "The borders' color, as 0xAARRGGBB", 0, G_MAXUINT32, 0xff000000,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvertScale:crop-left:
     *
     * `crop-left=240` cuts 240 columns from the left.
     */
    crop_property (0, "Crop left", "Pixels to cut from the input's left"),
    /**
     * GstClConvertScale:crop-right:
     *
     * `crop-right=240` cuts 240 columns from the right.
     */
    crop_property (2, "Crop right", "Pixels to cut from the input's right"),
    /**
     * GstClConvertScale:crop-top:
     *
     * `crop-top=140` cuts 140 rows from the top.
     */
    crop_property (1, "Crop top", "Pixels to cut from the input's top"),
    /**
     * GstClConvertScale:crop-bottom:
     *
     * `crop-bottom=8` turns 1,088 rows into 1,080.
     */
    crop_property (3, "Crop bottom", "Pixels to cut from the input's bottom"),
    /**
     * GstClConvertScale:video-direction:
     *
     * `video-direction=auto` turns a phone's video upright.
     */
    g_param_spec_enum ("video-direction", "Video direction",
        "How to rotate or flip the cropped picture; auto follows the stream's "
        "tag",
        GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_IDENTITY,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClConvertScale:normalize:
     *
     * `normalize=true` makes white 1 in a tensor.
     */
    g_param_spec_boolean ("normalize", "Normalize",
        "Floats, in or out, run from 0 to 1, and not in the integer side's "
        "codes",
        FALSE, GST_CL_PARAM_LIVE),
    /**
     * GstClConvertScale:mean:
     *
     * `normalize=true mean="<0.485,0.456,0.406>"` is ImageNet's mean.
     */
    numbers_property ("mean", "Mean",
        "One or three numbers that are subtracted from float output, as "
        "<0.485,0.456,0.406> (none = 0)"),
    /**
     * GstClConvertScale:deviation:
     *
     * `mean="<127.5>" deviation="<127.5>"` gives -1 to 1.
     */
    numbers_property ("deviation", "Deviation",
        "One or three numbers that float output is then divided by (none = 1)"),
  };

  gst_cl_properties_install (klass, properties, G_N_ELEMENTS (properties));
}

static const GstClConversion *
get_conversion (const GstClOp *op)
{
  return &((const GstClConvertOp *) op)->conversion;
}

static void
list_conversions (const GstClOp *op, const GstClDevice *device,
    const GstClLayout *in, const GstClLayout *out, GPtrArray *variants)
{
  gst_cl_conversion_list_variants (
      get_conversion (op), TRUE, device, in, out, variants);
}

static gboolean
check (const GstClOp *op, const GstClLayout *in, const GstClLayout *out,
    GError **error)
{
  return gst_cl_conversion_check (get_conversion (op), in, out,
      in->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED, error);
}

static void
list_warnings (const GstClOp *op, const GstClLayout *in, const GstClLayout *out,
    GstStructure *warnings)
{
  const GstClConversion *conversion = get_conversion (op);

  for (gint c = 0; c < 3 && !GST_CL_LAYOUT_IS_FLOAT (out); c++) {
    if (conversion->mean[c] != 0)
      gst_cl_warn (warnings, "mean",
          "mean has no effect, as %s is not video/x-float", out->name);
    if (conversion->deviation[c] != 1)
      gst_cl_warn (warnings, "deviation",
          "deviation has no effect, as %s is not video/x-float", out->name);
  }
  if (conversion->normalize && !GST_CL_LAYOUT_IS_FLOAT (in) &&
      !GST_CL_LAYOUT_IS_FLOAT (out))
    gst_cl_warn (warnings, "normalize",
        "normalize has no effect, as neither %s nor %s is video/x-float",
        in->name, out->name);
}

static const GstClOpClass convert_class = {
  .converts = TRUE,
  .list_conversions = list_conversions,
  .check = check,
  .list_warnings = list_warnings,
};

static gboolean
read_numbers (const GstStructure *values, const gchar *name, gdouble numbers[3],
    GError **error)
{
  const GValue *array = gst_structure_get_value (values, name);
  const guint count = gst_value_array_get_size (array);

  if (count == 2 || count > 3)
    return GST_CL_BAD_SETTING (
        error, "%s has %u numbers, but takes one or three", name, count);

  for (guint c = 0; count > 0 && c < 3; c++) {
    g_auto (GValue) number = G_VALUE_INIT;

    if (!g_value_transform (gst_value_array_get_value (array, c % count),
            g_value_init (&number, G_TYPE_DOUBLE)) ||
        !(fabs (g_value_get_double (&number)) <= G_MAXFLOAT))
      return GST_CL_BAD_SETTING (error, "%s takes finite numbers", name);
    numbers[c] = g_value_get_double (&number);
  }
  return TRUE;
}

static gboolean
check_settings (const GstClConversion *conversion, GError **error)
{
  for (gint c = 0; c < 3; c++) {
    if (!(fabs (conversion->deviation[c]) >= G_MINFLOAT))
      return GST_CL_BAD_SETTING (error,
          "deviation is %g, which nothing can be divided by",
          conversion->deviation[c]);
  }
  return conversion->direction != GST_VIDEO_ORIENTATION_CUSTOM ||
      GST_CL_BAD_SETTING (error, "video-direction=custom names no direction");
}

GstClOp *
gst_cl_convert_op_new (const GstStructure *values, GError **error)
{
  GstClConvertOp *self =
      gst_cl_op_alloc (&convert_class, sizeof (GstClConvertOp));
  g_autoptr (GstClOp) op = &self->parent;
  GstClConversion *conversion = &self->conversion;

  *conversion = gst_cl_plain_conversion;
  conversion->method = gst_cl_settings_get_enum (values, "method");
  conversion->direction = gst_cl_settings_get_enum (values, "video-direction");
  self->follows_tag = conversion->direction == GST_VIDEO_ORIENTATION_AUTO;
  if (self->follows_tag)
    conversion->direction = GST_VIDEO_ORIENTATION_IDENTITY;
  gst_structure_get (values, "add-borders", G_TYPE_BOOLEAN,
      &conversion->add_borders, "background-color", G_TYPE_UINT,
      &conversion->background, "normalize", G_TYPE_BOOLEAN,
      &conversion->normalize, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (crops); i++)
    gst_structure_get_int (values, crops[i], &conversion->crop[i]);
  op->sets_levels = TRUE;

  return read_numbers (values, "mean", conversion->mean, error) &&
          read_numbers (values, "deviation", conversion->deviation, error) &&
          check_settings (conversion, error)
      ? g_steal_pointer (&op)
      : NULL;
}
