/* SPDX-License-Identifier: LGPL-2.1-or-later */

// Smooths colours but keeps edges. Neighbours whose colour differs by much more
// than spread do not count.
//
// param spread = 0.1

PIXEL
{
  float4 sum = 0;
  float total = 0;

  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      float4 p = at (dx, dy), d = (p - v) * (1 / spread);
      float weight = exp (-0.5 * (d.x * d.x + d.y * d.y + d.z * d.z) -
          0.125 * (dx * dx + dy * dy));

      sum += weight * p;
      total += weight;
    }
  }
  return sum / total;
}
