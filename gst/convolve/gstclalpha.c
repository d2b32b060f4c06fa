/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A mean in which each colour counts by its alpha. Unless one body can do it
 * all, a step multiplies, a body for floats sums the products and the alphas,
 * and another step divides. */

#include "gstclbody.h"
#include "gstclrestarts.h"

#include <math.h>

/* Past this width plus height, three steps are faster if their body slides, as
 * a box's does, and a Gaussian's on a CPU. */
#define MAX_SIDES_IN_ONE_STEP 64

gboolean
gst_cl_alpha_suits_bodies (const GstClPlaneKind *kind)
{
  return kind->bits == 8 && kind->alpha >= GST_CL_ALPHA_FIRST;
}

const gchar *
gst_cl_alpha_get_words (const GstClPlaneKind *kind, gboolean weighted)
{
  if (!weighted)
    return "";
  return kind->alpha == GST_CL_ALPHA_FIRST
      ? " ALPHA=0 pass.step.x=4 pass.step.y=4"
      : " ALPHA=3 pass.step.x=4 pass.step.y=4";
}

static gboolean
launch_in_one_step (const GstClConvolution *self, const GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const GstClConvolution mean = { taps, self->finish, self->border,
    .weighted = TRUE };

  if (!gst_cl_alpha_suits_bodies (&pass->kind))
    return FALSE;
  if (gst_cl_body_try (&gst_cl_box_body, &mean, pass))
    return TRUE;
  if (taps->row &&
      (taps->is_box || (taps->sigma > 0 && GST_CL_PASS_IS_ON_CPU (pass))) &&
      taps->row->len + taps->column->len > MAX_SIDES_IN_ONE_STEP)
    return FALSE;
  return gst_cl_body_try (&gst_cl_separable_body, &mean, pass) ||
      (taps->all && gst_cl_body_try (&gst_cl_taps_body, &mean, pass));
}

static const gchar *
name_variant (gint bits, gboolean after)
{
  return gst_cl_variant_name ("convolve/alpha.cl", sizeof (KernelAlpha),
      "SRC_BITS=%d AFTER=%d", bits, after);
}

void
gst_cl_alpha_list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  const GstClPlaneKind floats = { .bits = 32, .steps = { 1, 1 } };

  gst_cl_variants_add (variants, name_variant (kind->bits, FALSE));
  gst_cl_variants_add (variants, name_variant (kind->bits, TRUE));
  gst_cl_convolution_list_variants (device, &floats, variants);
  if (device->cpu_variants)
    gst_cl_variants_add (variants, gst_cl_restarts_variant ());
}

/* For all the rows that the body reads. */
static void
launch_products (const GstClConvolution *self, const GstClPass *pass,
    const KernelAlpha *settings, gint alphas, gint products)
{
  const GstClReach *reach = &self->taps->reach;
  const gint rows = self->border == BORDER_WRAP
      ? pass->kernel.rows
      : MAX (reach->above, reach->below);
  GstClPass before = *pass;

  before.target = products;
  before.kernel.x0 = 0;
  before.kernel.x1 = pass->kernel.inner;
  before.kernel.y0 = MAX (pass->kernel.y0 - rows, 0);
  before.kernel.y1 = MIN (pass->kernel.y1 + rows, pass->kernel.rows);

  GstClLaunch *launch = GST_CL_PASS_LAUNCH (
      &before, "times alpha", name_variant (pass->kind.bits, FALSE), *settings);
  launch->sources[1] = alphas;
  gst_cl_launch_by_runs (launch, pass->plan, 4, 2);
}

/* FALSE unless they suit the taps and keep @finish's accuracy. */
static gboolean
fit_restarts (const GstClTaps *taps, const GstClFinish *finish,
    const GstClPass *pass, KernelCosines *cosines)
{
  GstClSums means = { GST_CL_SUMS_FLOATS, .unit = 1 };
  KernelFinish unused;

  if (!GST_CL_PASS_IS_ON_CPU (pass) || pass->kind.bits == 32 ||
      !gst_cl_restarts_fit (taps, cosines, &means.error))
    return FALSE;
  means.error *= pass->kernel.top * fabs (finish->total);
  return gst_cl_finish_fit (finish, &means, pass, &unused);
}

/* Only the taps' proportions count. @restarts is NULL for a body. */
static void
launch_sums (const GstClConvolution *self, const GstClPass *pass,
    const KernelAlpha *settings, const KernelCosines *restarts, gint products,
    gint sums)
{
  const GstClConvolution mean = { self->taps,
    { .total = self->taps->sum, .divisor = self->taps->sum, .strength = 1 },
    .border = self->border };
  GstClPass floats = *pass;
  KernelPass *kernel = &floats.kernel;

  floats.kind.bits = 32;
  floats.source = products;
  floats.target = sums;
  kernel->zero = (cl_float4){ { 0 } };
  kernel->selected = G_MAXUINT;
  kernel->neutral = kernel->merges = kernel->top = 0;
  kernel->src_stride = kernel->dst_stride =
      settings->pitch * (cl_long) sizeof (cl_float);
  for (gint weights = FALSE; weights <= (settings->alpha_lane < 0); weights++) {
    kernel->src_offset = kernel->dst_offset =
        weights * settings->weights_offset * (cl_long) sizeof (cl_float);
    if (restarts)
      gst_cl_restarts_launch (&floats, restarts, self->border);
    else
      gst_cl_convolution_launch (&mean, &floats);
  }
}

/* Filters the @alphas, which floats would not round exactly. Returns the pass
 * for the other lanes, whose source has those results. */
static GstClPass
launch_alphas (
    const GstClConvolution *self, const GstClPass *pass, guint alphas)
{
  const cl_long stride = GST_ROUND_UP_N (
      (cl_long) pass->kernel.inner * pass->kind.bits / 8, CACHE_LINE);
  GstClPass first = *pass, rest = *pass;

  first.target = rest.source =
      gst_cl_plan_add_buffer (pass->plan, "alphas", stride * pass->kernel.rows);
  first.kernel.dst_offset = rest.kernel.src_offset = 0;
  first.kernel.dst_stride = rest.kernel.src_stride = stride;
  first.kernel.selected = alphas;
  rest.kernel.selected &= ~alphas;
  gst_cl_convolution_launch (self, &first);
  return rest;
}

void
gst_cl_convolution_launch_weighted (
    const GstClConvolution *self, const GstClPass *pass)
{
  const GstClLayout *layout = &pass->image->layout;
  const GstClGrid *grid = &pass->grid;
  gint plane, lane;

  gst_cl_layout_find (layout, GST_CL_COMPONENT_ALPHA, &plane, &lane);

  /* A bit for the first lane of each pixel. */
  const guint firsts = G_MAXUINT / ((1U << layout->planes[plane].period) - 1);
  const guint alphas =
      plane == pass->plane ? pass->kernel.selected & firsts << lane : 0;
  if (alphas == pass->kernel.selected) {
    gst_cl_convolution_launch (self, pass);
    return;
  }
  if (launch_in_one_step (self, pass))
    return;

  const gint64 stride = layout->placement.stride[plane];
  KernelAlpha settings = {
    .alpha_offset = layout->placement.offset[plane] + grid->field * stride,
    .alpha_stride = stride * grid->fields,
    .pitch = GST_CL_FLOAT_PITCH (pass->kernel.inner),
    .alpha_lane = plane == pass->plane ? lane : -1,
    .period = layout->planes[pass->plane].period,
    .x_shift = grid->x_shift,
    .y_shift = grid->y_shift,
    .alpha_rows = MAX (
        (layout->height - grid->field + grid->fields - 1) / grid->fields, 1),
    .total = (gfloat) (self->taps->sum / self->finish.divisor),
  };
  GstClFinish finish = self->finish;

  /* There is no wider type to turn to, so this takes what floats give. */
  finish.total = settings.total;
  finish.divisor = 1;
  finish.exact = FALSE;
  gst_cl_finish_fit (&finish, &(GstClSums){ GST_CL_SUMS_FLOATS, .unit = 1 },
      pass, &settings.finish);

  settings.weights_offset = (cl_long) settings.pitch * pass->kernel.rows;
  const gsize size = sizeof (cl_float) * settings.weights_offset *
      (plane == pass->plane ? 1 : 2);
  const gint products = gst_cl_plan_add_buffer (pass->plan, "products", size);
  KernelCosines cosines = { 0 };
  const gboolean restarts = fit_restarts (self->taps, &finish, pass, &cosines);
  const gint sums =
      restarts ? products : gst_cl_plan_add_buffer (pass->plan, "sums", size);

  launch_products (
      self, pass, &settings, pass->image->buffers[plane], products);
  launch_sums (
      self, pass, &settings, restarts ? &cosines : NULL, products, sums);

  const GstClPass rest =
      alphas && self->finish.exact ? launch_alphas (self, pass, alphas) : *pass;
  GstClLaunch *launch = GST_CL_BODY_LAUNCH (
      &rest, "over alpha", name_variant (pass->kind.bits, TRUE), settings);
  launch->sources[1] = sums;
  gst_cl_launch_by_blocks (launch, pass->plan, 2);
}
