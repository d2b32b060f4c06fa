/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclop.h"

gpointer
gst_cl_op_alloc (const GstClOpClass *klass, gsize size)
{
  GstClOp *op = g_atomic_rc_box_alloc0 (size);

  op->klass = klass;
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
  g_free (op->scope.label);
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

gboolean
gst_cl_op_has_region (const GstClOp *op)
{
  const GstClScope *scope = &op->scope;

  return scope->x || scope->y || scope->width || scope->height || scope->label;
}
