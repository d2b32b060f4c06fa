/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Any matrix, as a list of its taps. */

#include "gstclbody.h"

#include <math.h>

/* Up to this many taps, 16-bit sums beat the separable bodies. */
#define FEW_WORD_TAPS 25

static const gchar *
name_variant (const GstClPlaneKind *kind, gint sum, gboolean weighted)
{
  return gst_cl_variant_name ("convolve/taps.cl", sizeof (KernelTaps),
      "SRC_BITS=%d SUM=%d%s", kind->bits, sum,
      gst_cl_alpha_get_words (kind, weighted));
}

static gint
compare_weights (gconstpointer a, gconstpointer b)
{
  const cl_long first = ((const KernelTap *) a)->whole;
  const cl_long second = ((const KernelTap *) b)->whole;

  return (first > second) - (first < second);
}

static KernelList
add_taps (GstClPlan *plan, const GstClTaps *taps, const GstClSums *sums)
{
  const guint count = taps->all->len;
  g_autoptr (GArray) list =
      g_array_set_size (g_array_new (FALSE, TRUE, sizeof (KernelTap)), count);
  KernelTap *items = (KernelTap *) list->data;

  for (guint i = 0; i < count; i++) {
    const GstClTap *tap = GST_CL_TAP (taps->all, i);
    const gdouble weight = tap->weight * sums->unit;

    items[i].whole = sums->type == GST_CL_SUMS_FLOATS ? 0 : llrint (weight);
    items[i].weight = (gfloat) weight;
    items[i].dx = tap->dx;
    items[i].row = taps->reach.above + tap->dy;
  }

  g_array_sort (list, compare_weights);
  for (guint i = 0; i < count; i++)
    items[i].ends_group =
        i + 1 == count || items[i + 1].whole != items[i].whole;
  return gst_cl_plan_add_list (plan, list);
}

static gboolean
launch_sums (const GstClConvolution *self, GstClPass *pass,
    const GstClSums *sums, gint sum, const gchar *body)
{
  KernelTaps settings;

  if (!gst_cl_finish_fit (&self->finish, sums, pass, &settings.finish))
    return FALSE;

  settings.taps = add_taps (pass->plan, self->taps, sums);
  gst_cl_pass_add_borders (pass, &self->taps->reach, self->border);
  gst_cl_launch_by_spans (
      GST_CL_BODY_LAUNCH (pass, body,
          name_variant (&pass->kind, sum, self->weighted), settings),
      pass->plan, 1);
  return TRUE;
}

static gboolean
launch_words (const GstClConvolution *self, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const GstClSums sums = gst_cl_convolution_get_sums (
      self, pass, GST_CL_SUMS_WORDS, taps->denominator);

  return pass->kind.bits == 8 && GST_CL_PASS_IS_ON_CPU (pass) &&
      taps->denominator && (!taps->row || taps->all->len <= FEW_WORD_TAPS) &&
      launch_sums (self, pass, &sums, SUM_HALVES, "taps in words");
}

static void
list_word_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  if (kind->bits == 8 && device->cpu_variants)
    gst_cl_variants_add (variants, name_variant (kind, SUM_HALVES, FALSE));
}

static gboolean
launch (const GstClConvolution *self, GstClPass *pass)
{
  GstClConvolution whole = *self;

  /* The list has it already. */
  whole.finish.centre = 0;

  const GstClSums floats =
      gst_cl_convolution_sum_floats (&whole, pass, self->taps->all->len);
  if (self->weighted)
    return launch_sums (&whole, pass, &floats, SUM_FLOATS, "taps by alpha");

  const GstClSums longs = gst_cl_convolution_sum_longs (&whole, pass);
  return launch_sums (&whole, pass, &floats, SUM_FLOATS, "taps in floats") ||
      launch_sums (&whole, pass, &longs, SUM_LONGS, "taps in longs");
}

static void
list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  gst_cl_variants_add (variants, name_variant (kind, SUM_FLOATS, FALSE));
  if (kind->bits < 32)
    gst_cl_variants_add (variants, name_variant (kind, SUM_LONGS, FALSE));
  if (gst_cl_alpha_suits_bodies (kind))
    gst_cl_variants_add (variants, name_variant (kind, SUM_FLOATS, TRUE));
}

const GstClBody gst_cl_word_taps_body = { launch_words, list_word_variants };
const GstClBody gst_cl_taps_body = { launch, list_variants };
