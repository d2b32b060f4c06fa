/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The median of 3x3 samples, which removes specks and keeps edges. */

float
least (float a, float b, float c)
{
  return min (min (a, b), c);
}

float
most (float a, float b, float c)
{
  return max (max (a, b), c);
}

float
middle (float a, float b, float c)
{
  return max (min (a, b), min (max (a, b), c));
}

FILTER
{
  const float a0 = at (-1, -1), a1 = at (0, -1), a2 = at (1, -1);
  const float b0 = at (-1, 0), b1 = v, b2 = at (1, 0);
  const float c0 = at (-1, 1), c1 = at (0, 1), c2 = at (1, 1);

  return middle (
      most (least (a0, a1, a2), least (b0, b1, b2), least (c0, c1, c2)),
      middle (middle (a0, a1, a2), middle (b0, b1, b2), middle (c0, c1, c2)),
      least (most (a0, a1, a2), most (b0, b1, b2), most (c0, c1, c2)));
}
