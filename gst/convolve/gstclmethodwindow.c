/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits a small matrix into the CPU's window kernels. */

#include "gstclmethod.h"

#include <math.h>

#define MAX_TAPS 128

enum
{
  BARE_3,
  SQUARE_3,
  DIAMOND_5,
  SQUARE_5,
  LIST,
};

#define KERNEL(defines, use) \
  { \
    "convolve/window-cpu.cl", defines, sizeof (KernelWindow), \
        (use) | GST_CL_BY_GRIDS \
  }

const GstClKernel gst_cl_window_kernels[] = {
  [BARE_3] = KERNEL ("-DRADIUS=1 -DCORNERS=1 -DEPILOGUE=EPILOGUE_NONE",
      GST_CL_CPU_8 | GST_CL_CPU_16),
  [SQUARE_3] = KERNEL (
      "-DRADIUS=1 -DCORNERS=1 -DEPILOGUE=EPILOGUE_MULTIPLY", GST_CL_CPU_8),
  [DIAMOND_5] = KERNEL (
      "-DRADIUS=2 -DCORNERS=0 -DEPILOGUE=EPILOGUE_MULTIPLY", GST_CL_CPU_8),
  [SQUARE_5] = KERNEL ("-DRADIUS=2 -DCORNERS=1 -DEPILOGUE=0", GST_CL_CPU_8),
  [LIST] = KERNEL ("", GST_CL_CPU),
  { NULL },
};

/* Puts the weights in the kernel's order, if @taps have a square's symmetry,
 * and returns the kernel for them. */
static gint
find_symmetry (const GstClTap *taps, guint count, cl_int weights[6])
{
  static const guint places[] = { 1, 4, 4, 4, 8, 4 };
  guint found[G_N_ELEMENTS (places)] = { 0 };

  for (const GstClTap *tap = taps; tap < taps + count; tap++) {
    const gint far = MAX (abs (tap->dx), abs (tap->dy));
    const gint ring = far * (far + 1) / 2 + MIN (abs (tap->dx), abs (tap->dy));

    if (far > 2 || (found[ring]++ && weights[ring] != tap->weight))
      return LIST;
    weights[ring] = (cl_int) tap->weight;
  }
  for (guint ring = 0; ring < G_N_ELEMENTS (places); ring++) {
    if (found[ring] && found[ring] != places[ring])
      return LIST;
  }
  if (found[4] || found[5])
    return SQUARE_5;
  return found[3] ? DIAMOND_5 : SQUARE_3;
}

/* Rewrites a signed epilogue as one multiplication, if that is still exact for
 * sums of @taps. Its multiplier is below a half, so small divisors are scaled.
 */
static gboolean
fit_multiplication (const GstClTap *taps, guint count, KernelWindow *settings)
{
  KernelBytes *epilogue = &settings->epilogue;
  const gint scale = epilogue->denominator < 3 ? 4 : 1;
  const gint divisor = epilogue->denominator * scale;
  const gint multiplier = gst_cl_divide_up (1 << 16, divisor);
  gdouble size = 0;

  for (guint i = 0; i < count; i++)
    size += fabs (taps[i].weight) * G_MAXUINT8;
  for (gint i = 0; i < 4; i++) {
    if ((size + abs (epilogue->add.s[i] + epilogue->bias)) * scale > G_MAXINT16)
      return FALSE;
  }
  if ((multiplier * divisor - (1 << 16)) * G_MAXUINT8 * divisor >= 1 << 16)
    return FALSE;

  epilogue->multiplier = multiplier;
  for (gint i = 0; i < 4; i++)
    epilogue->add.s[i] = (epilogue->add.s[i] + epilogue->bias) * scale;
  for (guint i = 0; i < G_N_ELEMENTS (settings->weights); i++)
    settings->weights[i] *= scale;
  return TRUE;
}

static gint
choose_for_bytes (const GstClTap *taps, guint count, KernelWindow *settings)
{
  const KernelBytes *epilogue = &settings->epilogue;
  const gint kernel = find_symmetry (taps, count, settings->weights);
  gboolean bare =
      epilogue->epilogue == EPILOGUE_SIGNED && !epilogue->multiplier;

  for (gint i = 0; i < 4; i++)
    bare &= epilogue->add.s[i] + epilogue->bias == 0;
  if (kernel == LIST || epilogue->epilogue == EPILOGUE_FLOATS)
    return LIST;
  if (kernel == SQUARE_3 && bare)
    return BARE_3;
  if (kernel != SQUARE_5 && epilogue->epilogue == EPILOGUE_SIGNED &&
      fit_multiplication (taps, count, settings))
    return kernel;
  return kernel == SQUARE_3 ? LIST : SQUARE_5;
}

static gint
compare_weights (gconstpointer a, gconstpointer b)
{
  const cl_int first = ((const KernelWindowTap *) a)->weight;
  const cl_int second = ((const KernelWindowTap *) b)->weight;

  return (first > second) - (first < second);
}

static KernelList
add_taps (GstClPlan *plan, const GstClTap *taps, guint count, gint above)
{
  g_autoptr (GArray) list =
      g_array_new (FALSE, FALSE, sizeof (KernelWindowTap));
  const gboolean floats = GST_CL_LAYOUT_IS_FLOAT (plan->in);

  for (const GstClTap *tap = taps; tap < taps + count; tap++) {
    KernelWindowTap item = { above + tap->dy, tap->dx, 0 };
    const gfloat weight = (gfloat) tap->weight;

    if (floats)
      memcpy (&item.weight, &weight, sizeof (weight));
    else
      item.weight = (cl_int) tap->weight;
    if (item.weight != 0)
      g_array_append_val (list, item);
  }

  if (!floats)
    g_array_sort (list, compare_weights);
  for (guint i = 1; !floats && i < list->len; i++) {
    KernelWindowTap *tap = &g_array_index (list, KernelWindowTap, i);

    if (tap[-1].weight == tap->weight)
      tap[-1].weight = 0;
  }
  return gst_cl_plan_add_list (plan, list);
}

gboolean
gst_cl_convolution_launch_taps (const GstClConvolution *self,
    const GstClTap *taps, guint count, GstClPlan *plan, GstClPass *pass,
    KernelWindow *settings)
{
  GstClReach reach = self->taps->reach;
  gint kernel = LIST;

  if (MAX (MAX (reach.left, reach.right), MAX (reach.above, reach.below)) >
      CPU_WINDOW_SIDE / 2)
    return FALSE;

  if (plan->in->bits == 8 && !pass->kernel.neutral)
    kernel = choose_for_bytes (taps, count, settings);
  else if (plan->in->bits == 16 &&
      find_symmetry (taps, count, settings->weights) == SQUARE_3)
    kernel = BARE_3;

  if (kernel == LIST) {
    settings->taps = add_taps (plan, taps, count, reach.above);
  } else {
    const gint radius = kernel <= SQUARE_3 ? 1 : 2;

    reach = (GstClReach){ radius, radius, radius, radius };
  }
  settings->step = (cl_int2){ { pass->steps[0], pass->steps[1] } };
  gst_cl_plan_add_borders (plan, pass, &reach, self->border);
  gst_cl_plan_launch_windows (
      plan, &gst_cl_window_kernels[kernel], pass, settings);
  return TRUE;
}

/* The sums are exact, and so is the quotient if floats can round it alone. */
static gboolean
fit_words (const GstClConvolution *self, const GstClPlan *plan,
    const GstClPass *pass, KernelBytes *epilogue)
{
  const GstClTaps *taps = self->taps;
  const gdouble top = gst_cl_layout_top (plan->in);
  const gdouble unit = 1 << plan->in->rotation;
  const gdouble offset = gst_cl_convolution_largest_offset (self);
  KernelConvolve rounding = gst_cl_convolution_settings (self, 1);
  gint exponent;

  gst_cl_convolution_skip_remainder (self, plan, &rounding);
  if (!taps->is_integer || top * unit > G_MAXUINT16 ||
      plan->out->rotation != plan->in->rotation ||
      taps->size * top >= GST_CL_FLOAT_INTEGERS ||
      taps->size * top * unit > G_MAXINT32)
    return FALSE;
  if (rounding.exact &&
      (frexp (self->divisor, &exponent) != 0.5 ||
          (taps->size * top + (offset + 1) * self->divisor) * 2 >=
              GST_CL_FLOAT_INTEGERS))
    return FALSE;
  if (!self->exact &&
      4 * MAX (self->strength, 1) *
              (taps->size * top / self->divisor + offset + top) >
          GST_CL_MAX_SUM_ERROR * GST_CL_FLOAT_INTEGERS)
    return FALSE;

  epilogue->keep = (gfloat) ((1 - self->strength) / unit);
  for (gint i = 0; i < 4; i++) {
    epilogue->flat.s[i] = (cl_int) (pass->kernel.zero.s[i] * taps->sum * unit);
    epilogue->gain.s[i] = (gfloat) (self->strength / self->divisor / unit);
    epilogue->offset.s[i] = (gfloat) (self->strength * rounding.offset.s[i]);
  }
  return TRUE;
}

gboolean
gst_cl_convolution_launch_window (
    const GstClConvolution *self, GstClPlan *plan, GstClPass *pass)
{
  const GArray *all = self->taps->all;
  const gboolean floats = GST_CL_LAYOUT_IS_FLOAT (plan->in);
  const gdouble scale = floats ? gst_cl_convolution_float_scale (self) : 1;
  KernelWindow settings = { .divisor = (gfloat) (self->divisor * scale),
    .epilogue.offset.s[0] = (gfloat) self->offset[0] };
  GstClTap taps[MAX_TAPS];

  if (!plan->device->cpu_variants || plan->in->bits == 8 ||
      plan->out->bits != plan->in->bits || pass->kernel.scatter ||
      pass->kernel.neutral || self->absolute || !all || all->len > MAX_TAPS ||
      (floats ? self->strength != 1
              : !fit_words (self, plan, pass, &settings.epilogue)))
    return FALSE;

  for (guint i = 0; i < all->len; i++) {
    taps[i] = *GST_CL_TAP (all, i);
    taps[i].weight *= scale;
  }
  return gst_cl_convolution_launch_taps (
      self, taps, all->len, plan, pass, &settings);
}
