/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclscope.h"

#include "gstcldetections.h"
#include "gstclproperties.h"

#define MAX_HOLD 1000

typedef enum
{
  MISSING_SKIP,
  MISSING_ALL,
  MISSING_AUTO,
} Missing;

static const GEnumValue missing[] = {
  { MISSING_SKIP, "Leave the frame as it is", "skip" },
  { MISSING_ALL, "Work on the whole frame, within the rectangle", "all" },
  { MISSING_AUTO, "all for effect=pixelate, and otherwise skip", "auto" },
  { 0, NULL, NULL },
};

static const GEnumValue borders[] = {
  { BORDER_REPLICATE, "Repeat the edge pixel", "replicate" },
  { BORDER_MIRROR, "Reflect, without repeating the edge pixel", "mirror" },
  { BORDER_WRAP, "Continue from the opposite edge", "wrap" },
  { BORDER_CONSTANT, "Black", "constant" },
  { BORDER_REFLECT, "Reflect, repeating the edge pixel", "reflect" },
  { 0, NULL, NULL },
};

GType
gst_cl_components_get_type (void)
{
  static const GFlagsValue values[] = {
    { GST_CL_COMPONENT_NONE, "The element's choice; alpha is copied", "auto" },
    { GST_CL_COMPONENT_LUMA, "Luma, or grey", "luma" },
    { GST_CL_COMPONENT_CHROMA, "Chroma", "chroma" },
    { GST_CL_COMPONENT_RED, "Red", "red" },
    { GST_CL_COMPONENT_GREEN, "Green", "green" },
    { GST_CL_COMPONENT_BLUE, "Blue", "blue" },
    { GST_CL_COMPONENT_ALPHA, "Alpha", "alpha" },
    { 0, NULL, NULL },
  };

  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, g_flags_register_static ("GstClComponents", values));
  return type;
}

static GParamSpec *
pixels_property (const gchar *name, const gchar *nick, const gchar *blurb)
{
  return g_param_spec_uint (
      name, nick, blurb, 0, G_MAXINT, 0, GST_CL_PARAM_ANIMATED);
}

void
gst_cl_scope_install_properties (GObjectClass *klass)
{
  static gsize missing_type;

  if (g_once_init_enter (&missing_type))
    g_once_init_leave (
        &missing_type, g_enum_register_static ("GstClRegionMissing", missing));

  GParamSpec *properties[] = {
    /**
     * GstClFilter:components:
     *
     * `components=luma+chroma` works on both, and copies alpha.
     */
    g_param_spec_flags ("components", "Components",
        "The components to work on; the others are copied",
        gst_cl_components_get_type (), GST_CL_COMPONENT_NONE,
        GST_CL_PARAM_LIVE),
    /**
     * GstClFilter:roi-x:
     *
     * `roi-x=100` leaves the first 100 columns as they are.
     */
    pixels_property ("roi-x", "Region x",
        "Left edge of the rectangle to work in, in pixels; the rest of the "
        "frame is copied"),
    /**
     * GstClFilter:roi-y:
     *
     * `roi-y=50` leaves the first 50 rows as they are.
     */
    pixels_property (
        "roi-y", "Region y", "Top edge of the rectangle to work in, in pixels"),
    /**
     * GstClFilter:roi-width:
     *
     * `roi-x=100 roi-width=200` works on columns 100 to 299.
     */
    pixels_property ("roi-width", "Region width",
        "Width of the rectangle to work in, in pixels (0 = to the edge)"),
    /**
     * GstClFilter:roi-height:
     *
     * `roi-y=50 roi-height=20` works on rows 50 to 69.
     */
    pixels_property ("roi-height", "Region height",
        "Height of the rectangle to work in, in pixels (0 = to the edge)"),
    /**
     * GstClFilter:roi-meta:
     *
     * `roi-meta=face,plate` works in a detector's boxes of those labels.
     */
    g_param_spec_string ("roi-meta", "Region labels",
        "Work only inside the boxes, from region metas or analytics "
        "detections, that have one of these comma-separated labels (* = any "
        "label)",
        NULL, GST_CL_PARAM_LIVE),
    /**
     * GstClFilter:roi-margin:
     *
     * `roi-meta=face roi-margin=0.5` doubles each box's sides.
     */
    g_param_spec_double ("roi-margin", "Region margin",
        "Grow each box on every side by this fraction of its width and height",
        0, 100, 0, GST_CL_PARAM_ANIMATED),
    /**
     * GstClFilter:roi-hold:
     *
     * `roi-meta=face roi-hold=5` bridges five frames with no detection.
     */
    g_param_spec_uint ("roi-hold", "Region hold",
        "The boxes of this many earlier frames stay in force", 0, MAX_HOLD, 0,
        GST_CL_PARAM_ANIMATED),
    /**
     * GstClFilter:roi-missing:
     *
     * `roi-meta=face roi-missing=all` filters a frame with no box whole.
     */
    g_param_spec_enum ("roi-missing", "Missing region",
        "What to do with a frame that has no box in force", missing_type,
        MISSING_AUTO, GST_CL_PARAM_ANIMATED),
    /**
     * GstClFilter:roi-invert:
     *
     * `roi-meta=face roi-invert=true` works on all but the faces.
     */
    g_param_spec_boolean ("roi-invert", "Invert region",
        "Work on everything but the region", FALSE, GST_CL_PARAM_ANIMATED),
  };

  gst_cl_properties_install (klass, properties, G_N_ELEMENTS (properties));
}

gboolean
gst_cl_scope_has_property (const gchar *name)
{
  return g_str_has_prefix (name, "roi-") || g_str_equal (name, "components");
}

GParamSpec *
gst_cl_scope_new_border_property (void)
{
  static gsize type;

  /* Applications know the type by this name. */
  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, g_enum_register_static ("GstClConvolveBorder", borders));
  /**
   * GstClFilter:border:
   *
   * `border=mirror` reflects the frame at its edges.
   */
  return g_param_spec_enum ("border", "Border", "What lies outside the frame",
      type, BORDER_REPLICATE, GST_CL_PARAM_ANIMATED);
}

static void
add_warnings (const GstClScope *scope, Missing choice, GstStructure *warnings)
{
  const gchar *const idle[] = { scope->margin ? "roi-margin" : NULL,
    scope->hold ? "roi-hold" : NULL,
    choice == MISSING_ALL && !scope->inverted ? "roi-missing" : NULL };

  for (guint i = 0; !scope->labels && i < G_N_ELEMENTS (idle); i++) {
    if (idle[i])
      gst_cl_warn (
          warnings, idle[i], "%s has no effect without roi-meta", idle[i]);
  }
  if (scope->inverted && !scope->labels && !gst_cl_scope_has_rectangle (scope))
    gst_cl_warn (warnings, "roi-invert", "%s",
        scope->works_when_missing
            ? "roi-invert spares nothing, as there is no rectangle or roi-meta"
            : "roi-invert leaves nothing to work on, as the region is the "
              "whole frame");
}

gboolean
gst_cl_scope_read (GstClOp *op, GError **error)
{
  if (!gst_structure_has_field (op->values, "components"))
    return TRUE;

  GstClScope *scope = &op->scope;
  const gchar *labels = gst_structure_get_string (op->values, "roi-meta");
  const Missing choice = gst_cl_settings_get_enum (op->values, "roi-missing");

  const GstClComponents named =
      g_value_get_flags (gst_structure_get_value (op->values, "components"));

  if (named)
    scope->components = named;
  if (choice != MISSING_AUTO)
    scope->works_when_missing = choice == MISSING_ALL;
  gst_structure_get (op->values, "roi-x", G_TYPE_UINT, &scope->x, "roi-y",
      G_TYPE_UINT, &scope->y, "roi-width", G_TYPE_UINT, &scope->width,
      "roi-height", G_TYPE_UINT, &scope->height, "roi-margin", G_TYPE_DOUBLE,
      &scope->margin, "roi-hold", G_TYPE_UINT, &scope->hold, "roi-invert",
      G_TYPE_BOOLEAN, &scope->inverted, NULL);
  if (labels && *labels)
    scope->labels = gst_cl_detections_parse_labels (labels);
  if (scope->labels && !*scope->labels)
    return GST_CL_BAD_SETTING (error, "roi-meta=\"%s\" names no label", labels);

  add_warnings (scope, choice, op->warnings);
  return TRUE;
}
