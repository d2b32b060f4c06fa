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
#define CPU_SPAN 4096
#define GPU_SPAN 256
/* Edges are appended this many at a time, as a call costs more than finding
 * one. */
#define USUAL_EDGES 32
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

typedef gint (*FindFunc) (const GstClGrid *grid, gint pixel);

/* Adds where the cells begin along one axis, and where the last one ends. The
 * box starts at the pixel @origin, and is seen from @first, or sample @start.
 * Returns the index of the first. */
static gint
add_edges (GArray *edges, const GstClPass *pass, FindFunc find, gint origin,
    gint side, gint first, gint start, gint end)
{
  const gint index = (gint) edges->len;
  gint pixel = first - (first - origin) % side, count = 0;
  cl_int found[USUAL_EDGES];

  for (gint edge = start, last = -1; last < end;) {
    found[count] = edge;
    count += edge > last;
    if (count == USUAL_EDGES || edge == end) {
      g_array_append_vals (edges, found, count);
      count = 0;
    }
    last = edge;
    pixel = MIN (pixel + side, 2 * GST_CL_MAX_SIDE);
    edge = find (&pass->grid, pixel);
    edge = CLAMP (edge, last, end);
  }
  return index;
}

/* Adds the work for @seen, a part of the box whose edges begin at @column and
 * at @row. */
static void
add_cells (GArray *list, const GstClArea *seen, const cl_int *edges,
    gint column, gint row, gint span)
{
  const gint right = seen->x + seen->width, bottom = seen->y + seen->height;
  gint rows = 1;

  while (edges[column + 1] <= seen->x)
    column++;
  while (edges[row + 1] <= seen->y)
    row++;
  while (edges[row + rows] < bottom)
    rows++;
  for (gint end = column + 1; edges[column] < right; column = end++) {
    while (edges[end] < right && end - column < PIXELATE_CELLS &&
        edges[end + 1] - edges[column] <= span)
      end++;

    const KernelCells cells = { { { MAX (edges[column], seen->x), seen->y,
                                    MIN (edges[end], right), bottom } },
      column, end - column, row, rows };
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
    all += g_array_index (list, KernelCells, i).rows;
    most = MAX (most, g_array_index (list, KernelCells, i).rows);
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
  g_autoptr (GArray) edges = g_array_sized_new (
      FALSE, FALSE, sizeof (cl_int), located->len * USUAL_EDGES);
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

    const gint column = add_edges (edges, pass, gst_cl_grid_find_sample,
        box->box_x, side, box->x, area->x, area->x + area->width);
    const gint row = add_edges (edges, pass, gst_cl_grid_find_row, box->box_y,
        side, box->y, area->y, area->y + area->height);
    for (guint part = 0; part < n_parts; part++)
      add_cells (list, &parts[part], (const cl_int *) edges->data, column, row,
          GST_CL_PASS_IS_ON_CPU (pass) ? CPU_SPAN : GPU_SPAN);
    longest_side = MAX (longest_side, MIN (side, box->height));
  }

  for (gint i = 0; i < 4; i++)
    settings.bias.s[i] =
        pass->components[i] == GST_CL_COMPONENT_CHROMA ? 0 : (gfloat) bias;
  settings.edges = gst_cl_plan_add_list (pass->plan, edges);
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
