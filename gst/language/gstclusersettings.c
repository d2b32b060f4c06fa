/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclusersettings.h"

#include "engine/gstclscope.h"
#include "gstclparamproxy.h"

#include <glib/gstdio.h>

#define MAX_FILE_BYTES (1 << 20)

/* Settings that are no properties: what came of reading `location`. */
#define FILE_TEXT "file-text"
#define FILE_PROBLEM "file-problem"

/* Setting one clears the others. They are in the order of GstClTextKind. */
static const gchar *const texts[] = { "source", "expression", "pixel",
  "location", NULL };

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
      (g_utf8_validate_len (*text, size, NULL) ||
          GST_CL_BAD_SETTING (error,
              "%s is not text in UTF-8. Save it in that encoding", path));
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  const gchar *text =
      g_strv_contains (texts, pspec->name) ? g_value_get_string (value) : NULL;
  g_auto (GValue) no_params = G_VALUE_INIT;

  for (guint i = 0; is_set (text) && texts[i]; i++)
    set_text (object, pspec, texts[i], NULL);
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
  const gchar *location = gst_structure_get_string (values, "location");
  const gchar *problem = gst_structure_get_string (values, FILE_PROBLEM);

  *is_given = TRUE;
  if (is_set (location) && problem) {
    (void) GST_CL_BAD_SETTING (error, "location: %s", problem);
    return NULL;
  }
  if (is_set (location))
    return gst_cl_user_code_new (location,
        gst_structure_get_string (values, FILE_TEXT), GST_CL_TEXT_SOURCE,
        params, error);

  for (GstClTextKind kind = 0; kind <= GST_CL_TEXT_PIXEL; kind++) {
    const gchar *text = gst_structure_get_string (values, texts[kind]);

    if (is_set (text))
      return gst_cl_user_code_new (texts[kind], text, kind, params, error);
  }
  *is_given = FALSE;
  return gst_cl_user_code_new (
      "expression", "v", GST_CL_TEXT_EXPRESSION, params, error);
}

static void
add_warnings (const GstClUserOp *op, const GstStructure *values,
    const GstStructure *params)
{
  for (gint i = 0; i < gst_structure_n_fields (params); i++) {
    const gchar *name = gst_structure_nth_field_name (params, i);

    if (!g_strv_contains ((const gchar *const *) op->code->params, name))
      gst_cl_warn (op->parent.warnings, "params",
          "params: %s has no effect, as the kernel does not mention it", name);
  }
  for (guint i = 0; op->is_idle && texts[i]; i++) {
    if (gst_structure_get_string (values, texts[i]))
      gst_cl_warn (op->parent.warnings, texts[i],
          "%s is empty, so the frames are not filtered", texts[i]);
  }
  if (op->border != BORDER_REPLICATE && !op->code->reads_neighbours)
    gst_cl_warn (op->parent.warnings, "border",
        "border has no effect, as the kernel reads no neighbours");
}

static GstClOp *
create_op (const GstStructure *values, GError **error)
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

void
gst_cl_user_settings_class_init (
    GObjectClass *klass, GstClEngineClass *engine_class)
{
  GParamSpec *properties[] = {
    /**
     * GstClKernelFilter:expression:
     *
     * `expression="white + black - v"` is a negative.
     */
    g_param_spec_string ("expression", "Expression",
        "The new sample, in OpenCL C, from v, at (dx, dy), previous (dx, dy), "
        "sample (fx, fy), c, component (i), state, x, y, width, height, t, n, "
        "black and white",
        NULL, GST_CL_PARAM_LIVE),
    /**
     * GstClKernelFilter:pixel:
     *
     * `pixel=v.zyxw` swaps red and blue.
     */
    g_param_spec_string ("pixel", "Pixel",
        "The new pixel, in OpenCL C, as a float4 of red, green, blue and alpha "
        "from 0 to 1; v, at, previous and sample are such pixels too",
        NULL, GST_CL_PARAM_LIVE),
    /**
     * GstClKernelFilter:source:
     *
     * `source="FILTER { return at (1, 0); }"` moves the picture left.
     */
    g_param_spec_string ("source", "Source",
        "OpenCL C that holds FILTER { ... return ...; } or PIXEL { ... } after "
        "any helper functions",
        NULL, GST_CL_PARAM_LIVE),
    /**
     * GstClKernelFilter:location:
     *
     * `location=median.cl` runs the source in that file.
     */
    g_param_spec_string ("location", "Location",
        "A file with such a source, which is read each time this is set", NULL,
        GST_CL_PARAM_LIVE),
    /**
     * GstClKernelFilter:params:
     *
     * `expression=gain*v params=p,gain=2` doubles the brightness.
     */
    g_param_spec_boxed ("params", "Parameters",
        "Numbers that become floats of the same names, as in "
        "\"params,level=20\"; a new value compiles nothing",
        GST_TYPE_STRUCTURE, GST_CL_PARAM_LIVE),
    gst_cl_scope_new_border_property (),
  };

  klass->set_property = set_property;
  gst_cl_properties_install (klass, properties, G_N_ELEMENTS (properties));
  gst_cl_scope_install_properties (klass);
  engine_class->create_op = create_op;
  engine_class->sync_children = gst_cl_param_proxy_sync;
}

void
gst_cl_user_settings_init (GObject *element)
{
  g_object_set (element, "params", NULL, NULL);
}
