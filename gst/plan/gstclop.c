/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclop.h"

gpointer
gst_cl_op_alloc (const GstClOpClass *klass, gsize size)
{
  GstClOp *op = g_atomic_rc_box_alloc0 (size);

  op->klass = klass;
  op->warnings = gst_structure_new_empty ("warnings");
  op->neutral_strength = 1;
  return op;
}

GstClOp *
gst_cl_op_ref (GstClOp *op)
{
  return g_atomic_rc_box_acquire (op);
}

static void
op_clear (gpointer data)
{
  GstClOp *op = data;

  if (op->klass->clear)
    op->klass->clear (op);
  g_strfreev (op->scope.labels);
  gst_clear_structure (&op->values);
  gst_structure_free (op->warnings);
}

void
gst_cl_op_unref (GstClOp *op)
{
  g_atomic_rc_box_release_full (op, op_clear);
}

gboolean
gst_cl_op_check_device (
    const GstClOp *op, const GstClDevice *device, GError **error)
{
  return !op->klass->check_device ||
      op->klass->check_device (op, device, error);
}

gboolean
gst_cl_op_check (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GError **error)
{
  return !op->klass->check || op->klass->check (op, in, out, error);
}

/* A pass may filter one grid of packed 4:2:2, or both. */
static void
add_kinds (GArray *kinds, const GstClLayout *layout)
{
  for (gint i = 0; i < 3 * layout->n_planes; i++) {
    const GstClPlane *plane = &layout->planes[i / 3];
    const gint parts = layout->is_complex ? 2 : 1;
    const GstClPlaneKind kind = { layout->bits,
      { plane->lanes[i % 3 / 2 % plane->period].step * parts,
          plane->lanes[(i % 3 > 0) % plane->period].step * parts },
      layout->is_complex, gst_cl_layout_alpha_place (layout),
      gst_cl_layout_next_step (layout, i / 3) };
    gboolean is_new = TRUE;

    for (guint k = 0; is_new && k < kinds->len; k++)
      is_new = memcmp (&g_array_index (kinds, GstClPlaneKind, k), &kind,
                   sizeof (kind)) != 0;
    if (is_new)
      g_array_append_val (kinds, kind);
  }
}

GPtrArray *
gst_cl_op_list_variants (const GstClOpClass *klass, const GstClDevice *device,
    const GstClLayout *in, const GstClLayout *out)
{
  GPtrArray *variants = gst_cl_variants_new ();
  g_autoptr (GArray) kinds =
      g_array_new (FALSE, FALSE, sizeof (GstClPlaneKind));
  guint count = 1;
  const GstClLayout *layouts = in ? in : gst_cl_caps_get_layouts (&count);

  for (guint i = 0; i < count; i++) {
    const GstClLayout floats = gst_cl_layout_in_floats (&layouts[i]);
    const gboolean converts = klass->launch && (!in || in->name != out->name);

    if (!in || !converts || klass->describe_pixels || in->is_complex)
      add_kinds (kinds, &layouts[i]);
    if (converts && !klass->describe_pixels)
      add_kinds (kinds, &floats);
  }
  for (guint i = 0; i < kinds->len; i++) {
    const GstClPlaneKind *kind = &g_array_index (kinds, GstClPlaneKind, i);

    if (klass->list_variants)
      klass->list_variants (device, kind, variants);
    if (klass->launch)
      gst_cl_point_list_variants (kind, variants);
    if (klass->launch && !in)
      gst_cl_pixels_list_variants (kind->bits, variants);
  }
  return variants;
}

void
gst_cl_op_list_code (const GstClOp *op, const GstClLayout *inputs,
    const GstClLayout *out, GPtrArray *variants)
{
  guint count = 1;
  const GstClLayout *layouts = inputs ? NULL : gst_cl_caps_get_layouts (&count);

  for (guint i = 0; op->code && i < count; i++) {
    GstClLayout alone[GST_CL_MAX_INPUTS] = { 0 };

    if (layouts)
      alone[0] = layouts[i];
    if (layouts && !gst_cl_op_check (op, alone, alone, NULL))
      continue;

    const gchar *variant = layouts ? op->klass->name_code (op, alone, alone)
                                   : op->klass->name_code (op, inputs, out);
    gst_cl_variants_add (variants, variant);
    gst_cl_variant_unref (variant);
  }
}

gboolean
gst_cl_scope_has_rectangle (const GstClScope *scope)
{
  return scope->x || scope->y || scope->width || scope->height;
}

gboolean
gst_cl_op_has_region (const GstClOp *op)
{
  return gst_cl_scope_has_rectangle (&op->scope) || op->scope.labels ||
      op->scope.inverted;
}

void
gst_cl_warn (
    GstStructure *warnings, const gchar *property, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  gst_structure_set (warnings, property, G_TYPE_STRING, text, NULL);
}
