/* SPDX-License-Identifier: LGPL-2.1-or-later */

// For clmixer, with a PNG of any size on sink_1. Draw on a white or transparent
// canvas, and the picture is black wherever there is paint.

PIXEL
{
  float4 mask = input (1);
  float paint = mask.w * (1 - min (mask.x, min (mask.y, mask.z)));

  return paint > 0.01 ? black : v;
}
