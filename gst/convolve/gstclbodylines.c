/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Separable matrices and boxes on a GPU's bytes, with lines of column sums in
 * local memory. */

#include "gstclbody.h"

/* Results of a turn, for a run to each work-item of a full group. */
#define TURN_RESULTS (128 * GPU_LINE_RUN)
/* Work-groups for each compute unit, so that the last few matter little. */
#define SEPARABLE_GROUPS 24
#define WIDE_SEPARABLE_GROUPS 8
#define WIDE_HALO 256
/* Each strip of a box starts with a whole sum, so they are only as many as run
 * at once. */
#define BOX_GROUPS 5
/* Smaller tiles spend most of their time on the halo. */
#define MIN_BOX_TILE 256
#define MIN_BOX_STRIP 32
#define FOURTH_LANES 0x88888888

static gboolean
suits (const GstClDevice *device, const GstClPlaneKind *kind)
{
  return !device->cpu_variants && kind->bits == 8 &&
      kind->steps[0] == kind->steps[1];
}

/* The kernels keep the places of rows in 32 bits. */
static gboolean
suits_pass (const GstClPass *pass)
{
  return suits (pass->plan->device, &pass->kind) &&
      ABS (pass->kernel.src_stride) * pass->kernel.rows < G_MAXUINT32;
}

static gint
line_entries (const GstClPass *pass, gint batches)
{
  return 4 * GPU_LINE_VECTORS ((gint) pass->plan->device->local_bytes, batches);
}

/* Pixels from the start of a line to its first result. Lines start at whole
 * words. */
static gint
lead_pixels (const GstClTaps *taps, gint step)
{
  gint pixels = taps->reach.left;

  while (pixels * step % 4)
    pixels++;
  return pixels;
}

/* Adds @batches of weights, where the anchor's has the index @anchor. */
static KernelList
add_batches (GstClPlan *plan, const GArray *list, gint anchor, gint batches,
    gdouble scale)
{
  g_autoptr (GArray) packed = g_array_new (FALSE, TRUE, sizeof (cl_float4));

  g_array_set_size (packed, batches);
  for (guint i = 0; i < list->len; i++) {
    const GstClTap *tap = GST_CL_TAP (list, i);
    const gint at = anchor + tap->dx + tap->dy;

    /* The reach leaves out taps whose products are all zero. */
    if (at >= 0 && at < batches * GPU_TAP_BATCH)
      g_array_index (packed, cl_float4, at / GPU_TAP_BATCH)
          .s[at % GPU_TAP_BATCH] = (gfloat) (tap->weight * scale);
  }
  return gst_cl_plan_add_list (plan, packed);
}

/* The results of a turn, or 0 if they are too few to carry the halo on. */
static gint
fit_span (const GstClPass *pass, gint halo)
{
  const gint most = TURN_RESULTS / GPU_LINE_ROWS;
  const gint room = line_entries (pass, GPU_TAP_BATCHES) - halo;
  const gint span = MIN (room / GPU_LINE_RUN * GPU_LINE_RUN, most);

  return span >= MAX (halo, most / 2) ? span : 0;
}

/* Tiles take whole turns. Each sums a halo's worth of columns again, so wide
 * matrices get fewer of them. */
static gint
fit_separable_tile (const GstClPass *pass, const KernelLines *lines)
{
  const KernelPass *area = &pass->kernel;
  const gint lost = GPU_WHOLE_RUNS (lines->halo);
  const gint groups = (gint) pass->plan->device->compute_units *
      (lost > WIDE_HALO ? WIDE_SEPARABLE_GROUPS : SEPARABLE_GROUPS);
  const gint strips = gst_cl_divide_up (area->y1 - area->y0, GPU_LINE_ROWS);
  const gint wanted =
      gst_cl_divide_up (area->x1 - area->x0, gst_cl_divide_up (groups, strips));

  return gst_cl_divide_up (MAX (wanted, lost) + lost, lines->span) *
      lines->span -
      lost;
}

/* With 3 @lanes, it leaves every fourth sample out. */
static const gchar *
separable_variant (gint step, gint lanes, guint steps)
{
  return gst_cl_variant_name ("convolve/separable-gpu.cl", sizeof (KernelLines),
      "SRC_BITS=8 STEP=%d pass.step.x=STEP LANES=%d FINISH_STEPS=%u", step,
      step == 4 ? lanes : 4, gst_cl_finish_widen_steps (steps));
}

static void
list_separable_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  for (gint i = 0; suits (device, kind) && i < 4; i++)
    gst_cl_variants_add (variants,
        separable_variant (
            kind->steps[0], 3 + i % 2, i / 2 ? FINISH_STRENGTH : 0));
}

static gboolean
launch_separable (const GstClConvolution *self, GstClPass *pass)
{
  const GstClTaps *taps = self->taps;
  const GstClReach *reach = &taps->reach;
  const gint step = pass->kind.steps[0];

  if (!suits_pass (pass) || !taps->row ||
      (taps->all && taps->all->len <= GST_CL_FEW_TAPS))
    return FALSE;

  const gint lead = lead_pixels (taps, step);
  const gint across = gst_cl_divide_up (lead + 1 + reach->right, GPU_TAP_BATCH);
  const gint down =
      gst_cl_divide_up (reach->above + 1 + reach->below, GPU_TAP_BATCH);
  const GstClSums sums = gst_cl_convolution_sum_floats (
      self, pass, taps->row->len + taps->column->len);
  KernelLines lines = { .lead = lead * step,
    .halo = across * GPU_TAP_BATCH * step };

  lines.span = fit_span (pass, lines.halo);
  if (!lines.span || down + across > GPU_TAP_BATCHES ||
      GPU_LINE_ROWS + (down + 1) * GPU_TAP_BATCH > GPU_SOURCE_ROWS ||
      gst_cl_tap_list_size (taps->column) > G_MAXFLOAT / GPU_COLUMN_SCALE ||
      gst_cl_tap_list_size (taps->row) * sums.unit >
          G_MAXFLOAT / GPU_ROW_SCALE ||
      !gst_cl_finish_fit (&self->finish, &sums, pass, &lines.finish))
    return FALSE;

  lines.down = add_batches (
      pass->plan, taps->column, reach->above, down, GPU_COLUMN_SCALE);
  lines.across = add_batches (
      pass->plan, taps->row, lead, across, sums.unit * GPU_ROW_SCALE);
  gst_cl_pass_add_borders (pass, reach, self->border);
  gst_cl_launch_by_tiles (
      GST_CL_BODY_LAUNCH (pass, "separable in rings",
          separable_variant (step, pass->kernel.selected & FOURTH_LANES ? 4 : 3,
              lines.finish.steps),
          lines),
      fit_separable_tile (pass, &lines), GPU_LINE_ROWS);
  return TRUE;
}

static const gchar *
box_variant (gint step, guint steps)
{
  return gst_cl_variant_name ("convolve/box-gpu.cl", sizeof (KernelLines),
      "SRC_BITS=8 STEP=%d pass.step.x=STEP FINISH_STEPS=%u", step,
      gst_cl_finish_merge_steps (steps));
}

static void
list_box_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants)
{
  static const guint steps[] = { 0, FINISH_MERGED, FINISH_THRESHOLD };

  for (guint i = 0; suits (device, kind) && i < G_N_ELEMENTS (steps); i++)
    gst_cl_variants_add (variants, box_variant (kind->steps[0], steps[i]));
}

static gboolean
launch_box (const GstClConvolution *self, GstClPass *pass)
{
  const KernelPass *area = &pass->kernel;
  const gint step = pass->kind.steps[0];
  GstClReach reach = self->taps->reach;
  KernelBox box;

  if (!suits_pass (pass) || !gst_cl_box_fit (self, pass, &box))
    return FALSE;

  const KernelLines lines = { box.finish,
    .lead = lead_pixels (self->taps, step) * step };
  const gint room = line_entries (pass, 0) - lines.lead - reach.right * step;
  const gint widest = room / GPU_BOX_RUN * GPU_BOX_RUN;
  const gint tallest = GST_ROUND_DOWN_N (
      GPU_SOURCE_ROWS - GPU_BOX_BATCH - (reach.above + 1 + reach.below),
      GPU_LINE_ROWS);

  if (widest < MIN_BOX_TILE || tallest < MIN_BOX_STRIP)
    return FALSE;

  /* The sums start from those of the row above. */
  reach.above++;
  gst_cl_pass_add_borders (pass, &reach, self->border);

  const gint width = gst_cl_pass_count_samples (pass);
  const gint tiles = gst_cl_divide_up (width, widest);
  const gint strips =
      MAX (BOX_GROUPS * (gint) pass->plan->device->compute_units / tiles, 1);
  const gint strip = GST_ROUND_UP_N (
      gst_cl_divide_up (area->y1 - area->y0, strips), GPU_LINE_ROWS);

  gst_cl_launch_by_tiles (GST_CL_BODY_LAUNCH (pass, "sliding box",
                              box_variant (step, lines.finish.steps), lines),
      GST_ROUND_UP_N (gst_cl_divide_up (width, tiles), GPU_BOX_RUN),
      MIN (strip, tallest));
  return TRUE;
}

const GstClBody gst_cl_gpu_separable_body = { launch_separable,
  list_separable_variants };
const GstClBody gst_cl_gpu_box_body = { launch_box, list_box_variants };
