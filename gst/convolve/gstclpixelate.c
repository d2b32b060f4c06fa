/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpixelate.h"

#include "format/gstclcaps.h"
#include "gstclcanvas.h"
#include "plan/gstclplanes.h"
#include "plan/gstclpoint.h"

#include "kernels/convolve/arguments.h"

#include <math.h>

/* Any smaller, and a square would hold only one sample of subsampled chroma. */
#define MIN_SIDE 4

/* The samples of a row that a work-group takes, unless a cell has more. */
#define CPU_SPAN PIXELATE_COLUMNS
#define GPU_SPAN 256
/* A cell this long ends beyond any frame, and its edges still fit an int. */
#define LONGEST_SIDE (2 * GST_CL_MAX_SIDE)
/* For each core. */
#define CPU_STRIPS 8
/* Rows that stay in the cache from being copied until they are painted. */
#define MAX_CPU_STRIP 64

const gchar *
gst_cl_pixelate_variant (gint bits)
{
  return gst_cl_variant_name ("convolve/pixelate.cl",
      sizeof (KernelPixelatePlanes), "SRC_BITS=%d", bits);
}

/* The pixel at which the second cell starts, of a box that starts at @origin
 * and is seen from @first. */
static gint
find_second (gint origin, gint first, gint side)
{
  return MIN (first - (first - origin) % side + side, LONGEST_SIDE);
}

/* All the cells of @box, which lies at @area. Edges round up, as they do in
 * gst_cl_grid_find_sample() and gst_cl_grid_find_row(). */
static KernelCells
cut_box (const GstClGrid *grid, const GstClArea *box, const GstClArea *area,
    gint side)
{
  const gint y_shift = grid->y_shift + grid->fields - 1;

  return (KernelCells){
    .across = { .start = area->x,
        .end = area->x + area->width,
        .second =
            find_second (box->box_x, box->x, side) + (1 << grid->x_shift) - 1,
        .side = MIN (side, LONGEST_SIDE),
        .shift = grid->x_shift,
        .step = grid->step },
    .down = { .start = area->y,
        .end = area->y + area->height,
        .second = find_second (box->box_y, box->y, side) + (1 << y_shift) - 1 -
            grid->field,
        .side = MIN (side, LONGEST_SIDE),
        .shift = y_shift,
        .step = 1 },
  };
}

/* The cell that has the position or row @at. */
static gint
find_cell (const KernelCellAxis *axis, gint at)
{
  const gint beyond = (at / axis->step + 1) << axis->shift;

  return gst_cl_divide_up (MAX (beyond - axis->second, 0), axis->side);
}

/* Keeps those cells of @axis that have any of @start to @end, but at most
 * @most. */
static void
keep_cells (KernelCellAxis *axis, gint start, gint end, gint most)
{
  const gint first = find_cell (axis, start);
  const gint count = find_cell (axis, end - 1) + 1 - first;

  axis->start = cell_start (axis, first);
  axis->second += first * axis->side;
  axis->cells = MIN (count, most);
}

/* Adds the work for @seen, a part of the box that has these @cells. */
static void
add_cells (GArray *list, KernelCells cells, const GstClArea *seen, gint span)
{
  const gint right = seen->x + seen->width, bottom = seen->y + seen->height;
  KernelCellAxis *across = &cells.across;
  /* A subsampled cell may have a sample more than its share. */
  const gint fitting =
      ((span / across->step - 1) << across->shift) / across->side;

  keep_cells (&cells.down, seen->y, bottom, G_MAXINT);
  for (gint left = seen->x; left < right; left = cells.area.z) {
    keep_cells (across, left, right, CLAMP (fitting, 1, PIXELATE_CELLS));
    cells.area = (cl_int4){ { left, seen->y,
        MIN (cell_start (across, across->cells), right), bottom } };
    g_array_append_val (list, cells);
  }
}

/* A cell is summed again for each strip that it crosses, so it crosses few. */
static void
launch_by_strips (GstClLaunch *launch, const GstClPass *pass, gint longest_side)
{
  gst_cl_launch_by_tiles (launch, pass->kernel.x1,
      MAX (MIN (gst_cl_pass_fit_strip (pass, pass->kernel.x1, CPU_STRIPS),
               MAX_CPU_STRIP),
          gst_cl_grid_find_row (&pass->grid, longest_side)));
  gst_cl_launch_offer_planes (
      launch, pass, offsetof (KernelPixelatePlanes, next));
}

/* A work-group takes a row of cells, or several of an item that has over twice
 * the usual number. */
static void
launch_by_rows (GstClLaunch *launch, const GstClPass *pass, const GArray *list)
{
  gint64 all = 0;
  gint most = 1;

  g_assert (list->len > 0);
  for (guint i = 0; i < list->len; i++) {
    const gint rows = g_array_index (list, KernelCells, i).down.cells;

    all += rows;
    most = MAX (most, rows);
  }
  most = MIN (most, gst_cl_divide_up (2 * all, list->len));
  gst_cl_launch_by_items (launch, pass->plan, list->len);
  launch->pass.tile = gst_cl_divide_up (pass->kernel.x1, most);
}

/* Or NULL, if hidden parts need not be found: a CPU paints the boxes in turn,
 * and up to a frame of them sooner than it would leave those out. */
static GstClCanvas *
make_canvas (const GstClPass *pass, const GArray *located)
{
  const gint width = pass->kernel.x1, height = pass->kernel.y1;

  if (GST_CL_PASS_IS_ON_CPU (pass) &&
      gst_cl_areas_sum_sizes (located) <= (gint64) width * height)
    return NULL;
  return gst_cl_canvas_new (width, height, located);
}

void
gst_cl_pixelate_launch (const GstClPass *pass, guint cells, gdouble bias)
{
  g_autoptr (GArray) located = gst_cl_pass_locate_list (pass);
  g_autoptr (GstClCanvas) canvas = make_canvas (pass, located);
  g_autoptr (GArray) seen = gst_cl_areas_new ();
  g_autoptr (GArray) list =
      g_array_sized_new (FALSE, FALSE, sizeof (KernelCells), located->len);
  KernelPixelate settings = { .exact = bias == rint (bias) };
  gint longest_side = 0;

  for (guint i = located->len; i-- > 0;) {
    const GstClArea *box = GST_CL_AREA (pass->list, i);
    const GstClArea *area = GST_CL_AREA (located, i);
    const gint side = MAX (gst_cl_divide_up (box->box_side, cells), MIN_SIDE);

    if (canvas)
      gst_cl_canvas_paint (canvas, area, seen);

    const GstClArea *parts = canvas ? GST_CL_AREA (seen, 0) : area;
    const guint n_parts = canvas ? seen->len : area->height > 0;
    if (n_parts == 0)
      continue;

    for (guint part = 0; part < n_parts; part++)
      add_cells (list, cut_box (&pass->grid, box, area, side), &parts[part],
          GST_CL_PASS_IS_ON_CPU (pass) ? CPU_SPAN : GPU_SPAN);
    longest_side = MAX (longest_side, MIN (side, box->height));
  }

  for (gint i = 0; i < 4; i++)
    settings.bias.s[i] =
        pass->components[i] == GST_CL_COMPONENT_CHROMA ? 0 : (gfloat) bias;
  settings.cells = gst_cl_plan_add_list (pass->plan, list);
  if (!GST_CL_PASS_IS_ON_CPU (pass) || list->len == 0)
    gst_cl_pass_launch_levels (pass, NULL);

  const gchar *variant = gst_cl_pixelate_variant (pass->kind.bits);
  const KernelPixelatePlanes planes = { .own = settings };
  if (list->len == 0 ||
      gst_cl_pass_join_body (pass, variant, &settings, sizeof (settings)))
    return;

  GstClLaunch *launch = GST_CL_PASS_LAUNCH (pass,
      GST_CL_PASS_IS_ON_CPU (pass) ? "copy and pixelate" : "pixelate", variant,
      planes);
  if (GST_CL_PASS_IS_ON_CPU (pass))
    launch_by_strips (launch, pass, longest_side);
  else
    launch_by_rows (launch, pass, list);
}
