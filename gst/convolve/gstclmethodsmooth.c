/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits a separable, symmetric matrix into the CPU's fixed-point kernel. */

#include "gstclmethod.h"

#include <math.h>

#define WEIGHT_UNIT 65536.0

const GstClKernel gst_cl_smooth_kernels[] = {
  { "convolve/smooth-cpu.cl", "", sizeof (KernelBytes), GST_CL_CPU_8 },
  { NULL },
};

/* One axis: the taps from the centre outwards, as shares of their sum. */
typedef struct
{
  GArray *taps; /* GstClSampleTaps */
  gdouble sum;
  gdouble error; /* the most that it adds to a result, in codes */
} Axis;

static void
axis_clear (Axis *axis)
{
  g_clear_pointer (&axis->taps, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Axis, axis_clear)

/* The kernel adds the two samples of a tap, and multiplies the sum by @gain
 * times its weight. FALSE unless @list is symmetric and of one sign. */
static gboolean
fold (const GArray *list, const GstClPass *pass, gdouble gain, Axis *axis)
{
  g_autoptr (GArray) half = g_array_new (FALSE, FALSE, sizeof (GstClTap));

  axis->sum =
      copysign (gst_cl_tap_list_size (list), GST_CL_TAP (list, 0)->weight);
  for (guint i = list->len / 2; i < list->len; i++) {
    GstClTap tap = *GST_CL_TAP (list, i);
    const GstClTap *mirror = GST_CL_TAP (list, list->len - 1 - i);
    const gdouble share = tap.weight / axis->sum / (tap.dx || tap.dy ? 1 : 2);

    if (mirror->dx != -tap.dx || mirror->dy != -tap.dy ||
        mirror->weight != tap.weight || share < 0)
      return FALSE;

    tap.weight = MIN (rint (share * gain * WEIGHT_UNIT), G_MAXUINT16);
    axis->error +=
        2 * G_MAXUINT8 * fabs (tap.weight / gain / WEIGHT_UNIT - share);
    g_array_append_val (half, tap);
  }

  axis->taps = gst_cl_sample_taps (half, pass, 1);
  /* Rounding down loses up to a step a product; the kernel adds half back. */
  axis->error += (axis->taps->len + 1.0) / 2 / SMOOTH_UNIT;
  return axis->taps->len <= CPU_BYTE_PAIRS;
}

/* The kernel takes whole runs, and borders from its own line of sums. */
static gboolean
suits_kernel (
    const GstClConvolution *self, const GstClPlan *plan, const GstClPass *pass)
{
  const KernelPass *area = &pass->kernel;
  const gboolean whole_rows = area->x0 == 0 && area->x1 == area->inner;

  return plan->device->cpu_variants && gst_cl_plan_is_bytewise (plan, pass) &&
      !area->neutral && (area->x0 | area->x1 | area->inner) % 4 == 0 &&
      area->x1 - area->x0 >= CPU_BYTES && area->inner <= SMOOTH_ROW &&
      area->inner == plan->in->planes[pass->src_plane].samples &&
      self->taps->reach.right <= CPU_BYTE_PAIRS &&
      (whole_rows || self->border != BORDER_WRAP);
}

/* A plain blur needs only a rounding shift. */
static void
shorten_epilogue (KernelBytes *bytes)
{
  gboolean plain = !bytes->absolute && bytes->keep == 0;

  for (gint i = 0; i < 4; i++)
    plain &= bytes->gain.s[i] * SMOOTH_UNIT == 1 &&
        bytes->offset.s[i] * SMOOTH_UNIT == (gfloat) bytes->flat.s[i];
  if (!plain)
    return;

  bytes->epilogue = EPILOGUE_SIGNED;
  bytes->multiplier = (G_MAXUINT16 + 1) / SMOOTH_UNIT;
  for (gint i = 0; i < 4; i++)
    bytes->add.s[i] = SMOOTH_UNIT / 2;
}

gboolean
gst_cl_convolution_launch_smooth (
    const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  KernelBytes settings = { .absolute = self->absolute };
  KernelBytes *bytes = &settings;
  g_auto (Axis) down = { 0 };
  g_auto (Axis) across = { 0 };

  /* Going down, a pair of bytes comes to only half the scale of the sums. */
  if (self->exact || !suits_kernel (self, plan, pass) ||
      (self->absolute && (taps->centre != 0 || taps->sum < 0)) ||
      !fold (taps->column, pass, 2, &down) ||
      !fold (taps->row, pass, 1, &across))
    return FALSE;

  const gdouble total = down.sum * across.sum;
  gdouble error = down.error + across.error;
  /* Black rows are products of their own. */
  if (self->border == BORDER_CONSTANT)
    error += (gdouble) down.taps->len / SMOOTH_UNIT;
  /* The first test keeps the sums, with their errors, inside a short. */
  if (error > GST_CL_MAX_SUM_ERROR ||
      error * fabs (total) * self->strength / self->divisor >
          GST_CL_MAX_SUM_ERROR ||
      !gst_cl_convolution_end_in_floats (
          self, pass, total / SMOOTH_UNIT, taps->centre, bytes))
    return FALSE;

  for (gint i = 0; i < 4; i++)
    bytes->flat.s[i] = (cl_int) pass->kernel.zero.s[i] * SMOOTH_UNIT;
  shorten_epilogue (bytes);
  bytes->down = gst_cl_add_integer_taps (plan, g_steal_pointer (&down.taps));
  bytes->across =
      gst_cl_add_integer_taps (plan, g_steal_pointer (&across.taps));
  gst_cl_plan_add_borders (plan, pass, &taps->reach, self->border);
  gst_cl_plan_launch_bytes (plan, gst_cl_smooth_kernels, pass, &settings);
  return TRUE;
}
