/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A wide Gaussian on bytes, as a constant and a few sliding cosines. */

#include "gstclbody.h"
#include "gstclcosines.h"

#include <math.h>

/* Rounding errors build up along a slide, and stay within this for these. */
#define DRIFT 0.03
#define LONGEST_TILE 8192
#define LONGEST_STRIP 2560

/* Below these, each kind of device is faster tap by tap. */
#define CPU_MIN_RADIUS 4
#define GPU_MIN_RADIUS 48
/* Each slide starts a window's width early, so there are only enough of them to
 * keep a GPU busy: these work-groups for each compute unit. */
#define GPU_GROUPS 4
#define GPU_STRIP 128

static const gchar *
name_variant (const gchar *file, const gchar *words)
{
  return gst_cl_variant_name (file, sizeof (KernelCosines), "%s", words);
}

#define CPU_KERNEL name_variant ("convolve/cosines-cpu.cl", "SRC_BITS=8")
#define DOWN_KERNEL name_variant ("convolve/cosines-down-gpu.cl", "SRC_BITS=8")

static const gchar *
name_across (const GstClDevice *device, const GstClPlaneKind *kind, guint steps)
{
  return gst_cl_variant_name ("convolve/cosines-across-gpu.cl",
      sizeof (KernelCosines), "%s FINISH_STEPS=%u",
      gst_cl_window_literals (device, kind), gst_cl_finish_widen_steps (steps));
}

static void
list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  if (kind->bits == 8 && device->cpu_variants) {
    gst_cl_variants_add (variants, CPU_KERNEL);
  } else if (kind->bits == 8) {
    gst_cl_variants_add (variants, DOWN_KERNEL);
    gst_cl_variants_add (variants, name_across (device, kind, 0));
    gst_cl_variants_add (variants, name_across (device, kind, FINISH_STRENGTH));
  }
}

/* It takes its borders from the columns that it has summed. */
static gboolean
launch_on_cpu (GstClPass *pass, const KernelCosines *settings)
{
  const KernelPass *area = &pass->kernel;
  const gint width = gst_cl_pass_count_samples (pass);
  const gint tile = GST_ROUND_UP_64 (
      gst_cl_divide_up (width, gst_cl_divide_up (width, LONGEST_TILE)));
  const gint rows = area->y1 - area->y0;
  const gint tallest =
      MIN (gst_cl_pass_fit_strip (pass, tile, 1), LONGEST_STRIP);
  const gint strip = GST_ROUND_UP_N (
      gst_cl_divide_up (rows, gst_cl_divide_up (rows, tallest)), COSINE_BAND);

  if (area->inner < CACHE_LINE ||
      area->inner != pass->image->layout.planes[pass->plane].samples ||
      (area->border == BORDER_WRAP && area->left + CACHE_LINE > area->inner))
    return FALSE;

  GstClLaunch *launch =
      GST_CL_BODY_LAUNCH (pass, "cosines", CPU_KERNEL, *settings);
  const gsize line = COSINE_LINE (tile, area->left);
  gst_cl_launch_by_tiles (launch, tile, strip);
  launch->scratch = gst_cl_plan_add_buffer (pass->plan, "scratch",
      COSINE_ROOM (line) * gst_cl_divide_up (width, tile) *
          gst_cl_divide_up (rows, strip));
  return TRUE;
}

static gboolean
launch_on_gpu (GstClPass *pass, KernelCosines *settings)
{
  const GstClDevice *device = pass->plan->device;
  const KernelPass *area = &pass->kernel;
  const gint rows = area->y1 - area->y0;
  GstClPass down = *pass;

  down.kernel.x0 =
      (gst_cl_first_sample (device, area) - area->left) & -GPU_BLOCK;
  down.kernel.x1 = GST_ROUND_UP_16 (area->x1) + GST_ROUND_UP_4 (area->right);
  settings->first_column = down.kernel.x0;
  settings->columns = down.kernel.x1 - down.kernel.x0;

  const gsize size = sizeof (cl_short) * settings->columns *
      GST_ROUND_UP_N (rows, COSINE_GPU_BAND);
  if (size > device->max_allocation / 2)
    return FALSE;

  const gint strip =
      gst_cl_pass_fit_strip (&down, 4 * (gint) device->group_size, GPU_GROUPS);
  down.target = gst_cl_plan_add_buffer (pass->plan, "scratch", size);
  GstClLaunch *launch =
      GST_CL_PASS_LAUNCH (&down, "cosines down", DOWN_KERNEL, *settings);
  gst_cl_launch_by_runs (launch, pass->plan, 4,
      GST_ROUND_UP_N (MIN (strip, LONGEST_STRIP), COSINE_GPU_BAND));

  const gint tiles =
      gst_cl_divide_up ((gint64) GPU_GROUPS * device->compute_units,
          gst_cl_divide_up (rows, GPU_STRIP));
  const gint tile = gst_cl_divide_up (gst_cl_pass_count_samples (pass), tiles);
  launch = GST_CL_BODY_LAUNCH (pass, "cosines across",
      name_across (device, &pass->kind, settings->finish.steps), *settings);
  gst_cl_launch_by_tiles (
      launch, GST_ROUND_UP_32 (MIN (tile, LONGEST_TILE)), GPU_STRIP);
  launch->scratch = down.target;
  return TRUE;
}

static gboolean
launch (const GstClConvolution *self, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const gint radius = taps->reach.right;
  const gdouble total = self->finish.total - self->finish.centre;
  KernelCosines settings = { 0 };

  if (pass->kind.bits != 8 || taps->sigma == 0 ||
      radius < (GST_CL_PASS_IS_ON_CPU (pass) ? CPU_MIN_RADIUS : GPU_MIN_RADIUS))
    return FALSE;

  GstClSums sums = gst_cl_convolution_get_sums (self, pass, GST_CL_SUMS_FLOATS,
      (GST_CL_PASS_IS_ON_CPU (pass) ? 1 : SMOOTH_UNIT) / total);
  const gdouble axis_error =
      G_MAXUINT8 * gst_cl_cosines_fit (taps, &settings).plain +
      0.5 / SMOOTH_UNIT;
  sums.error = (2 * axis_error + DRIFT) * fabs (total);
  if (!gst_cl_finish_fit (&self->finish, &sums, pass, &settings.finish))
    return FALSE;

  gst_cl_pass_add_borders (pass, &taps->reach, self->border);
  return GST_CL_PASS_IS_ON_CPU (pass) ? launch_on_cpu (pass, &settings)
                                      : launch_on_gpu (pass, &settings);
}

const GstClBody gst_cl_cosines_body = { launch, list_variants };
