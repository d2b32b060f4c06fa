/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GstClFilter: from property values to operations. */

#include "gstclfilter-private.h"

#include "gstclregions.h"

enum
{
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
  PROP_STATS,
  PROP_SCOPE,
};

static GObjectClass *parent_class;

static gboolean
downstream_takes (GstClFilter *self, GstClOutputKind kind, GError **error)
{
  g_autoptr (GstCaps) in =
      gst_pad_get_current_caps (GST_BASE_TRANSFORM_SINK_PAD (self));

  if (!in)
    return TRUE;

  g_autoptr (GstCaps) out = gst_cl_caps_transform (in, GST_PAD_SINK, kind);
  g_autoptr (GstCaps) taken =
      gst_pad_peer_query_caps (GST_BASE_TRANSFORM_SRC_PAD (self), out);
  if (gst_caps_is_empty (taken))
    return GST_CL_BAD_SETTING (error,
        "This effect or matrix-imag makes the output %s, which downstream does "
        "not accept",
        kind == GST_CL_OUTPUT_COMPLEX ? "complex" : "real");
  return TRUE;
}

gboolean
gst_cl_filter_update_op_locked (
    GstClFilter *self, const GstStructure *values, GError **error)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (self);
  g_autoptr (GstClOp) op =
      GST_CL_FILTER_GET_CLASS (self)->create_op (values, error);

  if (!op ||
      (priv->context &&
          !gst_cl_op_check_device (op, &priv->context->device, error)))
    return FALSE;

  gst_cl_scope_read (&op->scope, values);
  if (!priv->has_caps)
    g_atomic_int_set (&priv->output_kind, op->output);
  else if (!gst_cl_op_check (op, &priv->in, &priv->out, error) ||
      (op->output != priv->newest_op->output &&
          !downstream_takes (self, op->output, error)))
    return FALSE;

  g_clear_pointer (&priv->newest_op, gst_cl_op_unref);
  priv->newest_op = g_steal_pointer (&op);
  return TRUE;
}

/* GObject calls this once after all the properties of a g_object_set() or of a
 * controller's update, so they are judged and take effect together. */
static void
gst_cl_filter_dispatch_properties_changed (
    GObject *object, guint count, GParamSpec **properties)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (object);
  g_autoptr (GError) error = NULL;

  g_rec_mutex_lock (&priv->lock);
  g_autoptr (GstStructure) proposal =
      gst_cl_settings_propose (&priv->settings, properties, count);
  /* Before the start, a bad value is kept for start() to report. */
  if (proposal)
    gst_cl_filter_update_op_locked (
        GST_CL_FILTER (object), proposal, priv->queues ? &error : NULL);
  if (error)
    gst_cl_settings_refuse (&priv->settings, properties, count);
  else if (proposal)
    gst_cl_settings_accept (&priv->settings, g_steal_pointer (&proposal));
  g_rec_mutex_unlock (&priv->lock);

  if (error) {
    gst_cl_error_append (&error, "The last good setting stays");
    GST_CL_POST (object, GST_MESSAGE_WARNING, error);
  }
  parent_class->dispatch_properties_changed (object, count, properties);
}

void
gst_cl_filter_set_setting (
    GstClFilter *self, const gchar *name, const GValue *value)
{
  GST_CL_FILTER_LOCK_SCOPE (gst_cl_filter_get_private (self));
  gst_cl_settings_set (
      &gst_cl_filter_get_private (self)->settings, name, value);
}

static void
set_setting (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cl_filter_set_setting (GST_CL_FILTER (object), pspec->name, value);
}

static void
get_setting (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_CL_FILTER_LOCK_SCOPE (gst_cl_filter_get_private (object));
  g_value_copy (
      gst_structure_get_value (
          gst_cl_filter_get_private (object)->settings.requested, pspec->name),
      value);
}

static void
gst_cl_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (object);

  GST_CL_FILTER_LOCK_SCOPE (priv);
  if (id == PROP_DEVICE_NAME)
    g_value_set_string (
        value, priv->context ? priv->context->device.name : NULL);
  else if (id == PROP_STATS)
    g_value_take_boxed (value,
        priv->queues ? gst_cl_queues_get_stats (priv->queues)
                     : gst_structure_copy (priv->last_stats));
  else
    get_setting (object, id, value, pspec);
}

void
gst_cl_filter_class_install_settings (
    GstClFilterClass *klass, GParamSpec **properties, guint count)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  if (!object_class->set_property)
    object_class->set_property = set_setting;
  object_class->get_property = get_setting;
  for (guint i = 0; i < count; i++) {
    g_object_class_install_property (object_class, i + 1, properties[i]);
    if (G_IS_PARAM_SPEC_ENUM (properties[i]))
      gst_type_mark_as_plugin_api (properties[i]->value_type, 0);
  }
}

void
gst_cl_filter_take_newest_op (GstClFilterPrivate *priv)
{
  GST_CL_FILTER_LOCK_SCOPE (priv);
  g_clear_pointer (&priv->op, gst_cl_op_unref);
  priv->op = gst_cl_op_ref (priv->newest_op);
  g_atomic_int_set (&priv->output_kind, priv->op->output);
}

void
gst_cl_filter_class_init_properties (GObjectClass *object_class)
{
  parent_class = g_type_class_peek_parent (object_class);
  object_class->set_property = set_setting;
  object_class->get_property = gst_cl_filter_get_property;
  object_class->dispatch_properties_changed =
      gst_cl_filter_dispatch_properties_changed;

  g_object_class_install_property (object_class, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "auto ($GST_CL_DEVICE, else a shared context, else a GPU, else a "
          "CPU), gpu, cpu, an index over all OpenCL devices, or part of a "
          "device's name",
          "auto",
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (object_class, PROP_DEVICE_NAME,
      g_param_spec_string ("device-name", "Device name",
          "The OpenCL device in use, from the READY state on", NULL,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Counts since the start: frames, uploads of input to the device, "
          "downloads of output to the host, and builds of programs",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  gst_cl_scope_install_properties (object_class, PROP_SCOPE);
}
