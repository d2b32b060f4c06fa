/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A matrix of equal taps, at a cost that hardly depends on its size. */

#include "gstclbody.h"
#include "gstclmatrix.h"

#include <math.h>

/* Floats in a box up to this width plus height are faster as a separable
 * matrix. */
#define SMALL_FLOAT_BOX 14
#define CPU_TILE 2048
/* The borders beside each row of a sliding tile are summed again. */
#define SLIDING_TILE 4096
/* A GPU's strips of running sums, which each start by summing a whole box. */
#define GPU_COLUMN_STRIP 32
#define MIN_TILE 128
/* More than the longest row of column sums. */
#define MIN_SCRATCH_BYTES (1 << 20)
/* Smaller bands leave most of a GPU idle. */
#define GPU_SCRATCH_BYTES (192 << 20)

/* Sums of bytes times their alpha have 32 bits. */
G_STATIC_ASSERT (GST_CL_MATRIX_MAX_SIDE <= G_MAXUINT16 / G_MAXUINT8);

#define VARIANT(file, bits) \
  gst_cl_variant_name ( \
      "convolve/" file, sizeof (KernelBox), "SRC_BITS=%d", bits)

static const gchar *
sliding_variant (const GstClPlaneKind *kind, guint steps, gboolean weighted)
{
  return gst_cl_variant_name ("convolve/box-cpu.cl", sizeof (KernelBox),
      "SRC_BITS=%d FINISH_STEPS=%u%s", kind->bits,
      gst_cl_finish_widen_steps (weighted ? FINISH_STRENGTH : steps),
      gst_cl_alpha_get_words (kind, weighted));
}

static gboolean
slides (const GstClDevice *device, const GstClPlaneKind *kind)
{
  return device->cpu_variants && kind->bits < 32;
}

static void
list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  if (slides (device, kind)) {
    gst_cl_variants_add (variants, sliding_variant (kind, 0, FALSE));
    gst_cl_variants_add (
        variants, sliding_variant (kind, FINISH_STRENGTH, FALSE));
    if (gst_cl_alpha_suits_bodies (kind))
      gst_cl_variants_add (variants, sliding_variant (kind, 0, TRUE));
  } else {
    gst_cl_variants_add (variants, VARIANT ("box-down.cl", kind->bits));
    gst_cl_variants_add (variants, VARIANT ("box-across.cl", kind->bits));
  }
}

static void
launch_sliding (
    const GstClConvolution *self, GstClPass *pass, const KernelBox *settings)
{
  GstClReach reach = self->taps->reach;

  /* A sum is a difference from the prefix sums just before the box. */
  reach.left += 2;
  gst_cl_pass_add_borders (pass, &reach, self->border);

  const gint tile = gst_cl_pass_fit_tile (pass, BOX_CPU_LINE, SLIDING_TILE, 8);
  gst_cl_launch_by_tiles (
      GST_CL_BODY_LAUNCH (pass,
          self->weighted ? "sliding box by alpha" : "sliding box",
          sliding_variant (&pass->kind, settings->finish.steps, self->weighted),
          *settings),
      tile, gst_cl_pass_fit_strip (pass, tile, 2));
}

static gint64
limit_scratch (const GstClPass *pass)
{
  const gint64 wanted = GST_CL_PASS_IS_ON_CPU (pass)
      ? 0
      : (gint64) MIN (pass->plan->device->max_allocation, GPU_SCRATCH_BYTES);

  return MAX (
      MAX (wanted, MIN_SCRATCH_BYTES), (gint64) pass->image->layout.size);
}

/* In bands of rows whose sums fit the scratch buffer. */
static void
launch_in_two_steps (
    const GstClConvolution *self, GstClPass *pass, KernelBox *settings)
{
  const GstClDevice *device = pass->plan->device;
  const KernelPass *area = &pass->kernel;
  const gint bits = pass->kind.bits;

  gst_cl_pass_add_borders (pass, &self->taps->reach, self->border);

  const gint tile = gst_cl_pass_fit_tile (
      pass, gst_cl_body_line_entries (device) / 2, CPU_TILE, 4);
  const gint entries = area->left + area->right +
      GST_ROUND_UP_N (gst_cl_pass_count_samples (pass),
          TILE_ALIGNMENT (device->cpu_variants));
  const gint64 row_bytes = (gint64) entries * 4;
  const gint64 room = limit_scratch (pass);
  const gint rows = area->y1 - area->y0;
  const gint band =
      gst_cl_divide_up (rows, gst_cl_divide_up (rows, room / row_bytes));
  const gint scratch =
      gst_cl_plan_add_buffer (pass->plan, "scratch", band * row_bytes);
  const gint strip =
      bits == 32 ? area->above + 1 + area->below : GPU_COLUMN_STRIP;
  GstClPass down = *pass, across = *pass;

  settings->scratch_row = entries;
  down.kernel.x0 = gst_cl_first_sample (device, area) - area->left;
  down.kernel.x1 = down.kernel.x0 + entries;
  down.target = scratch;

  for (gint y = area->y0; y < area->y1; y += band) {
    down.kernel.y0 = across.kernel.y0 = y;
    down.kernel.y1 = across.kernel.y1 = MIN (y + band, area->y1);

    GstClLaunch *launch = GST_CL_PASS_LAUNCH (
        &down, "box down", VARIANT ("box-down.cl", bits), *settings);
    if (device->cpu_variants)
      gst_cl_launch_by_tiles (launch, BOX_CPU_TILE, strip);
    else
      gst_cl_launch_by_blocks (launch, pass->plan, strip);

    launch = GST_CL_BODY_LAUNCH (
        &across, "box across", VARIANT ("box-across.cl", bits), *settings);
    gst_cl_launch_by_tiles (launch, tile, 1);
    launch->scratch = scratch;
  }
}

/* Integer kernels sum the samples themselves, as if each tap were 1. */
gboolean
gst_cl_box_fit (
    const GstClConvolution *self, const GstClPass *pass, KernelBox *settings)
{
  const GstClReach *reach = &self->taps->reach;
  const gint width = reach->left + 1 + reach->right;
  const gint height = reach->above + 1 + reach->below;
  const gdouble tap = self->taps->sum / (width * height);
  const gboolean floats = pass->kind.bits == 32;

  if (!self->taps->is_box || width * height <= GST_CL_FEW_TAPS ||
      (floats && width + height <= SMALL_FLOAT_BOX))
    return FALSE;

  const GstClSums sums = floats
      ? gst_cl_convolution_sum_floats (self, pass, 0)
      : gst_cl_convolution_get_sums (self, pass, GST_CL_SUMS_INTS, 1 / tap);
  *settings = (KernelBox){ .left = reach->left,
    .right = reach->right,
    .weight = (gfloat) (tap * sums.unit) };
  return gst_cl_finish_fit (&self->finish, &sums, pass, &settings->finish);
}

static gboolean
launch (const GstClConvolution *self, GstClPass *pass)
{
  const GstClDevice *device = pass->plan->device;
  const gint step = MAX (pass->kind.steps[0], pass->kind.steps[1]);
  KernelBox settings;

  /* With little local memory, two lines may not hold a wide box and a tile. */
  if (!gst_cl_box_fit (self, pass, &settings) ||
      (settings.left + 1 + settings.right) * step + MIN_TILE >
          gst_cl_body_line_entries (device) / 2)
    return FALSE;

  if (slides (device, &pass->kind))
    launch_sliding (self, pass, &settings);
  else if (self->weighted)
    return FALSE;
  else
    launch_in_two_steps (self, pass, &settings);
  return TRUE;
}

const GstClBody gst_cl_box_body = { launch, list_variants };
