/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A pass: one rectangle of one plane, or of one field of it, which a kernel
 * reads and writes in the same format. */

#pragma once

#include "gstclareas.h"
#include "gstclplan.h"

G_BEGIN_DECLS

/* How a pass's samples lie on the frame's pixels. */
typedef struct
{
  gint x_shift, y_shift; /* log2 of the pixels a sample */
  gint step;             /* positions from a sample to the next */
  gint field, fields;    /* 0 of 1 for a progressive frame */
} GstClGrid;

/* The first position, and the first row, that starts at or after a pixel. */
gint gst_cl_grid_find_sample (const GstClGrid *grid, gint x);
gint gst_cl_grid_find_row (const GstClGrid *grid, gint y);

typedef enum
{
  GST_CL_ALPHA_NONE,
  GST_CL_ALPHA_PLANE,
  GST_CL_ALPHA_FIRST, /* of each pixel's four samples */
  GST_CL_ALPHA_LAST,
} GstClAlphaPlace;

/* All about a plane that decides a kernel's variant. */
typedef struct
{
  gint bits;
  gint steps[2]; /* between neighbours, for even and for odd samples */
  gboolean is_complex;
  GstClAlphaPlace alpha;
  gint next_step; /* of the plane after it, or 0 if the frame has only one */
} GstClPlaneKind;

GstClAlphaPlace gst_cl_layout_alpha_place (const GstClLayout *layout);
gint gst_cl_layout_next_step (const GstClLayout *layout, gint plane);

typedef struct
{
  GstClPlan *plan;
  KernelPass kernel;
  GstClPlaneKind kind;
  gint source, target; /* buffers */

  const GstClImage *image; /* whose plane it is */
  gint plane;
  /* By position % 4, as the kernels' four-vectors are. */
  GstClComponents components[4];
  GstClGrid grid;
  const GArray *list; /* the GstClAreas of an operation that takes boxes */
  /* The formats that were negotiated, which @image may stand in for. */
  const GstClLayout *in, *out;
  gboolean is_imaginary; /* part of a complex result */
} GstClPass;

#define GST_CL_PASS_IS_ON_CPU(pass) ((pass)->plan->device->cpu_variants)

/* Turns @area into the positions and rows of @pass that have any of its pixels,
 * and says whether there are any. */
gboolean gst_cl_pass_locate (const GstClPass *pass, GstClArea *area);
/* That for each area of the pass's list. One with no samples gets no size. */
GArray *gst_cl_pass_locate_list (const GstClPass *pass);

/* How many pixels away the neighbours of a sample lie. */
typedef struct
{
  gint left, right, above, below;
} GstClReach;

/* Lets the kernel read that far, by the rule @border. */
void gst_cl_pass_add_borders (
    GstClPass *pass, const GstClReach *reach, KernelBorder border);

/* The width of equal tiles for a kernel with lines of @capacity entries, whose
 * borders it widens to whole blocks. A CPU's are at most @cpu_tile, or @halos
 * times the borders if that is more. */
gint gst_cl_pass_fit_tile (
    GstClPass *pass, gint capacity, gint cpu_tile, gint halos);
/* The tallest strip that gives each compute unit @groups tiles of this width,
 * for kernels that pay for the start of each strip. */
gint gst_cl_pass_fit_strip (const GstClPass *pass, gint tile, gint groups);
/* From its first tile to the end of its rectangle. */
gint gst_cl_pass_count_samples (const GstClPass *pass);

/* Adds a launch, which the caller shares out. @body describes it. */
GstClLaunch *gst_cl_pass_add_launch (const GstClPass *pass, const gchar *body,
    const gchar *variant, gconstpointer settings, gsize settings_size);
#define GST_CL_PASS_LAUNCH(pass, body, variant, settings) \
  gst_cl_pass_add_launch (pass, body, variant, &(settings), sizeof (settings))

/* These share a launch out by blocks, and for a kernel of span.clh that makes
 * @rows at a time. */
void gst_cl_launch_by_blocks (
    GstClLaunch *launch, const GstClPlan *plan, gint gpu_rows);
void gst_cl_launch_by_spans (GstClLaunch *launch, GstClPlan *plan, gint rows);

/* The literals that a small window's reads need, for a variant's name. */
const gchar *gst_cl_window_literals (
    const GstClDevice *device, const GstClPlaneKind *kind);

G_END_DECLS
