/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clkernel
 *
 * Runs the user's own OpenCL C once for each sample.
 *
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! \
 *     clkernel expression="fabs (v - previous (0, 0)) > 20 ? white : black" ! \
 *     videoconvert ! autovideosink
 * ]|
 */

#include "gstclkernelfilter.h"

#include "engine/gstclscope.h"
#include "gstcluserplanner.h"

#include <glib/gstdio.h>

#define MAX_FILE_BYTES (1 << 20)

/* Settings that are no properties: what came of reading `location`. */
#define FILE_TEXT "file-text"
#define FILE_PROBLEM "file-problem"

struct _GstClKernelFilter
{
  GstClFilter parent;
};

#define gst_cl_kernel_filter_parent_class parent_class
G_DEFINE_TYPE (GstClKernelFilter, gst_cl_kernel_filter, GST_TYPE_CL_FILTER);
GST_ELEMENT_REGISTER_DEFINE (
    clkernel, "clkernel", GST_RANK_NONE, GST_TYPE_CL_KERNEL_FILTER);

/* Settings */

static gboolean
is_set (const gchar *text)
{
  return text && *text;
}

static void
set_text (
    GObject *object, GParamSpec *pspec, const gchar *name, const gchar *text)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_set_string (g_value_init (&value, G_TYPE_STRING), text);
  gst_cl_properties_set (object, pspec, name, &value);
}

static gboolean
read_file (const gchar *path, gchar **text, GError **error)
{
  GStatBuf file;
  gsize size;

  /* A pipe would never end, and a large file is surely the wrong one. */
  if (g_stat (path, &file) == 0 &&
      (!S_ISREG (file.st_mode) || file.st_size > MAX_FILE_BYTES))
    return GST_CL_BAD_SETTING (
        error, "%s is not an ordinary file of at most 1 MiB", path);
  return g_file_get_contents (path, text, &size, error) &&
      (strlen (*text) == size ||
          GST_CL_BAD_SETTING (error, "%s is not text", path));
}

static void
gst_cl_kernel_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  const gchar *text =
      G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value) : NULL;
  g_auto (GValue) no_params = G_VALUE_INIT;

  if (is_set (text)) {
    set_text (object, pspec, "expression", NULL);
    set_text (object, pspec, "source", NULL);
    set_text (object, pspec, "location", NULL);
  }
  if (is_set (text) && g_str_equal (pspec->name, "location")) {
    g_autoptr (GError) error = NULL;
    g_autofree gchar *contents = NULL;

    read_file (text, &contents, &error);
    set_text (object, pspec, FILE_TEXT, contents);
    set_text (object, pspec, FILE_PROBLEM, error ? error->message : NULL);
  }
  /* GStreamer cannot save a NULL structure in a preset. */
  if (GST_VALUE_HOLDS_STRUCTURE (value) && !g_value_get_boxed (value)) {
    g_value_take_boxed (g_value_init (&no_params, GST_TYPE_STRUCTURE),
        gst_structure_new_empty ("params"));
    value = &no_params;
  }
  gst_cl_properties_set (object, pspec, pspec->name, value);
}

static const GstStructure *
get_params (const GstStructure *values)
{
  return gst_value_get_structure (gst_structure_get_value (values, "params"));
}

static GstClUserCode *
find_code (const GstStructure *values, const GstStructure *params,
    gboolean *is_given, GError **error)
{
  const gchar *expression = gst_structure_get_string (values, "expression");
  const gchar *source = gst_structure_get_string (values, "source");
  const gchar *location = gst_structure_get_string (values, "location");
  const gchar *problem = gst_structure_get_string (values, FILE_PROBLEM);

  *is_given = is_set (expression) || is_set (source) || is_set (location);
  if (is_set (location) && problem) {
    (void) GST_CL_BAD_SETTING (error, "location: %s", problem);
    return NULL;
  }
  if (is_set (location))
    return gst_cl_user_code_new (location,
        gst_structure_get_string (values, FILE_TEXT), FALSE, params, error);
  if (is_set (source))
    return gst_cl_user_code_new ("source", source, FALSE, params, error);
  return gst_cl_user_code_new (
      "expression", *is_given ? expression : "v", TRUE, params, error);
}

static void
add_warnings (const GstClUserOp *op, const GstStructure *values,
    const GstStructure *params)
{
  static const gchar *const texts[] = { "expression", "source", "location" };

  for (gint i = 0; i < gst_structure_n_fields (params); i++) {
    const gchar *name = gst_structure_nth_field_name (params, i);

    if (!g_strv_contains ((const gchar *const *) op->code->params, name))
      gst_cl_warn (op->parent.warnings, "params",
          "params: %s has no effect, as the kernel does not mention it", name);
  }
  for (guint i = 0; op->is_idle && i < G_N_ELEMENTS (texts); i++) {
    if (gst_structure_get_string (values, texts[i]))
      gst_cl_warn (op->parent.warnings, texts[i],
          "%s is empty, so the frames are not filtered", texts[i]);
  }
  if (op->border != BORDER_REPLICATE && !op->code->reads_neighbours)
    gst_cl_warn (op->parent.warnings, "border",
        "border has no effect, as the kernel reads no neighbours");
}

static GstClOp *
gst_cl_kernel_filter_create_op (const GstStructure *values, GError **error)
{
  g_autoptr (GstStructure) none = gst_structure_new_empty ("params");
  const GstStructure *params = get_params (values) ? get_params (values) : none;
  gboolean is_given;
  g_autoptr (GstClUserCode) code = find_code (values, params, &is_given, error);

  if (!code)
    return NULL;

  GstClUserOp *op =
      gst_cl_user_op_new (code, gst_cl_settings_get_enum (values, "border"));
  op->is_idle = !is_given;
  gst_cl_user_code_get_values (code, params, op->params);
  add_warnings (op, values, params);
  return &op->parent;
}

/* The type */

static void
gst_cl_kernel_filter_constructed (GObject *object)
{
  G_OBJECT_CLASS (parent_class)->constructed (object);
  g_object_set (object, "params", NULL, NULL);
}

static void
gst_cl_kernel_filter_class_init (GstClKernelFilterClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);
  GParamSpec *properties[] = {
    g_param_spec_string ("expression", "Expression",
        "The new sample, in OpenCL C, from v, at (dx, dy), previous (dx, dy), "
        "sample (fx, fy), c, component (i), x, y, width, height, t, n, black "
        "and white",
        NULL, GST_CL_PARAM_LIVE),
    g_param_spec_string ("source", "Source",
        "OpenCL C that holds FILTER { ... return ...; } after any helper "
        "functions",
        NULL, GST_CL_PARAM_LIVE),
    g_param_spec_string ("location", "Location",
        "A file with such a source, which is read each time this is set", NULL,
        GST_CL_PARAM_LIVE),
    g_param_spec_boxed ("params", "Parameters",
        "Numbers that become floats of the same names, as in "
        "\"params,level=20\"; a new value compiles nothing",
        GST_TYPE_STRUCTURE, GST_CL_PARAM_LIVE),
    gst_cl_scope_new_border_property (),
  };

  G_OBJECT_CLASS (klass)->constructed = gst_cl_kernel_filter_constructed;
  G_OBJECT_CLASS (klass)->set_property = gst_cl_kernel_filter_set_property;
  gst_cl_filter_class_install_settings (
      filter_class, properties, G_N_ELEMENTS (properties));
  filter_class->engine.create_op = gst_cl_kernel_filter_create_op;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL kernel", "Filter/Effect/Video",
      "Runs your own OpenCL C for each sample, on an OpenCL device",
      "The gst-opencl developers");
}

static void
gst_cl_kernel_filter_init (GstClKernelFilter *self)
{
}
