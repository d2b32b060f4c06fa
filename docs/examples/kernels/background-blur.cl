/* SPDX-License-Identifier: LGPL-2.1-or-later */

// For clmixer, with a mask of any size on sink_1, which is white on the person.
// Only the background goes into the blur, so the person has no halo.
//
// param spacing = 3

PIXEL
{
  float4 sum = 0.0001 * v;
  float total = 0.0001;

  for (int j = -4; j <= 4; j++) {
    for (int i = -4; i <= 4; i++) {
      float dx = i * spacing, dy = j * spacing;
      float weight = max (1 - 4 * input_at (1, dx, dy).x, 0);

      sum += weight * at (dx, dy);
      total += weight;
    }
  }
  return mix (sum / total, v, input (1).x);
}
