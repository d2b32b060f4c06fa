/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpatches.h"

/* About how many samples a work-group takes. */
#define CPU_PATCH 65536
#define GPU_PATCH 16384

/* Evenly spaced samples. The green of a mosaic has two such grids. */
typedef struct
{
  gint plane;
  gint first, step; /* samples */
  gint x_shift, y_shift;
  gint x_site, y_site; /* in a mosaic */
} Grid;

static GstClComponents
get_role (const GstClLayout *layout, gint number)
{
  const GstClComponents all = gst_cl_layout_components (layout);

  if (number == GST_VIDEO_COMP_A)
    return all & GST_CL_COMPONENT_ALPHA;
  if (all & GST_CL_COMPONENT_RED)
    return GST_CL_COMPONENT_RED << number;
  return all & (number == 0 ? GST_CL_COMPONENT_LUMA : GST_CL_COMPONENT_CHROMA);
}

guint
gst_cl_components_list (const GstClLayout *layout, GstClComponents named,
    gint numbers[GST_VIDEO_MAX_COMPONENTS])
{
  guint count = 0;

  for (gint number = 0; number < GST_VIDEO_MAX_COMPONENTS; number++) {
    if (get_role (layout, number) & (named ? named : GST_CL_COMPONENTS_PICTURE))
      numbers[count++] = number;
  }
  return count;
}

static gint
list_grids (const GstClLayout *layout, gint number, Grid *grids)
{
  gint count = 0, plane, first;

  for (gint site = 0; layout->is_bayer && site < 4; site++) {
    const GstClPlane *row = site < 2 ? &layout->planes[0] : &layout->odd_rows;

    if (row->lanes[site % 2].component == get_role (layout, number))
      grids[count++] = (Grid){ 0, site % 2, 2, 1, 1, site % 2, site / 2 };
  }

  if (!layout->is_bayer &&
      gst_cl_layout_find_number (layout, number, &plane, &first)) {
    const GstClLane *lane = &layout->planes[plane].lanes[first];

    grids[count++] = (Grid){ plane, first, lane->step, lane->x_shift,
      .y_shift = layout->planes[plane].y_shift };
  }
  return count;
}

/* A chroma sample is inside if any of its pixels is, and a mosaic's if its own
 * is. */
static void
locate_span (gboolean mosaic, gint shift, gint site, gint *start, gint *size)
{
  const gint end = GST_VIDEO_SUB_SCALE (shift, *start + *size - site);

  *start =
      mosaic ? GST_VIDEO_SUB_SCALE (shift, *start - site) : *start >> shift;
  *size = end - *start;
}

/* Rectangles of samples that do not overlap. */
static GArray *
locate (const GstClLayout *layout, const Grid *grid, const GstClArea *areas,
    guint count)
{
  const GstClArea frame = { .width = layout->width, .height = layout->height };
  g_autoptr (GArray) located =
      g_array_append_vals (gst_cl_areas_new (), areas, count);

  for (guint i = 0; i < count; i++) {
    GstClArea *area = GST_CL_AREA (located, i);

    area->x += area->src_dx;
    area->y += area->src_dy;
    locate_span (
        layout->is_bayer, grid->x_shift, grid->x_site, &area->x, &area->width);
    locate_span (
        layout->is_bayer, grid->y_shift, grid->y_site, &area->y, &area->height);
  }
  return gst_cl_areas_cut (GST_CL_AREA (located, 0), count, &frame, FALSE);
}

static GstClPatch
describe_patch (const GstClLayout *layout, const GstClPlacement *placement,
    const Grid *grid, const GstClArea *samples)
{
  const gint64 stride = placement->stride[grid->plane];
  const gint row_step = layout->is_bayer ? 2 : 1;

  return (GstClPatch){
    .kernel = {
      .offset = placement->offset[grid->plane] +
          (samples->y * row_step + grid->y_site) * stride +
          (gint64) (grid->first + samples->x * grid->step) *
              gst_cl_layout_sample_bytes (layout),
      .stride = stride * row_step,
      .columns = samples->width,
      .rows = samples->height,
      .step = grid->step * (layout->is_complex ? 2 : 1),
      .is_complex = layout->is_complex,
    },
    .plane = grid->plane,
    .x = (samples->x << grid->x_shift) + grid->x_site,
    .y = (samples->y << grid->y_shift) + grid->y_site,
    .x_shift = grid->x_shift,
    .y_shift = grid->y_shift,
  };
}

void
gst_cl_patches_add (GArray *patches, const GstClDevice *device,
    const GstClLayout *layout, const GstClPlacement *placement, gint number,
    const GstClArea *areas, guint count, guint owner)
{
  const gint size = device->cpu_variants ? CPU_PATCH : GPU_PATCH;
  Grid grids[4];
  const gint n_grids = list_grids (layout, number, grids);

  for (gint g = 0; g < n_grids; g++) {
    g_autoptr (GArray) located = locate (layout, &grids[g], areas, count);

    for (guint i = 0; i < located->len; i++) {
      GstClArea strip = *GST_CL_AREA (located, i);
      const gint bottom = strip.y + strip.height;

      for (; strip.y < bottom; strip.y += strip.height) {
        strip.height = CLAMP (size / strip.width, 1, bottom - strip.y);

        GstClPatch patch =
            describe_patch (layout, placement, &grids[g], &strip);
        patch.owner = owner;
        g_array_append_val (patches, patch);
      }
    }
  }
}
