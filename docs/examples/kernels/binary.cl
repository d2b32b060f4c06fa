/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* White where a sample is above the level, and black elsewhere. */

// param level = 127

FILTER
{
  return v > level ? white : black;
}
