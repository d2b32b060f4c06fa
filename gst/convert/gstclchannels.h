/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where an image has its channels, for the stages that read and write whole
 * pixels. */

#pragma once

#include "gstclweights.h"
#include "plan/gstclareas.h"
#include "plan/gstclplan.h"

#include "kernels/stages/channels.h"

G_BEGIN_DECLS

/* One field of a frame; 0 of 1 if it is progressive. */
typedef struct
{
  gint index, count;
} GstClField;

typedef struct
{
  gint plane, lane;
  gint period;    /* 0 if the image lacks it */
  gint shifts[2]; /* across and down: log2 of its pixels a sample */
} GstClChannel;

/* With @or_padding, the x of RGBx stands in for alpha. */
GstClChannel gst_cl_channel_find (
    const GstClLayout *layout, gint number, gboolean or_padding);

/* Its samples in @area of @field, along the @axis 0 or 1. With @in_full, those
 * that it would have if it were not subsampled. There may be none. */
GstClSites gst_cl_channel_find_sites (const GstClLayout *layout,
    const GstClChannel *channel, const GstClArea *area, GstClField field,
    gint axis, gboolean in_full);

/* Sets the @sources of the channels in the bit set @used, and their @buffers.
 * Each grid has its own of the two @fields. Adds their literals to @words,
 * where the settings have them as `sources`. */
void gst_cl_channels_read (const GstClImage *image, guint used,
    const GstClField fields[2], KernelSource *sources, gint *buffers,
    GString *words);

/* The outputs of one write: they have the same places, and the same period. */
typedef struct
{
  GstClChannel first;
  gint count, numbers[CHANNELS];
} GstClOutputs;

/* Returns how many there are. */
gint gst_cl_outputs_list (
    const GstClLayout *layout, GstClOutputs all[CHANNELS]);
/* The index of the first target of write @g, as FIRST_OUTPUT() in a kernel. */
static inline gint
gst_cl_outputs_first (const GstClOutputs *outputs, gint g)
{
  return g ? outputs[0].count : 0;
}

/* Makes @outputs[@g] the kernel's write @g, for samples that count from @x, @y
 * of @field. Adds its defines to @words. */
void gst_cl_outputs_write (const GstClOutputs *outputs, gint g,
    const GstClLayout *layout, GstClField field, gint x, gint y,
    KernelWrite *write, GString *words);

G_END_DECLS
