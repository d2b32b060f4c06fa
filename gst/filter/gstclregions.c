/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclregions.h"

#include "gstclsettings.h"

static GType
components_get_type (void)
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

  return g_flags_register_static ("GstClComponents", values);
}

static GParamSpec *
pixels_property (const gchar *name, const gchar *nick, const gchar *blurb)
{
  return g_param_spec_uint (
      name, nick, blurb, 0, G_MAXINT, 0, GST_CL_PARAM_ANIMATED);
}

void
gst_cl_scope_install_properties (GObjectClass *klass, guint first_id)
{
  const GType components = components_get_type ();
  GParamSpec *properties[] = {
    g_param_spec_flags ("components", "Components",
        "The components to work on; the others are copied", components,
        GST_CL_COMPONENT_NONE, GST_CL_PARAM_LIVE),
    pixels_property ("roi-x", "Region x",
        "Left edge of the rectangle to work in, in pixels; the rest of the "
        "frame is copied"),
    pixels_property (
        "roi-y", "Region y", "Top edge of the rectangle to work in, in pixels"),
    pixels_property ("roi-width", "Region width",
        "Width of the rectangle to work in, in pixels (0 = to the edge)"),
    pixels_property ("roi-height", "Region height",
        "Height of the rectangle to work in, in pixels (0 = to the edge)"),
    g_param_spec_string ("roi-meta", "Region label",
        "Work only inside the frame's GstVideoRegionOfInterestMeta rectangles "
        "with this label (* = any label)",
        NULL, GST_CL_PARAM_LIVE),
  };

  for (guint i = 0; i < G_N_ELEMENTS (properties); i++)
    g_object_class_install_property (klass, first_id + i, properties[i]);
  gst_type_mark_as_plugin_api (components, 0);
}

void
gst_cl_scope_read (GstClScope *scope, const GstStructure *settings)
{
  const gchar *label = gst_structure_get_string (settings, "roi-meta");

  scope->components =
      g_value_get_flags (gst_structure_get_value (settings, "components"));
  gst_structure_get (settings, "roi-x", G_TYPE_UINT, &scope->x, "roi-y",
      G_TYPE_UINT, &scope->y, "roi-width", G_TYPE_UINT, &scope->width,
      "roi-height", G_TYPE_UINT, &scope->height, NULL);
  scope->label = label && *label ? g_strdup (label) : NULL;
}

typedef struct
{
  gint64 left, top, right, bottom;
} Box;

static void
add_overlap (GArray *areas, const Box *a, const Box *b)
{
  const Box box = { MAX (a->left, b->left), MAX (a->top, b->top),
    MIN (a->right, b->right), MIN (a->bottom, b->bottom) };

  if (box.left < box.right && box.top < box.bottom) {
    const GstClArea area = { .x = (gint) box.left,
      .y = (gint) box.top,
      .width = (gint) (box.right - box.left),
      .height = (gint) (box.bottom - box.top) };

    g_array_append_val (areas, area);
  }
}

/* Of a span from @start, where a @size of 0 reaches @limit. */
static gint64
span_end (guint start, guint size, gint limit)
{
  return size ? MIN ((gint64) start + size, limit) : limit;
}

GArray *
gst_cl_scope_list_areas (
    const GstClOp *op, const GstClLayout *layout, GstBuffer *buffer)
{
  GArray *areas = g_array_new (FALSE, FALSE, sizeof (GstClArea));
  const GstClScope *scope = &op->scope;
  const Box region = { scope->x, scope->y,
    span_end (scope->x, scope->width, layout->width),
    span_end (scope->y, scope->height, layout->height) };
  const GstVideoRegionOfInterestMeta *meta;
  gpointer state = NULL;

  if (op->klass->list_areas && op->klass->list_areas (op, layout, areas))
    return areas;
  if (!scope->label) {
    add_overlap (areas, &region, &region);
    return areas;
  }

  while ((meta = (gpointer) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    /* Detectors put negative corners in these unsigned fields, for objects
     * that are leaving the frame. */
    const gint64 x = (gint) meta->x, y = (gint) meta->y;
    const Box marked = { x, y, x + meta->w, y + meta->h };

    if (g_str_equal (scope->label, "*") ||
        g_strcmp0 (scope->label, g_quark_to_string (meta->roi_type)) == 0)
      add_overlap (areas, &region, &marked);
  }
  return areas;
}
