/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclchannels.h"

#include "format/gstclplacement.h"

GstClChannel
gst_cl_channel_find (
    const GstClLayout *layout, gint number, gboolean or_padding)
{
  const GstClPlane *first = &layout->planes[0];
  gint plane, lane;

  if (gst_cl_layout_find_number (layout, number, &plane, &lane)) {
    const GstClLane *found = &layout->planes[plane].lanes[lane];

    return (GstClChannel){ plane, lane, found->step,
      { found->x_shift, layout->planes[plane].y_shift } };
  }
  for (lane = 0;
       or_padding && number == GST_VIDEO_COMP_A && lane < first->period;
       lane++) {
    if (!first->lanes[lane].component)
      return (GstClChannel){ .lane = lane, .period = first->period };
  }
  return (GstClChannel){ 0 };
}

GstClSites
gst_cl_channel_find_sites (const GstClLayout *layout,
    const GstClChannel *channel, const GstClArea *area, GstClField field,
    gint axis, gboolean in_full)
{
  const gint shift = in_full ? 0 : channel->shifts[axis], size = 1 << shift;
  const gboolean is_cosited =
      (layout->chroma_site &
          (axis ? GST_VIDEO_CHROMA_SITE_V_COSITED
                : GST_VIDEO_CHROMA_SITE_H_COSITED)) != 0;
  const GstClField own = axis ? field : (GstClField){ 0, 1 };
  const gint start = axis ? area->y : area->x,
             end = start + (axis ? area->height : area->width);
  const gint first = gst_cl_divide_up (start - own.index, own.count),
             after = gst_cl_divide_up (end - own.index, own.count);
  GstClSites sites = { size * own.index + (is_cosited ? 0.5 : size / 2.0),
    size * own.count, first >> shift, (after - 1) >> shift };

  if (own.count > 1 && shift > 0) {
    sites.last = MIN (sites.last,
        gst_cl_divide_up (gst_cl_layout_count_rows (
                              layout, &layout->placement, channel->plane) -
                own.index,
            own.count) -
            1);
    sites.first = CLAMP (sites.last, 0, sites.first);
  }
  if (after <= first)
    sites.last = sites.first - 1;
  return sites;
}

static gboolean
share_pixels (const GstClChannel *a, const GstClChannel *b)
{
  return a->plane == b->plane && a->period == b->period;
}

void
gst_cl_channels_read (const GstClImage *image, guint used,
    const GstClField fields[2], KernelSource *sources, gint *buffers,
    GString *words)
{
  const GstClLayout *layout = &image->layout;
  GstClChannel channels[CHANNELS];
  gboolean aligned = TRUE;
  guint periods = 0, leads = 0, grids = 0;

  for (gint c = 0; c < CHANNELS; c++) {
    const GstClChannel *channel = &channels[c];
    KernelSource *source = &sources[c];
    gint period = 1, lead = c, grid = 0;

    channels[c] = gst_cl_channel_find (layout, c, TRUE);
    buffers[c] = image->buffers[channel->plane];
    *source = (KernelSource){ .lane = channel->lane };
    if (used >> c & 1) {
      const gint64 stride = layout->placement.stride[channel->plane];

      period = channel->period;
      grid = channel->shifts[0] || channel->shifts[1];
      source->offset = layout->placement.offset[channel->plane] +
          fields[grid].index * stride;
      source->stride = stride * fields[grid].count;
      lead = 0;
      while (!(used >> lead & 1) || !share_pixels (&channels[lead], channel))
        lead++;
      aligned &= (source->offset | stride) % 4 == 0;
    }
    leads |= (guint) lead << 4 * c;
    grids |= (guint) grid << c;
    periods |= (guint) period << 4 * c;
  }
  g_string_append_printf (words, " ALIGNED=%d PERIODS=%u LEADS=%u GRIDS=%u",
      aligned, periods, leads, grids);
}

gint
gst_cl_outputs_list (const GstClLayout *layout, GstClOutputs all[CHANNELS])
{
  gint count = 0;

  for (gint number = 0; number < CHANNELS; number++) {
    const GstClChannel channel = gst_cl_channel_find (layout, number, TRUE);
    gint i = 0;

    while (i < count &&
        (all[i].first.period != channel.period ||
            memcmp (all[i].first.shifts, channel.shifts,
                sizeof (channel.shifts)) != 0))
      i++;
    if (channel.period && i == count)
      all[count++] = (GstClOutputs){ .first = channel };
    if (channel.period)
      all[i].numbers[all[i].count++] = number;
  }
  return count;
}

void
gst_cl_outputs_write (const GstClOutputs *outputs, gint g,
    const GstClLayout *layout, GstClField field, gint x, gint y,
    KernelWrite *write, GString *words)
{
  KernelTarget *targets = write->targets + gst_cl_outputs_first (outputs, g);

  write->rotation = layout->rotation;
  write->top = gst_cl_layout_top (layout);
  for (gint k = 0; k < outputs[g].count; k++) {
    const GstClChannel channel =
        gst_cl_channel_find (layout, outputs[g].numbers[k], TRUE);
    const gint64 stride = layout->placement.stride[channel.plane];

    targets[k] = (KernelTarget){
      .offset = layout->placement.offset[channel.plane] +
          (field.index + (gint64) y * field.count) * stride +
          (gint64) x * channel.period * layout->bits / 8,
      .stride = stride * field.count,
      .lane = channel.lane,
    };
    write->orders[g] |= (guint) k << 4 * channel.lane;
  }
  g_string_append_printf (words, " DST_BITS=%d WRITE_%d=0x%d%d", layout->bits,
      g, outputs[g].first.period, outputs[g].count);
}
