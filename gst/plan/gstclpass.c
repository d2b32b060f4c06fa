/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpass.h"

/* Kernels read whole blocks, so they look this far past what they need. */
#define COLUMN_MARGIN 160
/* PoCL hands groups out by the dozen, so only many even out a slow core. */
#define SPAN_GROUPS 256

GstClAlphaPlace
gst_cl_layout_alpha_place (const GstClLayout *layout)
{
  gint plane, lane;

  if (!gst_cl_layout_find (layout, GST_CL_COMPONENT_ALPHA, &plane, &lane))
    return GST_CL_ALPHA_NONE;
  if (layout->planes[plane].period == 1)
    return GST_CL_ALPHA_PLANE;
  return lane ? GST_CL_ALPHA_LAST : GST_CL_ALPHA_FIRST;
}

gint
gst_cl_layout_next_step (const GstClLayout *layout, gint plane)
{
  return layout->n_planes > 1
      ? layout->planes[MIN (plane + 1, layout->n_planes - 1)].lanes[0].step
      : 0;
}

gint
gst_cl_grid_find_sample (const GstClGrid *grid, gint x)
{
  return GST_VIDEO_SUB_SCALE (grid->x_shift, x) * grid->step;
}

/* The field's rows that lie above the frame's row @y. */
static gint
field_row (const GstClGrid *grid, gint y)
{
  return (y - grid->field + grid->fields - 1) >> (grid->fields - 1);
}

gint
gst_cl_grid_find_row (const GstClGrid *grid, gint y)
{
  return GST_VIDEO_SUB_SCALE (grid->y_shift, field_row (grid, y));
}

gboolean
gst_cl_pass_locate (const GstClPass *pass, GstClArea *area)
{
  const GstClGrid *grid = &pass->grid;
  const gint top = field_row (grid, area->y), bottom = area->y + area->height;
  const gint right = gst_cl_grid_find_sample (grid, area->x + area->width);

  area->x = (area->x >> grid->x_shift) * grid->step;
  area->y = top >> grid->y_shift;
  area->width = right - area->x;
  area->height = top < field_row (grid, bottom)
      ? MAX (MIN (gst_cl_grid_find_row (grid, bottom), pass->kernel.rows) -
                area->y,
            0)
      : 0;
  return area->height > 0;
}

GArray *
gst_cl_pass_locate_list (const GstClPass *pass)
{
  GArray *located = g_array_copy ((GArray *) pass->list);

  for (guint i = 0; i < located->len; i++)
    gst_cl_pass_locate (pass, GST_CL_AREA (located, i));
  return located;
}

/* Lists where the positions @start to @end of a row read, and returns the
 * index in the table that position 0 would have. */
static gint
add_columns (const GstClPass *pass, gint start, gint end)
{
  const GstClLayout *layout = &pass->image->layout;
  const GstClPlane *plane = &layout->planes[pass->plane];
  const gint parts = layout->is_complex ? 2 : 1;
  g_autofree cl_int *columns = g_new (cl_int, end - start);

  for (gint x = start; x < end; x++) {
    const GstClLane *lane =
        &plane->lanes[(x % plane->period + plane->period) % plane->period];
    const gint step = lane->step * parts;
    const gint phase = (x % step + step) % step;
    const gint found = border_position ((x - phase) / step,
        gst_cl_layout_count_columns (layout, lane, phase), pass->kernel.border);

    columns[x - start] = found < 0 ? -1 : found * step + phase;
  }

  const KernelList list =
      gst_cl_plan_add_items (pass->plan, columns, end - start, sizeof (cl_int));
  return list.offset / (gint) sizeof (cl_int) - start;
}

void
gst_cl_pass_add_borders (
    GstClPass *pass, const GstClReach *reach, KernelBorder border)
{
  KernelPass *kernel = &pass->kernel;
  const gint step = MAX (pass->kind.steps[0], pass->kind.steps[1]);

  kernel->border = (cl_int) border;
  kernel->left = reach->left * step;
  kernel->right = reach->right * step;
  kernel->above = reach->above;
  kernel->below = reach->below;
  kernel->left_columns =
      add_columns (pass, -kernel->left - COLUMN_MARGIN, GPU_BLOCK);
  kernel->right_columns = add_columns (pass, kernel->inner - GPU_BLOCK,
      kernel->inner + kernel->right + COLUMN_MARGIN);
}

gint
gst_cl_pass_count_samples (const GstClPass *pass)
{
  return pass->kernel.x1 -
      gst_cl_first_sample (pass->plan->device, &pass->kernel);
}

gint
gst_cl_pass_fit_tile (GstClPass *pass, gint capacity, gint cpu_tile, gint halos)
{
  const gboolean cpu = GST_CL_PASS_IS_ON_CPU (pass);
  const gint alignment = TILE_ALIGNMENT (cpu);
  KernelPass *kernel = &pass->kernel;

  kernel->left = GST_ROUND_UP_N (kernel->left, alignment);
  kernel->right = GST_ROUND_UP_N (kernel->right, alignment);

  const gint halo = kernel->left + kernel->right;
  const gint wanted = cpu ? MAX (cpu_tile, halos * halo) : capacity;
  const gint widest = MIN (wanted, capacity - halo) & -alignment;
  const gint width = gst_cl_pass_count_samples (pass);

  return GST_ROUND_UP_N (
      gst_cl_divide_up (width, gst_cl_divide_up (width, widest)), alignment);
}

gint
gst_cl_pass_fit_strip (const GstClPass *pass, gint tile, gint groups)
{
  const gint64 units = MAX (pass->plan->device->compute_units, 1);
  const gint tiles = gst_cl_divide_up (gst_cl_pass_count_samples (pass), tile);

  return gst_cl_divide_up (pass->kernel.y1 - pass->kernel.y0,
      gst_cl_divide_up (groups * units, tiles));
}

GstClLaunch *
gst_cl_pass_add_launch (const GstClPass *pass, const gchar *body,
    const gchar *variant, gconstpointer settings, gsize settings_size)
{
  GstClLaunch *launch =
      gst_cl_plan_add_launch (pass->plan, variant, settings, settings_size);

  launch->pass = pass->kernel;
  launch->sources[0] = pass->source;
  launch->target = pass->target;
  launch->bits = pass->kind.bits;
  launch->body = body;
  return launch;
}

void
gst_cl_launch_by_blocks (
    GstClLaunch *launch, const GstClPlan *plan, gint gpu_rows)
{
  gst_cl_launch_by_runs (launch, plan, GPU_BLOCK * 8 / launch->bits, gpu_rows);
}

void
gst_cl_launch_by_spans (GstClLaunch *launch, GstClPlan *plan, gint rows)
{
  const KernelPass *area = &launch->pass;
  const gint height = area->y1 - area->y0;
  const gint strip = GST_ROUND_UP_8 (gst_cl_divide_up (
      height, (gint64) SPAN_GROUPS * MAX (plan->device->compute_units, 1)));

  gst_cl_launch_by_blocks (launch, plan, rows);
  if (!plan->device->cpu_variants)
    return;

  launch->pass.strip = strip;
  launch->scratch = gst_cl_plan_add_buffer (plan, "scratch",
      (gsize) gst_cl_divide_up (height, strip) *
          (area->above + area->below + 2 * rows) *
          SPAN_PITCH (area->left, area->right, launch->bits / 8));
}

const gchar *
gst_cl_window_literals (const GstClDevice *device, const GstClPlaneKind *kind)
{
  g_autoptr (GString) words = g_string_new (NULL);

  g_string_printf (words, "SRC_BITS=%d TWO_GRIDS=%d", kind->bits,
      kind->steps[0] != kind->steps[1]);
  if (!device->cpu_variants)
    g_string_append_printf (words,
        " EVEN_STEP=%d ODD_STEP=%d pass.step.x=EVEN_STEP pass.step.y=ODD_STEP",
        kind->steps[0], kind->steps[1]);
  return g_intern_string (words->str);
}
