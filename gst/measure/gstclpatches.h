/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts a component's samples in some areas into patches, a work-group each. */

#pragma once

#include "format/gstcllayout.h"
#include "plan/gstclareas.h"
#include "runtime/gstcldevice.h"

#include "kernels/measure/arguments.h"

G_BEGIN_DECLS

typedef struct
{
  KernelPatch kernel;
  gint plane;
  /* The pixel of its first sample, and log2 of the pixels to the next. */
  gint x, y, x_shift, y_shift;
  guint owner; /* the result that it is part of */
} GstClPatch;

/* Gives the numbers, in GStreamer's order, of the components that @named picks
 * in @layout, and counts them. None picks luma, or red, green and blue. */
guint gst_cl_components_list (const GstClLayout *layout, GstClComponents named,
    gint numbers[GST_VIDEO_MAX_COMPONENTS]);

/* Adds the GstClPatches of component @number that cover each sample in the
 * @count @areas once. */
void gst_cl_patches_add (GArray *patches, const GstClDevice *device,
    const GstClLayout *layout, const GstClPlacement *placement, gint number,
    const GstClArea *areas, guint count, guint owner);

G_END_DECLS
