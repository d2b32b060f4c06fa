/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits separable matrices and boxes into the GPU's kernels for bytes, which
 * keep lines of column sums in local memory. */

#include "gstclmethodgpu.h"

#include "kernels/convolve/arguments-gpu.h"

#define TALL_ROWS 8
#define SHORT_ROWS 4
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

enum
{
  TALL,
  TALL_WITHOUT_ALPHA,
  SHORT,
  BOX,
};

#define LINE_KERNEL(file, defines) \
  { \
    file, defines, sizeof (KernelLines), GST_CL_GPU_8 | GST_CL_BY_STEP \
  }

const GstClKernel gst_cl_gpu_line_kernels[] = {
  [TALL] = LINE_KERNEL ("convolve/separable-gpu.cl", "-DROWS=8 -DLANES=4"),
  [TALL_WITHOUT_ALPHA] =
      LINE_KERNEL ("convolve/separable-gpu.cl", "-DROWS=8 -DLANES=3"),
  [SHORT] = LINE_KERNEL ("convolve/separable-gpu.cl", "-DROWS=4 -DLANES=4"),
  [BOX] = LINE_KERNEL ("convolve/box-gpu.cl", ""),
  { NULL },
};

/* The distance between neighbours, or 0 if the kernels cannot do @pass. They
 * keep the places of rows in 32 bits. */
static gint
find_step (const GstClPlan *plan, const GstClPass *pass)
{
  const GstClPlane *plane = &plan->in->planes[pass->src_plane];
  const gint step = plane->lanes[0].step;

  return !plan->device->cpu_variants && gst_cl_plan_is_bytewise (plan, pass) &&
          step == plane->lanes[1 % plane->period].step &&
          ABS (pass->kernel.src_stride) * pass->kernel.rows < G_MAXUINT32
      ? step
      : 0;
}

static gint
line_entries (const GstClPlan *plan, gint rows)
{
  return 4 * GPU_LINE_VECTORS ((gint) plan->device->local_bytes, rows);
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

/* Folds the divisor, the strength and the centre tap into one step. */
static void
shorten_epilogue (const GstClPass *pass, KernelLines *lines)
{
  const KernelPass *area = &pass->kernel;
  const KernelConvolve *general = &lines->general;
  const gint64 places =
      area->src_offset | area->src_stride | area->dst_offset | area->dst_stride;
  const gdouble strength = general->strength;
  const gdouble gain = general->exact ? 1 : strength / general->divisor;
  const gdouble own = gain * general->centre;

  lines->has_short_epilogue = places % GPU_BYTES == 0 && !general->absolute &&
      !(own != 0 && (general->exact || area->neutral));
  lines->keep = (gfloat) ((1 - strength + own) / G_MAXUINT8);
  for (gint i = 0; i < 4; i++) {
    const gboolean neutral = gst_cl_pass_is_neutral (pass, i);
    const gdouble zero = area->zero.s[i];
    const gdouble offset = neutral ? zero : general->offset.s[i];

    lines->gain.s[i] = neutral ? 0 : (gfloat) (gain / G_MAXUINT8);
    lines->base.s[i] = (gfloat) ((strength * offset - own * zero) / G_MAXUINT8);
  }
}

/* Adds @batches of weights, where the anchor's has the index @anchor. */
static KernelList
add_batches (GstClPlan *plan, const GArray *list, gint anchor, gint batches,
    gdouble scale)
{
  g_autoptr (GArray) packed = g_array_new (FALSE, TRUE, sizeof (cl_float4));

  /* The kernel loads a batch ahead. */
  g_array_set_size (packed, batches + 1);
  for (guint i = 0; i < list->len; i++) {
    const GstClTap *tap = GST_CL_TAP (list, i);
    const gint at = anchor + tap->dx + tap->dy;

    /* The reach leaves out taps whose products are all zero. */
    if (at >= 0 && at < batches * GPU_TAP_BATCH)
      g_array_index (packed, cl_float4, at / GPU_TAP_BATCH)
          .s[at % GPU_TAP_BATCH] = (gfloat) (tap->weight * scale);
  }
  return (KernelList){ gst_cl_plan_add_list (plan, packed).offset, batches };
}

/* The results of a turn, or 0 if they are too few to carry the halo on. */
static gint
fit_span (const GstClPlan *plan, gint rows, gint halo)
{
  const gint room = line_entries (plan, rows) - halo;
  const gint span =
      MIN (room / GPU_LINE_RUN * GPU_LINE_RUN, TURN_RESULTS / rows);

  return span >= MAX (halo, TURN_RESULTS / rows / 2) ? span : 0;
}

/* Tiles take whole turns. Each sums a halo's worth of columns again, so wide
 * matrices get fewer of them. */
static gint
fit_separable_tile (const GstClPlan *plan, const KernelPass *area,
    const KernelLines *lines, gint rows)
{
  const gint lost = GPU_WHOLE_RUNS (lines->halo);
  const gint groups = (gint) plan->device->compute_units *
      (lost > WIDE_HALO ? WIDE_SEPARABLE_GROUPS : SEPARABLE_GROUPS);
  const gint strips = gst_cl_divide_up (area->y1 - area->y0, rows);
  const gint wanted =
      gst_cl_divide_up (area->x1 - area->x0, gst_cl_divide_up (groups, strips));

  return gst_cl_divide_up (MAX (wanted, lost) + lost, lines->span) *
      lines->span -
      lost;
}

gboolean
gst_cl_convolution_launch_gpu_separable (const GstClConvolution *self,
    GstClPlan *plan, GstClPass *pass, const KernelConvolve *general,
    gdouble scale)
{
  const GstClTaps *taps = self->taps;
  const GstClReach *reach = &taps->reach;
  const KernelPass *area = &pass->kernel;
  const gint step = find_step (plan, pass);
  const gint lead = lead_pixels (taps, step);
  const gint across = gst_cl_divide_up (lead + 1 + reach->right, GPU_TAP_BATCH);
  const gint down =
      gst_cl_divide_up (reach->above + 1 + reach->below, GPU_TAP_BATCH);
  const gint halo = across * GPU_TAP_BATCH * step;
  const gint rows = fit_span (plan, TALL_ROWS, halo) ? TALL_ROWS : SHORT_ROWS;
  KernelLines lines = {
    .general = *general,
    .lead = lead * step,
    .halo = halo,
    .span = fit_span (plan, rows, halo),
  };

  if (!step || !lines.span ||
      rows + (down + 1) * GPU_TAP_BATCH > GPU_SOURCE_ROWS ||
      gst_cl_tap_list_size (taps->column) > G_MAXFLOAT / GPU_COLUMN_SCALE ||
      gst_cl_tap_list_size (taps->row) * scale > G_MAXFLOAT / GPU_ROW_SCALE)
    return FALSE;

  shorten_epilogue (pass, &lines);
  lines.down =
      add_batches (plan, taps->column, reach->above, down, GPU_COLUMN_SCALE);
  lines.across =
      add_batches (plan, taps->row, lead, across, scale * GPU_ROW_SCALE);

  const gint tall = area->selected & FOURTH_LANES ? TALL : TALL_WITHOUT_ALPHA;
  gst_cl_plan_launch_tiles (plan,
      &gst_cl_gpu_line_kernels[rows == TALL_ROWS ? tall : SHORT], pass, &lines,
      fit_separable_tile (plan, area, &lines, rows), rows);
  return TRUE;
}

gboolean
gst_cl_convolution_launch_gpu_box (const GstClConvolution *self,
    GstClPlan *plan, GstClPass *pass, const KernelConvolve *general)
{
  const KernelPass *area = &pass->kernel;
  const gint step = find_step (plan, pass);
  GstClReach reach = self->taps->reach;
  KernelLines lines = {
    .general = *general,
    .lead = lead_pixels (self->taps, step) * step,
  };
  /* The last tile may be wider than the others, by one more run. */
  const gint spare = area->x0 % GPU_BYTES >= 4 ? GPU_BOX_RUN : 0;
  const gint room = line_entries (plan, GPU_BOX_ROWS) - lines.lead -
      reach.right * step - spare;
  const gint widest = room / GPU_BOX_RUN * GPU_BOX_RUN;
  const gint tallest = GST_ROUND_DOWN_N (
      GPU_SOURCE_ROWS - GPU_BOX_BATCH - (reach.above + 1 + reach.below),
      GPU_BOX_ROWS);

  if (!step || widest < MIN_BOX_TILE || tallest < MIN_BOX_STRIP)
    return FALSE;

  /* The sums start from those of the row above. */
  reach.above++;
  gst_cl_plan_add_borders (plan, pass, &reach, self->border);
  shorten_epilogue (pass, &lines);

  const gint width = area->x1 - GST_ROUND_DOWN_4 (area->x0);
  const gint tiles = gst_cl_divide_up (width, widest);
  const gint strips =
      MAX (BOX_GROUPS * (gint) plan->device->compute_units / tiles, 1);
  const gint strip = GST_ROUND_UP_N (
      gst_cl_divide_up (area->y1 - area->y0, strips), GPU_BOX_ROWS);

  gst_cl_plan_launch_tiles (plan, &gst_cl_gpu_line_kernels[BOX], pass, &lines,
      GST_ROUND_UP_N (gst_cl_divide_up (width, tiles), GPU_BOX_RUN),
      MIN (strip, tallest));
  return TRUE;
}
