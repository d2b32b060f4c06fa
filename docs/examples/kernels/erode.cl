/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The least of 3x3 samples, which shrinks what is bright. */

// components = luma

FILTER
{
  float result = v;

#pragma unroll
  for (int i = 0; i < 9; i++)
    result = min (result, at (i % 3 - 1, i / 3 - 1));
  return result;
}
