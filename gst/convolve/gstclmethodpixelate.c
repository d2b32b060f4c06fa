/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts boxes into cells, and gives one launch the list of their rows. Where
 * boxes overlap, the later one is seen. */

#include "gstclmethod.h"

#include "plan/gstclcanvas.h"
#include "plan/gstclpasses.h"

/* Any smaller, and a square would hold only one sample of subsampled chroma. */
#define MIN_SIDE 4

/* The samples of a row that a work-group takes, unless a cell has more. */
#define CPU_SPAN 4096
#define GPU_SPAN 256

/* The kernel for bytes sums a cell again in each strip that it touches, and
 * paints even what later boxes hide. */
#define STRIP_ROWS 64
#define MAX_PAINTED_FRAMES 2

enum
{
  GENERAL,
  BYTES,
};

const GstClKernel gst_cl_pixelate_kernels[] = {
  [GENERAL] = { "convolve/pixelate.cl", "", sizeof (KernelPixelate),
      GST_CL_ANY },
  [BYTES] = { "convolve/pixelate-bytes-cpu.cl", "",
      sizeof (KernelPixelateBytes), GST_CL_CPU_8 },
  { NULL },
};

static gint
cell_side (const GstClArea *box, guint cells)
{
  return MAX (gst_cl_divide_up (box->box_side, cells), MIN_SIDE);
}

typedef gint (*FindFunc) (const KernelGrid *grid, gint pixel);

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

void
gst_cl_convolution_launch_pixelate (
    const GstClConvolution *self, guint cells, GstClPlan *plan, GstClPass *pass)
{
  g_autoptr (GArray) located = gst_cl_pass_locate_list (pass);
  g_autoptr (GstClCanvas) canvas =
      gst_cl_canvas_new (pass->kernel.x1, pass->kernel.y1);
  g_autoptr (GArray) seen = gst_cl_areas_new ();
  g_autoptr (GArray) bands = g_array_new (FALSE, FALSE, sizeof (KernelBand));
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (cl_int));
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (cl_int));
  KernelPixelate settings = { .convolve = gst_cl_convolution_settings (self, 1),
    .step = MAX (pass->steps[0], pass->steps[1]) };

  for (guint i = located->len; i-- > 0;) {
    const GstClArea *box = GST_CL_AREA (pass->list, i),
                    *area = GST_CL_AREA (located, i);
    const gint side = cell_side (box, cells);
    const guint first_column = columns->len;

    gst_cl_canvas_paint (canvas, area, seen);
    if (seen->len == 0)
      continue;
    add_edges (columns, pass, grid_find_sample, box->box_x, side, box->x,
        area->x, area->x + area->width);
    add_edges (g_array_set_size (rows, 0), pass, grid_find_row, box->box_y,
        side, box->y, area->y, area->y + area->height);
    for (guint part = 0; part < seen->len; part++)
      add_bands (bands, GST_CL_AREA (seen, part), columns, first_column, rows,
          plan->device->cpu_variants ? CPU_SPAN : GPU_SPAN);
  }

  settings.edges = gst_cl_plan_add_list (plan, columns);
  settings.bands = gst_cl_plan_add_list (plan, bands);
  gst_cl_pass_launch_list (
      plan, &gst_cl_pixelate_kernels[GENERAL], pass, &settings, bands->len);
}

static gboolean
suits_bytes (const GstClPlane *plane)
{
  for (gint i = 0; i < plane->period; i++) {
    if (plane->lanes[i].step != plane->period)
      return FALSE;
  }
  return 4 % plane->period == 0 && plane->samples >= PIXELATE_RUN;
}

gboolean
gst_cl_pixelate_can_copy (
    guint cells, const GstClPlan *plan, const GArray *boxes)
{
  const GstClLayout *in = plan->in;

  if (!plan->device->cpu_variants || in->bits != 8 || in->is_bayer ||
      in->name != plan->out->name ||
      gst_cl_areas_sum_sizes (boxes) >
          (gint64) MAX_PAINTED_FRAMES * in->width * in->height)
    return FALSE;

  for (gint i = 0; i < in->n_planes; i++) {
    if (!suits_bytes (&in->planes[i]))
      return FALSE;
  }
  for (guint i = 0; i < boxes->len; i++) {
    if (GST_CL_AREA (boxes, i)->box_side > (gint64) STRIP_ROWS * cells)
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_pixelate_launch_copying (guint cells, GstClPlan *plan, GstClPass *pass)
{
  const guint count = pass->list->len;
  g_autoptr (GArray) boxes =
      g_array_set_size (g_array_new (FALSE, FALSE, sizeof (KernelBox)), count);
  KernelPixelateBytes settings = { .grid = pass->grid };

  for (guint i = 0; i < count; i++) {
    const GstClArea *box = GST_CL_AREA (pass->list, i);
    const gint side = cell_side (box, cells);

    g_array_index (boxes, KernelBox, i) =
        (KernelBox){ box->x, box->y, box->x + box->width, box->y + box->height,
          box->x - (box->x - box->box_x) % side,
          box->y - (box->y - box->box_y) % side, side };
  }

  settings.boxes = gst_cl_plan_add_list (plan, boxes);
  gst_cl_plan_launch_tiles (plan, &gst_cl_pixelate_kernels[BYTES], pass,
      &settings, pass->kernel.x1, STRIP_ROWS);
}
