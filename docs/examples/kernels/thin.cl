/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Thins the edges that clmagnitude finds. A sample stays only if it is the peak
 * across its ridge, which is the direction that falls away most steeply. */

FILTER
{
  const float before[] = { at (-1, 0), at (0, -1), at (-1, -1), at (1, -1) };
  const float after[] = { at (1, 0), at (0, 1), at (1, 1), at (-1, 1) };
  float lowest = INFINITY, result = v;

#pragma unroll
  for (int i = 0; i < 4; i++) {
    if (before[i] + after[i] < lowest) {
      lowest = before[i] + after[i];
      result = v > before[i] && v >= after[i] ? v : black;
    }
  }
  return result;
}
