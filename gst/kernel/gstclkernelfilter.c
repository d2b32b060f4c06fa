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

#include "filter/gstclscope.h"
#include "gstcluserplanner.h"
#include "runtime/gstclsignals.h"

#include <glib/gstdio.h>

#define MAX_FILE_BYTES (1 << 20)
#define FOR_EACH_SAMPLE_SIZE(bits) for (gint bits = 8; bits <= 32; bits *= 2)

/* Settings that are no properties: what came of reading `location`. */
#define FILE_TEXT "file-text"
#define FILE_PROBLEM "file-problem"

struct _GstClKernelFilter
{
  GstClFilter parent;

  /* The streaming thread's. */
  GstClUserCode *running;
  GstClUserMoment moment; /* of the last frame */
  guint frames;
  gboolean has_previous;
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
set_text (GstClFilter *filter, const gchar *name, const gchar *text)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_set_string (g_value_init (&value, G_TYPE_STRING), text);
  gst_cl_filter_set_setting (filter, name, &value);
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
  GstClFilter *filter = GST_CL_FILTER (object);
  const gchar *text =
      G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value) : NULL;
  g_auto (GValue) no_params = G_VALUE_INIT;

  if (is_set (text)) {
    set_text (filter, "expression", NULL);
    set_text (filter, "source", NULL);
    set_text (filter, "location", NULL);
  }
  if (is_set (text) && g_str_equal (pspec->name, "location")) {
    g_autoptr (GError) error = NULL;
    g_autofree gchar *contents = NULL;

    read_file (text, &contents, &error);
    set_text (filter, FILE_TEXT, contents);
    set_text (filter, FILE_PROBLEM, error ? error->message : NULL);
  }
  /* GStreamer cannot save a NULL structure in a preset. */
  if (GST_VALUE_HOLDS_STRUCTURE (value) && !g_value_get_boxed (value)) {
    g_value_take_boxed (g_value_init (&no_params, GST_TYPE_STRUCTURE),
        gst_structure_new_empty ("params"));
    value = &no_params;
  }
  gst_cl_filter_set_setting (filter, pspec->name, value);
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
add_doubts (const GstClUserOp *op, const GstStructure *values,
    const GstStructure *params)
{
  static const gchar *const texts[] = { "expression", "source", "location" };

  for (gint i = 0; i < gst_structure_n_fields (params); i++) {
    const gchar *name = gst_structure_nth_field_name (params, i);

    if (!g_strv_contains ((const gchar *const *) op->code->params, name))
      gst_cl_doubt (op->parent.doubts, "params",
          "params: %s has no effect, as the kernel does not mention it", name);
  }
  for (guint i = 0; op->is_idle && i < G_N_ELEMENTS (texts); i++) {
    if (gst_structure_get_string (values, texts[i]))
      gst_cl_doubt (op->parent.doubts, texts[i],
          "%s is empty, so the frames are not filtered", texts[i]);
  }
  if (op->border != BORDER_REPLICATE && !op->code->reads_neighbours)
    gst_cl_doubt (op->parent.doubts, "border",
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
  add_doubts (op, values, params);
  return &op->parent;
}

/* Frames */

static GstClUserCode *
get_code (const GstClOp *op)
{
  return ((const GstClUserOp *) op)->code;
}

/* With no @deadline, it waits for the build. */
static gboolean
load (const GstClOp *op, gint bits, gint64 deadline, GstClLoader *loader,
    GstPad *pad, GError **error)
{
  const gchar *variant = gst_cl_user_code_get_variant (get_code (op), bits);
  g_autoptr (GPtrArray) variants =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_variant_unref);

  gst_cl_signals_survive_division ();
  g_ptr_array_add (variants, (gpointer) variant);
  if (deadline ? gst_cl_loader_poll (loader, variant, deadline, pad, error)
               : gst_cl_loader_load (loader, variants, pad, error))
    return TRUE;

  if (*error)
    gst_cl_user_code_explain (get_code (op), *error);
  return FALSE;
}

static void
set_running (GstClKernelFilter *self, GstClUserCode *code, GstClLoader *loader)
{
  if (gst_cl_user_code_equal (code, self->running))
    return;

  FOR_EACH_SAMPLE_SIZE (bits)
  {
    if (self->running) {
      const gchar *variant = gst_cl_user_code_get_variant (self->running, bits);

      gst_cl_loader_unload (loader, variant);
      gst_cl_variant_unref (variant);
    }
  }
  g_clear_pointer (&self->running, gst_cl_user_code_unref);
  self->running = gst_cl_user_code_ref (code);
}

static gboolean
gst_cl_kernel_filter_preload (GstClFilter *filter, const GstClOp *op,
    GstClLoader *loader, GstPad *pad, GError **error)
{
  FOR_EACH_SAMPLE_SIZE (bits)
  {
    if (!load (op, bits, 0, loader, pad, error))
      return FALSE;
  }
  set_running (GST_CL_KERNEL_FILTER (filter), get_code (op), loader);
  return TRUE;
}

static gboolean
gst_cl_kernel_filter_is_edit (const GstClOp *before, const GstClOp *after)
{
  return !gst_cl_user_code_equal (get_code (before), get_code (after));
}

static gboolean
gst_cl_kernel_filter_build_edit (GstClFilter *filter, const GstClOp *op,
    GstClLoader *loader, gint bits, gint64 deadline, GError **error)
{
  return load (
      op, bits, deadline, loader, GST_BASE_TRANSFORM_SINK_PAD (filter), error);
}

static void
advance (GstClKernelFilter *self, GstBuffer *frame)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;
  const GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (
            segment, GST_FORMAT_TIME, GST_BUFFER_PTS (frame))
      : GST_CLOCK_TIME_NONE;
  const gboolean keeps = self->running->reads_previous;
  GstClUserMoment *moment = &self->moment;

  if (GST_CLOCK_TIME_IS_VALID (time))
    moment->time = (gfloat) ((gdouble) time / GST_SECOND);
  moment->number = (gint) (self->frames++ & G_MAXINT);
  moment->previous_slot = keeps && self->has_previous ? moment->slot : 0;
  moment->slot = keeps && self->has_previous ? !moment->slot : 0;
  self->has_previous = keeps;
}

static GstClOp *
gst_cl_kernel_filter_adapt_op (GstClFilter *filter, GstClOp *op,
    GstClLoader *loader, gint bits, GstBuffer *frame, GError **error)
{
  GstClKernelFilter *self = GST_CL_KERNEL_FILTER (filter);
  const GstClUserOp *wanted = (const GstClUserOp *) op;

  if (!load (op, bits, 0, loader, GST_BASE_TRANSFORM_SINK_PAD (self), error))
    return NULL;

  set_running (self, wanted->code, loader);
  gst_cl_user_code_get_values (
      wanted->code, get_params (op->values), self->moment.params);
  if (gst_buffer_get_size (frame) > 0)
    advance (self, frame);
  return gst_cl_user_op_new_for_frame (wanted, bits, &self->moment);
}

static gboolean
gst_cl_kernel_filter_set_caps (
    GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GST_CL_KERNEL_FILTER (trans)->has_previous = FALSE;
  return GST_BASE_TRANSFORM_CLASS (parent_class)->set_caps (trans, in, out);
}

static gboolean
gst_cl_kernel_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    GST_CL_KERNEL_FILTER (trans)->has_previous = FALSE;
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static gboolean
gst_cl_kernel_filter_stop (GstBaseTransform *trans)
{
  GstClKernelFilter *self = GST_CL_KERNEL_FILTER (trans);

  g_clear_pointer (&self->running, gst_cl_user_code_unref);
  self->moment.time = 0;
  self->frames = 0;
  return TRUE;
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
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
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
  transform_class->set_caps = gst_cl_kernel_filter_set_caps;
  transform_class->sink_event = gst_cl_kernel_filter_sink_event;
  transform_class->stop = gst_cl_kernel_filter_stop;
  filter_class->create_op = gst_cl_kernel_filter_create_op;
  filter_class->preload = gst_cl_kernel_filter_preload;
  filter_class->is_edit = gst_cl_kernel_filter_is_edit;
  filter_class->build_edit = gst_cl_kernel_filter_build_edit;
  filter_class->adapt_op = gst_cl_kernel_filter_adapt_op;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL kernel", "Filter/Effect/Video",
      "Runs your own OpenCL C for each sample, on an OpenCL device",
      "The gst-opencl developers");
}

static void
gst_cl_kernel_filter_init (GstClKernelFilter *self)
{
}
