/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclop.h"

#include "gstcllevels.h"

gpointer
gst_cl_op_alloc (const GstClOpClass *klass, gsize size)
{
  GstClOp *op = g_atomic_rc_box_alloc0 (size);

  op->klass = klass;
  op->doubts = gst_structure_new_empty ("doubts");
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
  gst_structure_free (op->doubts);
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

GPtrArray *
gst_cl_op_list_variants (
    const GstClOpClass *klass, const GstClDevice *device, const GstClLayout *in)
{
  GPtrArray *variants = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  guint count = 1;
  const GstClLayout *layouts = in ? in : gst_cl_caps_get_layouts (&count);

  for (guint i = 0; i < count; i++) {
    for (gint plane = 0; plane < layouts[i].n_planes; plane++) {
      const guint kind = gst_cl_kernels_classify_plane (&layouts[i], plane);

      if (!g_hash_table_add (seen, GUINT_TO_POINTER (kind)))
        continue;
      for (const GstClKernel *const *table = klass->kernels; *table; table++)
        gst_cl_kernels_list_variants (
            *table, device, &layouts[i], plane, variants);
      if (klass->launch)
        gst_cl_kernels_list_variants (
            gst_cl_levels_kernels, device, &layouts[i], plane, variants);
    }
  }
  return variants;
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
gst_cl_doubt (
    GstStructure *doubts, const gchar *property, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  gst_structure_set (doubts, property, G_TYPE_STRING, text, NULL);
}
