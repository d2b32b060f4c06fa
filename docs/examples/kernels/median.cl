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

#define ROW(pick, dy) pick (at (-1, dy), at (0, dy), at (1, dy))
#define EACH_ROW(outer, pick) \
  outer (ROW (pick, -1), ROW (pick, 0), ROW (pick, 1))

FILTER
{
  return middle (EACH_ROW (most, least), EACH_ROW (middle, middle),
      EACH_ROW (least, most));
}
