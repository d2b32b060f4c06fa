/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* White where a sample has changed by more than the level since the frame
 * before. */

// param level = 20

FILTER
{
  return fabs (v - previous (0, 0)) > level ? white : black;
}
