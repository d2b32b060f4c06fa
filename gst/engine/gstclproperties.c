/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclproperties.h"

#include "gstclscope.h"

/* How long live frames go on with the old kernel while an edit is built. */
#define EDIT_PATIENCE (3 * G_TIME_SPAN_SECOND)

static GstClOp *
create_op_locked (GstClEngine *self, const GstStructure *values, GError **error)
{
  g_autoptr (GstClOp) op = self->klass->create_op (values, error);

  if (!op)
    return NULL;
  op->values = gst_structure_copy (values);
  if (!gst_cl_scope_read (op, error) ||
      (self->context &&
          !gst_cl_op_check_device (op, &self->context->device, error)) ||
      (self->has_caps &&
          !gst_cl_op_check (op, &self->in, &self->result, error)) ||
      (self->has_caps && self->klass->check_op &&
          !self->klass->check_op (self->element, op, error)))
    return NULL;
  return g_steal_pointer (&op);
}

static void
set_newest_op_locked (GstClEngine *self, GstClOp *op)
{
  g_clear_pointer (&self->newest_op, gst_cl_op_unref);
  self->newest_op = gst_cl_op_ref (op);
}

gboolean
gst_cl_properties_check (GstClEngine *self, GError **error)
{
  g_autoptr (GstClOp) op =
      create_op_locked (self, self->settings.accepted, error);

  if (op)
    set_newest_op_locked (self, op);
  return op != NULL;
}

/* Edits */

static gboolean
is_edit (const GstClOp *before, const GstClOp *after)
{
  return g_strcmp0 (before->code, after->code) != 0;
}

static void
update_interim_op_locked (GstClEngine *self)
{
  g_autoptr (GstStructure) in_force = self->settings.held
      ? gst_cl_settings_get_in_force (&self->settings)
      : NULL;

  g_clear_pointer (&self->interim_op, gst_cl_op_unref);
  self->interim_op = in_force ? create_op_locked (self, in_force, NULL) : NULL;
}

/* Settings other than the region, such as parameters, may be meant for an edit
 * that is waiting, and would mean something else to the old kernel. */
static gboolean
joins_edit (GstClEngine *self)
{
  const GstStructure *change = gst_cl_settings_peek (&self->settings);
  gboolean joins = FALSE;

  for (gint i = 0; i < gst_structure_n_fields (change); i++)
    joins |=
        !gst_cl_scope_has_property (gst_structure_nth_field_name (change, i));
  return joins && self->settings.held;
}

/* Before the oldest change, which makes @op, is accepted. */
static void
hold_edit_locked (GstClEngine *self, const GstClOp *op)
{
  const gboolean edits = self->has_kernel && is_edit (self->newest_op, op);

  if (edits && !self->edit_deadline)
    self->edit_deadline = g_get_monotonic_time () + EDIT_PATIENCE;
  gst_cl_settings_hold (&self->settings, edits || joins_edit (self));
}

/* Returns the settings that have gone back to their last good values, if any.
 */
static GstStructure *
end_edit (GstClEngine *self, gboolean built)
{
  g_autoptr (GstClOp) edit = g_steal_pointer (&self->building);
  g_autoptr (GstStructure) held = NULL;

  GST_CL_ENGINE_LOCK_SCOPE (self);
  if (!is_edit (edit, self->newest_op)) {
    if (!built) {
      gst_structure_free (self->settings.accepted);
      self->settings.accepted = gst_structure_copy (self->interim_op->values);
      set_newest_op_locked (self, self->interim_op);
    }
    held = g_steal_pointer (&self->settings.held);
    self->edit_deadline = 0;
  } else if (built) {
    gst_cl_settings_advance (&self->settings, edit->values);
  }
  update_interim_op_locked (self);
  return built ? NULL : g_steal_pointer (&held);
}

/* As gst_cl_loader_poll(). */
static gboolean
poll_edit (GstClEngine *self, GstPad *pad, GError **error)
{
  const GstClOp *op = self->building;
  g_autoptr (GPtrArray) variants = gst_cl_variants_new ();

  gst_cl_op_list_code (
      op, gst_cl_stream_get_inputs (self->stream), &self->result, variants);
  if (gst_cl_loader_poll (self->loader, variants->pdata[0],
          self->building_deadline, pad, error))
    return TRUE;
  if (*error)
    op->klass->explain (op, *error);
  return FALSE;
}

/* A build is seen through even if newer edits come, or a stream of them would
 * keep the old kernel running for good. */
void
gst_cl_properties_follow_edits (GstClEngine *self, GstPad *pad)
{
  g_autoptr (GError) error = NULL;

  g_rec_mutex_lock (&self->lock);
  self->has_kernel = TRUE;
  if (self->interim_op && !self->building) {
    self->building = gst_cl_op_ref (self->newest_op);
    self->building_deadline = self->edit_deadline;
    self->edit_deadline = 0;
  }
  g_rec_mutex_unlock (&self->lock);

  if (!self->building || (!poll_edit (self, pad, &error) && !error))
    return;

  g_autoptr (GstStructure) reverted = end_edit (self, !error);
  gst_cl_error_append (&error, "The last good kernel stays");
  if (error)
    GST_CL_POST (self->element, GST_MESSAGE_WARNING, error);
  for (gint i = 0; reverted && i < gst_structure_n_fields (reverted); i++) {
    GParamSpec *property =
        g_object_class_find_property (G_OBJECT_GET_CLASS (self->element),
            gst_structure_nth_field_name (reverted, i));

    if (property)
      g_object_notify_by_pspec (G_OBJECT (self->element), property);
  }
}

/* Changes */

/* Whether a thread is inside g_object_set(). All threads share one queue of
 * notifications, which is then frozen, and is dispatched when the last leaves.
 * So a notification of the oldest change waits with it, or else comes straight
 * back. */
static gboolean
is_being_set (GstClEngine *self)
{
  self->probing = TRUE;
  g_object_notify_by_pspec (G_OBJECT (self->element),
      gst_cl_settings_peek_property (&self->settings));

  const gboolean frozen = self->probing;
  self->probing = FALSE;
  return frozen;
}

static void
refuse_output (GstClEngine *self, const GstClOp *op, GError **error)
{
  static const gchar *const kinds[] = {
    [GST_CL_OUTPUT_LIKE_INPUT] = "like the input",
    [GST_CL_OUTPUT_REAL] = "real",
    [GST_CL_OUTPUT_COMPLEX] = "complex",
    [GST_CL_OUTPUT_COLOUR] = "RGB",
  };
  const GstStructure *change = gst_cl_settings_peek (&self->settings);
  g_autoptr (GString) names = g_string_new (NULL);

  for (gint i = 0; i < gst_structure_n_fields (change); i++)
    g_string_append_printf (names, "%s%s", i ? " and " : "",
        gst_structure_nth_field_name (change, i));
  (void) GST_CL_BAD_SETTING (error,
      "This %s makes the output %s, which downstream does not accept",
      names->str, kinds[op->output]);
}

/* Takes or refuses each thread's change, and lists the reasons for refusals. */
static void
judge_changes (GstClEngine *self, GQueue *refusals)
{
  guint asked = 0, taken = 0; /* a bit for each GstClOutputKind */

  GST_CL_ENGINE_LOCK_SCOPE (self);
  while (self->settings.changes.length > 0 && !is_being_set (self)) {
    g_autoptr (GstStructure) values = gst_cl_settings_propose (&self->settings);
    GError *error = NULL;
    /* Before the start, a bad value is kept for the start to report. */
    g_autoptr (GstClOp) op =
        create_op_locked (self, values, self->started ? &error : NULL);
    const guint new_kind =
        op && self->started && op->output != self->newest_op->output
        ? 1 << op->output
        : 0;

    if (new_kind & ~asked) {
      g_rec_mutex_unlock (&self->lock);
      asked |= new_kind;
      if (self->klass->can_give (self->element, op))
        taken |= new_kind;
      g_rec_mutex_lock (&self->lock);
      continue;
    }

    if (new_kind & ~taken)
      refuse_output (self, op, &error);
    if (error) {
      g_queue_push_tail (refusals, error);
    } else if (op) {
      hold_edit_locked (self, op);
      set_newest_op_locked (self, op);
    }
    gst_cl_settings_decide (
        &self->settings, error ? NULL : g_steal_pointer (&values));
    update_interim_op_locked (self);
  }
}

/* GObject calls this once after all the properties of a g_object_set() or of a
 * controller's update, so they are judged and take effect together. */
static void
dispatch_properties_changed (
    GObject *object, guint count, GParamSpec **properties)
{
  GstClEngine *self = gst_cl_engine_of (object);
  GQueue refusals = G_QUEUE_INIT;

  /* A parent class may notify while the element is being constructed. */
  if (!self)
    return;

  g_rec_mutex_lock (&self->lock);
  const gboolean is_probe = self->probing;
  self->probing = FALSE;
  g_rec_mutex_unlock (&self->lock);
  if (is_probe)
    return;

  judge_changes (self, &refusals);
  while (refusals.length > 0) {
    g_autoptr (GError) error = g_queue_pop_head (&refusals);

    gst_cl_error_append (&error, "The last good setting stays");
    GST_CL_POST (object, GST_MESSAGE_WARNING, error);
  }
  G_OBJECT_CLASS (g_type_class_peek (GST_TYPE_ELEMENT))
      ->dispatch_properties_changed (object, count, properties);
}

void
gst_cl_properties_set (GObject *element, GParamSpec *property,
    const gchar *name, const GValue *value)
{
  GstClEngine *self = gst_cl_engine_of (element);

  GST_CL_ENGINE_LOCK_SCOPE (self);
  gst_cl_settings_set (&self->settings, property, name, value);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cl_properties_set (object, pspec, pspec->name, value);
}

static GstStructure *
get_stats_locked (GstClEngine *self)
{
  GstStructure *stats = self->queues ? gst_cl_queues_get_stats (self->queues)
                                     : gst_structure_copy (self->last_stats);

  if (self->klass->add_stats)
    self->klass->add_stats (self->element, self->newest_op, stats);
  return stats;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClEngine *self = gst_cl_engine_of (object);

  GST_CL_ENGINE_LOCK_SCOPE (self);
  if (pspec->flags & G_PARAM_WRITABLE)
    g_value_copy (gst_cl_settings_get (&self->settings, pspec->name), value);
  else if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (
        value, self->context ? self->context->device.name : NULL);
  else
    g_value_take_boxed (value, get_stats_locked (self));
}

void
gst_cl_properties_install (
    GObjectClass *klass, GParamSpec **properties, guint count)
{
  if (!klass->set_property)
    klass->set_property = set_property;
  klass->get_property = get_property;

  /* They are known by their names, so their numbers may repeat. */
  for (guint i = 0; i < count; i++) {
    const GType type = properties[i]->value_type;

    g_object_class_install_property (klass, i + 1, properties[i]);
    if ((G_TYPE_IS_ENUM (type) || G_TYPE_IS_FLAGS (type)) &&
        g_str_has_prefix (g_type_name (type), "GstCl"))
      gst_type_mark_as_plugin_api (type, 0);
  }
}

void
gst_cl_properties_class_init (GObjectClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags until_ready =
      readable | G_PARAM_WRITABLE | GST_PARAM_MUTABLE_READY;
  GParamSpec *properties[] = {
    /**
     * GstClFilter:device:
     *
     * `device=gpu` takes the first GPU, and fails if there is none.
     */
    g_param_spec_string ("device", "Device",
        "auto ($GST_CL_DEVICE, else a shared context, else a GPU, else a "
        "CPU), gpu, cpu, an index over all OpenCL devices, or part of a "
        "device's name",
        "auto", until_ready),
    /**
     * GstClFilter:device-name:
     *
     * From READY on, it is a name such as `NVIDIA H100`.
     */
    g_param_spec_string ("device-name", "Device name",
        "The OpenCL device in use, from the READY state on", NULL, readable),
    /**
     * GstClFilter:preload:
     *
     * `preload=true` moves every wait for the compiler to the start.
     */
    g_param_spec_boolean ("preload", "Preload",
        "Build every kernel that a later setting could need before the first "
        "frame, so that no frame waits for the compiler",
        FALSE, until_ready),
    /**
     * GstClFilter:stats:
     *
     * Its `uploads` stays 0 behind an element that keeps frames on the device.
     */
    g_param_spec_boxed ("stats", "Statistics",
        "Counts since the start: frames, uploads of input to the device, "
        "downloads of output to the host, builds of kernels, and regions",
        GST_TYPE_STRUCTURE, readable),
  };

  klass->dispatch_properties_changed = dispatch_properties_changed;
  gst_cl_properties_install (klass, properties, G_N_ELEMENTS (properties));
}
