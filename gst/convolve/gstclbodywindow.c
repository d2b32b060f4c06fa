/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Integer matrices of up to 5x5, on integers. */

#include "gstclbody.h"
#include "plan/gstclplanes.h"

#include <math.h>

#define MIDDLE (WINDOW_SIDE / 2)

/* Which taps are compiled in, row by row: 0, + and - are 0, 1 and -1, and ? is
 * an argument. With a free centre, the middle tap may be anything too. */
typedef struct
{
  const gchar *name, *taps;
  gboolean free_centre;
  gboolean paired; /* a CPU takes a tap and its opposite in a row together */
} Pattern;

/* The first ones are those of the built-in effects. */
static const Pattern patterns[] = {
  { "centre-surround 3x3 window", .taps = "---------", .free_centre = TRUE },
  { "box 3x3 window", .taps = "+++++++++" },
  { "diagonal 3x3 window", .taps = "--0-0+0++" },
  { "top-down 3x3 window", .taps = "-?-000+?+" },
  { "left-right 3x3 window", .taps = "-0+?0?-0+" },
  { "paired 3x3 window", .taps = "?????????", .paired = TRUE },
  { "3x3 window", .taps = "?????????" },
  { "flat diamond window", .taps = "00+000+++0+++++0+++000+00" },
  { "paired 5x5 window", .taps = "?????????????????????????", .paired = TRUE },
  { "5x5 window", .taps = "?????????????????????????" },
};

static gint
get_radius (const Pattern *pattern)
{
  return strlen (pattern->taps) == 9 ? 1 : 2;
}

static gchar
get_symbol (const Pattern *pattern, gint dx, gint dy)
{
  const gint radius = get_radius (pattern);

  return ABS (dx) > radius || ABS (dy) > radius
      ? '0'
      : pattern->taps[(radius + dy) * (2 * radius + 1) + radius + dx];
}

static gint
get_value (gchar symbol)
{
  return (symbol == '+') - (symbol == '-');
}

/* A bit for each tap that has it. */
static guint
find_symbol (const Pattern *pattern, gchar symbol)
{
  guint mask = 0;

  for (guint i = 0; pattern->taps[i]; i++)
    mask |= (guint) (pattern->taps[i] == symbol) << i;
  return mask;
}

/* Rare cases get no patterns of their own: negative taps on two grids, as they
 * leave chroma alone unless it is asked for, a CPU's bytes that finish in
 * floats, and a GPU's with a step that does not merge. */
static gboolean
suits (const Pattern *pattern, const GstClDevice *device,
    const GstClPlaneKind *kind, guint steps)
{
  const gboolean in_words = (steps & FINISH_IN_WORDS) != 0,
                 is_cpu = device->cpu_variants;
  const gboolean fits_grids =
      kind->steps[0] == kind->steps[1] || !strchr (pattern->taps, '-');

  if (pattern->paired)
    return is_cpu && in_words && kind->bits == 8 &&
        kind->steps[0] == kind->steps[1];
  if (kind->bits != 8)
    return is_cpu && kind->bits == 16 && !in_words && fits_grids;
  if (in_words)
    return is_cpu && fits_grids;
  return pattern->taps[0] == '?' ||
      (!is_cpu && !(steps & ~FINISH_MERGED) && fits_grids);
}

/* They must be signed bytes, and the sum of their products a short. */
static gboolean
can_pair (gint left, gint right)
{
  return MAX (ABS (left), ABS (right)) <= G_MAXINT8 &&
      ABS (left + right) * G_MAXUINT8 <= G_MAXINT16;
}

static gboolean
matches (const Pattern *pattern, const KernelWindow *window)
{
  for (gint i = 0; i < WINDOW_SIDE * WINDOW_SIDE; i++) {
    const gint dx = i % WINDOW_SIDE - MIDDLE, dy = i / WINDOW_SIDE - MIDDLE;
    const gchar symbol = get_symbol (pattern, dx, dy);
    const cl_int *row = window->taps[MIDDLE + dy] + MIDDLE;

    if (pattern->paired && dx > 0 && !can_pair (row[-dx], row[dx]))
      return FALSE;
    if (symbol != '?' && !(pattern->free_centre && !dx && !dy) &&
        row[dx] != get_value (symbol))
      return FALSE;
  }
  return TRUE;
}

/* Or 0, if its kernel takes no further planes. */
static gint
get_next_step (const GstClDevice *device, const GstClPlaneKind *kind)
{
  return device->cpu_variants || kind->steps[0] > 1 ? 0 : kind->next_step;
}

static const gchar *
name_variant (const Pattern *pattern, const GstClDevice *device,
    const GstClPlaneKind *kind, guint steps)
{
  return gst_cl_variant_name ("convolve/window.cl", sizeof (KernelWindow),
      "%s RADIUS=%d FREE=%#x ONES=%#x MINUS_ONES=%#x FREE_CENTRE=%d "
      "PAIRED=%d NEXT_STEP=%d FINISH_STEPS=%u pass.swaps=0",
      gst_cl_window_literals (device, kind), get_radius (pattern),
      find_symbol (pattern, '?'), find_symbol (pattern, '+'),
      find_symbol (pattern, '-'), pattern->free_centre, pattern->paired,
      get_next_step (device, kind),
      device->cpu_variants ? gst_cl_finish_widen_steps (steps)
                           : gst_cl_finish_merge_steps (steps));
}

static void
list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  static const guint steps[] = { 0, FINISH_MERGED, FINISH_THRESHOLD,
    FINISH_IN_WORDS, FINISH_IN_WORDS | FINISH_STRENGTH };

  for (guint i = 0; i < G_N_ELEMENTS (patterns); i++) {
    for (guint s = 0; s < G_N_ELEMENTS (steps); s++) {
      if (suits (&patterns[i], device, kind, steps[s]))
        gst_cl_variants_add (
            variants, name_variant (&patterns[i], device, kind, steps[s]));
    }
  }
}

static gboolean
launch (const GstClConvolution *self, GstClPass *pass)
{
  const GstClDevice *device = pass->plan->device;
  const GstClTaps *taps = self->taps;
  const GstClReach *reach = &taps->reach;
  const GstClSums sums = gst_cl_convolution_get_sums (self, pass,
      pass->kind.bits == 8 ? GST_CL_SUMS_WORDS : GST_CL_SUMS_INTS,
      taps->denominator);
  KernelWindow settings = { 0 };
  const Pattern *pattern = patterns;

  if (!taps->denominator || pass->kernel.swaps ||
      MAX (MAX (reach->left, reach->right), MAX (reach->above, reach->below)) >
          MIDDLE ||
      !gst_cl_finish_fit (&self->finish, &sums, pass, &settings.finish))
    return FALSE;

  for (guint i = 0; i < taps->all->len; i++) {
    const GstClTap *tap = GST_CL_TAP (taps->all, i);

    settings.taps[MIDDLE + tap->dy][MIDDLE + tap->dx] =
        (cl_int) rint (tap->weight * sums.unit);
  }
  while (!suits (pattern, device, &pass->kind, settings.finish.steps) ||
      !matches (pattern, &settings)) {
    if (++pattern == patterns + G_N_ELEMENTS (patterns))
      return FALSE;
  }
  if (pattern->free_centre)
    settings.centre =
        settings.taps[MIDDLE][MIDDLE] - get_value (get_symbol (pattern, 0, 0));

  const gint radius = get_radius (pattern);
  gst_cl_pass_add_borders (
      pass, &(GstClReach){ radius, radius, radius, radius }, self->border);

  const GstClPlaneKind before = { pass->kind.bits, { 1, 1 },
    .next_step = pass->kind.steps[0] };
  if (gst_cl_pass_join_body (pass,
          name_variant (pattern, device, &before, settings.finish.steps),
          &settings.finish, sizeof (settings.finish)))
    return TRUE;

  GstClLaunch *own = GST_CL_BODY_LAUNCH (pass, pattern->name,
      name_variant (pattern, device, &pass->kind, settings.finish.steps),
      settings);
  gst_cl_launch_by_spans (own, pass->plan, SPAN_ROWS);
  if (get_next_step (device, &pass->kind))
    gst_cl_launch_offer_planes (own, pass, offsetof (KernelWindow, next));
  return TRUE;
}

const GstClBody gst_cl_window_body = { launch, list_variants };
