/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclparamproxy.h"

#include "engine/gstclproperties.h"
#include "gstclparams.h"
#include "gstcluserplanner.h"

#define GST_TYPE_CL_PARAM (gst_cl_param_get_type ())
G_DECLARE_FINAL_TYPE (GstClParam, gst_cl_param, GST, CL_PARAM, GstObject)

struct _GstClParam
{
  GstObject parent;
};

G_DEFINE_TYPE (GstClParam, gst_cl_param, GST_TYPE_OBJECT);
static G_DEFINE_QUARK (GstClParams, children);

static const GstClUserCode *
get_code_locked (const GstClEngine *engine)
{
  return ((const GstClUserOp *) engine->newest_op)->code;
}

static const GstStructure *
get_params_locked (GstClEngine *engine)
{
  return gst_value_get_structure (
      gst_cl_settings_get (&engine->settings, "params"));
}

/* The lock keeps two children from undoing each other's change. */
static void
gst_cl_param_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  g_autoptr (GstObject) element = gst_object_get_parent (GST_OBJECT (object));
  g_auto (GValue) changed = G_VALUE_INIT;

  if (!element)
    return;

  GstClEngine *engine = gst_cl_engine_of (element);
  GParamSpec *property =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), "params");

  g_object_freeze_notify (G_OBJECT (element));
  g_rec_mutex_lock (&engine->lock);
  GstStructure *params = gst_structure_copy (get_params_locked (engine));
  gst_structure_set_value (params, GST_OBJECT_NAME (object), value);
  g_value_take_boxed (g_value_init (&changed, GST_TYPE_STRUCTURE), params);
  gst_cl_properties_set (
      G_OBJECT (element), property, property->name, &changed);
  g_rec_mutex_unlock (&engine->lock);
  g_object_notify_by_pspec (G_OBJECT (element), property);
  g_object_thaw_notify (G_OBJECT (element));
}

static void
gst_cl_param_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_autoptr (GstObject) element = gst_object_get_parent (GST_OBJECT (object));

  if (!element)
    return;

  GstClEngine *engine = gst_cl_engine_of (element);
  GST_CL_ENGINE_LOCK_SCOPE (engine);
  const GValue *field = gst_structure_get_value (
      get_params_locked (engine), GST_OBJECT_NAME (object));

  if (!field)
    field = gst_structure_get_value (
        get_code_locked (engine)->defaults, GST_OBJECT_NAME (object));
  if (field)
    g_value_transform (field, value);
}

static void
gst_cl_param_class_init (GstClParamClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_cl_param_set_property;
  object_class->get_property = gst_cl_param_get_property;
  g_object_class_install_property (object_class, 1,
      g_param_spec_double ("value", "Value", "The parameter's number",
          -G_MAXFLOAT, G_MAXFLOAT, 0, GST_CL_PARAM_ANIMATED));
}

static void
gst_cl_param_init (GstClParam *self)
{
}

/* Made when it is first asked for, as it may be set before the code is. */
static GObject *
get_child_by_name (GstChildProxy *element, const gchar *name)
{
  GstClEngine *engine = gst_cl_engine_of (element);

  if (!gst_cl_params_check_name (name, NULL))
    return NULL;

  GST_CL_ENGINE_LOCK_SCOPE (engine);
  GPtrArray *children =
      g_object_get_qdata (G_OBJECT (element), children_quark ());
  if (!children) {
    children =
        g_ptr_array_new_with_free_func ((GDestroyNotify) gst_object_unparent);
    g_object_set_qdata_full (G_OBJECT (element), children_quark (), children,
        (GDestroyNotify) g_ptr_array_unref);
  }
  for (guint i = 0; i < children->len; i++) {
    if (g_str_equal (GST_OBJECT_NAME (children->pdata[i]), name))
      return gst_object_ref (children->pdata[i]);
  }

  GstObject *child = g_object_new (GST_TYPE_CL_PARAM, "name", name, NULL);
  gst_object_set_parent (child, GST_OBJECT (element));
  g_ptr_array_add (children, child);
  return gst_object_ref (child);
}

static guint
get_children_count (GstChildProxy *element)
{
  GstClEngine *engine = gst_cl_engine_of (element);

  GST_CL_ENGINE_LOCK_SCOPE (engine);
  return g_strv_length (get_code_locked (engine)->params);
}

static GObject *
get_child_by_index (GstChildProxy *element, guint index)
{
  GstClEngine *engine = gst_cl_engine_of (element);

  GST_CL_ENGINE_LOCK_SCOPE (engine);
  return index < get_children_count (element)
      ? get_child_by_name (element, get_code_locked (engine)->params[index])
      : NULL;
}

void
gst_cl_param_proxy_interface_init (GstChildProxyInterface *iface)
{
  iface->get_child_by_name = get_child_by_name;
  iface->get_child_by_index = get_child_by_index;
  iface->get_children_count = get_children_count;
}

/* They take effect as one change. Children stay for as long as the element
 * does. */
void
gst_cl_param_proxy_sync (GstElement *element, GstClockTime time)
{
  GstClEngine *engine = gst_cl_engine_of (element);

  g_rec_mutex_lock (&engine->lock);
  GPtrArray *all = g_object_get_qdata (G_OBJECT (element), children_quark ());
  const guint count = all ? all->len : 0;
  g_autofree GstObject **children =
      all ? g_memdup2 (all->pdata, count * sizeof (GstObject *)) : NULL;
  g_rec_mutex_unlock (&engine->lock);

  g_object_freeze_notify (G_OBJECT (element));
  for (guint i = 0; i < count; i++) {
    if (gst_object_has_active_control_bindings (children[i]))
      gst_object_sync_values (children[i], time);
  }
  g_object_thaw_notify (G_OBJECT (element));
}
