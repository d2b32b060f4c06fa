/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where clconvertscale takes its picture from, and where it puts it. */

#include "conversion.h"

RefRectangle
ref_conversion_crop (const RefConversion *conversion)
{
  const guint *size = conversion->in.size;
  RefRectangle crop = conversion->crop_meta;

  if (crop.size[REF_ACROSS] == 0)
    crop = (RefRectangle){ { 0, 0 }, { size[REF_ACROSS], size[REF_DOWN] } };
  for (guint axis = 0; axis < 2; axis++) {
    crop.start[axis] += conversion->crop_start[axis];
    crop.size[axis] -=
        conversion->crop_start[axis] + conversion->crop_end[axis];
    g_assert (crop.size[axis] > 0);
  }
  return crop;
}

RefRectangle
ref_conversion_picture (const RefConversion *conversion)
{
  const RefVideo *out = &conversion->out;
  const RefRectangle crop = ref_conversion_crop (conversion);
  RefRectangle picture = { { 0, 0 },
    { out->size[REF_ACROSS], out->size[REF_DOWN] } };
  gint64 units[2] = { out->format->chroma_x,
    (gint64) out->format->chroma_y * (conversion->stream_interlaced ? 2 : 1) };
  /* The turned picture's shape, in the output's pixels. */
  gint64 shape[2];

  for (guint axis = 0; axis < 2; axis++) {
    guint source = axis ^ conversion->transposed;

    shape[axis] =
        crop.size[source] * conversion->in.aspect[source] * out->aspect[!axis];
  }
  for (guint axis = 0; axis < 2 && conversion->add_borders; axis++) {
    /* With the other side at its full length, this one's is a fraction. */
    gint64 above = shape[axis] * out->size[!axis], below = shape[!axis];
    gint64 unit = units[axis], frame = out->size[axis];

    if (above >= frame * below)
      continue;

    gint64 nearest = (2 * above + unit * below) / (2 * unit * below) * unit;

    picture.size[axis] = MIN (MAX (nearest, unit), frame);
    picture.start[axis] = (frame - picture.size[axis]) / 2 / unit * unit;
  }
  return picture;
}

gboolean
ref_conversion_move_box (const RefConversion *conversion, RefRectangle *box)
{
  const RefRectangle crop = ref_conversion_crop (conversion);
  const RefRectangle picture = ref_conversion_picture (conversion);
  const RefRectangle in = *box;

  for (guint source = 0; source < 2; source++) {
    guint axis = source ^ conversion->transposed;
    gint64 from = crop.size[source], to = picture.size[axis];
    gint64 low = in.start[source] - crop.start[source];

    if (conversion->flipped[source])
      low = from - low - in.size[source];

    gint64 high = MIN (low + in.size[source], from);

    low = MAX (low, 0);
    if (low >= high)
      return FALSE;
    box->start[axis] = picture.start[axis] + low * to / from;
    box->size[axis] = (high * to + from - 1) / from - low * to / from;
  }
  return TRUE;
}
