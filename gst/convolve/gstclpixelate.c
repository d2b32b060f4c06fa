/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpixelate.h"

#include "format/gstclcaps.h"
#include "gstclcanvas.h"
#include "plan/gstclpoint.h"

#include "kernels/convolve/arguments.h"

#include <math.h>

/* Any smaller, and a square would hold only one sample of subsampled chroma. */
#define MIN_SIDE 4

/* The samples of a row that a work-group takes, unless a cell has more. */
#define CPU_SPAN 4096
#define GPU_SPAN 256
/* For each core. */
#define CPU_STRIPS 8

const gchar *
gst_cl_pixelate_variant (gint bits)
{
  return gst_cl_variant_name (
      "convolve/pixelate.cl", sizeof (KernelPixelate), "SRC_BITS=%d", bits);
}

typedef gint (*FindFunc) (const GstClGrid *grid, gint pixel);

/* Adds where the cells begin along one axis, and where the last one ends. The
 * box starts at the pixel @origin, and is seen from @first, or sample @start.
 */
static void
add_edges (GArray *edges, const GstClPass *pass, FindFunc find, gint origin,
    gint side, gint first, gint start, gint end)
{
  gint pixel = first - (first - origin) % side;

  for (gint edge = start, last = -1; last < end;) {
    if (edge > last)
      g_array_append_val (edges, edge);
    last = edge;
    pixel = MIN (pixel + side, 2 * GST_CL_MAX_SIDE);
    edge = CLAMP (find (&pass->grid, pixel), last, end);
  }
}

/* Adds the work for @seen, a part of the box whose cells have these edges. */
static void
add_bands (GArray *bands, const GstClArea *seen, const GArray *columns,
    guint first_column, const GArray *rows, gint span)
{
  const cl_int *x = (const cl_int *) columns->data,
               *y = (const cl_int *) rows->data;
  const gint right = seen->x + seen->width, bottom = seen->y + seen->height;
  guint start = first_column;

  while (x[start + 1] <= seen->x)
    start++;
  for (guint end = start + 1; x[start] < right; start = end++) {
    while (x[end] < right && end - start < PIXELATE_CELLS &&
        x[end + 1] - x[start] <= span)
      end++;

    for (guint row = 0; y[row] < bottom; row++) {
      const KernelBand band = {
        .area = { { MAX (x[start], seen->x), MAX (y[row], seen->y),
            MIN (x[end], right), MIN (y[row + 1], bottom) } },
        .top = y[row],
        .bottom = y[row + 1],
        .first_edge = (cl_int) start,
        .cells = (cl_int) (end - start),
      };

      if (y[row + 1] > seen->y)
        g_array_append_val (bands, band);
    }
  }
}

/* A band is summed again for each strip that it crosses, so it crosses few. */
static gint
fit_strip (const GstClPass *pass, const GArray *bands)
{
  gint strip = gst_cl_pass_fit_strip (pass, pass->kernel.x1, CPU_STRIPS);

  for (guint i = 0; i < bands->len; i++) {
    const KernelBand *band = &g_array_index (bands, KernelBand, i);

    strip = MAX (strip, band->bottom - band->top);
  }
  return strip;
}

void
gst_cl_pixelate_launch (const GstClPass *pass, guint cells, gdouble bias)
{
  g_autoptr (GArray) located = gst_cl_pass_locate_list (pass);
  g_autoptr (GstClCanvas) canvas =
      gst_cl_canvas_new (pass->kernel.x1, pass->kernel.y1, located);
  g_autoptr (GArray) seen = gst_cl_areas_new ();
  g_autoptr (GArray) bands = g_array_new (FALSE, TRUE, sizeof (KernelBand));
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (cl_int));
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (cl_int));
  KernelPixelate settings = { .exact = bias == rint (bias) };

  for (guint i = located->len; i-- > 0;) {
    const GstClArea *box = GST_CL_AREA (pass->list, i);
    const GstClArea *area = GST_CL_AREA (located, i);
    const gint side = MAX (gst_cl_divide_up (box->box_side, cells), MIN_SIDE);
    const guint first_column = columns->len;

    gst_cl_canvas_paint (canvas, area, seen);
    if (seen->len == 0)
      continue;
    add_edges (columns, pass, gst_cl_grid_find_sample, box->box_x, side, box->x,
        area->x, area->x + area->width);
    add_edges (g_array_set_size (rows, 0), pass, gst_cl_grid_find_row,
        box->box_y, side, box->y, area->y, area->y + area->height);
    for (guint part = 0; part < seen->len; part++)
      add_bands (bands, GST_CL_AREA (seen, part), columns, first_column, rows,
          GST_CL_PASS_IS_ON_CPU (pass) ? CPU_SPAN : GPU_SPAN);
  }

  for (gint i = 0; i < 4; i++)
    settings.bias.s[i] =
        pass->components[i] == GST_CL_COMPONENT_CHROMA ? 0 : (gfloat) bias;
  settings.edges = gst_cl_plan_add_list (pass->plan, columns);
  settings.bands = gst_cl_plan_add_list (pass->plan, bands);
  if (!GST_CL_PASS_IS_ON_CPU (pass) || bands->len == 0)
    gst_cl_pass_launch_levels (pass, NULL);
  if (bands->len == 0)
    return;

  GstClLaunch *launch = GST_CL_PASS_LAUNCH (pass,
      GST_CL_PASS_IS_ON_CPU (pass) ? "copy and pixelate" : "pixelate",
      gst_cl_pixelate_variant (pass->kind.bits), settings);
  if (GST_CL_PASS_IS_ON_CPU (pass))
    gst_cl_launch_by_tiles (launch, pass->kernel.x1, fit_strip (pass, bands));
  else
    gst_cl_launch_by_items (launch, pass->plan, bands->len);
}
